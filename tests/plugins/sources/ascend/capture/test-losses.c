/* SPDX-License-Identifier: Apache-2.0 */
/* Captures of which a part is lost, repeated or of another run: nothing of that passes silently. */
#include "fixture.h"

#include <glib/gstdio.h>

#define HEADER "Device_id,Op Name,Task Type,Task Start Time(us),Task Duration(us)\n"
#define RESULTS "capture/ASCEND_PROFILER_OUTPUT/"
#define LFS_POINTER "version https://git-lfs.example/spec/v1\nsize 12345\n"

/* Kernel N is launched at 100 N and runs from 100 N + 20 to 100 N + 50. */
static void
write_slice (const char *path, int kernel)
{
  GString *timeline = timeline_new ();
  gint64 call = (gint64) kernel * 100;

  timeline_kernel (timeline, test_format ("k%d", kernel), call, call + 20, call + 50);
  timeline->str[timeline->len - 1] = ']';
  test_write (path, timeline->str, -1);
  g_string_free (timeline, TRUE);
}

static void
write_table (gint64 n_kernels)
{
  const char *text = HEADER;

  for (gint64 i = 1; i <= n_kernels; i++)
    text = test_format ("%s0,k%d,AI_CORE,%s,0.03\n", text, (int) i, TS (100 * i + 20));
  test_write (EXPORT "/op_summary_1.csv", text, -1);
}

static void
write_launch (const char *file)
{
  GString *ranges = g_string_new (NULL);

  RANGE (ranges, "Kernel::KernelLaunch::Default/Add", 90, 115);
  fixture_save (file, ranges);
}

static void
prepare (void)
{
  fixture_mindspore ("2.5", NULL);
  fixture_clock ();
  write_slice (EXPORT "/msprof_slice_0_20250101000000.json", 1);
  write_table (1);
  write_launch ("FRAMEWORK/op_range_0");
}

/* Analyses the capture, and checks what `health` says, if anything. */
static ProfpipeHarness *
expect (gboolean damaged, const char *problem)
{
  ProfpipeHarness *harness = ANALYSE ();

  if (problem != NULL)
    assert_contains (stage_health (harness), problem);
  else
    g_assert_cmpstr (stage_health (harness), ==, "[]");
  g_assert_cmpint (profpipe_harness_is_damaged (harness), ==, damaged);
  return harness;
}

#define EXPECT(damaged, problem) g_object_unref (expect (damaged, problem))

static void
test_timeline_and_table_disagree (void)
{
  const char *second = EXPORT "/msprof_slice_1_20250101000000.json";

  prepare ();
  EXPECT (FALSE, NULL);
  test_write (second, "[]", -1);
  EXPECT (FALSE, "the file holds no event");
  write_table (2);
  EXPECT (TRUE, "1 of the operator table's 2 rows have no task");
  g_assert_no_errno (g_remove (test_path (second)));
  EXPECT (TRUE, "1 of the operator table's 2 rows have no task");
  write_slice (second, 2);
  write_table (1);
  EXPECT (TRUE, "1 of the timeline's 2 kernels have no row");
  g_assert_no_errno (g_rename (test_path (EXPORT "/op_summary_1.csv"),
                               test_path (EXPORT "/op_summary_slice_0_1.csv")));
  test_write (EXPORT "/op_summary_slice_1_1.csv", HEADER, -1);
  EXPECT (TRUE, "1 of the timeline's 2 kernels have no row");
}

static void
test_unusable_ranges (void)
{
  const char *const contents[] = { "", LFS_POINTER };

  prepare ();
  test_write ("capture/FRAMEWORK/cpu_op_execute_timestamp_0.txt", "Cast;HostCpuOps;5,1,3 \n", -1);
  for (gsize i = 0; i < G_N_ELEMENTS (contents); i++) {
    test_write ("capture/FRAMEWORK/op_range_0", contents[i], -1);

    g_autoptr (ProfpipeHarness) harness = expect (TRUE, "no record although 1 device tasks");
    assert_contains (stage_read (harness, "trace_view.json"), "\"Cast\"");
    g_assert_cmpstr (result_column (harness, "kernel_details.csv", "Name"), ==, "k1");
  }
}

