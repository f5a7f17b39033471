/* SPDX-License-Identifier: Apache-2.0 */
#include "map.h"

void
raw_map_clear (RawMap *self)
{
  profpipe_storage_free (self->slots);
  *self = (RawMap){ 0 };
}

void
raw_map_reserve (RawMap *self, gsize length)
{
  RawMap old = *self;

  if (length * 2 < self->capacity)
    return;
  self->capacity = (gsize) 1 << g_bit_storage (MAX (length, 16) * 2);
  self->slots = profpipe_storage_new (RawSlot, self->capacity);
  for (gsize i = 0; i < old.capacity; i++)
    if (old.slots[i].is_used)
      *raw_map_find_slot (self, old.slots[i].key) = old.slots[i];
  raw_map_clear (&old);
}
