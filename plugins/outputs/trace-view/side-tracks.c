/* SPDX-License-Identifier: Apache-2.0 */
#include "side-tracks.h"

#define MOST_LANES 32       /* of one track; the last takes whatever fits nowhere */
#define FIRST_ID 1000000000 /* past Linux's thread ids, and within the 31 bits of a viewer's */

/* A slice that is a B and an E event cannot move without its E. A derived row's id
 * has a meaning, such as the depth of a scope. */
static gboolean
can_move (ProfpipeEvent slice)
{
  return profpipe_event_get_role (slice) != PROFPIPE_ROLE_DERIVED &&
         !profpipe_segment_is_paired (slice.columns->segment, slice.row);
}

static void
place_slices (SideTracks *self, const ProfpipeColumns *columns, ProfpipeIndex *slices,
              guint32 track)
{
  g_autoptr (ProfpipeLayout) layout = profpipe_layout_new (MOST_LANES, MOST_LANES, G_MAXUINT32);
  guint32 numbers[MOST_LANES] = { 0 };
  gsize n_rows = 0;
  const guint32 *rows = profpipe_index_get_rows (slices, track, G_MININT64, &n_rows);
  gint64 reach = G_MININT64;

  for (gsize i = 0; i < n_rows; i++) {
    ProfpipeEvent slice = { columns, rows[i] };
    gint64 next = i + 1 < n_rows ? columns->starts[rows[i + 1]] : G_MAXINT64;
    /* Most slices touch no other. */
    gboolean is_alone =
        profpipe_event_get_start (slice) >= reach && profpipe_event_get_end (slice) <= next;

    reach = MAX (reach, profpipe_event_get_end (slice));
    if (is_alone)
      continue;

    guint32 lane = profpipe_layout_place (layout, profpipe_event_get_start (slice),
                                          profpipe_event_get_end (slice));

    if (lane == 0 || !can_move (slice))
      continue;
    lane = MIN (lane, MOST_LANES - 1);
    if (numbers[lane] == 0) {
      SideTrack side = { .track = track };
      numbers[lane] = g_array_append_val (self->tracks, side)->len;
    }
    if (self->numbers == NULL)
      self->numbers =
          profpipe_storage_new (guint32, profpipe_segment_get_n_events (columns->segment));
    self->numbers[slice.row] = numbers[lane];
  }
}

/* An end of an arrow goes with the slice that it lies in. */
static void
place_flows (SideTracks *self, const ProfpipeColumns *columns, ProfpipeIndex *slices)
{
  guint32 n_events = profpipe_segment_get_n_events (columns->segment);
  g_autofree guint8 *has_side = g_new0 (guint8, profpipe_segment_get_n_tracks (columns->segment));

  for (guint i = 0; i < self->tracks->len; i++)
    has_side[g_array_index (self->tracks, SideTrack, i).track] = TRUE;
  for (guint32 row = 0; row < n_events; row++) {
    if (!has_side[columns->tracks[row]] || (columns->kinds[row] != PROFPIPE_KIND_FLOW_START &&
                                            columns->kinds[row] != PROFPIPE_KIND_FLOW_END))
      continue;

    guint32 slice =
        profpipe_index_find_innermost (slices, columns->tracks[row], columns->starts[row]);
    if (slice != PROFPIPE_NONE && self->numbers[slice] != 0)
      self->numbers[row] = self->numbers[slice];
  }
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
  const ProfpipeColumns *columns = profpipe_segment_peek_columns (segment);
  g_autoptr (ProfpipeIndex) slices = profpipe_index_new_for_roles (segment, G_MAXUINT32);
  SideTracks *self = g_new0 (SideTracks, 1);

  self->tracks = g_array_new (FALSE, FALSE, sizeof (SideTrack));
  for (guint32 track = 0; track < profpipe_segment_get_n_tracks (segment); track++)
    place_slices (self, columns, slices, track);
  if (self->numbers == NULL) {
    side_tracks_free (self);
    return NULL;
  }
  place_flows (self, columns, slices);
  give_ids (self, segment);
  return self;
}

void
side_tracks_free (SideTracks *self)
{
  g_array_unref (self->tracks);
  profpipe_storage_free (self->numbers);
  g_free (self);
}
