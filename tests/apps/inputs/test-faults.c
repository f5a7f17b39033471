/* SPDX-License-Identifier: Apache-2.0 */
/* Whatever befalls a run, a file under its final name is whole. */
#include "inputs.h"

#include <signal.h>

#define RUN_DEMO "\"$0\" \"$1\" -o out -q --hooks " ALL_HOOKS

static void
make_reference (void)
{
  TestResult result = inputs_shell (RUN_DEMO " && mv out whole");

  assert_status (result, 0);
}

/* These tell of the run itself, or of the stages that did end. */
static gboolean
tells_of_run (const char *name)
{
  return g_strv_contains ((const char *[]){ "summary.json", "profpipe.log", "report.html",
                                            "profpipe.db", ".profpipe-journal", NULL },
                          name);
}

/* Returns how many files of `out` were compared with those of `whole`. */
static guint
compare_with_reference (void)
{
  g_autoptr (GDir) folder = g_dir_open (test_path ("out"), 0, NULL);
  guint count = 0;

  for (const char *name; folder != NULL && (name = g_dir_read_name (folder)) != NULL;) {
    if (g_str_equal (name, "summary.json"))
      json_node_unref (test_read_json (test_path ("out"), name));
    if (g_str_equal (name, "report.html"))
      assert_contains (test_read (test_path ("out"), name), "</html>");
    /* A kill can fall between the naming of a whole file and its renaming. */
    if (tells_of_run (name) || name[0] == '.')
      continue;

    TestResult result = test_spawn ((const char *[]){ "cmp", test_format ("out/%s", name),
                                                      test_format ("whole/%s", name), NULL });
    assert_status (result, 0);
    count++;
  }
  return count;
}

static void
test_full_disk (void)
{
  make_reference ();
  TestResult result = inputs_shell ("ulimit -f 16; " RUN_DEMO);

  assert_status (result, 1);
  assert_contains (result.err, "trace_view.json: cannot write: File too large");
  g_assert_false (test_exists (test_path ("out"), "trace_view.json"));
  g_assert_false (test_exists (test_path ("out"), "profpipe.db"));
  g_assert_cmpuint (compare_with_reference (), >, 10);
}

/* Sends the signal after so many events of the run. The workers hold standard error, so its end
 * shows that none is left. */
static void
stop_after (int n_events, int number)
{
  g_autofree char *demo = g_test_build_filename (G_TEST_DIST, "..", "data", "demo", NULL);
  g_autoptr (GSubprocess) program =
      g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE, NULL,
                        test_program (), test_glob (demo, "*_ascend_ms"), "-o", test_path ("out"),
                        "--hooks", ALL_HOOKS, "--progress=json", NULL);
  g_autoptr (GDataInputStream) lines =
      g_data_input_stream_new (g_subprocess_get_stdout_pipe (program));

  for (char *line; (line = g_data_input_stream_read_line (lines, NULL, NULL, NULL)) != NULL;) {
    if (strstr (line, "\"stage-end\"") != NULL && n_events-- == 0)
      g_subprocess_send_signal (program, number);
    g_free (line);
  }
  g_assert_cmpint (n_events, <, 0);
  g_assert_true (g_subprocess_wait (program, NULL, NULL));
}

static void
test_stop (void)
{
  make_reference ();
  for (int i = 0; i < 4; i++) {
    stop_after (g_test_rand_int_range (0, 22), i % 2 == 0 ? SIGKILL : SIGINT);
    compare_with_reference ();
  }

  /* Two runs at once then find the folder usable, and leave it as one would. */
  TestResult result = inputs_shell (RUN_DEMO " & " RUN_DEMO " && wait $! && "
                                             "diff <(ls -A out) <(ls -A whole)");
  assert_status (result, 0);
  g_assert_cmpuint (compare_with_reference (), >, 20);
}

/* The second run of each source differs in its jobs, and in a locale with a decimal comma. */
static void
test_jobs_and_locale (void)
{
  if (inputs_shell ("mkdir locales && localedef -i de_DE -f ISO-8859-1 locales/de_DE").status != 0)
    g_test_message ("no German locale can be made here, so only the jobs differ");

  source_write_all (&plain_scene);
  TestResult result = inputs_shell (
      "set -e; for jobs in 1 8; do "
      "\"$0\" in/* \"$1\" -o out -q -j$jobs --hooks " ALL_HOOKS "; mv out $jobs; "
      "sed -i '/\"seconds\"/d' $jobs/*/summary.json; export LOCPATH=$PWD/locales LC_ALL=de_DE; "
      "done; diff -r -x profpipe.log 1 8");
  assert_status (result, 0);
}

static void
test_absent_step (void)
{
  source_write (&sources[0], "in", &plain_scene);
  TestResult result = test_profpipe ("in", "-o", "out", "--steps", "2");

  assert_status (result, 1);
  assert_contains (result.err, "step 2 was asked for");
  assert_contains (result.err, "the results cover all steps");
  assert_contains (test_read (test_path ("out"), "summary.json"), "the results cover all steps");
}

void
inputs_add_fault_tests (void)
{
  g_test_add_func ("/inputs/faults/full-disk", test_full_disk);
  g_test_add_func ("/inputs/faults/stop", test_stop);
  g_test_add_func ("/inputs/faults/jobs-and-locale", test_jobs_and_locale);
  g_test_add_func ("/inputs/faults/absent-step", test_absent_step);
}
