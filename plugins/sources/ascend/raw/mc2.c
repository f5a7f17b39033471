/* SPDX-License-Identifier: Apache-2.0 */
/* Communication that is expanded on the AI CPU: HCCL's own mode of that name, and MC2's kernels,
 * which compute and communicate in one. The host sees only an AI CPU kernel and names the streams
 * that each group uses. The AI CPU describes the tasks on them. */
#include "communication.h"

#define ENTRY_SIZE 116

enum {
  TYPE_ARGUMENTS = 10,
  TYPE_BOUND = 12,
  TYPE_TASKS = 13
};

enum {
  BOUND_FIRST,
  BOUND_LAST
};

/* What the AI CPU says of a run. */
typedef struct {
  const char *entry;     /* a task's description */
  const char *arguments; /* a kernel's collective */
  guint32 first, last;   /* a kernel's outer tasks, counting from 1 */
  guint32 next;          /* the next run of its stream, counting from 1, or PROFPIPE_NONE */
  gboolean is_first;     /* it is some kernel's first task */
} Note;

typedef struct {
  RawCommunication *communication;
  RawDevice *device;
  Note *notes; /* for each run */
  RawMap group_of_kernel_stream;
  RawMap streams; /* by group and number from 0; the number PROFPIPE_NONE gives the last number */
  RawMap planes;  /* by group and stream; the stream PROFPIPE_NONE gives the last plane */
  RawMap masters; /* the main stream of each group */
  RawMap cursors; /* the first run of each stream that no collective has passed, from 1 */
  RawMap repeats, hccl_streams;
} Expansion;

static void
load_groups (Expansion *self)
{
  g_auto (RawMap) listed = { 0 };

  for (guint32 i = 0; i < self->device->host->groups.length; i++) {
    const char *record = self->device->host->groups.items[i];
    guint64 group = U64 (record, 24);

    *raw_map_at (&self->group_of_kernel_stream, U32 (record, 44)) = i;
    for (gsize k = 0; k < GROUP_N_STREAMS (record); k++) {
      guint32 stream = GROUP_STREAM (record, k);
      if (raw_map_swap (&listed, raw_mix (group, stream), TRUE) != PROFPIPE_NONE)
        continue;

      guint32 number = ++*raw_map_at (&self->streams, raw_mix (group, PROFPIPE_NONE));
      *raw_map_at (&self->streams, raw_mix (group, number)) = stream;
    }
  }
}

static Note *
find_note (Expansion *self, RawMap *cursors, guint16 stream, guint16 task, guint64 stamp)
{
  raw_stars_decode_ids (self->device, 0, &stream, &task);

  RawRun *run = raw_device_find_run (self->device, cursors, stream, task, PROFPIPE_NONE, stamp);
  return run != NULL ? &self->notes[run - self->device->runs] : NULL;
}

static void
note_bound (Expansion *self, RawMap *cursors, const char *record)
{
  Note *kernel = find_note (self, cursors, U16 (record, 24), U16 (record, 26), HEAD_STAMP (record));
  Note *task = find_note (self, cursors, U16 (record, 28), U16 (record, 30), HEAD_STAMP (record));

  if (kernel == NULL || task == NULL || U16 (record, 32) > BOUND_LAST)
    return;
  task->is_first |= U16 (record, 32) == BOUND_FIRST;
  if (U16 (record, 32) == BOUND_FIRST)
    kernel->first = (guint32) (task - self->notes) + 1;
  else
    kernel->last = (guint32) (task - self->notes) + 1;
}

