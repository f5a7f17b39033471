/* SPDX-License-Identifier: Apache-2.0 */
/* Where captures lie, and what lies beside them. */
#include "inputs.h"

static void
test_only_agents (void)
{
  test_write ("in/1_agent_info.csv",
              "\"Node_Id\",\"Logical_Node_Id\",\"Agent_Type\",\"Name\"\n1,1,\"GPU\",\"gfx90a\"\n",
              -1);
  TestResult result = test_profpipe ("in", "-o", "out");

  assert_status (result, 1);
  assert_contains (result.err, "it only lists the agents");
  assert_contains (result.err, "looked for a kernel");
}

static void
test_unrelated_traces (void)
{
  FOR_EACH_SOURCE (source)
    if (g_str_has_prefix (source->name, "v3-csv") || g_str_equal (source->name, "kineto"))
      source_write (source, "in", &plain_scene);
  TestResult result = test_profpipe ("in", "-o", "both", "--hooks", "kernel-stats");
  assert_status (result, 0);
  assert_contains (result.out, "2 captures: 2 done");

  /* An export makes the folder itself the capture. */
  source_write (&sources[0], "in", &plain_scene);
  result = test_profpipe ("in", "-o", "out");
  assert_status (result, 0);
  assert_contains (result.out, "also holds 1_kernel_trace.csv, kineto");
  assert_contains (test_read (test_path ("out"), "summary.json"), "also holds");

  result = inputs_shell ("\"$0\" \"$1\" -o demo --hooks module-memory");
  assert_status (result, 0);
  assert_lacks (test_read (test_path ("demo"), "summary.json"), "also holds");
}

static void
test_read_only_behind_link (void)
{
  FOR_EACH_SOURCE (source)
    source_write (source, test_format ("别人 的/%s", source->name), &plain_scene);

  TestResult result = inputs_shell (
      "chmod -R a-w '别人 的' && ln -s '别人 的' '我 link' && mkdir '结果 1' && cd '结果 1' && "
      "ls -lR '../别人 的' >../before && \"$0\" '../我 link'/* --hooks kernel-stats; status=$?; "
      "ls -lR '../别人 的' >../after; chmod -R u+w ..; exit $status");
  assert_status (result, 0);
  g_assert_cmpstr (test_read (test_path ("."), "after"), ==, test_read (test_path ("."), "before"));
  FOR_EACH_SOURCE (source) {
    const char *results = test_path (test_format ("结果 1/%s.profpipe", source->name));

    g_assert_cmpuint (test_count (test_read (results, "kernel_stats.csv"), ",1,1500,"), ==, 3);
  }
}

static void
test_line_feed_in_path (void)
{
  source_write (&sources[0], "a\nb/in", &plain_scene);
  test_write ("a\nb/p.ini",
              "[pipeline]\ninput = in\noutput = out\nflows = a\n[flow a]\nparsers = msprof\n"
              "[parser msprof]\nhooks = trace-view\n",
              -1);
  TestResult result = test_profpipe ("--pipeline", "a\nb/p.ini");
  assert_status (result, 0);
  assert_contains (test_read (test_path ("a\nb/out"), "trace_view.json"), "\"k2\"");
}

void
inputs_add_place_tests (void)
{
  g_test_add_func ("/inputs/places/only-agents", test_only_agents);
  g_test_add_func ("/inputs/places/unrelated-traces", test_unrelated_traces);
  g_test_add_func ("/inputs/places/read-only-behind-link", test_read_only_behind_link);
  g_test_add_func ("/inputs/places/line-feed-in-path", test_line_feed_in_path);
}
