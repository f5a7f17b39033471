/* SPDX-License-Identifier: Apache-2.0 */
#include "fixture.h"

#include <errno.h>
#include <stdio.h>

#define HEADER "Device_id,Op Name,Task Start Time(us)\n"

static const char *
step_rows (ProfpipeHarness *harness)
{
  return strchr (stage_read (harness, "step_trace_time.csv"), '\n') + 1;
}

/* Step 1 launches a kernel that runs during step 2. Step 3 launches nothing. */
static void
write_late_device (const char *version, const char *parameters)
{
  GString *ranges = g_string_new (NULL);
  GString *timeline = timeline_new ();

  for (guint64 step = 1; step <= 3; step++)
    RANGE (ranges, test_format ("Python::PythonObserved::ProfilerStep#%d", (int) step),
           10000 * step, 10000 * step + 9000);
  RANGE (ranges, "Python::PythonObserved::ProfilerStep#9", 50000, 50000);
  RANGE (ranges, "Kernel::KernelLaunch::Add", 11000, 12000);
  RANGE (ranges, "Kernel::KernelLaunch::Mul", 21000, 22000);
  timeline_kernel (timeline, "Add", 11500, 21000, 24000);
  timeline_slice (timeline, OVERLAP, 3, "Free", 24000, 25000, NULL);
  timeline_kernel (timeline, "Mul", 21500, 25000, 27000);
  timeline_slice (timeline, OVERLAP, 3, "Free", 27000, 45000, NULL);
  timeline_kernel (timeline, "Stray", 42000, 45000, 46000);
  fixture_mindspore (version, parameters);
  fixture_clock ();
  fixture_save ("FRAMEWORK/op_range_0", ranges);
  timeline_save (timeline);
  test_write (EXPORT "/op_summary_1.csv",
              test_format (HEADER "0,Add,%s\t\n0,Mul,%s\t\n0,=1+2,%s\t\n0,Stray,%s\t\n", TS (20999),
                           TS (25000), TS (31000), TS (45000)),
              -1);
}

static void
test_late_work_stays_in_its_step (void)
{
  write_late_device ("2.6", NULL);

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  g_assert_cmpstr (result_column (harness, "kernel_details.csv", "Step ID"), ==, "1 2 3 ");
  g_assert_cmpstr (result_column (harness, "kernel_details.csv", "Name"), ==,
                   "Kernel::KernelLaunch::Add/Add Kernel::KernelLaunch::Mul/Mul '=1+2 Stray");
  g_assert_cmpstr (step_rows (harness), ==,
                   "1,3.000,0.000,0.000,0.000,0.000,3.000,0.000,0.000,11.000\r\n"
                   "2,2.000,0.000,0.000,0.000,3.000,2.000,0.000,0.000,1.000\r\n"
                   "3,0.000,0.000,0.000,0.000,9.000,0.000,0.000,0.000,0.000\r\n");
}

static void
test_one_row_in_2_5 (void)
{
  write_late_device ("2.5", NULL);

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  g_assert_cmpstr (step_rows (harness), ==,
                   "0,6.000,0.000,0.000,0.000,19.000,25.000,0.000,0.000,11.000\r\n");
}

static void
test_without_the_cpu_activity (void)
{
  write_late_device ("2.5", "\"activities\": [\"NPU\"]");

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  g_assert_cmpstr (result_column (harness, "kernel_details.csv", "Name"), ==,
                   "Add Mul '=1+2 Stray");
  g_assert_cmpstr (result_column (harness, "step_trace_time.csv", "Preparing"), ==, "0.000");
}

static void
test_level_none (void)
{
  write_late_device ("2.7", "\"profiler_level\": \"LevelNone\"");

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  assert_lacks (stage_read (harness, "trace_view.json"), "mindspore_to_npu");
  g_assert_false (test_exists (profpipe_harness_get_output (harness), "kernel_details.csv"));
  g_assert_false (test_exists (profpipe_harness_get_output (harness), "step_trace_time.csv"));
}

static void
test_bubble_counts_receives (void)
{
  const char *const names[] = { "hcom_send__1_0_1", "hcom_receive__1_1_1",
                                "Default/net/Receive-op3", "hcom_batchSendRecv__1_2_1" };
  GString *timeline = timeline_new ();

  for (gint64 i = 0; i < 4; i++) {
    timeline_slice (timeline, HCCL, 0, names[i], 10000 * i, 10000 * i + 1000 * (i + 1), NULL);
    timeline_slice (timeline, OVERLAP, 1, "Communication", 10000 * i, 10000 * i + 1000 * (i + 1),
                    NULL);
  }
  timeline_slice (timeline, OVERLAP, 2, "Communication(Not Overlapped)", 0, 1000, NULL);
  timeline_save (timeline);

  g_autoptr (ProfpipeHarness) harness = analyse (test_path (PROFILE), NULL);
  g_assert_cmpstr (step_rows (harness), ==,
                   "0,0.000,1.000,9.000,10.000,0.000,29.000,5.000,0.000,0.000\r\n");
}

static void
test_columns_merge_by_name (void)
{
  fixture_mindspore ("2.7", "\"profiler_level\": \"Level0\"");
  timeline_save (timeline_new ());
  test_write (EXPORT "/op_summary_slice_0_1.csv",
              "Op Name,Block Num,Mix Block Num,Task Start Time(us)\nAdd,8,0,1\n", -1);
  test_write (EXPORT "/op_summary_slice_1_1.csv",
              "Task Start Time(us),new_ratio,Op Name\n2,0.5,Mul\n", -1);

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  g_assert_cmpstr (stage_read (harness, "kernel_details.csv"), ==,
                   "Name,Block Num,Start Time(us),new_ratio\r\nAdd,8,1,\r\nMul,,2,0.5\r\n");
}

