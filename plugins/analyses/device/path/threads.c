/* SPDX-License-Identifier: Apache-2.0 */
#include "threads.h"

#include "search.h"

#define THREAD_ROLES (ROLE (OPERATOR) | ROLE (DATA) | ROLE (RUNTIME) | ROLE (WAIT))

static void
thread_clear (gpointer data)
{
  g_object_unref (((Thread *) data)->waiting);
}

Threads *
threads_new (void)
{
  Threads *self = g_new0 (Threads, 1);

  self->threads = g_array_new (FALSE, FALSE, sizeof (Thread));
  g_array_set_clear_func (self->threads, thread_clear);
  self->awaited = g_array_new (FALSE, FALSE, sizeof (ProfpipeEvent));
  self->by_segment = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->by_id = g_hash_table_new (g_str_hash, g_str_equal);
  return self;
}

void
threads_free (Threads *self)
{
  profpipe_storage_free (self->moments);
  g_array_unref (self->threads);
  g_array_unref (self->awaited);
  g_hash_table_unref (self->by_segment);
  g_hash_table_unref (self->by_id);
  g_free (self);
}

/* Sources that record one thread give it one id, so its operators and runtime calls meet.
 * Returns PROFPIPE_NONE for a thread that is not included. */
static guint32
find_thread (Threads *self, ProfpipeEvent event, gboolean include)
{
  ProfpipeSegment *segment = profpipe_event_get_segment (event);
  guint32 *of_tracks = g_hash_table_lookup (self->by_segment, segment);
  const char *id = NULL;

  if (of_tracks == NULL) {
    of_tracks = g_new0 (guint32, profpipe_segment_get_n_tracks (segment));
    g_hash_table_insert (self->by_segment, segment, of_tracks);
  }

  guint32 *number = &of_tracks[profpipe_event_get_track (event)]; /* from 1 */
  if (*number == 0) {
    profpipe_segment_get_track (segment, profpipe_event_get_track (event), &id, NULL);
    *number = GPOINTER_TO_UINT (g_hash_table_lookup (self->by_id, id));
  }
  if (*number == 0 && include) {
    Thread thread = { profpipe_intervals_new () };

    *number = g_array_append_val (self->threads, thread)->len;
    g_hash_table_insert (self->by_id, (gpointer) id, GUINT_TO_POINTER (*number));
  }
  return *number > 0 ? *number - 1 : PROFPIPE_NONE;
}

guint32
threads_include (Threads *self, ProfpipeEvent event)
{
  return find_thread (self, event, TRUE);
}

void
threads_add_moment (Threads *self, guint32 thread, gint64 time)
{
  profpipe_storage_append (self->moments, self->n_moments,
                           (Moment){ .time = time, .thread = thread });
}

static void
add_event (Threads *self, ProfpipeTimeline *timeline, ProfpipeEvent event, guint32 number,
           Span span)
{
  const Thread *thread = &g_array_index (self->threads, Thread, number);

  threads_add_moment (self, number, span.start);
  threads_add_moment (self, number, span.end);
  self->moments[self->n_moments - 2].change = 1;
  self->moments[self->n_moments - 1].change = -1;
  if (profpipe_event_get_role (event) != PROFPIPE_ROLE_WAIT)
    return;
  profpipe_intervals_add (thread->waiting, span.start, span.end);

  ProfpipeEvent awaited = profpipe_timeline_follow (timeline, PROFPIPE_LINK_AWAITED, event, NULL);
  if (profpipe_event_exists (awaited) && span.end == profpipe_event_get_end (event))
    self->moments[self->n_moments - 1].awaited = g_array_append_val (self->awaited, awaited)->len;
}

static gboolean
are_sorted (const Threads *self)
{
  for (const Moment *next = self->moments + 1; next < self->moments + self->n_moments; next++)
    if (next[-1].time > next->time ||
        (next[-1].time == next->time && next[-1].thread > next->thread))
      return FALSE;
  return TRUE;
}