/* Ids wrap on these streams too. A record is of the run of its ids that is nearest in time. */
static void
take_notes (Expansion *self)
{
  const RawRecords records = self->device->ai_cpu;
  g_auto (RawRecords) entries = { 0 };
  g_auto (RawMap) cursors = { 0 };

  for (guint32 i = 0; i < records.length; i++) {
    const char *record = records.items[i];

    if (HEAD_TYPE (record) == TYPE_BOUND)
      note_bound (self, &cursors, record);
    for (gsize k = 0; HEAD_TYPE (record) == TYPE_TASKS && k < 2; k++)
      if (TRANSFER_GROUP (record + HEAD_SIZE + k * ENTRY_SIZE) != 0)
        profpipe_storage_append (entries.items, entries.length,
                                 record + HEAD_SIZE + k * ENTRY_SIZE);

    Note *kernel =
        HEAD_TYPE (record) == TYPE_ARGUMENTS
            ? find_note (self, &cursors, U16 (record, 54), U16 (record, 56), HEAD_STAMP (record))
            : NULL;
    if (kernel != NULL) {
      kernel->arguments = record;
      *raw_map_at (&self->hccl_streams, self->device->runs[kernel - self->notes].place.stream) =
          TRUE;
    }
  }

  raw_map_clear (&cursors);
  raw_records_sort (&entries, 48);
  for (guint32 i = 0; i < entries.length; i++) {
    const char *entry = entries.items[i];
    Note *task = find_note (self, &cursors, U16 (entry, 96), U16 (entry, 88), U64 (entry, 48));

    if (task != NULL)
      task->entry = entry;
  }
}

/* The main stream is a group's first plane. HCCL's mode has the host's tasks on plane 0. */
static void
add_task (Expansion *self, guint32 collective, guint32 place, gboolean is_hccl)
{
  RawCommunication *communication = self->communication;
  const RawRun *run = &self->device->runs[place];
  const Note *note = &self->notes[place];
  RawCollective *served = &communication->collectives[collective];
  guint64 group = served->group;
  gboolean is_leading = run->type == RAW_ENTRY_C_CORE || note->is_first;
  RawTransfer transfer = { note->entry, place, collective, is_hccl, .is_of_ai_cpu = TRUE };

  if (is_leading)
    *raw_map_at (&self->masters, group) = run->place.stream;
  if (raw_map_get (&self->masters, group) == run->place.stream) {
    /* HCCL's first task waits for the collective's start, and so is no part of its work. */
    transfer.is_master = !(is_leading && is_hccl);
  } else {
    guint32 plane = raw_map_get (&self->planes, raw_mix (group, run->place.stream));
    if (plane == PROFPIPE_NONE)
      plane = ++*raw_map_at (&self->planes, raw_mix (group, PROFPIPE_NONE));
    *raw_map_at (&self->planes, raw_mix (group, run->place.stream)) = plane;
    transfer.plane += plane + 1;
  }
  if (transfer.is_master && served->is_fused) {
    served->start = MIN (served->start, run->start);
    served->end = MAX (served->end, run->end);
  }
  if (note->entry == NULL)
    return;
  served->n_ranks = TRANSFER_RANKS (note->entry);
  profpipe_storage_append (communication->transfers, communication->n_transfers, transfer);
}

/* A collective's tasks are those on its group's streams that end within it. */
static void
add_tasks (Expansion *self, guint32 collective, gint64 start, gint64 end, gboolean is_hccl)
{
  guint64 group = self->communication->collectives[collective].group;
  guint32 n_streams = raw_map_get (&self->streams, raw_mix (group, PROFPIPE_NONE)) + 1, length = 0;
  const RawRun *runs = self->device->runs;
  profpipe_autostorage guint32 *places = NULL;

  for (guint32 i = 0; i < n_streams; i++) {
    guint32 *cursor = raw_map_at (&self->cursors, raw_map_get (&self->streams, raw_mix (group, i)));

    for (; *cursor != PROFPIPE_NONE && runs[*cursor - 1].end <= end;
         *cursor = self->notes[*cursor - 1].next)
      if (runs[*cursor - 1].end >= start)
        profpipe_storage_append (places, length, *cursor - 1);
  }

  profpipe_autostorage gint64 *keys = profpipe_storage_new (gint64, length);
  for (guint32 i = 0; i < length; i++)
    keys[i] = runs[places[i]].end;
  raw_sort_items ((gpointer) places, length, sizeof *places, keys);
  for (guint32 i = 0; i < length; i++)
    add_task (self, collective, places[i], is_hccl);
}

