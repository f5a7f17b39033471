/* SPDX-License-Identifier: Apache-2.0 */
#include "workload.h"

#define PIPES "aic_mac_ratio,aic_mte2_ratio,aiv_vec_ratio,aiv_scalar_ratio,aiv_mte2_ratio"
#define ARITHMETIC "aiv_vec_fp32_ratio,aiv_vec_fp16_ratio"
#define CONFLICTS "aiv_vec_bankgroup_cflt_ratio,aiv_vec_bank_cflt_ratio"
#define KERNEL "k,K,AI_VECTOR_CORE,10000,"

static void
test_counters (void)
{
  /* The columns, the row, the finding's unit, its microseconds, and the busiest unit's ratio. */
  static const struct {
    const char *columns, *row, *unit;
    double gain, ratio;
  } cases[] = {
    { PIPES, KERNEL "0,0,0,1,0", "scalar", 9500, 1 },
    { PIPES, "k,K,AI_VECTOR_CORE,100,0,0,0,1,0", "scalar", 95, 1 },
    { PIPES, KERNEL "0,0,0.45,0.9,0.4", "", 0, 0.9 },
    { PIPES, KERNEL "0,0,0.5,0.9,0.25", "scalar", 1500, 0.9 },
    { PIPES, KERNEL "0,0,0.1,0.1,0.93", "", 0, 0.93 },
    { PIPES, KERNEL "0.2,0.1,0,0,0", "none", 3750, 0.2 },
    { ARITHMETIC, KERNEL "0.1,0.05", "", 0, 0.15 },
    { CONFLICTS, KERNEL "0.25,0.25", "bank-conflict", 2500, 0.5 },
    { CONFLICTS, KERNEL "0.05,0.05", "", 0, 0.1 },
    { "aiv_write_cache_hit,aiv_r0_read_cache_miss_allocate", KERNEL "30,10", "", 0, 0.25 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (ProfpipeHarness) harness =
        analyse_capture ("msprof", write_op_summary (cases[i].columns, cases[i].row));

    g_assert_cmpstr (show_findings (harness), ==, cases[i].gain > 0 ? "underused-hardware" : "");
    assert_member (harness, "findings.0.evidence.unit", cases[i].unit);
    g_assert_cmpfloat_with_epsilon (member_number (harness, "findings.0.recoverable_ns") / 1000,
                                    cases[i].gain, 1);
    g_assert_cmpfloat_with_epsilon (member_number (harness, "hardware.top.0.ratio"), cases[i].ratio,
                                    1e-6);
  }
}

static void
test_tiny_kernels (void)
{
  g_autoptr (GString) rows = g_string_new (NULL);

  for (int i = 0; i < 500; i++)
    g_string_append (rows, "\nk,K,AI_VECTOR_CORE,5,0,0,0.01,0.9,0.01");

  g_autoptr (ProfpipeHarness) harness =
      analyse_capture ("msprof", write_op_summary (PIPES, rows->str + 1));
  g_assert_cmpstr (show_findings (harness), ==, "");
}

static void
test_summary (void)
{
  const char *path = write_op_summary (PIPES, "Poor,A,AI_CORE,60000,0.2,0.1,0,0,0\n"
                                              "Good,B,AI_VECTOR_CORE,30000,0,0,0.5,0,0.45\n"
                                              "Index,C,AI_CPU,10000,0,0,0,0,0");
  g_autoptr (ProfpipeHarness) harness = analyse_capture ("msprof", path);

  g_assert_cmpstr (show_findings (harness), ==, "underused-hardware cpu-fallback");
  assert_member (harness, "findings.1.evidence.kernel", "Index");
  assert_member (harness, "hardware.top.0.unit", "matrix");
  assert_member (harness, "hardware.top.0.headroom_ns", "45000000");
  assert_member (harness, "hardware.top.2.bound", "true");
  assert_member (harness, "hardware.fallback_ns", "10000000");
}

static void
add_table (Workload *workload, const char *name, const char *text)
{
  g_autoptr (ProfpipeTable) table = profpipe_table_new_known (name);
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  for (char **line = lines; *line != NULL; line++) {
    g_auto (GStrv) cells = g_strsplit (*line, ",", -1);
    profpipe_table_add_row (table, (const char *const *) cells);
  }
  profpipe_context_add (profpipe_harness_get_context (workload_read (workload)),
                        PROFPIPE_PRODUCT_TABLES, table);
  stage_run (workload->harness, "operators", NULL);
}

static void
test_divergence (void)
{
  g_autoptr (Workload) workload = workload_new (MI300X);

  workload_launch (workload, "k", 10000, "");
  add_table (workload, PROFPIPE_TABLE_UNIT_USE,
             "k,,1,10000000,vector,0.8\nk,,1,10000000,divergence,0.75\nbroken,,0,1,matrix,");
  assert_member (workload->harness, "findings.0.evidence.unit", "divergence");
  assert_member (workload->harness, "hardware.top.0.unit", "vector");
}

static void
test_blocks (void)
{
  for (int blocks = 2; blocks <= 200; blocks *= 100) {
    g_autoptr (Workload) workload = workload_new ("'name':'Acme 9000','numSms':80");

    workload_launch (workload, "k", 10000,
                     test_format (",'grid':[%d,2,1],'blocks per SM':0.1", blocks));
    assert_member (workload_analyse (workload, NULL), "findings.0.evidence.unit",
                   blocks == 2 ? "blocks" : "");
    if (blocks == 2)
      assert_contains (show_member (workload->harness, "findings.0.title"), "4 of the 80 cores");
  }
}

static void
test_clock (void)
{
  g_autoptr (Workload) workload = workload_new (MI300X);

  for (int i = 0; i < 10; i++)
    workload_launch (workload, "gemm", 1000, "");
  add_table (workload, PROFPIPE_TABLE_CLOCK_SAMPLES, "0,1006000000,900000000\n0,0,1800000000");
  assert_member (workload->harness, "findings.0.evidence.unit", "clock");
  assert_member (workload->harness, "findings.0.recoverable_ns", "2500000");

  /* A device that rests before and after its work is not throttled. */
  add_table (workload, PROFPIPE_TABLE_CLOCK_SAMPLES,
             "0,0,800000000\n0,1001000000,1800000000\n0,1011000000,800000000\n1,5,100");
  g_assert_cmpstr (show_findings (workload->harness), ==, "");

  /* Nor is one whose clock is low for a single kernel. */
  add_table (workload, PROFPIPE_TABLE_CLOCK_SAMPLES,
             "0,0,1800000000\n0,1006000000,800000000\n0,1007000000,1800000000");
  g_assert_cmpstr (show_findings (workload->harness), ==, "");
}

void
add_hardware_tests (void)
{
  g_test_add_func ("/operators/hardware/counters", test_counters);
  g_test_add_func ("/operators/hardware/tiny-kernels", test_tiny_kernels);
  g_test_add_func ("/operators/hardware/summary", test_summary);
  g_test_add_func ("/operators/hardware/divergence", test_divergence);
  g_test_add_func ("/operators/hardware/blocks", test_blocks);
  g_test_add_func ("/operators/hardware/clock", test_clock);
}
