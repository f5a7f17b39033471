/* SPDX-License-Identifier: Apache-2.0 */
#include "fixture.h"

enum {
  ENQUEUE = 0,
  DEQUEUE = 2
};

static void
write_info (const char *level, const char *metrics, const char *more)
{
  test_write (
      "capture/profiler_info_0.json",
      test_format (
          "{\"config\": {\"experimental_config\": {\"_profiler_level\": \"%s\", \"_aic_metrics\": "
          "\"%s\"}}, \"start_info\": {\"syscnt_enable\": false},"
          "\"end_info\": {\"collectionTimeEnd\": 1700000000000000001, \"MonotonicTimeEnd\": 1}%s}",
          level, metrics, more),
      -1);
}

static GString *
begin_record (const guint64 *numbers, gsize n_numbers)
{
  GString *value = g_string_new (NULL);

  for (gsize i = 0; i < n_numbers; i++)
    put_integer (value, numbers[i], 8);
  return value;
}

static void
put_operator (GString *out, const char *name, guint64 thread, guint64 start, guint64 end,
              gint64 sequence, guint64 forward_thread)
{
  GString *value =
      begin_record ((guint64[]){ start, end, sequence, 9, thread, thread, forward_thread }, 7);

  put_integer (value, 0, 2);
  put_field (value, 2, name);
  put_record (out, 1, value);
}

static void
put_span (GString *out, guint category, const char *name, guint64 thread, guint64 start,
          guint64 end, guint64 correlation)
{
  for (guint i = 0; i < 2; i++) {
    GString *value =
        begin_record ((guint64[]){ i == 0 ? start : end, category + i, correlation, thread, 9 }, 5);
    put_field (value, 1, name);
    put_record (out, 2, value);
  }
}

static void
test_operator_layouts (void)
{
  const guint16 layouts[][4] = { { 57, 3, 5, 6 }, { 58, 3, 5, 8 }, { 58, 2, 4, 8 } };

  write_info ("Level1", "", "");
  for (gsize i = 0; i < G_N_ELEMENTS (layouts); i++) {
    GString *operators = g_string_new (NULL);
    GString *value = begin_record ((guint64[]){ 100, 350, -1, 9, 7, 7, 0 }, 7);
    put_integer (value, 0, layouts[i][0] - 56);
    put_field (value, layouts[i][1], "aten::add");
    put_field (value, layouts[i][2], "2,3;4");
    put_field (value, layouts[i][3], "a.py(1): f;b.py(2): g");
    put_record (operators, 1, value);
    fixture_save ("FRAMEWORK/torch.op_range", operators);

    g_autoptr (ProfpipeHarness) harness = ANALYSE ();
    assert_contains (
        stage_read (harness, "trace_view.json"),
        test_format (
            "\"name\":\"aten::add\",\"pid\":9,\"tid\":7,\"ts\":\"%s\",\"dur\":0.250,\"cat\":\"cpu_"
            "op\",\"args\":{\"Sequence number\":-1,\"Fwd thread id\":0,"
            "\"Input Dims\":\"2,3;\\r\\n4\",\"Call stack\":\"a.py(1): f;\\r\\nb.py(2): g\"}",
            TS (100)));
  }
}

static void
test_one_bad_file_costs_only_itself (void)
{
  GString *operators = g_string_new (NULL);

  write_info ("Level1", "", "");
  put_operator (operators, "aten::add", 7, 100, 350, -1, G_MAXUINT64);
  fixture_save ("FRAMEWORK/torch.op_range", operators);
  test_write ("capture/FRAMEWORK/torch.op_mark", "no records at all", -1);

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  assert_contains (stage_read (harness, "trace_view.json"),
                   "\"Fwd thread id\":18446744073709551615");
  assert_contains (stage_health (harness), "torch.op_mark");
  g_assert_true (profpipe_harness_is_damaged (harness));
}

