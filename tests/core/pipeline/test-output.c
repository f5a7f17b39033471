/* SPDX-License-Identifier: Apache-2.0 */
#include "puppets.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static guint
count_entries (const char *path)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  guint count = 0;

  while (g_dir_read_name (folder) != NULL)
    count++;
  return count;
}

static void
test_items_keep_their_order (void)
{
  for (guint round = 0; round < 8; round++) {
    int count = round < 3 ? 2048 * (int) round : g_test_rand_int_range (1, 60000);
    ProfpipeRun *run = puppet_run_new (
        test_format (FLOW ("source", "a") HOOK ("a", "does = count\nitem-count = %d"), count),
        "out");
    g_autoptr (GString) expected = g_string_new (NULL);

    for (int i = 0; i < count; i++)
      g_string_append_printf (expected, "%d\n", i);
    profpipe_run_set_jobs (run, round);
    g_assert_cmpstr (test_read (puppet_execute (run, NULL).output, "a.txt"), ==, expected->str);
  }
}

static void
test_temporary_path_and_modes (void)
{
  mode_t mask = umask (022);
  Outcome outcome = puppet_run (FLOW ("source", "a;dump") HOOK ("a", "does = lend"));
  struct stat status;

  umask (mask);
  g_assert_cmpstr (test_read (outcome.output, "a.txt"), ==, "lent");
  assert_contains (outcome.summary, "{\"name\":\"a.txt\",\"size\":4}");
  g_assert_cmpuint (count_entries (outcome.output), ==, 4);
  g_assert_no_errno (stat (outcome.output, &status));
  g_assert_cmpint (status.st_mode & 0777, ==, 0750);
  g_assert_no_errno (stat (test_path ("out/dump.txt"), &status));
  g_assert_cmpint (status.st_mode & 0777, ==, 0640);
}

static void
test_full_disk (void)
{
  ProfpipeRun *run;
  struct rlimit usual, small;
  Outcome outcome;

  /* The limit would also hit this program's output, if that goes to a file. */
  if (!g_test_subprocess ()) {
    g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
    g_test_trap_assert_passed ();
    return;
  }
  run = puppet_run_new (FLOW ("source", "a;dump") HOOK ("a", "does = count\nitem-count = 100000"),
                        "out");
  g_assert_true (test_exists (puppet_run (FLOW ("source", "a") HOOK ("a", "")).output, "a.txt"));
  getrlimit (RLIMIT_FSIZE, &usual);
  small = (struct rlimit){ 50000, usual.rlim_max };
  g_assert_true (signal (SIGXFSZ, SIG_IGN) != SIG_ERR);
  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &small));
  outcome = puppet_execute (run, NULL);
  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &usual));

  g_assert_cmpint (outcome.status, ==, PROFPIPE_EXIT_FAILED);
  assert_contains (outcome.summary, "a: a.txt: cannot write: ");
  g_assert_false (test_exists (outcome.output, "a.txt"));
  g_assert_cmpuint (count_entries (outcome.output), ==, 3);
}

static void
test_names_stay_inside (void)
{
  Outcome outcome = puppet_run (
      FLOW ("source", "a;b") "[hook a]\ntype = hook\nwrites = *.out\nmark = x/../../a.out\n" HOOK (
          "b", "mark = other.txt"));

  assert_contains (outcome.summary, "a: 'x/../../a.out' is not a plain");
  assert_contains (outcome.summary, "b: cannot create other.txt");
  g_assert_cmpuint (count_entries (outcome.output), ==, 2);
}

static void
test_inputs_are_kept (void)
{
  const char *input = test_write ("out/dump.txt", "mine", -1);
  Outcome outcome = puppet_run (test_format (
      FLOW ("a", "dump") PARSER ("a", "gives = events\ndoes = read\nmark = %s"), input));

  assert_contains (outcome.error, "dump.txt is not known as");
  g_assert_cmpstr (test_read (outcome.output, "dump.txt"), ==, "mine");

  test_write ("capture/sub/dump.txt", "mine", -1);
  outcome = puppet_execute (puppet_run_new (FLOW ("source", "dump"), "capture/sub"), NULL);
  g_assert_cmpint (outcome.status, ==, PROFPIPE_EXIT_USAGE);
  assert_contains (outcome.error, "sub/dump.txt is not known as");
  g_assert_cmpstr (test_read (outcome.output, "dump.txt"), ==, "mine");

  test_write ("capture/summary.json", "{}", -1);
  outcome = puppet_execute (puppet_run_new (FLOW ("source", "dump"), "capture"), NULL);
  assert_contains (outcome.error, "another result folder with -o");
  g_assert_cmpstr (outcome.summary, ==, "{}");
}

