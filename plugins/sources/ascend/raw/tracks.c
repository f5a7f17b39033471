/* SPDX-License-Identifier: Apache-2.0 */
/* The tasks that the runtime queued, and the calls that they were queued in. */
#include "host.h"

/* These two are known by their numbers; all others by their names. */
#define TYPE_MAINTENANCE 6
#define TYPE_FLIP 98

#define TRACK_FLIP_NUMBER(record) U16 (record, 30)

void
raw_host_load_tracks (RawHost *self)
{
  self->tracks = raw_folder_load_compact (self->folder, "task_track");
  raw_records_sort (&self->tracks, 16);
  self->captured_streams = raw_folder_load_compact (self->folder, "capture_stream_info");
  raw_records_sort (&self->captured_streams, 16);
}

static RawType
classify (const char *name)
{
  static const char *const known[] = {
    [RAW_TYPE_AICORE] = "KERNEL_AICORE",    [RAW_TYPE_AICPU] = "KERNEL_AICPU",
    [RAW_TYPE_AIVEC] = "KERNEL_AIVEC",      [RAW_TYPE_MIX_AIC] = "KERNEL_MIX_AIC",
    [RAW_TYPE_MIX_AIV] = "KERNEL_MIX_AIV",  [RAW_TYPE_SIMT] = "KERNEL_SIMT",
    [RAW_TYPE_OTHER_KERNEL] = "KERNEL",     [RAW_TYPE_COMMON] = "STARS_COMMON",
    [RAW_TYPE_FFTS] = "FFTS_PLUS",          [RAW_TYPE_COPY] = "MEMCPY_ASYNC",
    [RAW_TYPE_TRACE] = "PROFILER_TRACE_EX",
  };

  for (RawType type = 0; type < RAW_TYPE_OTHER; type++)
    if (g_str_equal (name, known[type]))
      return type;
  return g_str_has_prefix (name, "KERNEL") ? RAW_TYPE_OTHER_KERNEL : RAW_TYPE_OTHER;
}

static gboolean
is_compute (RawHost *self, const RawTrack *track)
{
  if (track->scope.node == PROFPIPE_NONE || track->type > RAW_TYPE_FFTS ||
      (track->type == RAW_TYPE_FFTS && track->scope.communication != PROFPIPE_NONE))
    return FALSE;

  const RawCall *node = &self->calls.items[track->scope.node];
  return !g_str_equal (raw_names_get_type (self->names, node->level, node->type), "step_info") &&
         !g_str_has_prefix (raw_names_find_hash (self->names, node->item), "Lccl");
}

const char *
raw_host_find_captured (const RawHost *self, const RawTrack *track)
{
  guint32 place = raw_map_get (
      &self->captured_of_task,
      raw_captured_key (TRACK_DEVICE (track->record), track->place.stream, track->place.task));

  return place != PROFPIPE_NONE && !track->is_compute && track->type <= RAW_TYPE_SIMT
             ? self->captured.items[place]
             : NULL;
}

/* A captured stream has no model call. Its n-th capture is the model of its n-th batch. */
static void
assign_models (RawHost *self, int device, RawTracks *tracks)
{
  g_auto (RawMap) counts = { 0 };
  g_auto (RawMap) captures = { 0 };

  for (guint32 i = 0; i < self->captured_streams.length; i++) {
    const char *record = self->captured_streams.items[i];
    guint16 stream = U16 (record, 26);

    if (U16 (record, 24) == 0 && U16 (record, 32) == device)
      *raw_map_at (&captures, raw_pair (stream, ++*raw_map_at (&counts, stream))) = i;
  }
  for (RawTrack *track = tracks->items; track < tracks->items + tracks->length; track++) {
    guint32 capture =
        raw_map_get (&captures, raw_pair (track->place.stream, TRACK_FLIP_NUMBER (track->record)));
    const char *described = raw_host_find_captured (self, track);

    if (track->scope.model != PROFPIPE_NONE)
      track->model = (guint32) self->calls.items[track->scope.model].item;
    else if (described != NULL)
      track->model = U32 (described, 24);
    else if (capture != PROFPIPE_NONE &&
             HEAD_STAMP (self->captured_streams.items[capture]) <= HEAD_STAMP (track->record))
      track->model = U16 (self->captured_streams.items[capture], 30);
  }
}

RawTracks
raw_host_list_tracks (RawHost *self, int device)
{
  RawTracks tracks = { 0 };
  g_auto (RawMap) types = { 0 };
  profpipe_autostorage RawPlace *flips = NULL;
  guint32 n_flips = 0;

  for (guint32 i = 0; i < self->tracks.length; i++) {
    const char *record = raw_records_get_next (&self->tracks, i, 0);
    RawTrack track = { .place = { (gint64) HEAD_STAMP (record), 0, U16 (record, 26),
                                  U16 (record, 28) },
                       .record = record,
                       .next = PROFPIPE_NONE,
                       .model = PROFPIPE_NONE };

    if (TRACK_DEVICE (record) != device || TRACK_TYPE (record) == TYPE_MAINTENANCE)
      continue;
    if (TRACK_TYPE (record) == TYPE_FLIP) {
      track.place.batch = TRACK_FLIP_NUMBER (record);
      profpipe_storage_append (flips, n_flips, track.place);
      continue;
    }

    guint32 *type = raw_map_at (&types, TRACK_TYPE (record));
    if (*type == PROFPIPE_NONE)
      *type = classify (raw_names_get_type (self->names, RAW_LEVEL_RUNTIME, TRACK_TYPE (record)));
    track.type = (guint8) *type;
    track.scope = raw_calls_find (&self->calls, record);
    track.is_compute = (guint8) is_compute (self, &track);
    profpipe_storage_append (tracks.items, tracks.length, track);
  }
  tracks.has_flips = n_flips > 0;
  raw_assign_batches (tracks.items, tracks.length, sizeof (RawTrack), flips, n_flips);
  if (tracks.length > 0)
    assign_models (self, device, &tracks);
  return tracks;
}
