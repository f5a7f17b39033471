/* SPDX-License-Identifier: Apache-2.0 */
#include "cli.h"

#include <sys/stat.h>
#include <unistd.h>

/* The stock pipeline from end to end, on a copy of the demo capture. */

static int
shell (const char *script, const char *argument)
{
  return test_spawn ((const char *[]){ "sh", "-c", script, argument, NULL }).status;
}

static const char *
copy_demo (void)
{
  g_assert_cmpint (shell ("cp -R \"$0\" in && chmod -R u+w in && "
                          "rm -rf in/ASCEND_PROFILER_OUTPUT",
                          test_demo_capture ()),
                   ==, 0);
  return test_path ("in");
}

static void
test_default_output (void)
{
  const char *capture = copy_demo ();

  /* The second run finds only its own files there. */
  for (int i = 0; i < 2; i++) {
    TestResult result = test_profpipe ("in");

    assert_status (result, 0);
    g_assert_true (test_exists (capture, "ASCEND_PROFILER_OUTPUT/kernel_details.csv"));
    g_assert_cmpstr (cli_list ("."), ==, "in");
  }
}

static void
test_read_only (void)
{
  const char *capture = copy_demo ();

  g_assert_cmpint (shell ("chmod -R a-w \"$0\"", capture), ==, 0);
  gboolean writable = shell ("touch \"$0\"/probe", capture) == 0;
  TestResult result = test_profpipe ("in");
  g_assert_cmpint (shell ("chmod -R u+w \"$0\"", capture), ==, 0);
  if (writable) {
    g_test_skip ("this user can write to a read-only folder");
    return;
  }
  assert_status (result, 0);
  g_assert_true (test_exists (test_path ("in.profpipe"), "trace_view.json"));
  g_assert_false (test_exists (capture, "ASCEND_PROFILER_OUTPUT"));
}

static guint
count_slices (const char *folder)
{
  g_autoptr (JsonNode) root = test_read_json (test_path (folder), "trace_view.json");
  JsonArray *events = json_node_get_array (root);
  guint count = 0;

  for (guint i = 0; i < json_array_get_length (events); i++) {
    JsonObject *event = json_array_get_object_element (events, i);

    count += g_str_equal (json_object_get_string_member (event, "ph"), "X");
  }
  return count;
}

/* The later the cut, the more is kept. */
static void
test_cut (gconstpointer pattern)
{
  const char *path = test_glob (copy_demo (), pattern);
  const char *name = strrchr (path, '/') + 1;
  struct stat file;

  TestResult result = test_profpipe ("in", "-o", "out");
  assert_status (result, 0);
  g_assert_no_errno (stat (path, &file));

  guint before = count_slices ("out");
  for (int thirds = 2; thirds > 0; thirds--) {
    /* A whole third is a whole step, and a cut between two records leaves no sign. */
    g_assert_no_errno (truncate (path, file.st_size * thirds / 3 + 9));
    result = test_profpipe ("in", "-o", "out", "--quiet");
    assert_status (result, 3);
    assert_contains (result.err, name);
    assert_contains (test_read (test_path ("out"), "summary.json"), name);

    guint kept = count_slices ("out");
    g_assert_cmpuint (kept, <, before);
    g_assert_cmpuint (kept, >, before / 2);
    before = kept;
  }
}

void
cli_add_ascend_tests (void)
{
  g_test_add_func ("/cli/ascend/default-output", test_default_output);
  g_test_add_func ("/cli/ascend/read-only", test_read_only);
  g_test_add_data_func ("/cli/ascend/cut/op-range", "FRAMEWORK/*op_range", test_cut);
  g_test_add_data_func ("/cli/ascend/cut/timeline", "PROF_*/mindstudio*/msprof_*.json", test_cut);
}
