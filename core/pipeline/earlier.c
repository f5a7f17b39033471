/* SPDX-License-Identifier: Apache-2.0 */
#include "pipeline/earlier-private.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "pipeline/values-private.h"

enum {
  MOST_NAMED = 8,
  LARGEST_ROSTER = 256 * 1024 * 1024,
};

/* Resolving a path takes a call for each of its parts, so only the same file is worth it. */
static gboolean
leads_to (const char *path, const char *real_path, ino_t inode)
{
  struct stat status;

  if (stat (path, &status) < 0 || status.st_ino != inode)
    return FALSE;

  g_autofree char *real = profpipe_real_path (path);
  return strcmp (real, real_path) == 0;
}

static const char *
find_obstacle (const ProfpipeManifest *manifest, const char *path, const char *name,
               const char *capture, const struct stat *of_capture)
{
  /* No result is a folder, so for a capture that is one the order of the two does not matter. */
  if (S_ISDIR (of_capture->st_mode) && profpipe_manifest_owns (manifest, name))
    return NULL;
  if (leads_to (path, capture, of_capture->st_ino))
    return "is an input of this run";
  if (profpipe_manifest_owns (manifest, name))
    return NULL;
  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    return "is a folder";
  if (profpipe_manifest_lists (manifest, name))
    return "has changed since profpipe wrote it";
  return "is not known as a file of profpipe's";
}

static void
collect_matches (const char *folder, const char *pattern, GTree *names)
{
  const char *slash = strchr (pattern, '/');
  g_autofree char *prefix = g_strndup (pattern, slash != NULL ? slash + 1 - pattern : 0);
  g_autofree char *place = g_build_filename (folder, prefix, NULL);
  g_autofree char *path = g_build_filename (folder, pattern, NULL);
  g_autoptr (GDir) listing = strchr (pattern, '*') != NULL ? g_dir_open (place, 0, NULL) : NULL;

  if (lstat (path, &(struct stat){ 0 }) == 0)
    g_tree_insert (names, g_strdup (pattern), NULL);
  if (listing == NULL)
    return;

  g_autoptr (GPatternSpec) spec = g_pattern_spec_new (pattern + strlen (prefix));
  for (const char *name; (name = g_dir_read_name (listing)) != NULL;)
    if (*name != '.' && g_pattern_spec_match_string (spec, name))
      g_tree_insert (names, g_strconcat (prefix, name, NULL), NULL);
}

gboolean
profpipe_earlier_check (const char *folder, const char *capture, const char *const *patterns,
                        GError **error)
{
  g_autoptr (ProfpipeManifest) manifest = profpipe_manifest_read (folder);
  g_autoptr (GTree) names = profpipe_text_tree_new ();
  g_autoptr (GString) causes = g_string_new (NULL);
  struct stat of_capture = { 0 };
  guint count = 0;

  stat (capture, &of_capture);
  for (; *patterns != NULL; patterns++)
    collect_matches (folder, *patterns, names);
  for (GTreeNode *node = g_tree_node_first (names); node != NULL; node = g_tree_node_next (node)) {
    g_autofree char *path = g_build_filename (folder, g_tree_node_key (node), NULL);
    const char *cause =
        find_obstacle (manifest, path, g_tree_node_key (node), capture, &of_capture);

    if (cause != NULL && count++ < MOST_NAMED)
      g_string_append_printf (causes, "%s %s\n", path, cause);
  }
  return count == 0 ||
         profpipe_refuse (error,
                          "%s%snothing is replaced; move %s away, or choose another result folder "
                          "with -o",
                          causes->str, count > MOST_NAMED ? "...\n" : "",
                          count > 1 ? "them" : "it");
}

static gboolean
is_spared (GHashTable *spared, const char *path)
{
  g_autofree char *real = spared != NULL ? profpipe_real_path (path) : NULL;

  return spared != NULL && g_hash_table_contains (spared, real);
}

