/* SPDX-License-Identifier: Apache-2.0 */
/* Deals the slices into rows, and finds how finely each stretch of time can be drawn.
 *
 * At a grain of 2^N ns, a slice that long stands alone, and the shorter ones that start in the same
 * 2^N ns merge into one item. So the break before each slice has a level, the greatest N at which
 * it begins an item, and a count of the levels gives the finest grain that fits without trying any.
 * The devices and the host have a grain each, and so has each place to which the page leads. */
#include "overview.h"

#include <stdlib.h>

#define MOST_TRACKS 256
#define MOST_ROWS_IN_ALL 8000
#define FOCUS_PERCENT 35
#define DEVICE_PERCENT 45
/* JavaScript counts nanoseconds exactly only so far to either side: 26 days. */
#define REACH ((gint64) 1 << 51)

typedef struct {
  gint64 start, duration;
  guint zone; /* of the start */
} Last;

void
overview_focus (Overview *self, gint64 start, gint64 end, guint weight)
{
  start = CLAMP (start, -PROFPIPE_TIME_LIMIT, PROFPIPE_TIME_LIMIT);
  end = CLAMP (end, start, PROFPIPE_TIME_LIMIT);
  for (Place *place = self->places + 1; place < self->places + self->n_places; place++)
    if (place->start <= start && place->end >= end &&
        place->end / 4 - place->start / 4 <= end - start)
      return;

  /* The page shows a place with half its length to either side. */
  gint64 margin = MIN ((end - start) / 2, REACH);
  if (self->n_places <= MOST_PLACES)
    self->places[self->n_places++] =
        (Place){ .start = start - margin, .end = end + margin, .weight = weight };
}

static int
compare_places (const void *a, const void *b)
{
  const Place *first = a, *second = b;
  int order = COMPARE (second->end - second->start, first->end - first->start);

  return order != 0 ? order : COMPARE (first->start, second->start);
}

static int
compare_zones (const void *a, const void *b)
{
  return COMPARE (((const Zone *) a)->start, ((const Zone *) b)->start);
}

static void
cut_zones (Overview *self)
{
  qsort (self->places + 1, self->n_places - 1, sizeof (Place), compare_places);
  self->zones[self->n_zones++].start = G_MININT64;
  for (guint i = 1; i < self->n_places; i++) {
    self->zones[self->n_zones++].start = self->places[i].start;
    self->zones[self->n_zones++].start = self->places[i].end + 1;
  }
  qsort (self->zones, self->n_zones, sizeof (Zone), compare_zones);
  for (Zone *zone = self->zones; zone < self->zones + self->n_zones; zone++)
    for (guint i = 1; i < self->n_places; i++)
      if (zone->start >= self->places[i].start && zone->start <= self->places[i].end)
        zone->place = i;
}

/* The shortest place that is met from a zone up to a moment. */
static inline guint
find_place (const Overview *self, guint zone, gint64 end)
{
  guint place = self->zones[zone].place;

  while (++zone < self->n_zones && self->zones[zone].start <= end)
    place = MAX (place, self->zones[zone].place);
  return place;
}

guint
overview_find_place (const Overview *self, ProfpipeEvent event)
{
  guint low = 0;

  for (guint high = self->n_zones; high - low > 1;) {
    guint middle = (low + high) / 2;

    *(self->zones[middle].start <= profpipe_event_get_start (event) ? &low : &high) = middle;
  }
  return find_place (self, low, profpipe_event_get_end (event));
}

static void
add_tracks (Overview *self, Source *source)
{
  for (guint32 number = 0; number < profpipe_segment_get_n_tracks (source->segment); number++) {
    Track track = { source, number,
                    .on_device = profpipe_segment_get_track_device (source->segment, number) >= 0 };

    track.slices = profpipe_index_get_rows (source->index, number, G_MININT64, &track.n_slices);
    if (track.n_slices == 0 || profpipe_segment_is_track_hidden (source->segment, number))
      continue;
    self->n_slices += track.n_slices;
    g_array_append_val (self->tracks, track);
  }
}

static int
compare_sizes (gconstpointer a, gconstpointer b)
{
  return COMPARE (((const Track *) b)->n_slices, ((const Track *) a)->n_slices);
}

