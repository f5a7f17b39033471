/* SPDX-License-Identifier: Apache-2.0 */
#include "workload.h"

#define SQUARES "[[4096,4096],[4096,4096]]" /* 194 microseconds at the reachable peak */

#define assert_gain(harness, least, most)                                                          \
  g_assert_cmpfloat_with_epsilon (member_number (harness, "findings.0.recoverable_ns") / 1000,     \
                                  ((least) + (most)) / 2.0, ((most) - (least)) / 2.0)

static void
test_inefficient (void)
{
  static const struct {
    const char *device, *shapes;
    gint64 duration;
    const char *ids;
  } cases[] = {
    { MI300X, SQUARES, 2000, "inefficient-operator" },
    { MI300X, SQUARES, 277, "" },
    { MI300X, "[[8,8],[8,8]]", 30, "" },
    { "'name':'Acme 9000'", SQUARES, 2000, "" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Workload) workload = workload_new (cases[i].device);

    for (int call = 0; call < 100; call++)
      workload_call (workload, "aten::mm", cases[i].shapes, BF16, NULL, cases[i].duration);
    g_assert_cmpstr (show_findings (workload_analyse (workload, NULL)), ==, cases[i].ids);
    if (i > 0)
      continue;
    assert_member (workload->harness, "findings.0.evidence.operator", "aten::mm");
    assert_member (workload->harness, "findings.0.evidence.shapes", SQUARES);
    assert_gain (workload->harness, 160000, 160400);
  }
}

/* A product beside a collective is not to blame, and one beside other compute gains nothing. */
static void
test_shared_device (void)
{
  static const char *const neighbours[] = { "ncclDevKernel_Generic", "other_work" };

  for (gsize i = 0; i < G_N_ELEMENTS (neighbours); i++) {
    g_autoptr (Workload) workload = workload_new (MI300X);

    workload_call (workload, "aten::mm", SQUARES, BF16, NULL, 20000);
    workload->stream++;
    workload->device_time -= 20000;
    workload_launch (workload, neighbours[i], 20000, "");
    g_assert_cmpstr (show_findings (workload_analyse (workload, NULL)), ==, "");
  }
}

/* No operator is needed, so the kernels of a graph are judged too. */
static void
test_full_precision (void)
{
  static const struct {
    const char *kernel;
    gint64 duration, rest;
    const char *ids;
  } cases[] = {
    { "ampere_sgemm_128x64_tn", 600, 400, "underused-hardware" },
    { "ampere_sgemm_128x64_tn", 200, 800, "" },
    { "ampere_sgemm_128x64_tn", 30, 1, "" },
    { "cutlass_80_tensorop_s1688gemm", 600, 400, "" },
    { "maxwell_sgemm_128x64_tn", 600, 400, "" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Workload) workload = workload_new ("'name':'Acme 9000'");

    for (int call = 0; call < 100; call++) {
      workload_launch (workload, cases[i].kernel, cases[i].duration, "");
      workload_launch (workload, "rest", cases[i].rest, "");
    }
    g_assert_cmpstr (show_findings (workload_analyse (workload, NULL)), ==, cases[i].ids);
    if (i > 0)
      continue;
    assert_member (workload->harness, "findings.0.evidence.unit", "precision");
    assert_gain (workload->harness, 29999, 30001);
  }
}

/* Only holes in the numbers of both operators and launches show that work was taken out. */
static void
test_thinned (void)
{
  for (int holes = 0; holes < 4; holes++) {
    g_autoptr (Workload) workload = workload_new (MI300X);

    for (int call = 0; call < 200; call++) {
      workload_enter (workload, "cpu_op", "aten::add",
                      test_format ("'Ev Idx':%d", call * (holes & 1 ? 100 : 1)));
      workload->n_launches += holes & 2 ? 100 : 0;
      workload_launch (workload, "add", 100, "");
      workload_leave (workload);
      workload->device_time += 5000;
    }
    stage_run (workload_read (workload), "analysis", NULL);
    g_assert_cmpstr (show_findings (workload->harness), ==,
                     holes == 3 ? "device-idle" : "device-stalls");
  }
}

static void
add_attention (Workload *workload, const char *softmax, int keys)
{
  const char *scores = test_format ("[16,%d,%d]", keys, keys);

  workload_call (workload, "aten::bmm", test_format ("[[16,%d,64],[16,64,%d]]", keys, keys), BF16,
                 NULL, 1000);
  workload_call (workload, "aten::copy_", test_format ("[%s,%s]", scores, scores), BF16, NULL,
                 1000);
  workload_call (workload, softmax, test_format ("[%s,[],[]]", scores), BF16, NULL, 2000);
  workload_call (workload, "aten::bmm", test_format ("[%s,[16,%d,64]]", scores, keys), BF16, NULL,
                 1000);
}

static void
test_attention (void)
{
  g_autoptr (Workload) workload = workload_new (MI300X);
  g_autoptr (Workload) unknown = workload_new ("'name':'Acme 9000'");

  /* Its poor products and its cast are not claimed again. */
  add_attention (workload, "aten::_softmax", 4096);
  workload_call (workload, "aten::mm", SQUARES, BF16, NULL, 277);
  g_assert_cmpstr (show_findings (workload_analyse (workload, NULL)), ==, "unfused-attention");
  assert_member (workload->harness, "findings.0.evidence.operator", "aten::_softmax");
  assert_member (workload->harness, "findings.0.evidence.kernel_ns", "5000000");
  assert_gain (workload->harness, 4670, 4680);

  add_attention (unknown, "aten::_softmax", 4096);
  assert_gain (workload_analyse (unknown, NULL), 2999, 3001);
}

