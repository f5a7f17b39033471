/* SPDX-License-Identifier: Apache-2.0 */
/* Each part becomes a sequence of its own, and so keeps its interned texts. Its tracks, arrows,
 * processes and threads get ids that no other part has. */
#include "rewriting.h"

#include "stream.h"

#define MOST_INFLATED_BYTES (256 << 20)
#define FLUSH_SIZE (256 << 10)
#define ORDERS_OF_A_PART 100000

typedef struct {
  const guint8 *at, *end;
} Reader;

typedef struct {
  guint number, wire;
  guint64 value;
  Reader inner, whole;
} Field;

typedef enum {
  IN_TRACE,
  IN_PACKET,
  IN_SNAPSHOT,
  IN_CLOCK,
  IN_EVENT,
  IN_TRACK,
  IN_PROCESS,
  IN_THREAD,
} Scope;

typedef struct {
  JobPart *part;
  ProfpipeOutput *output;
  Message out;
  GHashTable *pids;
  gint64 start; /* of the part's clock; is added to its first step in time */
  gboolean has_begun, is_inflated;
} Rewriter;

static gboolean
read_varint (Reader *self, guint64 *value)
{
  *value = 0;
  for (guint shift = 0; shift < 64 && self->at < self->end; shift += 7) {
    *value |= (guint64) (*self->at & 127) << shift;
    if (*self->at++ < 128)
      return TRUE;
  }
  return FALSE;
}

static gboolean
read_field (Reader *self, Field *field)
{
  guint64 tag = 0, size = 0;

  field->whole.at = self->at;
  if (!read_varint (self, &tag))
    return FALSE;
  field->number = (guint) (tag >> 3);
  field->wire = tag & 7;
  if (field->wire == WIRE_FIXED64)
    size = sizeof field->value;
  else if ((field->wire != WIRE_VARINT && field->wire != WIRE_BYTES) ||
           !read_varint (self, field->wire == WIRE_BYTES ? &size : &field->value))
    return FALSE;
  if (size > (guint64) (self->end - self->at))
    return FALSE;
  field->inner = (Reader){ self->at, self->at + size };
  if (field->wire == WIRE_FIXED64) {
    memcpy (&field->value, self->at, size);
    field->value = GUINT64_FROM_LE (field->value);
  }
  field->whole.end = self->at += size;
  return TRUE;
}

static gboolean rewrite (Rewriter *self, Scope scope, Reader reader);

static gboolean
rewrite_inner (Rewriter *self, Scope scope, const Field *field)
{
  gsize mark = message_open (&self->out, field->number);
  gboolean is_sound = rewrite (self, scope, field->inner);

  message_close (&self->out, mark);
  return is_sound;
}

static guint32
renumber (Rewriter *self, GHashTable *ids, guint64 id)
{
  if (!g_hash_table_contains (ids, GSIZE_TO_POINTER (id)))
    g_hash_table_insert (ids, GSIZE_TO_POINTER (id), GUINT_TO_POINTER (++self->part->last_id));
  return GPOINTER_TO_UINT (g_hash_table_lookup (ids, GSIZE_TO_POINTER (id)));
}

/* Perfetto wants the clocks of all sequences to agree, so each starts at 0. Returns FALSE for a
 * number that stays as it is. */
static gboolean
map_number (Rewriter *self, Scope scope, guint number, guint64 *value)
{
  if (scope == IN_PACKET && number == PACKET_SEQUENCE) {
    *value = self->part->number;
  } else if (scope == IN_PACKET && number == PACKET_TIMESTAMP && !self->has_begun) {
    *value += MAX (self->start + self->part->shift, 0);
    self->has_begun = TRUE;
  } else if (scope == IN_CLOCK && number == CLOCK_TIMESTAMP) {
    self->start = (gint64) MIN (*value, (guint64) PROFPIPE_TIME_LIMIT);
    *value = 0;
  } else if ((scope == IN_TRACK && (number == TRACK_UUID || number == TRACK_PARENT)) ||
             (scope == IN_EVENT && (number == EVENT_TRACK || number == EVENT_FLOW ||
                                    number == EVENT_TERMINATING_FLOW))) {
    *value |= (guint64) self->part->number << 32;
  } else if ((scope == IN_PROCESS && number == PROCESS_PID) ||
             (scope == IN_THREAD && number == THREAD_PID)) {
    *value = renumber (self, self->pids, *value);
  } else if (scope == IN_THREAD && number == THREAD_TID) {
    *value = ++self->part->last_id;
  } else {
    return FALSE;
  }
  return TRUE;
}

