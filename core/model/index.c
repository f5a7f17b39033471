/* SPDX-License-Identifier: Apache-2.0 */
#include "io/relay-private.h"
#include "model/segment-private.h"

#define ROWS_PER_THREAD 100000 /* fewer are not worth one */
#define LEAST_SHARED 1000

struct _ProfpipeIndex {
  GObject parent_instance;

  ProfpipeSegment *segment;
  guint32 n_tracks;
  guint32 *offsets; /* where each track's part of the arrays below begins, and the last one ends */
  guint32 *rows;
  gboolean borrows_rows; /* from the segment */
  gsize has_nests;       /* `outer` and `reach` are made when first needed */
  guint32 *outer;  /* the place of the nearest earlier event that ends later, or PROFPIPE_NONE */
  guint32 *reach;  /* the place of the latest-ending event up to this one */
  guint32 *leaps;  /* made for deep nests: the place of an event further along `outer` */
  guint32 *recent; /* for each track, how far into it the last search ended */
};

G_DEFINE_FINAL_TYPE (ProfpipeIndex, profpipe_index, G_TYPE_OBJECT)

static void
profpipe_index_finalize (GObject *object)
{
  ProfpipeIndex *self = PROFPIPE_INDEX (object);

  g_clear_object (&self->segment);
  profpipe_storage_free (self->offsets);
  if (!self->borrows_rows)
    profpipe_storage_free (self->rows);
  profpipe_storage_free (self->outer);
  profpipe_storage_free (self->reach);
  profpipe_storage_free (self->leaps);
  profpipe_storage_free (self->recent);
  G_OBJECT_CLASS (profpipe_index_parent_class)->finalize (object);
}

static void
profpipe_index_class_init (ProfpipeIndexClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_index_finalize;
}

static void
profpipe_index_init (ProfpipeIndex *self)
{
}

static inline gint64
start_at (const ProfpipeIndex *self, guint32 place)
{
  return self->segment->starts[self->rows[place]];
}

static inline gint64
end_at (const ProfpipeIndex *self, guint32 place)
{
  return start_at (self, place) + self->segment->durations[self->rows[place]];
}

static int
compare_longest_first (gconstpointer a, gconstpointer b, gpointer data)
{
  const gint64 *durations = data;
  gint64 first = durations[*(const guint32 *) a];
  gint64 second = durations[*(const guint32 *) b];

  return (first < second) - (first > second);
}

/* Most ties are few, and in order already. */
static inline void
order_ties (guint32 *rows, guint32 n_rows, gint64 *durations)
{
  guint32 ordered = 1;

  while (ordered < n_rows && durations[rows[ordered - 1]] >= durations[rows[ordered]])
    ordered++;
  if (ordered < n_rows)
    g_qsort_with_data (rows, (int) n_rows, sizeof *rows, compare_longest_first, durations);
}

static void
order_track (gpointer data, gsize track)
{
  ProfpipeIndex *self = data;
  guint32 first = self->offsets[track], end = self->offsets[track + 1];
  guint32 ordered = first + 1;

  while (ordered < end && start_at (self, ordered - 1) < start_at (self, ordered))
    ordered++;
  if (ordered >= end)
    return;
  profpipe_sort_rows (self->rows + first, end - first, self->segment->starts);
  for (guint32 at = first, next = first; at < end; at = next) {
    while (next < end && start_at (self, next) == start_at (self, at))
      next++;
    order_ties (self->rows + at, next - at, self->segment->durations);
  }
}

static void
nest_track (gpointer data, gsize track)
{
  ProfpipeIndex *self = data;
  guint32 first = self->offsets[track], end = self->offsets[track + 1];

  for (guint32 at = first; at < end; at++) {
    guint32 outer = at > first ? at - 1 : PROFPIPE_NONE;
    while (outer != PROFPIPE_NONE && end_at (self, outer) <= end_at (self, at))
      outer = self->outer[outer];
    self->outer[at] = outer;
    self->reach[at] = outer == PROFPIPE_NONE ? at : self->reach[at - 1];
  }
}

