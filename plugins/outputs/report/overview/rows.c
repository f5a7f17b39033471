/* SPDX-License-Identifier: Apache-2.0 */
/* The tracks and the extras.
 *
 * A row is a flat list. A slice is: the time since the last item's start, its duration, and its
 * name * 16 + role. A merged item has -1 minus that for its longest slice and its main role, then
 * its number of slices and the percentage of its time that they fill.
 *
 * An extra is its track's place and its row's, and then the three numbers of a slice. */
#include "overview.h"

#define USUAL_ITEM_BYTES 19
#define USUAL_MERGED_BYTES 25
#define MOST_LABEL_BYTES 120

static inline gint64
encode (Overview *self, Source *source, guint32 slice, guint role)
{
  return (gint64) overview_number_name (self, source, source->columns->names[slice]) * N_ROLES +
         role % N_ROLES;
}

static void
append_row (Overview *self, Source *source, const Row *row)
{
  GString *out = g_string_append_c (self->out, '[');
  gint64 last_start = self->origin;

  for (const Item *item = row->items; item < row->items + row->n_items; item++) {
    gint64 code = encode (self, source, item->longest, item->role);

    append_number (out, item->start - last_start);
    append_number (out, item->end - item->start);
    append_number (out, item->count == 1 ? code : -1 - code);
    if (item->count > 1) {
      append_number (out, item->count);
      append_number (out, item->percent);
    }
    last_start = item->start;
  }
  append_closing (out, "],");
}

static void
append_member (GString *out, const char *key, const char *text)
{
  g_string_append_printf (out, "\"%s\":", key);
  report_page_append_text (out, text, MOST_LABEL_BYTES);
  g_string_append_c (out, ',');
}

static void
append_track (Overview *self, const Track *track, const Row *rows)
{
  GString *out = g_string_append_c (self->out, '{');
  ProfpipeSegment *segment = track->source->segment;
  const char *id = NULL, *process_id = NULL, *label = NULL, *node = NULL;
  guint32 process = 0;

  append_member (out, "name", profpipe_segment_get_track (segment, track->number, &id, &process));
  append_member (out, "id", id);
  append_member (out, "process",
                 profpipe_segment_get_process (segment, process, &process_id, &label, NULL));
  append_member (out, "process_id", process_id);
  append_member (out, "label", label);
  g_string_append_printf (out, "\"rank\":%d,\"device\":%d,\"rows\":[",
                          profpipe_segment_get_track_origin (segment, track->number, &node),
                          profpipe_segment_get_track_device (segment, track->number));
  for (guint i = 0; i < track->n_rows[0]; i++)
    append_row (self, track->source, &rows[i]);
  append_closing (out, "],\"frames\":[");
  for (guint i = 0; i < track->n_rows[1]; i++)
    append_row (self, track->source, &rows[MOST_SLICE_ROWS + i]);
  append_closing (out, "]},");
}

static guint64
get_grain (const Overview *self, gboolean on_device)
{
  guint grain = self->places[0].grains[on_device];

  return grain > 0 ? (guint64) 1 << grain : 0;
}

static gsize
count_items (const Overview *self, const TrackItems *tracks)
{
  gsize count = 0;

  for (guint i = 0; i < self->n_tracks; i++)
    for (guint row = 0; row < MOST_ROWS; row++)
      count += tracks[i].rows[row].n_items;
  return count;
}

static void
number_items (Overview *self, Source *source, const Row *rows)
{
  for (const Row *row = rows; row < rows + MOST_ROWS; row++)
    for (gsize i = 0; i < row->n_items; i++) {
      self->n_numbers++;
      if (row->items[i].count == 1)
        source->numbers[row->items[i].longest] = self->n_numbers;
    }
}

/* Leaves nothing if the items take too many bytes, and fewer would help. */
static gboolean
try_tracks (Overview *self, gsize most_items, gsize most_bytes)
{
  gsize start = self->out->len;

  overview_choose_grains (self, most_items);

  TrackItems *tracks = overview_merge_slices (self);
  for (guint i = 0; i < self->n_tracks; i++)
    append_track (self, overview_get_track (self, i), tracks[i].rows);

  gboolean stays =
      self->out->len - start <= most_bytes || most_items < count_items (self, tracks) / 2;
  for (guint i = 0; stays && i < self->n_tracks; i++)
    number_items (self, overview_get_track (self, i)->source, tracks[i].rows);
  if (!stays)
    g_string_truncate (self->out, start);
  overview_free_items (self, tracks);
  return stays;
}

void
overview_append_tracks (Overview *self, gsize most_bytes)
{
  gboolean merges_most = self->n_drawn / 3 > most_bytes / USUAL_ITEM_BYTES;
  gsize most_items = most_bytes / (merges_most ? USUAL_MERGED_BYTES : USUAL_ITEM_BYTES);

  g_string_append (self->out, "\"tracks\":[");
  /* Items vary in length, so it may take a second, coarser attempt. */
  while (!try_tracks (self, most_items, most_bytes))
    most_items = most_items * 2 / 3;
  append_closing (self->out, "],");
  g_string_append_printf (
      self->out, "\"host_grain\":%" G_GUINT64_FORMAT ",\"device_grain\":%" G_GUINT64_FORMAT ",",
      get_grain (self, FALSE), get_grain (self, TRUE));
  self->last_extra = self->origin;
}

guint32
overview_keep (Overview *self, ProfpipeEvent event)
{
  Source *source = overview_find_source (self, event);

  if (source == NULL || source->rows[event.row] == 0)
    return 0;
  if (source->numbers[event.row] != 0)
    return source->numbers[event.row];

  guint32 place = source->tracks[profpipe_event_get_track (event)];
  guint row = source->rows[event.row] - 1;
  append_number (self->extras, place);
  append_number (self->extras,
                 row < MOST_SLICE_ROWS
                     ? row
                     : row - MOST_SLICE_ROWS + overview_get_track (self, place)->n_rows[0]);
  append_number (self->extras, profpipe_event_get_start (event) - self->last_extra);
  append_number (self->extras, profpipe_event_get_duration (event));
  append_number (self->extras, encode (self, source, event.row, profpipe_event_get_role (event)));
  self->last_extra = profpipe_event_get_start (event);
  return source->numbers[event.row] = ++self->n_numbers;
}
