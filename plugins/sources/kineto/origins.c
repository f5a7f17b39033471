/* SPDX-License-Identifier: Apache-2.0 */
/* Tells apart the ranks of a trace that was merged from several. */
#include <string.h>

#include "kineto.h"

static const char *
id_of (const KinetoTrace *trace, guint32 process)
{
  const char *id = NULL;

  profpipe_segment_get_process (trace->segment, process, &id, NULL, NULL);
  return id;
}

static gint64
number_after (const char *label, const char *mark)
{
  const char *at = strstr (label, mark);

  return at != NULL ? (gint64) MIN (g_ascii_strtoull (at + 2, NULL, 10), G_MAXUINT16) : 0;
}

/* SGLang's merger puts a label such as `[TP01-DP00-PP01]` before each pid. The rank is the TP
 * number if that tells the labels apart, and else the label's place in their order. */
static gboolean
read_labels (const KinetoTrace *trace, gint64 *ranks, guint32 n_processes)
{
  g_autoptr (KinetoRows) labelled = g_new0 (KinetoRows, 1);
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  gint64 last = -1, place = -1;
  gboolean is_unique = TRUE;

  for (guint32 process = 0; process < n_processes; process++) {
    const char *id = id_of (trace, process);

    if (!g_str_has_prefix (id, "[TP"))
      continue;
    g_autofree char *label = g_strndup (id, strcspn (id, "]"));
    ranks[process] = number_after (label, "PP") << 32 | number_after (label, "DP") << 16 |
                     number_after (label, "TP");
    kineto_rows_add (labelled, process);
  }
  profpipe_sort_rows (labelled->data, labelled->len, ranks);
  for (guint i = 0; i < labelled->len; last = ranks[kineto_row (labelled, i++)])
    if (ranks[kineto_row (labelled, i)] != last)
      is_unique &=
          g_hash_table_add (seen, GSIZE_TO_POINTER (ranks[kineto_row (labelled, i)] & G_MAXUINT16));

  last = -1;
  for (guint i = 0; i < labelled->len; i++) {
    gint64 *rank = &ranks[kineto_row (labelled, i)];

    place += *rank != last;
    last = *rank;
    *rank = is_unique ? *rank & G_MAXUINT16 : place;
  }
  return labelled->len > 0;
}

/* The rows of a process's events that have a role; `first` is PROFPIPE_NONE without any. */
typedef struct {
  guint32 first, last;
  gboolean calls;
} Extent;

static Extent *
find_extents (const KinetoTrace *trace, guint32 n_processes)
{
  guint32 n_events = profpipe_segment_get_n_events (trace->segment);
  Extent *extents = g_new (Extent, n_processes), *extent = NULL;
  guint32 track = PROFPIPE_NONE;

  for (guint32 process = 0; process < n_processes; process++)
    extents[process] = (Extent){ PROFPIPE_NONE, 0, FALSE };
  for (guint32 row = 0; row < n_events; row++) {
    if (trace->roles[row] == PROFPIPE_ROLE_OTHER)
      continue;
    if (extent == NULL || trace->tracks[row] != track) {
      track = trace->tracks[row];
      extent = &extents[kineto_process (trace, track)];
    }
    extent->first = MIN (extent->first, row);
    extent->last = row;
    extent->calls |= trace->roles[row] == PROFPIPE_ROLE_RUNTIME;
  }
  return extents;
}

/* TraceLens's merger gives every event the argument `rank`. */
static gboolean
read_arguments (const KinetoTrace *trace, const Extent *extents, gint64 *ranks, guint32 n_processes)
{
  gboolean any = FALSE;

  for (guint32 process = 0; process < n_processes; process++) {
    gint64 rank = -1, again = -1;

    if (extents[process].first != PROFPIPE_NONE &&
        kineto_get_number (trace, extents[process].first, "rank", &rank) &&
        kineto_get_number (trace, extents[process].last, "rank", &again) && rank == again &&
        rank >= 0 && rank <= G_MAXINT) {
      ranks[process] = rank;
      any = TRUE;
    }
  }
  return any;
}