static gboolean
has_track (gpointer data, gsize track)
{
  return track < ((const ProfpipeIndex *) data)->n_tracks;
}

static void
for_each_track (ProfpipeIndex *self, void (*work) (gpointer data, gsize track))
{
  ProfpipeRelay relay = { has_track, has_track, work, NULL };
  gsize jobs = MIN (self->segment->jobs, self->offsets[self->n_tracks] / ROWS_PER_THREAD);

  profpipe_relay_run (&relay, self, profpipe_relay_count_slots (jobs));
}

static inline void
ensure_nests (ProfpipeIndex *self)
{
  if (g_once_init_enter (&self->has_nests)) {
    self->outer = profpipe_storage_new (guint32, self->offsets[self->n_tracks]);
    self->reach = profpipe_storage_new (guint32, self->offsets[self->n_tracks]);
    for_each_track (self, nest_track);
    g_once_init_leave (&self->has_nests, 1);
  }
}

/* Without a list of rows, the candidates are all events, of which the slices of `roles` count. */
static inline guint32
pick (const ProfpipeSegment *segment, const guint32 *rows, guint32 roles, gsize candidate)
{
  if (rows != NULL)
    return rows[candidate];
  return segment->kinds[candidate] == PROFPIPE_KIND_SLICE &&
                 (roles & PROFPIPE_ROLE_BIT (segment->roles[candidate]))
             ? (guint32) candidate
             : PROFPIPE_NONE;
}

static ProfpipeIndex *
new_empty (ProfpipeSegment *segment)
{
  ProfpipeIndex *self = g_object_new (PROFPIPE_TYPE_INDEX, NULL);

  self->segment = g_object_ref (segment);
  self->n_tracks = segment->track_list->len;
  self->offsets = profpipe_storage_new (guint32, (gsize) self->n_tracks + 2);
  self->recent = profpipe_storage_new (guint32, self->n_tracks);
  return self;
}

static inline ProfpipeIndex *
make_index (ProfpipeSegment *segment, const guint32 *rows, guint32 roles, gsize n_candidates)
{
  ProfpipeIndex *self = new_empty (segment);
  guint32 row = 0;

  /* A counting sort by track. Filling moves each offset from one place too far up to its own. */
  for (gsize i = 0; i < n_candidates; i++)
    if ((row = pick (segment, rows, roles, i)) != PROFPIPE_NONE)
      self->offsets[segment->tracks[row] + 2]++;
  for (guint32 track = 0; track < self->n_tracks; track++)
    self->offsets[track + 2] += self->offsets[track + 1];
  self->rows = profpipe_storage_new (guint32, (gsize) self->offsets[self->n_tracks + 1] + 1);
  for (gsize i = 0; i < n_candidates; i++)
    if ((row = pick (segment, rows, roles, i)) != PROFPIPE_NONE)
      self->rows[self->offsets[segment->tracks[row] + 1]++] = row;
  for_each_track (self, order_track);
  return self;
}

/* Several stages index large parts of one segment. All its slices are sorted once for them. */
static gboolean
is_worth_sharing (const ProfpipeSegment *segment, gsize n_rows)
{
  return n_rows >= LEAST_SHARED && n_rows >= segment->n_events / 8;
}

void
profpipe_segment_check_order (ProfpipeSegment *self)
{
  if (self->n_ordered == self->n_events && self->n_ordered_tracks == self->track_list->len)
    return;
  g_clear_pointer (&self->slice_offsets, profpipe_storage_free);
  g_clear_pointer (&self->slice_rows, profpipe_storage_free);
  self->n_ordered = self->n_events;
  self->n_ordered_tracks = self->track_list->len;
}

