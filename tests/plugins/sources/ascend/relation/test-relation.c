/* SPDX-License-Identifier: Apache-2.0 */
#include "fixture.h"

static ProfpipeHarness *
relate (const char *version, GString *ranges, GString *timeline)
{
  fixture_mindspore (version, NULL);
  fixture_clock ();
  fixture_save ("FRAMEWORK/op_range_0", ranges);
  timeline_save (timeline);
  return ANALYSE ();
}

static const char *
flows (ProfpipeHarness *harness, const char *name)
{
  return list_flows (profpipe_harness_get_output (harness), name, EPOCH);
}

static void
test_flows_without_length (void)
{
  GString *ranges = g_string_new (NULL);

  RANGE (ranges, "flow", 10, 10, .flow = 1);
  RANGE (ranges, "target", 20, 20, .thread = 8, .flow = 1);
  RANGE (ranges, "flow", 30, 31, .flow = 2);
  RANGE (ranges, "twice", 40, 50, .flow = 2);
  RANGE (ranges, "twice", 60, 70, .flow = 2);
  RANGE (ranges, "flow", 80, 81, .is_stack = TRUE);
  RANGE (ranges, "call", 90, 95, .is_stack = TRUE);

  g_autoptr (ProfpipeHarness) harness = relate ("2.5", ranges, timeline_new ());
  g_assert_cmpstr (flows (harness, "mindspore_to_self"), ==, "7@10 > 8@20\n");
  assert_lacks (stage_read (harness, "trace_view.json"), "\"name\":\"flow\"");
}

static void
test_every_task_of_a_call_is_linked (void)
{
  GString *ranges = g_string_new (NULL);
  GString *timeline = timeline_new ();

  RANGE (ranges, "Kernel::KernelLaunch::outer", 1000, 3000);
  RANGE (ranges, "Kernel::KernelLaunch::inner", 1500, 2500);
  timeline_slice (timeline, CANN, 7, "Node@launch", 2000, 2100, "\"connection_id\":5");
  timeline_slice (timeline, HARDWARE, 2, "right", 5000, 5010, "\"connection_id\":5");
  timeline_slice (timeline, HARDWARE, 2, "longer", 5000, 5900, "\"connection_id\":4");
  timeline_slice (timeline, HARDWARE, 3, "bare", 5000, 5500, NULL);
  timeline_slice (timeline, HARDWARE, 3, "shorter", 5000, 5001, NULL);
  timeline_flow (timeline, 's', "1", CANN, 7, 2000);
  timeline_flow (timeline, 'f', "1", HARDWARE, 2, 5000);
  timeline_flow (timeline, 'f', "1", HARDWARE, 3, 5000);
  timeline_flow (timeline, 's', "2", CANN, 7, 2050);

  g_autoptr (ProfpipeHarness) harness = relate ("2.5", ranges, timeline);
  const char *trace = stage_read (harness, "trace_view.json");
  g_assert_cmpstr (flows (harness, "mindspore_to_npu"), ==, "7@1000 > 2@5000\n7@1000 > 3@5000\n");
  assert_contains (trace, "\"dur\":0.010,\"args\":{\"connection_id\":5,\"mindspore_op\":\"Kernel::"
                          "KernelLaunch::outer\"}");
  assert_contains (
      trace,
      "\"dur\":0.500,\"ph\":\"X\",\"args\":{\"mindspore_op\":\"Kernel::KernelLaunch::outer\"}");
  g_assert_cmpuint (test_count (trace, "mindspore_op"), ==, 2);
  g_assert_cmpuint (test_count (trace, "\"async_npu\",\"id\":1,"), ==, 2);
  g_assert_cmpuint (test_count (trace, "\"async_npu\",\"id\":2,"), ==, 2);
  assert_contains (stage_health (harness), "1 HostToDevice flows lack");
  g_assert_false (profpipe_harness_is_damaged (harness));
}