static void
add_kernel (Expansion *self, const RawRun *run, RawCollective collective)
{
  RawCommunication *communication = self->communication;
  RawHost *host = self->device->host;
  const Note *note = &self->notes[run - self->device->runs];
  guint32 group = raw_map_get (&self->group_of_kernel_stream, run->place.stream);
  guint32 outer = host->calls.items[collective.node].parent;
  gboolean is_hccl = raw_map_get (&self->hccl_streams, run->place.stream) != PROFPIPE_NONE;

  if (note->first > 0) {
    collective.start = self->device->runs[note->first - 1].start;
    collective.end = self->device->runs[note->first - 1].end;
  }
  if (note->last > 0)
    collective.end = MAX (self->device->runs[note->last - 1].end, collective.start);
  collective.arguments = note->arguments;
  collective.has_group = note->arguments != NULL || group != PROFPIPE_NONE;
  if (collective.has_group)
    collective.group = note->arguments != NULL ? ARGUMENTS_GROUP (note->arguments)
                                               : U64 (host->groups.items[group], 24);

  /* In HCCL's mode the kernel's node lies in that of a collective which the host has described. */
  guint32 place = raw_map_get (&communication->places, raw_pair (outer, collective.repeat));
  if (place != PROFPIPE_NONE) {
    if (communication->collectives[place].has_group)
      add_tasks (self, place, collective.start, collective.end, TRUE);
    return;
  }

  /* MC2's collective lasts as long as its master tasks, or without any as long as its kernel. */
  place = communication->n_collectives;
  collective.is_fused = !is_hccl;
  profpipe_storage_append (communication->collectives, communication->n_collectives, collective);

  RawCollective *added = &communication->collectives[place];
  added->start = G_MAXINT64;
  added->end = -1;
  if (collective.has_group)
    add_tasks (self, place, collective.start, collective.end, is_hccl);
  if (added->end < 0) {
    added->start = collective.start;
    added->end = collective.end;
  }
}

static void
consider_run (Expansion *self, const RawRun *run)
{
  RawDevice *device = self->device;
  const RawTrack *track = run->track != PROFPIPE_NONE ? &device->tracks.items[run->track] : NULL;
  gboolean is_on_stream =
      raw_map_get (&self->group_of_kernel_stream, run->place.stream) != PROFPIPE_NONE;
  AscendOperatorInfo info;

  if (track == NULL || !track->is_compute || track->scope.communication != PROFPIPE_NONE ||
      run->is_wrapper || (!is_on_stream && track->type != RAW_TYPE_AICPU))
    return;

  const char *name =
      raw_host_describe (device->host, track, run->context, device->is_detailed, &info);
  if (name == NULL || (!is_on_stream && !g_str_has_suffix (name, "AicpuKernel")))
    return;
  /* It only directs the collective, so its time is no computing. */
  if (run->row != PROFPIPE_NONE)
    profpipe_segment_set_role (ascend_builder_get_segment (device->builder), run->row,
                               PROFPIPE_ROLE_OTHER);
  if (!g_str_equal (name, "hcomAicpuInit"))
    add_kernel (self, run,
                (RawCollective){ .start = run->start,
                                 .end = run->end,
                                 .launch = track->place.stamp,
                                 .name = name,
                                 .type = info.type,
                                 .node = track->scope.node,
                                 .repeat = ++*raw_map_at (&self->repeats, run->track) + 1,
                                 .model = track->model,
                                 .row = PROFPIPE_NONE });
}

void
raw_communication_add_expanded (RawCommunication *communication)
{
  RawDevice *device = communication->device;
  Expansion self = { .communication = communication, .device = device };
  RawMap *maps[] = { &self.group_of_kernel_stream,
                     &self.streams,
                     &self.planes,
                     &self.masters,
                     &self.cursors,
                     &self.repeats,
                     &self.hccl_streams };

  if (device->host->groups.length == 0)
    return;
  self.notes = profpipe_storage_new (Note, device->n_runs);
  load_groups (&self);
  take_notes (&self);
  for (guint32 i = device->n_runs; i-- > 0;)
    self.notes[i].next = raw_map_swap (&self.cursors, device->runs[i].place.stream, i + 1);
  for (guint32 i = 0; i < device->n_runs; i++)
    consider_run (&self, &device->runs[i]);

  for (gsize i = 0; i < G_N_ELEMENTS (maps); i++)
    raw_map_clear (maps[i]);
  profpipe_storage_free (self.notes);
}
