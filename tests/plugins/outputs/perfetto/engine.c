/* SPDX-License-Identifier: Apache-2.0 */
/* Both trace formats, as Perfetto's own trace processor reads them. */
#include "decoder.h"

/* Durations are not compared: the engine reads those of JSON as doubles, and loses a nanosecond. */
#define TOTALS                                                                                     \
  "select count(*) slices, sum(ts % 1000003), sum(length(name)), min(dur) >= 0 closed,"            \
  " (select count(*) from flow) flows, (select count(*) from counter) samples from slice"
#define ERRORS                                                                                     \
  "select 'errors: ' || ifnull(group_concat(name), 'none') from stats where value > 0 and"         \
  " (severity != 'info' or name like 'flow%' or name like '%slice%')"

static gboolean
has_engine (void)
{
  g_autofree char *node = g_find_program_in_path ("node");

  if (node != NULL && g_getenv ("PERFETTO_DIST") != NULL)
    return TRUE;
  g_test_skip ("it needs node, and Perfetto's engine in PERFETTO_DIST");
  return FALSE;
}

static const char *
query (const char *trace, const char *sql)
{
  const char *errors = ERRORS;
  TestResult result = test_spawn (
      (const char *[]){ "node", g_test_get_filename (G_TEST_DIST, "tools/perfetto_query.cjs", NULL),
                        trace, sql, errors, NULL });

  assert_status (result, 0);
  assert_contains (result.out, "\nerrors: none\n");
  return result.out;
}

static guint
count_slices (void)
{
  g_autoptr (JsonNode) root = test_read_json (test_path ("out"), "trace_view.json");
  JsonArray *events = json_node_get_array (root);
  guint count = 0;

  for (guint i = 0; i < json_array_get_length (events); i++) {
    JsonObject *event = json_array_get_object_element (events, i);
    count += strchr ("XBiI", json_object_get_string_member (event, "ph")[0]) != NULL;
  }
  return count;
}

static void
test_mode (gconstpointer options)
{
  if (!has_engine ())
    return;

  TestResult result = test_profpipe (
      test_make_capture (test_format ("--kernels-per-step 20 %s", (const char *) options)), "-o",
      "out", "--hooks", "perfetto,trace-view");
  assert_status (result, 0);

  const char *totals = query ("out/trace.pftrace", TOTALS);
  assert_contains (totals, test_format ("samples\n%u\t", count_slices ()));
  g_assert_cmpstr (totals, ==, query ("out/trace_view.json", TOTALS));
}

static void
test_overlaps (void)
{
  if (!has_engine ())
    return;

  const char *trace = stage_write_json (
      "trace.json", "[{'ph':'X','name':'a','pid':0,'tid':7,'ts':1,'dur':4,'args':{'k':'v','':1}},"
                    " {'ph':'X','name':'b','pid':0,'tid':7,'ts':2,'dur':4},"
                    " {'ph':'X','name':'c','pid':0,'tid':7,'ts':3,'dur':1},"
                    " {'ph':'X','name':'d','pid':'x','tid':7,'ts':4,'dur':9},"
                    " {'ph':'X','name':'e','pid':0,'tid':7,'ts':5,'dur':0}]");
  TestResult result =
      test_profpipe (trace, "-o", "out", "--hooks", "perfetto", "--set", "perfetto.compress=true");
  assert_status (result, 0);
  assert_contains (query ("out/trace.pftrace",
                          "select slice.name, ts, dur, depth, extract_arg(arg_set_id, 'debug.k'),"
                          " dense_rank() over (order by track_id) from slice order by ts"),
                   "\na\t1000\t4000\t0\tv\t1\n"
                   "b\t2000\t4000\t0\tNULL\t2\n"
                   "c\t3000\t1000\t1\tNULL\t1\n"
                   "d\t4000\t9000\t0\tNULL\t3\n"
                   "e\t5000\t0\t0\tNULL\t1\n");
}

void
add_engine_tests (void)
{
  g_test_add_data_func ("/perfetto/engine/pynative",
                        "--mindspore 2.6 --quirk instant-flows --quirk late-device", test_mode);
  g_test_add_data_func ("/perfetto/engine/graph", "--mindspore 2.5 --mode graph", test_mode);
  g_test_add_data_func ("/perfetto/engine/graph-o2", "--mode graph-o2 --level 0", test_mode);
  g_test_add_func ("/perfetto/engine/overlaps", test_overlaps);
}
