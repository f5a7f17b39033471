/* SPDX-License-Identifier: Apache-2.0 */
/* Running msprof, with a shell script in its place. */
#include "fixture.h"

#include <glib/gstdio.h>
#include <unistd.h>

#define ODD_PROFILE "it's $(a) 算/PROF_1_1_a"
#define DO_EXPORT                                                                                  \
  "for last; do :; done; out=\"${last#--output=}/mindstudio_profiler_output\"; mkdir -p "          \
  "\"$out\"\n"                                                                                     \
  "echo '[{\"name\":\"Add\",\"ph\":\"X\",\"pid\":1,\"tid\":1,\"ts\":1,\"dur\":1}]' > "             \
  "\"$out/msprof_1.json\"\n"

/* Runs the parser with a stand-in that logs its arguments and then runs `script`, if there is one.
 */
static ProfpipeHarness *
run_with (const char *script, const char *option, GError **error)
{
  test_write (ODD_PROFILE "/host/data/slice_0", "raw", -1);
  if (script != NULL) {
    const char *program = test_write (
        "cann/bin/msprof",
        test_format ("#!/bin/sh\nprintf '[%%s]' \"$@\" >> '%s'\n%s", test_path ("calls"), script),
        -1);
    g_assert_no_errno (g_chmod (program, 0755));
    g_setenv ("ASCEND_TOOLKIT_HOME", test_path ("cann"), TRUE);
  }

  ProfpipeHarness *harness = profpipe_harness_new (NULL, test_path (ODD_PROFILE));
  profpipe_harness_run (harness, "msprof", (const char *[]){ option, NULL }, error);
  g_unsetenv ("ASCEND_TOOLKIT_HOME");
  g_assert_cmpstr (test_read (test_path (ODD_PROFILE), "host/data/slice_0"), ==, "raw");
  return harness;
}

static void
test_runs_once_without_a_shell (void)
{
  for (int run = 0; run < 2; run++) {
    g_autoptr (GError) error = NULL;
    g_autoptr (ProfpipeHarness) harness = run_with (DO_EXPORT, NULL, &error);
    const char *profile = profpipe_context_get_capture (profpipe_harness_get_context (harness));

    g_assert_no_error (error);
    g_assert_cmpstr (test_read (test_path ("."), "calls"), ==,
                     test_format ("[--export=on][--output=%s][--analyze=on][--rule=communication,"
                                  "communication_matrix][--output=%s]",
                                  profile, profile));
  }
}

static void
test_missing_program_gives_the_command (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ProfpipeHarness) harness = run_with (NULL, NULL, &error);

  g_assert_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_TOOL);
  assert_contains (error->message, "On a machine with the CANN toolkit");
  assert_contains (error->message, "msprof --export=on --output='");
  assert_contains (error->message, "it'\\''s $(a)");
}

static void
test_failure_with_status_0 (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ProfpipeHarness) harness = run_with ("echo '[ERROR] no sqlite3'\n", NULL, &error);

  g_assert_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_TOOL);
  assert_contains (error->message, "It said: [ERROR] no sqlite3");

  g_clear_error (&error);
  g_autoptr (ProfpipeHarness) other = run_with ("echo 'OSError: disk full' >&2\n", NULL, &error);
  assert_contains (error->message, "It said: OSError: disk full");
}

static void
test_failure_quotes_the_program (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ProfpipeHarness) harness = run_with ("echo 'no driver' >&2; exit 7\n", NULL, &error);

  g_assert_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_TOOL);
  assert_contains (error->message, "code 7");
  assert_contains (error->message, "it said: no driver");
}

static void
test_silent_failure_is_noticed (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ProfpipeHarness) harness = run_with ("", NULL, &error);

  assert_contains (error->message, "exported no timeline");
}

static void
test_timeout_stops_it (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ProfpipeHarness) harness =
      run_with ("sleep 1000 &\nwait\n", "export-timeout=0.2", &error);

  g_assert_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_TIMEOUT);
}

static void
test_failed_analysis_keeps_the_timeline (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ProfpipeHarness) harness =
      run_with ("test \"$1\" = --export=on || exit 1\n" DO_EXPORT, NULL, &error);

  g_assert_no_error (error);
  assert_contains (stage_health (harness), "the communication reports are lost");
  g_assert_true (profpipe_harness_is_damaged (harness));
}

static void
test_large_data_is_announced (void)
{
  const char *program = test_write ("cann/bin/msprof", "#!/bin/sh\nexit 1\n", -1);
  const char *data = test_write (PROFILE "/device_0/data/slice_0", "", 0);

  g_assert_no_errno (g_chmod (program, 0755));
  g_setenv ("ASCEND_TOOLKIT_HOME", test_path ("cann"), TRUE);
  g_assert_no_errno (truncate (data, (1L << 30) - 1));
  assert_lacks (test_profpipe (test_path (PROFILE), "-o", "out").err, "is large");
  g_assert_no_errno (truncate (data, 1L << 30));
  assert_contains (test_profpipe (test_path (PROFILE), "-o", "out").err,
                   "the raw data is large (1024 MiB");
  g_unsetenv ("ASCEND_TOOLKIT_HOME");
}

void
add_exporter_tests (void)
{
  g_test_add_func ("/exporter/failure-with-status-0", test_failure_with_status_0);
  g_test_add_func ("/msprof/exporter/runs-once-without-a-shell", test_runs_once_without_a_shell);
  g_test_add_func ("/msprof/exporter/missing-program-gives-the-command",
                   test_missing_program_gives_the_command);
  g_test_add_func ("/msprof/exporter/failure-quotes-the-program", test_failure_quotes_the_program);
  g_test_add_func ("/msprof/exporter/silent-failure-is-noticed", test_silent_failure_is_noticed);
  g_test_add_func ("/msprof/exporter/timeout-stops-it", test_timeout_stops_it);
  g_test_add_func ("/msprof/exporter/failed-analysis-keeps-the-timeline",
                   test_failed_analysis_keeps_the_timeline);
  g_test_add_func ("/msprof/exporter/large-data-is-announced", test_large_data_is_announced);
}
