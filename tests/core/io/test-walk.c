/* SPDX-License-Identifier: Apache-2.0 */

#include "reading.h"

/* A backquote stands for a quote. */
static ProfpipeInput *
open_json (Listener *listener, const char *text)
{
  g_autofree char *json = g_strdelimit (g_strdup (text), "`", '"');
  return listener_open (listener, json, -1);
}

static void
test_records (void)
{
  static const char *const cases[][2] = {
    { "{`a`: [{`n`:1}, {`n`:2}], `b`: [{`n`:3}]} ", "123" },
    { "{`a`: [{`n`:1}, {`n`:@, `x`: [1,{`m`:9}]}, {`n`:2}]}", "1!2" },
    { "{`a`: [{`n`:1}, {`n`:`lost}, {`n`:2}]}", "1!2" },
    { "{`a`: [{`n`:1}, {`n`:@], `b`: [{`n`:3}]}", "1!3" },
    { "{`z`: @, `b`: [{`n`:3}]}", "!3" },
    { "{`a`: [{`n`:1}, {`n`:2", "1 at 22" },
    { "{`a`: [{`n`:1}]} x", "1 at 17" },
  };
  g_autoptr (Listener) listener = listener_new (1);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (ProfpipeInput) input = open_json (listener, cases[i][0]);
    g_autoptr (ProfpipeJsonWalk) walk = profpipe_json_walk_new (input);
    g_autoptr (GString) seen = g_string_new (NULL);
    const char *key = NULL, *record = NULL;
    gsize length = 0, offset = 0;

    g_assert_true (profpipe_json_walk_enter (walk, '{'));
    while (profpipe_json_walk_next (walk, &key, &length)) {
      if (!profpipe_json_walk_enter (walk, '[')) {
        g_assert_null (profpipe_json_walk_take (walk, NULL));
        g_assert_true (profpipe_json_walk_resume (walk, (const char *[]){ "\"b\":[", NULL }));
        continue;
      }
      do {
        record = profpipe_json_walk_next_record (walk, &length);
        if (profpipe_json_walk_take_loss (walk, &offset) != NULL)
          g_string_append_c (seen, '!');
        if (record != NULL)
          g_string_append_c (seen, record[length - 2]);
      } while (record != NULL);
    }
    if (profpipe_json_walk_finish (walk, &offset) != NULL)
      g_string_append_printf (seen, " at %zu", offset);
    g_assert_cmpstr (seen->str, ==, cases[i][1]);
  }
}

static const char *
salvage (Listener *listener, ProfpipeInput *input, guint depth)
{
  gboolean whole = FALSE;
  g_autoptr (GBytes) kept = profpipe_json_salvage (input, depth, "records", &whole);
  gsize size = 0;
  const char *data = g_bytes_get_data (kept, &size);

  g_assert_cmpint (whole, ==, listener->damage->len == 0);
  return test_format ("%.*s", (int) size, data);
}

static void
test_salvage (void)
{
  static const char *const cases[][2] = {
    { "{`a`:1.50}\n", "{\"a\":1.50}" },
    { " {`\\u0061`:\n[NaN,{`b`:true}]}", "{\"a\": [null, {\"b\": true}]}" },
    { "{`a`: {`x`: 1}, `b`: {`x`: 2, `y`", "{\"a\": {\"x\": 1}}" },
    { "{`a`: [1, 22", "{\"a\": [1]}" },
  };
  g_autoptr (Listener) listener = listener_new (1);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (ProfpipeInput) input = open_json (listener, cases[i][0]);
    g_assert_cmpstr (salvage (listener, input, 1), ==, cases[i][1]);
    g_assert_cmpint (listener->damage->len > 0, ==, i >= 2);
  }
}

/* Whatever a cut or a hole leaves is valid, and is known to be damaged. */
static void
test_salvage_anything (void)
{
  g_autoptr (Listener) listener = listener_new (1);

  for (guint round = 0; round < 1000; round++) {
    g_autoptr (GString) text = g_string_new ("{\"a\":");
    draw_json (text, 3);
    g_string_append_c (text, '}');

    gsize place = (gsize) g_test_rand_int_range (1, (int) text->len), used = 0;
    text->str[place] = '\0';
    g_autoptr (ProfpipeInput) input =
        listener_open (listener, text->str, (gssize) (round % 2 == 0 ? place : text->len));
    const char *kept = salvage (listener, input, round % 4);
    g_assert_true (profpipe_json_check (kept, strlen (kept), &used, NULL));
    g_assert_cmpuint (used, ==, strlen (kept));
    assert_contains (listener->damage->str, "records from there on are lost");
  }
}

static void
test_members (void)
{
  g_autoptr (JsonNode) root =
      json_from_string ("{\"t\":\"x\",\"i\":3,\"r\":0.5,\"o\":{},\"a\":[],\"n\":null}", NULL);
  JsonObject *object = json_node_get_object (root);

  for (const char *at = "tiroanz"; *at != '\0'; at++) {
    const char name[] = { *at, '\0' };

    g_assert_cmpstr (profpipe_member_get_text (object, name), ==, *at == 't' ? "x" : "");
    g_assert_cmpint (profpipe_member_get_integer (object, name, -1), ==, *at == 'i' ? 3 : -1);
    g_assert_cmpfloat (profpipe_member_get_real (object, name, -1), ==,
                       *at == 'i'   ? 3
                       : *at == 'r' ? 0.5
                                    : -1);
    g_assert_cmpint (profpipe_member_get_object (object, name) != NULL, ==, *at == 'o');
    g_assert_cmpint (profpipe_member_get_array (object, name) != NULL, ==, *at == 'a');
  }
  g_assert_cmpstr (profpipe_member_get_text (NULL, "t"), ==, "");
}

void
add_walk_tests (void)
{
  g_test_add_func ("/walk/records", test_records);
  g_test_add_func ("/walk/salvage", test_salvage);
  g_test_add_func ("/walk/salvage-anything", test_salvage_anything);
  g_test_add_func ("/json/summary-members", test_members);
}
