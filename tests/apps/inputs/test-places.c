/* SPDX-License-Identifier: Apache-2.0 */
/* Where captures lie, and what lies beside them. */
#include "inputs.h"

#include <grp.h>
#include <unistd.h>

#define NOBODY 65534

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
become_nobody (gpointer unused)
{
  if (setgroups (0, NULL) != 0 || setgid (NOBODY) != 0 || setuid (NOBODY) != 0)
    _exit (EXIT_FAILURE);
}

/* Root owns the captures and another user reads them. Any other user has only file modes to show
 * the same with. Returns FALSE if the test is to be skipped. */
static gboolean
lock_captures (GSpawnChildSetupFunc *setup)
{
  *setup = geteuid () == 0 ? become_nobody : NULL;
  assert_status (inputs_shell (test_format ("chmod -R a+rX,%s-w '别人 的' && mkdir -m 777 '结果 1'",
                                            *setup != NULL ? "go" : "a")),
                 0);
  return test_spawn_after (*setup, (const char *[]){ "sh", "-c",
                                                     "test -r \"$1\" && \"$0\" --inspect msprof",
                                                     test_program (), test_path ("别人 的"), NULL })
             .status == 0;
}

static void
test_read_only_behind_link (void)
{
  GSpawnChildSetupFunc setup = NULL;

  FOR_EACH_SOURCE (source)
    source_write (source, test_format ("别人 的/%s", source->name), &plain_scene);
  assert_status (inputs_shell ("cp -R \"$1\" '别人 的/demo' && ln -s '别人 的' '我 link'"), 0);
  if (!lock_captures (&setup)) {
    g_test_skip ("another user cannot reach the build folder or the scratch folder");
    return;
  }

  const char *before = inputs_shell ("ls -lR --full-time '别人 的'").out;
  TestResult result =
      test_spawn_after (setup, (const char *[]){ "sh", "-c", "cd '结果 1' && \"$0\" '../我 link'/*",
                                                 test_program (), NULL });
  g_assert_cmpstr (inputs_shell ("ls -lR --full-time '别人 的'; chmod -R u+w '别人 的'").out, ==,
                   before);
  assert_status (result, 0);
  g_assert_true (test_exists (test_path ("结果 1"), "demo.profpipe/trace_view.json"));
  FOR_EACH_SOURCE (source) {
    const char *results = test_path (test_format ("结果 1/%s.profpipe", source->name));

    g_assert_cmpuint (test_count (test_read (results, "kernel_stats.csv"), ",1,1500,"), ==, 3);
  }
}

static void
test_no_permission (void)
{
  source_write (&sources[0], "in/closed", &plain_scene);
  source_write (&sources[0], "open", &plain_scene);
  test_write ("in/secret.json", "[]", -1);
  if (inputs_shell ("chmod 0 in/*; mkdir -m 555 locked; cat in/secret.json").status == 0) {
    g_test_skip ("this user can read any file");
    return;
  }

  TestResult file = test_profpipe ("in/secret.json"), folder = test_profpipe ("in");
  TestResult output = test_profpipe ("open", "-o", "locked");
  TestResult beside =
      inputs_shell ("mv open in && \"$0\" in -q -o out; status=$?; chmod 700 in/*; exit $status");
  assert_status (file, 1);
  assert_contains (file.err, "secret.json: Permission denied");
  assert_status (folder, 1);
  assert_contains (folder.err, "in/closed: cannot open the folder: Permission denied");
  assert_contains (folder.err, "in/secret.json: cannot open the file: Permission denied");
  assert_status (output, 1);
  assert_contains (output.err, "/locked/summary.json: cannot write: Permission denied");
  assert_status (beside, 3);
  assert_contains (beside.err, "in/closed: passed over: Permission denied");
}

static void
test_output_is_a_file (void)
{
  test_write ("out", "mine", -1);

  TestResult result = test_profpipe (test_demo_capture (), "-o", "out");
  assert_status (result, 1);
  assert_contains (result.err, "/out: cannot make the result folder");
  g_assert_cmpstr (test_read (test_path ("."), "out"), ==, "mine");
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
  g_test_add_func ("/inputs/places/no-permission", test_no_permission);
  g_test_add_func ("/inputs/places/output-is-a-file", test_output_is_a_file);
  g_test_add_func ("/inputs/places/line-feed-in-path", test_line_feed_in_path);
}
