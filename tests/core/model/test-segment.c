/* SPDX-License-Identifier: Apache-2.0 */
#include "model.h"
#include "model/segment-private.h"

ProfpipeSegment *
make_segment (const char *name)
{
  ProfpipeSegment *segment = profpipe_segment_new (name);
  guint32 process = profpipe_segment_add_process (segment, "1", "Process");

  profpipe_segment_add_track (segment, process, "7", "Thread");
  profpipe_segment_set_track_device (
      segment, profpipe_segment_add_track (segment, process, "stream", NULL), 0);
  return segment;
}

guint32
add_slice (ProfpipeSegment *segment, ProfpipeRole role, guint32 track, const char *name,
           gint64 start, gint64 end)
{
  return profpipe_segment_add_event (segment, PROFPIPE_KIND_SLICE, role, track,
                                     profpipe_segment_intern (segment, name, -1), start,
                                     end - start);
}

static void
test_interning_is_one_to_one (void)
{
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("test");
  g_autoptr (GHashTable) ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  g_hash_table_insert (ids, g_strdup (""), NULL);
  for (guint i = 0; i < 5000; i++) {
    char *text = g_strnfill (g_test_rand_int_range (0, 40), 'a');
    gpointer known = NULL;
    if (text[0] != '\0')
      text[g_test_rand_int_range (0, (int) strlen (text))] =
          (char) g_test_rand_int_range ('a', 'e');

    guint32 id = profpipe_segment_intern (segment, text, -1);
    g_assert_cmpstr (profpipe_segment_get_string (segment, id), ==, text);
    g_assert_cmpuint (id, ==,
                      g_hash_table_lookup_extended (ids, text, NULL, &known)
                          ? GPOINTER_TO_UINT (known)
                          : g_hash_table_size (ids));
    g_hash_table_insert (ids, text, GUINT_TO_POINTER (id));
  }
  g_assert_cmpuint (profpipe_segment_get_n_strings (segment), ==, g_hash_table_size (ids));
}

static void
test_only_bad_bytes_are_replaced (void)
{
  g_autoptr (ProfpipeSegment) segment = make_segment ("test");
  guint32 row = add_slice (segment, PROFPIPE_ROLE_OTHER, 0, "x", 0, 1);
  gsize length = 0;

  g_assert_cmpstr (
      profpipe_segment_get_string (segment, profpipe_segment_intern (segment, "算\xff\x01z", -1)),
      ==, "算\xef\xbf\xbd\x01z");
  g_assert_false (profpipe_segment_set_arguments (segment, row, "[1]", -1));
  g_assert_false (profpipe_segment_set_arguments (segment, row, "{\"a\":", -1));
  g_assert_false (profpipe_segment_set_arguments (segment, row, "", -1));
  g_assert_true (profpipe_segment_set_arguments (segment, row, "{\"a\":\"\xff\",\"b\":NaN}", -1));

  const char *arguments = profpipe_segment_get_arguments (segment, row, &length);
  g_assert_cmpstr (test_format ("%.*s", (int) length, arguments), ==,
                   "{\"a\":\"\xef\xbf\xbd\",\"b\":null}");
  g_assert_null (profpipe_segment_get_record (segment, row, &length));

  profpipe_segment_set_built_arguments (segment, row, "{\"a\":1}and more", 7);
  g_assert_cmpstr (profpipe_segment_get_arguments (segment, row, &length), ==, "{\"a\":1}");
  g_assert_cmpuint (length, ==, 7);
}

static const char *
find_value (ProfpipeSegment *segment, guint32 row, const char *key)
{
  gsize length = 0;
  const char *value = profpipe_segment_find_argument (segment, row, key, &length);

  return value != NULL ? test_format ("%.*s", (int) length, value) : NULL;
}

