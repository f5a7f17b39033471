/* SPDX-License-Identifier: Apache-2.0 */
#include "kineto-test.h"

static void
test_roles (void)
{
  static const struct {
    const char *category, *name;
    ProfpipeRole role;
    gboolean on_device;
  } cases[] = {
    { "user_annotation", "ProfilerStep#4", PROFPIPE_ROLE_STEP, FALSE },
    { "gpu_user_annotation", "ProfilerStep#4", PROFPIPE_ROLE_DERIVED, TRUE },
    { "Operator", "ProfilerStep#4", PROFPIPE_ROLE_STEP, FALSE },
    { "user_annotation", "enumerate(DataLoader)#_Iter.__next__", PROFPIPE_ROLE_DATA, FALSE },
    { "user_annotation", "nccl:all_reduce", PROFPIPE_ROLE_ANNOTATION, FALSE },
    { "cpu_op", "aten::mm", PROFPIPE_ROLE_OPERATOR, FALSE },
    { "python_function", "a.py(1): f", PROFPIPE_ROLE_FRAME, FALSE },
    { "cuda_runtime", "hipMemcpyAsync", PROFPIPE_ROLE_RUNTIME, FALSE },
    { "cuda_runtime", "hipMemcpyWithStream", PROFPIPE_ROLE_WAIT, FALSE },
    { "cuda_driver", "cuCtxSynchronize", PROFPIPE_ROLE_WAIT, FALSE },
    { "Kernel", "gemm", PROFPIPE_ROLE_COMPUTE, TRUE },
    { "kernel", "ncclDevKernel_Generic(x)", PROFPIPE_ROLE_COMMUNICATION, TRUE },
    { "kernel", "vllm::Cross_Device_Reduce", PROFPIPE_ROLE_COMMUNICATION, TRUE },
    { "kernel", "mscclKernel_Sum", PROFPIPE_ROLE_COMMUNICATION, TRUE },
    { "kernel", "map<SrcClamp, FuncClass>", PROFPIPE_ROLE_COMPUTE, TRUE },
    { "kernel", "MEMORY_COPY_HOST_TO_DEVICE", PROFPIPE_ROLE_COPY, TRUE },
    { "gpu_memcpy", "Memcpy HtoD", PROFPIPE_ROLE_COPY, TRUE },
    { "gpu_memset", "Memset (Device)", PROFPIPE_ROLE_COMPUTE, TRUE },
    { "cuda_sync", "Stream Sync", PROFPIPE_ROLE_DERIVED, TRUE },
    { "mtia_ccp_events", "dma_request", PROFPIPE_ROLE_COPY, TRUE },
    { "mtia_ccp_events", "runFunction - job", PROFPIPE_ROLE_DERIVED, TRUE },
    { "Trace", "PyTorch Profiler (0)", PROFPIPE_ROLE_OTHER, FALSE },
  };
  g_autoptr (GString) events = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    g_string_append_printf (events,
                            "{'ph':'X','cat':'%s','name':'%s','pid':'2','tid':%u,'ts':1,'dur':1},",
                            cases[i].category, cases[i].name, i);

  g_auto (Trace) trace = load (events->str, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_assert_cmpint (role_of (&trace, i), ==, cases[i].role);
    g_assert_cmpint (device_of (&trace, i), ==, cases[i].on_device ? 2 : -1);
  }
  g_assert_cmpstr (profpipe_segment_get_attribute (trace.segment, "rank"), ==, "3");
  g_assert_cmpstr (profpipe_segment_get_attribute (trace.segment, "world-size"), ==, "8");
  g_assert_cmpstr (profpipe_segment_get_attribute (trace.segment, "time-base"), ==, "7889238");
  g_assert_cmpstr (profpipe_segment_get_attribute (trace.segment, "device-name.2"), ==, "MI300X");
}

