/* SPDX-License-Identifier: Apache-2.0 */
#include "reports.h"

#include <glib/gstdio.h>

#define PIPELINE CAPTURE "pipeline_profiling_0.json"
#define CPU CAPTURE "minddata_cpu_utilization_0.json"
#define QUEUE CAPTURE "device_queue_profiling_0.txt"
#define RAW "minddata_pipeline_raw_0.csv"
#define SUMMARY "minddata_pipeline_summary_0.csv"

typedef struct {
  int id;
  const char *type;
  int workers;
  const char *children;
  const char *fills; /* of a queue of 16; NULL for no queue */
  int cpu;
} Op;

static void
write_operators (const Op *ops)
{
  g_autoptr (GString) pipeline = g_string_new ("{'sampling_interval': 1000, 'op_info': [");
  g_autoptr (GString) cpu = g_string_new ("{'cpu_processor_num': 8, 'op_info': [{'op_id': -1}");

  for (const Op *op = ops; op->type != NULL; op++) {
    g_string_append_printf (
        pipeline,
        "%s{'op_id': %d, 'op_type': '%s', 'num_workers': %d, 'children': [%s], 'metrics': %s}",
        op > ops ? ", " : "", op->id, op->type, op->workers, op->children,
        op->fills != NULL
            ? test_format ("{'output_queue': {'length': 16, 'size': [%s]}}", op->fills)
            : "null");
    g_string_append_printf (cpu,
                            ", {'op_id': %d, 'metrics': {'user_utilization': [%d, %d], "
                            "'sys_utilization': [1, 0]}}",
                            op->id, op->cpu - 1, op->cpu);
  }
  stage_write_json (PIPELINE, g_string_append (pipeline, "]}")->str);
  stage_write_json (CPU, g_string_append (cpu, "]}")->str);
  test_write (QUEUE, "0 1 1 90 100\n0 1 2 2 112\n0 2 2 12 112\n0 0 2 10 112\n1 16 2 0 112\n", -1);
}

#define write_pipeline(...) write_operators ((const Op[]){ __VA_ARGS__, { 0 } })

static void
write_example (const char *sink)
{
  write_pipeline ({ 0, sink, 1, "1", NULL, 1 }, { 1, "MapOp", 2, "2", "0, 0, 1", 172 },
                  { 2, "MnistOp", 4, "", "16, 15, 16", 9 });
}

static const char *
analyse (const char *file, gboolean damaged)
{
  g_autoptr (ProfpipeHarness) harness = reports_open ();

  stage_run (harness, "minddata", NULL);
  stage_run (harness, g_str_equal (file, RAW) ? "minddata-raw" : "minddata-summary", NULL);
  g_assert_cmpint (profpipe_harness_is_damaged (harness), ==, damaged);
  return stage_read (harness, file);
}

static void
test_figures (void)
{
  write_example ("DataQueueOp");
  g_assert_cmpstr (
      reports_get_rows (analyse (RAW, FALSE)), ==,
      "0,DataQueueOp,1,,,,,1000,,[1]\r\n"
      "1,MapOp,2,\"[0, 0, 1]\",0.3333333333333333,16,0.020833333333333332,1000,0,[2]\r\n"
      "2,MnistOp,4,\"[16, 15, 16]\",15.666666666666666,16,0.9791666666666666,1000,1,\r\n");
  assert_contains (analyse (SUMMARY, FALSE),
                   "op_ids,0,1,2\r\nop_names,DataQueue,Map,Mnist\r\n"
                   "pipeline_ops,DataQueue(id=0),Map(id=1),Mnist(id=2)\r\nnum_workers,1,2,4\r\n"
                   "queue_average_size,-1,0.33,15.67\r\nqueue_utilization_pct,-1,2.06,97.94\r\n"
                   "queue_empty_freq_pct,-1,66.67,0.0\r\nchildren_ids,[1],[2],[]\r\n"
                   "parent_id,-1,0,1\r\navg_cpu_pct,1.0,172.0,9.0\r\nper_pipeline_time,10.0\r\n"
                   "per_push_queue_time,2.0\r\nper_batch_time,12.0\r\n"
                   "avg_cpu_pct_per_worker,1.0,86.0,2.25\r\ncpu_analysis_details,");
}

