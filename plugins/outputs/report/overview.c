/* SPDX-License-Identifier: Apache-2.0 */
/* The timeline in a bounded size.
 *
 * A track's slices are laid out in rows. At a grain of 2^N ns, a slice that long stands alone, and
 * the shorter ones that start in the same 2^N ns merge into one item. So each slice has a level,
 * the greatest N at which it begins an item, and a count of the levels gives the finest grain that
 * fits without trying any.
 *
 * A row is a flat list. A slice is: the time since the last item's start, its duration, and its
 * name * 16 + role. A merged item has -1 minus that for its longest slice and its main role, then
 * its number of slices and the percentage of its time that they fill. */
#include "report.h"

#include <string.h>

#define MOST_TRACKS 256
#define MOST_ROWS 64
#define MOST_ITEMS 100000
#define MOST_FOCUS_ITEMS 20000
#define MOST_BYTES 2000000
#define MOST_NAMES_BYTES 400000
#define MOST_NAME_BYTES 200
#define N_ROLES 16
#define N_LEVELS 64
/* JavaScript counts nanoseconds exactly only so far to either side: 26 days. */
#define REACH ((gint64) 1 << 51)

typedef struct {
  ProfpipeSegment *segment;
  ProfpipeIndex *index;
  const ProfpipeColumns *columns;
  guint32 *name_numbers; /* for each string, its place in the list of names, or 0 */
} Source;

typedef struct {
  Source *source;
  guint32 number;
  const guint32 *slices;
  gsize n_slices;
  guint n_rows;
  guint8 *rows, *levels; /* for each slice; the row MOST_ROWS is not drawn */
} Track;

typedef struct {
  const Focus *focus;
  GArray *tracks;
  ProfpipeTimeline *timeline;
  gint64 anchor, origin, end;
  gsize n_slices, n_drawn;
  gsize counts[2][N_LEVELS]; /* of the slices outside and inside the focus */
  guint grains[2];
  GString *names;
  guint32 n_names;
} Overview;

typedef struct {
  gint64 start, end, last_start;
  gint64 busy[N_ROLES];
  guint32 count, longest;
} Item;

static inline gboolean
is_in_focus (const Focus *focus, gint64 start, gint64 end)
{
  for (guint i = 0; i < focus->length; i++)
    if (start <= focus->ranges[i].end && end >= focus->ranges[i].start)
      return TRUE;
  return FALSE;
}

static void
add_tracks (Overview *self, Source *source, ProfpipeSegment *segment)
{
  *source = (Source){ segment, profpipe_index_new_for_roles (segment, G_MAXUINT32),
                      profpipe_segment_peek_columns (segment),
                      g_new0 (guint32, profpipe_segment_get_n_strings (segment)) };
  for (guint32 number = 0; number < profpipe_segment_get_n_tracks (segment); number++) {
    Track track = { .source = source, .number = number };
    track.slices = profpipe_index_get_rows (source->index, number, G_MININT64, &track.n_slices);
    if (track.n_slices == 0 || profpipe_segment_is_track_hidden (segment, number))
      continue;
    self->n_slices += track.n_slices;
    g_array_append_val (self->tracks, track);
  }
}

static int
compare_sizes (gconstpointer first, gconstpointer second)
{
  const Track *left = first;
  const Track *right = second;

  return (left->n_slices < right->n_slices) - (left->n_slices > right->n_slices);
}

static guint
find_level (gint64 start, gint64 duration, gint64 last_start, gint64 last_duration)
{
  guint64 bits = (guint64) (start ^ last_start) | (guint64) duration | (guint64) last_duration;

  return 63 - __builtin_clzll (bits | 1);
}