/* clang-format off */
static const char launches[] =
    HOST ("cpu_op", "outer", 0, 50, "'External id':1")
    HOST ("cpu_op", "inner", 10, 10, "'External id':77")
    CALL ("hipGraphLaunch", 12, 100)
    CALL ("hipLaunchKernel", 20, 36893488147419103232)
    CALL ("hipLaunchKernel", 30, 36893488147419103233)
    CALL ("cudaMemcpyAsync", 60, 101)
    WORK ("kernel", "a", 100, 100, "")
    WORK ("kernel", "b", 110, 100, "")
    WORK ("kernel", "a", 120, 36893488147419103232, "")
    WORK ("gpu_memcpy", "Memcpy DtoH (Device -> Pageable)", 130, 101, ",'bytes':'64'")
    WORK ("kernel", "lost", 140, 5, ",'External id':77")
    WORK ("kernel", "lost", 150, 77, ",'External id':77");
/* clang-format on */

static void
test_launches (void)
{
  static const guint32 calls[] = { 2, 2, 3, 5, PROFPIPE_NONE, PROFPIPE_NONE };
  static const guint32 operators[] = { 1, 1, 0, PROFPIPE_NONE, 1, PROFPIPE_NONE };
  g_auto (Trace) trace = load (launches, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (calls); i++) {
    g_assert_cmpuint (source_of (&trace, PROFPIPE_LINK_LAUNCH, 6 + i), ==, calls[i]);
    g_assert_cmpuint (source_of (&trace, PROFPIPE_LINK_OPERATOR, 6 + i), ==, operators[i]);
  }
  g_assert_cmpint (role_of (&trace, 5), ==, PROFPIPE_ROLE_WAIT);
  g_assert_cmpint (field_of (&trace, 9, PROFPIPE_FIELD_BYTES), ==, 64);
  assert_contains (stage_health (trace.harness), "2 of 6 device events have no launch");
  assert_contains (stage_health (trace.harness), "1 of 3 launch calls have no kernel");
  g_assert_false (profpipe_harness_is_damaged (trace.harness));

  stage_run (trace.harness, "kernel-stats", NULL);
  assert_contains (stage_read (trace.harness, "kernel_stats.csv"), "\nb,1,5000,");
  assert_contains (stage_read (trace.harness, "kernel_stats.csv"), "\nlost,2,10000,");
}

static void
test_launchless (void)
{
  g_auto (Trace) some = load (launches, "launchless=ignore");
  g_assert_cmpint (role_of (&some, 8), ==, PROFPIPE_ROLE_COMPUTE);
  g_assert_cmpint (role_of (&some, 10), ==, PROFPIPE_ROLE_OTHER);

  g_auto (Trace) all = load (WORK ("kernel", "a", 1, 1, ""), "launchless=ignore");
  g_assert_cmpint (role_of (&all, 0), ==, PROFPIPE_ROLE_COMPUTE);
}

/* Merged traces repeat correlations; each kernel belongs to the last such call before it. */
static void
test_shuffled_launches (void)
{
  enum {
    N = 200
  };
  g_autoptr (GString) events = g_string_new (NULL);
  guint order[2 * N], rows[2 * N];

  for (guint i = 0; i < 2 * N; i++) {
    guint other = g_test_rand_int_range (0, (int) i + 1);
    order[i] = other < i ? order[other] : i;
    order[other] = i;
  }
  for (guint row = 0; row < 2 * N; row++) {
    rows[order[row]] = row;
    g_string_append_printf (events,
                            "{'ph':'X','cat':'%s','name':'x','pid':%u,'tid':0,'ts':%u,'dur':1,"
                            "'args':{'correlation':%u}},",
                            order[row] % 2 ? "kernel" : "cuda_runtime", order[row] % 2, order[row],
                            order[row] / 2 % 37);
  }

  g_auto (Trace) trace = load (events->str, NULL);
  for (guint i = 0; i < N; i++)
    g_assert_cmpuint (source_of (&trace, PROFPIPE_LINK_LAUNCH, rows[2 * i + 1]), ==, rows[2 * i]);
}

