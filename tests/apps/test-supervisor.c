/* SPDX-License-Identifier: Apache-2.0 */
#include "cli.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

typedef struct {
  const char *name;
  const char *message;
} Fault;

static const Fault faults[] = {
  { "fail", "failed to order" },
  { "hang", "timed out" },
  { "crash", "SIGSEGV" },
  { "exit", "exited with status 0" },
#if !defined __SANITIZE_ADDRESS__ && !defined __SANITIZE_THREAD__
  { "exhaust", "its process ran out of memory" },
#endif
  { "shrink", "/shrinking: the file shrank" },
};

static const char *
describe_stage (const char *kind, const char *name, const char *fault)
{
  return test_format ("[%s %s]\ntype = faulty-%s\nfault = %s\nfile = %s.txt\n%s", kind, name, kind,
                      fault, name, g_str_equal (fault, "hang") ? "timeout = 1\n" : "");
}

/* The stage is named once, with its cause, both on the terminal and in the summary. */
static void
assert_named (TestResult result, const char *stage, const char *message)
{
  const char *start = test_format ("error: %s: ", stage);

  assert_status (result, 1);
  assert_contains (result.err, start);
  g_assert_cmpuint (test_count (result.err, start), ==, 1);

  const char *line = strstr (result.err, start);
  assert_contains (test_format ("%.*s", (int) strcspn (line, "\n"), line), message);
  assert_contains (test_read (test_path ("out"), "summary.json"), message);
  assert_contains (result.out, test_format ("%s FAILED", stage));
}

static void
assert_only_good_files (void)
{
  g_assert_cmpstr (test_read (test_path ("out"), "copy.txt"), ==, "!a\n");
  assert_lacks (cli_list ("out"), "culprit");
  assert_lacks (cli_list ("out"), "tmp");
}

static void
test_hook_fault (gconstpointer data)
{
  const Fault *fault = data;

  cli_make_notes ("in", "!a\n");
  cli_write_pipeline ("culprit;copy-notes", describe_stage ("hook", "culprit", fault->name));

  TestResult result = test_profpipe ("--pipeline", "p.ini");
  assert_named (result, "culprit", fault->message);
  g_assert_cmpuint (test_count (result.err, "error: "), ==, 1);
  g_assert_cmpuint (test_count (result.err, "lost !a"), ==, 1);
  assert_only_good_files ();
}

static void
test_parser_fault (gconstpointer data)
{
  const Fault *fault = data;

  cli_make_notes ("in", "!a\n");
  test_write ("p.ini",
              test_format ("[pipeline]\nflows = bad;good\n[flow bad]\nparsers = culprit\n"
                           "[flow good]\nparsers = notes\n[parser notes]\nhooks = copy-notes\n%s",
                           describe_stage ("parser", "culprit", fault->name)),
              -1);
  assert_named (test_profpipe ("--pipeline", "p.ini", "in", "-o", "out"), "culprit",
                fault->message);
  assert_only_good_files ();
}

static void
test_all_faults_at_once (void)
{
  const char *hooks = "";
  const char *sections = "";

  for (gsize i = 0; i < G_N_ELEMENTS (faults); i++) {
    const char *name = test_format ("culprit-%s", faults[i].name);

    hooks = test_format ("%s%s;", hooks, name);
    sections = test_format ("%s%s", sections, describe_stage ("hook", name, faults[i].name));
  }
  cli_make_notes ("in", "!a\n");
  cli_write_pipeline (test_format ("%scopy-notes", hooks), sections);

  TestResult result = test_profpipe ("--pipeline", "p.ini", "--jobs", "8");
  for (gsize i = 0; i < G_N_ELEMENTS (faults); i++)
    assert_named (result, test_format ("culprit-%s", faults[i].name), faults[i].message);
  assert_only_good_files ();
}