static void
order_slices (ProfpipeSegment *segment)
{
  if (g_once_init_enter (&segment->slice_offsets)) {
    g_autoptr (ProfpipeIndex) all = make_index (segment, NULL, G_MAXUINT32, segment->n_events);

    segment->slice_rows = g_steal_pointer (&all->rows);
    g_once_init_leave (&segment->slice_offsets, g_steal_pointer (&all->offsets));
  }
}

/* Keeps the `n_rows` slices for which `bits` has the bit that their entry of `keys` names. */
static ProfpipeIndex *
filter_slices (ProfpipeSegment *segment, const guint8 *keys, guint32 bits, gsize n_rows)
{
  ProfpipeIndex *self = new_empty (segment);
  guint32 *rows = self->rows = profpipe_storage_reserve (NULL, n_rows + 1, sizeof *rows);
  guint32 length = 0;

  order_slices (segment);
  for (guint32 track = 0, at = 0; track < self->n_tracks; track++) {
    for (guint32 end = segment->slice_offsets[track + 1]; at < end; at++) {
      guint32 row = rows[length] = segment->slice_rows[at];

      length += bits >> keys[row] & 1;
    }
    self->offsets[track + 1] = length;
  }
  return self;
}

ProfpipeIndex *
profpipe_index_borrow_slices (ProfpipeSegment *segment)
{
  ProfpipeIndex *self = new_empty (segment);

  if (!segment->frozen)
    profpipe_segment_check_order (segment);
  order_slices (segment);
  memcpy (self->offsets, segment->slice_offsets, ((gsize) self->n_tracks + 1) * sizeof (guint32));
  self->rows = segment->slice_rows;
  self->borrows_rows = TRUE;
  return self;
}

ProfpipeIndex *
profpipe_index_new (ProfpipeSegment *segment, const guint32 *rows, gsize n_rows)
{
  g_return_val_if_fail (PROFPIPE_IS_SEGMENT (segment), NULL);

  gboolean shares = segment->frozen && is_worth_sharing (segment, n_rows);
  for (gsize i = 0; i < n_rows; i++) {
    g_return_val_if_fail (rows[i] < segment->n_events, NULL);
    shares &= segment->kinds[rows[i]] == PROFPIPE_KIND_SLICE && (i == 0 || rows[i - 1] < rows[i]);
  }
  if (!shares)
    return make_index (segment, rows, 0, n_rows);

  profpipe_autostorage guint8 *is_listed = profpipe_storage_new (guint8, segment->n_events);
  for (gsize i = 0; i < n_rows; i++)
    is_listed[rows[i]] = TRUE;
  return filter_slices (segment, is_listed, 1U << TRUE, n_rows);
}

ProfpipeIndex *
profpipe_index_new_for_roles (ProfpipeSegment *segment, guint32 roles)
{
  g_return_val_if_fail (PROFPIPE_IS_SEGMENT (segment), NULL);

  if (segment->frozen && roles == G_MAXUINT32)
    return profpipe_index_borrow_slices (segment);

  gsize n_rows = 0;
  for (guint role = 0; segment->frozen && role < G_N_ELEMENTS (segment->n_slices); role++)
    n_rows += roles >> role & 1 ? segment->n_slices[role] : 0;
  for (guint32 row = 0; !segment->frozen && row < segment->n_events; row++)
    n_rows += (roles >> segment->roles[row] & 1) & (segment->kinds[row] == PROFPIPE_KIND_SLICE);
  if (!is_worth_sharing (segment, n_rows))
    return make_index (segment, NULL, roles, n_rows > 0 ? segment->n_events : 0);
  if (!segment->frozen)
    profpipe_segment_check_order (segment);
  return filter_slices (segment, segment->roles, roles, n_rows);
}

static inline gint64
reach_at (const ProfpipeIndex *self, guint32 place)
{
  return end_at (self, self->reach[place]);
}

/* The place of the track's first event whose key is `time` or later. Most callers ask in order of
 * time, so the search spreads out from where the track's last one ended. Threads may disturb each
 * other's starting points, but not the answer. */
