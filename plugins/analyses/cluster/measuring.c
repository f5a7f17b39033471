/* SPDX-License-Identifier: Apache-2.0 */
/* Measures a rank on the timeline: its rounds, its calls and its links. */
#include "collectives.h"

#define MAX_LINKS 256
/* Under this size, latency and not bandwidth sets a transfer's time. */
#define LARGE_BYTES (256 << 10)
/* How many collectives may be under way at once, for the search of a transfer's own. */
#define MAX_OVERLAP 8

typedef struct {
  ProfpipeCluster *cluster;
  Rank *rank;
  ProfpipeTimeline *timeline;
  ProfpipeDevice *device; /* may be NULL */
  const ProfpipeEvent *work;
  gsize n_work;
  ProfpipeIntervals *starved;    /* the device is idle while the host fetches a batch */
  ProfpipeIntervals *blocked;    /* it is idle while the host waits for a device */
  ProfpipeIntervals *exchanging; /* it only sends or receives */
} Meter;

static gboolean
next_event (const Meter *self, ProfpipeRole role, gboolean on_device, ProfpipeEvent *event)
{
  while (profpipe_timeline_next (self->timeline, PROFPIPE_ROLE_BIT (role), PROFPIPE_WALK_SLICES,
                                 event))
    if ((profpipe_event_get_device (*event) >= 0) == on_device &&
        (self->device == NULL ||
         profpipe_device_has_track (self->device, profpipe_event_get_segment (*event),
                                    profpipe_event_get_track (*event))))
      return TRUE;
  return FALSE;
}

static gint64
measure (const Meter *self, ProfpipeActivity activity, gint64 start, gint64 end)
{
  return profpipe_intervals_measure (profpipe_device_get_intervals (self->device, activity), start,
                                     end);
}