static void
test_two_devices (void)
{
  GString *timeline = timeline_new ();

  fixture_mindspore ("2.7", NULL);
  timeline_name_layers (timeline, 3, "HCCL");
  timeline_slice (timeline, HARDWARE + 3, 2, "Add", 1000, 5000, "\"Task Type\":\"AI_CORE\"");
  timeline_slice (timeline, OVERLAP + 3, 0, "Computing", 1000, 5000, NULL);
  timeline_kernel (timeline, "Add", 10, 1000, 2000);
  timeline_save (timeline);
  test_write (EXPORT "/op_summary_1.csv",
              test_format (HEADER "3,Add,%s\n0,Add,%s\n", TS (1000), TS (1000)), -1);

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  g_assert_cmpstr (result_column (harness, "step_trace_time.csv", "Device_id"), ==, "0 3");
  g_assert_cmpstr (result_column (harness, "step_trace_time.csv", "Computing"), ==, "1.000 4.000");
  g_assert_cmpstr (result_column (harness, "kernel_details.csv", "Device_id"), ==, "3 0");
}

static void
test_ruined_time_is_named (void)
{
  write_late_device ("2.6", NULL);
  test_write (EXPORT "/op_summary_1.csv", HEADER "0,Add,1.7E+15\n", -1);

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  assert_contains (stage_read (harness, "kernel_details.csv"), "\r\n,Add,1.7E+15\r\n");
  assert_contains (stage_health (harness), "1.7E+15");
  g_assert_true (profpipe_harness_is_damaged (harness));
}

static void
test_steps_without_profiler_info (void)
{
  write_late_device ("2.5", NULL);
  g_assert_no_errno (remove (test_path ("capture/profiler_info_0.json")));

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  g_assert_cmpstr (result_column (harness, "kernel_details.csv", "Step ID"), ==, "1 2 3 ");
}

static void
test_trace_alone_keeps_its_steps (void)
{
  write_late_device ("2.6", NULL);

  g_autoptr (ProfpipeHarness) raw = ANALYSE ();
  test_write ("copy/trace_view.json", stage_read (raw, "trace_view.json"), -1);

  g_autoptr (ProfpipeHarness) copy = analyse (test_path ("copy"), NULL);
  g_assert_cmpstr (step_rows (copy), ==, step_rows (raw));
}

/* torch_npu's window opens with the kernel, so the Free before it does not count. */
static void
test_torch_trace_alone_keeps_its_rules (void)
{
  GString *timeline = timeline_new ();

  g_string_append (timeline, "{\"name\":\"process_name\",\"pid\":1,\"tid\":0,\"ph\":\"M\",\"args\":"
                             "{\"name\":\"Python\"}},");
  g_string_append_printf (timeline,
                          "{\"name\":\"ProfilerStep#4\",\"cat\":\"cpu_op\",\"pid\":1,\"tid\":7,"
                          "\"ph\":\"X\",\"ts\":\"%s\",\"dur\":9},",
                          TS (1000));
  timeline_slice (timeline, OVERLAP, 3, "Free", 2000, 5000, NULL);
  timeline_kernel (timeline, "Add", 3000, 5000, 6000);
  g_string_overwrite (timeline, timeline->len - 1, "]");
  fixture_save ("trace_view.json", timeline);

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  g_assert_cmpstr (step_rows (harness), ==,
                   "4,1.000,0.000,0.000,0.000,0.000,1.000,0.000,0.000,4.000\r\n");
}

static void
test_receives_alone_make_no_rows (void)
{
  test_write ("capture/kernel_details.csv",
              "Name,Accelerator Core,Start "
              "Time(us),Duration(us)\nAdd,AI_CORE,10,5\nhcom_receive__1_0_1,HCCL,20,5\n",
              -1);

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  const char *output = profpipe_harness_get_output (harness);
  assert_contains (stage_read (harness, "kernel_details.csv"), "hcom_receive");
  g_assert_false (g_file_test (test_format ("%s/step_trace_time.csv", output), G_FILE_TEST_EXISTS));
}

void
add_report_tests (void)
{
  g_test_add_func ("/ascend-kernels/steps-without-profiler-info", test_steps_without_profiler_info);
  g_test_add_func ("/ascend-kernels/trace-alone-keeps-its-steps", test_trace_alone_keeps_its_steps);
  g_test_add_func ("/ascend-kernels/torch-trace-alone-keeps-its-rules",
                   test_torch_trace_alone_keeps_its_rules);
  g_test_add_func ("/ascend-kernels/receives-alone-make-no-rows", test_receives_alone_make_no_rows);
  g_test_add_func ("/ascend-kernels/late-work-stays-in-its-step", test_late_work_stays_in_its_step);
  g_test_add_func ("/ascend-kernels/one-row-in-2.5", test_one_row_in_2_5);
  g_test_add_func ("/ascend-kernels/without-the-cpu-activity", test_without_the_cpu_activity);
  g_test_add_func ("/ascend-kernels/level-none", test_level_none);
  g_test_add_func ("/ascend-kernels/bubble-counts-receives", test_bubble_counts_receives);
  g_test_add_func ("/ascend-kernels/columns-merge-by-name", test_columns_merge_by_name);
  g_test_add_func ("/ascend-kernels/two-devices", test_two_devices);
  g_test_add_func ("/ascend-kernels/ruined-time-is-named", test_ruined_time_is_named);
}
