/* SPDX-License-Identifier: Apache-2.0 */
/* A gzipped trace that is scanned as it is inflated must read as its unpacked text does. */

#include "io/trace-file-private.h"
#include "io/trace-private.h"
#include "model/segment-private.h"
#include "reading.h"

static const char *const keys[] = { "a", "b", "id", "", "n30", "é" };

static void
draw_arguments (GString *text)
{
  static const char *const numbers[] = { "0", "7", "-1", "0.5", "1e-3", "18446744073709551616" };

  g_string_append (text, ", \"args\": {");
  for (int i = g_test_rand_int_range (0, 20) == 0 ? 32 : 0; i > 0; i--)
    g_string_append_printf (text, "\"n%d\": %d, ", 33 - i, i % 3);
  for (int i = g_test_rand_int_range (0, 5); i > 0; i--) {
    g_string_append_printf (text, "\"%s\"%s",
                            g_test_rand_int_range (0, 30) ? DRAW (keys) : "\\u0061",
                            g_test_rand_bit () ? ":" : " :\r\n ");
    if (g_test_rand_bit ())
      g_string_append (text, DRAW (numbers));
    else
      draw_json (text, 2);
    g_string_append_c (text, ',');
  }
  g_string_append (text, g_test_rand_int_range (0, 200) ? "\"z\": 1}" : "\"z\": [{\"ph\": 1}, 2]}");
}

static GString *
draw_trace (guint n_events)
{
  static const char *const frames[][2] = {
    { "{\"v\": [1],\n \"traceEvents\": [", "], \"after\": [{\"ph\": \"i\", \"ts\": 1}]}" },
    { "\xef\xbb\xbf\n[", "]" },
    { "[", ",\n" },
  };
  static const char *const phases[] = { "X", "X", "B", "E", "s", "M" };
  const char *const *frame = DRAW (frames);
  GString *text = g_string_new (frame[0]);

  for (guint i = 0; i < n_events; i++) {
    g_string_append_printf (
        text, "%s{\"ph\": \"%s\", \"tid\": %u, \"ts\": %u, \"dur\": %d, \"name\": \"n%u\"",
        i > 0 ? ",\n" : "", DRAW (phases), i % 3, i, g_test_rand_int_range (-1, 90), i % 7);
    if (g_test_rand_int_range (0, 8) > 0)
      draw_arguments (text);
    g_string_append_c (text, '}');
  }
  return g_string_append (text, frame[1]);
}

static void
dump_row (GString *dump, ProfpipeSegment *segment, guint32 row)
{
  gsize length = 0;
  gint64 id = 0;

  profpipe_segment_get_field (segment, row, PROFPIPE_FIELD_CORRELATION, &id);
  g_string_append_printf (dump,
                          "\n%u %u %u %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %" G_GINT64_FORMAT,
                          segment->names[row], segment->tracks[row], segment->kinds[row],
                          segment->starts[row], segment->durations[row], id);
  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++) {
    const char *value = profpipe_segment_find_argument (segment, row, keys[i], &length);
    g_string_append_len (g_string_append_c (dump, '|'), value, (gssize) length);
  }

  const char *record = profpipe_segment_get_record (segment, row, &length);
  g_string_append_len (dump, record, (gssize) length);
  const char *arguments = profpipe_segment_get_arguments (segment, row, &length);
  g_string_append_len (dump, arguments, (gssize) length);
}

