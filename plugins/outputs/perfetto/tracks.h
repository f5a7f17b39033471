/* SPDX-License-Identifier: Apache-2.0 */
/* Processes, threads, counters and lanes. Each is described in the stream when first used. */
#pragma once

#include "stream.h"

typedef struct _Tracks Tracks;
typedef struct _Track Track;

/* Slices must nest on a Perfetto track, so one of ours has as many of them as it takes. */
typedef struct {
  Track *track;
  guint32 uuid;
  gboolean nests;
  GArray *ends; /* of the open slices, innermost last */
} Lane;

Tracks *tracks_new (Stream *stream, GPtrArray *segments);
void tracks_free (Tracks *self);

/* Tracks of several segments that have the same ids are one, as they are in a JSON trace. */
Track *tracks_get (Tracks *self, guint segment, guint32 track);

guint32 tracks_get_first_lane (Tracks *self, Track *track);
guint32 tracks_get_counter (Tracks *self, Track *track, const char *name);

/* Finds room for a slice that starts now and lasts until `end`. */
Lane *tracks_enter (Tracks *self, Track *track, gint64 end);
void tracks_leave (Lane *lane);
