/* SPDX-License-Identifier: Apache-2.0 */
#include "scene.h"

guint32
scene_add_track (Scene *self, const char *id, int device)
{
  guint32 process = profpipe_segment_add_process (self->segment, "1", "job");
  guint32 track = profpipe_segment_add_track (self->segment, process, id, NULL);

  profpipe_segment_set_track_device (self->segment, track, device);
  return track;
}

Scene *
scene_new (void)
{
  Scene *self = g_new0 (Scene, 1);

  self->harness = profpipe_harness_new (NULL, NULL);
  self->segment = profpipe_segment_new ("scene");
  self->launches = profpipe_links_new (PROFPIPE_LINK_LAUNCH, self->segment, self->segment);
  self->operators = profpipe_links_new (PROFPIPE_LINK_OPERATOR, self->segment, self->segment);
  self->handovers = profpipe_links_new (PROFPIPE_LINK_HANDOVER, self->segment, self->segment);
  self->thread = scene_add_track (self, "10", -1);
  self->helper = scene_add_track (self, "11", -1);
  self->stream = scene_add_track (self, "1", 0);
  self->side = scene_add_track (self, "2", 0);
  self->remote = scene_add_track (self, "3", 1);
  return self;
}

void
scene_free (Scene *self)
{
  g_object_unref (self->harness);
  g_object_unref (self->segment);
  g_object_unref (self->launches);
  g_object_unref (self->operators);
  g_object_unref (self->handovers);
  g_clear_pointer (&self->summary, json_node_unref);
  g_free (self);
}

guint32
scene_add (Scene *self, ProfpipeRole role, guint32 track, const char *name, gint64 start,
           gint64 end)
{
  return profpipe_segment_add_event (self->segment, PROFPIPE_KIND_SLICE, role, track,
                                     profpipe_segment_intern (self->segment, name, -1), start,
                                     end - start);
}

guint32
scene_launch (Scene *self, const char *name, gint64 launched, gint64 start, gint64 end)
{
  guint32 call = ADD (self, RUNTIME, thread, "launch", launched, launched + 1);
  guint32 kernel = ADD (self, COMPUTE, stream, name, start, end);

  profpipe_links_add (self->launches, call, kernel, launched);
  return kernel;
}

void
scene_add_table (Scene *self, const char *name, const char *text)
{
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  g_auto (GStrv) header = g_strsplit (lines[0], ",", -1);
  g_autoptr (ProfpipeTable) table = profpipe_table_new (name, (const char *const *) header);

  for (char **line = lines + 1; *line != NULL; line++) {
    g_auto (GStrv) cells = g_strsplit (*line, ",", -1);
    profpipe_table_add_row (table, (const char *const *) cells);
  }
  profpipe_context_add (profpipe_harness_get_context (self->harness), PROFPIPE_PRODUCT_TABLES,
                        table);
}

JsonNode *
scene_analyse (Scene *self)
{
  ProfpipeContext *context = profpipe_harness_get_context (self->harness);
  gpointer products[] = { self->segment, self->launches, self->operators, self->handovers };
  g_autoptr (GError) error = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (products); i++)
    profpipe_context_add (context, PROFPIPE_PRODUCT_TIMELINE, products[i]);
  profpipe_harness_run (self->harness, "breakdown", NULL, &error);
  g_assert_no_error (error);
  profpipe_harness_run (self->harness, "analysis", NULL, &error);
  g_assert_no_error (error);
  self->summary = profpipe_context_dup_summary (context);
  assert_invariants (self->summary);
  return self->summary;
}

JsonNode *
find (JsonNode *root, const char *path)
{
  g_auto (GStrv) keys = g_strsplit (path, ".", -1);

  for (char **key = keys; *key != NULL && root != NULL; key++) {
    guint64 place = g_ascii_strtoull (*key, NULL, 10);

    if (JSON_NODE_HOLDS_OBJECT (root))
      root = json_object_get_member (json_node_get_object (root), *key);
    else if (place < json_array_get_length (json_node_get_array (root)))
      root = json_array_get_element (json_node_get_array (root), (guint) place);
    else
      root = NULL;
  }
  return root;
}

static JsonNode *
require (JsonNode *root, const char *path)
{
  JsonNode *node = find (root, path);

  if (node == NULL)
    g_error ("no %s in %s", path, json_to_string (root, TRUE));
  return node;
}

