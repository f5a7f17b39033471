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

/* Texts that differ in length by chance are copied quicker with a fixed length. */
#define APPEND_STRIDE 64

static inline GString *
new_padded_string (void)
{
  return g_string_sized_new (APPEND_STRIDE);
}

/* `text` is from new_padded_string(). */
static inline GString *
append_padded (GString *out, const GString *text)
{
  if (G_UNLIKELY (text->len >= APPEND_STRIDE || out->len + APPEND_STRIDE >= out->allocated_len))
    return append_bytes (out, text->str, text->len);
  memcpy (out->str + out->len, text->str, APPEND_STRIDE);
  out->len += text->len;
  return out;
}
