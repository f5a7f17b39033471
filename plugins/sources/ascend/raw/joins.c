/* SPDX-License-Identifier: Apache-2.0 */
/* Joins each run on the device to the track in which the host queued it. Both name the task by
 * stream, id and batch. One track may have many runs: its sub-tasks, or the replays of a graph. */
#include "device.h"

/* The two clocks are tied together no better than this. */
#define CLOCK_SLACK_NS 200000

typedef struct {
  RawDevice *device;
  RawMap firsts;  /* the first track of some ids */
  RawMap surplus; /* for ids with several tracks: those tracks less their runs */
  RawMap cursors; /* the track that those ids last took */
} Join;

static guint64
make_key (const RawDevice *device, const RawPlace *place)
{
  return raw_place_key (place, device->has_batches ? place->batch : 0);
}

/* Flips that only one side has, since the other's are lost, would part tasks from their tracks. */
static gboolean
flips_agree (const RawDevice *device)
{
  for (guint32 i = 0; i < device->scheduler.length; i++)
    if (SCHEDULER_KIND (device->scheduler.items[i]) == RAW_SCHEDULER_FLIP)
      return device->tracks.has_flips;
  return !device->tracks.has_flips;
}

static gsize
chain_tracks (Join *self)
{
  RawTrack *tracks = self->device->tracks.items;
  gsize n_doubled = 0;

  raw_map_reserve (&self->firsts, self->device->tracks.length);
  for (guint32 i = self->device->tracks.length; i-- > 0;) {
    guint64 key = make_key (self->device, &tracks[i].place);

    /* Older drivers log no run for a step's mark. */
    if (tracks[i].type == RAW_TYPE_TRACE && !self->device->has_batches &&
        self->device->chip <= RAW_CHIP_310P)
      continue;
    tracks[i].next = raw_map_swap (&self->firsts, key, i);
    if (tracks[i].next == PROFPIPE_NONE)
      continue;

    guint32 *surplus = raw_map_at (&self->surplus, key);
    *surplus = *surplus == PROFPIPE_NONE ? 2 : *surplus + 1;
    n_doubled++;
  }
  for (guint32 i = 0; n_doubled > 0 && i < self->device->n_runs; i++) {
    guint64 key = make_key (self->device, &self->device->runs[i].place);

    if (self->device->runs[i].context == PROFPIPE_NONE &&
        raw_map_get (&self->surplus, key) != PROFPIPE_NONE)
      --*raw_map_at (&self->surplus, key);
  }
  return n_doubled;
}

static gboolean
was_queued_before (const RawDevice *device, const RawTrack *track, const RawRun *run)
{
  ProfpipeClock *clock = device->host->folder->clock;
  gint64 time = 0;

  return clock != NULL && profpipe_clock_convert (clock, HEAD_STAMP (track->record), &time) &&
         time <= run->start + CLOCK_SLACK_NS;
}

/* Of several tracks with the same ids, the n-th is the n-th run's if the counts agree. Otherwise it
 * is the last that was queued before the run. A sub-task goes with the task that holds it. */
static guint32
choose_track (Join *self, guint32 first, const RawRun *run)
{
  const RawTrack *tracks = self->device->tracks.items;
  guint64 key = make_key (self->device, &run->place);
  gboolean counts_agree = raw_map_get (&self->surplus, key) == 0;
  guint32 *cursor = raw_map_at (&self->cursors, key);

  if (*cursor == PROFPIPE_NONE)
    *cursor = first;
  else if (counts_agree && run->context == PROFPIPE_NONE && tracks[*cursor].next != PROFPIPE_NONE)
    *cursor = tracks[*cursor].next;
  while (!counts_agree && tracks[*cursor].next != PROFPIPE_NONE &&
         was_queued_before (self->device, &tracks[tracks[*cursor].next], run))
    *cursor = tracks[*cursor].next;
  return *cursor;
}

static guint64
make_wrapper_key (const RawRun *run)
{
  return run->track != PROFPIPE_NONE ? raw_pair (PROFPIPE_NONE, run->track)
                                     : raw_place_key (&run->place, run->place.batch);
}

