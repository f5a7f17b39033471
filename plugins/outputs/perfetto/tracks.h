/* SPDX-License-Identifier: Apache-2.0 */
/* Processes, threads, counters and lanes. Each is described in the stream when first used. */
#pragma once

#include "stream.h"

typedef struct _Tracks Tracks;
typedef struct _Track Track;

Tracks *tracks_new (Stream *stream, GPtrArray *segments);
void tracks_free (Tracks *self);

/* Tracks of several segments that have the same ids are one, as they are in a JSON trace. */
Track *tracks_get (Tracks *self, guint segment, guint32 track);

guint32 tracks_get_first_lane (Tracks *self, Track *track);
guint32 tracks_get_counter (Tracks *self, Track *track, const char *name);

/* Slices must nest on a Perfetto track, so one of ours has as many of them as it takes. This finds
 * the one for a slice, in order of starts. */
guint32 tracks_place (Tracks *self, Track *track, gint64 start, gint64 end);
