/* SPDX-License-Identifier: Apache-2.0 */
/* JSON files as spans of their text. Numbers keep their digits, and most bytes are only copied. */
#pragma once

#include <profpipe/profpipe.h>
#include <string.h>

typedef struct {
  const char *data; /* NULL if there is no such value */
  gsize length;
} Span;

/* Steps through an object or an array: `for (Member m = members_of (object); member_next (&m);)`.
 * Keys have their quotes. */
typedef struct {
  Span container, key, value;
  gsize position;
} Member;

static inline Member
members_of (Span container)
{
  return (Member){ .container = container };
}

static inline gboolean
member_next (Member *self)
{
  self->value.data =
      profpipe_json_next (self->container.data, self->container.length, &self->position,
                          &self->key.data, &self->key.length, &self->value.length);
  return self->value.data != NULL;
}

static inline gboolean
span_is_object (Span span)
{
  return span.data != NULL && *span.data == '{';
}

/* As member_next(), but anything other than an object is empty. */
static inline gboolean
member_next_named (Member *self)
{
  return span_is_object (self->container) && member_next (self);
}

static inline gboolean
member_is (const Member *self, const char *name)
{
  return self->key.length == strlen (name) + 2 &&
         memcmp (self->key.data + 1, name, self->key.length - 2) == 0;
}

static inline Span
span_find (Span object, const char *key)
{
  Span value = { NULL, 0 };

  if (span_is_object (object))
    value.data = profpipe_json_find (object.data, object.length, key, &value.length);
  return value;
}

/* Steps through the array under a key; anything else there is empty. */
static inline Member
elements_of (Span object, const char *key)
{
  Span array = span_find (object, key);

  return members_of (array.data != NULL && *array.data == '[' ? array : (Span){ 0 });
}

static inline void
span_append (GString *out, Span span)
{
  g_string_append_len (out, span.data, (gssize) span.length);
}

/* For hash tables whose keys point to spans. */
guint span_hash (gconstpointer span);
gboolean span_equal (gconstpointer a, gconstpointer b);

/* The value of a number; 0 for anything else. */
double span_get_number (Span span);
gint64 span_get_integer (Span span, gint64 fallback);

/* Appends the comma that a member needs unless it is the first of its object. */
void begin_member (GString *out);

/* Appends a key and its colon, after begin_member(). */
void append_key (GString *out, const char *key);
void append_span_key (GString *out, Span key);

/* profpipe_json_salvage() of a path. A file that cannot be opened is damage too. */
GBytes *document_salvage (ProfpipeContext *context, const char *path, guint depth,
                          const char *contents, gboolean *whole);

/* The same for communication.json and its kin. */
static inline GBytes *
document_load (ProfpipeContext *context, const char *path, guint depth)
{
  return document_salvage (context, path, depth, "operators", NULL);
}

static inline Span
document_get_root (GBytes *document)
{
  Span root = { NULL, 0 };

  root.data = g_bytes_get_data (document, &root.length);
  return root;
}