static void
test_attention_by_name (void)
{
  static const char *const softmaxes[] = { "cunn_SoftMaxForward", "cunn_LogSoftMaxForward" };

  for (gsize i = 0; i < G_N_ELEMENTS (softmaxes); i++) {
    g_autoptr (Workload) workload = workload_new (MI300X);

    workload_launch (workload, "Cijk_Ailk", 1000, "");
    workload_launch (workload, softmaxes[i], 2000, "");
    workload_launch (workload, "Cijk_Ailk", 1000, "");
    g_assert_cmpstr (show_findings (workload_analyse (workload, NULL)), ==,
                     i == 0 ? "unfused-attention" : "");
  }
}

static void
test_no_attention (void)
{
  g_autoptr (Workload) workload = workload_new (MI300X);

  add_attention (workload, "aten::_log_softmax", 4096);
  add_attention (workload, "aten::_softmax", 8);
  workload_call (workload, "aten::mm", SQUARES, BF16, NULL, 277);
  workload_call (workload, "aten::_softmax", "[[4096,4096],[],[]]", BF16, NULL, 2000);
  workload_call (workload, "aten::mm", SQUARES, BF16, NULL, 277);
  assert_lacks (show_findings (workload_analyse (workload, NULL)), "unfused-attention");
}

static void
test_layout_advice (void)
{
  static const struct {
    const char *operator_name, *types, *kernel, *advice;
  } cases[] = {
    { "aten::convolution", BF16, "transpose_NCHW2CNHW", "channels-last" },
    { "aten::copy_", "float;" BF16, "direct_copy", "changes types" },
    { "aten::copy_", BF16, "direct_copy", "contiguous" },
    { "npu::format_cast", BF16, "TransData", "allow_internal_format" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Workload) workload = workload_new ("'name':'Acme 9000'");

    workload_enter_call (workload, cases[i].operator_name, "[[8,8],[8,8]]", cases[i].types, NULL);
    workload_launch (workload, cases[i].kernel, 2000, "");
    workload_leave (workload);
    workload_launch (workload, "gemm", 4000, "");
    assert_contains (show_member (workload_analyse (workload, NULL), "findings.0.advice"),
                     cases[i].advice);
  }
}

static void
test_even_durations (void)
{
  for (int spread = 0; spread <= 1; spread++) {
    g_autoptr (Workload) workload = workload_new (MI300X);

    for (int i = 0; i < 12; i++)
      workload_launch (workload, test_format ("%s%d", i < 4 ? "transpose" : "gemm", i),
                       1000 + spread * i, "");
    g_assert_cmpstr (show_findings (workload_analyse (workload, NULL)), ==,
                     spread ? "layout-conversion" : "");
  }
}

static void
test_layout (void)
{
  static const struct {
    gint64 conversion, rest;
    const char *ids;
  } cases[] = { { 40, 160, "layout-conversion" }, { 40, 760, "" }, { 4, 16, "" }, { 40, 1, "" } };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Workload) workload = workload_new (MI300X);

    for (int call = 0; call < 200; call++) {
      workload_enter (workload, "cpu_op", "aten::convolution", "");
      workload_launch (workload, "batched_transpose_16x32_half", cases[i].conversion, "");
      workload_launch (workload, "igemm_fwd", cases[i].rest, "");
      workload_leave (workload);
    }
    g_assert_cmpstr (show_findings (workload_analyse (workload, NULL)), ==, cases[i].ids);
    if (i > 0)
      continue;
    assert_member (workload->harness, "findings.0.evidence.kernel", "batched_transpose_16x32_half");
    assert_gain (workload->harness, 5599, 5601);
  }
}

static void
test_each_device (void)
{
  g_autoptr (Workload) workload = workload_new (MI300X);

  workload_call (workload, "aten::mm", SQUARES, BF16, NULL, 3000);
  g_string_replace (workload->events, "'pid':0,'tid':1,'args':{'device':0",
                    "'pid':1,'tid':1,'args':{'device':1", 0);
  workload_call (workload, "aten::mm", SQUARES, BF16, NULL, 2000);
  g_assert_cmpstr (show_findings (workload_analyse (workload, NULL)), ==,
                   "inefficient-operator inefficient-operator");
  assert_member (workload->harness, "findings.0.evidence.device", "1");
  assert_member (workload->harness, "findings.1.evidence.device", "0");
}

void
add_finding_tests (void)
{
  g_test_add_func ("/operators/findings/inefficient", test_inefficient);
  g_test_add_func ("/operators/findings/shared-device", test_shared_device);
  g_test_add_func ("/operators/findings/full-precision", test_full_precision);
  g_test_add_func ("/operators/findings/thinned", test_thinned);
  g_test_add_func ("/operators/findings/attention", test_attention);
  g_test_add_func ("/operators/findings/attention-by-name", test_attention_by_name);
  g_test_add_func ("/operators/findings/no-attention", test_no_attention);
  g_test_add_func ("/operators/findings/layout", test_layout);
  g_test_add_func ("/operators/findings/layout-advice", test_layout_advice);
  g_test_add_func ("/operators/findings/even-durations", test_even_durations);
  g_test_add_func ("/operators/findings/each-device", test_each_device);
}
