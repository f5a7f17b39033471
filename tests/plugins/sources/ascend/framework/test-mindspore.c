/* SPDX-License-Identifier: Apache-2.0 */
#include "fixture.h"

static const char *
trace_of (GString *ranges, const char *option)
{
  fixture_clock ();
  timeline_save (timeline_new ());
  fixture_save ("FRAMEWORK/op_range_0", ranges);

  g_autoptr (ProfpipeHarness) harness = analyse (test_path ("capture"), option);
  return stage_read (harness, "trace_view.json");
}

static void
test_layout_of_2_3 (void)
{
  GString *ranges = g_string_new (NULL);

  RANGE (ranges, "Kernel::KernelLaunch::Add", 1000, 1250, .info = ";a.py(1)|;b.py(2)",
         .fixed_size = 73);
  assert_contains (trace_of (ranges, NULL),
                   test_format ("{\"ph\":\"X\",\"name\":\"Kernel::KernelLaunch::Add\",\"pid\":1,"
                                "\"tid\":7,\"ts\":\"%s\",\"dur\":0.250,\"cat\":\"\","
                                "\"args\":{\"Sequence number\":0,\"Fwd thread id\":7,\"Call "
                                "stack\":\";a.py(1)\\r\\n;b.py(2)\"}}",
                                TS (1000)));
}

static void
put_numbered (GString *out, guint module, guint event, const char *name, const char *info)
{
  GString *value = g_string_new (NULL);
  const guint64 numbers[] = { 7, NO_FLOW, 1, 1000, 1250 };

  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    put_integer (value, numbers[i], 8);
  put_integer (value, 7, 4);
  put_integer (value, module, 2);
  put_integer (value, event, 2);
  put_integer (value, 0xff0000, 6);
  put_field (value, 13, name);
  put_field (value, 14, name);
  put_field (value, 17, info);
  put_record (out, 0, value);
}

static void
test_numbered_names (void)
{
  for (guint shift = 0; shift < 2; shift++) {
    GString *ranges = g_string_new (NULL);
    put_numbered (ranges, 4, 5, "Add", "TensorRowFlags:Data");
    put_numbered (ranges, 3, 65 + shift, "Mul", NULL);
    put_numbered (ranges, 99, 999, "Odd", NULL);
    put_numbered (ranges, 5, 52 + shift, "ProfilerStep#1", NULL);

    /* The file has the name of an older version, and there is no profiler_info to ask. */
    const char *trace = trace_of (ranges, NULL);
    assert_contains (trace, "\"Kernel::KernelLaunchCallback::Add\"");
    assert_contains (trace, "\"args\":{\"custom_info\":{\"TensorRowFlags\":\"Data\"}}");
    assert_contains (trace, "\"PynativeFramework::Execute::Mul\"");
    assert_contains (trace, "\"Default::Default::Odd\"");
    assert_contains (trace, "\"Python::PythonObserved::ProfilerStep#1\"");
  }
}

static void
test_custom_info_keeps_every_pair (void)
{
  GString *ranges = g_string_new (NULL);

  RANGE (ranges, "a", 10, 20, .info = "Source:s3://bucket;x;y;B:2;C:");
  RANGE (ranges, "b", 10, 20, .info = "TensorRowFlags:Data");
  RANGE (ranges, "c", 10, 20, .info = "bare");

  const char *trace = trace_of (ranges, NULL);
  assert_contains (trace,
                   "\"custom_info\":{\"Source\":\"s3://bucket;x;y\",\"B\":\"2\",\"C\":\"\"}");
  assert_contains (trace, "\"custom_info\":{\"TensorRowFlags\":\"Data\"}");
  assert_contains (trace, "\"custom_info\":{\"bare\":\"\"}");
}

static void
test_only_bad_bytes_are_replaced (void)
{
  GString *ranges = g_string_new (NULL);

  RANGE (ranges, "a\"\n\\\xff\x01算", 10, 20);
  assert_contains (trace_of (ranges, NULL), "\"a\\\"\\n\\\\\xef\xbf\xbd\\u0001算\"");
}

