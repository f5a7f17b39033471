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

typedef struct {
  gint64 start, end, last_start;
  gint64 busy[N_ROLES];
  guint32 roles; /* a bit for each entry of `busy` that is in use; the others are 0 */
  guint32 count, longest;
  gint64 longest_duration;
} Item;

typedef struct {
  GString *text;
  guint32 *slices; /* for each item; PROFPIPE_NONE if it is merged */
  gsize n_items;
  Item item;
} Row;

static inline gint64
encode (Overview *self, Source *source, guint32 slice, guint role)
{
  return (gint64) overview_number_name (self, source, source->columns->names[slice]) * N_ROLES +
         role % N_ROLES;
}

static void
close_item (Overview *self, Source *source, Row *row)
{
  Item *item = &row->item;
  guint role = source->columns->roles[item->longest] % N_ROLES;
  guint32 slice = item->count == 1 ? item->longest : PROFPIPE_NONE;

  append_number (row->text, item->start - item->last_start);
  append_number (row->text, item->end - item->start);
  if (item->count == 1) {
    append_number (row->text, encode (self, source, slice, role));
  } else {
    gint64 busy = 0;
    for (guint32 rest = item->roles; rest != 0; rest &= rest - 1) {
      guint i = (guint) __builtin_ctz (rest);

      busy += item->busy[i];
      role = item->busy[i] > item->busy[role] ? i : role;
    }
    append_number (row->text, -1 - encode (self, source, item->longest, role));
    append_number (row->text, item->count);
    append_number (row->text, busy * 100 / MAX (item->end - item->start, 1));
  }
  profpipe_storage_append (row->slices, row->n_items, slice);
  for (; item->roles != 0; item->roles &= item->roles - 1)
    item->busy[__builtin_ctz (item->roles)] = 0;
  item->count = 0;
  item->last_start = item->start;
}

static void
fill_rows (Overview *self, const Track *track, Row *rows)
{
  Source *source = track->source;

  for (gsize i = 0; i < track->n_slices; i++) {
    guint32 slice = track->slices[i];

    if (source->rows[slice] == 0)
      continue;

    Row *row = &rows[source->rows[slice] - 1];
    Item *item = &row->item;
    gint64 start = source->columns->starts[slice], duration = source->columns->durations[slice];
    if (row->text == NULL)
      *row = (Row){ g_string_new ("["), .item.last_start = self->origin };
    else if (track->levels[i] >= self->places[track->zones[i]].grains[track->on_device])
      close_item (self, source, row);

    /* Which slice is the longest cannot be foreseen, so these take no branch. */
    gboolean is_first = item->count++ == 0;
    gboolean is_longest = is_first | (duration > item->longest_duration);
    item->longest = is_longest ? slice : item->longest;
    item->longest_duration = is_longest ? duration : item->longest_duration;
    item->start = is_first ? start : item->start;
    item->roles |= 1U << source->columns->roles[slice] % N_ROLES;
    item->end = start + duration;
    item->busy[source->columns->roles[slice] % N_ROLES] += duration;
  }
}

static void
append_rows (Overview *self, Source *source, Row *rows, guint n_rows)
{
  for (Row *row = rows; row < rows + n_rows; row++) {
    close_item (self, source, row);
    g_string_append_len (self->out, row->text->str, (gssize) row->text->len);
    append_closing (self->out, "],");
    for (gsize i = 0; i < row->n_items; i++) {
      self->n_numbers++;
      if (row->slices[i] != PROFPIPE_NONE)
        source->numbers[row->slices[i]] = self->n_numbers;
    }
    g_string_free (row->text, TRUE);
    profpipe_storage_free (row->slices);
  }
}

static void
append_member (GString *out, const char *key, const char *text)
{
  g_string_append_printf (out, "\"%s\":", key);
  report_page_append_text (out, text, MOST_LABEL_BYTES);
  g_string_append_c (out, ',');
}

static void
append_track (Overview *self, const Track *track)
{
  GString *out = g_string_append_c (self->out, '{');
  ProfpipeSegment *segment = track->source->segment;
  g_autofree Row *rows = g_new0 (Row, MOST_ROWS);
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
  fill_rows (self, track, rows);
  append_rows (self, track->source, rows, track->n_rows[0]);
  append_closing (out, "],\"frames\":[");
  append_rows (self, track->source, rows + MOST_SLICE_ROWS, track->n_rows[1]);
  append_closing (out, "]},");
}

static guint64
get_grain (const Overview *self, gboolean on_device)
{
  guint grain = self->places[0].grains[on_device];

  return grain > 0 ? (guint64) 1 << grain : 0;
}

/* Items vary in length, so in rare cases it takes a second, coarser attempt. */
void
overview_append_tracks (Overview *self, gsize most_bytes)
{
  gsize start = g_string_append (self->out, "\"tracks\":[")->len;
  gboolean merges_most = self->n_drawn / 3 > most_bytes / USUAL_ITEM_BYTES;

  for (gsize most_items = most_bytes / (merges_most ? USUAL_MERGED_BYTES : USUAL_ITEM_BYTES);;
       most_items = most_items * 2 / 3) {
    self->n_numbers = 0;
    for (Source *source = self->sources; source < self->sources + self->n_sources; source++) {
      profpipe_storage_free (source->numbers);
      source->numbers =
          profpipe_storage_new (guint32, profpipe_segment_get_n_events (source->segment));
    }
    overview_choose_grains (self, most_items);
    for (guint i = 0; i < self->n_tracks; i++)
      append_track (self, overview_get_track (self, i));
    if (self->out->len - start <= most_bytes || most_items < self->n_numbers / 2)
      break;
    g_string_truncate (self->out, start);
  }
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