static void
lay_out (Overview *self, Track *track)
{
  const Source *source = track->source;
  g_autoptr (ProfpipeLayout) layout = profpipe_layout_new (MOST_ROWS, 0, 0);
  struct {
    gint64 start, end;
    gboolean in_focus;
  } last[MOST_ROWS] = { { 0 } };

  track->rows = profpipe_storage_new (guint8, track->n_slices);
  track->levels = profpipe_storage_new (guint8, track->n_slices);
  for (gsize i = 0; i < track->n_slices; i++) {
    gint64 start = source->columns->starts[track->slices[i]];
    gint64 end = start + source->columns->durations[track->slices[i]];
    gboolean is_far = start < self->anchor - REACH || end > self->anchor + REACH ||
                      profpipe_timeline_get_stray (self->timeline, source->segment,
                                                   track->slices[i]) != PROFPIPE_STRAY_NONE;
    guint row = is_far ? PROFPIPE_NONE : profpipe_layout_place (layout, start, end);
    track->rows[i] = MIN (row, MOST_ROWS);
    if (row >= MOST_ROWS)
      continue;

    gboolean in_focus = is_in_focus (self->focus, start, end);
    track->levels[i] =
        row == track->n_rows || in_focus != last[row].in_focus
            ? N_LEVELS - 1
            : find_level (start, end - start, last[row].start, last[row].end - last[row].start);
    track->n_rows = MAX (track->n_rows, row + 1);
    last[row].start = start;
    last[row].end = end;
    last[row].in_focus = in_focus;
    self->counts[in_focus][track->levels[i]]++;
    self->origin = MIN (self->origin, start);
    self->end = MAX (self->end, end);
    self->n_drawn++;
  }
}

/* Returns the finest grain that makes at most so many items, and their number. */
static guint
find_grain (const gsize *counts, gsize most_items, gsize *n_items)
{
  guint grain = N_LEVELS - 1;

  *n_items = counts[grain];
  while (grain > 0 && *n_items + counts[grain - 1] <= most_items)
    *n_items += counts[--grain];
  return grain;
}

static void
choose_grains (Overview *self, gsize most_items)
{
  gsize all[N_LEVELS];
  gsize n_items = 0;

  for (guint level = 0; level < N_LEVELS; level++)
    all[level] = self->counts[0][level] + self->counts[1][level];
  self->grains[0] = find_grain (all, most_items, &n_items);
  self->grains[1] =
      find_grain (self->counts[1], most_items * MOST_FOCUS_ITEMS / MOST_ITEMS, &n_items);
  self->grains[1] = MIN (self->grains[0], self->grains[1]);
}

static guint32
number_name (Overview *self, Source *source, guint32 id)
{
  if (source->name_numbers[id] == 0 && self->names->len < MOST_NAMES_BYTES) {
    source->name_numbers[id] = ++self->n_names;
    report_page_append_text (g_string_append_c (self->names, ','),
                             profpipe_segment_get_string (source->segment, id), MOST_NAME_BYTES);
  }
  return source->name_numbers[id];
}

static inline void
append_number (GString *out, gint64 number)
{
  profpipe_append_integer (out, number);
  g_string_append_c (out, ',');
}

static void
append_item (Overview *self, GString *out, Source *source, Item *item)
{
  guint role = source->columns->roles[item->longest] % N_ROLES;
  gint64 name = number_name (self, source, source->columns->names[item->longest]);

  append_number (out, item->start - item->last_start);
  append_number (out, item->end - item->start);
  if (item->count == 1) {
    append_number (out, name * N_ROLES + role);
  } else {
    gint64 busy = 0;
    for (guint i = 0; i < N_ROLES; i++) {
      busy += item->busy[i];
      role = item->busy[i] > item->busy[role] ? i : role;
    }
    append_number (out, -1 - (name * N_ROLES + role));
    append_number (out, item->count);
    append_number (out, busy * 100 / MAX (item->end - item->start, 1));
  }
  *item = (Item){ .last_start = item->start };
}

static void
append_rows (Overview *self, GString *out, const Track *track)
{
  Source *source = track->source;
  GString *rows[MOST_ROWS];
  Item items[MOST_ROWS];

  for (guint row = 0; row < track->n_rows; row++) {
    rows[row] = g_string_new (row > 0 ? ",[" : "[");
    items[row] = (Item){ .last_start = self->origin };
  }
  for (gsize i = 0; i < track->n_slices; i++) {
    if (track->rows[i] >= track->n_rows)
      continue;

    Item *item = &items[track->rows[i]];
    guint32 slice = track->slices[i];
    gint64 start = source->columns->starts[slice];
    gint64 duration = source->columns->durations[slice];
    if (item->count > 0 &&
        track->levels[i] >= self->grains[is_in_focus (self->focus, start, start + duration)])
      append_item (self, rows[track->rows[i]], source, item);
    if (item->count == 0 || duration > source->columns->durations[item->longest])
      item->longest = slice;
    if (item->count++ == 0)
      item->start = start;
    item->end = start + duration;
    item->busy[source->columns->roles[slice] % N_ROLES] += duration;
  }
  for (guint row = 0; row < track->n_rows; row++) {
    append_item (self, rows[row], source, &items[row]);
    rows[row]->str[rows[row]->len - 1] = ']';
    g_string_append_len (out, rows[row]->str, (gssize) rows[row]->len);
    g_string_free (rows[row], TRUE);
  }
}

