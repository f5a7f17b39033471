/* SPDX-License-Identifier: Apache-2.0 */
/* Counters, their passes, and the metrics derived from them. */
#include "rocm-test.h"

#define HEADER                                                                                     \
  "Dispatch_Id,Agent_Id,Kernel_Name,VGPR_Count,Counter_Name,Counter_Value,Start_Timestamp,End_"    \
  "Timestamp\n"

static void
test_passes (void)
{
  test_write ("out/pmc_1/node/10_agent_info.csv", AGENT_LIST, -1);
  test_write ("out/pmc_1/node/10_counter_collection.csv",
              HEADER "3,1,a,100,TCC_HIT_sum,10,50,80\n1,1,a,100,TCC_HIT_sum,30,10,20\n"
                     "2,1,b,8,TCC_HIT_sum,7.5e-01,30,35\n"
                     "1,1,a,100,GRBM_GUI_ACTIVE,8000,10,20\n3,1,a,100,GRBM_GUI_ACTIVE,8000,50,80\n",
              -1);
  /* Here the kernels ran in another order. */
  test_write ("out/pmc_2/node/11_counter_collection.csv",
              HEADER
              "1,1,b,8,TCC_MISS_sum,0.25,910,911\n2,1,a,100,TCC_MISS_sum,10,920,921\n"
              "3,1,a,100,TCC_MISS_sum,30,930,931\n2,1,a,100,SQ_ACTIVE_INST_VALU,30400,920,921\n"
              "3,1,a,100,SQ_ACTIVE_INST_VALU,152000,930,931\n",
              -1);

  g_autoptr (ProfpipeHarness) harness = rocm_parse (test_path ("out"), NULL);
  g_assert_cmpstr (rocm_events (harness), ==,
                   "compute a 10+10 @1\ncompute a 50+30 @1\ncompute b 30+5 @1\n");
  assert_cell (harness, "dispatch_counters", 0, "L2CacheHit", "75");
  assert_cell (harness, "dispatch_counters", 1, "L2CacheHit", "75");
  assert_cell (harness, "dispatch_counters", 2, "L2CacheHit", "25");
  /* 8 dies share the cycles, and 304 compute units the instructions. */
  assert_cell (harness, "dispatch_counters", 0, "VALUBusy", "10");
  assert_cell (harness, "dispatch_counters", 1, "VALUBusy", "");
  assert_cell (harness, "dispatch_counters", 0, "MaxWavesPerSimd", "4");
  assert_cell (harness, "kernel_counters", 0, "Calls", "2");
  assert_cell (harness, "kernel_counters", 0, "VALUBusy", "30");
  g_assert_cmpuint (rocm_count_rows (harness, "unit_use"), ==, 1);
  assert_cell (harness, "unit_use", 0, "ratio", "0.4");
  assert_cell (harness, "unit_use", 0, "duration_ns", "40");
  assert_lacks (stage_health (harness), "did not run the same kernels");

  stage_run (harness, "kernel-counters", NULL);
  assert_contains (stage_read (harness, "kernel_counters.csv"), "\r\na,2,40,30,50,");

  test_write ("out/pmc_3/node/12_counter_collection.csv", HEADER "1,1,b,8,SQ_WAVES,1,5,6\n", -1);
  g_autoptr (ProfpipeHarness) uneven = rocm_parse (test_path ("out"), NULL);
  assert_contains (stage_health (uneven), "2 dispatches are missing from one");
}