/* The summary goes first and the log last, so a kill leaves nothing that passes for whole. */
gboolean
profpipe_earlier_remove (const char *folder, GHashTable *spared, GError **error)
{
  g_autoptr (ProfpipeManifest) manifest = profpipe_manifest_read (folder);
  g_auto (GStrv) names = profpipe_manifest_list_owned (manifest);
  g_autofree char *stamp = g_build_filename (folder, PROFPIPE_HIDDEN_PREFIX "stamp", NULL);

  unlink (stamp);
  for (char **name = names; *name != NULL; name++) {
    g_autofree char *path = g_build_filename (folder, *name, NULL);
    g_autofree char *parent = g_path_get_dirname (path);

    if (!is_spared (spared, path) && unlink (path) < 0 && errno != ENOENT) {
      g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_IO,
                   "%s: cannot remove this earlier result: %s; choose another folder with -o", path,
                   g_strerror (errno));
      return FALSE;
    }
    if (strchr (*name, '/') != NULL)
      rmdir (parent);
  }
  profpipe_manifest_drop_journal (manifest);
  return TRUE;
}

gboolean
profpipe_earlier_remove_folder (const char *folder, GHashTable *spared, GError **error)
{
  int fd = open (folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

  if (fd < 0)
    return TRUE;

  /* A run that is under way there has removed the earlier results itself. */
  gboolean is_busy = flock (fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK;
  gboolean removed = is_busy || profpipe_earlier_remove (folder, spared, error);
  close (fd);
  return removed;
}

static gboolean
remove_rank (const char *root, const char *entry, gsize length, GHashTable *spared, GError **error)
{
  gsize size = 0;
  const char *value = *entry == '{' ? profpipe_json_find (entry, length, "results", &size) : NULL;
  g_autofree char *escaped = value != NULL ? profpipe_json_dup_text (value, size) : NULL;
  g_autofree char *relative = g_uri_unescape_string (escaped, NULL);

  if (relative == NULL || !g_str_has_prefix (relative, "../"))
    return TRUE;

  const char *name = relative + strlen ("../");
  g_autofree char *folder = g_build_filename (root, name, NULL);
  if (*name == '\0' || strchr (name, '/') != NULL || g_str_equal (name, ".") ||
      g_str_equal (name, "..") || g_file_test (folder, G_FILE_TEST_IS_SYMLINK) ||
      is_spared (spared, folder))
    return TRUE;
  if (!profpipe_earlier_remove_folder (folder, spared, error))
    return FALSE;
  rmdir (folder);
  return TRUE;
}

/* Only the roster says which folders are the job's: others may hold runs that the user keeps. */
gboolean
profpipe_earlier_remove_job (const char *root, GHashTable *spared, GError **error)
{
  g_autofree char *cluster = g_build_filename (root, PROFPIPE_CLUSTER_FOLDER, NULL);
  g_autofree char *path = g_build_filename (cluster, PROFPIPE_ROSTER_NAME, NULL);
  g_autoptr (GBytes) roster = profpipe_peek_file (path, PROFPIPE_INPUT_BINARY, LARGEST_ROSTER);
  gsize size = 0, length = 0, position = 0, entry_length = 0;
  const char *text = roster != NULL ? g_bytes_get_data (roster, &size) : NULL;
  const char *list = NULL, *entry = NULL;

  if (roster == NULL)
    return TRUE;
  if (!profpipe_earlier_remove_folder (cluster, spared, error))
    return FALSE;
  if (size > 0 && *text == '{' && profpipe_json_check (text, size, &size, NULL))
    list = profpipe_json_find (text, size, "captures", &length);
  while (list != NULL &&
         (entry = profpipe_json_next (list, length, &position, NULL, NULL, &entry_length)) != NULL)
    if (!remove_rank (root, entry, entry_length, spared, error))
      return FALSE;
  unlink (path);
  rmdir (cluster);
  return TRUE;
}

gboolean
profpipe_remove_results (const char *folder, GError **error)
{
  g_return_val_if_fail (folder != NULL, FALSE);

  return profpipe_earlier_remove_folder (folder, NULL, error) &&
         profpipe_earlier_remove_job (folder, NULL, error);
}
