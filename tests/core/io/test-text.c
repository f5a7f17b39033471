/* SPDX-License-Identifier: Apache-2.0 */

#include <math.h>
#include <sys/stat.h>

#include "io/bytes-private.h"
#include "io/output-private.h"
#include "reading.h"

static void
test_decimals (void)
{
  static const struct {
    const char *text;
    int shift;
    gint64 value;
  } cases[] = {
    { "1736408883688177.930", 3, 1736408883688177930 },
    { " 12.5\t", 3, 12500 },
    { "20.714000000000002", 3, 20714 },
    { "0.0005", 3, 0 },
    { "0.0015", 3, 2 },
    { "0.00050001", 3, 1 },
    { "-2.5", 0, -2 },
    { "+.5e1", 0, 5 },
    { "1250", -2, 12 },
    { "7.", 1, 70 },
    { "1E-999999999999999999999", 0, 0 },
    { "0e99", 0, 0 },
    { "000000000000000000000000001", 0, 1 },
    { "9223372036854775807", 0, G_MAXINT64 },
    { "-9223372036854775808", 0, G_MININT64 },
  };
  static const char *const refused[] = { "",
                                         " ",
                                         "-",
                                         ".",
                                         "1e",
                                         "1,5",
                                         "1 2",
                                         "0x10",
                                         "N/A",
                                         "nan",
                                         "1.2.3",
                                         "9223372036854775808",
                                         "9223372036854775807.5",
                                         "18446744073709551617",
                                         "1e19" };
  gint64 value = 0;

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_assert_true (profpipe_parse_decimal (cases[i].text, -1, cases[i].shift, &value));
    g_assert_cmpint (value, ==, cases[i].value);
  }
  for (guint i = 0; i < G_N_ELEMENTS (refused); i++)
    g_assert_false (profpipe_parse_decimal (refused[i], -1, 0, &value));
}

static void
test_integers_round_trip (void)
{
  g_autoptr (GString) out = g_string_new (NULL);

  for (guint i = 0; i < 20000; i++) {
    guint64 bits = (guint64) (guint32) g_test_rand_int () << 32 | (guint32) g_test_rand_int ();
    gint64 value = i == 0 ? G_MININT64 : (gint64) bits >> i % 64;
    g_autofree char *expected = g_strdup_printf ("%" G_GINT64_FORMAT, value);
    gint64 back = 0;

    profpipe_append_integer (g_string_truncate (out, 0), value);
    g_assert_cmpstr (out->str, ==, expected);
    profpipe_append_microseconds (g_string_truncate (out, 0), value);
    g_assert_true (out->str[out->len - 4] == '.');
    g_assert_true (profpipe_parse_decimal (out->str, (gssize) out->len, 3, &back));
    g_assert_cmpint (back, ==, value);
  }
}

static void
test_doubles (void)
{
  static const char *const texts[] = { "0.0",
                                       "-0.0",
                                       "94.0",
                                       "0.1",
                                       "0.30000000000000004",
                                       "0.0001",
                                       "1e-05",
                                       "-1.5e-07",
                                       "20.714000000000002",
                                       "1000000000000000.0",
                                       "1e+16",
                                       "0.00012345678901234567",
                                       "1.7976931348623157e+308",
                                       "5e-324" };
  g_autoptr (GString) out = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++) {
    profpipe_append_double (g_string_truncate (out, 0), g_ascii_strtod (texts[i], NULL));
    g_assert_cmpstr (out->str, ==, texts[i]);
  }
  profpipe_append_double (g_string_truncate (out, 0), -INFINITY);
  g_assert_cmpstr (out->str, ==, "0.0");
  for (guint i = 0; i < 3000; i++) {
    double value = ldexp (g_test_rand_double (), g_test_rand_int_range (-70, 70));
    profpipe_append_double (g_string_truncate (out, 0), value);
    g_assert_cmpfloat (g_ascii_strtod (out->str, NULL), ==, value);
  }
}

static void
test_json_strings (void)
{
  g_autoptr (GString) out = g_string_new (NULL);

  profpipe_append_json_string (out, "a\"\n\\\xff\x01é", -1);
  g_assert_cmpstr (out->str, ==, "\"a\\\"\\n\\\\" REPLACED "\\u0001é\"");
  for (guint i = 0; i < 2000; i++) {
    g_autofree char *text = draw_text ();
    g_autofree char *expected = g_utf8_make_valid (text, -1);

    profpipe_append_json_string (g_string_truncate (out, 0), text, -1);
    g_autoptr (JsonNode) node = json_from_string (out->str, NULL);
    g_autofree char *back = profpipe_json_dup_text (out->str, out->len);
    g_assert_cmpstr (json_node_get_string (node), ==, expected);
    g_assert_cmpstr (back, ==, expected);
  }
}

