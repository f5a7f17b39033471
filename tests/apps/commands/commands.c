/* SPDX-License-Identifier: Apache-2.0 */
#include "commands.h"

#include <glib/gstdio.h>

static void
run_test (gconstpointer test)
{
  g_mkdir (test_path ("tmp"), 0700);
  g_setenv ("TMPDIR", test_path ("tmp"), TRUE);
  ((void (*) (void)) test) ();
  g_unsetenv ("TMPDIR");
  g_assert_cmpint (g_rmdir (test_path ("tmp")), ==, 0);
}

void
commands_add_test (const char *path, void (*test) (void))
{
  g_test_add_data_func (path, (gconstpointer) test, run_test);
}

const char *
commands_format_trace (const char *kernel, const int *steps)
{
  g_autoptr (GString) text = g_string_new ("{\"schemaVersion\":1,\"traceEvents\":[");
  gint64 time = 1736413971411629;

  for (int i = 0; steps[i] != 0; time += steps[i++])
    g_string_append_printf (
        text,
        "%s{\"ph\":\"X\",\"cat\":\"user_annotation\",\"name\":\"ProfilerStep#%d\",\"pid\":9,"
        "\"tid\":9,\"ts\":%" G_GINT64_FORMAT ",\"dur\":%d},\n"
        "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"%s\",\"pid\":0,\"tid\":7,"
        "\"ts\":%" G_GINT64_FORMAT ".128,\"dur\":%d,\"args\":{\"device\":0,\"stream\":7}}",
        i > 0 ? ",\n" : "", i + 1, time, steps[i], kernel, time, steps[i] / 2);
  return test_format ("%s]}", text->str);
}

TestResult
commands_run_shell (const char *script)
{
  return test_spawn ((const char *[]){ "/bin/sh", "-c", script, test_program (), NULL });
}

int
main (int argc, char **argv)
{
  g_setenv ("LC_ALL", "C", TRUE);
  test_init (&argc, &argv);
  commands_add_archive_tests ();
  commands_add_cache_tests ();
  commands_add_diff_tests ();
  commands_add_query_tests ();
  commands_add_gzip_tests ();
  commands_add_result_tests ();
  commands_add_stored_tests ();
  return g_test_run ();
}
