/* SPDX-License-Identifier: Apache-2.0 */
#include "decoder.h"

typedef struct {
  const guint8 *at, *end;
} Span;

typedef struct {
  guint number;
  guint64 value;
  Span bytes;
} Field;

typedef struct {
  GString *out;
  GHashTable *texts; /* by "TABLE:ID"; table 0 has the tracks, and 100 the processes */
  GHashTable *open;  /* for each track, a stack of "START TEXT" */
  gint64 time;
  guint n_compressed;
} Decoder;

static guint64
read_varint (Span *span)
{
  guint64 value = 0;

  for (guint shift = 0;; shift += 7) {
    g_assert_true (span->at < span->end && shift < 64);
    value |= (guint64) (*span->at & 127) << shift;
    if (*span->at++ < 128)
      return value;
  }
}

static gboolean
next_field (Span *span, Field *field)
{
  if (span->at == span->end)
    return FALSE;

  guint64 tag = read_varint (span);
  *field = (Field){ .number = tag >> 3 };
  g_assert_cmpuint (tag & 7, <=, 2);
  field->value = (tag & 7) == 1 ? 8 : read_varint (span);
  if ((tag & 7) == 0)
    return TRUE;
  g_assert_cmpuint (field->value, <=, (gsize) (span->end - span->at));
  field->bytes = (Span){ span->at, span->at + field->value };
  span->at += field->value;
  if ((tag & 7) == 1) {
    memcpy (&field->value, field->bytes.at, 8);
    field->value = GUINT64_FROM_LE (field->value);
  }
  return TRUE;
}

static Field
find (Span span, guint number)
{
  for (Field field; next_field (&span, &field);)
    if (field.number == number)
      return field;
  return (Field){ 0 };
}

static void
define (Decoder *self, guint table, guint64 id, const char *parent, Field text)
{
  g_assert_true (g_hash_table_insert (
      self->texts, g_strdup_printf ("%u:%" G_GUINT64_FORMAT, table, id),
      g_strdup_printf ("%s%s%.*s", parent, parent[0] != '\0' ? "/" : "", (int) text.value,
                       text.value > 0 ? (const char *) text.bytes.at : "")));
}

static const char *
look_up (Decoder *self, guint table, guint64 id)
{
  g_autofree char *key = g_strdup_printf ("%u:%" G_GUINT64_FORMAT, table, id);
  const char *text = g_hash_table_lookup (self->texts, key);

  g_assert_nonnull (text);
  return text;
}

static void
read_track (Decoder *self, Span track)
{
  guint64 uuid = find (track, 1).value;
  Span process = find (track, 3).bytes;
  Span thread = find (track, 4).bytes;

  if (process.at != NULL) {
    define (self, 0, uuid, "", find (process, 6));
    define (self, 100, find (process, 1).value, "", find (process, 6));
  } else if (thread.at != NULL) {
    define (self, 0, uuid, look_up (self, 100, find (thread, 1).value), find (thread, 5));
  } else {
    define (self, 0, uuid, look_up (self, 0, find (track, 5).value), find (track, 2));
  }
}

static void
append_double (GString *text, guint64 bits)
{
  double value = 0;

  memcpy (&value, &bits, sizeof value);
  profpipe_append_double (text, value);
}

static void
append_annotation (Decoder *self, GString *text, Span annotation)
{
  for (Field field; next_field (&annotation, &field);) {
    if (field.number == 1)
      g_string_append_printf (text, " %s=", look_up (self, 3, field.value));
    else if (field.number == 2)
      g_string_append (text, field.value ? "true" : "false");
    else if (field.number == 4)
      profpipe_append_integer (text, (gint64) field.value);
    else if (field.number == 5)
      append_double (text, field.value);
    else
      g_string_append_printf (text, "'%s'", look_up (self, 29, field.value));
  }
}

static void
describe_event (Decoder *self, GString *text, Span event)
{
  for (Field field; next_field (&event, &field);) {
    if (field.number == 10)
      g_string_append_printf (text, " %s", look_up (self, 2, field.value));
    else if (field.number == 3)
      g_string_append_printf (text, " [%s]", look_up (self, 1, field.value));
    else if (field.number == 4)
      append_annotation (self, text, field.bytes);
    else if (field.number == 30)
      profpipe_append_integer (g_string_append (text, " ="), (gint64) field.value);
    else if (field.number == 44)
      append_double (g_string_append (text, " ="), field.value);
    else if (field.number == 47 || field.number == 48)
      g_string_append_printf (text, " %c%u", field.number == 47 ? '>' : '<', (guint) field.value);
  }
}

