/* SPDX-License-Identifier: Apache-2.0 */
#include "stage.h"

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

typedef struct {
  gint64 track, start, end;
} Slice;

static GArray *
read_slices (const char *text)
{
  g_autoptr (JsonNode) root = json_from_string (text, NULL);
  JsonArray *events = json_node_get_array (root);
  GArray *slices = g_array_new (FALSE, FALSE, sizeof (Slice));

  for (guint i = 0; i < json_array_get_length (events); i++) {
    JsonObject *event = json_array_get_object_element (events, i);
    if (!json_object_has_member (event, "dur"))
      continue;

    Slice slice = { json_object_get_int_member (event, "tid"),
                    (gint64) json_object_get_double_member (event, "ts"),
                    (gint64) json_object_get_double_member (event, "dur") };
    slice.end += slice.start;
    g_array_append_val (slices, slice);
  }
  return slices;
}

/* However kernels overlap, all keep their times, and those of each track nest. */
static void
test_kernels_nest (void)
{
  for (guint round = 0; round < 20; round++) {
    g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("test");
    guint32 process = profpipe_segment_add_process (segment, "1", NULL);
    guint32 tracks[] = { profpipe_segment_add_track (segment, process, "7", NULL),
                         profpipe_segment_add_track (segment, process, "1000000000", NULL) };
    Slice made[40];

    for (gsize i = 0; i < G_N_ELEMENTS (made); i++) {
      made[i].start = g_test_rand_int_range (0, 50);
      made[i].end = made[i].start + g_test_rand_int_range (0, 12);
      profpipe_segment_add_event (segment, PROFPIPE_KIND_SLICE, PROFPIPE_ROLE_COMPUTE,
                                  tracks[i % 2], 0, made[i].start * 1000,
                                  (made[i].end - made[i].start) * 1000);
    }

    g_autoptr (GArray) found = read_slices (write_trace (segment, NULL));
    const Slice *slices = &g_array_index (found, Slice, 0);
    g_assert_cmpuint (found->len, ==, G_N_ELEMENTS (made));
    for (const Slice *a = slices; a < slices + found->len; a++) {
      g_assert_true (a->start == made[a - slices].start && a->end == made[a - slices].end);
      for (const Slice *b = slices; b < slices + found->len; b++)
        g_assert_false (a->track == b->track && a->start < b->start && b->start < a->end &&
                        a->end < b->end);
    }
  }
}

static void
test_loaded_kernel_moves_with_its_flow (void)
{
  static const char trace[] =
      "{'traceEvents':[{'ph':'X','cat':'kernel','name':'a','pid':0,'tid':7,'ts':1000,'dur':1027},"
      "{'ph':'X','cat':'kernel','name':'b','pid':0,'args':{'tid':7},'tid': 7,'ts':2000,'dur':1000},"
      "{'ph':'f','id':1,'pid':0,'tid':7,'ts':2000},"
      "{'ph':'X','cat':'kernel','name':'c','pid':0,'tid':7,'ts':1100,'dur':100},"
      "{'ph':'f','id':2,'pid':0,'tid':7,'ts':1100}]}";
  g_autoptr (ProfpipeHarness) harness =
      profpipe_harness_new (NULL, stage_write_json ("overlap.json", trace));

  stage_run (harness, "kineto", NULL);
  stage_run (harness, "trace-view", NULL);

  g_autofree char *text =
      g_strdelimit (g_strdup (stage_read (harness, "trace_view.json")), "\"", '\'');
  assert_contains (text, "'tid':1000000000,'args':{'name':'7 (overlapping)'}");
  assert_contains (text, "'args':{'tid':7},'tid': 1000000000,'ts':2000,'dur':1000}");
  assert_contains (text, "'id':1,'pid':0,'tid':1000000000,'ts':2000}");
  g_assert_cmpuint (test_count (text, "1000000000"), ==, 3);
}

static void
test_range_outlives_its_call (void)
{
  static const char trace[] =
      "{'traceEvents':[{'ph':'X','name':'enter','pid':4,'tid':1,'ts':10,'dur':10},"
      "{'ph':'X','name':'step','pid':4,'tid':1,'ts':15,'dur':1000},"
      "{'ph':'X','name':'forward','pid':4,'tid':1,'ts':30,'dur':900}]}";
  g_autoptr (ProfpipeHarness) harness =
      profpipe_harness_new (NULL, stage_write_json ("range.json", trace));

  stage_run (harness, "kineto", NULL);
  stage_run (harness, "trace-view", NULL);

  g_autofree char *text =
      g_strdelimit (g_strdup (stage_read (harness, "trace_view.json")), "\"", '\'');
  assert_contains (text, "'name':'step','pid':4,'tid':1000000000,");
  g_assert_cmpuint (test_count (text, "1000000000"), ==, 2);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/trace-view/every-kind", test_every_kind);
  g_test_add_func ("/trace-view/kernels-nest", test_kernels_nest);
  g_test_add_func ("/trace-view/loaded-kernel-moves", test_loaded_kernel_moves_with_its_flow);
  g_test_add_func ("/trace-view/range-outlives-its-call", test_range_outlives_its_call);
  g_test_add_func ("/trace-view/empty-timeline", test_empty_timeline);
  g_test_add_func ("/trace-view/any-names-plain-and-pretty", test_any_names_plain_and_pretty);
  return g_test_run ();
}
