/* SPDX-License-Identifier: Apache-2.0 */
#include "workload.h"

#define RATING "device_model tflops_per_second bound efficiency"
#define GFX94 ",'computeMajor':9,'computeMinor':4,'warpSize':64,'numSms':304"

/* 2 TFLOP in 4 ms. */
static Workload *
make_product (const char *device)
{
  Workload *workload = workload_new (device);

  workload_enter (workload, "user_annotation", "ProfilerStep#1", "");
  workload_call (workload, "aten::mm", "[[10000,10000],[10000,10000]]", BF16, NULL, 4000);
  workload_leave (workload);
  return workload;
}

static void
test_devices (void)
{
  static const char *const devices[][2] = {
    { MI300X, "MI300X|500|compute|0.7062" },
    { "'name':'','totalGlobalMem':206141652992" GFX94, "MI300X|500|compute|0.7062" },
    { "'name':'','totalGlobalMem':274861129728" GFX94, "MI325X|500|compute|0.5931" },
    { "'name':'AMD Instinct MI300X','numSms':152", "MI300X, 152 of 304 units|500|compute|1.412" },
    { "'name':'NVIDIA H100 80GB HBM3','numSms':132", "H100 SXM|500|compute|0.6289" },
    { "'name':'AMD Instinct MI250X/MI250','numSms':110", "MI250X, one die|500|compute|2.611" },
    { "'name':'Acme 9000','totalGlobalMem':206141652992" GFX94, "|500||" },
    { "'name':'NVIDIA H100 NVL','numSms':132", "|500||" },
    { "'name':''", "|500||" },
    { "'name':'Tesla V100-SXM2-16GB','numSms':80", "V100 SXM2|500||" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (devices); i++) {
    g_autoptr (Workload) workload = make_product (devices[i][0]);
    ProfpipeHarness *harness = workload_analyse (workload, NULL);
    const char *rating = show_table (harness, "operator_stats", RATING);
    g_autoptr (GString) plain = g_string_new (rating);

    g_string_replace (plain, "500.0", "500", 1);
    g_assert_cmpstr (plain->str, ==, test_format ("%s\n", devices[i][1]));
    g_assert_cmpint (strstr (show_member (harness, "not_analysed"), "peak-tflops") != NULL, ==,
                     *rating == '|');
  }
}

static void
test_overrides (void)
{
  g_autoptr (Workload) workload = make_product ("'name':'Acme 9000'");
  const char *file = test_write ("my.peaks",
                                 "[Acme]\nname = Acme \\d+\nbfloat16 = 2000\n"
                                 "reachable-bfloat16 = 1000\nterabytes = 0.2\n",
                                 -1);

  workload_analyse (workload, test_format ("peaks=%s", file));
  assert_table (workload->harness, "operator_stats", "device_model bound efficiency",
                "Acme|memory|0.75\n");
  g_assert_cmpfloat_with_epsilon (
      member_number (workload->harness, "efficiency.steps.0.flop_utilisation") *
          member_number (workload->harness, "efficiency.steps.0.duration_ns"),
      1e6, 1e3);

  assert_table (workload_analyse (workload, "device-model=mi300x"), "operator_stats", "efficiency",
                "0.7062\n");
  stage_run (workload_read (workload), "operators", "peak-tflops=2000", "peak-terabytes=5", NULL);
  assert_table (workload->harness, "operator_stats", "efficiency", "0.25\n");
  stage_fails (workload_read (workload), "operators", "device-model=Z80", PROFPIPE_ERROR_USAGE,
               "[MI300X]");
}

static void
test_bad_files (void)
{
  static const char *const files[][2] = {
    { "[A]\nfloat16 = fast\n", "bad.peaks: [A] float16: \"fast\" is no positive number" },
    { "[A]\nterabytes = -1\n", "[A] terabytes" },
    { "[A]\nfloat17 = 1\n", "[A] float17: there is no such key" },
    { "[A]\ngibibytes = 80\n", "the least and the most" },
    { "[A]\nname = (\n", "[A] name" },
    { "float16 = 1\n", "bad.peaks" },
  };
  g_autoptr (Workload) workload = make_product (MI300X);

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    stage_fails (workload_read (workload), "operators",
                 test_format ("peaks=%s", test_write ("bad.peaks", files[i][0], -1)),
                 PROFPIPE_ERROR_USAGE, files[i][1]);
}

static void
test_short_float (void)
{
  static const char *const kernels[] = { "ampere_sgemm_128x64_nn",
                                         "cutlass_80_tensorop_s1688gemm" };
  g_autoptr (Workload) workload = workload_new ("'name':'NVIDIA A100-SXM4-80GB','numSms':108");

  for (int i = 0; i < 2; i++) {
    workload_enter_call (workload, "aten::mm", "[[3000,3250],[3250,1000]]", "float",
                         test_format ("%d", i));
    workload_launch (workload, kernels[i], 2000 - 750 * i, "");
    workload_leave (workload);
  }
  assert_table (workload_analyse (workload, NULL), "operator_stats", "precision efficiency",
                "float32|0.5\ntfloat32|0.1\n");
}

/* 24 cores at 1,800 MHz, of which the kernel uses 12 for 90 of its 100 microseconds. */
static void
test_ascend_chip (void)
{
  const char *path = write_op_summary (
      "Block Dim,aicore_time(us),aic_total_cycles,cube_utilization(%),Input Shapes,"
      "Input Data Types,Output Shapes,Output Data Types",
      "a,MatMulV2,AI_CORE,100,12,90,1944000,45,'2048,2048;2048,2048',FLOAT16;FLOAT16,'2048,2048',"
      "FLOAT16");
  g_autoptr (ProfpipeHarness) harness = analyse_capture ("msprof", path);

  assert_table (harness, "operator_stats", RATING, "Ascend 910B, 24 cores|171.8|compute|0.4854\n");
}

static void
test_ascend_info (void)
{
  g_autoptr (ProfpipeHarness) harness = NULL;
  const char *table = write_op_summary ("Block Dim", "a,Add,AI_VECTOR_CORE,100,1");
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents (table, &text, NULL, NULL));
  test_write ("PROF_1/mindstudio_profiler_output/op_summary_1.csv", text, -1);
  stage_write_json ("PROF_1/device_0/info.json.0",
                    "{'DeviceInfo':[{'ai_core_num':20,'aiv_num':40,'aic_frequency':'1800'}]}");
  harness = analyse_capture ("msprof", test_path ("PROF_1"));
  assert_table (harness, "operator_stats", "device_model", "Ascend 910B, 20 cores\n");
}

void
add_peak_tests (void)
{
  g_test_add_func ("/operators/peaks/devices", test_devices);
  g_test_add_func ("/operators/peaks/overrides", test_overrides);
  g_test_add_func ("/operators/peaks/bad-files", test_bad_files);
  g_test_add_func ("/operators/peaks/short-float", test_short_float);
  g_test_add_func ("/operators/peaks/ascend-chip", test_ascend_chip);
  g_test_add_func ("/operators/peaks/ascend-info", test_ascend_info);
}
