/* SPDX-License-Identifier: Apache-2.0 */

#include "io/trace-private.h"
#include "model/segment-private.h"
#include "reading.h"

#define EVENT(name) "{`name`: `" name "`, `ph`: `X`, `ts`: 1, `dur`: 2}"

/* A backquote in `text` stands for a quote. */
static gboolean
load_into (ProfpipeSegment *segment, Listener *listener, const char *text, char **header,
           GError **error)
{
  g_autofree char *json = g_strdelimit (g_strdup (text), "`", '"');
  g_autoptr (ProfpipeInput) input = listener_open (listener, json, -1);
  return profpipe_segment_load_trace (segment, input, header, error);
}

static ProfpipeSegment *
load (Listener *listener, const char *text)
{
  ProfpipeSegment *segment = profpipe_segment_new ("test");
  g_autoptr (GError) error = NULL;

  load_into (segment, listener, text, NULL, &error);
  g_assert_no_error (error);
  return segment;
}

static const char *
get_name (ProfpipeSegment *segment, guint32 row)
{
  return profpipe_segment_get_string (segment, segment->names[row]);
}

static const char *
get_record (ProfpipeSegment *segment, guint32 row)
{
  gsize length = 0;
  const char *record = profpipe_segment_get_record (segment, row, &length);
  return test_format ("%.*s", (int) length, record);
}

static const char *
list_names (ProfpipeSegment *segment)
{
  const char *names = "";
  for (guint32 row = 0; row < segment->n_events; row++)
    names = test_format ("%s%s", names, get_name (segment, row));
  return names;
}

static void
test_exact (void)
{
  g_autoptr (Listener) listener = listener_new (1);
  g_autoptr (ProfpipeSegment) segment = load (
      listener,
      "[{}, {`name`:`k\\u00e9`,`cat`:`c`,`ph`:`X`,`pid`:36893488147419103232,`tid`:`stream 7`,"
      "`ts`:1736408883688177.930,`dur`:`0.001`,`args`:{`a`:[1]}},"
      "{`ph` : `i`, `ts` : `2.5`, `args` : null}, {`ph`:`C`,`ts`:3}, {`ph`:`b`},]");
  const char *id = NULL;
  guint32 process = 0;
  gsize length = 0;

  g_assert_cmpuint (segment->n_events, ==, 4);
  g_assert_cmpint (segment->starts[0], ==, 1736408883688177930);
  g_assert_cmpint (segment->durations[0], ==, 1);
  g_assert_cmpint (segment->starts[1], ==, 2500);
  g_assert_cmpstr (get_name (segment, 0), ==, "ké");
  g_assert_cmpstr (profpipe_segment_get_string (segment, segment->categories[0]), ==, "c");
  profpipe_segment_get_track (segment, segment->tracks[0], &id, &process);
  g_assert_cmpstr (id, ==, "stream 7");
  profpipe_segment_get_process (segment, process, &id, NULL, NULL);
  g_assert_cmpstr (id, ==, "36893488147419103232");

  const char *arguments = profpipe_segment_get_arguments (segment, 0, &length);
  g_assert_cmpmem (arguments, length, "{\"a\":[1]}", 9);
  g_assert_null (profpipe_segment_get_arguments (segment, 1, &length));
  const guint8 kinds[] = { PROFPIPE_KIND_SLICE, PROFPIPE_KIND_INSTANT, PROFPIPE_KIND_COUNTER,
                           PROFPIPE_KIND_OTHER };
  g_assert_cmpmem (segment->kinds, 4, kinds, 4);
  g_assert_cmpuint (segment->roles[2], ==, PROFPIPE_ROLE_COUNTER);
  g_assert_cmpuint (listener->damage->len + listener->gaps->len, ==, 0);
  g_assert_cmpfloat (listener->progress, ==, 1);
}

