/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

#include "records.h"

/* The processes and tracks of a segment, made as records ask for them. */
typedef struct RocmTracks RocmTracks;

typedef enum {
  ROCM_TRACK_QUEUE,  /* of a device, by its id */
  ROCM_TRACK_COPIES, /* of a device, by a name */
  ROCM_TRACK_THREAD, /* of a process, by its id */
  ROCM_TRACK_NAMED,  /* of a process, by a name; for records that name no thread */
} RocmTrackKind;

RocmTracks *rocm_tracks_new (ProfpipeSegment *segment);
void rocm_tracks_free (RocmTracks *self);

/* Says on which machine the process of a scope ran, before its first record. */
void rocm_tracks_set_node (RocmTracks *self, gint64 scope, const char *node);

/* @owner is the device or process, and @which the id or name. */
guint32 rocm_tracks_find (RocmTracks *self, RocmTrackKind kind, gint64 owner, gint64 which,
                          const RocmSpan *span);

/* After the last record, moves what overlaps on any track but a thread to further tracks. A queue
 * runs kernels side by side, and viewers hide a slice that only partly overlaps another. */
void rocm_tracks_spread (RocmTracks *self);
