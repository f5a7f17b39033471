/* SPDX-License-Identifier: Apache-2.0 */
/* Which files make one capture. */
#include "rocm-test.h"

#define KERNELS KERNEL_HEADER "K,1,1,1,k,1,30,40,1\n"
#define CALLS CALL_HEADER "HIP_RUNTIME_API,hipLaunchKernel,7,7,1,10,20\n"
#define BOTH "compute k 30+10 @1 <hipLaunchKernel\nruntime hipLaunchKernel 10+10\n"

/* The names of the captures in a folder. */
static const char *
find_captures (const char *folder)
{
  g_autoptr (ProfpipeRegistry) registry = profpipe_registry_new ();
  g_auto (GStrv) paths = profpipe_registry_find_captures (registry, test_path (folder), NULL);
  const char *names = "";

  for (char **path = paths; path != NULL && *path != NULL; path++)
    names = test_format ("%s%s ", names, strrchr (*path, '/') + 1);
  return names;
}

static void
test_several_processes (void)
{
  const char *kernels = test_write ("host/rank3_kernel_trace.csv", KERNELS, -1);
  const char *calls = test_write ("host/rank3_hip_api_trace.csv", CALLS, -1);
  g_assert_cmpstr (find_captures ("host"), ==, "host ");

  test_write ("host/rank4_hip_api_trace.csv", CALLS, -1);
  test_write ("host/rank5_agent_info.csv", AGENT_LIST, -1);
  g_assert_cmpstr (find_captures ("host"), ==, "rank3_kernel_trace.csv rank4_hip_api_trace.csv ");
  g_assert_cmpstr (rocm_events_of (kernels), ==, BOTH);
  g_assert_cmpstr (find_captures ("host/rank3_hip_api_trace.csv"), ==, "rank3_hip_api_trace.csv ");
  g_assert_cmpstr (rocm_events_of (calls), ==, "runtime hipLaunchKernel 10+10\n");

  g_autoptr (ProfpipeHarness) one = rocm_parse (kernels, NULL);
  g_assert_cmpstr (profpipe_segment_get_attribute (rocm_segment (one), "rank"), ==, "3");
  g_autoptr (ProfpipeHarness) all = profpipe_harness_new (NULL, test_path ("host"));
  stage_fails (all, "rocm", NULL, PROFPIPE_ERROR_FORMAT, "more than one capture");
}

static void
test_foreign_trace (void)
{
  test_write ("both/1_kernel_trace.csv", KERNELS, -1);
  stage_write_json ("both/torch.json",
                    "{'traceEvents':[{'ph':'X','name':'a','pid':1,'tid':1,'ts':1,'dur':1}]}");
  g_assert_cmpstr (find_captures ("both"), ==, "1_kernel_trace.csv torch.json ");
}

static void
test_renamed_files (void)
{
  test_write ("run/kernels", KERNELS, -1);
  test_write ("run/launch calls.csv", CALLS, -1);
  g_assert_cmpstr (rocm_events_of (test_path ("run")), ==, BOTH);

  test_write ("run/more.csv", KERNELS, -1);
  g_assert_cmpstr (find_captures ("run"), ==, "kernels launch calls.csv more.csv ");
}

static void
test_one_form_of_a_run (void)
{
  test_write ("run/1_kernel_trace.csv", KERNELS, -1);
  stage_write_json (
      "run/1_results.json",
      "{'rocprofiler-sdk-tool':[{'kernel_symbols':[{'kernel_name':'k'}],'buffer_records':"
      "{'kernel_dispatch':[{'start_timestamp':30,'end_timestamp':40,'dispatch_info':{'kernel_id':0}"
      "}]}}]}");
  g_assert_cmpuint (test_count (rocm_events_of (test_path ("run")), "compute k 30+10"), ==, 1);
}

static void
test_empty_sibling (void)
{
  test_write ("run/1_kernel_trace.csv", KERNELS, -1);
  test_write ("run/1_hip_api_trace.csv", "", -1);

  g_autoptr (ProfpipeHarness) harness = rocm_parse (test_path ("run"), NULL);
  g_assert_true (profpipe_harness_is_damaged (harness));
  assert_contains (stage_health (harness), "1_hip_api_trace.csv");
  g_assert_cmpstr (rocm_events (harness), ==, "compute k 30+10 @1\n");
}

static void
test_refusals (void)
{
  static const char *const cases[][3] = {
    { "a/1_agent_info.csv", AGENT_LIST, "only lists the agents" },
    { "b/results.stats.csv", "Name,Calls,TotalDurationNs\nk,1,5\n", "totals without events" },
    { "c/results.json", ",{\"ph\":\"M\",\"pid\":6}\n", "fragment" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *folder = g_path_get_dirname (test_write (cases[i][0], cases[i][1], -1));
    TestResult result = test_profpipe (folder, "-o", "out");

    assert_status (result, 1);
    assert_contains (result.err, cases[i][2]);
    assert_contains (result.err, "looked for a kernel");
  }
}

static void
test_next_form (void)
{
  static const char *const leftovers[] = { "{'rocprofiler-sdk-tool':[{'agents':[", "" };

  test_write ("run/1_kernel_trace.csv", KERNELS, -1);
  test_write ("run/1_hip_api_trace.csv", CALLS, -1);
  for (gsize i = 0; i < G_N_ELEMENTS (leftovers); i++) {
    stage_write_json ("run/1_results.json", leftovers[i]);

    g_autoptr (ProfpipeHarness) harness = rocm_parse (test_path ("run"), NULL);
    g_assert_cmpstr (rocm_events (harness), ==, BOTH);
    g_assert_true (profpipe_harness_is_damaged (harness));
    g_assert_cmpuint (test_count (stage_health (harness), "1_results.json"), ==, 1);
  }
}

static void
test_unread_files (void)
{
  test_write ("run/a.csv", KERNELS, -1);
  test_write ("run/a_kernel_trace.csv", KERNELS, -1);
  test_write ("run/a_hip_api_trace.csv", "Function,Correlation_Id\nhipFree,1\n", -1);

  g_autoptr (ProfpipeHarness) harness = rocm_parse (test_path ("run"), NULL);
  g_assert_cmpstr (rocm_events (harness), ==, "compute k 30+10 @1\n");
  assert_contains (stage_health (harness), "a_kernel_trace.csv\",\"problem\":\"it is not read");
  assert_contains (stage_health (harness), "a_hip_api_trace.csv\",\"problem\":\"HSA_STATUS_ERROR");
}

void
rocm_add_layout_tests (void)
{
  g_test_add_func ("/rocm/layout/several-processes", test_several_processes);
  g_test_add_func ("/rocm/layout/foreign-trace", test_foreign_trace);
  g_test_add_func ("/rocm/layout/renamed-files", test_renamed_files);
  g_test_add_func ("/rocm/layout/one-form-of-a-run", test_one_form_of_a_run);
  g_test_add_func ("/rocm/layout/empty-sibling", test_empty_sibling);
  g_test_add_func ("/rocm/layout/next-form", test_next_form);
  g_test_add_func ("/rocm/layout/unread-files", test_unread_files);
  g_test_add_func ("/rocm/layout/refusals", test_refusals);
}
