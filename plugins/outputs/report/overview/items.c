/* SPDX-License-Identifier: Apache-2.0 */
/* Merges each row's slices into the items that the page draws, the tracks side by side. */
#include "overview.h"

typedef struct {
  Item item;
  gint64 longest_duration;
  gint64 busy[N_ROLES];
  guint32 roles; /* a bit for each entry of `busy` that is in use; the others are 0 */
} OpenItem;

typedef struct {
  const Overview *overview;
  TrackItems *tracks;
} Merger;

static void
close_item (OpenItem *open, const ProfpipeColumns *columns, Row *row)
{
  Item *item = &open->item;
  gint64 busy = 0;

  item->role = columns->roles[item->longest] % N_ROLES;
  for (guint32 rest = open->roles; rest != 0; rest &= rest - 1) {
    guint role = (guint) __builtin_ctz (rest);

    busy += open->busy[role];
    item->role = open->busy[role] > open->busy[item->role] ? role : item->role;
  }
  item->percent = busy * 100 / MAX (item->end - item->start, 1);
  profpipe_storage_append (row->items, row->n_items, *item);
  for (; open->roles != 0; open->roles &= open->roles - 1)
    open->busy[__builtin_ctz (open->roles)] = 0;
  item->count = 0;
}

static void
merge_track (gsize position, gpointer data)
{
  const Merger *merger = data;
  const Place *places = merger->overview->places;
  const Track *track = overview_get_track (merger->overview, position);
  const Source *source = track->source;
  const ProfpipeColumns *columns = source->columns;
  Row *rows = merger->tracks[position].rows;
  g_autofree OpenItem *opens = g_new0 (OpenItem, MOST_ROWS);

  for (gsize i = 0; i < track->n_slices; i++) {
    guint32 slice = track->slices[i];

    if (source->rows[slice] == 0)
      continue;

    guint row = source->rows[slice] - 1, role = columns->roles[slice] % N_ROLES;
    OpenItem *open = &opens[row];
    Item *item = &open->item;
    gint64 start = columns->starts[slice], duration = columns->durations[slice];
    if (item->count > 0 && track->levels[i] >= places[track->zones[i]].grains[track->on_device])
      close_item (open, columns, &rows[row]);

    /* Which slice is the longest cannot be foreseen, so these take no branch. */
    gboolean is_first = item->count++ == 0;
    gboolean is_longest = is_first | (duration > open->longest_duration);
    item->longest = is_longest ? slice : item->longest;
    open->longest_duration = is_longest ? duration : open->longest_duration;
    item->start = is_first ? start : item->start;
    item->end = start + duration;
    open->roles |= 1U << role;
    open->busy[role] += duration;
  }
  for (guint row = 0; row < MOST_ROWS; row++)
    if (opens[row].item.count > 0)
      close_item (&opens[row], columns, &rows[row]);
}

TrackItems *
overview_merge_slices (const Overview *self)
{
  Merger merger = { self, profpipe_storage_new (TrackItems, self->n_tracks) };

  profpipe_context_run_parts (self->context, self->n_tracks, merge_track, &merger);
  return merger.tracks;
}

void
overview_free_items (const Overview *self, TrackItems *tracks)
{
  for (guint i = 0; i < self->n_tracks; i++)
    for (guint row = 0; row < MOST_ROWS; row++)
      profpipe_storage_free (tracks[i].rows[row].items);
  profpipe_storage_free (tracks);
}