static void
test_calls_get_some_slack (void)
{
  GString *ranges = g_string_new (NULL);
  GString *timeline = timeline_new ();

  RANGE (ranges, "PynativeFramework::LaunchTask::a", 1000, 2000);
  timeline_kernel (timeline, "near", 800, 5000, 5100);
  timeline_kernel (timeline, "far", 3000, 6000, 6100);

  g_autoptr (ProfpipeHarness) harness = relate ("2.5", ranges, timeline);
  g_assert_cmpstr (flows (harness, "mindspore_to_npu"), ==, "7@1000 > 2@5000\n");
  assert_contains (stage_health (harness), "1 of 2 device tasks");
}

static void
test_markers_of_any_program (void)
{
  GString *ranges = g_string_new (NULL);
  GString *timeline = timeline_new ();

  RANGE (ranges, "Ascend::Mstx::Mark", 1000, 2000);
  RANGE (ranges, "Ascend::Mstx::Mark", 2050, 3000);
  RANGE (ranges, "Ascend::Mstx::Range", 5000, 6000);
  timeline_slice (timeline, MARKERS, 7, "a", 2100, 2100, "");
  timeline_slice (timeline, MARKERS, 7, "b", 5500, 9000, "");

  g_autoptr (ProfpipeHarness) harness = relate ("2.5", ranges, timeline);
  g_assert_cmpstr (flows (harness, "mindspore_to_mstx"), ==, "7@2050 > 7@2100\n7@5000 > 7@5500\n");
  assert_contains (stage_read (harness, "trace_view.json"),
                   "\"args\":{\"mindspore_op\":\"Ascend::Mstx::Range\"}");
}

static void
assert_bar (const char *trace, const char *name, int depth, gint64 start, gint64 end)
{
  assert_contains (trace,
                   test_format ("\"name\":\"%s\",\"pid\":3,\"tid\":%d,\"ts\":\"%s\",\"dur\":%s,",
                                name, depth, TS (start), fixture_microseconds (end - start)));
}

static void
test_scopes_nest (void)
{
  GString *timeline = timeline_new ();

  timeline_slice (timeline, HARDWARE, 2, "Default/a/b/K-op1", 0, 1000, NULL);
  timeline_slice (timeline, HARDWARE, 2, "Default/c/K-op2", 2000, 3000, NULL);
  timeline_slice (timeline, HARDWARE, 2, "Default/c/b/K-op3", 4000, 9000, NULL);
  timeline_slice (timeline, HARDWARE, 3, "Default/c/b/K-op4", 5000, 6000, NULL);
  timeline_slice (timeline, HARDWARE, 3, "Default/c/d/K-op5", 7000, 9500, NULL);
  timeline_slice (timeline, HARDWARE, 3, "Elsewhere/K-op6", 9600, 9700, NULL);

  g_autoptr (ProfpipeHarness) harness = relate ("2.5", g_string_new (NULL), timeline);
  const char *trace = stage_read (harness, "trace_view.json");
  assert_bar (trace, "Default", 0, 0, 9500);
  assert_bar (trace, "a", 1, 0, 1000);
  assert_bar (trace, "b", 2, 0, 1000);
  assert_bar (trace, "c", 1, 2000, 9500);
  assert_bar (trace, "b", 2, 4000, 9000);
  assert_bar (trace, "d", 2, 7000, 9500);
  g_assert_cmpuint (test_count (trace, "\"cat\":\"\""), ==, 6);
}

static void
test_scopes_of_cpu_kernels_alone (void)
{
  test_write ("capture/cpu_op_execute_timestamp_0.txt",
              "Default/net/Add-op1;HostCpuOps;5000,0.001 \n", -1);

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  assert_contains (stage_read (harness, "trace_view.json"), "\"name\":\"net\",\"pid\":4,");
}

