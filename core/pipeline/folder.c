/* SPDX-License-Identifier: Apache-2.0 */
#include "pipeline/folder-private.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/output-private.h"
#include "pipeline/earlier-private.h"
#include "pipeline/values-private.h"

enum {
  FOLDER_MODE = 0750,
  LOCK_RETRY_MICROSECONDS = 50000,
};

struct _ProfpipeFolder {
  GObject parent_instance;

  char *path;
  int fd;
  ProfpipeManifest *manifest;

  GMutex lock;
  GHashTable *inputs;  /* "DEVICE:INODE" */
  GTree *opened;       /* from an input's path to its `struct stat` when it was first opened */
  GHashTable *writers; /* from a file's name to its stage */
};

G_DEFINE_FINAL_TYPE (ProfpipeFolder, profpipe_folder, G_TYPE_OBJECT)

static void
profpipe_folder_finalize (GObject *object)
{
  ProfpipeFolder *self = PROFPIPE_FOLDER (object);

  profpipe_folder_close (self);
  g_free (self->path);
  g_clear_pointer (&self->manifest, profpipe_manifest_free);
  g_hash_table_unref (self->inputs);
  g_tree_unref (self->opened);
  g_hash_table_unref (self->writers);
  g_mutex_clear (&self->lock);
  G_OBJECT_CLASS (profpipe_folder_parent_class)->finalize (object);
}

static void
profpipe_folder_class_init (ProfpipeFolderClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_folder_finalize;
}

static void
profpipe_folder_init (ProfpipeFolder *self)
{
  self->fd = -1;
  g_mutex_init (&self->lock);
  self->inputs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->opened = profpipe_text_tree_new ();
  self->writers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
}

static void
file_clear (gpointer data)
{
  g_free (((ProfpipeFile *) data)->name);
}

GArray *
profpipe_files_new (void)
{
  GArray *files = g_array_new (FALSE, FALSE, sizeof (ProfpipeFile));

  g_array_set_clear_func (files, file_clear);
  return files;
}

void
profpipe_files_add (GArray *files, const char *name, guint64 size)
{
  ProfpipeFile file = { g_strdup (name), size };

  g_array_append_val (files, file);
}

/* Permission bits say nothing of read-only mounts, ACLs or a server's view, so this tries. */
static gboolean
can_write (const char *folder, GError **error)
{
  g_autoptr (ProfpipeOutput) trial =
      profpipe_output_new (folder, PROFPIPE_SUMMARY_NAME, NULL, error);

  return trial != NULL;
}

gboolean
profpipe_folder_is_free (const char *path)
{
  g_autoptr (ProfpipeManifest) manifest = profpipe_manifest_read (path);
  g_autofree char *parent = g_path_get_dirname (path);
  struct stat status;

  if (lstat (path, &status) < 0)
    return can_write (parent, NULL);
  return profpipe_manifest_owns_all (manifest) && can_write (path, NULL);
}

static void
remove_stale_temporaries (ProfpipeFolder *self)
{
  g_autoptr (GDir) folder = g_dir_open (self->path, 0, NULL);
  const char *name;

  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL)
    if (g_str_has_prefix (name, PROFPIPE_TEMPORARY_PREFIX))
      unlinkat (self->fd, name, 0);
}

static gboolean
take_turn (ProfpipeFolder *self, ProfpipeReporter *reporter, GError **error)
{
  for (guint attempt = 0; flock (self->fd, LOCK_EX | LOCK_NB) < 0; attempt++) {
    /* Some network file systems have no locks. Temporaries may then be another run's. */
    if (errno != EWOULDBLOCK && errno != EINTR)
      return TRUE;
    if (attempt == 0)
      profpipe_reporter_tell (reporter, PROFPIPE_SEVERITY_NOTICE, self, NULL, self->path,
                              "another run is writing here; waiting for it to end");
    if (profpipe_reporter_is_cancelled (reporter, error))
      return FALSE;
    g_usleep (LOCK_RETRY_MICROSECONDS);
  }
  remove_stale_temporaries (self);
  return TRUE;
}

