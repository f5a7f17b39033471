/* SPDX-License-Identifier: Apache-2.0 */
#include "annotations.h"

#include <math.h>

static Number
read_number (const char *text, gsize length)
{
  Number number = { .kind = NUMBER_NONE };
  gsize at = length > 0 && text[0] == '-';
  char copy[64];
  char *end = NULL;

  if (at == length || !g_ascii_isdigit (text[at]) || length >= sizeof copy)
    return number;
  while (at < length && g_ascii_isdigit (text[at]))
    at++;
  if (at == length && profpipe_parse_decimal (text, (gssize) length, 0, &number.integer)) {
    number.kind = NUMBER_INTEGER;
    return number;
  }
  memcpy (copy, text, length);
  copy[length] = '\0';
  number.real = g_ascii_strtod (copy, &end);
  if (*end == '\0' && isfinite (number.real))
    number.kind = at == length ? NUMBER_TOO_LONG : NUMBER_DOUBLE;
  return number;
}

void
annotations_read (Annotations *self, const char *object, gsize length)
{
  Annotation one = { 0 };

  for (gsize at = 0; (one.value = profpipe_json_next (object, length, &at, &one.key,
                                                      &one.key_length, &one.length));) {
    one.number = read_number (one.value, one.length);
    profpipe_storage_append (self->all, self->length, one);
  }
}

/* Arrays, objects and integers past 64 bits keep their JSON text, which can be interned. */
static void
add_value (Stream *stream, Message *event, const Annotation *one)
{
  if (one->number.kind == NUMBER_INTEGER)
    message_add_number (event, ANNOTATION_INTEGER, one->number.integer);
  else if (one->number.kind == NUMBER_DOUBLE)
    message_add_double (event, ANNOTATION_DOUBLE, one->number.real);
  else if (one->value[0] == 't' || one->value[0] == 'f')
    message_add_number (event, ANNOTATION_BOOLEAN, one->value[0] == 't');
  else
    message_add_number (event, ANNOTATION_STRING,
                        stream_intern (stream, TABLE_VALUE, one->value, one->length));
}

void
annotations_add (const Annotations *self, gsize first, gsize end, Stream *stream, Message *event)
{
  for (gsize i = first; i < end; i++) {
    const Annotation *one = &self->all[i];
    gsize mark = message_open (event, EVENT_ANNOTATION);

    message_add_number (event, ANNOTATION_NAME,
                        stream_intern (stream, TABLE_KEY, one->key, one->key_length));
    add_value (stream, event, one);
    message_close (event, mark);
  }
}

/* The name that Perfetto gives the same counter when it reads JSON. */
static char *
name_counter (ProfpipeSegment *segment, guint32 row, const char *name, const char *key,
              gsize key_length)
{
  gsize length = 0;
  gsize id_length = 0;
  const char *record = profpipe_segment_get_record (segment, row, &length);
  const char *value = profpipe_json_find (record, length, "id", &id_length);
  g_autofree char *id = profpipe_json_dup_text (value, id_length);
  g_autofree char *series = profpipe_json_dup_text (key, key_length);

  return id != NULL ? g_strconcat (name, " id: ", id, " ", series, NULL)
                    : g_strconcat (name, " ", series, NULL);
}

void
annotations_write_samples (Stream *stream, Tracks *tracks, Track *track, ProfpipeSegment *segment,
                           guint32 row, const char *name, gint64 time)
{
  gsize length = 0;
  const char *object = profpipe_segment_get_arguments (segment, row, &length);
  const char *key = NULL;
  const char *value = NULL;
  gsize key_length = 0;
  gsize size = 0;

  for (gsize at = 0;
       (value = profpipe_json_next (object, length, &at, &key, &key_length, &size));) {
    Number number = value[0] == '"' ? read_number (value + 1, size - 2) : read_number (value, size);
    if (number.kind == NUMBER_NONE)
      continue;

    g_autofree char *title = name_counter (segment, row, name, key, key_length);
    guint32 uuid = tracks_get_counter (tracks, track, title);
    Message *event = stream_open_event (stream, time, uuid, TYPE_COUNTER);
    if (number.kind == NUMBER_INTEGER)
      message_add_number (event, EVENT_INTEGER, number.integer);
    else
      message_add_double (event, EVENT_DOUBLE, number.real);
    stream_close (stream);
  }
}