static inline guint
find_level (gint64 start, gint64 duration, const Last *last)
{
  guint64 bits = (guint64) (start ^ last->start) | (guint64) duration | (guint64) last->duration;

  return 63 - __builtin_clzll (bits | 1);
}

static inline void
count_name (Name *names, const ProfpipeColumns *columns, guint32 slice)
{
  Name *name = &names[columns->names[slice]];

  if (name->count++ == 0 || columns->durations[slice] > columns->durations[name->longest])
    name->longest = slice;
  name->total += (double) columns->durations[slice];
}

/* It works on copies, since a store of a byte would make the compiler read all else again. */
static void
lay_out (const Overview *self, Track *laid, Counts *counts)
{
  const Source source = *laid->source;
  const ProfpipeColumns columns = *source.columns;
  Track track = *laid;
  g_autoptr (ProfpipeLayout) slices = profpipe_layout_new (MOST_SLICE_ROWS - 1, 0, 0);
  g_autoptr (ProfpipeLayout) frames = profpipe_layout_new (MOST_ROWS - MOST_SLICE_ROWS - 1, 0, 0);
  Last lasts[MOST_ROWS] = { { 0 } };
  gboolean has_strays = profpipe_timeline_has_strays (self->timeline, source.segment);
  gint64 free_from[2] = { G_MININT64, G_MININT64 }; /* of the first rows, which need no layout */
  gint64 anchor = self->anchor;
  guint zone = 0;

  track.start = track.end = anchor;
  track.levels = profpipe_storage_new (guint8, track.n_slices);
  track.zones = profpipe_storage_new (guint8, track.n_slices);
  for (gsize i = 0; i < track.n_slices; i++) {
    guint32 slice = track.slices[i];
    gint64 start = columns.starts[slice], duration = columns.durations[slice];
    gboolean is_frame = columns.roles[slice] == PROFPIPE_ROLE_FRAME;

    if (start < anchor - REACH || start + duration > anchor + REACH ||
        (has_strays && profpipe_timeline_get_stray (self->timeline, source.segment, slice) !=
                           PROFPIPE_STRAY_NONE))
      continue;

    guint32 depth = 0;
    if (free_from[is_frame] <= start)
      free_from[is_frame] = start + duration;
    else if ((depth = profpipe_layout_place (is_frame ? frames : slices, start,
                                             start + duration)) == PROFPIPE_NONE)
      continue;
    else
      depth++;
    while (zone + 1 < self->n_zones && self->zones[zone + 1].start <= start)
      zone++;

    guint row = depth + (is_frame ? MOST_SLICE_ROWS : 0), level = N_LEVELS - 1, place = 0;
    if (depth == track.n_rows[is_frame]) {
      track.n_rows[is_frame]++;
    } else {
      level = find_level (start, duration, &lasts[row]);
      place = find_place (self, lasts[row].zone, start + duration);
    }
    counts[place][track.on_device][level]++;
    lasts[row] = (Last){ start, duration, zone };
    count_name (source.names, &columns, slice);
    track.levels[i] = level;
    track.zones[i] = place;
    source.rows[slice] = row + 1;
    track.start = MIN (track.start, start);
    track.end = MAX (track.end, start + duration);
    track.n_drawn++;
  }
  *laid = track;
}

/* Some tracks that are laid out together. Those of one source share its names, so they are a part.
 */
typedef struct {
  Overview *overview;
  guint first, end;
} Wave;

static void
lay_out_source (gsize number, gpointer data)
{
  const Wave *wave = data;
  Overview *self = wave->overview;
  g_autofree Counts *counts = NULL;

  for (guint i = wave->first; i < wave->end; i++) {
    if (overview_get_track (self, i)->source != &self->sources[number])
      continue;
    if (counts == NULL)
      counts = g_new0 (Counts, self->n_places);
    lay_out (self, overview_get_track (self, i), counts);
  }
  for (guint i = 0; counts != NULL && i < self->n_places; i++)
    for (guint side = 0; side < 2; side++)
      for (guint level = 0; level < N_LEVELS; level++)
        __atomic_add_fetch (&self->places[i].counts[side][level], counts[i][side][level],
                            __ATOMIC_RELAXED);
}

