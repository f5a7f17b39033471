/* SPDX-License-Identifier: Apache-2.0 */
/* Hands the runs to the builder, each with its operator, its counters and its launch. */
#include "metrics.h"

static const char *
name_type (const RawDevice *self, const RawRun *run, const RawTrack *track)
{
  RawNames *names = self->host->names;

  if (track != NULL && track->type != RAW_TYPE_FFTS)
    return raw_names_get_type (names, RAW_LEVEL_RUNTIME, TRACK_TYPE (track->record));
  if (self->chip <= RAW_CHIP_310P)
    return raw_names_get_type (names, RAW_LEVEL_RUNTIME, run->type);
  return raw_names_get_word (
      names, run->context != PROFPIPE_NONE ? RAW_ENUM_SUBTASK : RAW_ENUM_ENTRY, run->type);
}

static guint32
find_launch (const RawTrack *track)
{
  gboolean is_of_node = track->is_compute || (track->scope.communication != PROFPIPE_NONE &&
                                              track->scope.node != PROFPIPE_NONE);

  return is_of_node ? track->scope.node : track->scope.parent;
}

/* Of the tasks that are no kernels, msprof draws the launch of copies and of the user's events. */
static gboolean
shows_launch (const RawDevice *self, const RawTrack *track, const RawCall *call)
{
  if (track->type <= RAW_TYPE_OTHER_KERNEL || track->type == RAW_TYPE_COPY)
    return TRUE;

  const char *name = raw_names_get_type (self->host->names, call->level, call->type);
  return g_str_equal (name, "aclrtRecordEvent") || g_str_equal (name, "aclrtStreamWaitEvent");
}

typedef struct {
  const char *direction; /* NULL if nothing describes the copy */
  gint64 bytes;
} Copy;

/* Gives one for each track, or NULL. A large copy is cut into tasks that share its stamp. */
static Copy *
list_copies (const RawDevice *self)
{
  RawHost *host = self->host;

  if (host->copies.length == 0)
    return NULL;

  Copy *copies = profpipe_storage_new (Copy, self->tracks.length);
  profpipe_autostorage guint64 *moved = profpipe_storage_new (guint64, host->copies.length);
  for (guint32 i = 0; i < self->tracks.length; i++) {
    const RawTrack *track = &self->tracks.items[i];
    guint32 place = raw_map_get (&host->copy_of_stamp,
                                 raw_mix (HEAD_STAMP (track->record), HEAD_THREAD (track->record)));

    if (track->type != RAW_TYPE_COPY || place == PROFPIPE_NONE)
      continue;

    const char *record = host->copies.items[place];
    guint64 bytes = MIN (U64 (record, 24) - moved[place], U64 (record, 32));
    moved[place] += bytes;
    copies[i] = (Copy){ ascend_name_direction (U16 (record, 40)), (gint64) bytes };
  }
  return copies;
}

static void
add_task (RawDevice *self, RawRun *run, RawCounters *counters, const Copy *copies, AscendMemo *memo)
{
  RawHost *host = self->host;
  const RawTrack *track = run->track != PROFPIPE_NONE ? &self->tracks.items[run->track] : NULL;
  guint32 launch = track != NULL ? find_launch (track) : PROFPIPE_NONE;
  guint32 logical = raw_map_get (&host->logical_streams, run->place.stream);
  AscendOperatorInfo info;
  AscendTask task = {
    .name = track != NULL ? raw_host_describe (host, track, run->context, self->is_detailed, &info)
                          : NULL,
    .type = name_type (self, run, track),
    .device = self->folder->device,
    .model = track != NULL ? track->model : PROFPIPE_NONE,
    .stream = run->place.stream,
    .has_logical_stream = logical != PROFPIPE_NONE,
    .logical_stream = logical,
    .id = run->place.task,
    .batch = run->place.batch,
    .context = run->context,
    .connection = launch != PROFPIPE_NONE ? (gint64) launch : -1,
    .start = run->start,
    .end = run->end,
    .memo = memo,
  };

  if (track != NULL && TRACK_KERNEL (track->record) != 0)
    task.kernel = raw_names_get_hash (host->names, TRACK_KERNEL (track->record));
  if (track != NULL && copies != NULL) {
    task.direction = copies[run->track].direction;
    task.bytes = copies[run->track].bytes;
  }
  if (task.name != NULL) {
    if (run->blocks != PROFPIPE_NONE)
      raw_set_blocks (&info, run->blocks);
    if (self->chip <= RAW_CHIP_310P)
      info.mix_blocks = -1;
    info.counters = counters != NULL ? raw_counters_compute (counters, run, &info) : NULL;
    task.info = &info;
  }
  run->row = ascend_builder_add_task (self->builder, &task);
  if (launch != PROFPIPE_NONE && run->row != PROFPIPE_NONE &&
      (task.info != NULL || shows_launch (self, track, &host->calls.items[launch])))
    ascend_builder_add_launch (self->builder, host->calls.items[launch].row, run->row);
}

void
raw_device_add_tasks (RawDevice *self, const char *const *columns)
{
  g_autoptr (RawCounters) counters = raw_counters_new (self, columns);
  profpipe_autostorage Copy *copies = list_copies (self);
  g_auto (AscendMemo) memo = { 0 };

  /* What ended before the recording's start is of its warm-up. */
  for (RawRun *run = self->runs; run < self->runs + self->n_runs; run++)
    if (!run->is_wrapper && run->end >= self->folder->begin)
      add_task (self, run, counters, copies, &memo);
}
