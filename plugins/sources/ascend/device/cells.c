/* SPDX-License-Identifier: Apache-2.0 */
#include "cells.h"

#include <math.h>
#include <string.h>

#define MOST_LENGTH (ASCEND_MOST_FIGURE_LENGTH - 1)

static inline char *
put_part (char *to, guint thousandths, gboolean is_count)
{
  if (is_count && thousandths == 0)
    return to;
  to[0] = '.';
  to[1] = (char) ('0' + thousandths / 100);
  to[2] = (char) ('0' + thousandths / 10 % 10);
  to[3] = (char) ('0' + thousandths % 10);
  return to + 2 + (thousandths % 10 != 0) + (thousandths % 100 != 0);
}

/* It writes at most MOST_LENGTH bytes. */
static inline char *
put_thousandths (char *to, double value, gboolean is_count)
{
  if (!(fabs (value) < 1e15))
    return to + strlen (g_ascii_formatd (to, MOST_LENGTH, "%.15g", value));

  guint64 number = (guint64) (gint64) (fabs (value) * 1000 + 0.5);
  if (value < 0 && number > 0)
    *to++ = '-';
  return put_part (profpipe_put_integer (to, (gint64) (number / 1000)), number % 1000, is_count);
}

void
ascend_append_thousandths (GString *out, double value)
{
  char text[MOST_LENGTH];

  g_string_append_len (out, text, put_thousandths (text, value, FALSE) - text);
}

char *
ascend_put_figures (char *to, const double *figures, const guint8 *is_count, gsize n_figures)
{
  for (gsize i = 0; i < n_figures; i++) {
    /* A kernel leaves half of the counters at zero, since it runs on one kind of core. */
    if (figures[i] == 0) {
      to = (char *) memcpy (to, ",0.0", sizeof ",0.0") + (is_count[i] ? 2 : 4);
      continue;
    }
    *to++ = ',';
    if (figures[i] > 0 && figures[i] < 999) {
      guint32 number = (guint32) (figures[i] * 1000 + 0.5);

      to = put_part (profpipe_put_integer (to, number / 1000), number % 1000, is_count[i]);
      continue;
    }
    to = isfinite (figures[i]) ? put_thousandths (to, figures[i], is_count[i]) : stpcpy (to, "N/A");
  }
  return to;
}

void
ascend_append_cell (GString *line, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text != NULL ? text : "N/A", -1);
  gboolean is_quoted = strpbrk (valid, ",\"\r\n") != NULL;

  g_string_append (line, is_quoted ? ",\"" : ",");
  for (const char *at = valid; *at != '\0'; at++)
    g_string_append_len (line, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
  if (is_quoted)
    g_string_append_c (line, '"');
}

void
ascend_add_figures (ProfpipeTable *table, int device, const char *name, const double *figures,
                    gsize n_figures)
{
  g_autoptr (GString) line = g_string_new (NULL);

  profpipe_append_integer (line, device);
  ascend_append_cell (line, name);
  for (gsize i = 0; i < n_figures; i++) {
    if (isfinite (figures[i]))
      ascend_append_thousandths (g_string_append_c (line, ','), figures[i]);
    else
      ascend_append_cell (line, NULL);
  }
  profpipe_table_add_line (table, line->str, line->len);
}