static void
test_crash_in_each_capture (void)
{
  cli_make_notes ("in/a", "a\n");
  cli_make_notes ("in/b", "b\n");
  cli_write_pipeline ("culprit;copy-notes", describe_stage ("hook", "culprit", "crash"));

  TestResult result = test_profpipe ("--pipeline", "p.ini", "--jobs", "4");
  assert_status (result, 1);
  assert_contains (result.err, "/in/a: culprit: crashed");
  assert_contains (result.err, "/in/b: culprit: crashed");
  g_assert_cmpstr (test_read (test_path ("out"), "a/copy.txt"), ==, "a\n");
  g_assert_cmpstr (test_read (test_path ("out"), "b/copy.txt"), ==, "b\n");
}

/* Every other test's check for leaks in a worker rests on this. */
static void
test_leak_shows (void)
{
#ifdef __SANITIZE_ADDRESS__
  cli_make_notes ("in", "a\n");
  cli_write_pipeline ("culprit", describe_stage ("hook", "culprit", "leak"));

  TestResult result = test_profpipe ("--pipeline", "p.ini");
  assert_status (result, 1);
  assert_contains (result.err, "LeakSanitizer");
  assert_contains (result.err, "after its last stage");
#else
  g_test_skip ("this build has no AddressSanitizer");
#endif
}

static gboolean
is_alive (const char *pid)
{
  g_autofree char *status = NULL;

  return g_file_get_contents (test_format ("/proc/%s/status", pid), &status, NULL, NULL) &&
         strstr (status, "(zombie)") == NULL;
}

static gboolean
is_locked (const char *path)
{
  int folder = open (path, O_RDONLY | O_CLOEXEC);

  g_assert_no_errno (folder);

  gboolean is_refused = flock (folder, LOCK_EX | LOCK_NB) != 0;
  close (folder);
  return is_refused;
}

typedef enum {
  PROGRAM,
  GROUP, /* as a terminal sends Ctrl-C */
  WORKER,
} Target;

typedef struct {
  const char *name;
  Target target;
  int number;
  const char *message; /* if the program outlives the signal */
} Stop;

static const Stop stops[] = {
  { "interrupt", GROUP, SIGINT, NULL },
  { "terminate", PROGRAM, SIGTERM, NULL },
  { "hang-up", GROUP, SIGHUP, NULL },
  { "kill", PROGRAM, SIGKILL, NULL },
  { "terminate-worker", WORKER, SIGTERM, "error: the run was cancelled" },
  { "kill-worker", WORKER, SIGKILL, "culprit: crashed: its process was killed by signal 9" },
};

static void
lead_group (gpointer unused)
{
  setpgid (0, 0);
  signal (SIGHUP, SIG_DFL);
}

/* The hook ignores cancellation, has half a file written and has started a program. */
static void
test_stop (gconstpointer data)
{
  const Stop *stop = data;
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE);

  cli_make_notes ("in", "a\n");
  cli_write_pipeline ("culprit", describe_stage ("hook", "culprit", "linger"));
  g_subprocess_launcher_set_child_setup (launcher, lead_group, NULL, NULL);
  g_subprocess_launcher_set_stderr_file_path (launcher, test_path ("err"));
  g_subprocess_launcher_setenv (launcher, "PROFPIPE_SCRATCH", test_path ("in"), TRUE);

  g_autoptr (GSubprocess) program = g_subprocess_launcher_spawn (
      launcher, NULL, test_program (), "--pipeline", test_path ("p.ini"), NULL);
  g_autoptr (GDataInputStream) lines =
      g_data_input_stream_new (g_subprocess_get_stdout_pipe (program));
  g_autofree char *line = g_data_input_stream_read_line (lines, NULL, NULL, NULL);
  g_auto (GStrv) pids = g_strsplit (line, " ", 2);
  pid_t pid = (pid_t) g_ascii_strtoll (
      stop->target == WORKER ? pids[0] : g_subprocess_get_identifier (program), NULL, 10);

  g_assert_true (pid > 1 && is_alive (pids[0]) && is_alive (pids[1]));
  g_assert_true (is_locked (test_path ("in"))); /* so it is not removed under the worker */
  g_assert_no_errno (kill (stop->target == GROUP ? -pid : pid, stop->number));
  g_assert_true (g_subprocess_wait (program, NULL, NULL));
  if (stop->message == NULL) {
    g_assert_cmpint (g_subprocess_get_term_sig (program), ==, stop->number);
  } else {
    g_assert_cmpint (g_subprocess_get_exit_status (program), ==, 1);
    assert_contains (test_read (test_path ("."), "err"), stop->message);
  }

  for (int i = 0; i < 2000 && (is_alive (pids[0]) || is_alive (pids[1])); i++)
    g_usleep (10 * G_TIME_SPAN_MILLISECOND);
  g_assert_false (is_alive (pids[0]));
  g_assert_false (is_alive (pids[1]));
  assert_lacks (cli_list ("out"), "culprit");
  assert_lacks (cli_list ("out"), "tmp");
}