static void
test_forms_read_as_their_text (void)
{
  g_autoptr (ProfpipeSegment) segment = make_segment ("test");
  g_autoptr (GString) out = g_string_new (NULL);
  const char *texts[60];
  gsize length = 0;

  for (guint32 row = 0; row < G_N_ELEMENTS (texts); row++) {
    g_autofree char *word = g_strnfill ((gsize) row % 20 * 5, 'w');
    const char *json = test_format ("{\"a\":null,\"Call stack\":\"%s\",\"b\":null,\"c\":0}", word);
    const gint64 numbers[] = { g_test_rand_int (), row % 2 == 0 ? G_MININT64 : row };
    const ProfpipeForm *form = profpipe_segment_add_form (segment, json, strlen (json));

    g_assert_true (form == profpipe_segment_add_form (segment, json, strlen (json)));
    add_slice (segment, PROFPIPE_ROLE_OTHER, 0, "x", 0, 1);
    profpipe_segment_fill_form (segment, row, form, numbers, G_N_ELEMENTS (numbers));
    texts[row] = test_format ("{\"a\":%" G_GINT64_FORMAT
                              ",\"Call stack\":\"%s\",\"b\":%" G_GINT64_FORMAT ",\"c\":0}",
                              numbers[0], word, numbers[1]);
  }
  g_assert_cmpstr (find_value (segment, 3, "b"), ==, "3");
  profpipe_segment_freeze (segment);
  for (guint32 row = 0; row < G_N_ELEMENTS (texts); row++) {
    g_assert_true (profpipe_segment_append_arguments (segment, row, g_string_truncate (out, 0)));
    g_assert_cmpstr (out->str, ==, texts[row]);
    g_assert_cmpstr (find_value (segment, row, "c"), ==, "0");
    g_assert_null (find_value (segment, row, "d"));
    g_assert_cmpint (profpipe_segment_find_rare_text (segment, row, "Call stack", &length) != NULL,
                     ==, row % 20 > 0);
    g_assert_null (profpipe_segment_get_record (segment, row, &length));
    g_assert_cmpstr (profpipe_segment_get_arguments (segment, row, &length), ==, texts[row]);
    g_assert_cmpuint (length, ==, strlen (texts[row]));
  }
  g_assert_cmpstr (find_value (segment, 5, "b"), ==, "5");
}

static void
read_stack (ProfpipeSegment *segment, guint32 row, ProfpipeField field, GString *text)
{
  g_string_append (text, find_value (segment, row, "stack") ?: "");
}

static void
test_stacks_are_ruled_out (void)
{
  static const char *const forms[] = { "{\"other\":\"a\"}", "{\"stack\":\"\"}",
                                       "{\"stack\":\"a\"}" };

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (forms); i++) {
    g_autoptr (ProfpipeSegment) segment = make_segment ("test");
    guint32 row = add_slice (segment, PROFPIPE_ROLE_OPERATOR, 0, "x", 0, 1);
    const char *json = forms[i / 2];

    if (i % 2 == 0)
      profpipe_segment_set_arguments (segment, row, json, -1);
    else
      profpipe_segment_fill_form (
          segment, row, profpipe_segment_add_form (segment, json, strlen (json)), NULL, 0);
    g_assert_false (profpipe_segment_may_have_stacks (segment));
    profpipe_segment_set_text_reader (segment, read_stack);
    g_assert_true (profpipe_segment_may_have_stacks (segment));
    profpipe_segment_tie_text (segment, PROFPIPE_FIELD_CALL_STACK, "stack");
    profpipe_segment_freeze (segment);
    g_assert_cmpint (profpipe_segment_may_have_stacks (segment), ==, i / 2 == 2);
  }
}

static void
test_field_tied_to_nothing (void)
{
  g_autoptr (ProfpipeSegment) segment = make_segment ("test");
  g_autoptr (ProfpipeSegment) given = make_segment ("given");
  guint32 row = add_slice (segment, PROFPIPE_ROLE_OPERATOR, 0, "x", 0, 1);

  profpipe_segment_set_arguments (segment, row, "{\"stack\":1,\"\":\"b\"}", -1);
  profpipe_segment_set_text_reader (segment, read_stack);
  g_assert_cmpstr (profpipe_segment_get_text (segment, row, PROFPIPE_FIELD_CALL_STACK), ==, "1");
  profpipe_segment_tie_text (segment, PROFPIPE_FIELD_CALL_STACK, "");
  profpipe_segment_freeze (segment);
  g_assert_false (profpipe_segment_may_have_stacks (segment));
  g_assert_null (profpipe_segment_get_text (segment, row, PROFPIPE_FIELD_CALL_STACK));
  g_assert_cmpstr (profpipe_segment_get_text (segment, row, PROFPIPE_FIELD_GROUP), ==, "1");

  /* The promise is about the reader, and hides no text that was set. */
  row = add_slice (given, PROFPIPE_ROLE_OPERATOR, 0, "x", 0, 1);
  profpipe_segment_set_text_reader (given, read_stack);
  profpipe_segment_tie_text (given, PROFPIPE_FIELD_CALL_STACK, "");
  profpipe_segment_set_text (given, row, PROFPIPE_FIELD_CALL_STACK, "set", -1);
  g_assert_true (profpipe_segment_may_have_stacks (given));
  g_assert_cmpstr (profpipe_segment_get_text (given, row, PROFPIPE_FIELD_CALL_STACK), ==, "set");
}

static void
format_square (GString *out, gsize first, gsize end, gpointer data)
{
  g_string_append_printf (out, "%zu,\"%s,%zu\"", first, (const char *) data, first * first);
}