static inline guint32
search (const ProfpipeIndex *self, guint32 track, gint64 time,
        gint64 (*key_at) (const ProfpipeIndex *, guint32))
{
  guint32 low = self->offsets[track];
  guint32 high = self->offsets[track + 1];
  guint64 probe = (guint64) low + __atomic_load_n (&self->recent[track], __ATOMIC_RELAXED);

  /* After three growing steps the guess was no good, and plain halving takes over. */
  for (guint32 step = 1; step <= 16 && probe >= low && probe < high; step *= 4) {
    if (key_at (self, probe) < time) {
      low = probe + 1;
      probe += step;
    } else {
      high = probe;
      probe -= step;
    }
  }
  while (low < high) {
    guint32 middle = low + (high - low) / 2;
    if (key_at (self, middle) < time)
      low = middle + 1;
    else
      high = middle;
  }
  __atomic_store_n (&self->recent[track], low - self->offsets[track], __ATOMIC_RELAXED);
  return low;
}

const guint32 *
profpipe_index_get_rows (ProfpipeIndex *self, guint32 track, gint64 from, gsize *n_rows)
{
  *n_rows = 0;
  g_return_val_if_fail (self != NULL, NULL);

  if (track >= self->n_tracks)
    return self->rows;

  guint32 first = search (self, track, from, start_at);
  *n_rows = self->offsets[track + 1] - first;
  return self->rows + first;
}

guint32
profpipe_index_find_outermost (ProfpipeIndex *self, guint32 track, gint64 time)
{
  g_return_val_if_fail (self != NULL, PROFPIPE_NONE);

  if (track >= self->n_tracks)
    return PROFPIPE_NONE;
  ensure_nests (self);

  guint32 place = search (self, track, time, reach_at);
  return place < self->offsets[track + 1] && start_at (self, place) <= time ? self->rows[place]
                                                                            : PROFPIPE_NONE;
}

/* Myers's skew-binary jump pointers, with which any outer event is a logarithm of steps away. */
static guint32 *
make_leaps (const ProfpipeIndex *self)
{
  guint32 length = self->offsets[self->n_tracks];
  guint32 *leaps = profpipe_storage_new (guint32, length);
  profpipe_autostorage guint32 *depths = profpipe_storage_new (guint32, length);

  for (guint32 at = 0; at < length; at++) {
    guint32 outer = self->outer[at];

    leaps[at] = at;
    if (outer == PROFPIPE_NONE)
      continue;

    guint32 far = leaps[outer];
    depths[at] = depths[outer] + 1;
    leaps[at] =
        depths[outer] - depths[far] == depths[far] - depths[leaps[far]] ? leaps[far] : outer;
  }
  return leaps;
}

/* Leaves the events that have ended before a moment. */
static guint32
climb (ProfpipeIndex *self, guint32 place, gint64 time)
{
  for (guint patience = 64; patience > 0; patience--) {
    if (place == PROFPIPE_NONE || end_at (self, place) >= time)
      return place;
    place = self->outer[place];
  }
  if (g_once_init_enter (&self->leaps))
    g_once_init_leave (&self->leaps, make_leaps (self));
  while (place != PROFPIPE_NONE && end_at (self, place) < time) {
    guint32 far = self->leaps[place];
    place = far != place && end_at (self, far) < time ? far : self->outer[place];
  }
  return place;
}

guint32
profpipe_index_find_innermost (ProfpipeIndex *self, guint32 track, gint64 time)
{
  g_return_val_if_fail (self != NULL, PROFPIPE_NONE);

  if (track >= self->n_tracks || time > PROFPIPE_TIME_LIMIT)
    return PROFPIPE_NONE;
  ensure_nests (self);

  guint32 after = search (self, track, time + 1, start_at);
  guint32 place = after > self->offsets[track] ? climb (self, after - 1, time) : PROFPIPE_NONE;
  return place != PROFPIPE_NONE ? self->rows[place] : PROFPIPE_NONE;
}
