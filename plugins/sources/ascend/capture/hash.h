/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* For long keys, on which GLib's hashes of a byte at a time are slow. */
static inline guint32
ascend_hash_bytes (const char *bytes, gsize length)
{
  guint64 hash = length;

  for (gsize i = 0; i < length; i += 8) {
    guint64 word = length >= 8 ? profpipe_read_le (bytes + MIN (i, length - 8), 8)
                               : profpipe_read_le (bytes, length);
    hash = ((hash ^ word) * 0x9e3779b97f4a7c15ULL) ^ hash >> 29;
  }
  return (guint32) (hash >> 32);
}
