/* SPDX-License-Identifier: Apache-2.0 */
/* Whether what a folder holds can be read, and belongs together. */
#include "capture.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

/* The processes of one job start to record together. One process may record again later. */
#define MOST_PAUSE_BETWEEN_PROCESSES ((gint64) 60 * G_USEC_PER_SEC)
#define MOST_PAUSE_WITHIN_A_PROCESS ((gint64) 3600 * G_USEC_PER_SEC)

typedef struct {
  const char *path;
  gint64 start, end, process; /* microseconds; 0 if unknown */
} Recording;

static gint64
read_number (ProfpipeContext *context, const char *profile, const char *file, const char *member)
{
  g_auto (GStrv) folders = profpipe_list_folder (profile, "host|device_\\d+");
  g_autofree char *pattern = g_strconcat (file, "(\\.\\d+)?", NULL);
  gint64 value = 0;

  for (gsize i = 0; folders[i] != NULL; i++) {
    g_auto (GStrv) paths = profpipe_list_folder (folders[i], pattern);
    g_autoptr (JsonObject) object =
        paths[0] != NULL ? ascend_json_read (context, paths[0], NULL, FALSE) : NULL;

    if (ascend_json_get_decimal (object, member, 0, &value) && value > 0)
      return value;
  }
  return 0;
}

static int
compare_starts (gconstpointer a, gconstpointer b)
{
  const Recording *first = a, *second = b;

  return (first->start > second->start) - (first->start < second->start);
}

gboolean
ascend_capture_check_one_run (const AscendCapture *self, ProfpipeContext *context, GError **error)
{
  g_autoptr (GArray) recordings = g_array_new (FALSE, FALSE, sizeof (Recording));
  gint64 end = 0;

  if (g_strv_length (self->profiles) < 2)
    return TRUE;
  for (char **path = self->profiles; *path != NULL; path++) {
    Recording recording = { *path,
                            read_number (context, *path, "start_info", "collectionTimeBegin"),
                            read_number (context, *path, "end_info", "collectionTimeEnd"),
                            read_number (context, *path, "info\\.json", "pid") };
    if (recording.start > 0)
      g_array_append_val (recordings, recording);
  }
  g_array_sort (recordings, compare_starts);
  for (guint i = 1; i < recordings->len; i++) {
    const Recording *earlier = &g_array_index (recordings, Recording, i - 1), *later = earlier + 1;
    const char *name = strrchr (later->path, '/') + 1;

    end = MAX (end, MAX (earlier->start, earlier->end));
    if (later->start - end <= (earlier->process == later->process ? MOST_PAUSE_WITHIN_A_PROCESS
                                                                  : MOST_PAUSE_BETWEEN_PROCESSES))
      continue;
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
                 "%s: %s and %s are of different runs, recorded %.1f hours apart. Choose one, as "
                 "in `--set msprof.profile=%s`, or move the other away",
                 self->root, strrchr (earlier->path, '/') + 1, name,
                 (double) (later->start - end) / (3600.0 * G_USEC_PER_SEC), name);
    return FALSE;
  }
  return TRUE;
}

gboolean
ascend_capture_check_one_rank (const AscendCapture *self, GError **error)
{
  if (self->other_infos[0] == NULL || self->rank_is_chosen)
    return TRUE;

  g_autofree char *quoted = g_shell_quote (self->root);
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
               "%s: %u ranks share this folder. Give a rank's profiler_info_N.json as the capture, "
               "or all of them as a job: profpipe %s/profiler_info_*.json",
               self->root, g_strv_length (self->other_infos) + 1, quoted);
  return FALSE;
}

gboolean
ascend_check_folder (ProfpipeContext *context, const char *folder)
{
  if (folder == NULL || g_access (folder, R_OK | X_OK) == 0)
    return TRUE;

  int cause = errno;
  if (g_file_test (folder, G_FILE_TEST_IS_DIR) || g_file_test (folder, G_FILE_TEST_IS_SYMLINK))
    profpipe_context_report (context, PROFPIPE_SEVERITY_DAMAGE, folder,
                             "the folder cannot be read (%s); what it holds is lost",
                             g_strerror (cause));
  return FALSE;
}

static void
check_below (ProfpipeContext *context, const char *folder, guint depth) // NOLINT(misc-no-recursion)
{
  g_auto (GStrv) parts = profpipe_list_folder (
      folder, "PROF_[^.]*|host|device_\\d+|timeline|summary|analyze|mindstudio_profiler_output");

  for (gsize i = 0; parts[i] != NULL; i++)
    if (ascend_check_folder (context, parts[i]) && depth > 0)
      check_below (context, parts[i], depth - 1);
}

void
ascend_capture_check_device_folders (const AscendCapture *self, ProfpipeContext *context)
{
  g_autofree char *results = g_build_filename (self->root, ASCEND_RESULT_FOLDER, NULL);

  if (self->single_file != NULL)
    return;
  check_below (context, self->root, 2);
  if (self->profiles[0] == NULL)
    ascend_check_folder (context, results);
}