gint64
number (JsonNode *root, const char *path)
{
  return json_node_get_int (require (root, path));
}

const char *
text (JsonNode *root, const char *path)
{
  return json_node_get_string (require (root, path));
}

guint
length (JsonNode *root, const char *path)
{
  return json_array_get_length (json_node_get_array (require (root, path)));
}

static JsonNode *
element (JsonNode *root, const char *path, guint place)
{
  return json_array_get_element (json_node_get_array (require (root, path)), place);
}

const char *
finding_ids (JsonNode *summary)
{
  const char *ids = "";

  for (guint i = 0; i < length (summary, "findings"); i++)
    ids = test_format ("%s%s%s", ids, i > 0 ? " " : "",
                       text (element (summary, "findings", i), "id"));
  return ids;
}

/* Checks that none of the members, whose names have blanks between them, is negative. */
static gint64
sum (JsonNode *object, const char *names)
{
  g_auto (GStrv) keys = g_strsplit (names, " ", -1);
  gint64 total = 0;

  for (char **key = keys; *key != NULL; key++) {
    g_assert_cmpint (number (object, *key), >=, 0);
    total += number (object, *key);
  }
  return total;
}

static void
assert_sums (JsonNode *summary)
{
  static const char buckets[] = "compute_ns exposed_communication_ns exposed_copy_ns idle_ns";

  for (guint i = 0; i < length (summary, "devices"); i++) {
    JsonNode *device = element (summary, "devices", i);
    assert_number (device, "span_ns", sum (device, buckets));
  }
  for (guint i = 0; i < length (summary, "steps"); i++) {
    JsonNode *step = element (summary, "steps", i);
    assert_number (step, "duration_ns", sum (step, buckets));
    g_assert_cmpint (sum (step, "preparing_ns finishing_ns"), <=, number (step, "idle_ns"));
  }
  assert_number (summary, "device.idle_ns",
                 sum (find (summary, "idle.causes"),
                      "host_ns input_ns synchronisation_ns kernel_gap_ns other_ns unknown_ns"));
  if (find (summary, "device.kernel_free_ns") != NULL)
    assert_number (
        summary, "device.kernel_free_ns",
        sum (find (summary, "idle.by_launch"), "host_ns kernel_gap_ns other_ns unknown_ns"));
  assert_number (summary, "critical_path.total_ns",
                 sum (find (summary, "critical_path"),
                      "host_ns compute_ns communication_ns copy_ns launch_delay_ns kernel_gap_ns"));
  g_assert_cmpint (number (summary, "critical_path.total_ns"), <=,
                   number (summary, "critical_path.end_ns") -
                       number (summary, "critical_path.start_ns"));
}

/* Moments can lie before the clock's origin; lengths of time cannot be negative. */
static void
assert_no_negative_time (JsonNode *summary)
{
  g_autofree char *json = json_to_string (summary, FALSE);

  g_assert_false (g_regex_match_simple ("(?<!start|end|time)_ns\":-", json, 0, 0));
}

void
assert_invariants (JsonNode *summary)
{
  gint64 previous = G_MAXINT64, claimed = 0, lead_in = 0;

  assert_no_negative_time (summary);
  for (guint i = 0; i < length (summary, "findings"); i++) {
    JsonNode *finding = element (summary, "findings", i);

    g_assert_cmpint (number (finding, "recoverable_ns"), <=, previous);
    previous = sum (finding, "recoverable_ns");
    claimed += previous;
    g_assert_cmpstr (text (finding, "title"), !=, "");
    g_assert_cmpstr (text (finding, "advice"), !=, "");
    if (previous == 0 && find (finding, "evidence.start_ns") == NULL)
      continue;
    g_assert_cmpint (number (finding, "evidence.start_ns"), <, number (finding, "evidence.end_ns"));
    if (find (finding, "evidence.lead_in_ns") != NULL)
      lead_in = number (finding, "evidence.lead_in_ns");
  }
  if (find (summary, "device") == NULL)
    return;
  assert_sums (summary);
  for (guint i = 0; i < length (summary, "devices"); i++)
    claimed -= number (element (summary, "devices", i), "span_ns");
  g_assert_cmpint (claimed, <=, lead_in);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  add_breakdown_tests ();
  add_detail_tests ();
  add_idle_tests ();
  add_host_tests ();
  add_communication_tests ();
  add_path_tests ();
  add_table_tests ();
  add_capture_tests ();
  return g_test_run ();
}