static void
test_both_sinks (void)
{
  for (int old = 0; old < 2; old++) {
    write_example (old ? "DeviceQueueOp" : "DataQueueOp");
    const char *summary = analyse (SUMMARY, FALSE);

    assert_contains (summary, "bottleneck_warning,Map(id=1)\r\n");
    assert_contains (summary, "Queue(id=0) finds the queue of Map(id=1) empty in 66.67%");
    assert_contains (summary, "the queue of Mnist(id=2) is 97.94% full, its own only 2.06%");
    assert_contains (summary, "Mnist(id=2) keeps each of its workers only 2.25% busy, so 4");
  }
}

static void
test_bottleneck (void)
{
  /* The idle Batch is nearer the sink; the ids have gaps. */
  write_pipeline ({ 0, "DataQueueOp", 1, "10", NULL, 1 }, { 10, "BatchOp", 1, "20", "0", 5 },
                  { 20, "MapOp", 1, "30", "0", 90 }, { 30, "MnistOp", 1, "", "0", 99 });
  const char *summary = analyse (SUMMARY, FALSE);
  assert_contains (summary, "bottleneck_warning,Map(id=20)\r\n");
  assert_contains (summary, "Mnist(id=30) reads too slowly");

  /* Only the second input of the zip is drained. 75% is not saturated. */
  write_pipeline ({ 0, "MapOp", 1, "1", "8", 5 }, { 1, "ZipOp", 0, "2, 3", NULL, 99 },
                  { 2, "MnistOp", 1, "", "8", 75 }, { 3, "CifarOp", 1, "", "1", 30 });
  summary = analyse (SUMMARY, FALSE);
  assert_contains (summary, "bottleneck_warning,Map(id=0)\r\n");
  assert_contains (summary, "prefetch_size");

  /* Without workers the load is unknown, not low. */
  write_pipeline ({ 0, "MapOp", 0, "1", "8", 5 }, { 1, "MnistOp", 1, "", "0", 30 });
  summary = analyse (SUMMARY, FALSE);
  assert_contains (summary, "avg_cpu_pct_per_worker,-1,30.0\r\n");
  assert_lacks (summary, "bottleneck");
}

static void
test_tree (void)
{
  write_pipeline ({ 3, "=1+2", 1, "", "", 1 }, { 2, "MnistOp", 1, "", "4", 1 },
                  { 1, "RepeatOp", 1, "3", NULL, 1 }, { 0, "ZipOp", 1, "1, 2, 77", "8", 1 },
                  { 4, "EpochCtrlOp", 1, "0", NULL, 1 });
  g_assert_cmpstr (reports_get_rows (analyse (RAW, FALSE)), ==,
                   "4,EpochCtrlOp,1,,,,,1000,,[0]\r\n"
                   "0,ZipOp,1,[8],8.0,16,0.5,1000,4,\"[2, 3]\"\r\n"
                   "2,MnistOp,1,[4],4.0,16,0.25,1000,0,\r\n"
                   "3,'=1+2,1,[],,16,,1000,0,\r\n");
  assert_contains (analyse (SUMMARY, FALSE), "op_names,Zip,Repeat,Mnist,'=1+2,EpochCtrl\r\n");
}

static void
assert_refused (const char *message)
{
  g_autoptr (ProfpipeHarness) harness = reports_open ();

  stage_fails (harness, "minddata", NULL, PROFPIPE_ERROR_FORMAT, message);
  stage_fails (harness, "minddata", NULL, PROFPIPE_ERROR_FORMAT, "pipeline_profiling_0.json");
}