/* A process may have neither a name nor an order, and gets both. */
static gboolean
rewrite_process (Rewriter *self, const Field *process)
{
  g_autoptr (GString) name = g_string_new (NULL);
  gsize mark = message_open (&self->out, TRACK_PROCESS);
  guint64 order = ORDERS_OF_A_PART - 1;
  Reader reader = process->inner;
  Field field = { 0 };

  g_string_printf (name, "Rank %" G_GINT64_FORMAT, self->part->rank);
  while (reader.at < reader.end && read_field (&reader, &field)) {
    if (field.number == PROCESS_NAME)
      g_string_append_len (g_string_append (name, ": "), (const char *) field.inner.at,
                           field.inner.end - field.inner.at);
    else if (field.number == PROCESS_ORDER)
      order = MIN (field.value, order);
    else
      rewrite (self, IN_PROCESS, field.whole);
  }
  message_add_bytes (&self->out, PROCESS_NAME, name->str, name->len);
  message_add_number (&self->out, PROCESS_ORDER,
                      MIN ((guint64) self->part->number * ORDERS_OF_A_PART + order, G_MAXINT32));
  message_close (&self->out, mark);
  return reader.at == reader.end;
}

static gboolean
rewrite_compressed (Rewriter *self, Reader deflated)
{
  g_autoptr (GZlibDecompressor) zlib = g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_ZLIB);
  g_autoptr (GByteArray) packets = g_byte_array_new ();
  GConverterResult result = G_CONVERTER_CONVERTED;

  while (result == G_CONVERTER_CONVERTED && packets->len < MOST_INFLATED_BYTES) {
    gsize length = packets->len, n_read = 0, n_written = 0;

    g_byte_array_set_size (packets, length + FLUSH_SIZE);
    result = g_converter_convert (G_CONVERTER (zlib), deflated.at, deflated.end - deflated.at,
                                  packets->data + length, FLUSH_SIZE, G_CONVERTER_INPUT_AT_END,
                                  &n_read, &n_written, NULL);
    deflated.at += n_read;
    g_byte_array_set_size (packets, length + n_written);
  }
  self->is_inflated = TRUE;

  gboolean is_sound =
      result == G_CONVERTER_FINISHED &&
      rewrite (self, IN_TRACE, (Reader){ packets->data, packets->data + packets->len });
  self->is_inflated = FALSE;
  return is_sound;
}

static void
flush (Rewriter *self)
{
  if (self->out.length == 0)
    return;
  stream_compress_packets (&self->out);
  profpipe_output_write (self->output, (const char *) self->out.data, self->out.length);
  self->out.length = 0;
}

static gboolean
rewrite_packet (Rewriter *self, const Field *packet)
{
  Reader reader = packet->inner;
  gsize length = self->out.length;
  Field first = { 0 };

  if (read_field (&reader, &first) && first.number == PACKET_COMPRESSED)
    return !self->is_inflated && rewrite_compressed (self, first.inner);
  if (!rewrite_inner (self, IN_PACKET, packet)) {
    self->out.length = length;
    return FALSE;
  }
  if (self->out.length >= FLUSH_SIZE)
    flush (self);
  return TRUE;
}

static gboolean
rewrite_bytes (Rewriter *self, Scope scope, const Field *field)
{
  static const struct {
    Scope outer;
    guint number;
    Scope inner;
  } nestings[] = {
    { IN_PACKET, PACKET_EVENT, IN_EVENT },
    { IN_PACKET, PACKET_TRACK, IN_TRACK },
    { IN_PACKET, PACKET_CLOCK_SNAPSHOT, IN_SNAPSHOT },
    { IN_SNAPSHOT, SNAPSHOT_CLOCK, IN_CLOCK },
    { IN_TRACK, TRACK_THREAD, IN_THREAD },
  };

  if (scope == IN_TRACE)
    return field->number == TRACE_PACKET && rewrite_packet (self, field);
  if (scope == IN_TRACK && field->number == TRACK_PROCESS)
    return rewrite_process (self, field);
  for (gsize i = 0; i < G_N_ELEMENTS (nestings); i++)
    if (nestings[i].outer == scope && nestings[i].number == field->number)
      return rewrite_inner (self, nestings[i].inner, field);
  message_put_raw (&self->out, field->whole.at, field->whole.end - field->whole.at);
  return TRUE;
}

static gboolean
rewrite (Rewriter *self, Scope scope, Reader reader)
{
  for (Field field = { 0 }; reader.at < reader.end;) {
    if (!read_field (&reader, &field) || (scope == IN_TRACE && field.wire != WIRE_BYTES))
      return FALSE;
    if (field.wire == WIRE_BYTES) {
      if (!rewrite_bytes (self, scope, &field))
        return FALSE;
    } else if (!map_number (self, scope, field.number, &field.value)) {
      message_put_raw (&self->out, field.whole.at, field.whole.end - field.whole.at);
    } else if (field.wire == WIRE_FIXED64) {
      message_add_fixed (&self->out, field.number, field.value);
    } else {
      message_add_number (&self->out, field.number, field.value);
    }
  }
  return TRUE;
}

gboolean
job_part_append (JobPart *self, const char *data, gsize size, ProfpipeOutput *output)
{
  g_autoptr (GHashTable) pids = g_hash_table_new (NULL, NULL);
  Rewriter rewriter = { .part = self, .output = output, .pids = pids };
  gboolean is_sound = rewrite (&rewriter, IN_TRACE,
                               (Reader){ (const guint8 *) data, (const guint8 *) data + size });

  flush (&rewriter);
  g_free (rewriter.out.data);
  return is_sound;
}