static void
test_python_frames (void)
{
  /* Time, key and kind. The first return has no call, and the outer call never returns. */
  const guint64 calls[][3] = { { 5, 0, 1 },  { 10, 1, 0 }, { 20, 2, 0 },  { 30, 0, 1 },
                               { 40, 3, 0 }, { 50, 0, 3 }, { 60, 77, 2 }, { 70, 0, 3 } };
  const char *const names[] = { "train.py(1): main", "Linear######a1", "Linear######b2" };
  GString *entries = g_string_new (NULL);
  GString *hashes = g_string_new (NULL);

  for (gsize i = G_N_ELEMENTS (calls); i > 0; i--) {
    g_autoptr (GString) entry =
        begin_record ((guint64[]){ calls[i - 1][0], 7, 9, calls[i - 1][1] }, 4);
    put_integer (g_string_append_len (entries, entry->str, (gssize) entry->len), calls[i - 1][2],
                 1);
  }
  for (guint64 key = 1; key <= G_N_ELEMENTS (names); key++) {
    GString *value = begin_record (&key, 1);
    put_field (value, 1, names[key - 1]);
    put_record (hashes, 4, value);
  }
  write_info ("Level1", "", "");
  fixture_save ("FRAMEWORK/torch.python_tracer_func", entries);
  fixture_save ("FRAMEWORK/torch.python_tracer_hash", hashes);
  fixture_save ("FRAMEWORK/torch.gc_record", begin_record ((guint64[]){ 9, 21, 29 }, 3));

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  const char *trace = stage_read (harness, "trace_view.json");
  assert_contains (
      trace, test_format ("\"train.py(1): main\",\"pid\":9,\"tid\":7,\"ts\":\"%s\",\"dur\":0.060",
                          TS (10)));
  assert_contains (
      trace,
      test_format (
          "\"nn.Module: "
          "Linear_1\",\"pid\":9,\"tid\":7,\"ts\":\"%s\",\"dur\":0.010,\"cat\":\"python_function\","
          "\"args\":{\"Python id\":4,\"Python parent id\":1,\"Python module id\":1}",
          TS (40)));
  assert_contains (trace, "\"name\":\"77\"");
  assert_contains (trace, test_format ("\"GC\",\"pid\":%d,\"tid\":9,\"ts\":\"%s\",\"dur\":0.008",
                                       9 << 10 | 1 << 5, TS (21)));
}

/* Thread 5 queues a kernel in step 1, while thread 6 runs another operator. Step 2 does nothing. */
static void
write_queued_kernel (void)
{
  GString *operators = g_string_new (NULL);
  GString *marks = g_string_new (NULL);
  GString *timeline = timeline_new ();

  put_operator (operators, "ProfilerStep#1", 5, 1000, 5000, -1, 0);
  put_operator (operators, "aten::gelu", 5, 1100, 1900, 3, 0);
  put_operator (operators, "GeluBackward", 6, 1200, 1800, 3, 1);
  put_operator (operators, "ProfilerStep#2", 5, 9000, 9900, -1, 0);
  put_span (marks, ENQUEUE, "aclnnGelu", 5, 1500, 1600, 42);
  put_span (marks, DEQUEUE, "aclnnGelu", 7, 2000, 3000, 42);
  put_span (marks, 8, "unknown", 7, 2000, 3000, 43);
  timeline_kernel (timeline, "GELU", 2500, 4000, 7000);
  timeline_save (timeline);
  fixture_save ("FRAMEWORK/torch.op_range", operators);
  fixture_save ("FRAMEWORK/torch.op_mark", marks);
  test_write (
      EXPORT "/op_summary_1.csv",
      test_format (
          "Device_id,Model ID,Op Name,OP Type,Task Type,Task Start Time(us),Task Duration(us),Task "
          "Wait Time(us),Block Dim,Context ID\n0,1,GELU,Gelu,AI_CORE,%s\t,3,0,8,N/A\n",
          TS (4000)),
      -1);
}

static void
test_queue_and_steps (void)
{
  write_info ("Level1", "ACL_AICORE_PIPE_UTILIZATION", ", \"_sys_io\": false");
  write_queued_kernel ();

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  const char *output = profpipe_harness_get_output (harness);
  g_assert_cmpstr (list_flows (output, "torch_to_npu", EPOCH), ==, "5@1100 > 2@4000\n");
  g_assert_cmpstr (list_flows (output, "enqueue_to_dequeue", EPOCH), ==, "5@1500 > 7@2000\n");
  g_assert_cmpstr (list_flows (output, "fwdbwd", EPOCH), ==, "5@1100 > 6@1200\n");
  assert_contains (stage_read (harness, "trace_view.json"), "\"Enqueue@aclnnGelu\"");
  assert_contains (stage_health (harness), "2 marks have an unknown category");
  assert_contains (stage_read (harness, "kernel_details.csv"), "Step Id,Device_id,Model ID,Name,");
  assert_contains (
      stage_read (harness, "step_trace_time.csv"),
      "Preparing\r\n0,1,3.000,0.000,0.000,0.000,0.000,3.000,0.000,0.000,3.000\r\n0,2,0.000,");
}

