/* SPDX-License-Identifier: Apache-2.0 */
#include "cli.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static void
test_one (void)
{
  cli_make_notes ("job/deep/in", "a\n");

  TestResult result = test_profpipe ("job", "-o", "out");
  assert_status (result, 0);
  assert_contains (result.err, "/job/deep/in\n");
  assert_contains (result.out, "copy-notes 0.");
  assert_contains (result.out, "Health: 0 problems\n");
  assert_contains (result.out, "/out\n  copy.txt, summary.json\n");
  g_assert_cmpstr (test_read (test_path ("out"), "copy.txt"), ==, "a\n");
}

static void
test_nothing_to_read (void)
{
  TestResult result = test_profpipe ("absent");

  assert_status (result, 1);
  assert_contains (result.err, "absent: No such file");

  test_path ("empty/.");
  result = test_profpipe ("empty");
  assert_status (result, 1);
  assert_contains (result.err, "empty");
  g_assert_cmpstr (cli_list ("."), ==, "empty");
}

static void
test_several (void)
{
  cli_make_notes ("job/0/trace", "zero\n");
  cli_make_notes ("job/1/trace", "!one\n");
  cli_make_notes ("again/1/trace", "again\n");
  cli_make_notes ("job/last", "last\n");

  TestResult result = test_profpipe ("job", "again", "job/last", "-o", "out");
  assert_status (result, 3);
  assert_contains (result.out, "4 captures: 3 done, 1 damaged, 0 failed");
  g_assert_cmpstr (test_read (test_path ("out"), "0-trace/copy.txt"), ==, "zero\n");
  g_assert_cmpstr (test_read (test_path ("out"), "1-trace/copy.txt"), ==, "!one\n");
  g_assert_cmpstr (test_read (test_path ("out"), "1-2-trace/copy.txt"), ==, "again\n");
  g_assert_cmpstr (test_read (test_path ("out"), "last/copy.txt"), ==, "last\n");

  /* A failure outranks damage, and costs only its own capture. */
  result = test_profpipe ("absent", "job", "--jobs", "1");
  assert_status (result, 1);
  assert_contains (result.out, "4 captures: 2 done, 1 damaged, 1 failed");
  g_assert_cmpstr (test_read (test_path ("0-trace.profpipe"), "copy.txt"), ==, "zero\n");
  g_assert_cmpstr (test_read (test_path ("last.profpipe"), "copy.txt"), ==, "last\n");
}

static void
test_awkward_text (void)
{
  const char *capture = "my 数据 \xff\033[2J";

  cli_make_notes (capture, "a\n!\033]0;title\a\xc2\x9b中\n");

  TestResult result = test_profpipe (capture);
  assert_status (result, 3);
  g_assert_true (test_exists (test_path (test_format ("%s.profpipe", capture)), "copy.txt"));
  assert_contains (result.out, "my 数据 \\xff\\u001b[2J.profpipe\n");
  assert_contains (result.err, "lost !\\u001b]0;title\\u0007\\u009b中");
  assert_lacks (result.out, "\033");
  assert_lacks (result.err, "\033");
}

static void
test_damage_when_quiet (void)
{
  cli_make_notes ("in", "a\n!b\n");

  TestResult result = test_profpipe ("in", "-o", "out", "--quiet");
  assert_status (result, 3);
  g_assert_cmpstr (result.out, ==, "");
  assert_contains (result.err, "damaged input: notes: ");
  assert_contains (result.err, "notes.txt: ");
  assert_contains (result.err, "line 2");
  assert_contains (test_read (test_path ("out"), "summary.json"), "lost !b");
}

static void
test_json_progress (void)
{
  cli_make_notes ("in", "!\x1f\n");
  cli_write_pipeline ("copy-notes;faulty-hook", "[hook faulty-hook]\nfault = chatter\n");

  TestResult result = test_profpipe ("--pipeline", "p.ini", "--progress=json");
  assert_status (result, 3);
  assert_contains (result.err, "chatter");
  assert_lacks (result.out, "chatter");

  g_auto (GStrv) lines = g_strsplit (result.out, "\n", -1);
  guint count = g_strv_length (lines) - 1;
  g_assert_cmpuint (count, >=, 9);
  for (guint i = 0; i < count; i++) {
    g_autoptr (JsonNode) root = json_from_string (lines[i], NULL);
    JsonObject *event = json_node_get_object (root);
    const char *name = json_object_get_string_member (event, "event");

    g_assert_true (g_str_has_suffix (json_object_get_string_member (event, "capture"), "/in"));
    g_assert_cmpint (g_str_equal (name, "begin"), ==, i == 0);
    g_assert_cmpint (g_str_equal (name, "end"), ==, i == count - 1);
  }
  assert_contains (lines[count - 1], "\"exit\":3");
}

/* Runs the program with a terminal as its standard error, and returns what that got. */
static const char *
run_on_terminal (const char *flag)
{
  int terminal = posix_openpt (O_RDWR | O_NOCTTY | O_CLOEXEC);
  char shown[4096] = "";

  g_assert_no_errno (terminal);
  g_assert_no_errno (unlockpt (terminal));
  TestResult result =
      test_spawn ((const char *[]){ "sh", "-c", "TERM=xterm \"$0\" in $1 2>$2", test_program (),
                                    flag, ptsname (terminal), NULL });
  assert_status (result, 0);

  /* The text comes in pieces. Once the other end is closed, a read past them fails. */
  gsize length = 0;
  for (gssize count = 0; (count = read (terminal, shown + length, sizeof shown - 1 - length)) > 0;)
    length += count;
  close (terminal);
  return test_format ("%s", shown);
}

static void
test_progress_bar (void)
{
  cli_make_notes ("in", "a\n");

  const char *shown = run_on_terminal ("--progress=auto");
  assert_contains (shown, "\r[############------------]  50%  copy-notes");
  g_assert_true (g_str_has_suffix (shown, "\r\033[K"));
  g_assert_cmpstr (run_on_terminal ("--progress=none"), ==, "");
  g_assert_cmpstr (test_profpipe ("in").err, ==, "");
}

void
cli_add_capture_tests (void)
{
  g_test_add_func ("/cli/captures/one", test_one);
  g_test_add_func ("/cli/captures/nothing-to-read", test_nothing_to_read);
  g_test_add_func ("/cli/captures/several", test_several);
  g_test_add_func ("/cli/captures/awkward-text", test_awkward_text);
  g_test_add_func ("/cli/captures/damage-when-quiet", test_damage_when_quiet);
  g_test_add_func ("/cli/captures/json-progress", test_json_progress);
  g_test_add_func ("/cli/captures/progress-bar", test_progress_bar);
}
