/* SPDX-License-Identifier: Apache-2.0 */
/* Turns an event's JSON arguments into debug annotations and counter samples. */
#pragma once

#include "tracks.h"

typedef struct {
  enum {
    NUMBER_NONE,
    NUMBER_INTEGER,
    NUMBER_DOUBLE,
    NUMBER_TOO_LONG
  } kind;
  gint64 integer;
  double real;
} Number;

typedef struct {
  const char *key, *value; /* JSON */
  gsize key_length, length;
  Number number;
} Annotation;

typedef struct {
  Annotation *all; /* a block */
  gsize length;
} Annotations;

/* Appends the members of a JSON object, whose text must last. */
void annotations_read (Annotations *self, const char *object, gsize length);

/* Adds some of them to the open event. */
void annotations_add (const Annotations *self, gsize first, gsize end, Stream *stream,
                      Message *event);

/* Writes a sample for each number among the arguments of a counter event. */
void annotations_write_samples (Stream *stream, Tracks *tracks, Track *track,
                                ProfpipeSegment *segment, guint32 row, const char *name,
                                gint64 time);