static void
test_flows (void)
{
  g_autoptr (Listener) listener = listener_new (1);
  g_autoptr (ProfpipeSegment) segment =
      load (listener, "[{`name`:`Launch7`,`cat`:`Launch`,`ph`:`s`,`ts`:1,`id`:`7`},"
                      "{`ph`:`s`,`ts`:1,`id`:18446744073709551623}, {`ph`:`s`,`ts`:1,`id`:`07`}]");
  const guint32 *rows = NULL;
  const gint64 *ids = NULL;

  g_assert_true (load_into (segment, listener,
                            "[{`ph`:`f`,`ts`:2,`id`:`18446744073709551623`}, "
                            "{`ph`:`t`,`ts`:2,`id`:7}, {`ph`:`f`,`ts`:2}]",
                            NULL, NULL));
  g_assert_cmpuint (profpipe_segment_peek_field (segment, PROFPIPE_FIELD_CORRELATION, &rows, &ids),
                    ==, 5);
  g_assert_true (ids[0] == 7 && ids[4] == 7 && ids[1] == ids[3]);
  g_assert_true (ids[1] != 7 && ids[2] != 7 && ids[1] != ids[2]);
  g_assert_cmpstr (list_names (segment), ==, "Launch");
}

static void
test_metadata (void)
{
  const char *text = "[{`ph`:`M`,`name`:`process_name`,`pid`:5,`args`:{`name`:`Device`}},"
                     "{`ph`:`M`,`name`:`process_labels`,`pid`:5,`args`:{`labels`:`first`}},"
                     "{`ph`:`M`,`name`:`process_sort_index`,`pid`:`5`,`args`:{`sort_index`:13}},"
                     "{`ph`:`M`,`name`:`thread_name`,`pid`:5,`tid`:2,`args`:{`name`:`Stream`}}]";
  g_autoptr (Listener) listener = listener_new (1);
  g_autoptr (ProfpipeSegment) segment = load (listener, text);
  const char *label = NULL;
  gint64 order = 0;

  g_assert_true (load_into (segment, listener, text, NULL, NULL));
  g_assert_cmpuint (segment->n_events, ==, 4);
  g_assert_cmpstr (profpipe_segment_get_process (segment, 0, NULL, &label, &order), ==, "Device");
  g_assert_cmpstr (label, ==, "first");
  g_assert_cmpint (order, ==, 13);
  g_assert_cmpstr (profpipe_segment_get_track (segment, segment->tracks[3], NULL, NULL), ==,
                   "Stream");
}

static void
test_begin_and_end (void)
{
  g_autoptr (Listener) listener = listener_new (1);
  g_autoptr (ProfpipeSegment) segment =
      load (listener, "[{`ph`:`E`,`ts`:5}, {`ph`:`B`,`ts`:1}, {`ph`:`B`,`ts`:2}, "
                      "{`ph`:`E`,`ts`:3,`tid`:1}, {`ph`:`X`,`ts`:6,`dur`:2}]");

  g_assert_cmpint (segment->durations[1], ==, 7000);
  g_assert_cmpint (segment->durations[2], ==, 3000);
  g_assert_cmpuint (segment->kinds[0], ==, PROFPIPE_KIND_OTHER);
  assert_contains (listener->gaps->str, "B events without an E: 1");
  assert_contains (listener->gaps->str, "E events without a B: 1");
  g_assert_true (load_into (segment, listener, "[{`ph`:`E`,`ts`:20}]", NULL, NULL));
  g_assert_cmpint (segment->durations[1], ==, 19000);
}

/* Slices that touch keep their own times, in whatever order they are written. */
static void
test_ties (void)
{
  static const int slices[][2] = { { 0, 100 }, { 10, 50 }, { 50, 80 }, { 80, 80 }, { 80, 100 } };
  g_autoptr (Listener) listener = listener_new (1);

  for (guint round = 0; round < 200; round++) {
    g_autoptr (GString) text = g_string_new ("[");
    gboolean named = round % 2 == 0;
    int order[] = { 0, 1, 2, 3, 4 };

    for (int i = 1; i < 5; i++) {
      int other = g_test_rand_int_range (0, i + 1);
      order[i] = order[other];
      order[other] = i;
    }
    /* Without names, nothing tells a slice of no length from its neighbours' touching ends. */
    for (int i = 0; i < 5; i++)
      if (named || order[i] != 3)
        g_string_append_printf (
            text, "{`ph`:`B`,`name`:`%d`,`ts`:%d},{`ph`:`E`,`name`:`%s`,`ts`:%d},", order[i],
            slices[order[i]][0], named ? test_format ("%d", order[i]) : "", slices[order[i]][1]);

    g_autoptr (ProfpipeSegment) segment = load (listener, g_string_append_c (text, ']')->str);
    for (guint32 row = 0; row < segment->n_events; row += 2) {
      const int *slice = slices[*get_name (segment, row) - '0'];
      g_assert_cmpint (segment->durations[row] / 1000, ==, slice[1] - slice[0]);
    }
    g_assert_cmpstr (listener->gaps->str, ==, "");
  }
}

