/* SPDX-License-Identifier: Apache-2.0 */

/* Exact numbers from text and back. */

#include <math.h>

#include "io/bytes-private.h"

#define MAX_DIGITS 19 /* of a gint64 */

static const guint64 powers[] = {
  1ULL,
  10ULL,
  100ULL,
  1000ULL,
  10000ULL,
  100000ULL,
  1000000ULL,
  10000000ULL,
  100000000ULL,
  1000000000ULL,
  10000000000ULL,
  100000000000ULL,
  1000000000000ULL,
  10000000000000ULL,
  100000000000000ULL,
  1000000000000000ULL,
  10000000000000000ULL,
  100000000000000000ULL,
  1000000000000000000ULL,
  10000000000000000000ULL,
};

typedef struct {
  const char *whole, *fraction;
  gint64 n_whole, n_fraction, exponent;
  gboolean negative;
} Decimal;

static gboolean
read_exponent (const char *at, const char *end, gint64 *exponent)
{
  if (*at != 'e' && *at != 'E')
    return FALSE;
  at++;
  gboolean negative = at < end && *at == '-';
  if (at < end && (*at == '-' || *at == '+'))
    at++;
  if (at == end || profpipe_skip_digits (at, end) != end)
    return FALSE;

  gint64 value = 0;
  for (; at < end && value < G_MAXINT64 / 1000; at++)
    value = value * 10 + (*at - '0');
  *exponent = negative ? -value : value;
  return TRUE;
}

PROFPIPE_INLINE gboolean
split_decimal (const char *at, const char *end, Decimal *decimal)
{
  while (at < end && (*at == ' ' || *at == '\t'))
    at++;
  while (at < end && (end[-1] == ' ' || end[-1] == '\t'))
    end--;
  if (at == end)
    return FALSE;
  decimal->negative = *at == '-';
  if (*at == '-' || *at == '+')
    at++;

  decimal->whole = at;
  at = profpipe_skip_digits (at, end);
  decimal->n_whole = at - decimal->whole;
  decimal->fraction = at;
  if (at < end && *at == '.') {
    decimal->fraction = at + 1;
    at = profpipe_skip_digits (at + 1, end);
  }
  decimal->n_fraction = at - decimal->fraction;
  decimal->exponent = 0;
  return decimal->n_whole + decimal->n_fraction > 0 &&
         (at == end || read_exponent (at, end, &decimal->exponent));
}

gboolean
profpipe_is_decimal (const char *text, gsize length)
{
  Decimal decimal;
  return split_decimal (text, text + length, &decimal);
}

PROFPIPE_INLINE guint64
add_digits (guint64 value, const char *digits, gint64 count)
{
  for (; count >= 8; count -= 8, digits += 8)
    value = value * 100000000 + profpipe_join_digits (digits, 8);
  for (; count > 0; count--)
    value = value * 10 + (guint64) (*digits++ - '0');
  return value;
}

static char
get_digit (const Decimal *decimal, gint64 place)
{
  return *(place < decimal->n_whole ? decimal->whole + place
                                    : decimal->fraction + (place - decimal->n_whole));
}

static gboolean
rounds_up (const Decimal *decimal, gint64 kept, gboolean odd)
{
  char first = get_digit (decimal, kept);
  if (first != '5')
    return first > '5';
  for (gint64 place = kept + 1; place < decimal->n_whole + decimal->n_fraction; place++)
    if (get_digit (decimal, place) != '0')
      return TRUE;
  return odd;
}

G_GNUC_NO_INLINE static gboolean
parse_any (const char *text, const char *end, int shift, gint64 *value)
{
  Decimal decimal;
  if (!split_decimal (text, end, &decimal))
    return FALSE;

  for (; decimal.n_whole > 0 && *decimal.whole == '0'; decimal.n_whole--)
    decimal.whole++;
  gint64 kept = decimal.n_whole + decimal.exponent + shift;
  for (; decimal.n_whole == 0 && decimal.n_fraction > 0 && *decimal.fraction == '0'; kept--) {
    decimal.fraction++;
    decimal.n_fraction--;
  }

  gint64 n_digits = decimal.n_whole + decimal.n_fraction;
  if (n_digits == 0 || kept < 0) {
    *value = 0;
    return TRUE;
  }
  if (kept > MAX_DIGITS)
    return FALSE;

  guint64 result = add_digits (0, decimal.whole, MIN (kept, decimal.n_whole));
  result = add_digits (result, decimal.fraction, MIN (kept, n_digits) - decimal.n_whole);
  if (kept >= n_digits)
    result *= powers[kept - n_digits];
  else if (rounds_up (&decimal, kept, result % 2 == 1))
    result++;

  if (result > (guint64) G_MAXINT64 + (decimal.negative ? 1 : 0))
    return FALSE;
  *value = (gint64) (decimal.negative ? 0 - result : result);
  return TRUE;
}

