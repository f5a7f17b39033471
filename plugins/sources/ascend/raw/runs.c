/* SPDX-License-Identifier: Apache-2.0 */
/* Pairs the device's starts and ends into runs, and finds a run by its ids. */
#include "device.h"

static void
sort_logs (RawDevice *self)
{
  profpipe_autostorage gint64 *keys = profpipe_storage_new (gint64, self->n_logs);

  for (guint32 i = 0; i < self->n_logs; i++)
    keys[i] = (gint64) (self->logs[i].stamp << 1 | self->logs[i].is_end);
  raw_sort_items ((gpointer) self->logs, self->n_logs, sizeof (RawLog), keys);
}

/* An end closes the latest open start of its ids. Returns how many ends have none. */
static gsize
pair (RawDevice *self)
{
  gsize n_unopened = 0;

  for (const RawLog *log = self->logs; log < self->logs + self->n_logs; log++) {
    RawPlace place = { (gint64) log->stamp, 0, log->stream, log->task };
    gint64 time = 0;

    if (!raw_folder_convert (self->folder, log->stamp, &time))
      continue;

    guint32 *open = raw_map_at (&self->first_runs, raw_place_key (&place, log->context));
    if (!log->is_end) {
      self->runs[self->n_runs] = (RawRun){ .place = place,
                                           .start = time,
                                           .end = -1,
                                           .context = log->context,
                                           .next = *open,
                                           .track = PROFPIPE_NONE,
                                           .readings = PROFPIPE_NONE,
                                           .blocks = PROFPIPE_NONE,
                                           .row = PROFPIPE_NONE,
                                           .type = log->type };
      *open = self->n_runs++;
    } else if (*open != PROFPIPE_NONE) {
      RawRun *run = &self->runs[*open];
      run->end_stamp = log->stamp;
      run->end = time;
      *open = run->next;
    } else {
      n_unopened++;
    }
  }
  return n_unopened;
}

static gsize
drop_unfinished (RawDevice *self)
{
  guint32 n_begun = self->n_runs;

  self->n_runs = 0;
  for (guint32 i = 0; i < n_begun; i++) {
    const RawRun *run = &self->runs[i];

    if (run->end >= 0)
      self->runs[self->n_runs++] = *run;
    else
      *raw_map_at (&self->first_runs, raw_place_key (&run->place, run->context)) = PROFPIPE_NONE;
  }
  return n_begun - self->n_runs;
}

static void
assign_batches (RawDevice *self)
{
  profpipe_autostorage RawPlace *flips = NULL;
  guint32 n_flips = 0;

  for (guint32 i = 0; i < self->scheduler.length; i++) {
    const char *record = self->scheduler.items[i];

    if (SCHEDULER_KIND (record) == RAW_SCHEDULER_FLIP)
      profpipe_storage_append (flips, n_flips,
                               (RawPlace){ (gint64) SCHEDULER_STAMP (record), U16 (record, 18),
                                           raw_device_mask_stream (self, U16 (record, 16)),
                                           U16 (record, 22) });
  }
  raw_assign_batches (self->runs, self->n_runs, sizeof (RawRun), flips, n_flips);
}

/* A kernel whose tiling is worked out on the device gets its blocks there too. */
static void
assign_blocks (RawDevice *self)
{
  g_auto (RawMap) cursors = { 0 };
  const guint32 contexts[] = { PROFPIPE_NONE, 0 };

  for (guint32 i = 0; i < self->scheduler.length; i++) {
    const char *record = self->scheduler.items[i];

    for (gsize k = 0; SCHEDULER_KIND (record) == RAW_SCHEDULER_BLOCKS && k < 2; k++) {
      RawRun *run =
          raw_device_find_run (self, &cursors, raw_device_mask_stream (self, U16 (record, 16)),
                               U16 (record, 18), contexts[k], SCHEDULER_STAMP (record));
      if (run != NULL)
        run->blocks = U32 (record, 20);
    }
  }
}

void
raw_device_pair_logs (RawDevice *self)
{
  sort_logs (self);
  self->runs = profpipe_storage_new (RawRun, self->n_logs);
  /* Beyond this many tasks, ids begin to repeat. */
  raw_map_reserve (&self->first_runs, MIN (self->n_logs / 2, G_MAXUINT16 * 2));

  gsize n_unopened = pair (self), n_unfinished = drop_unfinished (self);
  g_clear_pointer (&self->logs, profpipe_storage_free);
  if (n_unopened + n_unfinished > 0)
    profpipe_context_report (self->folder->context, PROFPIPE_SEVERITY_GAP, self->folder->path,
                             "%" G_GSIZE_FORMAT " tasks have a start and no end, and "
                             "%" G_GSIZE_FORMAT " an end and no start; they are left out, and %u "
                             "are whole",
                             n_unfinished, n_unopened, self->n_runs);

  for (guint32 i = self->n_runs; i-- > 0;)
    self->runs[i].next = raw_map_swap (
        &self->first_runs, raw_place_key (&self->runs[i].place, self->runs[i].context), i);
  assign_batches (self);
  assign_blocks (self);
}

/* How far a stamp lies outside a run. */
static guint64
measure_distance (const RawRun *run, guint64 stamp)
{
  if (stamp > run->end_stamp)
    return stamp - run->end_stamp;
  return stamp < (guint64) run->place.stamp ? run->place.stamp - stamp : 0;
}

RawRun *
raw_device_find_run (const RawDevice *self, RawMap *cursors, guint16 stream, guint16 task,
                     guint32 context, guint64 stamp)
{
  guint64 key = raw_place_key (&(RawPlace){ .stream = stream, .task = task }, context);
  guint32 first = raw_map_get (&self->first_runs, key);

  if (first == PROFPIPE_NONE || self->runs[first].next == PROFPIPE_NONE)
    return first != PROFPIPE_NONE ? &self->runs[first] : NULL;

  guint32 *cursor = raw_map_at (cursors, key);
  RawRun *run = &self->runs[*cursor != PROFPIPE_NONE ? *cursor : first];
  while (run->next != PROFPIPE_NONE && stamp > run->end_stamp &&
         measure_distance (&self->runs[run->next], stamp) <= measure_distance (run, stamp))
    run = &self->runs[run->next];
  *cursor = (guint32) (run - self->runs);
  return run;
}