static int
compare_lines (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

/* Adds the events that were streamed to `n_digests`. */
static char *
load_and_dump (const GString *packed, gsize piece_size, guint *n_digests)
{
  g_autoptr (Listener) listener = listener_new (g_test_rand_int_range (1, 4));
  g_autoptr (GBytes) stored = g_bytes_new (packed->str, packed->len);
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("test");
  g_autofree char *header = NULL;

  g_assert_true (profpipe_trace_load_stored (
      segment, "sample", stored, g_test_rand_bit () ? PROFPIPE_KEEP_TEXT : PROFPIPE_KEEP_EVENTS,
      listener->reporter, piece_size, &header, NULL));
  GString *dump = g_string_new (header);
  for (guint32 row = 0; row < segment->n_events; row++) {
    dump_row (dump, segment, row);
    *n_digests += segment->texts[row].is_digest;
  }

  /* A stream learns last that its gzip data is damaged. */
  g_auto (GStrv) damage = g_strsplit (listener->damage->str, "\n", -1);
  qsort ((gpointer) damage, g_strv_length (damage), sizeof *damage, compare_lines);
  for (char **line = damage; *line != NULL; line++)
    g_string_append_printf (dump, "\n%s", *line);
  return g_string_free (g_string_append (dump, listener->gaps->str), FALSE);
}

static void
test_any_windows (void)
{
  guint n_whole = 0, n_streamed = 0;

  for (guint i = 0; i < 60; i++) {
    g_autoptr (GString) text = draw_trace (150);
    g_autoptr (GString) packed = g_string_new (NULL);
    gsize member = (gsize) g_test_rand_int_range (0, (int) text->len);

    for (guint fault = 0; fault < i % 4; fault++)
      text->str[g_test_rand_int_range (200, (int) text->len)] = DRAW ("\"\\,:[]{}\xff");
    append_gzip (packed, text->str, member);
    append_gzip (packed, text->str + member, text->len - member);
    if (i % 5 == 0)
      g_string_truncate (packed, packed->len - (gsize) g_test_rand_int_range (1, 900));

    g_autofree char *whole = load_and_dump (packed, text->len, &n_whole);
    g_autofree char *streamed =
        load_and_dump (packed, (gsize) g_test_rand_int_range (30, 600), &n_streamed);
    g_assert_cmpstr (streamed, ==, whole);
  }
  g_assert_cmpuint (n_whole, ==, 0);
  g_assert_cmpuint (n_streamed, >, 60 * 150 / 3);
}

/* Returns the records of all but the flows, and counts those. */
static char *
dump_without_flows (const GString *packed, ProfpipeKeeping keeping, guint *n_flows)
{
  g_autoptr (Listener) listener = listener_new (2);
  g_autoptr (GBytes) stored = g_bytes_new (packed->str, packed->len);
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("test");
  GString *dump = g_string_new (NULL);

  g_assert_true (profpipe_trace_load_stored (segment, "sample", stored, keeping, listener->reporter,
                                             300, NULL, NULL));
  for (guint32 row = 0; row < segment->n_events; row++) {
    gsize length = 0;
    const char *record = profpipe_segment_get_record (segment, row, &length);

    if (segment->kinds[row] == PROFPIPE_KIND_FLOW_START)
      ++*n_flows;
    else
      g_string_append_printf (dump, "%u %" G_GINT64_FORMAT " %.*s\n", segment->tracks[row],
                              segment->durations[row], (int) length, record);
  }
  return g_string_free (dump, FALSE);
}

static void
test_without_flows (void)
{
  guint n_flows = 0, n_kept = 0;

  for (guint i = 0; i < 20; i++) {
    g_autoptr (GString) text = draw_trace (300);
    g_autoptr (GString) packed = g_string_new (NULL);

    append_gzip (packed, text->str, text->len);
    g_autofree char *all = dump_without_flows (packed, PROFPIPE_KEEP_EVENTS, &n_flows);
    g_autofree char *few = dump_without_flows (packed, PROFPIPE_KEEP_NO_FLOWS, &n_kept);
    g_assert_cmpstr (few, ==, all);
  }
  g_assert_cmpuint (n_kept, <, n_flows * 3 / 4);
}

/* Few forms, whose digits change, and now and then a byte that makes a number another thing. */
static GString *
draw_repeating_trace (void)
{
  static const char *const forms[] = {
    "{\"ph\":\"X\",\"name\":\"k\",\"ts\":1###.###,\"dur\":1#,\"args\":{\"a\":#,\"b\":-1#e#}}",
    "{\"args\":{\"b\":[#],\"a\":1####################},\"ph\":\"X\",\"ts\":\"##.#\",\"dur\":-#}",
    "{\"ph\":\"s\",\"id\":1#,\"tid\":#,\"ts\":4611686018427###}",
    "{\"ph\":\"f\",\"id\":\"##\",\"ts\":#,\"name\":\"\\ud#00\"}",
    "{\"ph\":\"f\",\"id2\":{\"local\":#},\"ts\":#}",
    "{\"ph\":\"X\",\"ts\":#,\"args\":{\"a\":#},\"args\":{\"b\":#}}",
  };
  GString *text = g_string_new ("[");

  for (guint i = 0; i < 400; i++)
    for (const char *at = g_test_rand_bit () ? forms[0] : DRAW (forms); at != NULL;
         at = *at != '\0' ? at + 1 : NULL) {
      char byte = *at == '#' ? (char) g_test_rand_int_range ('0', '9' + 1) : *at;

      if (i > 20 && g_ascii_isdigit (byte) && g_test_rand_int_range (0, 200) == 0)
        byte = DRAW ("0/:-. \x01");
      g_string_append_c (text, *at != '\0' ? byte : ',');
    }
  return g_string_append_c (text, ']');
}

static void
test_repeats (void)
{
  guint n_whole = 0, n_streamed = 0;

  for (guint i = 0; i < 10; i++) {
    g_autoptr (GString) text = draw_repeating_trace ();
    g_autoptr (GString) packed = g_string_new (NULL);

    append_gzip (packed, text->str, text->len);
    g_autofree char *whole = load_and_dump (packed, text->len, &n_whole);
    g_autofree char *streamed = load_and_dump (packed, 500, &n_streamed);
    g_assert_cmpstr (streamed, ==, whole);
  }
  g_assert_cmpuint (n_streamed, >, 10 * 400 / 3);
}

/* BGZF has an extra field in each member, and an empty member at its end. */
static void
test_member_headers (void)
{
  static const char header[] = "\x1f\x8b\x08\x1c\0\0\0\0\0\x03\x06\0BC\x02\0\0\0name\0comment";
  const gsize plain_header = 10;
  g_autoptr (Listener) listener = listener_new (1);
  g_autoptr (GString) packed = g_string_new (NULL);

  for (const char *const *text = (const char *[]){ "one ", "", "two", "", NULL }; *text != NULL;
       text++) {
    gsize start = packed->len;

    append_gzip (packed, *text, strlen (*text));
    g_string_erase (packed, (gssize) start, (gssize) plain_header);
    g_string_insert_len (packed, (gssize) start, header, sizeof header);
  }

  g_autoptr (ProfpipeInput) input = listener_open (listener, packed->str, (gssize) packed->len);
  g_assert_cmpstr (profpipe_input_get_data (input, NULL), ==, "one two");
  g_assert_cmpstr (listener->damage->str, ==, "");
}

void
add_stream_tests (void)
{
  g_test_add_func ("/stream/any-windows", test_any_windows);
  g_test_add_func ("/stream/without-flows", test_without_flows);
  g_test_add_func ("/stream/repeats", test_repeats);
  g_test_add_func ("/stream/member-headers", test_member_headers);
}
