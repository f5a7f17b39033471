/* SPDX-License-Identifier: Apache-2.0 */
#include "kit.h"

#include <profpipe/profpipe.h>

void
kit_install (const char *module, const char *name, gsize limit)
{
  g_autofree char *data = NULL;
  gsize size = 0;

  g_assert_true (
      g_file_get_contents (test_format (MODULE_FOLDER "/%s", module), &data, &size, NULL));
  test_write (name, data, (gssize) MIN (size, limit));
}

/* The example runs with whatever lies in the scratch folder `plugins` ahead of it. */
static TestResult
run_example (const char *place)
{
  TestResult result = test_spawn ((const char *[]){
      "env", test_format ("PROFPIPE_PLUGIN_PATH=%s:" MODULE_FOLDER, test_path ("plugins")),
      "G_DEBUG=", test_format ("UNRULY=%s", place), test_program (), SAMPLE, "-o", "out", NULL });

  assert_status (result, 0);
  assert_contains (test_read (test_path ("out"), "slowest.csv"), "\nmatmul,1040000,420000\n");
  return result;
}

static void
test_example_gets_the_rest (void)
{
  run_example ("nowhere");

  g_autoptr (JsonNode) summary = test_read_json (test_path ("out"), "summary.json");
  JsonObject *members = json_node_get_object (summary);
  JsonObject *device = json_object_get_object_member (members, "device");
  g_assert_cmpint (json_object_get_int_member (device, "compute_ns"), ==, 1010750);
  g_assert_cmpint (json_object_get_int_member (device, "exposed_copy_ns"), ==, 150000);
  g_assert_cmpint (json_object_get_int_member (device, "launchless_kernels"), ==, 0);
  g_assert_cmpuint (json_array_get_length (json_object_get_array_member (members, "steps")), ==, 2);
  assert_contains (test_read (test_path ("out"), "kernel_stats.csv"), "\nmatmul,2,820500,");
  g_assert_cmpuint (test_count (test_read (test_path ("out"), "trace_view.json"), "\"ph\":\"f\""),
                    ==, 5);
}

static void
test_crash (gconstpointer place)
{
  kit_install ("unruly.module", "plugins/unruly.so", G_MAXSIZE);
  assert_contains (run_example (place).err, "plugins/unruly.so: passed over: it crashed");
}

/* The loader maps what the headers promise, and dies of SIGBUS where the file ends. */
static void
test_cut_modules (void)
{
  kit_install ("unruly.module", "plugins/cut.so", 4096);
  kit_install ("unruly.module", "plugins/cut-too.so", 4000);

  TestResult result = run_example ("nowhere");
  assert_contains (result.err, "plugins/cut.so: passed over: ");
  assert_contains (result.err, "plugins/cut-too.so: passed over: ");
}

static void
test_class_name_taken (void)
{
  kit_install ("unruly.module", "plugins/unruly.so", G_MAXSIZE);
  g_assert_cmpstr (run_example ("class").err, ==, "");
}

static void
add_correlated (ProfpipeSegment *segment, gboolean is_call, gint64 *ids, gint64 *starts)
{
  guint32 row = profpipe_segment_get_n_events (segment);

  ids[row] = g_test_rand_int_range (0, 30);
  starts[row] = g_test_rand_int_range (0, 1000) * 1000 + row;
  profpipe_segment_add_slice (segment, is_call ? PROFPIPE_ROLE_RUNTIME : PROFPIPE_ROLE_COMPUTE,
                              is_call ? -1 : 2, "track", "name", starts[row], 1);
  profpipe_segment_set_field (segment, row, PROFPIPE_FIELD_CORRELATION, ids[row]);
}

static void
test_launches_match_a_search (void)
{
  enum {
    CALLS = 60,
    EVENTS = 300
  };
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("test");
  gint64 ids[EVENTS], starts[EVENTS];
  guint32 position = 0;

  for (guint32 row = 0; row < EVENTS; row++)
    add_correlated (segment, row < CALLS, ids, starts);
  g_assert_cmpuint (profpipe_segment_get_n_tracks (segment), ==, 2);
  g_assert_cmpint (profpipe_segment_get_track_device (segment, 1), ==, 2);

  g_autoptr (ProfpipeLinks) links = profpipe_links_new_launches (segment);
  for (guint32 work = CALLS; work < EVENTS; work++) {
    gint64 first = G_MAXINT64, last = -1;
    guint32 source, target;

    for (guint32 call = 0; call < CALLS; call++) {
      if (ids[call] == ids[work]) {
        first = MIN (first, starts[call]);
        last = starts[call] <= starts[work] ? MAX (last, starts[call]) : last;
      }
    }
    if (first == G_MAXINT64)
      continue;
    g_assert_cmpint (profpipe_links_get (links, position++, &source, &target), ==,
                     last >= 0 ? last : first);
    g_assert_cmpuint (target, ==, work);
    g_assert_cmpint (ids[source], ==, ids[work]);
  }
  g_assert_cmpuint (profpipe_links_get_length (links), ==, position);
}

static void
test_table_row (void)
{
  g_autoptr (ProfpipeTable) table = profpipe_table_new ("t", (const char *[]){ "a", "b", NULL });

  profpipe_table_add_row (table, (const char *[]){ "x,\"", NULL });

  g_auto (GStrv) row = profpipe_table_dup_row (table, 0);
  g_assert_cmpstrv (row, ((const char *[]){ "x,\"", "", NULL }));
  g_assert_null (profpipe_table_dup_row (table, 1));
}

int
main (int argc, char **argv)
{
  static const char *const places[] = { "load", "register", "describe", "probe" };

  test_init (&argc, &argv);
  g_test_add_func ("/kit/example-gets-the-rest", test_example_gets_the_rest);
  for (gsize i = 0; i < G_N_ELEMENTS (places); i++)
    g_test_add_data_func (test_format ("/kit/crash/%s", places[i]), places[i], test_crash);
  g_test_add_func ("/kit/cut-modules", test_cut_modules);
  g_test_add_func ("/kit/class-name-taken", test_class_name_taken);
  g_test_add_func ("/kit/launches-match-a-search", test_launches_match_a_search);
  g_test_add_func ("/kit/table-row", test_table_row);
  add_findings_tests ();
  add_python_tests ();
  return g_test_run ();
}
