/* SPDX-License-Identifier: Apache-2.0 */
#include "keyed-list.h"

#include <string.h>

#define FIRST_BITS 4

/* Open addressing. At most half of the slots are taken. */
typedef struct KeyedSlot {
  gpointer item;
  guint hash;
} Slot;

static guint
hash_address (gconstpointer item)
{
  return g_direct_hash (*(const gconstpointer *) item);
}

static gboolean
has_same_address (gconstpointer a, gconstpointer b)
{
  return *(const gconstpointer *) a == *(const gconstpointer *) b;
}

static const char *
get_text (gconstpointer item, guint member)
{
  const char *text = ((const char *const *) item)[member];

  return text != NULL ? text : "";
}

static guint
hash_texts (gconstpointer item)
{
  return g_str_hash (get_text (item, 0)) * 0x9e3779b1 + g_str_hash (get_text (item, 1));
}

static gboolean
has_same_texts (gconstpointer a, gconstpointer b)
{
  return g_str_equal (get_text (a, 0), get_text (b, 0)) &&
         g_str_equal (get_text (a, 1), get_text (b, 1));
}

KeyedList
keyed_list_make (GHashFunc hash, GEqualFunc equal)
{
  return (KeyedList){ .hash = hash,
                      .equal = equal,
                      .slots = profpipe_storage_new (Slot, (gsize) 1 << FIRST_BITS),
                      .bits = FIRST_BITS };
}

KeyedList
keyed_list_make_by_address (void)
{
  return keyed_list_make (hash_address, has_same_address);
}

KeyedList
keyed_list_make_by_texts (void)
{
  return keyed_list_make (hash_texts, has_same_texts);
}

void
keyed_list_clear (KeyedList *self)
{
  for (guint32 i = 0; i < self->length; i++)
    profpipe_storage_free (self->items[i]);
  profpipe_storage_free ((gpointer) self->items);
  profpipe_storage_free (self->slots);
  *self = (KeyedList){ 0 };
}

/* The slot of the item that equals `key`, or a free one. A NULL key equals none. */
static Slot *
find_slot (const KeyedList *self, guint hash, gconstpointer key)
{
  gsize mask = ((gsize) 1 << self->bits) - 1;

  for (gsize i = (gsize) (hash * 0x9e3779b97f4a7c15ULL >> (64 - self->bits));; i = (i + 1) & mask) {
    Slot *slot = &self->slots[i];

    if (slot->item == NULL || (key != NULL && slot->hash == hash && self->equal (slot->item, key)))
      return slot;
  }
}

gpointer
keyed_list_find (const KeyedList *self, gconstpointer key)
{
  return find_slot (self, self->hash (key), key)->item;
}

static void
grow (KeyedList *self)
{
  profpipe_autostorage Slot *old = self->slots;
  gsize n_old = (gsize) 1 << self->bits++;

  self->slots = profpipe_storage_new (Slot, 2 * n_old);
  for (gsize i = 0; i < n_old; i++)
    if (old[i].item != NULL)
      *find_slot (self, old[i].hash, NULL) = old[i];
}

gpointer
keyed_list_take (KeyedList *self, gpointer item)
{
  guint hash = self->hash (item);

  if (self->length >= (gsize) 1 << (self->bits - 1))
    grow (self);
  *find_slot (self, hash, NULL) = (Slot){ item, hash };
  profpipe_storage_append (self->items, self->length, item);
  return item;
}

gpointer
keyed_list_obtain (KeyedList *self, gconstpointer key, gsize size)
{
  gpointer item = keyed_list_find (self, key);

  return item != NULL
             ? item
             : keyed_list_take (self, memcpy (profpipe_storage_allocate (1, size), key, size));
}

gpointer *
keyed_list_rank (const KeyedList *self, gsize offset)
{
  profpipe_autostorage guint32 *order = profpipe_storage_new (guint32, self->length);
  profpipe_autostorage gint64 *keys = profpipe_storage_new (gint64, self->length);
  gpointer *ranked = profpipe_storage_new (gpointer, self->length);

  for (guint32 i = 0; i < self->length; i++) {
    order[i] = i;
    keys[i] = ~G_STRUCT_MEMBER (gint64, self->items[i], offset);
  }
  profpipe_sort_rows (order, self->length, keys);
  for (guint32 i = 0; i < self->length; i++)
    ranked[i] = self->items[order[i]];
  return ranked;
}

void
keyed_list_sort (KeyedList *self, gsize offset)
{
  gpointer *ranked = keyed_list_rank (self, offset);

  profpipe_storage_free ((gpointer) self->items);
  self->items = ranked;
}
