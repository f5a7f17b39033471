/* SPDX-License-Identifier: Apache-2.0 */
#include "fixture.h"

static const char *
write_trace (ProfpipeSegment *segment, const char *option)
{
  g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (NULL, NULL);
  g_autoptr (GError) error = NULL;

  profpipe_context_add (profpipe_harness_get_context (harness), PROFPIPE_PRODUCT_TIMELINE, segment);
  profpipe_harness_run (harness, "trace-view", (const char *[]){ option, NULL }, &error);
  g_assert_no_error (error);
  return stage_read (harness, "trace_view.json");
}

static void
test_every_kind (void)
{
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("test");
  guint32 track = profpipe_segment_add_track (
      segment, profpipe_segment_add_process (segment, "3254508960", NULL), "007", NULL);
  guint32 name = profpipe_segment_intern (segment, "n", -1);

  for (ProfpipeKind kind = PROFPIPE_KIND_SLICE; kind <= PROFPIPE_KIND_ANCHOR; kind++)
    profpipe_segment_add_event (segment, kind, PROFPIPE_ROLE_OTHER, track, name,
                                1736408883688177930, 5);
  g_assert_cmpstr (write_trace (segment, NULL), ==,
                   "[{\"ph\":\"X\",\"name\":\"n\",\"pid\":3254508960,\"tid\":\"007\",\"ts\":"
                   "1736408883688177.930,\"dur\":0.005,\"cat\":\"\",\"args\":{}},"
                   "{\"ph\":\"i\",\"name\":\"n\",\"pid\":3254508960,\"tid\":\"007\",\"ts\":"
                   "1736408883688177.930,\"args\":{}},"
                   "{\"ph\":\"C\",\"name\":\"n\",\"pid\":3254508960,\"tid\":\"007\",\"ts\":"
                   "1736408883688177.930,\"args\":{}}]\n");
}

static void
test_empty_timeline (void)
{
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("test");

  g_assert_cmpstr (write_trace (segment, NULL), ==, "[]\n");
}

/* Names of any bytes give valid JSON, and indenting changes nothing but the white space. */
static void
test_any_names_plain_and_pretty (void)
{
  const guint n_events = 300;
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("test");
  guint32 track = profpipe_segment_add_track (
      segment, profpipe_segment_add_process (segment, "1", "\"P\""), "2", NULL);

  for (guint i = 0; i < n_events; i++) {
    char name[12];
    for (gsize j = 0; j < sizeof name; j++)
      name[j] = (char) g_test_rand_int_range (1, g_test_rand_bit () ? 256 : 128);
    profpipe_segment_add_event (segment, PROFPIPE_KIND_SLICE, PROFPIPE_ROLE_OTHER, track,
                                profpipe_segment_intern (segment, name, sizeof name), i, 1);
  }

  const char *pretty_text = write_trace (segment, "pretty=yes");
  g_autoptr (JsonNode) plain = json_from_string (write_trace (segment, NULL), NULL);
  g_autoptr (JsonNode) pretty = json_from_string (pretty_text, NULL);
  g_assert_true (plain != NULL && pretty != NULL && json_node_equal (plain, pretty));
  g_assert_cmpuint (test_count (pretty_text, "\n"), >, 8 * n_events);
  for (guint i = 0; i < n_events; i++)
    g_assert_cmpstr (
        json_object_get_string_member (
            json_array_get_object_element (json_node_get_array (plain), i + 1), "name"),
        ==, profpipe_segment_get_string (segment, i + 1));
}

void
add_trace_view_tests (void)
{
  g_test_add_func ("/trace-view/every-kind", test_every_kind);
  g_test_add_func ("/trace-view/empty-timeline", test_empty_timeline);
  g_test_add_func ("/trace-view/any-names-plain-and-pretty", test_any_names_plain_and_pretty);
}