static void
test_formulas (void)
{
  static const struct {
    const char *isa, *counters, *values, *metric, *expected;
  } cases[] = {
    { "gfx908", "TCC_EA_RDREQ_sum,TCC_EA_RDREQ_32B_sum", "48,32", "FETCH_SIZE", "2" },
    { "gfx906", "TCC_EA_RDREQ,TCC_EA_RDREQ_32B,RDATA1_SIZE", "48,32,1024", "FETCH_SIZE", "3" },
    { "gfx942", "TCC_EA0_RDREQ,TCC_EA0_RDREQ_32B,TCC_BUBBLE", "56,32,8", "FETCH_SIZE", "3" },
    { "gfx942", "TCC_EA0_RDREQ,TCC_EA0_RDREQ_32B", "56,32", "FETCH_SIZE", NULL },
    { "gfx1201", "GL2C_EA_RDREQ_32B,GL2C_EA_RDREQ_64B,GL2C_EA_RDREQ_128B", "32,16,8", "FETCH_SIZE",
      "3" },
    { "gfx950", "TCC_EA0_WRREQ,TCC_EA0_WRREQ_64B", "48,16", "WRITE_SIZE", "2" },
    { "gfx1100", "GL2C_MC_WRREQ,GL2C_EA_WRREQ_64B", "48,16", "WRITE_SIZE", "2" },
    { "gfx1030", "GL2C_HIT[0],GL2C_HIT[1],GL2C_MISS[0]", "1,2,1", "L2CacheHit", "75" },
    { "gfx90a", "TCC_HIT,TCC_MISS", "0,0", "L2CacheHit", NULL },
    { "gfx90a", "TCC_HIT,TCC_MISS,L2CacheHit", "1,1,49.5", "L2CacheHit", "49.5" },
    { "gfx90a", "SQ_THREAD_CYCLES_VALU,SQ_ACTIVE_INST_VALU", "160,10", "VALUUtilization", "25" },
    { "gfx90a", "SQ_INST_CYCLES_SALU,GRBM_GUI_ACTIVE[0],GRBM_GUI_ACTIVE[1]", "50,100,80",
      "SALUBusy", "5" },
    { "gfx90a", "SQ_VALU_MFMA_BUSY_CYCLES,GRBM_GUI_ACTIVE", "1000,100", "MfmaUtil", "25" },
    { "gfx90a", "SQ_WAVE_CYCLES,GRBM_GUI_ACTIVE", "800,100", "OccupancyPercent", "10" },
    { "gfx1100", "SQ_WAVE_CYCLES,GRBM_GUI_ACTIVE", "800,100", "OccupancyPercent", "2.5" },
    { "gfx900", "SQ_LDS_BANK_CONFLICT,GRBM_GUI_ACTIVE", "30,100", "LDSBankConflict", "3" },
    { "gfx1030", "SQC_LDS_BANK_CONFLICT,SQC_LDS_IDX_ACTIVE", "1,8", "LDSBankConflict", "12.5" },
    { "gfx1030", "grbm_count,grbm_gui_active,Notes", "200,100,fine", "GPUBusy", "50" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    test_write ("work/sysinfo.csv", test_format ("gpu_arch,cu_per_gpu\n%s,10\n", cases[i].isa), -1);
    test_write ("work/pmc_perf.csv",
                test_format ("Index,KernelName,%s\n0,k,%s\n", cases[i].counters, cases[i].values),
                -1);

    g_autoptr (ProfpipeHarness) harness = rocm_parse (test_path ("work"), NULL);
    g_test_message ("%s on %s", cases[i].metric, cases[i].isa);
    assert_cell (harness, "kernel_counters", 0, cases[i].metric, cases[i].expected);
    g_assert_false (profpipe_harness_is_damaged (harness));
  }
}

static void
test_compute_units (void)
{
  const char *path = test_write (
      "r.csv", "Index,KernelName,gpu-id,SQ_ACTIVE_INST_VALU,GRBM_GUI_ACTIVE\n0,k,0,600,100\n", -1);
  g_autoptr (ProfpipeHarness) unknown = rocm_parse (path, NULL);
  assert_cell (unknown, "kernel_counters", 0, "VALUBusy", NULL);
  assert_contains (stage_health (unknown), "rocm.compute-units");
  assert_contains (stage_health (unknown), "recorded without times");

  g_autoptr (ProfpipeHarness) given = rocm_parse (path, "compute-units=60");
  assert_cell (given, "kernel_counters", 0, "VALUBusy", "10");

  test_write (
      "r.sysinfo.txt",
      "HSA Agents\nAgent 1\n  Name: CPU\n  Marketing Name: CPU\n  Node: 0\n  Compute Unit: 8\n"
      "Agent 2\n  Name: gfx908\n  Node: 1\n  Device Type: GPU\n  Compute Unit: 120\n",
      -1);
  g_autoptr (ProfpipeHarness) listed = rocm_parse (path, NULL);
  assert_cell (listed, "kernel_counters", 0, "VALUBusy", "5");
}

static void
test_ruined_times (void)
{
  g_autoptr (ProfpipeHarness) harness = rocm_parse (
      test_write ("r.csv",
                  "Index;KernelName;FETCH_SIZE;BeginNs;EndNs\n0;=1+2;1,5;8,1097E+14;8,1097E+14\n",
                  -1),
      NULL);

  g_assert_true (profpipe_harness_is_damaged (harness));
  assert_contains (stage_health (harness), "BeginNs");
  stage_run (harness, "kernel-counters", NULL);
  g_assert_cmpstr (stage_read (harness, "kernel_counters.csv"), ==,
                   "Name,Calls,TotalDurationNs,FETCH_SIZE\r\n'=1+2,1,,1.5\r\n");
}

/* A column of notes loses nothing, but a column of numbers that cannot be read does. */
static void
test_unreadable_columns (void)
{
  for (int is_number = 0; is_number <= 1; is_number++) {
    const char *csv = test_format ("Index,KernelName,SQ_WAVES,Other\n0,k,4,\"%s\"\n",
                                   is_number ? "1,55,6.5.2" : "2nd try");
    g_autoptr (ProfpipeHarness) harness = rocm_parse (test_write ("a.csv", csv, -1), NULL);

    assert_cell (harness, "kernel_counters", 0, "SQ_WAVES", "4");
    assert_contains (stage_health (harness), "column Other has text that is no number");
    g_assert_cmpint (profpipe_harness_is_damaged (harness), ==, is_number);
  }

  g_autoptr (ProfpipeHarness) grouped =
      rocm_parse (test_write ("b.csv", "Index,KernelName,Other\n0,k,\"1,556.5\"\n", -1), NULL);
  assert_cell (grouped, "kernel_counters", 0, "Other", "1556.5");
}

void
rocm_add_counter_tests (void)
{
  g_test_add_func ("/rocm/counters/passes", test_passes);
  g_test_add_func ("/rocm/counters/formulas", test_formulas);
  g_test_add_func ("/rocm/counters/compute-units", test_compute_units);
  g_test_add_func ("/rocm/counters/unreadable-columns", test_unreadable_columns);
  g_test_add_func ("/rocm/counters/ruined-times", test_ruined_times);
}
