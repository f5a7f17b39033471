/* SPDX-License-Identifier: Apache-2.0 */
/* Finding a capture's parts, and its clock. */
#include "fixture.h"

#include <errno.h>
#include <stdio.h>

#include <glib/gstdio.h>

static void
write_one_range (const char *name, guint64 start)
{
  GString *ranges = g_string_new (NULL);

  RANGE (ranges, "RunOp", start, start + 500);
  fixture_save (name, ranges);
}

static void
prepare (void)
{
  fixture_clock ();
  timeline_save (timeline_new ());
  write_one_range ("FRAMEWORK/op_range_0", 1001);
}

static void
test_rate_is_measured (void)
{
  prepare ();
  test_write (PROFILE "/host/info.json", "{\"CPU\": [{\"Frequency\": \"\"}]}", -1);
  test_write (PROFILE "/device_0/host_start.log.0",
              "[Device0]\r\nclock_monotonic_raw: 200001001\r\ncntvct: 10000001\r\n", -1);

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  assert_contains (stage_read (harness, "trace_view.json"),
                   test_format ("\"ts\":\"%s\",\"dur\":10.000", TS (20001)));
  assert_contains (stage_health (harness), "it was measured");
  g_assert_false (profpipe_harness_is_damaged (harness));
}

static void
test_guessed_rate_is_flagged (void)
{
  prepare ();
  test_write (PROFILE "/host/info.json", "{\"CPU\": [{\"Frequency\": \"0\"}]}", -1);

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  assert_contains (stage_read (harness, "trace_view.json"),
                   test_format ("\"ts\":\"%s\",\"dur\":5.000", TS (10001)));
  assert_contains (stage_health (harness), "100 MHz is a guess");
}

static void
test_lost_anchor_is_damage (void)
{
  prepare ();
  g_assert_no_errno (g_remove (test_path (PROFILE "/host/host_start.log")));

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  assert_contains (stage_health (harness), "not aligned");
  g_assert_true (profpipe_harness_is_damaged (harness));
}

static void
test_cpu_only_run (void)
{
  write_one_range ("FRAMEWORK/op_range_0", 1000);
  test_write ("capture/FRAMEWORK/cpu_op_execute_timestamp_0.txt",
              "Cast;HostCpuOps;1700000000000005123,0.0125,3 \n", -1);

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  assert_contains (stage_read (harness, "trace_view.json"), "\"ts\":\"10.000\",\"dur\":5.000");
  assert_contains (stage_health (harness), "no clock reference");
  g_assert_false (profpipe_harness_is_damaged (harness));
}

static void
test_own_anchor_of_2_3 (void)
{
  prepare ();
  test_write (
      "capture/profiler_info_0.json",
      "{\"ms_version\": \"2.3.1\", \"system_cnt\": 1000, \"system_time\": 1700000000000777123}",
      -1);

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  assert_contains (stage_read (harness, "trace_view.json"),
                   test_format ("\"ts\":\"%s\",\"dur\":0.500,\"cat\":\"cpu_op\"", TS (777124)));
}

static void
test_ranks_share_a_folder (void)
{
  for (int rank = 0; rank < 2; rank++) {
    GString *timeline = timeline_new ();
    timeline_kernel (timeline, test_format ("KernelOfRank%d", rank), 10, 20, 30);
    timeline->str[timeline->len - 1] = ']';
    fixture_save (test_format ("PROF_1_%d_x/mindstudio_profiler_output/msprof_1.json", 1 - rank),
                  timeline);
    test_write (test_format ("capture/PROF_1_%d_x/device_%d/info.json.%d", 1 - rank, rank, rank),
                "{}", -1);
    test_write (test_format ("capture/profiler_info_%d.json", rank), "{\"ms_version\": \"2.4.1\"}",
                -1);
  }

  g_autoptr (ProfpipeHarness) both = profpipe_harness_new (NULL, test_path ("capture"));
  stage_fails (both, "msprof", NULL, PROFPIPE_ERROR_FORMAT, "2 ranks share this folder");
  stage_fails (both, "framework", NULL, PROFPIPE_ERROR_FORMAT, "profiler_info_*.json");

  g_autoptr (ProfpipeHarness) first = analyse (test_path ("capture/profiler_info_0.json"), NULL);
  g_autoptr (ProfpipeHarness) second = analyse (test_path ("capture/profiler_info_1.json"), NULL);
  assert_contains (stage_read (first, "trace_view.json"), "KernelOfRank0");
  assert_lacks (stage_read (first, "trace_view.json"), "KernelOfRank1");
  assert_contains (stage_read (second, "trace_view.json"), "KernelOfRank1");
  assert_lacks (stage_read (second, "trace_view.json"), "KernelOfRank0");
}