static void
test_names_that_merge (void)
{
  g_autoptr (Listener) listener = listener_new (1);
  g_autoptr (ProfpipeSegment) segment =
      load (listener, "[," EVENT ("\xbe\xd8") "," EVENT ("\xbe\xd8") "]");

  g_assert_cmpuint (segment->n_events, ==, 2);
  g_assert_cmpstr (listener->damage->str, ==, "");
  assert_contains (listener->gaps->str, "line 1 (byte 2): the text is not UTF-8");
  g_assert_true (load_into (segment, listener, "[\n" EVENT ("\xbe\xed") "]", NULL, NULL));
  assert_contains (listener->damage->str, "line 2 ");
  assert_contains (listener->damage->str, "this name and another count as one");
}

static void
test_bad_times (void)
{
  g_autoptr (Listener) listener = listener_new (1);
  g_autoptr (ProfpipeSegment) segment = load (
      listener,
      "[{`ph`:`X`,`ts`:1,`dur`:-4}, {`ph`:`X`,`ts`:`soon`,`dur`:1}, {`ph`:`X`,`ts`:5e15,`dur`:1},"
      "{`ph`:`X`,`ts`:3e15,`dur`:3e15}, {`ph`:`X`,`ts`:1,`dur`:NaN}, {`ph`:`B`}]");

  g_assert_cmpuint (segment->n_events, ==, 6);
  for (guint32 row = 0; row < 6; row++) {
    g_assert_cmpuint (segment->kinds[row], ==,
                      row == 0 ? PROFPIPE_KIND_SLICE : PROFPIPE_KIND_OTHER);
    g_assert_cmpint (segment->durations[row], ==, 0);
  }
  assert_contains (listener->gaps->str, "negative");
  g_assert_cmpuint (test_count (listener->damage->str, "ts or dur"), ==, 5);
}

static void
test_quoted_times (void)
{
  static const char *const fractions[] = { "", ".000", ".007", ".930", ".5", ".25", ".1250" };
  static const int nanoseconds[] = { 0, 0, 7, 930, 500, 250, 125 };
  static const char *const bad[] = {
    "", ".", "12x", "12.34x", "12.345x", "1:.000", "9223372036854776", "18446744073709551617.000"
  };
  g_autoptr (Listener) listener = listener_new (1);
  g_autoptr (GString) text = g_string_new ("[");
  gint64 times[600];

  /* Neighbours have the same length, so that some events are read by the pattern of another. */
  for (gsize i = 0; i < G_N_ELEMENTS (times); i++) {
    gsize form = i / 4 % G_N_ELEMENTS (fractions);
    const char *quote = i / 4 % 3 > 0 ? "`" : "";
    gint64 whole = 1;

    for (gsize digit = 0; digit < i / 40; digit++)
      whole = 10 * whole + g_test_rand_int_range (0, 10);

    const char *time =
        test_format ("%s%" G_GINT64_FORMAT "%s%s", quote, whole, fractions[form], quote);
    g_string_append_printf (text, "{`ph`:`X`,`ts`:%s,`dur`:%s},", time, time);
    times[i] = whole * 1000 + nanoseconds[form];
  }
  g_string_append (text, "{`ph`:`X`,`ts`:`-1.250`,`dur`:`2e3`}]");

  g_autoptr (ProfpipeSegment) segment = load (listener, text->str);
  g_assert_cmpstr (listener->damage->str, ==, "");
  g_assert_cmpuint (segment->n_events, ==, G_N_ELEMENTS (times) + 1);
  g_assert_cmpmem (segment->starts, sizeof times, times, sizeof times);
  g_assert_cmpmem (segment->durations, sizeof times, times, sizeof times);
  g_assert_cmpint (segment->starts[G_N_ELEMENTS (times)], ==, -1250);
  g_assert_cmpint (segment->durations[G_N_ELEMENTS (times)], ==, 2000000);

  for (gsize i = 0; i < G_N_ELEMENTS (bad); i++) {
    g_autoptr (ProfpipeSegment) refused =
        load (listener, test_format ("[{`ph`:`X`,`ts`:`%s`,`dur`:1}]", bad[i]));

    g_assert_cmpuint (refused->kinds[0], ==, PROFPIPE_KIND_OTHER);
    assert_contains (listener->damage->str, "ts or dur");
  }
}

