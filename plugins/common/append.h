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
