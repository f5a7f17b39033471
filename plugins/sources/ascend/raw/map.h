/* SPDX-License-Identifier: Apache-2.0 */
/* A map from 64-bit keys to row numbers that lies in the column allocator, since the joins need
 * an entry for each task. */
#pragma once

#include <profpipe/profpipe.h>

typedef struct {
  struct RawSlot *slots;
  gsize capacity, length;
} RawMap;

void raw_map_clear (RawMap *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (RawMap, raw_map_clear)

/* Makes room for so many keys in all. */
void raw_map_reserve (RawMap *self, gsize length);

/* Returns PROFPIPE_NONE if the key is absent. */
guint32 raw_map_get (const RawMap *self, guint64 key);

/* The key's value, which is PROFPIPE_NONE if the key is new. It lasts until the next call. */
guint32 *raw_map_at (RawMap *self, guint64 key);

/* Sets a value and returns the one before. */
static inline guint32
raw_map_swap (RawMap *self, guint64 key, guint32 value)
{
  guint32 *place = raw_map_at (self, key), before = *place;

  *place = value;
  return before;
}

static inline guint64
raw_pair (guint32 high, guint32 low)
{
  return (guint64) high << 32 | low;
}

/* One key for a name's hash, which fills 64 bits, and a number. */
static inline guint64
raw_mix (guint64 hash, guint64 number)
{
  return hash ^ ((number + 1) * 0xd6e8feb86659fd93ULL);
}