static void
test_repairs (void)
{
  g_autoptr (Listener) listener = listener_new (1);
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("test");
  g_autofree char *header = NULL;

  g_assert_true (
      load_into (segment, listener,
                 "{`a\xff`: inf, `traceEvents`: "
                 "[{`name`:`é\xff\x01\n\\q`,`ph`:`i`,`ts`:1.10,`args`:{`x`:-Infinity}}," EVENT (
                     "f(`a`, `b`)") "], `z`: [1]}",
                 &header, NULL));
  g_assert_cmpstr (header, ==, "{\"a" REPLACED "\": null, \"z\": [1]}");
  g_assert_cmpstr (get_record (segment, 0), ==,
                   "{\"name\":\"é" REPLACED
                   "\\u0001\\n\\\\q\",\"ph\":\"i\",\"ts\":1.10,\"args\":{\"x\":null}}");
  g_assert_cmpstr (list_names (segment), ==, "é" REPLACED "\x01\n\\qf(\"a\", \"b\")");
  g_assert_cmpstr (listener->damage->str, ==, "");
  g_assert_cmpuint (test_count (listener->gaps->str, "does not allow"), ==, 1);
  assert_contains (listener->gaps->str, "not UTF-8");
}

static void
test_damage (void)
{
  static const char *const cases[][3] = {
    { "[" EVENT ("a") ",\n" EVENT ("b") ",\n", "ab", NULL },
    { "[" EVENT ("a") ", ", "a", "cut short between" },
    { "{`traceEvents`: [" EVENT ("a") ",\n", "a", "cut short between" },
    { "[" EVENT ("a") ",\nlog ] output\n" EVENT ("b") "]", "ab", "line 2" },
    { "[{`name`: `x" EVENT ("a") "," EVENT ("b") "]", "ab", "11 bytes" },
    { "[{`args`: [" EVENT ("a") "," EVENT ("b") "]", "ab", "left out" },
    { "[" EVENT ("a") "][" EVENT ("b") "]", "ab", "2 bytes" },
    { "{`traceEvents`: [" EVENT ("a") "], `ts`: 1}," EVENT ("b") "]}", "ab", "left out" },
    { "{`x`: oops, `traceEvents`: [" EVENT ("a") "]}", "a", "byte 6" },
    { "{`traceEvents`: [" EVENT ("a") "]} more", "a", "text follows" },
  };
  g_autoptr (Listener) listener = listener_new (1);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (ProfpipeSegment) segment = load (listener, cases[i][0]);
    g_assert_cmpstr (list_names (segment), ==, cases[i][1]);
    g_assert_cmpint (listener->damage->len > 0, ==, cases[i][2] != NULL);
    if (cases[i][2] != NULL)
      assert_contains (listener->damage->str, cases[i][2]);
    else
      assert_contains (listener->gaps->str, "never closed");
  }
}

static void
test_swallowed_to_the_end (void)
{
  g_autoptr (Listener) listener = listener_new (2);
  g_autoptr (GString) text = g_string_new ("[" EVENT ("a") ", {`args`: [");

  for (guint i = 0; i < 70000; i++)
    g_string_append (text, EVENT ("b") ", ");
  g_autoptr (ProfpipeSegment) segment = load (listener, g_string_append (text, "{}]")->str);
  g_assert_cmpuint (segment->n_events, ==, 70001);
  g_assert_cmpuint (test_count (listener->damage->str, "\n"), ==, 1);
}

