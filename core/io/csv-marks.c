/* SPDX-License-Identifier: Apache-2.0 */

/* One number as spreadsheets save it: with a decimal comma, with thousands marks, or rounded. */

#include "io/csv-private.h"

#define DIGITS "0123456789"
#define BLANKS " \t"

/* A spreadsheet keeps 15 digits, and shows a number of 12 or more with an exponent. */
#define SPREADSHEET_DIGITS 15
#define SPREADSHEET_EXPONENT 11

/* Returns the length of the thousands mark at `at`, or 0. */
static gsize
measure_group_mark (const char *at, char decimal_mark)
{
  /* France and Russia use no-break spaces, and Switzerland apostrophes. */
  static const char *const marks[] = { ",", ".", " ", "'", "\u00a0", "\u202f", "\u2019" };

  for (gsize i = 0; i < G_N_ELEMENTS (marks) && *at != decimal_mark; i++)
    if (*at == *marks[i] && g_str_has_prefix (at, marks[i]))
      return strlen (marks[i]);
  return 0;
}

/* Returns the end of the groups of three digits at `at`, which all have one mark. */
static const char *
skip_groups (const char *at, char decimal_mark)
{
  const char *first = at;
  gsize length = measure_group_mark (at, decimal_mark);

  while (length > 0 && strncmp (at, first, length) == 0 && strspn (at + length, DIGITS) == 3)
    at += length + 3;
  return at;
}

static const char *
skip_sign (const char *text)
{
  text += strspn (text, BLANKS);
  return text + (*text == '-' || *text == '+');
}

static gboolean
is_number (const char *text, char decimal_mark)
{
  const char *whole = skip_sign (text);
  gsize n_digits = strspn (whole, DIGITS);
  const char *at = whole + n_digits;

  if (n_digits == 0)
    return FALSE;
  if (n_digits <= 3 && *whole != '0')
    at = skip_groups (at, decimal_mark);

  gboolean is_grouped = at > whole + n_digits;
  if (*at == decimal_mark && profpipe_is_digit (at[1]))
    at += 1 + strspn (at + 1, DIGITS);
  if (!is_grouped && (*at == 'e' || *at == 'E')) {
    const char *exponent = at + 1 + (at[1] == '-' || at[1] == '+');
    at = profpipe_is_digit (*exponent) ? exponent + strspn (exponent, DIGITS) : at;
  }
  return at[strspn (at, BLANKS)] == '\0';
}

ProfpipeMarks
profpipe_find_marks (const char *text)
{
  return (is_number (text, '.') ? PROFPIPE_MARKS_POINT : 0) |
         (is_number (text, ',') ? PROFPIPE_MARKS_COMMA : 0);
}

void
profpipe_remove_marks (GString *text, ProfpipeMarks allowed)
{
  ProfpipeMarks fitting = allowed != 0 ? profpipe_find_marks (text->str) : 0;

  /* A tab at its end keeps a spreadsheet from taking a cell for a number, and so from grouping. */
  if (fitting == PROFPIPE_MARKS_BOTH && text->str[text->len - 1] == '\t')
    allowed = strchr (text->str, ',') != NULL ? PROFPIPE_MARKS_COMMA : PROFPIPE_MARKS_POINT;
  fitting &= allowed;
  if (fitting == 0 || (fitting == PROFPIPE_MARKS_BOTH && strpbrk (text->str, ",.") != NULL))
    return;

  char decimal_mark = fitting == PROFPIPE_MARKS_COMMA ? ',' : '.';
  char *to = text->str + (skip_sign (text->str) - text->str);
  to += strspn (to, DIGITS);

  const char *from = to;
  for (const char *end = skip_groups (from, decimal_mark); from < end; from++)
    if (profpipe_is_digit (*from))
      *to++ = *from;
  memmove (to, from, strlen (from) + 1);
  if (*to == decimal_mark)
    *to = '.';
  text->len = strlen (text->str);
}

gboolean
profpipe_is_rounded (const char *text, gsize length, int shift)
{
  const char *end = text + length;
  const char *mark = memchr (text, 'E', length);
  gint64 exponent = 0;
  guint n_digits = 0;

  if (mark == NULL && (mark = memchr (text, 'e', length)) == NULL)
    return FALSE;
  for (; text < mark; text++)
    n_digits += profpipe_is_digit (*text) ? 1 : 0;
  return n_digits <= SPREADSHEET_DIGITS &&
         profpipe_parse_decimal (mark + 1, end - mark - 1, 0, &exponent) &&
         exponent >= SPREADSHEET_EXPONENT && (gint64) n_digits - shift <= exponent;
}