static void
test_shape_of_2_4 (void)
{
  GString *ranges = g_string_new (NULL);
  GString *timeline = timeline_new ();

  RANGE (ranges, "Ascend::Mstx::Mark", 1000, 2000);
  RANGE (ranges, "Kernel::KernelLaunch::Default/net/Add-op0", 3000, 4000);
  timeline_slice (timeline, MARKERS, 7, "a", 1500, 1500, "");
  timeline_kernel (timeline, "Add", 3500, 5000, 6000);
  g_string_append_printf (timeline,
                          "{\"name\":\"process_sort_index\",\"pid\":%d,\"tid\":0,\"ph\":\"M\","
                          "\"args\":{\"sort_index\":13}},",
                          HARDWARE);
  test_write (EXPORT "/op_summary_1.csv",
              test_format ("Device_id,Op Name,Task Start Time(us)\n0,Add,%s\n", TS (5000)), -1);

  g_autoptr (ProfpipeHarness) harness = relate ("2.4", ranges, timeline);
  const char *trace = stage_read (harness, "trace_view.json");
  assert_contains (trace, "\"name\":\"net\",\"pid\":4,");
  assert_contains (trace,
                   test_format ("\"pid\":%d,\"tid\":0,\"args\":{\"sort_index\":5}", HARDWARE));
  assert_lacks (trace, "\"sort_index\":13");
  assert_lacks (trace, "mindspore_to_mstx");
  g_assert_cmpstr (stage_read (harness, "kernel_details.csv"), ==,
                   test_format ("Device_id,Name,Start Time(us)\r\n0,Add,%s\r\n", TS (5000)));
  assert_contains (stage_read (harness, "step_trace_time.csv"),
                   "Exclude Receive)\r\n,1.000,0.000,0.000,0.000,0.000,1.000,0.000,0.000\r\n");
}

/* profpipe's own filter must leave what msprof would have exported for those steps. */
static void
test_steps_of_a_whole_export (void)
{
  const char *options = "--mindspore 2.6 --steps 4 --kernels-per-step 24 --quirk late-device "
                        "--quirk send-receive --no-memory";
  g_autoptr (ProfpipeHarness) whole = analyse (test_make_capture (options), "steps=2,3");
  g_autoptr (ProfpipeHarness) exported =
      analyse (test_make_capture (test_format ("%s --export-steps 2,3", options)), "steps=2,3");
  const char *const columns[] = { "Step ID", "Name", "Start Time(us)" };

  g_assert_cmpstr (result_column (whole, "step_trace_time.csv", "Step"), ==, "2 3");
  g_assert_cmpstr (stage_read (whole, "step_trace_time.csv"), ==,
                   stage_read (exported, "step_trace_time.csv"));
  for (gsize i = 0; i < G_N_ELEMENTS (columns); i++)
    g_assert_cmpstr (result_column (whole, "kernel_details.csv", columns[i]), ==,
                     result_column (exported, "kernel_details.csv", columns[i]));
  g_assert_cmpuint (test_count (stage_read (whole, "trace_view.json"), "\"ph\""), ==,
                    test_count (stage_read (exported, "trace_view.json"), "\"ph\""));
}

void
add_relation_tests (void)
{
  g_test_add_func ("/relation/flows-without-length", test_flows_without_length);
  g_test_add_func ("/relation/every-task-of-a-call-is-linked", test_every_task_of_a_call_is_linked);
  g_test_add_func ("/relation/calls-get-some-slack", test_calls_get_some_slack);
  g_test_add_func ("/relation/markers-of-any-program", test_markers_of_any_program);
  g_test_add_func ("/relation/scopes-nest", test_scopes_nest);
  g_test_add_func ("/relation/scopes-of-cpu-kernels-alone", test_scopes_of_cpu_kernels_alone);
  g_test_add_func ("/relation/shape-of-2.4", test_shape_of_2_4);
  g_test_add_func ("/relation/steps-of-a-whole-export", test_steps_of_a_whole_export);
}