static void
read_event (Decoder *self, Span event)
{
  guint64 type = find (event, 9).value;
  guint uuid = find (event, 11).value;
  GPtrArray *open = g_hash_table_lookup (self->open, GUINT_TO_POINTER (uuid));
  g_autoptr (GString) text = g_string_new (NULL);

  if (open == NULL)
    g_hash_table_insert (self->open, GUINT_TO_POINTER (uuid), open = g_ptr_array_new ());
  if (type != 2) {
    profpipe_append_integer (text, self->time);
    describe_event (self, text, event);
    g_ptr_array_add (open, g_strdup (text->str));
    g_assert_cmpuint (open->len, <, 255);
  }
  if (type == 1)
    return;
  g_assert_cmpuint (open->len, >, 0);

  g_autofree char *begun = g_ptr_array_steal_index (open, open->len - 1);
  char *rest = NULL;
  gint64 start = g_ascii_strtoll (begun, &rest, 10);
  g_string_append_printf (self->out, "%s#%u %" G_GINT64_FORMAT, look_up (self, 0, uuid), uuid,
                          start);
  if (type == 2)
    g_string_append_printf (self->out, "+%" G_GINT64_FORMAT, self->time - start);
  g_string_append_printf (self->out, "%s\n", rest);
}

static GBytes *
inflate (Span span)
{
  g_autoptr (GZlibDecompressor) zlib = g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_ZLIB);
  gsize size = 1 << 20;
  gsize n_read = 0;
  guint8 *data = g_malloc (size);

  g_assert_cmpint (g_converter_convert (G_CONVERTER (zlib), span.at, span.end - span.at, data, size,
                                        G_CONVERTER_INPUT_AT_END, &n_read, &size, NULL),
                   ==, G_CONVERTER_FINISHED);
  return g_bytes_new_take (data, size);
}

static void
read_packets (Decoder *self, GBytes *bytes)
{
  const guint8 *data = g_bytes_get_data (bytes, NULL);
  Span trace = { data, data + g_bytes_get_size (bytes) };

  for (Field packet; next_field (&trace, &packet);) {
    g_assert_cmpuint (packet.number, ==, 1);
    if (find (packet.bytes, 50).number != 0) {
      g_autoptr (GBytes) inner = inflate (find (packet.bytes, 50).bytes);
      self->n_compressed++;
      read_packets (self, inner);
      continue;
    }
    g_assert_cmpuint (find (packet.bytes, 10).value, ==, 1);

    Span interned = find (packet.bytes, 12).bytes;
    for (Field entry; next_field (&interned, &entry);)
      define (self, entry.number, find (entry.bytes, 1).value, "", find (entry.bytes, 2));
    g_assert_cmpint ((gint64) find (packet.bytes, 8).value, >=, 0);
    self->time += (gint64) find (packet.bytes, 8).value;
    if (find (packet.bytes, 6).number != 0)
      self->time = (gint64) find (find (find (packet.bytes, 6).bytes, 1).bytes, 2).value;
    if (find (packet.bytes, 60).number != 0)
      read_track (self, find (packet.bytes, 60).bytes);
    if (find (packet.bytes, 11).number != 0)
      read_event (self, find (packet.bytes, 11).bytes);
  }
}

static void
free_stack (gpointer stack)
{
  g_assert_cmpuint (((GPtrArray *) stack)->len, ==, 0);
  g_ptr_array_unref (stack);
}

const char *
decode_trace (const char *path, guint *n_compressed)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GBytes) bytes = g_file_load_bytes (file, NULL, NULL, NULL);
  g_autoptr (GString) out = g_string_new (NULL);
  g_autoptr (GHashTable) texts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GHashTable) open = g_hash_table_new_full (NULL, NULL, NULL, free_stack);
  Decoder self = { .out = out, .texts = texts, .open = open };

  g_assert_nonnull (bytes);
  read_packets (&self, bytes);
  if (n_compressed != NULL)
    *n_compressed = self.n_compressed;
  return test_format ("%s", out->str);
}
