/* SPDX-License-Identifier: Apache-2.0 */
#include "cli.h"

#include <unistd.h>

static void
assert_refused (TestResult result, const char *message)
{
  assert_status (result, 2);
  assert_contains (result.err, message);
  g_assert_cmpstr (result.out, ==, "");
  g_assert_false (test_exists (test_path ("."), "out"));
  g_assert_false (test_exists (test_path ("."), "in.profpipe"));
}

static void
test_help (void)
{
  TestResult result = test_profpipe ("--help");

  assert_status (result, 0);
  assert_contains (result.out, "--print-pipeline");
  assert_lacks (result.out, "?]");
  g_assert_true (g_str_has_prefix (test_profpipe ("--version").out, "profpipe 1."));
}

static void
test_usage_errors (void)
{
  static const char *const cases[][2] = {
    { "--nonsense", "--nonsense" },
    { "--jobs=0", "--jobs" },
    { "--jobs=2x", "'2x'" },
    { "--progress=fast", "auto, none or json" },
    { "--output=", "-o needs" },
    { "--steps=first", "--steps" },
    { "--set=copies=2", "NAME.OPTION=VALUE" },
    { "--set=copy-notes.copies", "NAME.OPTION=VALUE" },
    { "--set=copy-notes.copies=10", "copies" },
    { "--set=copy-notes.colour=red", "colour" },
    { "--set=nobody.copies=2", "nobody" },
    { "--set=pipeline.output=out", "a parser or a hook" },
    { "--hooks=nobody", "nobody" },
    { "--hooks=,", "no hook is named" },
    { "--inspect=nobody", "nobody" },
    { "--pipeline=absent.ini", "absent.ini" },
    { "--internal-worker", "--internal-worker" },
  };

  cli_make_notes ("in", "a\n");
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_refused (test_profpipe ("in", cases[i][0]), cases[i][1]);
  assert_refused (test_profpipe ("--quiet"), "no capture");
  assert_refused (test_profpipe ("absent", "in", "--hooks=nobody"), "nobody");
}

static void
test_wrong_pipeline (void)
{
  cli_make_notes ("in", "a\n");
  cli_write_pipeline ("copy-notes", "[hook copy-notes]\ncolour = red\n");
  assert_refused (test_profpipe ("--pipeline", "p.ini"), "p.ini: line 10");
  assert_refused (test_profpipe ("--pipeline", "p.ini", "--check"), "p.ini: line 10");
}

static void
test_flags_beat_the_file (void)
{
  cli_make_notes ("in", "a\n");
  cli_make_notes ("other", "b\n");
  cli_write_pipeline ("copy-notes;faulty-hook", "[hook copy-notes]\ncopies = 3\n");

  TestResult result = test_profpipe ("--pipeline", "p.ini", "other", "-o", "elsewhere", "--pretty",
                                     "--set", "copy-notes.copies=2", "--set",
                                     "faulty-hook.fault=crash", "--hooks", "copy-notes", "--quiet");
  assert_status (result, 0);
  g_assert_cmpstr (result.out, ==, "");
  g_assert_cmpstr (result.err, ==, "");
  g_assert_cmpstr (test_read (test_path ("elsewhere"), "copy.txt"), ==, "Notes\nb\nb\n");
  g_assert_false (test_exists (test_path ("."), "out"));
}

static void
test_options_string (void)
{
  g_autofree char *padding = g_strnfill (2048, ' ');
  const char *const cases[][2] = {
    { "{\"output\": ", "not valid JSON" },
    { "{\"output\": \"in\"} x", "text follows" },
    { "[\"in\"]", "must be an object" },
    { "{\"framework_path\": \"in\"}", "is missing" },
    { "{\"output\": 7}", "must be a string" },
    { "{\"output\": \"absent\"}", "'absent' does not exist" },
    { test_format ("{\"output\": \"in\"%s}", padding), "too long" },
  };

  cli_make_notes ("in", "a\n");
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_refused (test_profpipe ("--options", cases[i][0]), cases[i][1]);

  g_assert_no_errno (symlink ("in", test_path ("链接")));
  TestResult result = test_profpipe ("--options", "{\"hccl\":\"off\",\"output\":\"\\u94fe接\"}");
  assert_status (result, 0);
  g_assert_cmpstr (test_read (test_path ("in.profpipe"), "copy.txt"), ==, "a\n");
}

static void
test_inspect (void)
{
  TestResult result = test_profpipe ("--inspect", "copy-notes");

  assert_status (result, 0);
  assert_contains (result.out, "copy-notes: Copies the notes\n  kind    hook\n");
  assert_contains (result.out, "/notes.so\n  needs   notes\n  writes  copy.txt\n");
  assert_contains (result.out, "copies: whole number from 1 to 9; default 1\n      How often");
  assert_contains (result.out, "pretty: boolean; default false");
  assert_contains (test_profpipe ("--list-plugins").out, "parser  Reads notes.txt (notes.so)");
}

static void
test_check (void)
{
  cli_make_notes ("in", "a\n");
  cli_write_pipeline ("faulty-hook", "");

  TestResult result = test_profpipe ("--pipeline", "p.ini", "--check");
  assert_status (result, 0);
  result = test_profpipe ("in", "--check");
  assert_status (result, 0);
  assert_contains (result.out, "/in.profpipe");
  result = test_profpipe ("absent", "--check");
  assert_status (result, 1);
  g_assert_cmpstr (cli_list ("."), ==, "in p.ini");
}

static void
test_print_pipeline (void)
{
  const char *capture = "a, b; #c 数据";

  cli_make_notes (capture, "a\n");
  TestResult result = test_profpipe (capture, "--print-pipeline", "-o", "my #1", "--pretty",
                                     "--set", "copy-notes.copies=2");
  assert_status (result, 0);
  g_assert_cmpstr (cli_list ("."), ==, capture);

  test_write ("saved/p.ini", result.out, -1);
  result = test_profpipe ("--pipeline", "saved/p.ini");
  assert_status (result, 0);
  g_assert_cmpstr (test_read (test_path ("my #1"), "copy.txt"), ==, "Notes\na\na\n");
}

static void
test_plugin_warning (void)
{
  const char *path = test_format ("PROFPIPE_PLUGIN_PATH=%s:%s", test_path ("plugins"),
                                  g_getenv ("PROFPIPE_PLUGIN_PATH"));

  test_write ("plugins/broken.so", "no module", -1);
  cli_make_notes ("all/a", "a\n");
  cli_make_notes ("all/b", "b\n");

  TestResult result = test_spawn ((const char *[]){ "env", path, test_program (), "all", NULL });
  assert_status (result, 0);
  assert_contains (result.err, "broken.so");
  g_assert_cmpuint (test_count (result.err, "warning: "), ==, 1);
}

void
cli_add_argument_tests (void)
{
  g_test_add_func ("/cli/arguments/help", test_help);
  g_test_add_func ("/cli/arguments/usage-errors", test_usage_errors);
  g_test_add_func ("/cli/arguments/wrong-pipeline", test_wrong_pipeline);
  g_test_add_func ("/cli/arguments/flags-beat-the-file", test_flags_beat_the_file);
  g_test_add_func ("/cli/arguments/options-string", test_options_string);
  g_test_add_func ("/cli/arguments/inspect", test_inspect);
  g_test_add_func ("/cli/arguments/check", test_check);
  g_test_add_func ("/cli/arguments/print-pipeline", test_print_pipeline);
  g_test_add_func ("/cli/arguments/plugin-warning", test_plugin_warning);
}