static void
test_missing_capture (void)
{
  const char *output = puppet_run (FLOW ("source", "dump")).output;
  ProfpipeRun *run = puppet_run_new (FLOW ("source", "dump"), "out");

  g_assert_true (test_exists (output, "dump.txt"));
  g_assert_no_errno (rename (puppet_capture (), test_path ("elsewhere")));
  g_assert_cmpint (puppet_execute (run, NULL).status, ==, PROFPIPE_EXIT_FAILED);
  g_assert_cmpuint (count_entries (output), ==, 0);
}

static const char *
choose_output (void)
{
  g_autoptr (ProfpipeRun) run = puppet_run_new (FLOW ("source", "dump"), NULL);

  return test_format ("%s", profpipe_run_get_output (run));
}

static void
check_midway (ProfpipeRun *run, const char *line, gboolean *checked)
{
  if (strstr (line, "\"files\":[\"dump.txt\"]") == NULL)
    return;
  /* This is the state in which a killed process would leave the folder. */
  g_assert_false (test_exists (profpipe_run_get_output (run), "summary.json"));
  g_assert_cmpstr (choose_output (), ==, profpipe_run_get_output (run));
  *checked = TRUE;
}

static void
test_suggested_folder (void)
{
  ProfpipeRun *run = puppet_run_new (FLOW ("source", "dump"), NULL);
  g_autofree char *fallback = g_canonicalize_filename ("capture.profpipe", NULL);
  const char *suggested = test_path ("capture/RESULTS");
  gboolean checked = FALSE;

  g_assert_cmpstr (profpipe_run_get_output (run), ==, suggested);
  g_assert_false (g_file_test (suggested, G_FILE_TEST_EXISTS));
  g_signal_connect (run, "event", G_CALLBACK (check_midway), &checked);
  g_assert_cmpint (puppet_execute (run, NULL).status, ==, PROFPIPE_EXIT_OK);
  g_assert_true (checked);

  g_assert_cmpstr (choose_output (), ==, suggested);
  run = puppet_run_new (FLOW ("source", "a") HOOK ("a", ""), NULL);
  assert_lacks (puppet_execute (run, NULL).summary, "dump.txt");
  g_assert_false (test_exists (suggested, "dump.txt"));
  g_assert_cmpstr (choose_output (), ==, suggested);

  test_write ("capture/RESULTS/dump.txt", "the vendor's own tool wrote this", -1);
  g_assert_cmpstr (choose_output (), ==, fallback);
}

static void
unlock_on_notice (ProfpipeRun *run, const char *line, int *fd)
{
  if (strstr (line, "another run is writing here") == NULL)
    return;
  g_assert_cmpuint (count_entries (profpipe_run_get_output (run)), ==, 1);
  close (*fd);
  *fd = -1;
}

static void
test_runs_take_turns (void)
{
  ProfpipeRun *run = puppet_run_new (FLOW ("source", "dump"), "out");
  const char *stale = test_write ("out/.profpipe-tmp-1", "half", -1);
  int fd = open (test_path ("out"), O_RDONLY);

  g_assert_no_errno (flock (fd, LOCK_EX));
  g_signal_connect (run, "event", G_CALLBACK (unlock_on_notice), &fd);
  g_assert_cmpint (puppet_execute (run, NULL).status, ==, PROFPIPE_EXIT_OK);
  g_assert_cmpint (fd, ==, -1);
  g_assert_false (g_file_test (stale, G_FILE_TEST_EXISTS));
}

void
add_output_tests (void)
{
  g_test_add_func ("/output/items-keep-their-order", test_items_keep_their_order);
  g_test_add_func ("/output/temporary-path-and-modes", test_temporary_path_and_modes);
  g_test_add_func ("/output/full-disk", test_full_disk);
  g_test_add_func ("/output/names-stay-inside", test_names_stay_inside);
  g_test_add_func ("/output/inputs-are-kept", test_inputs_are_kept);
  g_test_add_func ("/output/missing-capture", test_missing_capture);
  g_test_add_func ("/output/suggested-folder", test_suggested_folder);
  g_test_add_func ("/output/runs-take-turns", test_runs_take_turns);
}
