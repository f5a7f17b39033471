/* SPDX-License-Identifier: Apache-2.0 */
/* GLib 2.74 has no inline append, and a large trace is ten million small pieces. */
#pragma once

#include <glib.h>
#include <string.h>

static inline GString *
append_bytes (GString *out, const char *text, gsize length)
{
  if (G_UNLIKELY (out->len + length >= out->allocated_len))
    return g_string_append_len (out, text, (gssize) length);
  memcpy (out->str + out->len, text, length);
  out->len += length;
  out->str[out->len] = '\0';
  return out;
}

#define APPEND_LITERAL(out, text) append_bytes (out, "" text, sizeof (text) - 1)

static inline GString *
start_anew (GString *out)
{
  out->str[out->len = 0] = '\0';
  return out;
}

/* For a row of many pieces: make room for all, put them there, and end with finish_putting(). */
static inline char *
begin_putting (GString *out, gsize room)
{
  gsize length = out->len;

  if (G_UNLIKELY (length + room >= out->allocated_len))
    g_string_set_size (out, length + room)->len = length;
  return out->str + length;
}

static inline GString *
finish_putting (GString *out, char *end)
{
  *end = '\0';
  out->len = (gsize) (end - out->str);
  return out;
}

#define PUT_LITERAL(to, text) ((char *) memcpy (to, "" text, sizeof (text) - 1) + sizeof (text) - 1)

/* Texts that differ in length by chance are copied quicker with a fixed length. */
#define PUT_STRIDE 64

static inline GString *
new_padded_string (void)
{
  return g_string_sized_new (PUT_STRIDE);
}

/* PUT_STRIDE bytes of `text` must be readable, as of one from new_padded_string(). `to` needs room
 * for as many beyond its length. */
static inline char *
put_padded (char *to, const GString *text)
{
  gsize length = text->len;

  if (G_LIKELY (length <= PUT_STRIDE))
    memcpy (to, text->str, PUT_STRIDE);
  else
    memcpy (to, text->str, length);
  return to + length;
}