static void
test_broken_info_costs_only_the_options (void)
{
  prepare ();
  test_write ("capture/profiler_info_0.json", "{\"profiler_parameters\": {\"activ", -1);

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  assert_contains (stage_read (harness, "trace_view.json"), "RunOp");
  assert_contains (stage_health (harness), "profiler_info_0.json");
  g_assert_true (profpipe_harness_is_damaged (harness));
}

static void
test_odd_info_is_harmless (void)
{
  prepare ();
  test_write (
      "capture/profiler_info_0.json",
      "{\"profiler_parameters\": {\"profiler_level\": [], \"activities\": 3, \"is_set_schedule\": "
      "null}, \"ms_version\": {}, \"rank_id\": 1e99, \"ms_profiler_info\": [null]}",
      -1);

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  assert_contains (stage_read (harness, "trace_view.json"), "RunOp");
}

static void
test_results_go_where_the_viewer_looks (void)
{
  prepare ();
  for (int run = 0; run < 2; run++)
    assert_status (test_profpipe (test_path ("capture"), "--hooks", "trace-view"), 0);
  g_assert_true (test_exists (test_path ("capture"), "ASCEND_PROFILER_OUTPUT/trace_view.json"));

  /* A vendor's file there may be the only copy of its events. */
  test_write ("capture/ASCEND_PROFILER_OUTPUT/trace_view.json", "[]", -1);
  assert_status (test_profpipe (test_path ("capture"), "--hooks", "trace-view"), 0);
  g_assert_cmpstr (test_read (test_path ("capture"), "ASCEND_PROFILER_OUTPUT/trace_view.json"), ==,
                   "[]");
  assert_contains (test_read (test_path ("capture.profpipe"), "trace_view.json"), "RunOp");
}

static void
test_own_results_outlive_the_export (void)
{
  GString *timeline = timeline_new ();

  prepare ();
  timeline_kernel (timeline, "OnlyCopy", 10, 20, 30);
  timeline_save (timeline);
  test_write (EXPORT "/op_summary_1.csv",
              test_format ("Op Name,Task Start Time(us)\nOnlyCopy,%s\n", TS (20)), -1);
  assert_status (test_profpipe (test_path ("capture"), "--hooks", "trace-view,kernel-details"), 0);
  g_assert_no_errno (rename (test_path (EXPORT), test_path ("elsewhere")));

  assert_status (test_profpipe (test_path ("capture"), "--hooks", "trace-view"), 1);
  assert_contains (test_read (test_path ("capture"), "ASCEND_PROFILER_OUTPUT/trace_view.json"),
                   "OnlyCopy");
  assert_contains (test_read (test_path ("capture.profpipe"), "trace_view.json"), "RunOp");
}

static void
test_framework_folder_means_its_capture (void)
{
  prepare ();
  assert_status (test_profpipe ("capture/FRAMEWORK/", "-o", "out", "--hooks", "trace-view"), 0);
  assert_contains (test_read (test_path ("out"), "trace_view.json"), "RunOp");
}

void
add_capture_tests (void)
{
  g_test_add_func ("/ascend/capture/framework-folder-means-its-capture",
                   test_framework_folder_means_its_capture);
  g_test_add_func ("/ascend/capture/own-results-outlive-the-export",
                   test_own_results_outlive_the_export);
  g_test_add_func ("/ascend/clock/rate-is-measured", test_rate_is_measured);
  g_test_add_func ("/ascend/clock/guessed-rate-is-flagged", test_guessed_rate_is_flagged);
  g_test_add_func ("/ascend/clock/lost-anchor-is-damage", test_lost_anchor_is_damage);
  g_test_add_func ("/ascend/clock/own-anchor-of-2.3", test_own_anchor_of_2_3);
  g_test_add_func ("/ascend/capture/cpu-only-run", test_cpu_only_run);
  g_test_add_func ("/ascend/capture/ranks-share-a-folder", test_ranks_share_a_folder);
  g_test_add_func ("/ascend/capture/broken-info-costs-only-the-options",
                   test_broken_info_costs_only_the_options);
  g_test_add_func ("/ascend/capture/odd-info-is-harmless", test_odd_info_is_harmless);
  g_test_add_func ("/ascend/capture/results-go-where-the-viewer-looks",
                   test_results_go_where_the_viewer_looks);
}
