/* SPDX-License-Identifier: Apache-2.0 */
#include "batch/batch-private.h"

#include "batch/unpack-private.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define TAR_MARK_OFFSET 257
#define TAR_MARK "ustar"

struct _ProfpipeArchive {
  GObject parent_instance;

  char *path, *folder, *root, *top, *damage;
};

G_DEFINE_FINAL_TYPE (ProfpipeArchive, profpipe_archive, G_TYPE_OBJECT)

static GMutex opening;
static GHashTable *opened; /* from an archive's size, time and path to a GWeakRef */

static void
profpipe_archive_finalize (GObject *object)
{
  ProfpipeArchive *self = PROFPIPE_ARCHIVE (object);

  if (self->folder != NULL)
    profpipe_scratch_remove_folder (self->folder);
  g_free (self->path);
  g_free (self->folder);
  g_free (self->root);
  g_free (self->top);
  g_free (self->damage);
  G_OBJECT_CLASS (profpipe_archive_parent_class)->finalize (object);
}

static void
profpipe_archive_class_init (ProfpipeArchiveClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_archive_finalize;
}

static void
profpipe_archive_init (ProfpipeArchive *self)
{
}

static gboolean
has_mark (GBytes *start, gsize offset, const char *mark)
{
  gsize size = 0;
  const char *data = g_bytes_get_data (start, &size);

  return size >= offset + strlen (mark) && memcmp (data + offset, mark, strlen (mark)) == 0;
}

gboolean
profpipe_archive_detect (const char *path)
{
  g_return_val_if_fail (path != NULL, FALSE);

  /* zip, empty zip, zstd, pzstd and xz. Peeking undoes gzip. */
  static const char *const marks[] = { "PK\3\4", "PK\5\6", "\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18",
                                       "\3757zXZ" };
  g_autoptr (GBytes) start =
      profpipe_peek_file (path, PROFPIPE_INPUT_BINARY, TAR_MARK_OFFSET + sizeof TAR_MARK);

  if (start == NULL)
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (marks); i++) {
    if (has_mark (start, 0, marks[i]))
      return TRUE;
  }
  /* A tar header pads the first name with NULs, which no text has. */
  return (has_mark (start, TAR_MARK_OFFSET, TAR_MARK) &&
          memchr (g_bytes_get_data (start, NULL), '\0', TAR_MARK_OFFSET) != NULL) ||
         (has_mark (start, 0, "BZh") && has_mark (start, 4, "1AY&SY"));
}

static char *
strip_endings (const char *path)
{
  static const char *const endings[] = { ".gz",  ".zst",  ".xz",  ".bz2", ".tar",
                                         ".tgz", ".tzst", ".txz", ".zip" };
  char *name = g_path_get_basename (path);

  for (gsize i = 0; i < G_N_ELEMENTS (endings); i++) {
    char *dot = strrchr (name, '.');

    if (dot != NULL && dot > name + strspn (name, ".") && g_ascii_strcasecmp (dot, endings[i]) == 0)
      *dot = '\0';
  }
  return name;
}

static char *
find_top (const char *root)
{
  g_auto (GStrv) paths = profpipe_list_folder (root, "(?s).*");
  gboolean single = g_strv_length (paths) == 1 && g_file_test (paths[0], G_FILE_TEST_IS_DIR);

  return g_strdup (single ? paths[0] : root);
}

static gboolean
unpack (const char *path, const char *root, char **damage, GError **error)
{
#ifdef HAVE_ARCHIVES
  if (mkdir (root, 0700) == 0)
    return profpipe_unpack (path, root, damage, error);
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_IO, "%s: %s", root, g_strerror (errno));
#else
  g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_TOOL,
                       "this profpipe was built without libarchive; unpack the archive yourself, "
                       "or build with -Darchives=enabled");
#endif
  return FALSE;
}

static ProfpipeArchive *
archive_new (const char *path, GError **error)
{
  g_autoptr (ProfpipeArchive) self = g_object_new (PROFPIPE_TYPE_ARCHIVE, NULL);
  g_autofree char *name = strip_endings (path);

  self->path = g_strdup (path);
  self->folder = profpipe_scratch_make_folder (error);
  if (self->folder == NULL)
    return NULL;

  /* A capture whose files lie at the top of the archive then has the archive's name. */
  self->root = g_build_filename (self->folder, name, NULL);
  if (!unpack (path, self->root, &self->damage, error)) {
    g_prefix_error (error, "%s: ", path);
    return NULL;
  }
  self->top = find_top (self->root);
  return g_steal_pointer (&self);
}

ProfpipeArchive *
profpipe_archive_open (const char *path, GError **error)
{
  g_return_val_if_fail (path != NULL, NULL);

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&opening);
  g_autofree char *real = realpath (path, NULL);
  struct stat status;

  if (real == NULL || stat (real, &status) < 0) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_IO, "%s: %s", path, g_strerror (errno));
    return NULL;
  }
  if (opened == NULL)
    opened = g_hash_table_new (g_str_hash, g_str_equal);

  g_autofree char *key =
      g_strdup_printf ("%lld %lld.%ld %s", (long long) status.st_size,
                       (long long) status.st_mtim.tv_sec, status.st_mtim.tv_nsec, real);
  GWeakRef *known = g_hash_table_lookup (opened, key);
  if (known == NULL) {
    known = g_new0 (GWeakRef, 1);
    g_hash_table_insert (opened, g_steal_pointer (&key), known);
  }

  ProfpipeArchive *self = g_weak_ref_get (known);
  if (self == NULL) {
    self = archive_new (real, error);
    g_weak_ref_set (known, self);
  }
  return self;
}

const char *
profpipe_archive_get_path (ProfpipeArchive *self)
{
  g_return_val_if_fail (PROFPIPE_IS_ARCHIVE (self), NULL);

  return self->path;
}

const char *
profpipe_archive_get_root (ProfpipeArchive *self)
{
  g_return_val_if_fail (PROFPIPE_IS_ARCHIVE (self), NULL);

  return self->root;
}

const char *
profpipe_archive_get_top (ProfpipeArchive *self)
{
  g_return_val_if_fail (PROFPIPE_IS_ARCHIVE (self), NULL);

  return self->top;
}

const char *
profpipe_archive_get_damage (ProfpipeArchive *self)
{
  g_return_val_if_fail (PROFPIPE_IS_ARCHIVE (self), NULL);

  return self->damage;
}
