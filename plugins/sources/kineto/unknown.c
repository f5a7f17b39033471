/* SPDX-License-Identifier: Apache-2.0 */
/* Kineto gains categories with each new device, and work under one of those enters no figure. */
#include "kineto.h"

typedef enum {
  PLACE_UNSEEN,
  PLACE_HOST,
  PLACE_DEVICE,
} Place;

static guint32
process_of (ProfpipeSegment *segment, guint32 track)
{
  guint32 process = 0;

  profpipe_segment_get_track (segment, track, NULL, &process);
  return process;
}

/* Work names its stream or its launch call, even where nothing else shows a device. */
static gboolean
looks_like_work (const KinetoTrace *trace, guint32 row)
{
  gsize length = 0;

  return profpipe_segment_find_argument (trace->segment, row, "stream", &length) != NULL ||
         profpipe_segment_find_argument (trace->segment, row, "correlation", &length) != NULL;
}

void
kineto_report_unknown (const KinetoTrace *trace, const GArray *rows)
{
  ProfpipeSegment *segment = trace->segment;
  const guint32 *categories = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_CATEGORY);
  guint32 n_tracks = profpipe_segment_get_n_tracks (segment);
  guint32 n_strings = profpipe_segment_get_n_strings (segment);
  g_autoptr (GHashTable) devices = g_hash_table_new (NULL, NULL); /* their processes */
  g_autofree guint8 *places = g_new0 (guint8, n_tracks);
  g_autofree guint *counts = g_new0 (guint, n_strings);

  for (guint32 track = 0; track < n_tracks; track++)
    if (profpipe_segment_get_track_device (segment, track) >= 0)
      g_hash_table_add (devices, GUINT_TO_POINTER (process_of (segment, track)));

  for (guint i = 0; i < rows->len; i++) {
    guint32 row = kineto_row (rows, i), track = trace->tracks[row];

    if (places[track] == PLACE_UNSEEN)
      places[track] =
          g_hash_table_contains (devices, GUINT_TO_POINTER (process_of (segment, track))) ||
                  looks_like_work (trace, row)
              ? PLACE_DEVICE
              : PLACE_HOST;
    counts[categories[row]] += places[track] == PLACE_DEVICE;
  }

  for (guint32 category = 0; category < n_strings; category++)
    if (counts[category] > 0)
      profpipe_context_report (
          trace->context, PROFPIPE_SEVERITY_GAP, trace->path,
          "%u events that may be device work have the unknown category \"%s\"; "
          "they are shown, but enter no figure",
          counts[category], profpipe_segment_get_string (segment, category));
}