static void
test_promised_rows (void)
{
  g_autoptr (ProfpipeTable) table = profpipe_table_new ("t", (const char *[]){ "a", "b", NULL });

  profpipe_table_add_row (table, (const char *[]){ "before", NULL });
  profpipe_table_promise_lines (table, 4, format_square, g_strdup ("is"), g_free);
  profpipe_table_add_row (table, (const char *[]){ "after", NULL });

  g_autoptr (ProfpipeTable) subset = profpipe_table_new_subset (table, (guint32[]){ 4, 5, 0 }, 3);
  g_clear_object (&table);

  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (subset);
  const char *const cells[][2] = { { "3", "is,9" }, { "after", "" }, { "before", "" } };
  for (guint32 row = 0; row < G_N_ELEMENTS (cells); row++) {
    g_assert_true (profpipe_cursor_seek (cursor, row));
    g_assert_cmpstr (profpipe_cursor_get_text (cursor, 0), ==, cells[row][0]);
    g_assert_cmpstr (profpipe_cursor_get_text (cursor, 1), ==, cells[row][1]);
  }
}

static void
test_impossible_times_are_refused (void)
{
  g_autoptr (ProfpipeSegment) segment = make_segment ("test");

  g_assert_cmpuint (add_slice (segment, PROFPIPE_ROLE_OTHER, 0, "x", 5, 4), ==, PROFPIPE_NONE);
  g_assert_cmpuint (add_slice (segment, PROFPIPE_ROLE_OTHER, 0, "x", 5, PROFPIPE_TIME_LIMIT + 1),
                    ==, PROFPIPE_NONE);
  g_assert_cmpuint (add_slice (segment, PROFPIPE_ROLE_OTHER, 0, "x", G_MININT64, G_MININT64), ==,
                    PROFPIPE_NONE);
  g_assert_cmpuint (add_slice (segment, PROFPIPE_ROLE_OTHER, 0, "x", 5, PROFPIPE_TIME_LIMIT), ==,
                    0);
}

static void
test_fields_keep_the_last_value (void)
{
  g_autoptr (ProfpipeSegment) segment = make_segment ("test");
  gint64 expected[200] = { 0 };

  for (gsize i = 0; i < G_N_ELEMENTS (expected); i++)
    add_slice (segment, PROFPIPE_ROLE_OTHER, 0, "x", 0, 1);
  for (gint64 value = 1; value < 300; value++) {
    guint32 row = g_test_rand_int_range (0, G_N_ELEMENTS (expected));
    profpipe_segment_set_field (segment, row, PROFPIPE_FIELD_BYTES, value);
    expected[row] = value;
  }
  for (guint32 row = 0; row < G_N_ELEMENTS (expected); row++) {
    gint64 value = 0;
    g_assert_cmpint (profpipe_segment_get_field (segment, row, PROFPIPE_FIELD_BYTES, &value), ==,
                     expected[row] != 0);
    g_assert_cmpint (value, ==, expected[row]);
    g_assert_false (profpipe_segment_get_field (segment, row, PROFPIPE_FIELD_GROUP, &value));
  }
}

static void
test_frozen_fields (void)
{
  const ProfpipeField fields[] = { PROFPIPE_FIELD_BYTES, PROFPIPE_FIELD_CORRELATION,
                                   PROFPIPE_FIELD_PEER_RANK };
  const gint64 least[] = { G_MAXUINT16 - 9998, G_MAXUINT16 - 9997, -1 };
  g_autoptr (ProfpipeSegment) segment = make_segment ("test");
  const guint32 n_events = 10000;

  for (guint32 row = 0; row < n_events; row++) {
    add_slice (segment, PROFPIPE_ROLE_OTHER, 0, "x", 0, 1);
    for (gsize i = 0; row % 2 == 0 && i < G_N_ELEMENTS (fields); i++)
      profpipe_segment_set_field (segment, row, fields[i], least[i] + row);
  }
  profpipe_segment_freeze (segment);
  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++) {
    const guint32 *rows = NULL;
    const gint64 *values = NULL;
    gint64 value = 0;

    for (guint32 turn = 0; turn < 2 * n_events; turn++) {
      guint32 row = turn < n_events ? turn : (guint32) g_test_rand_int_range (0, n_events);

      g_assert_cmpint (profpipe_segment_get_field (segment, row, fields[i], &value), ==,
                       row % 2 == 0);
      g_assert_true (row % 2 == 1 || value == least[i] + row);
    }
    g_assert_cmpuint (profpipe_segment_peek_field (segment, fields[i], &rows, &values), ==, 5000);
    for (guint32 place = 0; place < 5000; place++)
      g_assert_cmpint (values[place], ==, least[i] + rows[place]);
  }
}

