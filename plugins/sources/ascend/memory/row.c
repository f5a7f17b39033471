/* SPDX-License-Identifier: Apache-2.0 */
#include "row.h"

#include <math.h>

#define EIGHT_DIGITS 100000000
#define MAX_DECIMALS 16

static const guint64 powers_of_five[MAX_DECIMALS + 1] = {
  1,       5,       25,       125,       625,        3125,       15625,       78125,        390625,
  1953125, 9765625, 48828125, 244140625, 1220703125, 6103515625, 30517578125, 152587890625,
};

static inline char *
put_short_integer (char *to, guint32 value)
{
  guint places = value < 10000 ? 1 + (value >= 10) + (value >= 100) + (value >= 1000)
                               : 5 + (value >= 100000) + (value >= 1000000) + (value >= 10000000);

  return put_digits (to, value, places);
}

char *
put_integer (char *to, guint64 value)
{
  guint64 upper = value / EIGHT_DIGITS;

  if (upper == 0)
    return put_short_integer (to, (guint32) value);
  if (upper < EIGHT_DIGITS)
    to = put_short_integer (to, (guint32) upper);
  else
    to = put_digits (put_short_integer (to, (guint32) (upper / EIGHT_DIGITS)), upper % EIGHT_DIGITS,
                     8);
  return put_digits (to, value % EIGHT_DIGITS, 8);
}

char *
put_time (char *to, gint64 nanoseconds, guint decimals)
{
  guint64 magnitude = nanoseconds < 0 ? 0 - (guint64) nanoseconds : (guint64) nanoseconds;
  guint32 fraction = magnitude % 1000;
  guint needed = (fraction != 0) + (fraction % 100 != 0) + (fraction % 10 != 0);

  if (nanoseconds < 0)
    *to++ = '-';
  to = put_integer (to, magnitude / 1000);
  decimals = MAX (decimals, needed);
  if (decimals == 0)
    return to;
  *to++ = '.';
  put_digits (to, fraction, 3);
  return to + decimals;
}

/* A fraction over 2^k has exactly k decimals, the last of them a 5. Any shorter decimal is thus at
 * least 5 / 10^k away. If that is more than half the double's step, the exact form is the shortest.
 * Returns NULL if it may not be. */
static inline char *
put_exact_quotient (char *to, guint64 bytes, guint shift)
{
  guint64 fraction = bytes & ((1ULL << shift) - 1);

  if (fraction == 0)
    return put_word (put_integer (to, bytes >> shift), ".0");

  /* The step is 2^(bits - 53 - shift). Python gives an exponent to what is below 10^-4. */
  guint decimals = shift - (guint) __builtin_ctzll (fraction);
  guint bits = 64 - (guint) __builtin_clzll (bytes);
  guint room = 54 + shift - bits - decimals;
  if (decimals > MAX_DECIMALS || bytes * 1000 >> shift == 0 ||
      (room < 64 && powers_of_five[decimals - 1] >= 1ULL << room))
    return NULL;

  guint64 digits = (fraction >> (shift - decimals)) * powers_of_five[decimals];
  to = put_word (put_integer (to, bytes >> shift), ".");
  if (decimals > 8)
    to = put_digits (to, (guint32) (digits / EIGHT_DIGITS), decimals - 8);
  return put_digits (to, digits % EIGHT_DIGITS, MIN (decimals, 8));
}

char *
put_scaled (char *to, double bytes, guint shift)
{
  if (bytes == NO_AMOUNT)
    return to;

  gboolean is_whole = bytes >= 0 && bytes < 0x1p53 && bytes == (double) (gint64) bytes;
  char *end = is_whole ? put_exact_quotient (to, (guint64) (gint64) bytes, shift) : NULL;
  if (G_LIKELY (end != NULL))
    return end;

  g_autoptr (GString) text = g_string_new (NULL);
  profpipe_append_double (text, ldexp (bytes, -(int) shift));
  return mempcpy (to, text->str, text->len);
}