static void
test_collectives (void)
{
  /* clang-format off */
  g_auto (Trace) trace = load (
      WORK ("kernel", "ncclA(x)", 90, 4, ",'Process Group Name':'7'")
      WORK ("kernel", "ncclB(x)", 50, 1, ",'Process Group Name':'7','dtype':'BFloat16',"
                                         "'In msg nelems':10,'Out msg nelems':80")
      WORK ("kernel", "ncclB(x)", 60, 2, ",'Process Group Name':'7','Collective name':'send'")
      WORK ("kernel", "ncclOld(x)", 70, 3, "")
      WORK ("kernel", "ncclOld(x)", 0, 99, "")
      CALL ("l", 1, 1) CALL ("l", 2, 2) CALL ("l", 3, 3) CALL ("l", 4, 4), NULL);
  /* clang-format on */
  static const gint64 sequences[] = { 1, 0, -1, 0, -1 };

  for (guint row = 0; row < G_N_ELEMENTS (sequences); row++) {
    guint32 group = field_of (&trace, row, PROFPIPE_FIELD_GROUP);
    g_assert_cmpstr (profpipe_segment_get_string (trace.segment, group), ==,
                     row < 3 ? "7" : "ncclOld");
    g_assert_cmpint (field_of (&trace, row, PROFPIPE_FIELD_SEQUENCE), ==, sequences[row]);
    g_assert_cmpint (field_of (&trace, row, PROFPIPE_FIELD_BYTES), ==, row == 1 ? 160 : -1);
  }
}

static const char *
table_text (const Trace *trace, const char *name, gsize n_columns)
{
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (
      profpipe_context_find_table (profpipe_harness_get_context (trace->harness), name));
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++) {
    profpipe_cursor_append_csv (cursor, text, (const int[]){ 0, 1, 2, 3, 4 }, n_columns);
    g_string_append_c (text, ' ');
  }
  return test_format ("%s", text->str);
}

static void
test_memory (void)
{
  /* clang-format off */
  g_auto (Trace) trace = load (
      HOST ("cpu_op", "mm", 0, 9, "") HOST ("cpu_op", "empty", 1, 2, "")
      MEMORY (7, 0, 64, -100, 0) MEMORY (2, 0, 64, 100, 100) MEMORY (5, 1, 64, 30, 30)
      MEMORY (6, -1, 64, 8, 8) MEMORY (20, 0, 64, 50, 50), NULL);
  /* clang-format on */

  g_assert_cmpstr (table_text (&trace, "memory_samples", 4), ==,
                   "0,2000,100,900 1,5000,30,900 0,7000,0,900 0,20000,50,900 ");
  g_assert_cmpstr (table_text (&trace, "allocations", 5), ==,
                   "empty,0,100,2000,7000 mm,1,30,5000, (no operator),0,50,20000, ");
}

static void
test_probe (void)
{
  const char *plain = stage_write_json (
      "nd4j", "[{'name':'mm','categories':['Op'],'ph':'X','ts':8,'dur':1,'tts':null,'pid':4,"
              "'tid':1,'args':{'name':'d'},'cname':null},\n");
  g_autofree char *blanks = g_strnfill (100000, ' ');
  const char *late = stage_write_json ("late", test_format ("{'a':1,%s'traceEvents':[]}", blanks));

  g_assert_cmpint (stage_probe ("kineto", write_trace (launches)), ==, PROFPIPE_CONFIDENCE_CERTAIN);
  g_assert_cmpint (stage_probe ("kineto", plain), ==, PROFPIPE_CONFIDENCE_FALLBACK);
  g_assert_cmpint (stage_probe ("kineto", late), ==, PROFPIPE_CONFIDENCE_FALLBACK);
  g_assert_false (stage_probe ("kineto", stage_write_json ("other", "{'a':'traceEvents'}")));
  g_assert_false (stage_probe ("kineto", test_path (".")));

  g_auto (Trace) trace = load_file (plain, NULL);
  g_assert_cmpint (role_of (&trace, 0), ==, PROFPIPE_ROLE_OTHER);
  g_assert_false (profpipe_harness_is_damaged (trace.harness));

  g_autoptr (ProfpipeHarness) folder = profpipe_harness_new (NULL, test_path ("."));
  stage_fails (folder, "kineto", NULL, PROFPIPE_ERROR_FAILED, "several traces");
  g_autoptr (ProfpipeHarness) empty = profpipe_harness_new (NULL, late);
  stage_fails (empty, "kineto", NULL, PROFPIPE_ERROR_FORMAT, "no whole event");
}

