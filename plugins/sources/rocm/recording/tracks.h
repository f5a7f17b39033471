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

/* @owner is the device or process, and @which the id or name. On all but a thread, a @span that
 * overlaps an earlier one gets a further track. */
guint32 rocm_tracks_find (RocmTracks *self, RocmTrackKind kind, gint64 owner, gint64 which,
                          const RocmSpan *span);
