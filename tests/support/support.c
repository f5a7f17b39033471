/* SPDX-License-Identifier: Apache-2.0 */
#include "support.h"

#include <ftw.h>
#include <glib/gstdio.h>
#include <glob.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>

static const char *
keep (char *text)
{
  static GPtrArray *kept;

  if (kept == NULL)
    kept = g_ptr_array_new ();
  g_ptr_array_add (kept, text);
  return text;
}

static char *scratch;

static int
remove_path (const char *path, const struct stat *status, int type, struct FTW *place)
{
  (void) remove (path);
  return 0;
}

static void
remove_scratch (void)
{
  nftw (scratch, remove_path, 16, FTW_DEPTH | FTW_PHYS);
}

/* G_TEST_OPTION_ISOLATE_DIRS would do this, but it leaks its paths, and LeakSanitizer cannot tell
 * those from ours in a GLib without frame pointers. */
static void
isolate (void)
{
  static const char *const homes[] = { "HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME",
                                       "XDG_DATA_HOME" };

  scratch = g_dir_make_tmp ("profpipe-test-XXXXXX", NULL);
  g_assert_nonnull (scratch);
  /* Some tests run a program as another user. */
  g_assert_no_errno (g_chmod (scratch, 0711));
  g_assert_cmpint (atexit (remove_scratch), ==, 0);
  for (gsize i = 0; i < G_N_ELEMENTS (homes); i++)
    g_setenv (homes[i], test_format ("%s/.home", scratch), TRUE);
}

void
test_init (int *argc, char ***argv)
{
  /* A later --seed on the command line wins over this one. */
  static char seed[] = "--seed=R02S0000000100000002000000030000004d";
  char **arguments = g_new0 (char *, *argc + 2);

  arguments[0] = (*argv)[0];
  arguments[1] = seed;
  memcpy (arguments + 2, *argv + 1, (*argc - 1) * sizeof *arguments);
  keep ((char *) arguments);
  *argc += 1;
  *argv = arguments;
  g_test_init (argc, argv, NULL);
  isolate ();
}

const char *
test_format (const char *format, ...)
{
  va_list values;

  va_start (values, format);
  char *text = g_strdup_vprintf (format, values);
  va_end (values);
  return keep (text);
}

const char *
test_path (const char *name)
{
  const char *path =
      g_path_is_absolute (name) ? name : test_format ("%s%s/%s", scratch, g_test_get_path (), name);
  g_autofree char *parent = g_path_get_dirname (path);

  g_assert_no_errno (g_mkdir_with_parents (parent, 0755));
  return path;
}

const char *
test_write (const char *name, const char *data, gssize length)
{
  const char *path = test_path (name);
  g_autoptr (GError) error = NULL;

  /* GLib 2.74 does not truncate a file that it writes in place. */
  g_remove (path);
  g_file_set_contents_full (path, data, length, G_FILE_SET_CONTENTS_NONE, 0644, &error);
  g_assert_no_error (error);
  return path;
}

const char *
test_read (const char *folder, const char *name)
{
  g_autoptr (GError) error = NULL;
  char *text = NULL;

  g_file_get_contents (test_format ("%s/%s", folder, name), &text, NULL, &error);
  g_assert_no_error (error);
  return keep (text);
}

JsonNode *
test_read_json (const char *folder, const char *name)
{
  g_autoptr (GError) error = NULL;
  JsonNode *root = json_from_string (test_read (folder, name), &error);

  g_assert_no_error (error);
  return root;
}

gboolean
test_exists (const char *folder, const char *name)
{
  return g_file_test (test_format ("%s/%s", folder, name), G_FILE_TEST_EXISTS);
}

const char *
test_glob (const char *folder, const char *pattern)
{
  glob_t found;

  g_assert_cmpint (glob (test_format ("%s/%s", folder, pattern), 0, NULL, &found), ==, 0);
  g_assert_cmpuint (found.gl_pathc, ==, 1);
  const char *path = test_format ("%s", found.gl_pathv[0]);
  globfree (&found);
  return path;
}

const char *
test_shared (const char *name)
{
  const char *path = keep (g_test_build_filename (G_TEST_DIST, "..", "..", "shared", name, NULL));

  if (g_file_test (path, G_FILE_TEST_EXISTS))
    return path;
  g_test_skip_printf ("../shared/%s is not here", name);
  return NULL;
}

const char *
test_make_capture (const char *options)
{
  static guint count;
  g_autofree char *script = g_test_build_filename (G_TEST_DIST, "tools", "make_capture.py", NULL);
  g_auto (GStrv) words = g_strsplit (options, " ", -1);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  g_strv_builder_add_many (builder, "python3", script, test_path (test_format ("made-%u", ++count)),
                           NULL);
  g_strv_builder_addv (builder, (const char **) words);
  g_auto (GStrv) argv = g_strv_builder_end (builder);
  TestResult result = test_spawn ((const char *const *) argv);
  assert_status (result, 0);
  return keep (g_strchomp (g_strdup (result.out)));
}

TestResult
test_spawn (const char *const *argv)
{
  return test_spawn_after (NULL, argv);
}

TestResult
test_spawn_after (GSpawnChildSetupFunc setup, const char *const *argv)
{
  g_autoptr (GError) error = NULL;
  char *out = NULL;
  char *err = NULL;
  int status = 0;

  g_spawn_sync (test_path ("."), (char **) argv, NULL, G_SPAWN_SEARCH_PATH, setup, NULL, &out, &err,
                &status, &error);
  g_assert_no_error (error);
  return (TestResult){ WIFEXITED (status) ? WEXITSTATUS (status) : 128 + WTERMSIG (status),
                       keep (out), keep (err) };
}

void
test_obey_file_modes (void)
{
  prctl (PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0);
  prctl (PR_CAPBSET_DROP, CAP_DAC_READ_SEARCH, 0, 0, 0);
}

const char *
test_demo_capture (void)
{
  return test_glob (g_test_get_dir (G_TEST_DIST), "../data/demo/*_ascend_ms");
}

const char *
test_program (void)
{
  return PROFPIPE_PROGRAM;
}

guint
test_count (const char *text, const char *part)
{
  const char *end = text + strlen (text);
  gsize length = strlen (part);
  guint count = 0;

  for (const char *at = text; (at = memmem (at, end - at, part, length)) != NULL; at++)
    count++;
  return count;
}