static void
test_csv_cells (void)
{
  static const char *const cases[][2] = {
    { "plain é", "plain é" },     { "a,b", "\"a,b\"" },
    { "\"1\"", "\"\"\"1\"\"\"" }, { "a\nb", "\"a\nb\"" },
    { "=1+2", "'=1+2" },          { "@a,b", "\"'@a,b\"" },
    { "-1+2", "'-1+2" },          { "\t=1", "'\t=1" },
    { "-1.5\t", "-1.5\t" },       { "-", "-" },
    { "x\xff", "x" REPLACED },    { "", "" },
  };
  g_autoptr (GString) out = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    profpipe_append_csv_cell (g_string_truncate (out, 0), cases[i][0], -1);
    g_assert_cmpstr (out->str, ==, cases[i][1]);
  }
}

static void
test_vector_twin (void)
{
  char block[PROFPIPE_BLOCK];

  for (guint i = 0; i < 4 * 256 * PROFPIPE_BLOCK; i++) {
    char wanted = "\\,;\t"[i / 256 / PROFPIPE_BLOCK];
    for (guint place = 0; place < PROFPIPE_BLOCK; place++)
      block[place] = (char) g_test_rand_int_range (24, 136);
    block[i / 256 % PROFPIPE_BLOCK] = (char) i;

    g_assert_cmphex (profpipe_block_mask (block, wanted), ==,
                     profpipe_block_mask_scalar (block, wanted));
    const char *stop = block;
    while (stop < block + sizeof block && !profpipe_is_stop (*stop, wanted))
      stop++;
    g_assert_true (profpipe_find_stop (block, block + sizeof block, wanted) == stop);
  }
}

static void
test_durations (void)
{
  static const struct {
    gint64 time;
    guint digits;
    const char *text;
  } cases[] = {
    { 0, 3, "0 ns" },
    { 999, 4, "999 ns" },
    { 1000, 9, "1.000 µs" },
    { 1254999, 3, "1.25 ms" },
    { -1255000, 3, "-1.26 ms" },
    { 999499, 3, "999 µs" },
    { 999500, 3, "1.00 ms" },
    { 141163000, 4, "141.2 ms" },
    { 999500000000, 3, "1000 s" },
    { G_MININT64, 3, "-9223372037 s" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *text = profpipe_format_duration (cases[i].time, cases[i].digits);
    g_assert_cmpstr (text, ==, cases[i].text);
  }
}

static void
test_stops_in_short_texts (void)
{
  for (gsize length = 1; length < 40; length++)
    for (gsize place = 0; place <= length; place++) {
      g_autofree char *text = g_strnfill (length, 'x');

      text[place] = ',';
      g_assert_true (profpipe_find_stop (text, text + length, ',') == text + place);
    }
}

static void
test_output_in_any_pieces (void)
{
  const char *path = test_path ("pieces");
  g_autofree char *folder = g_path_get_dirname (path);
  g_autoptr (ProfpipeOutput) output = profpipe_output_new (folder, "pieces", NULL, NULL);
  const gsize size = 9 << 20;
  g_autofree char *text = g_malloc0 (size + 1);
  struct stat status;

  for (gsize i = 0; i < size; i++)
    text[i] = (char) (1 + i % 251);
  for (gsize at = 0, length = 0; at < size; at += length) {
    length = (gsize) g_test_rand_int_range (0, 5) << g_test_rand_int_range (0, 18);
    length = MIN (length, size - at);
    profpipe_output_write (output, text + at, length);
  }
  g_assert_true (profpipe_output_commit (output, NULL));
  g_assert_true (g_str_equal (test_read (folder, "pieces"), text));

  /* No blocks stay reserved past its end. */
  g_assert_cmpint (stat (path, &status), ==, 0);
  g_assert_cmpuint (status.st_blocks * 512, <, size + size / 20);
}

void
add_text_tests (void)
{
  g_test_add_func ("/text/decimals", test_decimals);
  g_test_add_func ("/text/integers-round-trip", test_integers_round_trip);
  g_test_add_func ("/text/doubles", test_doubles);
  g_test_add_func ("/text/durations", test_durations);
  g_test_add_func ("/text/json-strings", test_json_strings);
  g_test_add_func ("/text/csv-cells", test_csv_cells);
  g_test_add_func ("/text/stops-in-short-texts", test_stops_in_short_texts);
  g_test_add_func ("/text/output-in-any-pieces", test_output_in_any_pieces);
  g_test_add_func ("/text/vector-twin", test_vector_twin);
}