static void
sort_moments (Threads *self)
{
  profpipe_autostorage guint32 *order = profpipe_storage_new (guint32, self->n_moments);
  profpipe_autostorage gint64 *keys = profpipe_storage_new (gint64, self->n_moments);

  for (gsize i = 0; i < self->n_moments; i++)
    order[i] = i;
  for (gboolean by_time = FALSE; by_time <= TRUE; by_time++) {
    for (gsize i = 0; i < self->n_moments; i++)
      keys[i] = by_time ? self->moments[i].time : self->moments[i].thread;
    profpipe_sort_rows (order, self->n_moments, keys);
  }
  g_clear_pointer (&keys, profpipe_storage_free);

  /* The copy takes no more memory than the sort has. */
  profpipe_autostorage Moment *unsorted = self->moments;
  self->moments = profpipe_storage_reserve (NULL, self->n_moments, sizeof (Moment));
  for (gsize i = 0; i < self->n_moments; i++)
    self->moments[i] = unsorted[order[i]];
}

/* Keeps each moment once, and leads it to its thread's moment before. */
static void
chain_moments (Threads *self)
{
  g_autofree guint32 *latest = g_new0 (guint32, self->threads->len); /* counted from 1 */
  g_autofree gint64 *n_running = g_new0 (gint64, self->threads->len);
  gsize n_kept = 0;

  for (gsize i = 0; i < self->n_moments; i++) {
    Moment moment = self->moments[i];

    moment.was_running = n_running[moment.thread] > 0;
    n_running[moment.thread] += moment.change;
    moment.previous = latest[moment.thread] > 0 ? latest[moment.thread] - 1 : PROFPIPE_NONE;
    if (moment.previous != PROFPIPE_NONE && self->moments[moment.previous].time == moment.time) {
      if (moment.awaited > 0)
        self->moments[moment.previous].awaited = moment.awaited;
      continue;
    }
    self->moments[n_kept++] = moment;
    latest[moment.thread] = n_kept;
  }
  self->n_moments = n_kept;
}

static gboolean
is_on_host (const Analysis *analysis, ProfpipeEvent event)
{
  return profpipe_event_get_device (event) < 0 && device_has_event (analysis->device, event);
}

gboolean
threads_will_end (const Analysis *analysis, Span window, ProfpipeEvent event, gint64 time)
{
  return time == profpipe_event_get_end (event) && time >= window.start && time <= window.end &&
         event.columns->kinds[event.row] == PROFPIPE_KIND_SLICE &&
         (PROFPIPE_ROLE_BIT (profpipe_event_get_role (event)) & THREAD_ROLES) != 0 &&
         is_on_host (analysis, event);
}

/* The window is mostly one step of many, so its test comes first. */
static void
read_segment (Threads *self, const Analysis *analysis, ProfpipeSegment *segment, Span window)
{
  const ProfpipeColumns *columns = profpipe_segment_peek_columns (segment);
  const gint64 *starts = columns->starts, *durations = columns->durations;
  guint32 track = PROFPIPE_NONE, number = PROFPIPE_NONE;

  for (guint32 row = 0, end = profpipe_segment_get_n_events (segment); row < end; row++) {
    ProfpipeEvent event = { columns, row };
    Span span = { MAX (starts[row], window.start), MIN (starts[row] + durations[row], window.end) };

    if (span.start > span.end || !is_sound_slice (analysis->timeline, event, THREAD_ROLES))
      continue;
    if (columns->tracks[row] != track)
      number = is_on_host (analysis, event) ? find_thread (self, event, FALSE) : PROFPIPE_NONE;
    track = columns->tracks[row];
    if (number != PROFPIPE_NONE)
      add_event (self, analysis->timeline, event, number, span);
  }
}

void
threads_read (Threads *self, const Analysis *analysis, Span window)
{
  GPtrArray *segments = profpipe_timeline_get_segments (analysis->timeline);

  for (guint i = 0; i < segments->len; i++)
    read_segment (self, analysis, segments->pdata[i], window);
  if (self->n_moments > 0 && !are_sorted (self))
    sort_moments (self);
  chain_moments (self);
}

void
threads_extend (Threads *self, gint64 end)
{
  Moment latest = self->moments[self->n_moments - 1];
  Moment closing = { .time = end, .thread = latest.thread, .previous = self->n_moments - 1 };

  if (latest.time < end)
    profpipe_storage_append (self->moments, self->n_moments, closing);
}

guint32
threads_search (Threads *self, gint64 time, guint32 thread)
{
  Search search = search_near (self->n_moments, self->recent);

  while (search_goes_on (&search)) {
    const Moment *moment = &self->moments[search.probe];

    search_narrow (&search,
                   moment->time < time || (moment->time == time && moment->thread <= thread));
  }
  self->recent = search.low - 1;
  return search.low > 0 ? (guint32) search.low - 1 : PROFPIPE_NONE;
}