static void
test_level_0 (void)
{
  write_info ("Level0", "ACL_AICORE_NONE", "");
  write_queued_kernel ();

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  const char *trace = stage_read (harness, "trace_view.json");
  assert_lacks (trace, "CANN");
  assert_lacks (trace, "Node@launch");
  assert_lacks (trace, "HostToDevice");
  assert_contains (trace, "\"GELU\"");
  assert_contains (trace, "\"name\":\"Enqueue\"");
  g_assert_cmpuint (test_count (trace, "torch_to_npu"), ==, 2);
  g_assert_cmpstr (
      stage_read (harness, "kernel_details.csv"), ==,
      test_format ("Step Id,Name,Type,Accelerator Core,Start Time(us),Duration(us),Wait "
                   "Time(us),Block Dim\r\n1,GELU,Gelu,AI_CORE,%s\t,3,0,8\r\n",
                   TS (4000)));
}

static void
test_level_0_by_release (void)
{
  write_queued_kernel ();
  test_write (EXPORT "/op_summary_1.csv",
              test_format ("Device_id,Op Name,Task Start Time(us),Task Duration(us),Block Num,"
                           "Input Shapes,Context ID\n0,GELU,%s,3,8,4,N/A\n",
                           TS (4000)),
              -1);
  write_info ("Level0", "ACL_AICORE_NONE", ", \"torch_npu_version\": \"2.5.1\"");

  g_autoptr (ProfpipeHarness) old = ANALYSE ();
  assert_lacks (stage_read (old, "kernel_details.csv"), "Device_id");
  assert_lacks (stage_read (old, "kernel_details.csv"), "Input Shapes");
  write_info ("Level0", "ACL_AICORE_NONE", ", \"_sys_io\": false, \"record_shapes\": true");

  g_autoptr (ProfpipeHarness) recent = ANALYSE ();
  assert_contains (stage_read (recent, "kernel_details.csv"),
                   "Device_id,Name,Start Time(us),Duration(us),Block Num,Input Shapes\r\n");
}

static void
test_text_fields (void)
{
  GString *operators = g_string_new (NULL);
  GString *value = begin_record ((guint64[]){ 10, 20, 0, 9, 5, 5, 0 }, 7);

  write_info ("Level0", "ACL_AICORE_NONE", "");
  put_integer (value, 0, 2);
  put_field (value, 2, "aten::zero");
  put_field (value, 4, "");
  put_field (value, 8, "a.py(1): f;b.py(2): g");
  put_record (operators, 1, value);
  fixture_save ("FRAMEWORK/torch.op_range", operators);

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  assert_contains (stage_read (harness, "trace_view.json"), "\"Input Dims\":\"\"");
  assert_lacks (stage_read (harness, "trace_view.json"), "Input type");

  g_autoptr (ProfpipeTimeline) timeline =
      profpipe_context_get_timeline (profpipe_harness_get_context (harness));
  g_assert_cmpstr (
      profpipe_segment_get_text (profpipe_timeline_find_segment (timeline, "framework"), 0,
                                 PROFPIPE_FIELD_CALL_STACK),
      ==, "a.py(1): f\nb.py(2): g");
}

static gint64
get_number (const char *object, gsize size, const char *key, int shift)
{
  gsize length = 0;
  const char *value = profpipe_json_find (object, size, key, &length);
  gint64 number = 0;

  profpipe_json_get_decimal (value, length, shift, &number);
  return number;
}

static const char *
get_text (const char *object, gsize size, const char *key)
{
  gsize length = 0;
  const char *value = profpipe_json_find (object, size, key, &length);
  g_autofree char *text = profpipe_json_dup_text (value, length);

  return test_format ("%s", text != NULL ? text : "");
}

