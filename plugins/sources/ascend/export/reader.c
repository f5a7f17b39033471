/* SPDX-License-Identifier: Apache-2.0 */
/* Reads msprof's text export, or a vendor's results, which have the same form. */
#include "device/reader.h"
#include "msprof.h"

#include <string.h>

/* Of several PROF_* folders, one that cannot be exported costs only itself. */
static gboolean
ensure_exports (const AscendReading *self, const AscendCapture *capture, ProfpipeContext *context,
                GCancellable *cancellable, GError **error)
{
  for (gsize i = 0; capture->profiles[i] != NULL; i++) {
    const char *profile = capture->profiles[i];
    g_autoptr (GError) failure = NULL;

    if (ascend_export_exists (profile))
      continue;
    if (!self->may_export)
      g_set_error (&failure, PROFPIPE_ERROR, PROFPIPE_ERROR_TOOL,
                   "%s: the export is missing, and the option `export` forbids running msprof",
                   profile);
    else if (msprof_export (capture, context, profile, self->export_timeout, cancellable, &failure))
      continue;
    if (capture->profiles[1] == NULL || g_cancellable_is_cancelled (cancellable)) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
    ascend_tell_loss (context, profile, failure, "its device events are missing from the results");
  }
  return TRUE;
}

/* The exports of 2023 lie in device_N/timeline/, and say nowhere else which device they are of. */
static int
device_of_path (const char *path, int fallback)
{
  const char *folder = g_strrstr (path, "/device_");
  char *end = NULL;
  guint64 number = folder != NULL ? g_ascii_strtoull (folder + strlen ("/device_"), &end, 10) : 0;

  return end != NULL && g_str_has_prefix (end, "/timeline/") && number <= G_MAXINT ? (int) number
                                                                                   : fallback;
}

/* Returns FALSE if the file is whole but has no event. msprof writes no such slice. */
static gboolean
load_timeline (ProfpipeSegment *segment, const char *path, ProfpipeContext *context, int device,
               GError **lack)
{
  g_autoptr (GError) error = NULL;
  guint32 first_track = profpipe_segment_get_n_tracks (segment);
  guint32 first_row = profpipe_segment_get_n_events (segment);

  gboolean loaded = profpipe_context_load_trace (context, segment, path, NULL, &error);
  if (g_error_matches (error, PROFPIPE_ERROR, PROFPIPE_ERROR_NO_ROOM))
    *lack = g_steal_pointer (&error);
  else if (!loaded && !g_error_matches (error, PROFPIPE_ERROR, PROFPIPE_ERROR_CANCELLED))
    ascend_tell_loss (context, path, error, "its events are lost, so the results are partial");
  msprof_name_layers (segment);
  msprof_place_tracks (segment, first_track, device_of_path (path, device));
  if (!loaded || profpipe_segment_get_n_events (segment) > first_row)
    return TRUE;
  profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, path, "the file holds no event");
  return FALSE;
}

/* msprof writes no slice that has only a header. */
static gboolean
has_rowless_slice (char **paths)
{
  for (char **path = paths; *path != NULL && paths[1] != NULL; path++) {
    g_autoptr (GBytes) head = profpipe_peek_file (*path, PROFPIPE_INPUT_TEXT, 1 << 16);
    const char *rest = head != NULL ? strpbrk (g_bytes_get_data (head, NULL), "\r\n") : NULL;

    if (rest != NULL && rest[strspn (rest, "\r\n")] == '\0')
      return TRUE;
  }
  return FALSE;
}

static ProfpipeTable *
load_operators (ProfpipeContext *context, const char *const *paths)
{
  g_autoptr (ProfpipeTable) table = ascend_csv_load (context, ASCEND_TABLE_OPERATORS, paths, NULL);

  if (table == NULL)
    return NULL;
  if (ascend_find_operator_columns (table).name >= 0)
    return g_steal_pointer (&table);
  profpipe_context_report (
      context, PROFPIPE_SEVERITY_DAMAGE, paths[0],
      "no header with the column `Op Name` or `Name` was found; its rows are lost");
  return NULL;
}

/* Slices follow one another in time, so a missing one lay between its neighbours' tasks. */
static void
note_missing_slice (ProfpipeSegment *segment, guint32 first_after)
{
  AscendEvents events = ascend_peek_events (segment);
  gint64 before = G_MININT64, after = G_MAXINT64;

  for (guint32 row = 0; row < events.length; row++) {
    if (events.kinds[row] != PROFPIPE_KIND_SLICE ||
        profpipe_segment_get_track_device (segment, events.tracks[row]) < 0)
      continue;
    if (row < first_after)
      before = MAX (before, events.starts[row]);
    else
      after = MIN (after, events.starts[row]);
  }
  if (before > G_MININT64 && after < G_MAXINT64)
    profpipe_segment_add_unrecorded (segment, before, after);
}

/* The timeline and the table are read side by side, and then joined. */
typedef struct {
  ProfpipeContext *context;
  const char *const *timelines;
  int device;
  const char *program;
  GCancellable *cancellable;

  AscendTasks *tasks;
  gboolean has_empty_file;
  GArray *doubtful;
  MsprofArrows *arrows;
  GError *error;
} Study;

