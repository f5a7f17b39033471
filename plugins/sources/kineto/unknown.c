/* SPDX-License-Identifier: Apache-2.0 */
/* Kineto gains categories with each new device, and work under one of those enters no figure. */
#include <string.h>

#include "kineto.h"

/* Kineto labels a device's process, and XLA names it. */
static gboolean
is_named_as_device (ProfpipeSegment *segment, guint32 process)
{
  const char *label = NULL;
  const char *name = profpipe_segment_get_process (segment, process, NULL, &label, NULL);

  return g_str_has_prefix (label, "GPU ") || strstr (name, "/device:") != NULL;
}

static gboolean *
find_device_processes (const KinetoTrace *trace)
{
  guint32 n_processes = profpipe_segment_get_n_processes (trace->segment);
  gboolean *is_device = g_new (gboolean, n_processes);

  for (guint32 process = 0; process < n_processes; process++)
    is_device[process] = is_named_as_device (trace->segment, process);
  for (guint32 track = 0; track < profpipe_segment_get_n_tracks (trace->segment); track++)
    if (profpipe_segment_get_track_device (trace->segment, track) >= 0)
      is_device[kineto_process (trace, track)] = TRUE;
  return is_device;
}

void
kineto_report_unknown (const KinetoTrace *trace, const KinetoRows *rows)
{
  ProfpipeSegment *segment = trace->segment;
  const guint32 *categories = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_CATEGORY);
  guint32 n_strings = profpipe_segment_get_n_strings (segment);
  g_autofree gboolean *is_device = find_device_processes (trace);
  profpipe_autostorage guint *counts = profpipe_storage_new (guint, n_strings);
  profpipe_autostorage gint64 *times = profpipe_storage_new (gint64, n_strings);

  for (guint i = 0; i < rows->len; i++) {
    guint32 row = kineto_row (rows, i), category = categories[row];

    /* Work names its stream or its launch call, even where nothing else shows a device. */
    if (!is_device[kineto_process (trace, trace->tracks[row])] &&
        !kineto_has (trace, row, "stream") && !kineto_has (trace, row, "correlation"))
      continue;
    counts[category]++;
    times[category] = MIN (times[category] + trace->durations[row], PROFPIPE_TIME_LIMIT);
  }

  for (guint32 category = 0; category < n_strings; category++) {
    if (counts[category] == 0)
      continue;
    g_autofree char *time = profpipe_format_duration (times[category], 3);
    profpipe_context_report_coded (
        trace->context, PROFPIPE_SEVERITY_GAP, PROFPIPE_HEALTH_UNKNOWN_WORK, trace->path,
        "%u events that may be device work have the unknown category \"%s\"; "
        "they last %s and are shown, but enter no figure",
        counts[category], profpipe_segment_get_string (segment, category), time);
  }
}
