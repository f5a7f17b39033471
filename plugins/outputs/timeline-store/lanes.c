/* SPDX-License-Identifier: Apache-2.0 */
#include "lanes.h"

#include "strays.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

enum {
  RANK_KERNELS,
  RANK_DEVICE,
  RANK_HOST,
};

static void
lane_free (gpointer data)
{
  Lane *lane = data;

  g_array_unref (lane->events);
  g_free (lane);
}

static void
add_lanes (GPtrArray *lanes, ProfpipeSegment *segment, guint source, const WorkExtent *work)
{
  const gint64 *starts = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_START);
  const gint64 *durations = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_DURATION);
  const guint32 *tracks = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_TRACK);
  const guint8 *kinds = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_KIND);
  const guint8 *roles = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_ROLE);
  guint32 n_events = profpipe_segment_get_n_events (segment);
  g_autofree Lane **by_track = g_new0 (Lane *, profpipe_segment_get_n_tracks (segment));
  g_autofree gboolean *computes = g_new0 (gboolean, profpipe_segment_get_n_processes (segment));
  g_autofree gboolean *on_device = g_new0 (gboolean, profpipe_segment_get_n_processes (segment));
  guint first = lanes->len;

  for (guint32 event = 0; event < n_events; event++) {
    if ((kinds[event] != PROFPIPE_KIND_SLICE && kinds[event] != PROFPIPE_KIND_INSTANT) ||
        is_stray (work, roles[event], starts[event], durations[event]))
      continue;

    Lane *lane = by_track[tracks[event]];
    if (lane == NULL) {
      lane = by_track[tracks[event]] = g_new (Lane, 1);
      *lane = (Lane){ .segment = segment, .source = source, .track = tracks[event] };
      lane->events = g_array_new (FALSE, FALSE, sizeof (guint32));
      profpipe_segment_get_track (segment, lane->track, NULL, &lane->process);
      on_device[lane->process] |= profpipe_segment_get_track_device (segment, lane->track) >= 0;
      g_ptr_array_add (lanes, lane);
    }
    computes[lane->process] |= roles[event] == PROFPIPE_ROLE_COMPUTE;
    g_array_append_val (lane->events, event);
  }
  for (guint i = first; i < lanes->len; i++) {
    Lane *lane = lanes->pdata[i];

    lane->group_rank = computes[lane->process]    ? RANK_KERNELS
                       : on_device[lane->process] ? RANK_DEVICE
                                                  : RANK_HOST;
  }
}

/* An order of -1 is none, and so comes last. */
static int
compare_orders (gint64 a, gint64 b)
{
  return COMPARE ((guint64) a, (guint64) b);
}

static int
compare_groups (const Lane *a, const Lane *b)
{
  gint64 a_order = -1, b_order = -1;

  profpipe_segment_get_process (a->segment, a->process, NULL, NULL, &a_order);
  profpipe_segment_get_process (b->segment, b->process, NULL, NULL, &b_order);
  if (a->group_rank != b->group_rank)
    return COMPARE (a->group_rank, b->group_rank);
  if (a_order != b_order)
    return compare_orders (a_order, b_order);
  return a->source != b->source ? COMPARE (a->source, b->source) : COMPARE (a->process, b->process);
}

static int
compare_lanes (gconstpointer first, gconstpointer second)
{
  const Lane *a = *(Lane *const *) first, *b = *(Lane *const *) second;
  const char *a_id = NULL, *b_id = NULL;
  int order = compare_groups (a, b);

  if (order == 0)
    order = compare_orders (profpipe_segment_get_track_order (a->segment, a->track),
                            profpipe_segment_get_track_order (b->segment, b->track));
  if (order != 0)
    return order;

  /* Ids are mostly numbers, of which the shorter is the smaller. */
  profpipe_segment_get_track (a->segment, a->track, &a_id, NULL);
  profpipe_segment_get_track (b->segment, b->track, &b_id, NULL);
  order = COMPARE (strlen (a_id), strlen (b_id));
  return order != 0 ? order : strcmp (a_id, b_id);
}

GPtrArray *
lanes_list (ProfpipeTimeline *timeline)
{
  GPtrArray *segments = profpipe_timeline_get_segments (timeline);
  GPtrArray *lanes = g_ptr_array_new_with_free_func (lane_free);
  WorkExtent work = work_extent_find (timeline);

  for (guint i = 0; i < segments->len; i++)
    add_lanes (lanes, segments->pdata[i], i, &work);
  g_ptr_array_sort (lanes, compare_lanes);
  return lanes;
}

static int
compare_longest_first (gconstpointer a, gconstpointer b, gpointer data)
{
  const gint64 *durations = data;

  return COMPARE (durations[*(const guint32 *) b], durations[*(const guint32 *) a]);
}

/* Of slices that start together the longest encloses the others, so it comes first. */
static void
sort_events (guint32 *events, guint count, const gint64 *starts, const gint64 *durations)
{
  profpipe_sort_rows (events, count, starts);
  for (guint first = 0, end = 0; first < count; first = end) {
    while (end < count && starts[events[end]] == starts[events[first]])
      end++;
    if (end - first > 1)
      g_qsort_with_data (events + first, (int) (end - first), sizeof *events, compare_longest_first,
                         (gpointer) durations);
  }
}

GPtrArray *
lane_deal_rows (const Lane *lane, guint64 *n_left_out)
{
  const gint64 *starts = profpipe_segment_peek_column (lane->segment, PROFPIPE_COLUMN_START);
  const gint64 *durations = profpipe_segment_peek_column (lane->segment, PROFPIPE_COLUMN_DURATION);
  GPtrArray *rows = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  guint32 *events = &g_array_index (lane->events, guint32, 0);
  gint64 ends[MAX_ROWS] = { 0 };

  sort_events (events, lane->events->len, starts, durations);
  for (guint i = 0; i < lane->events->len; i++) {
    guint depth = 0;

    while (depth < rows->len && ends[depth] > starts[events[i]])
      depth++;
    if (depth == MAX_ROWS) {
      ++*n_left_out;
      continue;
    }
    if (depth == rows->len)
      g_ptr_array_add (rows, g_array_new (FALSE, FALSE, sizeof (guint32)));
    ends[depth] = starts[events[i]] + durations[events[i]];
    g_array_append_val (rows->pdata[depth], events[i]);
  }
  return rows;
}
