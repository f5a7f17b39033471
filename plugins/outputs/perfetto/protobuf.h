/* SPDX-License-Identifier: Apache-2.0 */
/* The protobuf wire format, and the field numbers of Perfetto's trace messages. */
#pragma once

#include <glib.h>
#include <string.h>

enum {
  TRACE_PACKET = 1
};
enum {
  PACKET_CLOCK_SNAPSHOT = 6,
  PACKET_TIMESTAMP = 8,
  PACKET_SEQUENCE = 10,
  PACKET_EVENT = 11,
  PACKET_INTERNED = 12,
  PACKET_SEQUENCE_FLAGS = 13,
  PACKET_COMPRESSED = 50,
  PACKET_DEFAULTS = 59,
  PACKET_TRACK = 60,
};
enum {
  DEFAULTS_CLOCK = 58
};
enum {
  SNAPSHOT_CLOCK = 1
};
enum {
  CLOCK_ID = 1,
  CLOCK_TIMESTAMP = 2,
  CLOCK_IS_INCREMENTAL = 3
};
enum {
  EVENT_CATEGORY = 3,
  EVENT_ANNOTATION = 4,
  EVENT_TYPE = 9,
  EVENT_NAME = 10,
  EVENT_TRACK = 11,
  EVENT_INTEGER = 30,
  EVENT_DOUBLE = 44,
  EVENT_FLOW = 47,
  EVENT_TERMINATING_FLOW = 48,
};
enum {
  ANNOTATION_NAME = 1,
  ANNOTATION_BOOLEAN = 2,
  ANNOTATION_INTEGER = 4,
  ANNOTATION_DOUBLE = 5,
  ANNOTATION_STRING = 17,
};
enum {
  INTERNED_CATEGORY = 1,
  INTERNED_NAME = 2,
  INTERNED_ANNOTATION_NAME = 3,
  INTERNED_ANNOTATION_STRING = 29,
};
enum {
  ENTRY_ID = 1,
  ENTRY_TEXT = 2
};
enum {
  TRACK_UUID = 1,
  TRACK_NAME = 2,
  TRACK_PROCESS = 3,
  TRACK_THREAD = 4,
  TRACK_PARENT = 5,
  TRACK_COUNTER = 8,
};
enum {
  PROCESS_PID = 1,
  PROCESS_ORDER = 3,
  PROCESS_NAME = 6,
  PROCESS_LABEL = 8
};
enum {
  THREAD_PID = 1,
  THREAD_TID = 2,
  THREAD_ORDER = 3,
  THREAD_NAME = 5
};

enum {
  WIRE_VARINT = 0,
  WIRE_FIXED64 = 1,
  WIRE_BYTES = 2
};

/* Bytes that grow. Unlike a GString, it appends without a call. */
typedef struct {
  guint8 *data;
  gsize length, capacity;
} Message;

static inline guint8 *
message_reserve (Message *self, gsize size)
{
  if (G_UNLIKELY (self->length + size >= self->capacity)) {
    self->capacity = 2 * (self->length + size) + 64;
    self->data = g_realloc (self->data, self->capacity);
  }
  return self->data + self->length;
}

static inline void
message_put_varint (Message *self, guint64 value)
{
  guint8 *at = message_reserve (self, 10);

  for (; value > 127; value >>= 7)
    *at++ = (guint8) value | 128;
  *at++ = (guint8) value;
  self->length = (gsize) (at - self->data);
}

static inline void
message_put_raw (Message *self, gconstpointer data, gsize size)
{
  if (size == 0)
    return;
  memcpy (message_reserve (self, size), data, size);
  self->length += size;
}

static inline void
message_add_number (Message *self, guint field, guint64 value)
{
  message_put_varint (self, field << 3 | WIRE_VARINT);
  message_put_varint (self, value);
}

static inline void
message_add_fixed (Message *self, guint field, guint64 value)
{
  value = GUINT64_TO_LE (value);
  message_put_varint (self, field << 3 | WIRE_FIXED64);
  message_put_raw (self, &value, sizeof value);
}

static inline void
message_add_double (Message *self, guint field, double value)
{
  guint64 bits = 0;

  memcpy (&bits, &value, sizeof bits);
  message_add_fixed (self, field, bits);
}

static inline void
message_add_bytes (Message *self, guint field, gconstpointer data, gsize size)
{
  message_put_varint (self, field << 3 | WIRE_BYTES);
  message_put_varint (self, size);
  message_put_raw (self, data, size);
}

/* An empty text is left out. */
static inline void
message_add_text (Message *self, guint field, const char *text)
{
  if (text[0] != '\0')
    message_add_bytes (self, field, text, strlen (text));
}

/* Begins a nested message. Returns the mark for message_close(). */
static inline gsize
message_open (Message *self, guint field)
{
  message_put_varint (self, field << 3 | WIRE_BYTES);
  message_put_varint (self, 0);
  return self->length;
}

static inline void
message_close (Message *self, gsize mark)
{
  gsize size = self->length - mark;

  if (G_LIKELY (size < 128)) {
    self->data[mark - 1] = (guint8) size;
    return;
  }

  gsize extra = (g_bit_storage (size) - 1) / 7;
  message_reserve (self, extra + 10);
  memmove (self->data + mark + extra, self->data + mark, size);
  self->length = mark - 1;
  message_put_varint (self, size);
  self->length += size;
}
