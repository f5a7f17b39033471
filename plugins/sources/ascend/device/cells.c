/* SPDX-License-Identifier: Apache-2.0 */
#include "cells.h"

#include <math.h>
#include <string.h>

#define MOST_LENGTH (ASCEND_MOST_FIGURE_LENGTH - 1)

#define TEN(a, b)                                                                                  \
  a b "0", a b "1", a b "2", a b "3", a b "4", a b "5", a b "6", a b "7", a b "8", a b "9"
#define HUNDRED(a)                                                                                 \
  TEN (a, "0"), TEN (a, "1"), TEN (a, "2"), TEN (a, "3"), TEN (a, "4"), TEN (a, "5"),              \
      TEN (a, "6"), TEN (a, "7"), TEN (a, "8"), TEN (a, "9")

/* Each can be copied as four bytes from any of its digits. */
static const char triples[1000][8] = {
  HUNDRED ("0"), HUNDRED ("1"), HUNDRED ("2"), HUNDRED ("3"), HUNDRED ("4"),
  HUNDRED ("5"), HUNDRED ("6"), HUNDRED ("7"), HUNDRED ("8"), HUNDRED ("9"),
};

/* The lengths of counters cannot be foreseen, so they decide as few branches as can be. */
static inline char *
put_whole (char *to, guint64 number)
{
  guint groups[6], n_groups = 0;

  for (; number >= 1000; number /= 1000)
    groups[n_groups++] = number % 1000;

  guint n_zeros = (number < 100) + (number < 10);
  to = (char *) memcpy (to, triples[number] + n_zeros, 4) + 3 - n_zeros;
  while (n_groups > 0)
    to = (char *) memcpy (to, triples[groups[--n_groups]], 4) + 3;
  return to;
}

static inline char *
put_part (char *to, guint thousandths, gboolean is_count)
{
  const char *part = triples[thousandths];

  if (is_count && thousandths == 0)
    return to;
  *to = '.';
  memcpy (to + 1, part, 4);
  return to + 2 + (part[2] != '0') + ((part[1] != '0') | (part[2] != '0'));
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
  return put_part (put_whole (to, number / 1000), number % 1000, is_count);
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

      to = put_part (put_whole (to, number / 1000), number % 1000, is_count[i]);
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
