/* SPDX-License-Identifier: Apache-2.0 */
/* Turns an input into a capture, runs a target on it, and checks the results. */
#include <ftw.h>
#include <glib/gstdio.h>
#include <string.h>

#include "targets.h"

struct FuzzCapture {
  const FuzzTarget *target;
  ProfpipeRegistry *registry;
  char *folder;
  GStrv paths, stages;
};

/* GLib 2.74 does not shorten an existing file in this mode. */
void
fuzz_write_file (const char *path, const char *data, gsize size)
{
  g_remove (path);
  g_assert_true (
      g_file_set_contents_full (path, data, (gssize) size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

char *
fuzz_read_part (const char *path)
{
  char *text = NULL;

  return g_file_get_contents (path, &text, NULL, NULL) ? text : g_strdup ("");
}

static void
copy_folder (const char *from, const char *to)
{
  g_auto (GStrv) paths = profpipe_list_folder (from, ".*");

  g_assert_nonnull (paths[0]);
  g_mkdir_with_parents (to, 0700);
  for (char **path = paths; *path != NULL; path++) {
    g_autofree char *copy = g_strconcat (to, strrchr (*path, '/'), NULL);
    g_autofree char *data = NULL;
    gsize size;

    if (g_file_get_contents (*path, &data, &size, NULL))
      fuzz_write_file (copy, data, size);
    else
      copy_folder (*path, copy);
  }
}

FuzzCapture *
fuzz_capture_new (const FuzzTarget *target)
{
  FuzzCapture *self = g_new0 (FuzzCapture, 1);

  self->target = target;
  self->registry = profpipe_registry_new ();
  self->folder = g_dir_make_tmp ("profpipe-fuzz-XXXXXX", NULL);
  g_assert_nonnull (self->folder);
  self->stages = g_strsplit (target->stages, " ", -1);
  self->paths = g_strsplit (target->files, " ", -1);
  for (char **path = self->paths; *path != NULL; path++) {
    g_autofree char *name = *path;
    *path = g_build_filename (self->folder, name, NULL);

    g_autofree char *parent = g_path_get_dirname (*path);
    g_mkdir_with_parents (parent, 0700);
  }
  if (target->companions != NULL) {
    g_autofree char *from = g_build_filename (FUZZ_FOLDER, "companions", target->companions, NULL);
    copy_folder (from, self->folder);
  }
  return self;
}

static int
remove_entry (const char *path, const struct stat *status, int type, struct FTW *place)
{
  return g_remove (path);
}

void
fuzz_remove_folder (const char *path)
{
  nftw (path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void
fuzz_capture_free (FuzzCapture *self)
{
  fuzz_remove_folder (self->folder);
  g_object_unref (self->registry);
  g_strfreev (self->paths);
  g_strfreev (self->stages);
  g_free (self->folder);
  g_free (self);
}

static void
write_parts (char **paths, const char *data, gsize size)
{
  const char *end = data + size;

  for (char **path = paths; *path != NULL; path++) {
    const char *cut =
        path[1] != NULL ? memmem (data, end - data, FUZZ_SEPARATOR, strlen (FUZZ_SEPARATOR)) : NULL;
    gsize length = (cut != NULL ? cut : end) - data;

    if (length > 0 || paths[1] == NULL)
      fuzz_write_file (*path, data, length);
    else
      g_remove (*path);
    data = cut != NULL ? cut + strlen (FUZZ_SEPARATOR) : end;
  }
}

/* profpipe_json_check() forgives what real writers emit. None of that may be in our output. */
void
fuzz_assert_strict_json (const char *text, gsize length)
{
  g_autoptr (GError) error = NULL;
  gboolean in_string = FALSE;
  gsize used;

  profpipe_json_check (text, length, &used, &error);
  g_assert_no_error (error);
  g_assert_true (g_utf8_validate_len (text, length, NULL));
  for (gsize i = 0; i < length; i++) {
    if (text[i] == '"')
      in_string = !in_string;
    else if (text[i] == '\\')
      i++;
    else if (in_string)
      g_assert_cmpuint ((guchar) text[i], >=, ' ');
    else
      g_assert_true (i < used ? text[i] != 'N' && text[i] != 'I' : g_ascii_isspace (text[i]));
  }
}

static void
check_summary (ProfpipeContext *context)
{
  g_autoptr (JsonNode) summary = profpipe_context_dup_summary (context);
  g_autoptr (GString) text = g_string_new (NULL);

  profpipe_append_json_node (text, summary);
  fuzz_assert_strict_json (text->str, text->len);
}

static void
check_files (const char *folder)
{
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);

  for (const char *name; (name = g_dir_read_name (listing)) != NULL;) {
    g_autofree char *path = g_build_filename (folder, name, NULL);
    g_autofree char *text = NULL;
    gsize length;

    if (name[0] == '.' || !g_file_get_contents (path, &text, &length, NULL))
      continue;
    if (g_str_has_suffix (name, ".json"))
      fuzz_assert_strict_json (text, length);
    else if (g_str_has_suffix (name, ".csv") || g_str_has_suffix (name, ".svg"))
      g_assert_true (g_utf8_validate_len (text, length, NULL));
  }
}

static gboolean
run_stages (ProfpipeHarness *harness, char **stages, gboolean thorough)
{
  gboolean ran = FALSE, failed = FALSE;

  for (char **stage = stages; *stage != NULL; stage++) {
    if (**stage == '+' && !thorough)
      continue;

    g_auto (GStrv) parts = g_strsplit (*stage + (**stage == '+'), ":", -1);
    g_autoptr (GError) error = NULL;

    if (**stage != '+' && thorough)
      profpipe_harness_probe (harness, parts[0], NULL);
    if (profpipe_harness_run (harness, parts[0], (const char *const *) parts + 1, &error)) {
      ran = TRUE;
      continue;
    }
    /* That would be a misspelt stage or option of the target, unless it names a fuzzed file. */
    if (g_error_matches (error, PROFPIPE_ERROR, PROFPIPE_ERROR_USAGE) &&
        strstr (error->message, "/profpipe-fuzz-") == NULL)
      g_error ("%s", error->message);
    failed |= !g_error_matches (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT);
  }
  return ran && !failed;
}

gboolean
fuzz_capture_run (FuzzCapture *self, const char *data, gsize size, gboolean thorough)
{
  const FuzzTarget *target = self->target;
  g_autofree char *previous = g_get_current_dir ();
  g_autoptr (ProfpipeHarness) harness = NULL;
  gboolean taken;

  write_parts (self->paths, data, size);
  /* A cluster's list names its result folders from the working directory. */
  g_assert_cmpint (g_chdir (self->folder), ==, 0);
  harness = profpipe_harness_new (self->registry,
                                  g_file_test ("input", G_FILE_TEST_EXISTS) ? "input" : ".");
  taken = target->read != NULL
              ? target->read (self->registry, profpipe_harness_get_context (harness), "input")
              : run_stages (harness, self->stages, thorough);
  if (thorough)
    check_summary (profpipe_harness_get_context (harness));
  check_files (profpipe_harness_get_output (harness));
  g_assert_cmpint (g_chdir (previous), ==, 0);
  return taken && !profpipe_harness_is_damaged (harness);
}