/* Adds the digits at `at` to `*value`, which may wrap round, and returns their end. */
PROFPIPE_INLINE const char *
take_digits (const char *at, const char *end, guint64 *value)
{
  for (; end - at >= 8 && profpipe_count_digits (at) == 8; at += 8)
    *value = add_digits (*value, at, 8);
  for (; at < end && profpipe_is_digit (*at); at++)
    *value = *value * 10 + (guint64) (*at - '0');
  return at;
}

gboolean
profpipe_parse_decimal (const char *text, gssize length, int shift, gint64 *value)
{
  g_return_val_if_fail (value != NULL, FALSE);

  if (text == NULL)
    return FALSE;

  /* Nearly every number is digits and a point that need no rounding; one pass reads those. */
  const char *end = text + (length < 0 ? strlen (text) : (gsize) length);
  guint64 result = 0;
  const char *point = take_digits (text, end, &result);
  const char *fraction = point < end && *point == '.' ? point + 1 : point;
  const char *last = take_digits (fraction, end, &result);
  gint64 zeros = (gint64) shift - (last - fraction);

  if (last < end || point == text || zeros < 0 || point - text + shift > MAX_DIGITS ||
      result * powers[zeros] > G_MAXINT64)
    return parse_any (text, end, shift, value);
  *value = (gint64) (result * powers[zeros]);
  return TRUE;
}

PROFPIPE_INLINE guint
count_places (guint64 value)
{
  /* 1233 / 4096 is log10 (2). */
  guint guess = (guint) (64 - __builtin_clzll (value | 1)) * 1233 >> 12;
  return guess + ((value | 1) >= powers[guess] ? 1 : 0);
}

#define TEN(a, b)                                                                                  \
  a b "0", a b "1", a b "2", a b "3", a b "4", a b "5", a b "6", a b "7", a b "8", a b "9"
#define HUNDRED(a)                                                                                 \
  TEN (a, "0"), TEN (a, "1"), TEN (a, "2"), TEN (a, "3"), TEN (a, "4"), TEN (a, "5"),              \
      TEN (a, "6"), TEN (a, "7"), TEN (a, "8"), TEN (a, "9")

static const char triples[1000][4] = {
  HUNDRED ("0"), HUNDRED ("1"), HUNDRED ("2"), HUNDRED ("3"), HUNDRED ("4"),
  HUNDRED ("5"), HUNDRED ("6"), HUNDRED ("7"), HUNDRED ("8"), HUNDRED ("9"),
};

/* These write up to four bytes past the end that they return. */
PROFPIPE_INLINE char *
write_triple (char *to, guint32 value)
{
  return (char *) memcpy (to, triples[value], 4) + 3;
}

PROFPIPE_INLINE char *
write_leading_triple (char *to, guint32 value)
{
  guint n_zeros = (value < 100) + (value < 10);
  guint32 text = GUINT32_TO_LE ((guint32) profpipe_read_le (triples[value], 4) >> 8 * n_zeros);

  return (char *) memcpy (to, &text, sizeof text) + 3 - n_zeros;
}

PROFPIPE_INLINE char *
write_nine (char *to, guint32 value)
{
  return write_triple (write_triple (write_triple (to, value / 1000000), value / 1000 % 1000),
                       value % 1000);
}

/* For up to nine digits. */
PROFPIPE_INLINE char *
write_leading (char *to, guint32 value)
{
  if (value < 1000)
    return write_leading_triple (to, value);
  if (value < 1000000)
    to = write_leading_triple (to, value / 1000);
  else
    to = write_triple (write_leading_triple (to, value / 1000000), value / 1000 % 1000);
  return write_triple (to, value % 1000);
}

PROFPIPE_INLINE char *
write_whole (char *to, guint64 value)
{
  if (value < powers[9])
    return write_leading (to, value);

  guint64 upper = value / powers[9];
  if (upper < powers[9])
    to = write_leading (to, upper);
  else
    to = write_nine (write_leading_triple (to, upper / powers[9]), upper % powers[9]);
  return write_nine (to, value % powers[9]);
}

/* Writes exactly `places` digits, with zeros in front where needed. */
PROFPIPE_INLINE char *
write_fraction (char *to, guint64 value, guint places)
{
  if (places == 3)
    return write_triple (to, value);
  for (guint place = places; place-- > 0; value /= 10)
    to[place] = (char) ('0' + value % 10);
  return to + places;
}

