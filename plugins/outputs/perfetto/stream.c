/* SPDX-License-Identifier: Apache-2.0 */
#include "stream.h"

#define SEQUENCE 1
#define FLAG_STATE_CLEARED 1
#define CLOCK_BOOT 6   /* the clock that the viewer shows */
#define CLOCK_DELTA 64 /* the first id that a sequence may define for itself */

/* Perfetto asks that a packet of compressed packets stays under 512 KiB. */
#define BATCH_SIZE (256 << 10)
#define MOST_TABLE_BYTES (32 << 20)
#define BYTES_PER_ENTRY 32
#define MOST_PERCENT_OF_JSON 30

static void
add_clock (Message *out, guint id, gint64 time)
{
  gsize mark = message_open (out, SNAPSHOT_CLOCK);

  message_add_number (out, CLOCK_ID, id);
  message_add_number (out, CLOCK_TIMESTAMP, time);
  if (id == CLOCK_DELTA)
    message_add_number (out, CLOCK_IS_INCREMENTAL, TRUE);
  message_close (out, mark);
}

static Message *
open_packet (Stream *self)
{
  self->packet_mark = message_open (&self->packets, TRACE_PACKET);
  message_add_number (&self->packets, PACKET_SEQUENCE, SEQUENCE);
  return &self->packets;
}

void
stream_init (Stream *self, gint64 start, gboolean always_compress)
{
  *self = (Stream){ .always_compress = always_compress, .time = start };

  Message *out = open_packet (self);
  message_add_number (out, PACKET_SEQUENCE_FLAGS, FLAG_STATE_CLEARED);
  gsize mark = message_open (out, PACKET_DEFAULTS);
  message_add_number (out, DEFAULTS_CLOCK, CLOCK_DELTA);
  message_close (out, mark);
  mark = message_open (out, PACKET_CLOCK_SNAPSHOT);
  add_clock (out, CLOCK_BOOT, MAX (start, 0));
  add_clock (out, CLOCK_DELTA, MAX (start, 0));
  message_close (out, mark);
  message_close (out, self->packet_mark);
}

void
stream_compress_packets (Message *packets)
{
  g_autoptr (GZlibCompressor) zlib = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_ZLIB, 3);
  g_autofree guint8 *deflated = g_malloc (packets->length);
  gsize n_read = 0;
  gsize size = 0;

  if (g_converter_convert (G_CONVERTER (zlib), packets->data, packets->length, deflated,
                           packets->length, G_CONVERTER_INPUT_AT_END, &n_read, &size,
                           NULL) != G_CONVERTER_FINISHED)
    return;
  packets->length = 0;

  gsize mark = message_open (packets, TRACE_PACKET);
  message_add_bytes (packets, PACKET_COMPRESSED, deflated, size);
  message_close (packets, mark);
}

/* Deflating costs more than all the rest, so it is done only where the file would grow too big. */
static void
flush (Stream *self)
{
  Message *packets = &self->packets;

  if (packets->length == 0)
    return;
  if (self->always_compress ||
      (self->n_written + packets->length) * 100 > self->json_size * MOST_PERCENT_OF_JSON)
    stream_compress_packets (packets);
  g_string_append_len (self->out, (const char *) packets->data, (gssize) packets->length);
  self->n_written += packets->length;
  packets->length = 0;
}

void
stream_finish (Stream *self)
{
  flush (self);
  for (guint i = 0; i < N_TABLES; i++)
    g_clear_object (&self->tables[i].texts);
  g_free (self->packets.data);
  g_free (self->interned.data);
}

Message *
stream_open_track (Stream *self, guint32 uuid)
{
  Message *out = open_packet (self);

  self->body_mark = message_open (out, PACKET_TRACK);
  message_add_number (out, TRACK_UUID, uuid);
  return out;
}

Message *
stream_open_event (Stream *self, gint64 time, guint32 track, EventType type)
{
  Message *out = open_packet (self);

  message_add_number (out, PACKET_TIMESTAMP, time - self->time);
  self->time = time;
  self->body_mark = message_open (out, PACKET_EVENT);
  message_add_number (out, EVENT_TYPE, type);
  message_add_number (out, EVENT_TRACK, track);
  return out;
}

void
stream_close (Stream *self)
{
  message_close (&self->packets, self->body_mark);
  if (self->interned.length > 0)
    message_add_bytes (&self->packets, PACKET_INTERNED, self->interned.data, self->interned.length);
  self->interned.length = 0;
  message_close (&self->packets, self->packet_mark);
  if (self->packets.length >= BATCH_SIZE)
    flush (self);
}

static void
define_text (Stream *self, TableKind kind, guint64 id, const char *text, gsize length)
{
  static const guint fields[] = { INTERNED_CATEGORY, INTERNED_NAME, INTERNED_ANNOTATION_NAME,
                                  INTERNED_ANNOTATION_STRING };
  g_autofree char *decoded = kind >= TABLE_KEY ? profpipe_json_dup_text (text, length) : NULL;
  gsize mark = message_open (&self->interned, fields[kind]);

  message_add_number (&self->interned, ENTRY_ID, id);
  if (decoded != NULL)
    message_add_bytes (&self->interned, ENTRY_TEXT, decoded, strlen (decoded));
  else
    message_add_bytes (&self->interned, ENTRY_TEXT, text, length);
  message_close (&self->interned, mark);
}

guint64
stream_intern (Stream *self, TableKind kind, const char *text, gsize length)
{
  Table *table = &self->tables[kind];

  /* A full table is forgotten, so that texts that never repeat cannot fill the memory. */
  if (G_UNLIKELY (table->texts == NULL || table->n_bytes > MOST_TABLE_BYTES)) {
    g_clear_object (&table->texts);
    *table = (Table){ .texts = profpipe_segment_new ("texts"),
                      .first_id = table->first_id + table->n_texts };
  }

  guint32 number = profpipe_segment_intern (table->texts, text, (gssize) length);
  if (G_UNLIKELY (number > table->n_texts)) {
    table->n_texts = number;
    table->n_bytes += length + BYTES_PER_ENTRY;
    define_text (self, kind, table->first_id + number, text, length);
  }
  return table->first_id + number;
}