/* Where traces were only put one after another, the place in the file is all that ties a device's
 * events to their process. */
static void
find_parts (KinetoTrace *trace, const Extent *extents, guint32 n_processes)
{
  g_autoptr (KinetoRows) hosts = g_new0 (KinetoRows, 1);
  g_autofree gint64 *firsts = g_new (gint64, n_processes);

  for (guint32 process = 0; process < n_processes; process++) {
    firsts[process] = extents[process].first;
    if (extents[process].calls)
      kineto_rows_add (hosts, process);
  }
  profpipe_sort_rows (hosts->data, hosts->len, firsts);
  for (guint i = 1; i < hosts->len; i++) {
    const Extent *extent = &extents[kineto_row (hosts, i)];

    if (extent->first < extents[kineto_row (hosts, i - 1)].last) {
      trace->parts->len = 0;
      return;
    }
    kineto_rows_add (trace->parts, extent->first);
  }
}

gint64
kineto_find_part (const KinetoTrace *trace, guint32 row)
{
  guint low = 0;

  for (guint high = trace->parts->len; low < high;) {
    guint middle = low + (high - low) / 2;

    if (kineto_row (trace->parts, middle) <= row)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Two processes with work on a device of one number are two machines' devices. */
static void
separate_devices (const KinetoTrace *trace, guint32 n_processes)
{
  g_autoptr (GHashTable) owners = g_hash_table_new (NULL, NULL); /* by device */
  g_autofree gboolean *is_seen = g_new0 (gboolean, n_processes);

  for (guint i = 0; i < trace->work->len; i++) {
    guint32 track = trace->tracks[kineto_row (trace->work, i)];
    guint32 pair[2] = { kineto_process (trace, track) };

    if (is_seen[pair[0]])
      continue;
    is_seen[pair[0]] = TRUE;

    gpointer device = GINT_TO_POINTER (profpipe_segment_get_track_device (trace->segment, track));
    gpointer owner = NULL;
    if (!g_hash_table_lookup_extended (owners, device, NULL, &owner)) {
      g_hash_table_insert (owners, device, GUINT_TO_POINTER (pair[0]));
      continue;
    }
    pair[1] = GPOINTER_TO_UINT (owner);
    for (gsize j = 0; j < G_N_ELEMENTS (pair); j++) {
      g_autofree char *node = g_strconcat ("pid ", id_of (trace, pair[j]), NULL);
      profpipe_segment_set_process_origin (trace->segment, pair[j], -1, node);
    }
  }
}

/* Nothing can part two devices whose events share their tracks. */
static void
report_shared_tracks (const KinetoTrace *trace, const Extent *extents, guint32 n_processes)
{
  for (guint32 process = 0; process < n_processes; process++) {
    const Extent *extent = &extents[process];

    if (extent->first != PROFPIPE_NONE && !extent->calls &&
        kineto_find_part (trace, extent->first) != kineto_find_part (trace, extent->last))
      profpipe_context_report (trace->context, PROFPIPE_SEVERITY_GAP, trace->path,
                               "the work of several merged processes has the pid %s and counts as "
                               "one device's; if those were several, analyse the traces unmerged",
                               id_of (trace, process));
  }
}

void
kineto_find_origins (KinetoTrace *trace)
{
  guint32 n_processes = profpipe_segment_get_n_processes (trace->segment);
  g_autofree gint64 *ranks = g_new (gint64, n_processes);
  g_autofree Extent *extents = find_extents (trace, n_processes);

  for (guint32 process = 0; process < n_processes; process++)
    ranks[process] = -1;
  if (read_labels (trace, ranks, n_processes) ||
      read_arguments (trace, extents, ranks, n_processes)) {
    for (guint32 process = 0; process < n_processes; process++)
      profpipe_segment_set_process_origin (trace->segment, process, (int) ranks[process], NULL);
    return;
  }
  find_parts (trace, extents, n_processes);
  report_shared_tracks (trace, extents, n_processes);
  separate_devices (trace, n_processes);
}
