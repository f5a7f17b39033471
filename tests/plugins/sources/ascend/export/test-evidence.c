/* SPDX-License-Identifier: Apache-2.0 */
/* Roles from evidence, the comparison with the vendor's totals, and the choice of input. */
#include "fixture.h"

#include <unistd.h>

#define HEADER "Op Name,Task Type,Task Start Time(us),Task Duration(us)\n"
#define TYPE(word) "\"Task Type\":\"" word "\",\"Task Id\":1"
#define MS ((gint64) 1000000)

/* The names of the device's events that have a role. */
static const char *
list_role (ProfpipeHarness *harness, ProfpipeRole wanted)
{
  g_autoptr (ProfpipeTimeline) timeline =
      profpipe_context_get_timeline (profpipe_harness_get_context (harness));
  ProfpipeSegment *segment = profpipe_timeline_find_segment (timeline, "msprof");
  const char *names = "";

  for (guint32 row = 0; row < profpipe_segment_get_n_events (segment); row++) {
    const char *name = NULL;
    ProfpipeRole role = PROFPIPE_ROLE_OTHER;

    profpipe_segment_get_event (segment, row, &name, NULL, &role, NULL, NULL, NULL);
    if (role == wanted)
      names = test_format ("%s%s ", names, name);
  }
  return names;
}

static void
test_roles (void)
{
  GString *out = timeline_new ();

  timeline_slice (out, HARDWARE, 2, "Conv", 0, MS, TYPE ("Other"));
  timeline_slice (out, HARDWARE, 2, "Fused", MS, 2 * MS, TYPE ("FUSION"));
  timeline_slice (out, HARDWARE, 2, "MODEL_NORM", 2 * MS, 3 * MS, TYPE ("Other"));
  timeline_slice (out, OVERLAP, 0, "Computing", 0, 3 * MS, NULL);
  timeline_slice (out, HARDWARE, 2, "forward", 0, 9 * MS, "\"Task Id\":9");
  timeline_slice (out, HARDWARE, 2, "MemcopyAsync", 3 * MS, 4 * MS, TYPE ("other"));
  timeline_slice (out, HARDWARE, 3, "AivKernel", 4 * MS, 5 * MS, TYPE ("COMMUNICATION"));
  timeline_slice (out, HARDWARE, 4, "Mc2AicpuKernel", 4 * MS, 5 * MS, TYPE ("AI_CPU"));
  timeline_slice (out, HCCL, 0, "hcom_allReduce__1_0_1", 4 * MS, 5 * MS, NULL);
  timeline_slice (out, HARDWARE, 3, "AivKernel", 6 * MS, 7 * MS, TYPE ("COMMUNICATION"));
  timeline_slice (out, HARDWARE, 2, "Riddle", 7 * MS, 9 * MS, TYPE ("NEW_SQE"));
  timeline_save (out);
  test_write (EXPORT "/op_summary_1.csv",
              test_format (HEADER
                           "Conv,AI_CORE,%s,1000\nFused,FUSION,%s,1000\nMODEL_NORM,N/A,%s,1000\n",
                           TS (0), TS (MS), TS (2 * MS)),
              -1);

  g_autoptr (ProfpipeHarness) harness = analyse (test_path (PROFILE), NULL);
  g_assert_cmpstr (list_role (harness, PROFPIPE_ROLE_COMPUTE), ==, "Conv Fused MODEL_NORM ");
  g_assert_cmpstr (list_role (harness, PROFPIPE_ROLE_COMMUNICATION), ==,
                   "hcom_allReduce__1_0_1 AivKernel ");
  g_assert_cmpstr (list_role (harness, PROFPIPE_ROLE_ANNOTATION), ==, "forward ");
  g_assert_cmpstr (list_role (harness, PROFPIPE_ROLE_COPY), ==, "MemcopyAsync ");
  assert_contains (stage_health (harness), "1 device tasks of 2.000 ms in all, such as `Riddle`");
  g_assert_false (profpipe_harness_is_damaged (harness));
}

static void
test_totals_disagree (void)
{
  GString *out = timeline_new ();

  timeline_kernel (out, "Add", 0, MS, 2 * MS);
  timeline_slice (out, OVERLAP, 0, "Computing", 3 * MS, 5 * MS, NULL);
  timeline_save (out);
  test_write (EXPORT "/op_summary_1.csv", test_format (HEADER "Add,AI_CORE,%s,500\n", TS (MS)), -1);
  test_write (EXPORT "/op_statistic_1.csv", "OP Type,Total Time(us)\nAdd,4000\n", -1);

  g_autoptr (ProfpipeHarness) harness = analyse (test_path (PROFILE), NULL);
  assert_contains (stage_health (harness), "Overlap Analysis: 2.000 ms are missing");
  assert_contains (stage_health (harness), "operator table: 0.500 ms more are counted");
  assert_contains (stage_health (harness), "op_statistic: 3.000 ms are missing");
  g_assert_true (profpipe_harness_is_damaged (harness));
}

static void
test_launch_by_connection (void)
{
  GString *out = timeline_new ();
  guint32 n_links = 0;

  timeline_slice (out, CANN, 7, "AscendCL@aclrtLaunchKernel", 10, 20, "\"connection_id\":5");
  timeline_slice (out, HARDWARE, 2, "early", 8, 30, TYPE ("KERNEL_AIVEC") ",\"connection_id\":5");
  timeline_slice (out, HARDWARE, 2, "alone", 40, 50, TYPE ("KERNEL_AIVEC") ",\"connection_id\":6");
  timeline_save (out);

  g_autoptr (ProfpipeHarness) harness = analyse (test_path (PROFILE), NULL);
  g_autoptr (ProfpipeTimeline) timeline =
      profpipe_context_get_timeline (profpipe_harness_get_context (harness));
  GPtrArray *sets = profpipe_timeline_get_links (timeline);
  for (guint i = 0; i < sets->len; i++)
    n_links += profpipe_links_get_length (sets->pdata[i]);
  g_assert_cmpuint (n_links, ==, 1);
}

