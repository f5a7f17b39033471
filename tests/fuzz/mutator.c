/* SPDX-License-Identifier: Apache-2.0 */
/* Most changes of random bytes only break the syntax. These keep it, so that odd values reach the
 * code behind the reader. */
#include <string.h>

#include "targets.h"

gsize LLVMFuzzerMutate (guint8 *data, gsize size, gsize max_size);

#define DRAW(random, choices) ((choices)[draw ((random), G_N_ELEMENTS (choices))])

/* clang-format off */
static const char *const numbers[] = {
  "0", "1", "-1", "2", "0.001", "65536", "2147483647", "-2147483648", "4294967295", "4294967296",
  "2305843009213693", "4611686018427387", "-4611686018427387", "9223372036854775", "1e18",
  "2305843009213693951", "4611686018427387903", "9223372036854775807", "-9223372036854775808",
  "18446744073709551615", "1e308", "-1e308", "1e-308", "NaN",
};
static const char *const values[] = {
  "null", "true", "7", "[]", "{}", "[[]]", "[{}]", "[null]", "\"\"", "\"\\u0000\"", "\"\\ud800\"",
  "\"\xff\x01\"", "\"@\"", "\"::\"",
};
static const guint64 integers[] = {
  0, 1, G_MAXUINT32, G_MAXINT64 / 4, G_MAXINT64 / 2, G_MAXINT64, G_MININT64, G_MAXUINT64,
};
/* clang-format on */

typedef struct {
  gsize start, length;
} Span;

static gsize
draw (GRand *random, gsize limit)
{
  return g_rand_int (random) % limit;
}

/* The first run of `members` at a random place or after it; it may be empty. */
static Span
draw_run (GRand *random, const GString *text, const char *members)
{
  gsize start = draw (random, text->len + 1);

  start += strcspn (text->str + start, members);
  while (start > 0 && text->str[start - 1] != '\0' && strchr (members, text->str[start - 1]))
    start--;
  return (Span){ start, strspn (text->str + start, members) };
}

/* What follows one of `openers`, up to a separator that stands in no bracket of its own. */
static Span
draw_item (GRand *random, const GString *text, const char *openers)
{
  Span opener = draw_run (random, text, openers);
  gsize start = opener.start + MIN (opener.length, 1), end = start;

  for (int depth = 0; end < text->len; end++) {
    char byte = text->str[end];
    if (depth == 0 && strchr (",]}\n", byte) != NULL)
      break;
    depth += (byte == '[' || byte == '{') - (byte == ']' || byte == '}');
  }
  return (Span){ start, end - start };
}

static void
replace (GString *text, Span span, const char *new_text)
{
  g_string_erase (text, (gssize) span.start, (gssize) span.length);
  g_string_insert (text, (gssize) span.start, new_text);
}

static void
repeat_record (GRand *random, GString *text)
{
  gboolean is_json = strchr (text->str, '{') != NULL;
  Span span = draw_item (random, text, is_json ? "[," : "\n");

  if (!is_json)
    span.length = strcspn (text->str + span.start, "\n");
  for (gsize n = 1 + draw (random, 4); n > 0; n--) {
    g_string_insert_c (text, (gssize) span.start, is_json ? ',' : '\n');
    g_string_insert_len (text, (gssize) span.start, text->str + span.start + 1,
                         (gssize) span.length);
  }
}

static void
change_text (GRand *random, GString *text)
{
  static const char digits[] = "0123456789.";
  Span other = draw_run (random, text, digits);
  g_autofree char *other_number = g_strndup (text->str + other.start, other.length);
  gsize choice = draw (random, 8);

  if (choice < 4)
    replace (text, draw_run (random, text, digits), DRAW (random, numbers));
  else if (choice < 6)
    replace (text, draw_run (random, text, digits), other_number);
  else if (choice < 7)
    replace (text, draw_item (random, text, strchr (text->str, '{') != NULL ? ":" : ",\n"),
             DRAW (random, values));
  else
    repeat_record (random, text);
}

gsize
fuzz_mutate (guint8 *data, gsize size, gsize max_size, guint seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  g_autoptr (GString) text = g_string_new_len ((const char *) data, (gssize) size);

  if (size < sizeof *integers || draw (random, 3) == 0)
    return LLVMFuzzerMutate (data, size, max_size);

  for (gsize n = 1 + draw (random, 4); n > 0 && text->len >= sizeof *integers; n--) {
    char *place = text->str + draw (random, text->len - sizeof *integers + 1);

    if (memchr (place, '\0', sizeof *integers) != NULL)
      memcpy (place, &DRAW (random, integers), sizeof *integers);
    else
      change_text (random, text);
  }
  size = MIN (text->len, max_size);
  memcpy (data, text->str, size);
  return size;
}