static void
test_no_trace (void)
{
  static const char *const texts[] = { "",       "\n",          "a,b",
                                       "[1, 2]", "[{`a`: 1}]",  "{`a`: 1}",
                                       "{`a",    "[INFO] text", "{`traceEvents`: 1}" };
  g_autoptr (Listener) listener = listener_new (1);
  g_autoptr (ProfpipeSegment) segment = load (listener, "[]");

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++) {
    g_autoptr (GError) error = NULL;
    g_assert_false (load_into (segment, listener, texts[i], NULL, &error));
    g_assert_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT);
    assert_contains (error->message, "sample: ");
  }
  g_assert_cmpuint (segment->n_events, ==, 0);

  g_autoptr (GError) error = NULL;
  g_cancellable_cancel (listener->cancellable);
  g_assert_false (load_into (segment, listener, "[" EVENT ("a") "]", NULL, &error));
  g_assert_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_CANCELLED);
}

static void
test_limits (void)
{
  g_autoptr (Listener) listener = listener_new (1);
  g_autoptr (GString) text = g_string_new ("[{`args`: ");

  for (guint i = 0; i < 20000; i++)
    g_string_append (text, "[{`a`: ");
  g_string_append (text, "0, " EVENT ("a") ", {`name`: `");
  gsize filled = text->len;
  g_string_set_size (text, filled + (PROFPIPE_MAX_EVENT_MIB << 20));
  memset (text->str + filled, 'x', text->len - filled);
  g_string_append (text, "\"}]");
  text->str[filled] = '\0';
  g_strdelimit (text->str, "`", '"');
  text->str[filled] = 'x';

  g_autoptr (ProfpipeInput) input = listener_open (listener, text->str, (gssize) text->len);
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("test");
  g_assert_true (profpipe_segment_load_trace (segment, input, NULL, NULL));
  g_assert_cmpstr (list_names (segment), ==, "a");
  assert_contains (listener->damage->str, "limit of 512 levels");
  assert_contains (listener->damage->str, "limit of 64 MiB");
}

static void
test_cut_at_every_byte (void)
{
  static const char *const frames[][2] = { { "[", "]" },
                                           { "{`v`: 1, `traceEvents`: [", "], `w`: true}" } };
  const char *event =
      "{`name`: `é\\`}, {`, `ph`: `X`, `ts`: -1.5e1, `dur`: 2, `args`: {`a`: [{`b`: null}]}}";
  g_autoptr (Listener) listener = listener_new (1);

  for (guint i = 0; i < G_N_ELEMENTS (frames); i++) {
    const char *text =
        test_format ("%s%s, %s, %s%s", frames[i][0], event, event, event, frames[i][1]);
    for (gsize cut = strlen (frames[i][0]); cut <= strlen (text); cut++) {
      g_autofree char *part = g_strndup (text, cut);
      g_autoptr (ProfpipeSegment) segment = load (listener, part);
      g_assert_cmpuint (segment->n_events, ==, test_count (part, event));
      g_assert_cmpuint (test_count (listener->damage->str, "\n"), ==, cut < strlen (text) ? 1 : 0);
    }
  }
}

/* The arguments hold objects that look like events, so some guessed boundaries are wrong. */
static GString *
draw_trace (guint n_events)
{
  static const char *const phases[] = { "X", "X", "B", "E", "s", "f", "C" };
  GString *text = g_string_new ("{\"traceEvents\": [");

  for (guint i = 0; i < n_events; i++) {
    g_autofree char *name = draw_text ();
    g_string_append_printf (text,
                            "%s{\"ph\": \"%s\", \"pid\": %d, \"tid\":%d, \"ts\": %u, \"dur\": 1, "
                            "\"id\": \"x%u\", \"name\": ",
                            i > 0 ? ",\n" : "", DRAW (phases), g_test_rand_int_range (0, 4),
                            g_test_rand_int_range (0, 90), i, i % 50);
    profpipe_append_json_string (text, name, -1);
    g_string_append (text, ", \"args\": {\"v\": ");
    draw_json (text, 3);
    g_string_append (text, "}}");
  }
  return g_string_append (text, "], \"after\": [{\"ph\": \"i\", \"ts\": 1}]}");
}

