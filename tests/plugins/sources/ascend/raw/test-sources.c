/* SPDX-License-Identifier: Apache-2.0 */
/* Raw data gives what its export gives, and msprof runs only for what cannot be decoded. */
#include "recorder.h"

#include <glib/gstdio.h>

static void
compare_with_export (const char *capture, const char *slack, const char *files)
{
  g_autofree char *tool = g_test_build_filename (G_TEST_DIST, "tools", "compare_sources.py", NULL);

  assert_status (test_profpipe (capture, "-o", "raw", "--set", "msprof.source=raw"), 0);
  assert_status (test_profpipe (capture, "-o", "export", "--set", "msprof.source=export"), 0);
  assert_status (test_spawn ((const char *[]){ "python3", tool, "raw", "export", "--slack", slack,
                                               files, NULL }),
                 0);
}

/* msprof's Python exporter, which made the last two, has an offset in doubles. */
static const struct {
  const char *name, *slack;
} exported[] = {
  { "910b-aclgraph-direct", "2" }, { "910b-comm-graph-wrap", "2" },    { "910b-level0-comm", "2" },
  { "910-hwts", "250" },           { "910b-mc2-marks-memory", "250" },
};

static void
test_vendor_export (gconstpointer data)
{
  g_autofree char *archive = g_test_build_filename (
      G_TEST_DIST, "raw", test_format ("%s.tar.gz", exported[GPOINTER_TO_SIZE (data)].name), NULL);

  assert_status (test_spawn ((const char *[]){ "tar", "xzf", archive, NULL }), 0);
  compare_with_export (test_glob (test_path ("."), "PROF_*"),
                       exported[GPOINTER_TO_SIZE (data)].slack, NULL);
}

static void
test_tables (void)
{
  test_vendor_export (GSIZE_TO_POINTER (G_N_ELEMENTS (exported) - 1));

  const char *records = test_read (test_path ("raw"), "memory_record.csv");
  assert_contains (records, "APP,1784000000002001.507,0.0,2048.0009765625");
  g_assert_cmpuint (test_count (records, "GE,"), ==,
                    test_count (test_read (test_path ("export"), "memory_record.csv"), "GE,"));
  assert_contains (test_read (test_path ("raw"), "npu_module_mem.csv"),
                   "HCCL,1784000000003001.000\t,4096.0,NPU:0");
  assert_contains (test_read (test_path ("raw"), "l2_cache.csv"),
                   "0,9,0,N/A,0.050,Default/Relu-op1");
  assert_contains (test_read (test_path ("raw"), "data_preprocess.csv"),
                   "Mc2AicpuKernel,90.000,5.000,132.002,6.000,140.003,20,0");
}

/* The generator's communication.json is made up apart from its tasks. */
static void
test_generated (gconstpointer options)
{
  compare_with_export (
      test_make_capture (test_format ("--forms export,raw --tick-mhz 1000 --kernels-per-step 60 "
                                      "--comm-layer Communication --seed %d %s",
                                      g_test_rand_int_range (1, 1000), (const char *) options)),
      "2", "--files=kernel_details.csv,step_trace_time.csv");
}

/* An operator's record has its start, end and thread, and then its name as a field of its own. */
static void
test_torch_npu (void)
{
  begin (5);
  put_kernel ("aclnnAdd_Add", 0, 200, 1000, 1100);
  save (0);
  put ("operator", 79,
       FIELDS ({ 0, 2, 1 }, { 2, 4, 73 }, { 6, 8, 100 }, { 14, 8, 300 }, { 38, 8, 7 }, { 46, 8, 7 },
               { 64, 2, 2 }, { 66, 4, 9 }));
  g_string_overwrite (peek ("operator"), 70, "aten::add");
  test_write ("FRAMEWORK/torch.op_range", peek ("operator")->str, 79);
  test_write (PROFILE "/host/host_start.log", "clock_monotonic_raw: 5001\ncntvct: 1\n", -1);
  stage_write_json ("profiler_info.json", "{'config':{},'start_info':{'syscnt_enable':true}}");

  assert_status (test_profpipe (".", "-o", "out"), 0);
  assert_contains (test_read (test_path ("out"), "trace_view.json"), "torch_to_npu");
  assert_contains (test_read (test_path ("out"), "operator_stats.csv"), "aten::add");
}

