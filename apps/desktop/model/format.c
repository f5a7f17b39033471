/* SPDX-License-Identifier: Apache-2.0 */
#include "format.h"

#include <glib/gi18n.h>
#include <locale.h>
#include <math.h>
#include <profpipe/profpipe.h>

static const char *const units[] = { "ns", "µs", "ms", "s" };

/* A no-break space keeps a number with its unit. */
#define GAP "\u00a0"

char *
format_duration (double nanoseconds)
{
  g_autofree char *plain = profpipe_format_duration (llround (CLAMP (nanoseconds, -9e18, 9e18)), 3);
  GString *text = g_string_new (plain);

  g_string_replace (text, ".", localeconv ()->decimal_point, 1);
  g_string_replace (text, " ", GAP, 1);
  return g_string_free (text, FALSE);
}

char *
format_time (gint64 nanoseconds, gint64 precision)
{
  gint64 divisor = 1;
  gsize unit = 0;
  int places = 0;

  for (; ABS (nanoseconds) / divisor >= 1000 && unit + 1 < G_N_ELEMENTS (units); unit++)
    divisor *= 1000;
  for (gint64 step = divisor; step > MAX (precision, 1); step /= 10)
    places++;
  return g_strdup_printf ("%.*f" GAP "%s", places, (double) nanoseconds / (double) divisor,
                          units[unit]);
}

char *
format_share (double part, double whole)
{
  /* Translators: a percentage, such as 12.5% */
  return g_strdup_printf (_ ("%.1f%%"), whole > 0 ? 100 * part / whole : 0);
}

char *
format_count (double count)
{
  return g_strdup_printf ("%'.0f", count);
}

char *
format_figure (double figure)
{
  return g_strdup_printf (fabs (figure) >= 100 ? "%'.0f" : "%.3g", figure);
}

char *
format_shortened (const char *text, glong max_characters)
{
  const char *end = text;

  for (glong i = 0; i < max_characters && *end != '\0'; i++)
    end = g_utf8_next_char (end);
  return g_strdup_printf ("%.*s%s", (int) (end - text), text, *end != '\0' ? "…" : "");
}

char *
format_device (int device, int rank)
{
  return rank >= 0 ? g_strdup_printf (_ ("Rank %d, Device %d"), rank, device)
                   : g_strdup_printf (_ ("Device %d"), device);
}
