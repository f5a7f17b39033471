/* SPDX-License-Identifier: Apache-2.0 */
/* Finds out which layer each process of a timeline is, and on which device it lies. */
#include "msprof.h"

#include <string.h>

static gboolean
has_argument (ProfpipeSegment *segment, guint32 row, const char *key)
{
  gsize length = 0;

  return profpipe_segment_find_argument (segment, row, key, &length) != NULL;
}

static AscendLayer
guess_layer (ProfpipeSegment *segment, guint32 row)
{
  const guint32 *names = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_NAME);

  if (has_argument (segment, row, "Task Type"))
    return ASCEND_LAYER_HARDWARE;
  if (has_argument (segment, row, "Thread Id"))
    return ASCEND_LAYER_CANN;
  if (has_argument (segment, row, "alg_type") || has_argument (segment, row, "notify_id"))
    return ASCEND_LAYER_COMMUNICATION;
  if (has_argument (segment, row, "Sequence number"))
    return strstr (profpipe_segment_get_string (segment, names[row]), "Framework::") != NULL
               ? ASCEND_LAYER_MINDSPORE
               : ASCEND_LAYER_TORCH;
  return g_strv_contains (ascend_overlap_rows, profpipe_segment_get_string (segment, names[row]))
             ? ASCEND_LAYER_OVERLAP
             : ASCEND_LAYER_OTHER;
}

void
msprof_name_layers (ProfpipeSegment *segment)
{
  const guint32 *tracks = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_TRACK);
  const guint8 *kinds = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_KIND);
  g_autofree guint8 *seen = g_new0 (guint8, (gsize) profpipe_segment_get_n_tracks (segment) + 1);
  guint32 n_events = profpipe_segment_get_n_events (segment);
  gboolean any_unnamed = FALSE;

  for (guint32 process = 0; process < profpipe_segment_get_n_processes (segment); process++)
    any_unnamed |= profpipe_segment_get_process (segment, process, NULL, NULL, NULL)[0] == '\0';
  for (guint32 row = 0; any_unnamed && row < n_events; row++) {
    const char *id = NULL;
    guint32 process = 0;

    if (kinds[row] != PROFPIPE_KIND_SLICE || seen[tracks[row]])
      continue;
    seen[tracks[row]] = TRUE;
    profpipe_segment_get_track (segment, tracks[row], NULL, &process);
    if (profpipe_segment_get_process (segment, process, &id, NULL, NULL)[0] == '\0')
      profpipe_segment_add_process (segment, id,
                                    ascend_layer_get_name (guess_layer (segment, row)));
  }
}

static int
find_device (ProfpipeSegment *segment, guint32 process, int fallback)
{
  const char *id = NULL;
  const char *label = NULL;
  gint64 order = -1;
  gint64 number = 0;
  AscendLayer layer =
      ascend_layer_from_name (profpipe_segment_get_process (segment, process, &id, &label, &order));
  gboolean labelled = g_str_has_prefix (label, "NPU");

  if (!labelled && layer != ASCEND_LAYER_HARDWARE && layer != ASCEND_LAYER_COMMUNICATION &&
      layer != ASCEND_LAYER_OVERLAP)
    return -1;
  if (labelled && profpipe_parse_decimal (label + strlen ("NPU"), -1, 0, &number) && number >= 0 &&
      number <= G_MAXINT)
    return (int) number;
  /* Since 2024 a pid is the process's, then five bits of sort index, then five of device. */
  if (profpipe_parse_decimal (id, -1, 0, &number) && number >= 1024 &&
      (order < 0 || (number >> 5 & 31) == order % 32))
    return (int) (number & 31);
  return fallback;
}

void
msprof_place_tracks (ProfpipeSegment *segment, guint32 first_track, int fallback)
{
  for (guint32 track = first_track; track < profpipe_segment_get_n_tracks (segment); track++) {
    guint32 process = 0;
    profpipe_segment_get_track (segment, track, NULL, &process);
    profpipe_segment_set_track_device (segment, track, find_device (segment, process, fallback));
  }
}