static char *
identify (const struct stat *status)
{
  return g_strdup_printf ("%" G_GUINT64_FORMAT ":%" G_GUINT64_FORMAT, (guint64) status->st_dev,
                          (guint64) status->st_ino);
}

static gboolean
may_replace (ProfpipeFolder *self, const char *name, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_autofree char *path = g_build_filename (self->path, name, NULL);
  g_autofree char *identity = NULL;
  const char *cause = NULL;
  struct stat status;

  if (stat (path, &status) < 0 && lstat (path, &status) < 0)
    return TRUE;
  identity = identify (&status);
  if (g_hash_table_contains (self->inputs, identity))
    cause = "is an input of this run";
  else if (S_ISDIR (status.st_mode))
    cause = "is a folder";
  else if (!profpipe_manifest_owns (self->manifest, name))
    cause = "is not as profpipe wrote it";
  else
    return TRUE;
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_IO,
               "%s %s, and is not replaced; choose another result folder with -o", path, cause);
  return FALSE;
}

ProfpipeFolder *
profpipe_folder_open (const char *path, const char *capture, ProfpipeReporter *reporter,
                      GError **error)
{
  g_autoptr (ProfpipeFolder) self = g_object_new (PROFPIPE_TYPE_FOLDER, NULL);

  self->path = g_strdup (path);
  if (g_mkdir_with_parents (path, FOLDER_MODE) == 0)
    self->fd = open (path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (self->fd < 0) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_IO,
                 "%s: cannot make the result folder: %s; choose another with -o", path,
                 g_strerror (errno));
    return NULL;
  }
  if (!take_turn (self, reporter, error))
    return NULL;

  self->manifest = profpipe_manifest_read (path);
  profpipe_folder_protect (self, capture);
  if (!can_write (path, error))
    return NULL;
  return g_steal_pointer (&self);
}

gboolean
profpipe_folder_clear (ProfpipeFolder *self, GHashTable *spared, GError **error)
{
  gboolean cleared = profpipe_earlier_remove (self->path, spared, error) &&
                     profpipe_earlier_remove_job (self->path, spared, error);

  profpipe_manifest_free (self->manifest);
  self->manifest = profpipe_manifest_read (self->path);
  return cleared;
}

void
profpipe_folder_close (ProfpipeFolder *self)
{
  if (self->fd >= 0)
    close (self->fd);
  self->fd = -1;
}

const char *
profpipe_folder_get_path (ProfpipeFolder *self)
{
  return self->path;
}

void
profpipe_folder_protect (ProfpipeFolder *self, const char *path)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  struct stat status;

  if (stat (path, &status) < 0)
    return;
  g_hash_table_add (self->inputs, identify (&status));
  if (S_ISREG (status.st_mode) && g_tree_lookup (self->opened, path) == NULL)
    g_tree_insert (self->opened, g_strdup (path), g_memdup2 (&status, sizeof status));
}

static gboolean
add_if_changed (gpointer path, gpointer status, gpointer paths)
{
  const struct stat *then = status;
  struct stat now;

  /* A file that was removed or replaced stays whole for those who have it open. */
  if (stat (path, &now) == 0 && now.st_dev == then->st_dev && now.st_ino == then->st_ino &&
      (now.st_size != then->st_size || now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
       now.st_mtim.tv_nsec != then->st_mtim.tv_nsec))
    g_strv_builder_add (paths, path);
  return FALSE;
}

char **
profpipe_folder_list_changed (ProfpipeFolder *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();

  g_tree_foreach (self->opened, add_if_changed, paths);
  return g_strv_builder_end (paths);
}

gboolean
profpipe_folder_is_input (ProfpipeFolder *self, const char *path)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  struct stat status;
  g_autofree char *identity = stat (path, &status) == 0 ? identify (&status) : NULL;

  return identity != NULL && g_hash_table_contains (self->inputs, identity);
}

gboolean
profpipe_folder_has_input_below (ProfpipeFolder *self, const char *path)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_autofree char *prefix = g_strconcat (path, "/", NULL);
  GTreeNode *next = g_tree_lower_bound (self->opened, prefix);

  return next != NULL && g_str_has_prefix (g_tree_node_key (next), prefix);
}