static TestResult
run_with_msprof (const char *option)
{
  const char *program = test_write (
      "cann/bin/msprof",
      "#!/bin/sh\nfor last; do :; done; out=\"${last#--output=}/mindstudio_profiler_output\"\n"
      "mkdir -p \"$out\"; echo '[{\"name\":\"ByMsprof\",\"ph\":\"X\",\"pid\":1,\"tid\":1,\"ts\":1,"
      "\"dur\":1}]' > \"$out/msprof_1.json\"\n",
      -1);

  g_assert_no_errno (g_chmod (program, 0755));
  return test_spawn ((const char *[]){ "env",
                                       test_format ("ASCEND_TOOLKIT_HOME=%s", test_path ("cann")),
                                       test_program (), PROFILE, "-o", "out", option, NULL });
}

static const char *
list_capture (void)
{
  return test_spawn ((const char *[]){ "ls", "-lR", "--full-time", PROFILE, NULL }).out;
}

static void
test_capture_is_left_alone (void)
{
  begin (5);
  put_kernel ("Decoded", 0, 100, 1000, 1100);
  put ("qos.data", 8, FIELDS ({ 0, 1, 1 }));
  save (0);

  const char *before = list_capture ();
  assert_status (run_with_msprof (NULL), 0);
  g_assert_cmpstr (list_capture (), ==, before);
  assert_contains (test_read (test_path ("out"), "kernel_stats.csv"), "Decoded");
  assert_contains (test_read (test_path ("out"), "summary.json"), "are absent: qos.data");

  assert_status (run_with_msprof ("--set=msprof.source=export"), 0);
  assert_contains (test_read (test_path ("out"), "trace_view.json"), "ByMsprof");
}

static void
expect_msprof (const char *reason)
{
  save (0);

  TestResult result = test_profpipe (PROFILE, "-o", "out");
  assert_status (result, 1);
  assert_contains (result.err, reason);
  assert_contains (result.err, "msprof --export=on");
  assert_status (run_with_msprof (NULL), 0);
  assert_contains (test_read (test_path ("out"), "trace_view.json"), "ByMsprof");
}

static void
test_unknown_chip (void)
{
  begin (15);
  put_kernel ("a", 0, 100, 1000, 1100);
  expect_msprof ("platform_version 15");
}

static void
test_kind_that_counts (gconstpointer kind)
{
  begin (5);
  put_kernel ("a", 0, 100, 1000, 1100);
  put (kind, 64, FIELDS ({ 0, 1, 1 }));
  expect_msprof (g_str_has_prefix (kind, "aging.") ? strchr (kind, '.') + 1 : kind);
}

void
add_source_tests (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (exported); i++)
    g_test_add_data_func (test_format ("/raw/one-result/%s", exported[i].name),
                          GSIZE_TO_POINTER (i), test_vendor_export);
  g_test_add_data_func ("/raw/one-result/pynative", "--plant host-bound", test_generated);
  g_test_add_data_func ("/raw/one-result/graph", "--mindspore 2.5 --mode graph", test_generated);
  g_test_add_func ("/raw/one-result/tables", test_tables);
  g_test_add_func ("/raw/torch-npu", test_torch_npu);
  g_test_add_func ("/raw/msprof/capture-is-left-alone", test_capture_is_left_alone);
  g_test_add_func ("/raw/msprof/unknown-chip", test_unknown_chip);
  g_test_add_data_func ("/raw/msprof/ccu", "aging.additional.ccu_task_info", test_kind_that_counts);
  g_test_add_data_func ("/raw/msprof/other-scheduler", "hwts.data", test_kind_that_counts);
  g_test_add_data_func ("/raw/msprof/old-host", "Framework.task_desc_info", test_kind_that_counts);
}