static void
test_step_filter (void)
{
  GString *ranges = g_string_new (NULL);

  for (guint64 step = 0; step < 3; step++) {
    RANGE (ranges, test_format ("op%d", (int) step), 1000 * step + 100, 1000 * step + 900,
           .step = step + 40);
    RANGE (ranges, test_format ("call%d", (int) step), 1000 * step + 200, 1000 * step + 300,
           .is_stack = TRUE);
  }
  RANGE (ranges, "opened-before", 0, 1500, .step = 41);
  test_write ("capture/FRAMEWORK/cpu_op_execute_timestamp_0.txt",
              "Cast;HostCpuOps;1700000000000000500,0.0001,3 1700000000000001500,0.0002,3 \n", -1);

  const char *trace = trace_of (ranges, "steps=2");
  assert_contains (trace, "\"op1\"");
  assert_contains (trace, "\"call1\"");
  assert_contains (trace, test_format ("\"Cast\",\"pid\":2,\"tid\":3,\"ts\":\"%s\"", TS (1500)));
  g_assert_cmpuint (test_count (trace, "\"ph\":\"X\""), ==, 3);

  g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (NULL, test_path ("capture"));
  g_autoptr (GError) error = NULL;
  g_assert_false (
      profpipe_harness_run (harness, "framework", (const char *[]){ "steps=3,4", NULL }, &error));
  assert_contains (error->message, "step 4 was asked for, but the file holds 3 steps");
}

static void
test_step_filter_on_an_empty_file (void)
{
  g_assert_cmpuint (test_count (trace_of (g_string_new (NULL), "steps=2"), "\"ph\":\"X\""), ==, 0);
}

static void
test_cpu_kernels_are_exact (void)
{
  test_write ("capture/FRAMEWORK/cpu_op_execute_timestamp_0.txt",
              "\xef\xbb\xbf"
              "Default/net/Cast-op1;HostCpuOps;1700000000000005123,0.0125,3 "
              "1700000000000905000,9.8e-05 \r\n\r\nnonsense\r\n",
              -1);

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  const char *trace = stage_read (harness, "trace_view.json");
  assert_contains (trace, "\"tid\":3,\"ts\":\"1700000000000005.123\",\"dur\":12.500,\"cat\":\"\","
                          "\"args\":{\"type\":\"HostCpuOps\"}");
  assert_contains (trace, "\"tid\":0,\"ts\":\"1700000000000905.000\",\"dur\":0.098");
  assert_contains (stage_health (harness), "line 3");
}

static void
test_cut_at_any_byte (void)
{
  g_autoptr (GString) ranges = g_string_new (NULL);
  g_autoptr (ProfpipeRegistry) registry = profpipe_registry_new ();

  for (guint64 i = 1; i <= 3; i++)
    RANGE (ranges, "RunOp", 100 * i, 100 * i + 50);

  gsize record_size = ranges->len / 3;
  for (gsize size = 1; size <= ranges->len; size += g_test_rand_int_range (1, 5)) {
    test_write ("capture/FRAMEWORK/op_range_0", ranges->str, (gssize) size);

    g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (registry, test_path ("capture"));
    g_assert_true (profpipe_harness_run (harness, "framework", NULL, NULL));

    g_autoptr (ProfpipeTimeline) timeline =
        profpipe_context_get_timeline (profpipe_harness_get_context (harness));
    g_assert_cmpuint (
        profpipe_segment_get_n_events (profpipe_timeline_find_segment (timeline, "framework")), ==,
        size / record_size);
    g_assert_cmpint (profpipe_harness_is_damaged (harness), ==, size % record_size != 0);
  }
}

static void
test_foreign_file_is_refused (void)
{
  g_autoptr (GError) error = NULL;

  test_write ("capture/FRAMEWORK/op_range_0", "version https://git-lfs.example/spec/v1\n", -1);

  g_autoptr (ProfpipeHarness) harness = profpipe_harness_new (NULL, test_path ("capture"));
  g_assert_false (profpipe_harness_run (harness, "framework", NULL, &error));
  g_assert_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT);
  assert_contains (stage_health (harness), "byte 0: the file has none of the known layouts");
}

void
add_mindspore_tests (void)
{
  g_test_add_func ("/framework/mindspore/layout-of-2.3", test_layout_of_2_3);
  g_test_add_func ("/framework/mindspore/numbered-names", test_numbered_names);
  g_test_add_func ("/framework/mindspore/custom-info-keeps-every-pair",
                   test_custom_info_keeps_every_pair);
  g_test_add_func ("/framework/mindspore/only-bad-bytes-are-replaced",
                   test_only_bad_bytes_are_replaced);
  g_test_add_func ("/framework/mindspore/step-filter", test_step_filter);
  g_test_add_func ("/framework/mindspore/step-filter-on-an-empty-file",
                   test_step_filter_on_an_empty_file);
  g_test_add_func ("/framework/mindspore/cpu-kernels-are-exact", test_cpu_kernels_are_exact);
  g_test_add_func ("/framework/mindspore/cut-at-any-byte", test_cut_at_any_byte);
  g_test_add_func ("/framework/mindspore/foreign-file-is-refused", test_foreign_file_is_refused);
}