static gboolean
claim (ProfpipeFolder *self, const char *stage, const char *name, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const char *writer = g_hash_table_lookup (self->writers, name);

  if (strcmp (name, PROFPIPE_SUMMARY_NAME) == 0 || strcmp (name, PROFPIPE_LOG_NAME) == 0)
    writer = "profpipe";
  if (writer != NULL && strcmp (writer, stage) != 0) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FAILED, "%s is also written by '%s'", name,
                 writer);
    return FALSE;
  }
  g_hash_table_insert (self->writers, g_strdup (name), g_strdup (stage));
  return TRUE;
}

ProfpipeOutput *
profpipe_folder_create (ProfpipeFolder *self, const char *stage, const char *name,
                        ProfpipeReporter *reporter, GError **error)
{
  g_autoptr (ProfpipeOutput) output = profpipe_output_new (self->path, name, reporter, error);

  if (output == NULL || !may_replace (self, name, error) || !claim (self, stage, name, error))
    return NULL;
  return g_steal_pointer (&output);
}

static void
note (ProfpipeFolder *self, ProfpipeOutput *output)
{
  g_autofree char *sum = profpipe_output_dup_checksum (output);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  profpipe_manifest_note (self->manifest, profpipe_output_get_name (output),
                          profpipe_output_get_temporary_path (output, NULL), sum);
}

gboolean
profpipe_folder_commit (ProfpipeFolder *self, GPtrArray *outputs, GArray *files, GError **error)
{
  /* Another stage may have opened one of the old files since its successor was begun. */
  for (guint i = 0; i < outputs->len; i++)
    if (!may_replace (self, profpipe_output_get_name (outputs->pdata[i]), error))
      return FALSE;

  for (guint i = 0; i < outputs->len; i++) {
    const char *name = profpipe_output_get_name (outputs->pdata[i]);
    guint64 size;

    if (!profpipe_output_finish (outputs->pdata[i], &size, error))
      return FALSE;
    if (strcmp (name, PROFPIPE_LOG_NAME) != 0)
      note (self, outputs->pdata[i]);
    if (!profpipe_output_commit (outputs->pdata[i], error))
      return FALSE;
    if (files != NULL)
      profpipe_files_add (files, name, size);
  }
  return TRUE;
}

gboolean
profpipe_folder_write (ProfpipeFolder *self, const char *name, const GString *text, GError **error)
{
  g_autoptr (GPtrArray) outputs = g_ptr_array_new_with_free_func (g_object_unref);
  ProfpipeOutput *output = profpipe_output_new (self->path, name, NULL, error);

  if (output == NULL)
    return FALSE;
  g_ptr_array_add (outputs, output);
  profpipe_output_write (output, text->str, text->len);
  return profpipe_folder_commit (self, outputs, NULL, error);
}

gboolean
profpipe_folder_write_log (ProfpipeFolder *self, GString *log, GError **error)
{
  g_auto (GStrv) names = profpipe_manifest_append_list (self->manifest, log);

  if (!profpipe_folder_write (self, PROFPIPE_LOG_NAME, log, error))
    return FALSE;
  profpipe_manifest_seal (self->manifest, (const char *const *) names);
  return TRUE;
}

gboolean
profpipe_folder_link (ProfpipeFolder *self, const char *name, const char *inner, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_autofree char *second = g_build_filename (inner, name, NULL);

  mkdirat (self->fd, inner, FOLDER_MODE);
  profpipe_manifest_note_link (self->manifest, second, name);
  if (linkat (self->fd, name, self->fd, second, 0) == 0)
    return TRUE;
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_IO, "%s: cannot make a hard link: %s", second,
               g_strerror (errno));
  return FALSE;
}

void
profpipe_folder_sweep (ProfpipeFolder *self, GHashTable *written)
{
  g_auto (GStrv) names = profpipe_manifest_list_owned (self->manifest);

  for (char **name = names; *name != NULL; name++) {
    g_autofree char *path = g_build_filename (self->path, *name, NULL);

    if (!g_hash_table_contains (written, *name) && !profpipe_folder_is_input (self, path))
      unlinkat (self->fd, *name, 0);
  }
}