static void
test_bad_pipelines (void)
{
  static const char *const cases[][2] = {
    { "", "" },
    { "{'op_info': [", "" },
    { "[]", "op_info" },
    { "{'sampling_interval': 1, 'op_info': []}", "no operator" },
    { "{'sampling_interval': 1, 'op_info': [{}]}", "entry 1" },
    { "{'op_info': [{'op_id': 0, 'op_type': 'MapOp'}]}", "sampling_interval" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    stage_write_json (PIPELINE, cases[i][0]);
    assert_refused (cases[i][1]);
  }
  stage_write_json (PIPELINE,
                    "{'sampling_interval': 1, 'op_info': [{'op_id': 0, 'op_type': 'MapOp', "
                    "'metrics': {'output_queue': {'length': 0, 'size': []}}}]}");
  assert_refused ("length");
  write_pipeline ({ 0, "AOp", 1, "1", NULL, 1 }, { 1, "BOp", 1, "2", NULL, 1 },
                  { 2, "COp", 1, "1", NULL, 1 });
  assert_refused ("cycle");
  write_pipeline ({ 0, "AOp", 1, "", NULL, 1 }, { 0, "BOp", 1, "", NULL, 1 });
  assert_refused ("two operators have the id 0");
}

static void
test_traces (void)
{
  write_example ("DataQueueOp");
  test_write (QUEUE,
              "\xef\xbb\xbf"
              "0 2 2 4\r\n\r\n0 2 3 5",
              -1);
  assert_contains (analyse (SUMMARY, FALSE), "per_push_queue_time,-1\r\nper_batch_time,4.5\r\n");
  test_write (QUEUE, "0 2 2 4 50\n0 2 x 9 60\n0 2 3 6 70\n0 2 4 1", -1);
  assert_contains (analyse (SUMMARY, TRUE), "per_batch_time,5.0\r\n");

  test_write (QUEUE, "", -1);
  test_write (CAPTURE "dataset_iterator_profiling_0.txt",
              "0 2 2 10 9000\n1 16 2 0 9000\n0 2 3 10 9100\n1 16 3 0 9100\n", -1);
  assert_contains (analyse (SUMMARY, FALSE),
                   "per_batch_time,10.0\r\ntime_between_batches,100.0\r\n");
}

static void
test_missing_files (void)
{
  write_example ("DataQueueOp");
  const char *raw = analyse (RAW, FALSE);

  g_assert_no_errno (
      g_rename (test_path (CPU), test_path (CAPTURE "minddata_cpu_utilization_7.json")));
  assert_contains (analyse (SUMMARY, FALSE), "avg_cpu_pct,1.0,172.0,9.0");
  g_assert_no_errno (g_remove (test_path (CAPTURE "minddata_cpu_utilization_7.json")));
  g_assert_no_errno (g_remove (test_path (QUEUE)));
  g_assert_cmpstr (analyse (RAW, FALSE), ==, raw);
  const char *summary = analyse (SUMMARY, FALSE);
  assert_contains (summary, "queue_analysis_details");
  assert_lacks (summary, "cpu_pct");
  assert_lacks (summary, "per_batch_time");

  test_write (CPU, "{", -1);
  g_assert_cmpstr (analyse (RAW, TRUE), ==, raw);
}

static void
test_several_ranks (void)
{
  write_example ("DataQueueOp");
  test_write (CAPTURE "pipeline_profiling_1.json",
              test_read (test_path (CAPTURE "."), "pipeline_profiling_0.json"), -1);
  assert_contains (analyse (SUMMARY, FALSE), "avg_cpu_pct");
  assert_lacks (analyse ("minddata_pipeline_summary_1.csv", FALSE), "avg_cpu_pct");

  test_write (PIPELINE, "{", -1);
  assert_contains (analyse ("minddata_pipeline_summary_1.csv", TRUE), "Map(id=1)");
}

static void
test_results (void)
{
  write_example ("DataQueueOp");
  g_autoptr (ProfpipeHarness) from_raw = reports_open ();
  stage_run (from_raw, "minddata", NULL);
  const char *stages = reports_show_table (from_raw, "input_stages");
  assert_contains (stages, "DataQueue(id=0)|1|1.0||0|DataQueue(id=0) finds");
  assert_contains (stages, "\nMap(id=1)|2|86.0|2.06|1|Map(id=1) keeps");

  const char *json = "minddata_pipeline_summary_0.json";
  const char *summary = analyse (SUMMARY, FALSE);
  const char *raw = analyse (RAW, FALSE);
  test_write (test_format (RESULTS "%s", json), analyse (json, FALSE), -1);
  test_write (RESULTS RAW, raw, -1);
  test_write (RESULTS "trace_view.json", "[]", -1);
  g_assert_no_errno (g_remove (test_path (PIPELINE)));

  g_autoptr (ProfpipeHarness) from_results = reports_open ();
  stage_run (from_results, "minddata", NULL);
  g_assert_cmpstr (reports_show_table (from_results, "input_stages"), ==, stages);
  g_assert_cmpstr (analyse (SUMMARY, FALSE), ==, summary);
  g_assert_cmpstr (analyse (RAW, FALSE), ==, raw);

  stage_write_json (test_format (RESULTS "%s", json), "{'op_ids': [0], 'op_names': ['a\x01']}");
  assert_contains (analyse (json, FALSE), "\"a\\u0001\"");
}

static void
test_command (void)
{
  g_assert_cmpint (stage_probe ("minddata", test_path (CAPTURE ".")), ==, PROFPIPE_CONFIDENCE_NONE);
  write_example ("DataQueueOp");
  TestResult result = test_profpipe (CAPTURE, "-o", "folder");
  assert_status (result, 0);
  result = test_profpipe (test_path (PIPELINE), "-o", "file");
  assert_status (result, 0);
  g_assert_cmpstr (test_read (test_path ("file"), SUMMARY), ==,
                   test_read (test_path ("folder"), SUMMARY));

  test_write (PIPELINE, "", 0);
  result = test_profpipe (CAPTURE, "-o", "failed");
  assert_status (result, 1);
  assert_contains (result.err, "pipeline_profiling_0.json");
}

static void
test_version_1 (void)
{
  const char *folder = test_shared ("samples/minddata/mindinsight");

  if (folder == NULL)
    return;
  g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (NULL, folder);
  stage_run (harness, "minddata", NULL);
  stage_run (harness, "minddata-raw", NULL);
  const char *rows = stage_read (harness, "minddata_pipeline_raw_1.csv");
  g_auto (GStrv) theirs =
      g_strsplit_set (test_read (folder, "minddata_pipeline_raw_1.csv"), "\r\n", -1);

  assert_contains (rows,
                   "\n4,EpochCtrlOp,1,,,,,10,,[0]\r\n0,BatchOp,4,\"[0, 2]\",1.0,64,0.015625,10,4,");
  for (gsize i = 0; theirs[i] != NULL; i++)
    if (!g_str_has_prefix (theirs[i], "0,"))
      assert_contains (rows, theirs[i]);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/minddata/figures", test_figures);
  g_test_add_func ("/minddata/both-sinks", test_both_sinks);
  g_test_add_func ("/minddata/bottleneck", test_bottleneck);
  g_test_add_func ("/minddata/tree", test_tree);
  g_test_add_func ("/minddata/bad-pipelines", test_bad_pipelines);
  g_test_add_func ("/minddata/traces", test_traces);
  g_test_add_func ("/minddata/missing-files", test_missing_files);
  g_test_add_func ("/minddata/several-ranks", test_several_ranks);
  g_test_add_func ("/minddata/results", test_results);
  g_test_add_func ("/minddata/command", test_command);
  g_test_add_func ("/minddata/version-1", test_version_1);
  return g_test_run ();
}