/* A trace is cut after it was parsed, and before the hook runs. */
static TestResult
run_on_shrinking_trace (const char *hook)
{
  g_autoptr (GString) trace = g_string_new ("[");

  for (int i = 0; i < 4000; i++)
    g_string_append_printf (
        trace, "%s{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"k\",\"ts\":%d,\"dur\":1}",
        i > 0 ? "," : "", i + 1);
  test_write ("my 数据", g_string_append_c (trace, ']')->str, -1);
  test_write ("p.ini",
              test_format ("[pipeline]\nflows = f\n[flow f]\nparsers = kineto;knife\n[parser "
                           "knife]\ntype = faulty-parser\nfault = cut\nhooks = %s\n[hook "
                           "deaf]\ntype = faulty-hook\nfault = chatter\n",
                           hook),
              -1);
  return test_profpipe ("--pipeline", "p.ini", "my 数据", "-o", "out", "--jobs", "1");
}

static void
test_shrinking_trace (void)
{
  TestResult result = run_on_shrinking_trace ("trace-view;deaf");

  assert_named (result, "trace-view", "my 数据: the file shrank");
  g_assert_false (test_exists (test_path ("out"), "trace_view.json"));

  /* Nothing reads the lost part here, so there is no signal. */
  result = run_on_shrinking_trace ("deaf");
  assert_status (result, 3);
  assert_contains (result.err, "my 数据: the file changed during the run");
}

/* Probing comes before any worker. The plugin is not to blame. */
static void
test_shrinking_in_probe (void)
{
  test_write ("shrinks-when-probed", "?", -1);

  TestResult result = test_profpipe ("shrinks-when-probed");
  assert_status (result, 1);
  assert_contains (result.err, "/shrinking: the file shrank");
  assert_lacks (result.err, "notes.so");
}

void
cli_add_supervisor_tests (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (faults); i++) {
    g_test_add_data_func (test_format ("/cli/supervisor/hook/%s", faults[i].name), &faults[i],
                          test_hook_fault);
    g_test_add_data_func (test_format ("/cli/supervisor/parser/%s", faults[i].name), &faults[i],
                          test_parser_fault);
  }
  g_test_add_func ("/cli/supervisor/all-faults-at-once", test_all_faults_at_once);
  g_test_add_func ("/cli/supervisor/crash-in-each-capture", test_crash_in_each_capture);
  g_test_add_func ("/cli/supervisor/leak-shows", test_leak_shows);
  g_test_add_func ("/cli/supervisor/shrinking/trace", test_shrinking_trace);
  g_test_add_func ("/cli/supervisor/shrinking/in-probe", test_shrinking_in_probe);
  for (gsize i = 0; i < G_N_ELEMENTS (stops); i++)
    g_test_add_data_func (test_format ("/cli/supervisor/stop/%s", stops[i].name), &stops[i],
                          test_stop);
}
