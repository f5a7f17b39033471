/* SPDX-License-Identifier: Apache-2.0 */
/* An entry is a folder KEY-XXXXXX with the results and, once they are whole, a record. Its files
 * never change. Its writer and its readers hold a shared lock on it, which the kernel lets go
 * however they end; so one that has neither a record nor a lock is a leftover. */
#include "cache.h"

#include "columns-format.h"
#include "settings.h"
#include "survey.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define ENTRY_PATTERN "[0-9a-f]+-[A-Za-z0-9]{6}"
#define RECORD_NAME "record"

/* A checksum, and then the origin with each file's name, size and checksum. */
#define FILES_TYPE "a(aytt)"
#define RECORD_TYPE "(bbbaaya" CLI_PLACE_TYPE FILES_TYPE ")"

/* A job's result folder has a folder for each capture. */
#define RESULT_DEPTH 2

typedef struct {
  const char *folder;
  gint64 used;
  guint64 size;
} Candidate;

gboolean
cli_cache_get_limit (guint64 *limit, GError **error)
{
  const char *text = g_getenv (CLI_CACHE_SIZE_VARIABLE);

  *limit = 0;
  if (text == NULL || *text == '\0')
    text = CLI_CACHE_DEFAULT_SIZE;
  if (g_str_equal (text, "0") || app_parse_size (text, limit))
    return TRUE;
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_USAGE,
               CLI_CACHE_SIZE_VARIABLE " takes 0, or a size with its unit such as 500M, not '%s'",
               text);
  return FALSE;
}

/* Returns NULL unless it is a folder of the user's, which nobody else can enter. */
static char *
find_root (gboolean make)
{
  g_autofree char *root = g_build_filename (g_get_user_cache_dir (), "profpipe", "captures", NULL);
  struct stat status;

  if (!g_path_is_absolute (root) || (make && g_mkdir_with_parents (root, 0700) < 0) ||
      stat (root, &status) < 0 || !S_ISDIR (status.st_mode) || status.st_uid != geteuid () ||
      ((status.st_mode & 077) != 0 && chmod (root, 0700) < 0))
    return NULL;
  return g_steal_pointer (&root);
}

static GStrv
list_entries (const char *root)
{
  return root != NULL ? profpipe_list_folder (root, ENTRY_PATTERN) : g_new0 (char *, 1);
}

static gboolean
has_key (const char *folder, const char *key)
{
  return g_str_has_prefix (strrchr (folder, '/') + 1, key);
}

/* A file system without locks gives one to everyone. Mapped files outlast their names anyway. */
static CliCacheEntry *
lock_entry (const char *folder, int kind)
{
  int lock = open (folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  struct stat status;

  if (lock < 0)
    return NULL;
  if ((flock (lock, kind | LOCK_NB) < 0 && errno == EWOULDBLOCK) || fstat (lock, &status) < 0 ||
      status.st_uid != geteuid ()) {
    close (lock);
    return NULL;
  }
  return g_memdup2 (&(CliCacheEntry){ g_strdup (folder), lock }, sizeof (CliCacheEntry));
}

void
cli_cache_entry_free (CliCacheEntry *self)
{
  close (self->lock);
  g_free (self->folder);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CliCacheEntry, cli_cache_entry_free)

void
cli_cache_condemn (const CliCacheEntry *entry)
{
  unlinkat (entry->lock, RECORD_NAME, 0);
}

static int
remove_path (const char *path, const struct stat *status, int kind, struct FTW *place)
{
  return remove (path);
}

/* Returns FALSE, with errno, if the entry is not in use but stays. */
static gboolean
remove_if_unused (const char *folder)
{
  g_autoptr (CliCacheEntry) entry = lock_entry (folder, LOCK_EX);

  if (entry == NULL)
    return TRUE;
  cli_cache_condemn (entry);
  return nftw (folder, remove_path, 16, FTW_DEPTH | FTW_PHYS) == 0;
}

static GVariant *
read_record (const char *folder)
{
  g_autofree char *path = g_build_filename (folder, RECORD_NAME, NULL);
  g_autofree char *data = NULL;
  guint64 checksum = 0;
  gsize size = 0;

  if (!g_file_get_contents (path, &data, &size, NULL) || size <= sizeof checksum)
    return NULL;
  memcpy (&checksum, data, sizeof checksum);
  size -= sizeof checksum;
  if (checksum != columns_checksum (data + sizeof checksum, size, 0))
    return NULL;

  g_autoptr (GBytes) bytes = g_bytes_new (data + sizeof checksum, size);
  return g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE (RECORD_TYPE), bytes, FALSE));
}

