/* SPDX-License-Identifier: Apache-2.0 */
#include "id-map.h"

#include <string.h>

/* An id has a place of its own while the places stay in proportion to the entries. */
#define MOST_SPREAD 16
#define FIRST_PLACES 65536

static IdSlot *
find_slot (const IdMap *self, gint64 id)
{
  guint64 hash = (guint64) id * 0x9e3779b97f4a7c15ULL;
  gsize place = (hash ^ hash >> 31) * 0xbf58476d1ce4e5b9ULL >> 24;

  while (self->slots[place &= self->n_slots - 1].row != 0 && self->slots[place].id != id)
    place++;
  return &self->slots[place];
}

static void
grow (IdMap *self)
{
  profpipe_autostorage IdSlot *old = self->slots;
  gsize n_old = self->n_slots;

  self->n_slots = MAX (2 * n_old, 64);
  self->slots = profpipe_storage_new (IdSlot, self->n_slots);
  for (gsize i = 0; i < n_old; i++)
    if (old[i].row != 0)
      *find_slot (self, old[i].id) = old[i];
}

void
id_map_set (IdMap *self, gint64 id, guint32 row)
{
  if (row == PROFPIPE_NONE)
    return;
  if ((guint64) id < FIRST_PLACES + MOST_SPREAD * self->length++) {
    if ((gsize) id >= self->n_dense) {
      self->dense = profpipe_storage_reserve (self->dense, (gsize) id + 1, sizeof row);
      memset (self->dense + self->n_dense, 0, ((gsize) id - self->n_dense) * sizeof row);
      self->n_dense = (gsize) id + 1;
    }
    self->dense[id] = row + 1;
    return;
  }
  if (2 * self->n_used >= self->n_slots)
    grow (self);

  IdSlot *slot = find_slot (self, id);
  self->n_used += slot->row == 0;
  *slot = (IdSlot){ id, row + 1 };
}

guint32
id_map_search (const IdMap *self, gint64 id)
{
  return find_slot (self, id)->row - 1;
}

void
id_map_clear (IdMap *self)
{
  profpipe_storage_free (self->dense);
  profpipe_storage_free (self->slots);
  *self = (IdMap){ 0 };
}