static void
test_texts_of_any_size (void)
{
  const guint32 lengths[] = { 0, 2, PROFPIPE_TEXT_TOO_LONG - 1, PROFPIPE_TEXT_TOO_LONG,
                              G_MAXINT32 };
  const guint32 offsets[] = { 0, PROFPIPE_TEXT_TOO_FAR - 1, PROFPIPE_TEXT_TOO_FAR, PROFPIPE_NONE };
  g_autoptr (ProfpipeSegment) segment = make_segment ("test");
  guint32 row = add_slice (segment, PROFPIPE_ROLE_OTHER, 0, "x", 0, 1);

  for (gsize i = 0; i < G_N_ELEMENTS (lengths); i++)
    for (gsize k = 0; k < G_N_ELEMENTS (offsets); k++) {
      ProfpipeEventText given = { "{}", lengths[i], k % 2, offsets[k] };

      profpipe_segment_store_text (segment, row, given);
      ProfpipeEventText kept = profpipe_segment_load_text (segment, row);
      g_assert_cmpmem (&kept, sizeof kept, &given, sizeof given);
    }
}

static void
test_sort_is_stable (void)
{
  for (guint round = 0; round < 50; round++) {
    gsize n_rows = g_test_rand_int_range (1, 400);
    g_autofree gint64 *keys = g_new (gint64, n_rows);
    g_autofree guint32 *rows = g_new (guint32, n_rows);

    for (gsize i = 0; i < n_rows; i++) {
      keys[i] = g_test_rand_int_range (-20, 20) + (round % 2 == 0 ? (gint64) i : 0);
      keys[i] *= round % 3 == 0 ? 1 : 1000;
      rows[i] = i;
    }
    profpipe_sort_rows (rows, n_rows, keys);
    for (gsize i = 1; i < n_rows; i++)
      g_assert_true (keys[rows[i - 1]] < keys[rows[i]] ||
                     (keys[rows[i - 1]] == keys[rows[i]] && rows[i - 1] < rows[i]));
  }
}

static void
test_index_agrees_with_a_plain_search (void)
{
  g_autoptr (ProfpipeSegment) segment = make_segment ("test");
  const guint32 n_events = 120;

  for (guint32 i = 0; i < n_events; i++) {
    gint64 start = g_test_rand_int_range (0, 600);
    add_slice (segment, PROFPIPE_ROLE_OPERATOR, i % 2, "x", start,
               start + g_test_rand_int_range (0, i % 8 == 0 ? 90 : 12));
  }

  g_autoptr (ProfpipeIndex) index =
      profpipe_index_new_for_roles (segment, PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_OPERATOR));
  const gint64 *starts = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_START);
  const gint64 *durations = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_DURATION);
  for (gint64 query = -1; query < 1400; query++) {
    gint64 time = query < 700 ? query : g_test_rand_int_range (-1, 700);
    guint32 outer = PROFPIPE_NONE;
    guint32 inner = PROFPIPE_NONE;
    for (guint32 row = 0; row < n_events; row += 2) {
      if (starts[row] > time || starts[row] + durations[row] < time)
        continue;
      if (outer == PROFPIPE_NONE || starts[row] < starts[outer] ||
          (starts[row] == starts[outer] && durations[row] > durations[outer]))
        outer = row;
      if (inner == PROFPIPE_NONE || starts[row] > starts[inner] ||
          (starts[row] == starts[inner] && durations[row] <= durations[inner]))
        inner = row;
    }
    g_assert_cmpuint (profpipe_index_find_outermost (index, 0, time), ==, outer);
    g_assert_cmpuint (profpipe_index_find_innermost (index, 0, time), ==, inner);
  }
  g_assert_cmpuint (profpipe_index_find_innermost (index, PROFPIPE_NONE, 5), ==, PROFPIPE_NONE);
}

void
add_segment_tests (void)
{
  g_test_add_func ("/segment/interning-is-one-to-one", test_interning_is_one_to_one);
  g_test_add_func ("/segment/only-bad-bytes-are-replaced", test_only_bad_bytes_are_replaced);
  g_test_add_func ("/segment/impossible-times-are-refused", test_impossible_times_are_refused);
  g_test_add_func ("/segment/fields-keep-the-last-value", test_fields_keep_the_last_value);
  g_test_add_func ("/segment/frozen-fields", test_frozen_fields);
  g_test_add_func ("/segment/texts-of-any-size", test_texts_of_any_size);
  g_test_add_func ("/segment/forms-read-as-their-text", test_forms_read_as_their_text);
  g_test_add_func ("/segment/stacks-are-ruled-out", test_stacks_are_ruled_out);
  g_test_add_func ("/segment/field-tied-to-nothing", test_field_tied_to_nothing);
  g_test_add_func ("/table/promised-rows", test_promised_rows);
  g_test_add_func ("/sort/is-stable", test_sort_is_stable);
  g_test_add_func ("/index/agrees-with-a-plain-search", test_index_agrees_with_a_plain_search);
}