/* The columns have checksums of their own, so that a query reads only those that it uses. */
static GVariant *
describe_file (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, NULL);
  guint64 size = file != NULL ? g_mapped_file_get_length (file) : G_MAXUINT64;
  guint64 checksum = file != NULL && !g_str_has_suffix (name, COLUMNS_FILE)
                         ? columns_checksum (g_mapped_file_get_contents (file), size, 0)
                         : 0;

  return g_variant_ref_sink (g_variant_new ("(^aytt)", name, size, checksum));
}

static gboolean
is_valid (const char *folder, GVariant *places, GVariant *files)
{
  gboolean valid = TRUE;

  for (gsize i = 0; i < g_variant_n_children (places) && valid; i++) {
    g_autoptr (GVariant) place = g_variant_get_child_value (places, i);

    valid = cli_place_is_unchanged (place);
  }
  for (gsize i = 0; i < g_variant_n_children (files) && valid; i++) {
    g_autoptr (GVariant) then = g_variant_get_child_value (files, i);
    g_autoptr (GVariant) name = g_variant_get_child_value (then, 0);
    g_autoptr (GVariant) now = describe_file (folder, g_variant_get_bytestring (name));

    valid = g_variant_equal (then, now);
  }
  return valid;
}

static gboolean
take_entry (const CliCacheEntry *entry, gboolean with_arguments, CliOrigin *origin)
{
  g_autoptr (GVariant) record = read_record (entry->folder);
  g_autoptr (GVariant) places = NULL, files = NULL;
  g_autofree const char **messages = NULL;
  CliOrigin kept = *origin;

  if (record == NULL)
    return FALSE;
  g_variant_get (record, "(bbb^a&ay@a" CLI_PLACE_TYPE "@" FILES_TYPE ")", &kept.is_job,
                 &kept.has_arguments, &kept.is_damaged, &messages, &places, &files);
  if ((with_arguments && !kept.has_arguments) || !is_valid (entry->folder, places, files))
    return FALSE;
  for (const char **message = messages; *message != NULL; message++)
    g_ptr_array_add (kept.messages, g_strdup (*message));
  *origin = kept;
  futimens (entry->lock, NULL);
  return TRUE;
}

CliCacheEntry *
cli_cache_find (const char *key, gboolean with_arguments, CliOrigin *origin)
{
  g_autofree char *root = find_root (FALSE);
  g_auto (GStrv) folders = list_entries (root);

  for (char **folder = folders; *folder != NULL; folder++) {
    g_autoptr (CliCacheEntry) entry = has_key (*folder, key) ? lock_entry (*folder, LOCK_SH) : NULL;

    if (entry != NULL && take_entry (entry, with_arguments, origin))
      return g_steal_pointer (&entry);
  }
  return NULL;
}

/* Returns the room that the files take. `paths` may be NULL. */
static guint64
list_files (const char *folder, guint depth, GPtrArray *paths) // NOLINT(misc-no-recursion)
{
  g_auto (GStrv) children = profpipe_list_folder (folder, "(?s).*");
  guint64 size = 0;
  struct stat status;

  for (char **child = children; *child != NULL; child++) {
    if (lstat (*child, &status) < 0)
      continue;
    if (S_ISDIR (status.st_mode) && depth > 1)
      size += list_files (*child, depth - 1, paths);
    if (S_ISREG (status.st_mode) && paths != NULL)
      g_ptr_array_add (paths, g_strdup (*child));
    size += MAX (status.st_size, status.st_blksize);
  }
  return size;
}

static int
compare_latest_first (gconstpointer first, gconstpointer second)
{
  const Candidate *a = first, *b = second;

  return (a->used < b->used) - (a->used > b->used);
}