static void
test_unknown_category (void)
{
  /* clang-format off */
  g_auto (Trace) trace = load (WORK ("kernel", "k", 10, 1, "")
                               SLICE ("new_copy", "a", 2, 7, 20, 1, "")
                               SLICE ("new_copy", "b", 2, 7, 30, 1, "")
                               SLICE ("new_kernel", "c", 5, 0, 30, 1, "'stream':0")
                               HOST ("my_range", "d", 1, 1, ""), NULL);
  /* clang-format on */
  const char *health = stage_health (trace.harness);

  assert_contains (health,
                   "2 events that may be device work have the unknown category \\\"new_copy");
  assert_contains (health, "new_kernel");
  assert_lacks (health, "my_range");
  g_assert_false (profpipe_harness_is_damaged (trace.harness));
}

static void
test_empty_rank (void)
{
  write_trace (launches);
  test_write ("rank1.pt.trace.json", "", -1);
  g_assert_false (stage_probe ("kineto", test_write ("notes.json", "", -1)));

  TestResult result = test_profpipe (test_path ("."), "-o", "out", "--hooks", "kernel-stats");
  assert_status (result, 3);
  assert_contains (result.err, "rank1.pt.trace.json");
  assert_contains (test_read (test_path ("out/trace.json"), "kernel_stats.csv"), "\na,2,10000,");
}

static void
test_cut (void)
{
  const char *text = test_read (test_path ("."), strrchr (write_trace (launches), '/') + 1);
  const char *cut = test_write ("cut.json", text, strstr (text, "lost") - text);
  TestResult result = test_profpipe (cut, "-o", "out");

  assert_status (result, 3);
  assert_contains (test_read (test_path ("out"), "kernel_stats.csv"), "\na,2,10000,");
  assert_lacks (test_read (test_path ("out"), "trace_view.json"), "secret");
  assert_lacks (test_read (test_path ("out"), "summary.json"), "secret");
}

static void
assert_row (JsonObject *device, const char *member, const char *csv, const char *row)
{
  double milliseconds = g_ascii_strtod (strstr (csv, row) + strlen (row), NULL);

  /* TraceLens holds times as doubles. */
  g_assert_cmpfloat_with_epsilon ((double) json_object_get_int_member (device, member),
                                  milliseconds * 1e6, 100);
}

static void
test_tracelens (void)
{
  static const char *const samples[] = { "mi300/Qwen*", "mi300/gaunernst*", "graph-replay/*" };
  const char *folder = test_shared ("samples/kineto");

  for (gsize i = 0; folder != NULL && i < G_N_ELEMENTS (samples); i++) {
    const char *csv =
        test_read (test_glob (folder, test_format ("%s_csvs", samples[i])), "gpu_timeline.csv");
    TestResult result = test_profpipe (test_glob (folder, test_format ("%s.json.gz", samples[i])),
                                       "-o", "out", "--set", "kineto.launchless=ignore");
    assert_status (result, 0);

    g_autoptr (JsonNode) summary = test_read_json (test_path ("out"), "summary.json");
    JsonObject *device = json_object_get_object_member (json_node_get_object (summary), "device");
    assert_row (device, "span_ns", csv, "total_time,");
    assert_row (device, "compute_ns", csv, "computation_time,");
    assert_row (device, "exposed_communication_ns", csv, "exposed_comm_time,");
    assert_row (device, "exposed_copy_ns", csv, "exposed_memcpy_time,");
    assert_row (device, "idle_ns", csv, "idle_time,");
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/kineto/roles", test_roles);
  g_test_add_func ("/kineto/launches", test_launches);
  g_test_add_func ("/kineto/launchless", test_launchless);
  g_test_add_func ("/kineto/shuffled-launches", test_shuffled_launches);
  g_test_add_func ("/kineto/collectives", test_collectives);
  g_test_add_func ("/kineto/memory", test_memory);
  g_test_add_func ("/kineto/probe", test_probe);
  g_test_add_func ("/kineto/unknown-category", test_unknown_category);
  g_test_add_func ("/kineto/empty-rank", test_empty_rank);
  g_test_add_func ("/kineto/cut", test_cut);
  g_test_add_func ("/kineto/tracelens", test_tracelens);
  kineto_add_evidence_tests ();
  return g_test_run ();
}
