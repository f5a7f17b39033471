/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* For long keys, on which GLib's hashes of a byte at a time are slow. */
static inline guint32
ascend_hash_bytes (const char *bytes, gsize length)
{
  guint64 hash = length < 8 ? profpipe_read_le (bytes, length) : length;

  /* No multiplication waits for another. */
  for (gsize i = 0; length >= 8 && i < length; i += 8)
    hash = (hash << 23 | hash >> 41) +
           profpipe_read_le (bytes + MIN (i, length - 8), 8) * 0x9e3779b97f4a7c15ULL;
  return (guint32) ((hash ^ hash >> 32) * 0x9e3779b97f4a7c15ULL >> 32);
}