/* Removes leftovers, the entries of a key, and those that do not fit into `room`. */
static void
make_room (const char *root, const char *key, guint64 room)
{
  g_auto (GStrv) folders = list_entries (root);
  g_autoptr (GArray) candidates = g_array_new (FALSE, FALSE, sizeof (Candidate));
  guint64 total = 0;

  for (char **folder = folders; *folder != NULL; folder++) {
    g_autofree char *record = g_build_filename (*folder, RECORD_NAME, NULL);
    struct stat status;

    if (has_key (*folder, key) || access (record, F_OK) < 0)
      remove_if_unused (*folder);
    if (stat (*folder, &status) == 0)
      g_array_append_vals (
          candidates,
          &(Candidate){ *folder,
                        status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000,
                        list_files (*folder, RESULT_DEPTH, NULL) },
          1);
  }
  g_array_sort (candidates, compare_latest_first);
  for (guint i = 0; i < candidates->len; i++) {
    total += g_array_index (candidates, Candidate, i).size;
    if (total > room)
      remove_if_unused (g_array_index (candidates, Candidate, i).folder);
  }
}

static gboolean
keep_file (const char *path, const char *folder, const char *name)
{
  g_autofree char *kept = g_build_filename (folder, name, NULL);
  g_autofree char *parent = g_path_get_dirname (kept);
  g_autoptr (GFile) source = g_file_new_for_path (path), target = g_file_new_for_path (kept);

  return (mkdir (parent, 0700) == 0 || errno == EEXIST) && chmod (path, 0600) == 0 &&
         (link (path, kept) == 0 ||
          g_file_copy (source, target, G_FILE_COPY_NONE, NULL, NULL, NULL, NULL));
}

static gboolean
fill_entry (const char *entry, const char *folder, GPtrArray *paths, const CliOrigin *origin)
{
  g_autoptr (GVariantBuilder) files = g_variant_builder_new (G_VARIANT_TYPE (FILES_TYPE));

  for (guint i = 0; i < paths->len; i++) {
    const char *name = (const char *) paths->pdata[i] + strlen (folder) + 1;
    g_autoptr (GVariant) file = describe_file (folder, name);

    if (!keep_file (paths->pdata[i], entry, name))
      return FALSE;
    g_variant_builder_add_value (files, file);
  }

  g_autoptr (GVariant) record = g_variant_ref_sink (
      g_variant_new ("(bbb@aay@a" CLI_PLACE_TYPE FILES_TYPE ")", origin->is_job,
                     origin->has_arguments, origin->is_damaged,
                     g_variant_new_bytestring_array ((const char *const *) origin->messages->pdata,
                                                     origin->messages->len),
                     g_variant_new_array (G_VARIANT_TYPE (CLI_PLACE_TYPE),
                                          (GVariant **) origin->places->pdata, origin->places->len),
                     files));
  guint64 checksum = columns_checksum (g_variant_get_data (record), g_variant_get_size (record), 0);
  g_autoptr (GString) data = g_string_new_len ((const char *) &checksum, sizeof checksum);
  g_autofree char *path = g_build_filename (entry, RECORD_NAME, NULL);

  g_string_append_len (data, g_variant_get_data (record), (gssize) g_variant_get_size (record));
  return g_file_set_contents_full (path, data->str, (gssize) data->len,
                                   G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
}

void
cli_cache_store (const char *key, const char *folder, const CliOrigin *origin, guint64 limit)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  guint64 size = list_files (folder, RESULT_DEPTH, paths);
  g_autofree char *root = find_root (TRUE);

  if (root == NULL)
    return;
  make_room (root, key, size <= limit ? limit - size : limit);

  g_autofree char *path = g_strdup_printf ("%s/%s-XXXXXX", root, key);
  if (size > limit || g_mkdtemp_full (path, 0700) == NULL)
    return;

  CliCacheEntry *entry = lock_entry (path, LOCK_SH);
  gboolean is_whole = entry != NULL && fill_entry (path, folder, paths, origin);
  g_clear_pointer (&entry, cli_cache_entry_free);
  if (!is_whole)
    remove_if_unused (path);
}

gboolean
cli_cache_clear (GError **error)
{
  g_autofree char *root = find_root (FALSE);
  g_auto (GStrv) folders = list_entries (root);

  for (char **folder = folders; *folder != NULL; folder++) {
    g_autofree char *record = g_build_filename (*folder, RECORD_NAME, NULL);

    unlink (record);
    if (!remove_if_unused (*folder)) {
      g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_IO, "%s: cannot be removed: %s", *folder,
                   g_strerror (errno));
      return FALSE;
    }
  }
  return TRUE;
}