static void
find_wrappers (RawDevice *self)
{
  g_auto (RawMap) holders = { 0 };

  for (const RawRun *run = self->runs; run < self->runs + self->n_runs; run++)
    if (run->context != PROFPIPE_NONE)
      *raw_map_at (&holders, make_wrapper_key (run)) = TRUE;
  for (RawRun *run = self->runs; run < self->runs + self->n_runs; run++)
    run->is_wrapper = run->context == PROFPIPE_NONE &&
                      raw_map_get (&holders, make_wrapper_key (run)) != PROFPIPE_NONE;
}

static void
report_strays (const RawDevice *self)
{
  profpipe_autostorage guint8 *has_run = profpipe_storage_new (guint8, self->tracks.length);
  const RawFolder *host = self->host->folder;
  g_auto (RawMap) expanded = { 0 };
  gsize n_unqueued = 0, n_unrun = 0;

  /* The AI CPU queues the tasks of these streams by itself. */
  for (guint32 i = 0; i < self->host->groups.length; i++)
    for (gsize k = 0; k < GROUP_N_STREAMS (self->host->groups.items[i]); k++)
      *raw_map_at (&expanded, GROUP_STREAM (self->host->groups.items[i], k)) = TRUE;

  for (const RawRun *run = self->runs; run < self->runs + self->n_runs; run++)
    if (run->track != PROFPIPE_NONE)
      has_run[run->track] = TRUE;
    else
      n_unqueued += !run->is_wrapper && run->end >= self->folder->begin &&
                    run->type != RAW_ENTRY_PLACE_HOLDER &&
                    raw_map_get (&expanded, run->place.stream) == PROFPIPE_NONE;
  for (guint32 i = 0; i < self->tracks.length; i++) {
    const RawTrack *track = &self->tracks.items[i];
    gint64 time = 0;

    /* A graph that is loaded need not run. */
    n_unrun += !has_run[i] && track->type <= RAW_TYPE_OTHER_KERNEL &&
               track->model == PROFPIPE_NONE && host->clock != NULL &&
               profpipe_clock_convert (host->clock, HEAD_STAMP (track->record), &time) &&
               time >= self->folder->begin;
  }

  if (n_unqueued > 0)
    profpipe_context_report (
        host->context, self->tracks.length == 0 ? PROFPIPE_SEVERITY_DAMAGE : PROFPIPE_SEVERITY_GAP,
        self->folder->path,
        "%" G_GSIZE_FORMAT " of %u tasks are in none of the host's task_track records; they are "
        "named for their types, and have no launch",
        n_unqueued, self->n_runs);
  if (n_unrun > 0)
    profpipe_context_report (
        host->context, self->n_runs == 0 ? PROFPIPE_SEVERITY_DAMAGE : PROFPIPE_SEVERITY_GAP,
        self->folder->path,
        "%" G_GSIZE_FORMAT " kernels that the host launched are not in the device's log; they "
        "ran after the recording or their records are lost, and no total has them",
        n_unrun);
}

void
raw_device_join (RawDevice *self)
{
  Join join = { .device = self };

  self->has_batches = self->has_batches && flips_agree (self);

  gsize n_doubled = chain_tracks (&join);
  for (RawRun *run = self->runs; self->tracks.length > 0 && run < self->runs + self->n_runs;
       run++) {
    run->track = raw_map_get (&join.firsts, make_key (self, &run->place));
    if (run->track != PROFPIPE_NONE && self->tracks.items[run->track].next != PROFPIPE_NONE)
      run->track = choose_track (&join, run->track, run);
  }
  raw_map_clear (&join.firsts);
  raw_map_clear (&join.surplus);
  raw_map_clear (&join.cursors);

  if (n_doubled > 0 && self->has_batches)
    profpipe_context_report (self->folder->context, PROFPIPE_SEVERITY_GAP, self->folder->path,
                             "%" G_GSIZE_FORMAT " of the host's tasks repeat the ids of another; "
                             "they are joined to the device's by their order",
                             n_doubled);
  find_wrappers (self);
  report_strays (self);
}