/* Splits the vendor's trace into the raw files that it was made from. */
static void
encode_again (const char *trace)
{
  GString *operators = g_string_new (NULL);
  GString *marks = g_string_new (NULL);
  GString *timeline = g_string_new ("[");
  gsize trace_size = strlen (trace);
  gsize position = 0;
  gsize size = 0;
  gint64 host = -1;

  for (const char *event = NULL;
       (event = profpipe_json_next (trace, trace_size, &position, NULL, NULL, &size)) != NULL;) {
    gsize length = 0;
    const char *arguments = profpipe_json_find (event, size, "args", &length);
    const char *category = get_text (event, size, "cat");
    const char *name = get_text (event, size, "name");
    gint64 start = get_number (event, size, "ts", 3) - EPOCH;
    gint64 end = start + get_number (event, size, "dur", 3);
    gint64 thread = get_number (event, size, "tid", 0);

    host = host < 0 ? get_number (event, size, "pid", 0) : host;
    if (g_str_equal (category, "cpu_op"))
      put_operator (operators, name, thread, start, end,
                    get_number (arguments, length, "Sequence number", 0),
                    get_number (arguments, length, "Fwd thread id", 0));
    else if (g_str_equal (category, "enqueue") || g_str_equal (category, "dequeue"))
      put_span (marks, category[0] == 'e' ? ENQUEUE : DEQUEUE,
                category[0] == 'e' ? "" : name + strlen ("Dequeue@"), thread, start, end,
                get_number (arguments, length, "correlation_id", 0));
    else if (get_number (event, size, "pid", 0) != host && !g_str_equal (category, "async_npu"))
      g_string_append_c (g_string_append_len (timeline, event, (gssize) size), ',');
  }
  timeline_save (timeline);
  fixture_save ("FRAMEWORK/torch.op_range", operators);
  fixture_save ("FRAMEWORK/torch.op_mark", marks);
}

static void
assert_has_flows (const char *ours, const char *theirs, const char *name, guint n_expected)
{
  const char *found = list_flows (ours, name, 0);
  g_auto (GStrv) expected = g_strsplit (list_flows (theirs, name, 0), "\n", -1);

  g_assert_cmpuint (g_strv_length (expected) - 1, ==, n_expected);
  for (guint i = 0; i < n_expected; i++)
    assert_contains (found, expected[i]);
}

static void
test_real_trace_encoded_again (void)
{
  const char *vendor =
      test_shared ("samples/ascend/two-ranks/captures/rank0_ascend_pt/ASCEND_PROFILER_OUTPUT");
  if (vendor == NULL)
    return;

  write_info ("Level1", "ACL_AICORE_PIPE_UTILIZATION", "");
  encode_again (test_read (vendor, "trace_view.json"));

  g_autoptr (ProfpipeHarness) harness = ANALYSE ();
  assert_has_flows (profpipe_harness_get_output (harness), vendor, "torch_to_npu", 210);
  assert_has_flows (profpipe_harness_get_output (harness), vendor, "fwdbwd", 27);
  /* Five calls issue two tasks each, of which torch_npu links only the first. */
  g_assert_cmpuint (test_count (stage_read (harness, "trace_view.json"), "torch_to_npu"), ==,
                    2 * 215);
  /* The vendor has Stage 136581.0 and Preparing 17902.5, from epoch times held in doubles. */
  assert_contains (stage_read (harness, "step_trace_time.csv"),
                   "Preparing\r\n50,8873.756,101963.203,4028.675,105991.878,25744.050,136581.009,0."
                   "000,101963.203,17902.502\r\n");
}

void
add_torch_tests (void)
{
  g_test_add_func ("/framework/torch/level-0-by-release", test_level_0_by_release);
  g_test_add_func ("/framework/torch/text-fields", test_text_fields);
  g_test_add_func ("/framework/torch/operator-layouts", test_operator_layouts);
  g_test_add_func ("/framework/torch/one-bad-file-costs-only-itself",
                   test_one_bad_file_costs_only_itself);
  g_test_add_func ("/framework/torch/python-frames", test_python_frames);
  g_test_add_func ("/framework/torch/queue-and-steps", test_queue_and_steps);
  g_test_add_func ("/framework/torch/level-0", test_level_0);
  g_test_add_func ("/framework/torch/real-trace-encoded-again", test_real_trace_encoded_again);
}
