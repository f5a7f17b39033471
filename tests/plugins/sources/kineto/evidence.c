/* SPDX-License-Identifier: Apache-2.0 */
/* Roles from arguments and tracks, merged ranks, and the neutral fields. */
#include "kineto-test.h"

/* clang-format off */
static void
test_collective_arguments (void)
{
  g_auto (Trace) trace = load (
      WORK ("kernel", "plain", 10, 1, ",'Collective name':'allreduce','Process Group Name':'0','Seq':41")
      WORK ("kernel", "plain", 20, 2, "")
      WORK ("kernel", "plain", 30, 3, ",'Collective name':'allreduce','Process Group Name':'0'")
      WORK ("cuda_event", "Event Record", 40, 4, ""), NULL);

  g_assert_cmpint (role_of (&trace, 0), ==, PROFPIPE_ROLE_COMMUNICATION);
  g_assert_cmpint (field_of (&trace, 0, PROFPIPE_FIELD_SEQUENCE), ==, 41);
  g_assert_cmpint (role_of (&trace, 1), ==, PROFPIPE_ROLE_COMPUTE);
  g_assert_cmpint (field_of (&trace, 2, PROFPIPE_FIELD_SEQUENCE), ==, -1);
  g_assert_cmpint (role_of (&trace, 3), ==, PROFPIPE_ROLE_DERIVED);
  assert_lacks (stage_health (trace.harness), "unknown category");
}

static void
test_xla (void)
{
  g_auto (Trace) trace = load (
      SLICE ("", "fusion", 1, 13, 10, 5, "'correlation_id':'7'")
      SLICE ("", "MemcpyH2D", 1, 13, 20, 5, "")
      SLICE ("", "jit_step", 1, 14, 10, 15, "")
      SLICE ("", "fusion", 701, 9, 5, 1, "'correlation_id':'7'")
      SLICE ("", "dot", 2, 1, 5, 1, "")
      "{'ph':'M','name':'process_name','pid':1,'args':{'name':'/device:GPU:3'}},"
      "{'ph':'M','name':'process_name','pid':2,'args':{'name':'/device:TPU:0'}},"
      "{'ph':'M','name':'thread_name','pid':1,'tid':13,'args':{'name':'Stream #13(Compute)'}},"
      "{'ph':'M','name':'thread_name','pid':1,'tid':14,'args':{'name':'XLA Modules'}},", NULL);

  g_assert_cmpint (role_of (&trace, 0), ==, PROFPIPE_ROLE_COMPUTE);
  g_assert_cmpint (device_of (&trace, 0), ==, 3);
  g_assert_cmpuint (source_of (&trace, PROFPIPE_LINK_LAUNCH, 0), ==, 3);
  g_assert_cmpint (role_of (&trace, 1), ==, PROFPIPE_ROLE_COPY);
  g_assert_cmpint (role_of (&trace, 2), ==, PROFPIPE_ROLE_DERIVED);
  assert_contains (stage_health (trace.harness), "1 events that may be device work");
}

static void
test_false_claim (void)
{
  g_auto (Trace) trace = load (
      HOST ("cpu_op", "aten::mm", 1, 5, "'External id':3")
      HOST ("cuda_runtime", "hipLaunchKernel", 2, 1, "'correlation':1,'kernel':'gemm'")
      WORK ("kernel", "relu", 10, 1, ",'External id':3")
      WORK ("kernel", "gemm", 20, 1, ",'External id':3"), NULL);

  g_assert_cmpuint (source_of (&trace, PROFPIPE_LINK_OPERATOR, 2), ==, PROFPIPE_NONE);
  g_assert_cmpuint (source_of (&trace, PROFPIPE_LINK_OPERATOR, 3), ==, 0);
  assert_contains (stage_health (trace.harness), "launched another kernel");
}

static void
test_repeated_work (void)
{
  g_auto (Trace) trace = load (
      CALL ("cudaGraphLaunch", 2, 1)
      WORK ("kernel", "gemm", 10, 1, "")
      WORK ("kernel", "gemm", 20, 1, "")
      WORK ("kernel", "gemm", 10, 1, ""), NULL);

  assert_contains (stage_health (trace.harness), "1 device events repeat");
}

static const char *
make_rank (const char *host, const char *device, int start, const char *more)
{
  return test_format (
      "{'ph':'X','cat':'cuda_runtime','name':'launch','pid':%s,'tid':1,'ts':%d,'dur':1,'args':{'correlation':1%s}},"
      "{'ph':'X','cat':'kernel','name':'k','pid':%s,'tid':7,'ts':50,'dur':5,'args':{'correlation':1,'device':0%s}},",
      host, start, more, device, more);
}
/* clang-format on */

