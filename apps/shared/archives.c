/* SPDX-License-Identifier: Apache-2.0 */
#include "archives.h"

#include "paths.h"
#include "scratch.h"
#include "terminal.h"
#include "unpack.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define TAR_MARK_OFFSET 257
#define TAR_MARK "ustar"

static GPtrArray *opened;

static gboolean
has_mark (GBytes *start, gsize offset, const char *mark)
{
  gsize size = 0;
  const char *data = g_bytes_get_data (start, &size);

  return size >= offset + strlen (mark) && memcmp (data + offset, mark, strlen (mark)) == 0;
}

gboolean
app_archive_detect (const char *path)
{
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
    return app_unpack (path, root, damage, error);
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_IO, "%s: %s", root, g_strerror (errno));
#else
  g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_TOOL,
                       "this profpipe was built without libarchive; unpack the archive yourself, "
                       "or build with -Darchives=enabled");
#endif
  return FALSE;
}

const AppArchive *
app_archive_open (const char *path, GError **error)
{
  g_autofree char *real = realpath (path, NULL);

  if (real == NULL) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_IO, "%s: %s", path, g_strerror (errno));
    return NULL;
  }
  if (opened == NULL)
    opened = g_ptr_array_new ();
  for (guint i = 0; i < opened->len; i++) {
    if (g_str_equal (((AppArchive *) opened->pdata[i])->path, real))
      return opened->pdata[i];
  }

  g_autofree char *folder = app_scratch_make_folder (error);
  if (folder == NULL)
    return NULL;

  /* A capture whose files lie at the top of the archive then has the archive's name. */
  g_autofree char *name = strip_endings (real);
  g_autofree char *root = g_build_filename (folder, name, NULL);
  g_autofree char *damage = NULL;
  if (!unpack (real, root, &damage, error)) {
    g_prefix_error (error, "%s: ", real);
    return NULL;
  }

  AppArchive *self = g_new (AppArchive, 1);
  self->top = find_top (root);
  self->path = g_steal_pointer (&real);
  self->name = g_steal_pointer (&name);
  self->root = g_steal_pointer (&root);
  self->damage = g_steal_pointer (&damage);
  g_ptr_array_add (opened, self);
  app_terminal_add_alias (self->root, self->path);
  return self;
}

const AppArchive *
app_archive_find (const char *path)
{
  for (guint i = 0; opened != NULL && i < opened->len; i++) {
    const AppArchive *archive = opened->pdata[i];

    if (app_path_lies_in (path, archive->root))
      return archive;
  }
  return NULL;
}