static void
append_member (GString *out, const char *key, const char *text)
{
  g_string_append_printf (out, "\"%s\":", key);
  report_page_append_text (out, text, MOST_NAME_BYTES);
  g_string_append_c (out, ',');
}

static void
append_track (Overview *self, GString *out, const Track *track)
{
  ProfpipeSegment *segment = track->source->segment;
  const char *id = NULL;
  const char *process_id = NULL;
  const char *label = NULL;
  guint32 process = 0;

  g_string_append_c (out, '{');
  append_member (out, "name", profpipe_segment_get_track (segment, track->number, &id, &process));
  append_member (out, "id", id);
  append_member (out, "process",
                 profpipe_segment_get_process (segment, process, &process_id, &label, NULL));
  append_member (out, "process_id", process_id);
  append_member (out, "label", label);
  g_string_append_printf (out, "\"device\":%d,\"rows\":[",
                          profpipe_segment_get_track_device (segment, track->number));
  append_rows (self, out, track);
  g_string_append (out, "]}");
}

/* Items vary in length, so in rare cases it takes a second, coarser attempt. */
static void
append_tracks (Overview *self, GString *out, guint n_tracks)
{
  gsize start = out->len;

  for (gsize most_items = MOST_ITEMS;; most_items /= 2) {
    choose_grains (self, most_items);
    for (guint i = 0; i < n_tracks; i++)
      append_track (self, g_string_append (out, i > 0 ? "," : ""),
                    &g_array_index (self->tracks, Track, i));
    if (out->len - start <= MOST_BYTES || most_items == 0)
      return;
    g_string_truncate (out, start);
  }
}

static void
append_overview (Overview *self, GString *out, const gint64 *anchor)
{
  guint n_tracks = MIN (self->tracks->len, MOST_TRACKS);
  Track *tracks = (Track *) self->tracks->data;
  g_autoptr (GString) names = g_string_new ("\"(name left out)\"");

  g_array_sort (self->tracks, compare_sizes);
  self->names = names;
  self->anchor = anchor != NULL
                     ? CLAMP (*anchor, -PROFPIPE_TIME_LIMIT, PROFPIPE_TIME_LIMIT)
                     : tracks[0].source->columns->starts[tracks[0].slices[tracks[0].n_slices / 2]];
  self->origin = self->end = self->anchor;
  for (guint i = 0; i < n_tracks; i++)
    lay_out (self, &tracks[i]);

  g_string_append (out, "{\"tracks\":[");
  append_tracks (self, out, n_tracks);
  g_string_append_printf (out,
                          "],\"names\":[%s],\"span\":%" G_GINT64_FORMAT ",\"slices\":%zu,"
                          "\"slices_left_out\":%zu,\"tracks_left_out\":%u,"
                          "\"grain\":%" G_GUINT64_FORMAT "}",
                          names->str, self->end - self->origin, self->n_slices,
                          self->n_slices - self->n_drawn, self->tracks->len - n_tracks,
                          self->grains[0] > 0 ? (guint64) 1 << self->grains[0] : 0);
  for (guint i = 0; i < n_tracks; i++) {
    profpipe_storage_free (tracks[i].rows);
    profpipe_storage_free (tracks[i].levels);
  }
}

gint64
overview_append (GString *out, ProfpipeTimeline *timeline, const gint64 *anchor, const Focus *focus)
{
  GPtrArray *segments = profpipe_timeline_get_segments (timeline);
  g_autofree Source *sources = g_new (Source, segments->len);
  g_autoptr (GArray) tracks = g_array_new (FALSE, FALSE, sizeof (Track));
  Overview self = {
    .focus = focus, .tracks = tracks, .timeline = timeline, .origin = anchor != NULL ? *anchor : 0
  };

  for (guint i = 0; i < segments->len; i++)
    add_tracks (&self, &sources[i], segments->pdata[i]);
  if (tracks->len > 0)
    append_overview (&self, out, anchor);
  else
    g_string_append (out, "null");
  for (guint i = 0; i < segments->len; i++) {
    g_object_unref (sources[i].index);
    g_free (sources[i].name_numbers);
  }
  return self.origin;
}
