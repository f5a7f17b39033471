/* SPDX-License-Identifier: Apache-2.0 */
/* Turns an event's JSON arguments into debug annotations and counter samples. */
#pragma once

#include "tracks.h"

/* Adds each member of a JSON object to the open event. */
void annotations_add_object (Stream *stream, Message *event, const char *object, gsize length);

/* Writes a sample for each number among the arguments of a counter event. */
void annotations_write_samples (Stream *stream, Tracks *tracks, Track *track,
                                ProfpipeSegment *segment, guint32 row, const char *name,
                                gint64 time);