/* Draws the next tracks, and returns the number of their rows. */
static guint
draw_tracks (Overview *self, guint most)
{
  Wave wave = { self, self->n_tracks,
                MIN (self->n_tracks + most, MIN (self->tracks->len, MOST_TRACKS)) };
  guint n_rows = 0;

  profpipe_context_run_parts (self->context, self->n_sources, lay_out_source, &wave);
  while (self->n_tracks < wave.end) {
    const Track *track = overview_get_track (self, self->n_tracks);

    track->source->tracks[track->number] = self->n_tracks++;
    self->origin = MIN (self->origin, track->start);
    self->end = MAX (self->end, track->end);
    self->n_drawn += track->n_drawn;
    n_rows += track->n_rows[0] + track->n_rows[1];
  }
  return n_rows;
}

/* A moment of the capture's real work. */
static gint64
find_anchor (const Overview *self)
{
  ProfpipeDevice *busiest =
      self->devices != NULL ? profpipe_devices_get_busiest (self->devices) : NULL;
  gint64 start = 0, end = 0;

  if (busiest != NULL) {
    profpipe_device_get_span (busiest, &start, &end);
  } else if (self->tracks->len > 0) {
    const Track *track = overview_get_track (self, 0);
    start = track->source->columns->starts[track->slices[track->n_slices / 2]];
  }
  return start;
}

gboolean
overview_lay_out (Overview *self, gint64 *origin)
{
  for (guint i = 0; i < self->n_sources; i++)
    add_tracks (self, &self->sources[i]);
  g_array_sort (self->tracks, compare_sizes);
  cut_zones (self);
  self->origin = self->end = self->anchor = find_anchor (self);
  /* A wave has only tracks that begin within the limit, however many rows the others take. */
  for (guint n_rows = 0;
       self->n_tracks < MIN (self->tracks->len, MOST_TRACKS) && n_rows < MOST_ROWS_IN_ALL;)
    n_rows += draw_tracks (self, 1 + (MOST_ROWS_IN_ALL - n_rows - 1) / MOST_ROWS);
  *origin = self->origin;
  return self->n_drawn > 0;
}

/* Finds the finest grain that makes at most so many items, and returns their number. */
static gsize
find_grain (const gsize *counts, gsize most_items, guint *grain)
{
  gsize n_items = counts[N_LEVELS - 1];

  for (*grain = N_LEVELS - 1; *grain > 0 && n_items + counts[*grain - 1] <= most_items;)
    n_items += counts[--*grain];
  return n_items;
}

/* What the devices or the host do not need of their share goes to the other. */
static gsize
share_items (Place *place, gsize most_items)
{
  gsize on_host =
      find_grain (place->counts[0], most_items * (100 - DEVICE_PERCENT) / 100, &place->grains[0]);
  gsize on_devices =
      find_grain (place->counts[1], most_items - MIN (on_host, most_items), &place->grains[1]);

  return on_devices + find_grain (place->counts[0], most_items - MIN (on_devices, most_items),
                                  &place->grains[0]);
}

void
overview_choose_grains (Overview *self, gsize most_items)
{
  Place all = { 0 };
  guint weights = 0;

  for (const Place *place = self->places; place < self->places + self->n_places; place++) {
    weights += place->weight;
    for (guint level = 0; level < N_LEVELS; level++) {
      all.counts[0][level] += place->counts[0][level];
      all.counts[1][level] += place->counts[1][level];
    }
  }

  /* The short places come first, and leave to the long ones what they do not need. */
  gsize reserved = self->n_drawn > most_items ? most_items / 100 * FOCUS_PERCENT : 0;
  gsize left = reserved;
  for (guint i = self->n_places; --i > 0;) {
    Place *place = &self->places[i];
    gsize used = share_items (place, left / MAX (weights, 1) * place->weight);

    left -= MIN (used, left);
    weights -= place->weight;
  }

  share_items (&all, most_items - (reserved - left));
  for (guint i = 0; i < self->n_places; i++)
    for (guint side = 0; side < 2; side++) {
      guint *grain = &self->places[i].grains[side];

      *grain = i > 0 ? MIN (*grain, all.grains[side]) : all.grains[side];
    }
}
