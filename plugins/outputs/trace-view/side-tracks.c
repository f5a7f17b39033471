/* SPDX-License-Identifier: Apache-2.0 */
#include "side-tracks.h"

#include "strays.h"

#define MOST_LANES 32       /* of one track; the last takes whatever fits nowhere */
#define FIRST_ID 1000000000 /* past Linux's thread ids, and within the 31 bits of a viewer's */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

typedef struct {
  ProfpipeSegment *segment;
  const gint64 *starts, *durations;
  const guint32 *tracks;
  const guint8 *kinds, *roles;
  guint32 n_events;
} Events;

/* A track itself, or one of its side tracks. */
typedef struct {
  GArray *ends; /* of the open slices, innermost last */
  guint32 number;
} Lane;

static inline gboolean
is_work (const Events *events, guint32 row)
{
  return (PROFPIPE_ROLE_BIT (events->roles[row]) & DEVICE_WORK_ROLES) != 0 &&
         events->kinds[row] == PROFPIPE_KIND_SLICE;
}

static gboolean
is_in_single_file (const Events *events)
{
  guint32 n_tracks = profpipe_segment_get_n_tracks (events->segment);
  g_autofree gint64 *ends = g_new (gint64, (gsize) n_tracks + 1);

  for (guint32 track = 0; track < n_tracks; track++)
    ends[track] = G_MININT64;
  for (guint32 row = 0; row < events->n_events; row++) {
    if (!is_work (events, row))
      continue;
    if (events->starts[row] < ends[events->tracks[row]])
      return FALSE;
    ends[events->tracks[row]] = events->starts[row] + events->durations[row];
  }
  return TRUE;
}

/* Of slices that start together the longest encloses the others. The flows that end there follow.
 */
static int
compare_rows (gconstpointer first, gconstpointer second, gpointer data)
{
  const Events *events = data;
  guint32 a = *(const guint32 *) first, b = *(const guint32 *) second;

  if (events->tracks[a] != events->tracks[b])
    return COMPARE (events->tracks[a], events->tracks[b]);
  if (events->starts[a] != events->starts[b])
    return COMPARE (events->starts[a], events->starts[b]);
  if (events->durations[a] != events->durations[b])
    return COMPARE (events->durations[b], events->durations[a]);
  return COMPARE (events->kinds[a], events->kinds[b]);
}

static GArray *
list_work_and_flows (const Events *events)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint32 row = 0; row < events->n_events; row++)
    if (is_work (events, row) || events->kinds[row] == PROFPIPE_KIND_FLOW_END)
      g_array_append_val (rows, row);
  g_array_sort_with_data (rows, compare_rows, (gpointer) events);
  return rows;
}

static gboolean
has_room (Lane *lane, gint64 start, gint64 end)
{
  guint depth = lane->ends->len;

  while (depth > 0 && g_array_index (lane->ends, gint64, depth - 1) <= start)
    depth--;
  g_array_set_size (lane->ends, depth);
  return depth == 0 || g_array_index (lane->ends, gint64, depth - 1) >= end;
}

/* A slice that is a B and an E event cannot move without its E. */
static gboolean
can_move (const Events *events, guint32 row)
{
  gsize length = 0;
  const char *record = profpipe_segment_get_record (events->segment, row, &length);

  return record == NULL || profpipe_json_find (record, length, "dur", &length) != NULL;
}

static void
place_slice (SideTracks *self, const Events *events, Lane *lanes, guint32 row)
{
  gint64 start = events->starts[row], end = start + events->durations[row];
  Lane *lane = lanes;

  while (!has_room (lane, start, end) && lane < lanes + MOST_LANES - 1 && can_move (events, row))
    lane++;
  if (lane > lanes && lane->number == 0) {
    SideTrack track = { .track = events->tracks[row] };
    lane->number = g_array_append_val (self->tracks, track)->len;
  }
  g_array_append_val (lane->ends, end);
  self->numbers[row] = lane->number;
}

static void
place_rows (SideTracks *self, const Events *events, const GArray *rows)
{
  Lane lanes[MOST_LANES];
  guint32 last = PROFPIPE_NONE;

  for (guint i = 0; i < MOST_LANES; i++)
    lanes[i] = (Lane){ .ends = g_array_new (FALSE, FALSE, sizeof (gint64)) };
  for (guint i = 0; i < rows->len; i++) {
    guint32 row = g_array_index (rows, guint32, i);
    gboolean same_track = last != PROFPIPE_NONE && events->tracks[last] == events->tracks[row];

    for (guint lane = 0; !same_track && lane < MOST_LANES; lane++)
      lanes[lane] = (Lane){ .ends = g_array_set_size (lanes[lane].ends, 0) };
    if (events->kinds[row] == PROFPIPE_KIND_SLICE)
      place_slice (self, events, lanes, row);
    else if (same_track && events->starts[last] == events->starts[row])
      self->numbers[row] = self->numbers[last];
    last = row;
  }
  for (guint i = 0; i < MOST_LANES; i++)
    g_array_unref (lanes[i].ends);
}

static void
give_ids (SideTracks *self, ProfpipeSegment *segment)
{
  g_autoptr (GHashTable) taken = g_hash_table_new (g_str_hash, g_str_equal);
  guint32 next = FIRST_ID;

  for (guint32 track = 0; track < profpipe_segment_get_n_tracks (segment); track++) {
    const char *id = NULL;
    profpipe_segment_get_track (segment, track, &id, NULL);
    g_hash_table_add (taken, (gpointer) id);
  }
  for (guint i = 0; i < self->tracks->len; i++) {
    SideTrack *track = &g_array_index (self->tracks, SideTrack, i);
    do
      g_snprintf (track->id, sizeof track->id, "%u", next++);
    while (g_hash_table_contains (taken, track->id));
  }
}

SideTracks *
side_tracks_new (ProfpipeSegment *segment)
{
  const Events events = {
    .segment = segment,
    .starts = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_START),
    .durations = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_DURATION),
    .tracks = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_TRACK),
    .kinds = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_KIND),
    .roles = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_ROLE),
    .n_events = profpipe_segment_get_n_events (segment),
  };

  if (is_in_single_file (&events))
    return NULL;

  g_autoptr (GArray) rows = list_work_and_flows (&events);
  SideTracks *self = g_new (SideTracks, 1);
  self->tracks = g_array_new (FALSE, FALSE, sizeof (SideTrack));
  self->numbers = g_new0 (guint32, events.n_events);
  place_rows (self, &events, rows);
  give_ids (self, segment);
  if (self->tracks->len == 0)
    g_clear_pointer (&self, side_tracks_free);
  return self;
}

void
side_tracks_free (SideTracks *self)
{
  g_array_unref (self->tracks);
  g_free (self->numbers);
  g_free (self);
}
