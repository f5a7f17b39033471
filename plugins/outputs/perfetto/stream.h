/* SPDX-License-Identifier: Apache-2.0 */
/* The file as one sequence of packets, with its clock and its interned texts. */
#pragma once

#include <profpipe/profpipe.h>

#include "protobuf.h"

typedef enum {
  TYPE_BEGIN = 1,
  TYPE_END,
  TYPE_INSTANT,
  TYPE_COUNTER
} EventType;

typedef enum {
  TABLE_CATEGORY,
  TABLE_NAME,
  TABLE_KEY,
  TABLE_VALUE,
  N_TABLES
} TableKind;

typedef struct {
  ProfpipeSegment *texts; /* serves only to intern */
  guint64 first_id;
  guint32 n_texts;
  gsize n_bytes;
} Table;

typedef struct {
  GString *out; /* takes the packets that are done; the caller sets it */
  gboolean always_compress;
  Message packets, interned;
  Table tables[N_TABLES];
  gint64 time;
  gsize packet_mark, body_mark;
  guint64 n_written;
  guint64 json_size; /* at least what the events so far take as JSON; the caller adds to it */
} Stream;

/* No event may be earlier than `start`. Perfetto has no negative times, so then it shows as 0. */
void stream_init (Stream *self, gint64 start, gboolean always_compress);
void stream_finish (Stream *self);

/* Each begins a packet, and returns the message for its further fields. Time never goes back. */
Message *stream_open_track (Stream *self, guint32 uuid);
Message *stream_open_event (Stream *self, gint64 time, guint32 track, EventType type);
void stream_close (Stream *self);

/* Gives the id of a text that is not empty, while an event is open. Keys and values are JSON. */
guint64 stream_intern (Stream *self, TableKind kind, const char *text, gsize length);

/* Replaces the packets by one that holds them deflated, unless that is no smaller. */
void stream_compress_packets (Message *packets);
