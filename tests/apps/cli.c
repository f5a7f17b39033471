/* SPDX-License-Identifier: Apache-2.0 */
#include "cli.h"

void
cli_make_notes (const char *folder, const char *text)
{
  test_write (test_format ("%s/notes.txt", folder), text, -1);
}

void
cli_write_pipeline (const char *hooks, const char *rest)
{
  test_write ("p.ini",
              test_format ("[pipeline]\ninput = in\noutput = out\nflows = main\n"
                           "[flow main]\nparsers = notes\n"
                           "[parser notes]\nhooks = %s\n%s",
                           hooks, rest),
              -1);
}

static int
compare_names (gconstpointer first, gconstpointer second)
{
  return strcmp (*(char *const *) first, *(char *const *) second);
}

const char *
cli_list (const char *folder)
{
  g_autoptr (GDir) dir = g_dir_open (test_path (folder), 0, NULL);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  const char *name;

  g_assert_nonnull (dir);
  while ((name = g_dir_read_name (dir)) != NULL)
    g_ptr_array_add (names, g_strdup (name));
  g_ptr_array_sort (names, compare_names);
  g_ptr_array_add (names, NULL);

  g_autofree char *list = g_strjoinv (" ", (char **) names->pdata);
  return test_format ("%s", list);
}

int
main (int argc, char **argv)
{
  g_setenv ("PROFPIPE_PLUGIN_PATH",
            test_format ("%s:%s", TEST_PLUGIN_FOLDER, g_getenv ("PROFPIPE_PLUGIN_PATH")), TRUE);
  g_setenv ("LC_ALL", "C", TRUE);
  test_obey_file_modes ();

  test_init (&argc, &argv);
  cli_add_argument_tests ();
  cli_add_capture_tests ();
  cli_add_supervisor_tests ();
  cli_add_ascend_tests ();
  return g_test_run ();
}
