/* SPDX-License-Identifier: Apache-2.0 */

#include "io/json-private.h"
#include "io/json-scan-private.h"
#include "reading.h"

static void
test_faults (void)
{
  static const struct {
    const char *text;
    gsize place;
  } cases[] = { { "[1,]", 3 },  { "{\"a\" 1}", 5 }, { "{\"a\":1,}", 7 }, { "[01]", 2 },
                { "[1.]", 3 },  { "[1e+]", 4 },     { "[1}", 2 },        { "{a:1}", 1 },
                { "[tru]", 1 }, { "['a']", 1 },     { "[-]", 1 },        { " ", 1 } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;
    gsize used = 0;
    g_assert_false (profpipe_json_check (cases[i].text, strlen (cases[i].text), &used, &error));
    g_assert_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT);
    g_assert_cmpuint (used, ==, cases[i].place);
  }
}

static void
assert_same_value (const char *text, gsize length, JsonNode *expected)
{
  g_autofree char *copy = g_strndup (text, length);
  g_autofree char *wrapped = g_strconcat ("[", copy, "]", NULL);
  g_autoptr (JsonNode) node = json_from_string (wrapped, NULL);

  g_assert_nonnull (node);
  g_assert_true (
      json_node_equal (json_array_get_element (json_node_get_array (node), 0), expected));
}

static void
test_against_json_glib (void)
{
  for (guint i = 0; i < 300; i++) {
    g_autoptr (GString) text = g_string_new ("[1, ");
    g_autoptr (GString) indented = g_string_new (NULL);
    draw_json (text, 4);
    g_string_append (text, " ]");
    g_autoptr (JsonNode) node = json_from_string (text->str, NULL);
    gsize length = 0;
    guint count = 0;
    const char *value = NULL;

    for (gsize position = 0;
         (value = profpipe_json_next (text->str, text->len, &position, NULL, NULL, &length));)
      assert_same_value (value, length,
                         json_array_get_element (json_node_get_array (node), count++));
    g_assert_cmpuint (count, ==, 2);
    profpipe_append_json_indented (indented, text->str, -1, 0);
    assert_same_value (indented->str, indented->len, node);

    /* An exact copy lets a sanitizer see a read past the end. */
    for (gsize cut = 1; cut <= text->len; cut++) {
      g_autofree char *part = g_memdup2 (text->str, cut);
      g_assert_cmpint (profpipe_json_check (part, cut, &length, NULL), ==, cut == text->len);
      g_assert_cmpuint (length, ==, cut);
    }
  }
}

/* Both forms of the scanner agree on garbled text, and json-glib takes whatever they let pass. */
static void
test_garbled (void)
{
  g_autoptr (Listener) listener = listener_new (1);

  for (guint i = 0; i < 4000; i++) {
    g_autoptr (GString) text = g_string_new ("[");
    draw_json (text, 3);
    g_string_append_c (text, ']');
    text->str[g_test_rand_int_range (1, (int) text->len)] = DRAW ("\"\\,:[]{}0.e-u \n\xff");

    g_autoptr (ProfpipeInput) input = listener_open (listener, text->str, (gssize) text->len);
    gsize size = 0;
    const char *data = profpipe_input_get_data (input, &size);
    ProfpipeJsonScan padded = { .end = data + size };
    ProfpipeJsonScan bounded = padded;
    const char *end = profpipe_json_scan_value (&padded, data, TRUE);
    g_autoptr (JsonNode) node = profpipe_json_parse_input (input, NULL);

    g_assert_true (end == profpipe_json_scan_bounded (&bounded, data));
    g_assert_true (padded.fault == bounded.fault && padded.lax == bounded.lax);
    g_assert_cmpint (node != NULL, ==,
                     end != NULL && end[strspn (end, " \n")] == '\0' &&
                         end + strlen (end) == padded.end);
  }
}

static void
test_members (void)
{
  const char *object = "{\"ab\": {\"x\": 1}, \"\\u0078\": \"1.5\\t\", \"x\": 3}, \"y\": 4";
  gsize length = 0;
  gint64 number = 0;
  const char *value = profpipe_json_find (object, strlen (object), "x", &length);

  g_assert_true (profpipe_json_get_decimal (value, length, 3, &number));
  g_assert_cmpint (number, ==, 1500);
  g_assert_null (profpipe_json_find (object, strlen (object), "y", &length));
  g_assert_null (profpipe_json_find ("[\"x\", 1]", 8, "x", &length));
  g_assert_null (profpipe_json_find (NULL, 0, "x", &length));

  g_autoptr (GString) out = g_string_new (NULL);
  profpipe_append_json_indented (out, "{\"a\":[1.10,{ }],\"b,\":[]}", -1, 0);
  g_assert_cmpstr (out->str, ==,
                   "{\n    \"a\": [\n        1.10,\n        {}\n    ],\n    \"b,\": []\n}");
}

static void
test_documents (void)
{
  g_autoptr (Listener) listener = listener_new (1);
  g_autoptr (GError) error = NULL;
  g_autoptr (ProfpipeInput) lax =
      listener_open (listener, "[NaN, \"C:\\x\xff\\ud800\\u0000.\", 18446744073709551616]", -1);
  g_autoptr (JsonNode) node = profpipe_json_parse_input (lax, &error);

  g_assert_no_error (error);
  g_assert_true (json_array_get_null_element (json_node_get_array (node), 0));
  g_assert_cmpstr (json_array_get_string_element (json_node_get_array (node), 1), ==,
                   "C:\\x" REPLACED REPLACED REPLACED ".");
  g_assert_cmpfloat (json_array_get_double_element (json_node_get_array (node), 2), ==, 0x1p64);

  g_autoptr (ProfpipeInput) broken = listener_open (listener, "{\n\"a\": }", -1);
  g_assert_null (profpipe_json_parse_input (broken, &error));
  assert_contains (error->message, "sample: line 2 (byte 7)");
  g_clear_error (&error);

  g_autofree char *brackets = g_strnfill (100000, '[');
  g_autoptr (ProfpipeInput) deep = listener_open (listener, brackets, -1);
  g_assert_null (profpipe_json_parse_input (deep, &error));
  g_assert_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_LIMIT);
}

void
add_json_tests (void)
{
  g_test_add_func ("/json/faults", test_faults);
  g_test_add_func ("/json/against-json-glib", test_against_json_glib);
  g_test_add_func ("/json/garbled", test_garbled);
  g_test_add_func ("/json/members", test_members);
  g_test_add_func ("/json/documents", test_documents);
}