/* Counts the work that starts before a moment. */
static gsize
count_work_before (const Meter *self, gint64 time)
{
  gsize low = 0;

  for (gsize high = self->n_work; low < high;) {
    gsize middle = low + (high - low) / 2;

    if (profpipe_event_get_start (self->work[middle]) < time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static gsize
count_calls_before (const Rank *rank, gint64 time)
{
  gsize low = 0;

  for (gsize high = rank->n_calls; low < high;) {
    gsize middle = low + (high - low) / 2;

    if (rank->calls[middle].start < time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static ProfpipeIntervals *
find_idle_during (const Meter *self, ProfpipeRole role)
{
  g_autoptr (ProfpipeIntervals) times = profpipe_intervals_new ();

  for (ProfpipeEvent event = { 0 }; next_event (self, role, FALSE, &event);)
    profpipe_intervals_add (times, profpipe_event_get_start (event),
                            profpipe_event_get_end (event));
  if (self->device == NULL)
    return g_steal_pointer (&times);
  return profpipe_intervals_combine (
      times, PROFPIPE_SET_DIFFERENCE,
      profpipe_device_get_intervals (self->device, PROFPIPE_ACTIVITY_BUSY));
}

/* A source that knows no groups has the calls in the same order on every rank, if anything. */
static void
add_calls (Meter *self, GPtrArray *names)
{
  g_autoptr (ProfpipeIntervals) exchanges = profpipe_intervals_new ();
  gint64 n_ungrouped = 0;

  for (gsize i = 0; i < self->n_work; i++) {
    ProfpipeEvent event = self->work[i];
    gint64 bytes = -1, sequence = -1;

    if (profpipe_event_get_role (event) != PROFPIPE_ROLE_COMMUNICATION)
      continue;

    gint64 start = profpipe_event_get_start (event), end = profpipe_event_get_end (event);
    const char *group = profpipe_event_get_text (event, PROFPIPE_FIELD_GROUP);
    Kind kind = kind_from_name (profpipe_event_get_text (event, PROFPIPE_FIELD_OPERATOR_TYPE));
    Call call = { .start = start,
                  .duration = end - start,
                  .exposed = measure (self, PROFPIPE_ACTIVITY_EXPOSED, start, end) };

    if (kind == KIND_UNKNOWN)
      kind = kind_from_name (profpipe_event_get_name (event));
    if (!profpipe_event_get_field (event, PROFPIPE_FIELD_BYTES, &bytes))
      bytes = -1;
    if (!profpipe_event_get_field (event, PROFPIPE_FIELD_SEQUENCE, &sequence))
      sequence = *group == '\0' ? n_ungrouped++ : -1;
    rank_add_call (self->cluster, self->rank, call, group, kind, bytes, sequence);
    if (kind_is_exchange (kind))
      profpipe_intervals_add (exchanges, start, end);
    if (names != NULL)
      g_ptr_array_add (names, g_strdup (profpipe_event_get_name (event)));
  }
  self->exchanging = profpipe_intervals_combine (
      exchanges, PROFPIPE_SET_INTERSECTION,
      profpipe_device_get_intervals (self->device, PROFPIPE_ACTIVITY_EXPOSED));
}

static Round
measure_round (const Meter *self, gint64 id, gint64 start, gint64 end)
{
  const Rank *rank = self->rank;
  Round round = { .id = id, .start = start, .duration = MIN (end - start, MAX_AMOUNT) };

  end = start + round.duration;
  round.metrics[METRIC_INPUT] = profpipe_intervals_measure (self->starved, start, end);
  round.blocked = profpipe_intervals_measure (self->blocked, start, end);
  for (gsize i = count_calls_before (rank, start); i < rank->n_calls && rank->calls[i].start < end;
       i++, round.collectives++)
    if (rank->calls[i].shape->kind == KIND_RECEIVE)
      round.receiving = add_capped (round.receiving, rank->calls[i].duration);
  if (self->device != NULL) {
    gsize first = count_work_before (self, start), last = count_work_before (self, end);

    for (gsize i = first; i < last; i++)
      round.kernels += profpipe_event_get_role (self->work[i]) == PROFPIPE_ROLE_COMPUTE;
    round.compute = measure (self, PROFPIPE_ACTIVITY_COMPUTE, start, end);
    round.communication = measure (self, PROFPIPE_ACTIVITY_COMMUNICATION, start, end);
    round.exposed = measure (self, PROFPIPE_ACTIVITY_EXPOSED, start, end);
    round.copying =
        measure (self, PROFPIPE_ACTIVITY_BUSY, start, end) - round.compute - round.exposed;
    round.exchanging = profpipe_intervals_measure (self->exchanging, start, end);
    round.preparing = first < last ? profpipe_event_get_start (self->work[first]) - start : 0;
  }
  round_finish (&round);
  return round;
}

/* A rank may lose its time between two steps, so that counts to the second. */
static void
add_steps (const Meter *self)
{
  ProfpipeSteps *steps = self->device != NULL ? profpipe_device_get_recorded_steps (self->device)
                                              : profpipe_timeline_get_steps (self->timeline);
  guint32 count = profpipe_steps_get_length (steps);
  gint64 previous_id = 0, previous_end = 0;

  for (guint32 i = 0; i < MIN (count, MAX_STEPS); i++) {
    gint64 start = 0, end = 0;
    gint64 id = profpipe_steps_get (steps, i, NULL, NULL, &start, &end);

    if (i > 0 && id > previous_id && id - 1 == previous_id)
      start = MIN (start, previous_end);

    Round round = measure_round (self, id, start, end);
    g_array_append_val (self->rank->steps, round);
    previous_id = id;
    previous_end = end;
  }
  self->rank->has_inferred_steps = count > 0 && profpipe_steps_are_inferred (steps);
  self->rank->has_own_steps =
      self->rank->has_inferred_steps || profpipe_steps_get_basis (steps) != NULL;
  self->rank->omitted_steps = count - self->rank->steps->len;
}

/* A peer's number is local to the group of the collective that a task is part of. */
static Group *
find_group (const Meter *self, ProfpipeEvent task)
{
  gint64 start = profpipe_event_get_start (task);
  gsize count = count_calls_before (self->rank, start + 1);

  for (gsize back = 1; back <= MIN (count, MAX_OVERLAP); back++) {
    const Call *call = &self->rank->calls[count - back];

    if (call->start + call->duration > start)
      return call->shape->group;
  }
  return NULL;
}

static Link *
obtain_link (Rank *rank, GHashTable *places, Link link)
{
  g_autofree char *key = g_strdup_printf ("%" G_GINT64_FORMAT "\n%s\n%s", link.destination,
                                          link.group, link.transport);
  guint place = GPOINTER_TO_UINT (g_hash_table_lookup (places, key));

  if (place == 0 && rank->links->len < MAX_LINKS) {
    place = g_array_append_val (rank->links, link)->len;
    g_hash_table_insert (places, g_steal_pointer (&key), GUINT_TO_POINTER (place));
  }
  return place > 0 ? &g_array_index (rank->links, Link, place - 1) : NULL;
}

static void
add_links (const Meter *self)
{
  g_autoptr (GHashTable) places = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  gint64 peer = 0, bytes = 0;

  for (ProfpipeEvent task = { 0 }; next_event (self, PROFPIPE_ROLE_TRANSFER, TRUE, &task);) {
    if (!profpipe_event_get_field (task, PROFPIPE_FIELD_PEER_RANK, &peer) ||
        !profpipe_event_get_field (task, PROFPIPE_FIELD_BYTES, &bytes) || bytes <= 0)
      continue;

    const Group *group = find_group (self, task);
    gint64 duration = profpipe_event_get_duration (task);
    Link *link =
        obtain_link (self->rank, places,
                     (Link){ .destination = peer,
                             .group = group != NULL ? group->name : "",
                             .transport = g_string_chunk_insert_const (
                                 self->cluster->texts,
                                 profpipe_event_get_text (task, PROFPIPE_FIELD_TRANSPORT)) });
    if (link == NULL)
      continue;
    link->bytes = add_capped (link->bytes, bytes);
    link->total = add_capped (link->total, duration);
    link->large_bytes = add_capped (link->large_bytes, bytes >= LARGE_BYTES ? bytes : 0);
    link->large_total = add_capped (link->large_total, bytes >= LARGE_BYTES ? duration : 0);
  }
}

/* One number may stand for another rank in each group; that of the longest wait counts. */
static void
add_waits (const Meter *self)
{
  g_autoptr (ProfpipeIntervals) times = profpipe_intervals_new ();
  g_autoptr (GHashTable) longest = g_hash_table_new (NULL, NULL);
  Rank *rank = self->rank;
  gint64 peer = 0;

  for (ProfpipeEvent wait = { 0 }; next_event (self, PROFPIPE_ROLE_WAIT, TRUE, &wait);) {
    if (!profpipe_event_get_field (wait, PROFPIPE_FIELD_PEER_RANK, &peer) || peer < 0 ||
        peer > MAX_RANK)
      continue;

    gpointer key = GINT_TO_POINTER (peer + 1);
    gsize duration = profpipe_event_get_duration (wait);
    profpipe_intervals_add (times, profpipe_event_get_start (wait), profpipe_event_get_end (wait));
    if (duration <= GPOINTER_TO_SIZE (g_hash_table_lookup (longest, key)))
      continue;

    const Group *group = find_group (self, wait);
    g_hash_table_insert (longest, key, GSIZE_TO_POINTER (duration));
    if (group != NULL && peer < group->members->len)
      g_hash_table_insert (rank->awaited, key,
                           GINT_TO_POINTER (g_array_index (group->members, gint64, peer) + 1));
    else
      g_hash_table_remove (rank->awaited, key);
  }
  rank->recorded_waits = profpipe_intervals_measure (times, G_MININT64, G_MAXINT64);
}

/* Waiting for the host's collectives is waiting for other ranks. Returns the new `blocked`. */
static ProfpipeIntervals *
add_host_calls (const Meter *self, GPtrArray *names)
{
  g_autoptr (ProfpipeIntervals) times = profpipe_intervals_new ();

  if (self->rank->n_calls == 0)
    rank_add_host_calls (self->cluster, self->rank, self->timeline, self->device, times, names);

  g_autoptr (ProfpipeIntervals) idle =
      self->device != NULL ? profpipe_intervals_combine (times, PROFPIPE_SET_DIFFERENCE,
                                                         profpipe_device_get_intervals (
                                                             self->device, PROFPIPE_ACTIVITY_BUSY))
                           : g_steal_pointer (&times);
  g_autoptr (ProfpipeIntervals) fed =
      profpipe_intervals_combine (idle, PROFPIPE_SET_DIFFERENCE, self->starved);
  return profpipe_intervals_combine (self->blocked, PROFPIPE_SET_UNION, fed);
}

static void
measure_host (const Meter *self)
{
  Rank *rank = self->rank;
  gint64 end = G_MININT64;

  add_steps (self);
  if (rank->n_calls == 0)
    return;
  for (gsize i = 0; i < rank->n_calls; i++)
    end = MAX (end, rank->calls[i].start + rank->calls[i].duration);
  rank->start = rank->calls[0].start;
  rank->span = end - rank->start;
  rank->all = measure_round (self, 0, rank->start, end);
}

/* Returns 0 unless all the capture's devices are of one model that has such a figure. */
static double
find_link_speed (ProfpipeContext *context)
{
  ProfpipeTable *table = profpipe_context_find_table (context, PROFPIPE_TABLE_DEVICE_PEAKS);
  g_autoptr (ProfpipeCursor) cursor = table != NULL ? profpipe_cursor_new (table) : NULL;
  double least = 0, speed = 0;

  for (guint32 row = 0; cursor != NULL && profpipe_cursor_seek (cursor, row); row++) {
    if (!profpipe_cursor_get_real (
            cursor, profpipe_table_find_column (table, "link_gigabytes_per_second"), &speed) ||
        (row > 0 && speed != least))
      return 0;
    least = speed;
  }
  return least;
}

Rank *
rank_measure (ProfpipeCluster *cluster, ProfpipeContext *context, ProfpipeDevices *devices,
              ProfpipeDevice *device, GPtrArray *names)
{
  Rank *rank = rank_new ();
  Meter self = { cluster, rank, profpipe_devices_get_timeline (devices), .device = device };
  rank->thinned = profpipe_timeline_get_attribute (self.timeline, "thinned") != NULL;
  g_autoptr (ProfpipeIntervals) starved = find_idle_during (&self, PROFPIPE_ROLE_DATA);
  g_autoptr (ProfpipeIntervals) waiting = find_idle_during (&self, PROFPIPE_ROLE_WAIT);
  g_autoptr (ProfpipeIntervals) blocked =
      profpipe_intervals_combine (waiting, PROFPIPE_SET_DIFFERENCE, starved);
  g_autoptr (ProfpipeIntervals) with_host = NULL;
  gint64 end = 0;

  self.starved = starved;
  self.blocked = blocked;
  if (device == NULL) {
    with_host = self.blocked = add_host_calls (&self, names);
    measure_host (&self);
    return rank;
  }
  self.work = profpipe_device_peek_work (device, &self.n_work);
  rank->source = device;
  rank->has_device = TRUE;
  rank->device_number = profpipe_device_get_number (device);
  rank->link_speed = find_link_speed (context);
  profpipe_device_get_span (device, &rank->start, &end);
  rank->span = end - rank->start;
  rank_declare_groups (cluster, rank, context);
  add_calls (&self, names);
  with_host = self.blocked = add_host_calls (&self, names);
  add_steps (&self);
  rank->all = measure_round (&self, 0, rank->start, end);
  add_links (&self);
  add_waits (&self);
  activity_fill (&rank->activity, rank->start, end,
                 profpipe_device_get_intervals (device, PROFPIPE_ACTIVITY_COMPUTE),
                 profpipe_device_get_intervals (device, PROFPIPE_ACTIVITY_EXPOSED));
  g_object_unref (self.exchanging);
  return rank;
}