static void
test_cpu_kernels_cut_at_any_byte (void)
{
  const char *first = "Cast;HostCpuOps;1000,0.5,13 \n";
  const char *text = test_format ("%sAdd;HostCpuOps;2000,0.5,13 3000,0.5,13 \n", first);

  for (gsize size = strlen (first) + 1; size < strlen (text); size++) {
    test_write ("capture/FRAMEWORK/cpu_op_execute_timestamp_0.txt", text, (gssize) size);

    g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (NULL, test_path ("capture"));
    stage_run (harness, "framework", NULL);
    assert_contains (stage_health (harness), "cut");
    g_assert_cmpint (profpipe_harness_is_damaged (harness), ==, text[size - 1] != ' ');
  }
}

static void
test_cut_clock_reading (void)
{
  prepare ();
  test_write (PROFILE "/host/host_start.log", "[Host]\nclock_monotonic_raw: 1001\ncntvct: 15", -1);
  EXPECT (TRUE, "not aligned");
}

static void
test_other_files_are_named (void)
{
  prepare ();
  write_launch ("FRAMEWORK/op_range_3");
  write_slice (EXPORT "/before.json", 2);
  write_slice (EXPORT "/step_trace_20250101000000.json", 3);

  g_autoptr (ProfpipeHarness) harness = expect (FALSE, "op_range_0 was taken");
  assert_contains (stage_health (harness), "before.json");
  assert_lacks (stage_health (harness), "step_trace_");
}

static void
test_copied_profile_counts_once (void)
{
  prepare ();
  write_slice (PROFILE " copy/mindstudio_profiler_output/msprof_slice_0_20250101000000.json", 1);

  g_autoptr (ProfpipeHarness) harness = expect (FALSE, "is a copy of another");
  g_assert_cmpstr (result_column (harness, "step_trace_time.csv", "Computing"), ==, "0.030");
}

static void
test_clock_of_the_nearest_run (void)
{
  prepare ();
  write_slice ("capture/PROF_0/mindstudio_profiler_output/msprof_1.json", 0);
  test_write ("capture/PROF_0/host/host_start.log", "clock_monotonic_raw: 5\ncntvct: 900000\n", -1);

  g_autoptr (ProfpipeHarness) harness = expect (FALSE, "read together with PROF_0");
  g_assert_cmpstr (result_column (harness, "kernel_details.csv", "Name"), ==,
                   "Kernel::KernelLaunch::Default/Add/k1");
}

static void
test_unstamped_task_begins_nothing (void)
{
  GString *timeline = timeline_new ();

  prepare ();
  g_assert_no_errno (g_remove (test_path (EXPORT "/msprof_slice_0_20250101000000.json")));
  timeline_kernel (timeline, "Default/k0", 95, -EPOCH, -EPOCH);
  timeline_kernel (timeline, "Default/k1", 100, 120, 150);
  timeline_save (timeline);

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  g_assert_cmpstr (result_column (harness, "step_trace_time.csv", "Stage"), ==, "0.030");
  assert_contains (
      stage_read (harness, "trace_view.json"),
      test_format ("\"name\":\"Default\",\"pid\":3,\"tid\":0,\"ts\":\"%s\",\"dur\":0.030",
                   TS (120)));

  g_autoptr (ProfpipeHarness) alone = analyse (
      test_write ("kernel_details.csv",
                  test_format ("Step Id,Name,Accelerator Core,Start "
                               "Time(us),Duration(us)\n1,a,AI_CORE,0,0\n1,b,AI_CORE,%s,2\n",
                               TS (0)),
                  -1),
      NULL);
  g_autoptr (ProfpipeTimeline) steps =
      profpipe_context_get_timeline (profpipe_harness_get_context (alone));
  gint64 start = 0;
  profpipe_steps_get (profpipe_timeline_get_steps (steps), 0, NULL, NULL, &start, NULL);
  g_assert_cmpint (start, ==, EPOCH);
}

