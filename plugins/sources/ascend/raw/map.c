/* SPDX-License-Identifier: Apache-2.0 */
#include "map.h"

#define NEIGHBOURS 256

typedef struct RawSlot {
  guint64 key;
  guint32 value;
  gboolean is_used;
} Slot;

void
raw_map_clear (RawMap *self)
{
  profpipe_storage_free (self->slots);
  *self = (RawMap){ 0 };
}

/* Keys that differ only in their last bits stay neighbours, as consecutive task ids do. A search
 * leaps over such a run of them, by a step that reaches every slot. */
static inline Slot *
find_slot (const RawMap *self, guint64 key)
{
  guint64 hash = key / NEIGHBOURS * 0x9e3779b97f4a7c15ULL;

  hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15ULL;
  for (gsize place = (hash >> 32) + key % NEIGHBOURS, step = hash >> 16 | NEIGHBOURS | 1;; place += step) {
    Slot *slot = &self->slots[place & (self->capacity - 1)];
    if (!slot->is_used || slot->key == key)
      return slot;
  }
}

guint32
raw_map_get (const RawMap *self, guint64 key)
{
  const Slot *slot = self->length > 0 ? find_slot (self, key) : NULL;

  return slot != NULL && slot->is_used ? slot->value : PROFPIPE_NONE;
}

void
raw_map_reserve (RawMap *self, gsize length)
{
  RawMap old = *self;

  if (length * 2 < self->capacity)
    return;
  self->capacity = (gsize) 1 << g_bit_storage (MAX (length, 16) * 2);
  self->slots = profpipe_storage_new (Slot, self->capacity);
  for (gsize i = 0; i < old.capacity; i++)
    if (old.slots[i].is_used)
      *find_slot (self, old.slots[i].key) = old.slots[i];
  raw_map_clear (&old);
}

guint32 *
raw_map_at (RawMap *self, guint64 key)
{
  if (G_UNLIKELY (self->length * 2 >= self->capacity))
    raw_map_reserve (self, self->length);

  Slot *slot = find_slot (self, key);
  if (!slot->is_used) {
    *slot = (Slot){ key, PROFPIPE_NONE, TRUE };
    self->length++;
  }
  return &slot->value;
}
