/* SPDX-License-Identifier: Apache-2.0 */
#include "lanes.h"

#include "members.h"

#include <string.h>

enum {
  RANK_KERNELS,
  RANK_DEVICE,
  RANK_HOST,
};

static void
lane_free (gpointer data)
{
  Lane *lane = data;

  g_object_unref (lane->index);
  g_free (lane);
}

/* Indexes what is drawn of a segment, and notes the processes that compute. */
static ProfpipeIndex *
index_events (ProfpipeTimeline *timeline, ProfpipeSegment *segment, gboolean *computes)
{
  profpipe_autostorage guint32 *rows = NULL;
  gsize n_rows = 0;

  for (ProfpipeEvent event = { 0 };
       profpipe_timeline_next (timeline, G_MAXUINT32, PROFPIPE_WALK_INSTANTS, &event);) {
    guint32 process = 0;

    if (profpipe_event_get_segment (event) != segment)
      continue;
    profpipe_storage_append (rows, n_rows, event.row);
    if (profpipe_event_get_role (event) == PROFPIPE_ROLE_COMPUTE) {
      profpipe_segment_get_track (segment, profpipe_event_get_track (event), NULL, &process);
      computes[process] = TRUE;
    }
  }
  return profpipe_index_new (segment, rows, n_rows);
}

static void
add_lanes (GPtrArray *lanes, ProfpipeTimeline *timeline, guint source)
{
  ProfpipeSegment *segment = profpipe_timeline_get_segments (timeline)->pdata[source];
  g_autofree gboolean *computes = g_new0 (gboolean, profpipe_segment_get_n_processes (segment));
  g_autofree gboolean *on_device = g_new0 (gboolean, profpipe_segment_get_n_processes (segment));
  g_autoptr (ProfpipeIndex) index = index_events (timeline, segment, computes);
  guint first = lanes->len;

  for (guint32 track = 0; track < profpipe_segment_get_n_tracks (segment); track++) {
    Lane lane = { .segment = segment, .source = source, .track = track };

    lane.events = profpipe_index_get_rows (index, track, G_MININT64, &lane.n_events);
    if (lane.n_events == 0)
      continue;
    lane.index = g_object_ref (index);
    profpipe_segment_get_track (segment, track, NULL, &lane.process);
    on_device[lane.process] |= profpipe_segment_get_track_device (segment, track) >= 0;
    g_ptr_array_add (lanes, g_memdup2 (&lane, sizeof lane));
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

  for (guint i = 0; i < segments->len; i++)
    add_lanes (lanes, timeline, i);
  g_ptr_array_sort (lanes, compare_lanes);
  return lanes;
}

void
lane_deal_rows (const Lane *lane, Rows *rows, guint64 *n_left_out)
{
  const ProfpipeColumns *columns = profpipe_segment_peek_columns (lane->segment);
  g_autoptr (ProfpipeLayout) layout = profpipe_layout_new (MAX_ROWS, 0, 0);
  profpipe_autostorage guint16 *depths = profpipe_storage_new (guint16, lane->n_events);
  guint32 counts[MAX_ROWS + 1] = { 0 };

  for (gsize i = 0; i < lane->n_events; i++) {
    ProfpipeEvent event = { columns, lane->events[i] };
    guint32 depth = profpipe_layout_place (layout, profpipe_event_get_start (event),
                                           profpipe_event_get_end (event));

    depths[i] = (guint16) MIN (depth, MAX_ROWS);
    counts[depths[i]]++;
  }
  *n_left_out += counts[MAX_ROWS];
  *rows = (Rows){ .events = profpipe_storage_new (guint32, lane->n_events) };
  for (; rows->n_rows < MAX_ROWS && counts[rows->n_rows] > 0; rows->n_rows++)
    rows->firsts[rows->n_rows + 1] = rows->firsts[rows->n_rows] + counts[rows->n_rows];
  for (gsize i = 0; i < lane->n_events; i++)
    if (depths[i] < MAX_ROWS)
      rows->events[rows->firsts[depths[i] + 1] - counts[depths[i]]--] = lane->events[i];
}