static void
write_kernel (const char *path, const char *name)
{
  GString *out = timeline_new ();

  timeline_kernel (out, name, 100, 120, 150);
  out->str[out->len - 1] = ']';
  fixture_save (path, out);
}

static void
test_runs_are_told_apart (void)
{
  fixture_mindspore ("2.5", NULL);
  for (int run = 1; run <= 2; run++) {
    write_kernel (test_format ("PROF_%d/mindstudio_profiler_output/msprof_1.json", run),
                  test_format ("run%d", run));
    stage_write_json (test_format ("capture/PROF_%d/host/start_info", run),
                      test_format ("{'collectionTimeBegin': '17%d0000000000000'}", run));
  }

  g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (NULL, test_path ("capture"));
  stage_fails (harness, "msprof", NULL, PROFPIPE_ERROR_FORMAT, "msprof.profile=PROF_2");
  stage_fails (harness, "msprof", "profile=PROF_3", PROFPIPE_ERROR_FORMAT, "no folder `PROF_3`");
  stage_run (harness, "msprof", "profile=PROF_2", NULL);
  g_assert_cmpstr (list_role (harness, PROFPIPE_ROLE_COMPUTE), ==, "run2 ");
}

static void
test_source_is_chosen (void)
{
  const char *const cases[][2] = { { "source=auto", "exported " },
                                   { "source=export", "exported " },
                                   { "source=results", "analysed " } };
  GString *ranges = g_string_new (NULL);

  fixture_mindspore ("2.5", NULL);
  fixture_clock ();
  RANGE (ranges, "Kernel::KernelLaunch::Default/Add", 90, 115);
  fixture_save ("FRAMEWORK/op_range_0", ranges);
  write_kernel ("PROF_000001_1_a/mindstudio_profiler_output/msprof_1.json", "exported");
  write_kernel ("ASCEND_PROFILER_OUTPUT/trace_view.json", "analysed");
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (NULL, test_path ("capture"));

    stage_run (harness, "msprof", cases[i][0], NULL);
    g_assert_cmpstr (list_role (harness, PROFPIPE_ROLE_COMPUTE), ==, cases[i][1]);
    if (i == 2)
      stage_fails (harness, "framework", NULL, PROFPIPE_ERROR_ABSENT, "taken from trace_view.json");
  }
}

static void
test_unexported_step_is_not_idle (void)
{
  GString *ranges = g_string_new (NULL);

  fixture_mindspore ("2.6", NULL);
  fixture_clock ();
  RANGE (ranges, "ProfilerStep#1", 50, 200);
  RANGE (ranges, "Kernel::KernelLaunch::Default/Add", 90, 115);
  RANGE (ranges, "ProfilerStep#2", 300, 400);
  RANGE (ranges, "Kernel::KernelLaunch::Default/Add", 310, 320);
  RANGE (ranges, "ProfilerStep#3", 500, 600);
  fixture_save ("FRAMEWORK/op_range_0", ranges);
  write_kernel ("PROF_000001_1_a/mindstudio_profiler_output/msprof_1.json", "Add");

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  assert_contains (stage_health (harness), "in 1 of 3 steps");
  g_assert_cmpstr (result_column (harness, "step_trace_time.csv", "Step"), ==, "1 3");
  g_assert_true (profpipe_harness_is_damaged (harness));
}

static void
test_unreadable_folder (void)
{
  fixture_mindspore ("2.5", NULL);
  write_kernel ("PROF_000001_1_a/mindstudio_profiler_output/msprof_1.json", "Add");
  g_assert_no_errno (symlink ("absent", test_path (PROFILE "/analyze")));

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  assert_contains (stage_health (harness), "the folder cannot be read");
  g_assert_true (profpipe_harness_is_damaged (harness));
}

static void
test_missing_analysis_is_told (void)
{
  GString *out = timeline_new ();

  timeline_slice (out, HCCL, 0, "hcom_allReduce__1_0_1", 0, MS, NULL);
  timeline_save (out);

  g_autoptr (ProfpipeHarness) harness = analyse (test_path (PROFILE), NULL);
  stage_fails (harness, "communication", NULL, PROFPIPE_ERROR_ABSENT, "analyze");
  assert_contains (stage_health (harness), "collectives but no analyze/");
}

void
add_evidence_tests (void)
{
  g_test_add_func ("/evidence/unreadable-folder", test_unreadable_folder);
  g_test_add_func ("/evidence/missing-analysis-is-told", test_missing_analysis_is_told);
  g_test_add_func ("/evidence/roles", test_roles);
  g_test_add_func ("/evidence/totals-disagree", test_totals_disagree);
  g_test_add_func ("/evidence/launch-by-connection", test_launch_by_connection);
  g_test_add_func ("/evidence/runs-are-told-apart", test_runs_are_told_apart);
  g_test_add_func ("/evidence/source-is-chosen", test_source_is_chosen);
  g_test_add_func ("/evidence/unexported-step-is-not-idle", test_unexported_step_is_not_idle);
}
