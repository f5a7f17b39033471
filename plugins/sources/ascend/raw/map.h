/* SPDX-License-Identifier: Apache-2.0 */
/* A map from 64-bit keys to row numbers that lies in the column allocator, since the joins need
 * an entry for each task. */
#pragma once

#include <profpipe/profpipe.h>

#define RAW_MAP_NEIGHBOURS 256

typedef struct {
  guint64 key;
  guint32 value;
  gboolean is_used;
} RawSlot;

typedef struct {
  RawSlot *slots;
  gsize capacity, length;
} RawMap;

void raw_map_clear (RawMap *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (RawMap, raw_map_clear)

/* Makes room for so many keys in all. */
void raw_map_reserve (RawMap *self, gsize length);

/* Keys that differ only in their last bits stay neighbours, as consecutive task ids do. A search
 * leaps over such a run of them, by a step that reaches every slot. */
static inline RawSlot *
raw_map_find_slot (const RawMap *self, guint64 key)
{
  guint64 hash = key / RAW_MAP_NEIGHBOURS * 0x9e3779b97f4a7c15ULL;

  hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15ULL;
  for (gsize place = (hash >> 32) + key % RAW_MAP_NEIGHBOURS,
             step = hash >> 16 | RAW_MAP_NEIGHBOURS | 1;
       ; place += step) {
    RawSlot *slot = &self->slots[place & (self->capacity - 1)];
    if (!slot->is_used || slot->key == key)
      return slot;
  }
}

/* Returns PROFPIPE_NONE if the key is absent. */
static inline guint32
raw_map_get (const RawMap *self, guint64 key)
{
  const RawSlot *slot = self->length > 0 ? raw_map_find_slot (self, key) : NULL;

  return slot != NULL && slot->is_used ? slot->value : PROFPIPE_NONE;
}

/* The key's value, which is PROFPIPE_NONE if the key is new. It lasts until the next call. */
static inline guint32 *
raw_map_at (RawMap *self, guint64 key)
{
  if (G_UNLIKELY (self->length * 2 >= self->capacity))
    raw_map_reserve (self, self->length);

  RawSlot *slot = raw_map_find_slot (self, key);
  if (!slot->is_used) {
    *slot = (RawSlot){ key, PROFPIPE_NONE, TRUE };
    self->length++;
  }
  return &slot->value;
}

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
