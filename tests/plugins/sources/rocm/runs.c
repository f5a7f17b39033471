/* SPDX-License-Identifier: Apache-2.0 */
/* Files of several runs under one prefix, emptied files, and rocprof's own totals. */
#include "rocm-test.h"

#define KERNELS                                                                                    \
  KERNEL_HEADER "K,1,1,1,k,5,100000000030,100000000040,1\nK,1,1,2,j,6,100000000050,100000000070,"  \
                "1\n"
#define STATISTICS "Name,Calls,TotalDurationNs\n"

static void
test_mixtures (void)
{
  static const struct {
    const char *name, *text;
    gboolean is_foreign;
  } cases[] = {
    /* The kernels' ids, ten seconds before and after them. */
    { "hip_api_trace.csv", CALL_HEADER "HIP,f,7,7,5,90000000000,90000000010\n", TRUE },
    { "hip_api_trace.csv", CALL_HEADER "HIP,f,7,7,5,110000000000,110000000010\n", TRUE },
    { "hip_api_trace.csv", CALL_HEADER "HIP,f,7,7,5,99990000000,99990000010\n", FALSE },
    /* A program may copy long before it computes, but not for days. */
    { "memory_copy_trace.csv", "Direction,Correlation_Id,Start_Timestamp,End_Timestamp\nD,1,5,9\n",
      FALSE },
    { "memory_copy_trace.csv",
      "Direction,Correlation_Id,Start_Timestamp,End_Timestamp\nD,9,900000000000000,"
      "900000000000001\n",
      TRUE },
    { "counter_collection.csv",
      "Kernel_Name,Counter_Name,Counter_Value,Start_Timestamp,End_Timestamp\nk,C,1,100500000030,"
      "100500000040\n",
      TRUE },
    { "counter_collection.csv",
      "Kernel_Name,Counter_Name,Counter_Value,Start_Timestamp,End_Timestamp\nk,C,1,100000000030,"
      "100000000040\n",
      FALSE },
    { "results.json",
      "{'rocprofiler-sdk-tool':[{'kernel_symbols':[{'kernel_name':'k'}],'buffer_records':{'kernel_"
      "dispatch':"
      "[{'start_timestamp':30,'end_timestamp':40,'dispatch_info':{'kernel_id':0}}]}}]}",
      TRUE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    const char *kernels = test_write (test_format ("%zu/out_kernel_trace.csv", i), KERNELS, -1);
    stage_write_json (test_format ("%zu/out_%s", i, cases[i].name), cases[i].text);
    g_autoptr (ProfpipeHarness) folder =
        profpipe_harness_new (NULL, test_path (test_format ("%zu", i)));

    if (!cases[i].is_foreign) {
      stage_run (folder, "rocm", NULL);
      assert_lacks (stage_health (folder), "another run");
      continue;
    }
    stage_fails (folder, "rocm", NULL, PROFPIPE_ERROR_FORMAT, "Name one of the two files");
    g_assert_cmpstr (rocm_events_of (kernels), ==,
                     "compute j 100000000050+20 @1\ncompute k 100000000030+10 @1\n");
  }
}

static void
test_emptied_files (void)
{
  static const struct {
    const char *whole, *emptied, *text;
    gssize length;
  } cases[] = {
    { "out_kernel_trace.csv", "out_agent_info.csv", "", 0 },
    { "out_kernel_trace.csv", "out_results.db", "\0\0\0\0", 4 },
    { "out_kernel_trace.csv", "out_counter_collection.csv",
      "Kernel_Name,Counter_Name,Counter_Value\n", -1 },
    { "results.csv", "results.json", "\n", 1 },
    { "results.csv", "results.sysinfo.txt", "", 0 },
    { "timestamps.csv", "pmc_perf.csv", "", 0 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    const char *file = test_write (test_format ("%zu/%s", i, cases[i].whole), KERNELS, -1);
    const char *captures[] = { file, test_path (test_format ("%zu", i)) };

    test_write (test_format ("%zu/notes.csv", i), "", 0);
    g_assert_cmpuint (test_count (rocm_events_of (captures[1]), "compute"), ==, 2);
    test_write (test_format ("%zu/%s", i, cases[i].emptied), cases[i].text, cases[i].length);
    for (gsize j = 0; j < G_N_ELEMENTS (captures); j++) {
      g_autoptr (ProfpipeHarness) harness = rocm_parse (captures[j], NULL);

      assert_contains (stage_health (harness), cases[i].emptied);
      g_assert_true (profpipe_harness_is_damaged (harness));
    }
  }
}

static void
test_vendor_totals (void)
{
  static const struct {
    const char *rows, *word;
    gboolean is_damage;
  } cases[] = {
    { "k,1,10\nj,1,20\n", NULL, FALSE },
    { "k,3,35\nj,1,20\n", "counts 4 kernels of 55 ns, and the trace holds 2 of 30 ns", TRUE },
    { "k,1,11\nj,1,20\n", "may be of another run", FALSE },
    { "k,1,many\n", "not checked", FALSE },
  };

  test_write ("run/out_kernel_trace.csv", KERNELS, -1);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    test_write ("run/out_kernel_stats.csv", test_format (STATISTICS "%s", cases[i].rows), -1);
    g_autoptr (ProfpipeHarness) harness = rocm_parse (test_path ("run"), NULL);

    if (cases[i].word != NULL)
      assert_contains (stage_health (harness), cases[i].word);
    else
      assert_lacks (stage_health (harness), "stats");
    g_assert_cmpint (profpipe_harness_is_damaged (harness), ==, cases[i].is_damage);
  }
}

static void
test_start_before_dispatch (void)
{
  g_autoptr (ProfpipeHarness) harness =
      rocm_parse (test_write ("results.csv",
                              "Index,KernelName,gpu-id,DispatchNs,BeginNs,EndNs\n"
                              "0,a,0,9000000000,5,15\n1,b,0,9000000020,5,9000000025\n"
                              "2,c,0,9000000040,9000000030,9000000035\n",
                              -1),
                  NULL);

  g_assert_cmpstr (
      rocm_events (harness), ==,
      "compute a 9000000000+10 @0\ncompute b 9000000020+5 @0\ncompute c 9000000030+5 @0\n");
  assert_contains (stage_health (harness), "2 kernels have an impossible start");
}

void
rocm_add_run_tests (void)
{
  g_test_add_func ("/rocm/runs/mixtures", test_mixtures);
  g_test_add_func ("/rocm/runs/emptied-files", test_emptied_files);
  g_test_add_func ("/rocm/runs/vendor-totals", test_vendor_totals);
  g_test_add_func ("/rocm/runs/start-before-dispatch", test_start_before_dispatch);
}
