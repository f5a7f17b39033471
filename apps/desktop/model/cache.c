/* SPDX-License-Identifier: Apache-2.0 */
#include "cache.h"

#include <gio/gio.h>
#include <glib/gstdio.h>
#include <profpipe/profpipe.h>
#include <utime.h>

#define MAX_NAME_CHARACTERS 48

typedef struct {
  const char *path;
  gint64 used;
} Entry;

static char *
get_root (void)
{
  return g_build_filename (g_get_user_cache_dir (), "profpipe", "results", NULL);
}

char *
cache_choose_folder (const char *path)
{
  g_autofree char *root = get_root ();
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, path, -1);
  g_autofree char *name = g_filename_display_basename (path);
  g_autofree char *start =
      g_utf8_substring (name, 0, MIN (g_utf8_strlen (name, -1), MAX_NAME_CHARACTERS));

  return g_strdup_printf ("%s/%s-%.12s", root, g_strdelimit (start, "/", '_'), digest);
}

static void
remove_results (const char *folder)
{
  profpipe_remove_results (folder, NULL);
  g_rmdir (folder);
}

/* Links are not followed. */
static GPtrArray *
list_folders (const char *parent)
{
  g_autoptr (GDir) listing = g_dir_open (parent, 0, NULL);
  GPtrArray *folders = g_ptr_array_new_with_free_func (g_free);

  for (const char *name; listing != NULL && (name = g_dir_read_name (listing)) != NULL;) {
    g_autofree char *path = g_build_filename (parent, name, NULL);
    GStatBuf status;

    if (g_lstat (path, &status) == 0 && S_ISDIR (status.st_mode))
      g_ptr_array_add (folders, g_steal_pointer (&path));
  }
  return folders;
}

static int
compare_latest_first (gconstpointer first, gconstpointer second)
{
  const Entry *a = first, *b = second;

  return (a->used < b->used) - (a->used > b->used);
}

void
cache_prune (const char *used)
{
  g_autofree char *root = get_root ();
  g_autoptr (GPtrArray) folders = list_folders (root);
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));

  g_utime (used, NULL);
  for (guint i = 0; i < folders->len; i++) {
    GStatBuf status;

    if (g_stat (folders->pdata[i], &status) == 0 && !g_str_equal (folders->pdata[i], used))
      g_array_append_vals (entries, &(Entry){ folders->pdata[i], status.st_mtime }, 1);
  }
  g_array_sort (entries, compare_latest_first);
  for (guint i = CACHE_KEPT_FOLDERS - 1; i < entries->len; i++) {
    const Entry *entry = &g_array_index (entries, Entry, i);
    g_autoptr (GPtrArray) captures = list_folders (entry->path);

    for (guint j = 0; j < captures->len; j++)
      remove_results (captures->pdata[j]);
    remove_results (entry->path);
    /* If the user's files keep the folder, it must not count as new. */
    g_utime (entry->path, &(struct utimbuf){ entry->used, entry->used });
  }
}

static void
prune (GTask *task, gpointer source, gpointer used, GCancellable *cancellable)
{
  cache_prune (used);
  g_task_return_boolean (task, TRUE);
}

void
cache_prune_in_background (const char *used)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, NULL, NULL);

  g_task_set_task_data (task, g_strdup (used), g_free);
  g_task_run_in_thread (task, prune);
}