static void
test_tasks_without_arguments (void)
{
  const char *const names[] = { "GELU", "EVENT_WAIT", "MEMCPY_ASYNC", "Write Value" };
  const guint8 roles[] = { PROFPIPE_ROLE_COMPUTE, PROFPIPE_ROLE_WAIT, PROFPIPE_ROLE_COPY,
                           PROFPIPE_ROLE_OTHER };
  GString *timeline = timeline_new ();

  fixture_mindspore ("2.5", NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    timeline_slice (timeline, HARDWARE, 2, names[i], 10, 20, NULL);
  timeline_save (timeline);

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  g_autoptr (ProfpipeTimeline) view =
      profpipe_context_get_timeline (profpipe_harness_get_context (harness));
  ProfpipeSegment *segment = profpipe_timeline_find_segment (view, "msprof");
  const guint8 *found = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_ROLE);
  g_assert_cmpmem (found + profpipe_segment_get_n_events (segment) - sizeof roles, sizeof roles,
                   roles, sizeof roles);
}

static void
test_other_text_is_no_table (void)
{
  const char *const contents[] = { LFS_POINTER, "<html>\nSorry, not found\n", "a,b\n1,2\n" };

  prepare ();
  for (gsize i = 0; i < G_N_ELEMENTS (contents); i++) {
    test_write (EXPORT "/op_summary_1.csv", contents[i], -1);

    g_autoptr (ProfpipeHarness) harness = expect (TRUE, "its rows are lost");
    g_assert_cmpuint (test_count (stage_health (harness), "op_summary_1.csv"), ==, 1);
    g_assert_false (test_exists (profpipe_harness_get_output (harness), "kernel_details.csv"));
  }
}

static void
test_empty_result_is_made_anew (void)
{
  write_slice (RESULTS "trace_view.json", 1);
  test_write (RESULTS "step_trace_time.csv", "", 0);

  g_autoptr (ProfpipeHarness) harness = expect (TRUE, "the file is empty; its rows are lost");
  g_assert_cmpuint (test_count (stage_health (harness), "step_trace_time.csv"), ==, 1);
  g_assert_cmpstr (result_column (harness, "step_trace_time.csv", "Computing"), ==, "0.030");
}

static void
test_ruined_times_in_copies (void)
{
  const char *const cases[][2] = { { "aicpu", "msprof-tables" },
                                   { "npu_module_mem", "module-memory" } };

  prepare ();
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    test_write (test_format (EXPORT "/%s_1.csv", cases[i][0]),
                "Device_id,Component,Timestamp(us)\n0,GE,8.1097E+14\n", -1);

    g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (NULL, test_path ("capture"));
    stage_run (harness, cases[i][1], NULL);
    assert_contains (stage_health (harness), "8.1097E+14");
    g_assert_true (profpipe_harness_is_damaged (harness));
  }
}

void
add_loss_tests (void)
{
  g_test_add_func ("/ascend/losses/timeline-and-table-disagree", test_timeline_and_table_disagree);
  g_test_add_func ("/ascend/losses/unusable-ranges", test_unusable_ranges);
  g_test_add_func ("/ascend/losses/cpu-kernels-cut-at-any-byte", test_cpu_kernels_cut_at_any_byte);
  g_test_add_func ("/ascend/losses/cut-clock-reading", test_cut_clock_reading);
  g_test_add_func ("/ascend/losses/other-files-are-named", test_other_files_are_named);
  g_test_add_func ("/ascend/losses/copied-profile-counts-once", test_copied_profile_counts_once);
  g_test_add_func ("/ascend/losses/clock-of-the-nearest-run", test_clock_of_the_nearest_run);
  g_test_add_func ("/ascend/losses/unstamped-task-begins-nothing",
                   test_unstamped_task_begins_nothing);
  g_test_add_func ("/ascend/losses/tasks-without-arguments", test_tasks_without_arguments);
  g_test_add_func ("/ascend/losses/other-text-is-no-table", test_other_text_is_no_table);
  g_test_add_func ("/ascend/losses/empty-result-is-made-anew", test_empty_result_is_made_anew);
  g_test_add_func ("/ascend/losses/ruined-times-in-copies", test_ruined_times_in_copies);
}