static void
test_merged_ranks (void)
{
  static const struct {
    const char *hosts[2], *devices[2], *arguments[2];
    int ranks[2];
  } cases[] = {
    { { "'[TP02] 9'", "'[TP05] 9'" }, { "'[TP02] 0'", "'[TP05] 0'" }, { "", "" }, { 2, 5 } },
    { { "'[TP00-PP01] 9'", "'[TP00-PP00] 9'" },
      { "'[TP00-PP01] 0'", "'[TP00-PP00] 0'" },
      { "", "" },
      { 1, 0 } },
    { { "8", "9" }, { "0", "100" }, { ",'rank':0", ",'rank':1" }, { 0, 1 } },
    /* Only put in a row; the header's rank is all that is known. */
    { { "8", "9" }, { "0", "100" }, { "", "" }, { 3, 3 } },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    const char *events = "";

    for (int j = 0; j < 2; j++)
      events = test_format (
          "%s%s", events,
          make_rank (cases[i].hosts[j], cases[i].devices[j], 10 + j, cases[i].arguments[j]));

    g_auto (Trace) trace = load (events, NULL);
    g_autoptr (ProfpipeDevices) devices = profpipe_devices_new (trace.timeline);
    g_assert_cmpuint (profpipe_devices_list (devices)->len, ==, 2);
    for (guint32 j = 0; j < 2; j++) {
      guint32 track = profpipe_segment_peek_columns (trace.segment)->tracks[2 * j + 1];

      g_assert_cmpuint (source_of (&trace, PROFPIPE_LINK_LAUNCH, 2 * j + 1), ==, 2 * j);
      g_assert_cmpint (profpipe_segment_get_track_origin (trace.segment, track, NULL), ==,
                       cases[i].ranks[j]);
    }
  }

  g_auto (Trace) fused =
      load (test_format ("%s%s", make_rank ("8", "0", 10, ""), make_rank ("9", "0", 11, "")), NULL);
  assert_contains (stage_health (fused.harness), "counts as one device's");
}

static void
test_fields (void)
{
  static const struct {
    guint32 row;
    ProfpipeField field;
    const char *text;
  } cases[] = {
    { 0, PROFPIPE_FIELD_SHAPES, "[[8,16],[]]" },
    { 0, PROFPIPE_FIELD_DATA_TYPES, "bfloat16;Scalar" },
    { 0, PROFPIPE_FIELD_CALL_STACK, "a.py(1): f\nb.py(2): g" },
    { 0, PROFPIPE_FIELD_PHASE, NULL },
    { 1, PROFPIPE_FIELD_MODULE, "Net_0/Linear_1" },
    { 3, PROFPIPE_FIELD_MODULE, "Net_0/ReLU_0" },
    { 4, PROFPIPE_FIELD_PHASE, "prefill" },
    { 5, PROFPIPE_FIELD_PHASE, "backward" },
  };
  /* clang-format off */
  g_auto (Trace) trace = load (
      HOST ("cpu_op", "aten::add", 3, 1, "'Input Dims':[[8, 16], []],'Input type':['c10::BFloat16','Scalar'],"
            "'Call stack':'a.py(1): f;b.py(2): g;'")
      HOST ("python_function", "nn.Module: Linear_1", 2, 3, "")
      HOST ("python_function", "nn.Module: Net_0", 1, 9, "")
      HOST ("python_function", "nn.Module: ReLU_0", 5, 2, "")
      HOST ("user_annotation", "execute_context_1(888)_generation_0(0)", 20, 2, "")
      HOST ("cpu_op", "autograd::engine::evaluate_function: AddBackward0", 30, 2, ""), NULL);
  /* clang-format on */

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_assert_cmpstr (profpipe_segment_get_text (trace.segment, cases[i].row, cases[i].field), ==,
                     cases[i].text);
}

static void
test_device_facts (void)
{
  static const char *const facts[] = { NULL, "304", NULL, "206141652992", "gfx94x" };
  g_auto (Trace) trace = load_file (
      stage_write_json (
          "trace.json",
          "{'deviceProperties':[{'id':0,'name':'','numSms':304,'totalGlobalMem':206141652992,"
          "'computeMajor':9,'computeMinor':4,'warpSize':64}],'traceEvents':"
          "[{'ph':'X','cat':'kernel','name':'k','pid':2,'tid':0,'ts':1,'dur':1}]}"),
      NULL);

  for (guint fact = 0; fact < G_N_ELEMENTS (facts); fact++)
    g_assert_cmpstr (profpipe_segment_get_device_fact (trace.segment, NULL, 2, fact), ==,
                     facts[fact]);
}

void
kineto_add_evidence_tests (void)
{
  g_test_add_func ("/kineto/collective-arguments", test_collective_arguments);
  g_test_add_func ("/kineto/xla", test_xla);
  g_test_add_func ("/kineto/false-claim", test_false_claim);
  g_test_add_func ("/kineto/repeated-work", test_repeated_work);
  g_test_add_func ("/kineto/merged-ranks", test_merged_ranks);
  g_test_add_func ("/kineto/fields", test_fields);
  g_test_add_func ("/kineto/device-facts", test_device_facts);
}