static void
test_against_json_glib (void)
{
  g_autoptr (Listener) listener = listener_new (1);
  g_autoptr (GString) text = draw_trace (500);
  g_autoptr (JsonNode) root = json_from_string (text->str, NULL);
  JsonArray *events = json_object_get_array_member (json_node_get_object (root), "traceEvents");
  g_autoptr (ProfpipeSegment) segment = load (listener, text->str);

  g_assert_cmpuint (segment->n_events, ==, json_array_get_length (events));
  for (guint32 row = 0; row < segment->n_events; row++) {
    JsonObject *event = json_array_get_object_element (events, row);
    g_autoptr (JsonNode) record = json_from_string (get_record (segment, row), NULL);
    const char *thread = NULL;

    g_assert_true (json_object_equal (json_node_get_object (record), event));
    g_assert_cmpint (segment->starts[row], ==, json_object_get_int_member (event, "ts") * 1000);
    profpipe_segment_get_track (segment, segment->tracks[row], &thread, NULL);
    g_assert_cmpint (g_ascii_strtoll (thread, NULL, 10), ==,
                     json_object_get_int_member (event, "tid"));
    if (strpbrk (json_object_get_string_member (event, "ph"), "sf") == NULL)
      g_assert_cmpstr (get_name (segment, row), ==, json_object_get_string_member (event, "name"));
  }
}

static char *
load_and_dump (const GString *text, guint jobs, gsize piece_size)
{
  g_autoptr (Listener) listener = listener_new (jobs);
  g_autoptr (ProfpipeInput) input = listener_open (listener, text->str, (gssize) text->len);
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("test");
  g_autofree char *header = NULL;

  g_assert_true (profpipe_trace_load (segment, input, piece_size, &header, NULL));
  GString *dump = g_string_new (header);
  for (guint32 row = 0; row < segment->n_events; row++) {
    gint64 id = 0;
    profpipe_segment_get_field (segment, row, PROFPIPE_FIELD_CORRELATION, &id);
    g_string_append_printf (dump, "\n%u %u %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %.*s",
                            segment->names[row], segment->tracks[row], segment->durations[row], id,
                            (int) profpipe_segment_load_text (segment, row).length,
                            profpipe_segment_load_text (segment, row).data);
  }
  g_assert_true (g_utf8_validate (dump->str, -1, NULL));
  g_string_append_printf (dump, "%s%s", listener->damage->str, listener->gaps->str);
  return g_string_free (dump, FALSE);
}

static void
test_any_pieces (void)
{
  for (guint i = 0; i < 30; i++) {
    g_autoptr (GString) text = draw_trace (150);
    for (guint fault = 0; fault < i; fault++)
      text->str[g_test_rand_int_range (20, (int) text->len)] = DRAW ("\"\\,:[]{}\xff");

    g_autofree char *serial = load_and_dump (text, 1, text->len);
    g_autofree char *parallel =
        load_and_dump (text, 2 + i % 4, (gsize) g_test_rand_int_range (30, 900));
    g_assert_cmpstr (parallel, ==, serial);
    g_assert_cmpuint (test_count (serial, "\"pid\""), >=, 150 - i);
  }
}

void
add_trace_tests (void)
{
  g_test_add_func ("/trace/exact", test_exact);
  g_test_add_func ("/trace/flows", test_flows);
  g_test_add_func ("/trace/metadata", test_metadata);
  g_test_add_func ("/trace/begin-and-end", test_begin_and_end);
  g_test_add_func ("/trace/ties", test_ties);
  g_test_add_func ("/trace/names-that-merge", test_names_that_merge);
  g_test_add_func ("/trace/bad-times", test_bad_times);
  g_test_add_func ("/trace/quoted-times", test_quoted_times);
  g_test_add_func ("/trace/repairs", test_repairs);
  g_test_add_func ("/trace/damage", test_damage);
  g_test_add_func ("/trace/swallowed-to-the-end", test_swallowed_to_the_end);
  g_test_add_func ("/trace/no-trace", test_no_trace);
  g_test_add_func ("/trace/limits", test_limits);
  g_test_add_func ("/trace/cut-at-every-byte", test_cut_at_every_byte);
  g_test_add_func ("/trace/against-json-glib", test_against_json_glib);
  g_test_add_func ("/trace/any-pieces", test_any_pieces);
}