static void
study_timelines (Study *self)
{
  ProfpipeSegment *segment = self->tasks->segment;

  for (const char *const *path = self->timelines; *path != NULL; path++) {
    guint32 first_row = profpipe_segment_get_n_events (segment);

    self->has_empty_file |=
        !load_timeline (segment, *path, self->context, self->device, &self->error);
    if (self->error != NULL ||
        g_cancellable_set_error_if_cancelled (self->cancellable, &self->error))
      return;
    if (path > self->timelines && ascend_export_skips_slice (path[-1], *path))
      note_missing_slice (segment, first_row);
  }
  self->doubtful = msprof_assign_roles (segment, self->program);
  *self->arrows = msprof_follow_arrows (segment);
}

static void
study_part (gsize part, gpointer data)
{
  Study *self = data;

  if (part == 0)
    study_timelines (self);
  else if (self->tasks->table != NULL)
    ascend_tasks_read_table (self->tasks);
}

static AscendTasks *
read_events (const AscendCapture *capture, ProfpipeContext *context, const char *const *timelines,
             ProfpipeTable *table, gboolean has_empty_file, MsprofArrows *arrows,
             GCancellable *cancellable, GError **error)
{
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new (ASCEND_SEGMENT_DEVICE);
  g_autoptr (JsonObject) host =
      capture->profiles[0] != NULL
          ? ascend_json_read (context, capture->profiles[0], "host/info.json", FALSE)
          : NULL;
  int device = MAX (capture->device, 0);
  g_autoptr (AscendTasks) tasks = ascend_tasks_new (segment, table);
  Study study = { .context = context,
                  .timelines = timelines,
                  .device = device,
                  .program = ascend_json_get_text (host, "pid_name"),
                  .cancellable = cancellable,
                  .tasks = tasks,
                  .has_empty_file = has_empty_file,
                  .arrows = arrows };

  profpipe_context_run_parts (context, 2, study_part, &study);
  if (study.error != NULL) {
    g_propagate_error (error, study.error);
    return NULL;
  }

  ProfpipeSeverity severity =
      study.has_empty_file ? PROFPIPE_SEVERITY_DAMAGE : PROFPIPE_SEVERITY_GAP;
  g_autoptr (GArray) doubtful = study.doubtful;
  if (profpipe_segment_get_n_events (segment) > 0 || table == NULL) {
    if (table != NULL)
      ascend_tasks_join (tasks);
    msprof_weigh_evidence (context, tasks, doubtful, severity);
    return g_steal_pointer (&tasks);
  }
  if (profpipe_table_get_n_rows (table) == 0)
    return g_steal_pointer (&tasks);
  profpipe_context_report (context, severity, NULL,
                           "there is no timeline, so the device's events are made from the "
                           "operator table; launches, waits and copies are unknown");
  if (!msprof_add_table_events (segment, table, context, device, error))
    return NULL;
  ascend_tasks_join (tasks);
  return g_steal_pointer (&tasks);
}

gboolean
ascend_read_export (AscendReading *reading, GCancellable *cancellable, GError **error)
{
  const AscendCapture *capture = reading->capture;
  ProfpipeContext *context = reading->context;

  if (capture->results == NULL && !ensure_exports (reading, capture, context, cancellable, error))
    return FALSE;

  g_auto (GStrv) timelines = msprof_list_files (capture, context, FILE_TIMELINE);
  g_auto (GStrv) tables = msprof_list_files (capture, context, FILE_TABLE);
  if (timelines[0] == NULL && tables[0] == NULL)
    return ascend_skip (
        error,
        "no PROF_* folder, msprof_*.json, op_summary_*.csv, trace_view.json or kernel_details.csv");
  msprof_report_choices (capture, context, timelines[0]);
  profpipe_context_keep_text (context);
  if (!profpipe_context_check_room_for_traces (context, (const char *const *) timelines, error))
    return FALSE;

  g_autoptr (ProfpipeTable) table = capture->level != ASCEND_LEVEL_NONE
                                        ? load_operators (context, (const char *const *) tables)
                                        : NULL;
  MsprofArrows arrows = { 0 };
  reading->tasks = read_events (capture, context, (const char *const *) timelines, table,
                                has_rowless_slice (tables), &arrows, cancellable, error);
  reading->launches = arrows.launches;
  if (reading->tasks == NULL)
    return FALSE;
  if (profpipe_segment_get_n_events (reading->tasks->segment) == 0 && table == NULL) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT, "%s: no event could be read",
                 timelines[0] != NULL ? timelines[0] : tables[0]);
    return FALSE;
  }
  msprof_complete_launches (context, reading->tasks->segment, &arrows);
  if (tables[0] == NULL && capture->single_file == NULL && capture->level != ASCEND_LEVEL_NONE)
    profpipe_context_report (
        context, PROFPIPE_SEVERITY_GAP, NULL,
        "there is no op_summary table, so kernel_details.csv cannot be written");
  return TRUE;
}