PROFPIPE_INLINE char *
write_fixed (char *to, gint64 value, guint decimals)
{
  guint64 magnitude = value < 0 ? 0 - (guint64) value : (guint64) value;

  if (value < 0)
    *to++ = '-';
  to = write_whole (to, magnitude / powers[decimals]);
  if (decimals == 0)
    return to;
  *to++ = '.';
  return write_fraction (to, magnitude % powers[decimals], decimals);
}

PROFPIPE_INLINE void
append_fixed (GString *out, gint64 value, guint decimals)
{
  profpipe_commit (out,
                   write_fixed (profpipe_reserve (out, PROFPIPE_NUMBER_ROOM), value, decimals));
}

char *
profpipe_put_integer (char *to, gint64 value)
{
  return write_fixed (to, value, 0);
}

char *
profpipe_put_microseconds (char *to, gint64 nanoseconds)
{
  return write_fixed (to, nanoseconds, 3);
}

void
profpipe_append_integer (GString *out, gint64 value)
{
  append_fixed (out, value, 0);
}

void
profpipe_append_microseconds (GString *out, gint64 nanoseconds)
{
  append_fixed (out, nanoseconds, 3);
}

char *
profpipe_format_duration (gint64 nanoseconds, guint digits)
{
  static const char *const units[] = { " ns", " µs", " ms", " s" };

  g_return_val_if_fail (digits >= 3 && digits <= 9, NULL);

  guint64 magnitude = nanoseconds < 0 ? 0 - (guint64) nanoseconds : (guint64) nanoseconds;
  guint dropped = MIN (MAX (count_places (magnitude), digits) - digits, 9);
  guint64 kept = (magnitude + powers[dropped] / 2) / powers[dropped];
  if (kept == powers[digits] && dropped < 9) {
    kept /= 10;
    dropped++;
  }

  guint unit = MIN ((count_places (kept) + dropped - 1) / 3, 3);
  GString *text = g_string_new (nanoseconds < 0 ? "-" : "");
  append_fixed (text, (gint64) kept, unit * 3 - dropped);
  return g_string_free (g_string_append (text, units[unit]), FALSE);
}

/* No two decimals of 15 digits share a double, so the first that reads back is the shortest. */
static gboolean
append_short_double (GString *out, double value)
{
  if (value != 0 && value < 1e-4)
    return FALSE;
  for (guint decimals = 1; decimals < MAX_DIGITS; decimals++) {
    double scale = (double) powers[decimals];
    if (value * scale >= 1e15)
      break;
    gint64 scaled = llround (value * scale);
    if ((double) scaled / scale == value) {
      append_fixed (out, scaled, decimals);
      return TRUE;
    }
  }
  return FALSE;
}

/* Fills `text` with the form d.ddde+XX. */
static void
format_shortest (char text[G_ASCII_DTOSTR_BUF_SIZE], double value)
{
  for (int decimals = isnormal (value) ? 14 : 0; decimals <= 16; decimals++) {
    char format[8];
    g_snprintf (format, sizeof format, "%%.%de", decimals);
    g_ascii_formatd (text, G_ASCII_DTOSTR_BUF_SIZE, format, value);
    if (g_ascii_strtod (text, NULL) == value)
      return;
  }
}

static void
append_long_double (GString *out, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  format_shortest (text, value);

  const char *mark = strchr (text, 'e');
  const char *end = mark;
  gint64 exponent = g_ascii_strtoll (mark + 1, NULL, 10);
  while (end[-1] == '0')
    end--;
  if (exponent < -4 || exponent >= 16) {
    profpipe_append_range (out, text, end[-1] == '.' ? end - 1 : end);
    g_string_append (out, mark);
    return;
  }

  /* The digits close up over the point, and are laid out by their power of ten. */
  text[1] = text[0];
  gint64 n_digits = end - (text + 1);
  for (gint64 power = MAX (exponent, 0); power >= MIN (exponent - n_digits + 1, -1); power--) {
    gint64 place = exponent - power;
    g_string_append_c (out, place >= 0 && place < n_digits ? text[1 + place] : '0');
    if (power == 0)
      g_string_append_c (out, '.');
  }
}

void
profpipe_append_double (GString *out, double value)
{
  if (!isfinite (value))
    value = 0;
  if (signbit (value))
    g_string_append_c (out, '-');
  if (!append_short_double (out, fabs (value)))
    append_long_double (out, fabs (value));
}
