/* SPDX-License-Identifier: Apache-2.0 */
#include "pipeline/manifest-private.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Of temporary files, the journal, and what the programs keep beside the results. */
#define HIDDEN_PREFIX ".profpipe-"
#define JOURNAL_NAME HIDDEN_PREFIX "journal"

enum {
  LARGEST_LIST = 256 * 1024 * 1024,
};

struct ProfpipeManifest {
  char *folder;
  char *journal;
  GHashTable *files; /* "SIZE NAME", which is also a line of the journal */
  gboolean has_summary;
};

static char *
make_key (const char *name, guint64 size)
{
  return g_strdup_printf ("%" G_GUINT64_FORMAT " %s", size, name);
}

static char *
read_list (const char *path, gsize *size)
{
  struct stat status;
  char *text = NULL;

  if (stat (path, &status) == 0 && S_ISREG (status.st_mode) && status.st_size <= LARGEST_LIST)
    g_file_get_contents (path, &text, size, NULL);
  return text;
}

static char *
dup_member (const char *object, gsize length, const char *key)
{
  gsize size;
  const char *value = profpipe_json_find (object, length, key, &size);

  return value != NULL ? profpipe_json_dup_text (value, size) : NULL;
}

static void
add_listed (ProfpipeManifest *self, const char *summary, gsize size, const char *key)
{
  gsize length, position = 0, file_length, key_length;
  const char *list = profpipe_json_find (summary, size, key, &length);
  const char *file, *no_key;

  if (list == NULL || list[0] != '[')
    return;
  while (
      (file = profpipe_json_next (list, length, &position, &no_key, &key_length, &file_length))) {
    g_autofree char *name = file[0] == '{' ? dup_member (file, file_length, "name") : NULL;
    g_autofree char *bytes = name != NULL ? dup_member (file, file_length, "size") : NULL;

    if (bytes != NULL)
      g_hash_table_add (self->files, make_key (name, g_ascii_strtoull (bytes, NULL, 10)));
  }
}

static void
read_summary (ProfpipeManifest *self)
{
  g_autofree char *path = g_build_filename (self->folder, PROFPIPE_SUMMARY_NAME, NULL);
  g_autofree char *generator = NULL;
  gsize size = 0, used;
  g_autofree char *text = read_list (path, &size);

  if (text == NULL || text[0] != '{' || !profpipe_json_check (text, size, &used, NULL))
    return;
  generator = dup_member (text, used, "generator");
  if (g_strcmp0 (generator, "profpipe") != 0)
    return;
  self->has_summary = TRUE;
  add_listed (self, text, used, "files");
  add_listed (self, text, used, "earlier_files");
}

ProfpipeManifest *
profpipe_manifest_read (const char *folder)
{
  ProfpipeManifest *self = g_new0 (ProfpipeManifest, 1);
  g_autofree char *journal = NULL;
  g_auto (GStrv) lines = NULL;

  self->folder = g_strdup (folder);
  self->journal = g_build_filename (folder, JOURNAL_NAME, NULL);
  self->files = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  /* A run under way drops its journal after writing the summary, so this order misses nothing. */
  journal = read_list (self->journal, NULL);
  lines = g_strsplit (journal != NULL ? journal : "", "\n", -1);
  for (gsize i = 0; lines[i] != NULL; i++)
    g_hash_table_add (self->files, g_strdup (lines[i]));
  read_summary (self);
  return self;
}

void
profpipe_manifest_free (ProfpipeManifest *self)
{
  g_free (self->folder);
  g_free (self->journal);
  g_hash_table_unref (self->files);
  g_free (self);
}

gboolean
profpipe_manifest_exists (const ProfpipeManifest *self)
{
  return self->has_summary || g_hash_table_size (self->files) > 0;
}

gboolean
profpipe_manifest_owns (const ProfpipeManifest *self, const char *name)
{
  g_autofree char *path = g_build_filename (self->folder, name, NULL);
  g_autofree char *key = NULL;
  struct stat status;

  if (g_str_has_prefix (name, HIDDEN_PREFIX) || strcmp (name, PROFPIPE_LOG_NAME) == 0)
    return TRUE;
  if (strcmp (name, PROFPIPE_SUMMARY_NAME) == 0)
    return self->has_summary;
  if (lstat (path, &status) < 0 || !S_ISREG (status.st_mode))
    return FALSE;
  key = make_key (name, status.st_size);
  return g_hash_table_contains (self->files, key);
}

gboolean
profpipe_manifest_owns_all (const ProfpipeManifest *self)
{
  g_autoptr (GDir) folder = g_dir_open (self->folder, 0, NULL);
  const char *name;

  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL)
    if (!profpipe_manifest_owns (self, name))
      return FALSE;
  return folder != NULL;
}

/* A journal that cannot be written costs only the recognition of a killed run's files. */
void
profpipe_manifest_note (const ProfpipeManifest *self, const char *name, guint64 size)
{
  g_autofree char *key = make_key (name, size);
  g_autofree char *line = g_strconcat (key, "\n", NULL);
  int fd = open (self->journal, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK,
                 0640);

  if (fd < 0)
    return;
  if (write (fd, line, strlen (line)) < 0)
    g_debug ("%s: cannot write", self->journal);
  close (fd);
}

void
profpipe_manifest_drop_journal (const ProfpipeManifest *self)
{
  unlink (self->journal);
}
