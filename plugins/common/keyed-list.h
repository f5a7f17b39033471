/* SPDX-License-Identifier: Apache-2.0 */
/* Items that are found by a part of themselves. A capture may have millions of distinct names, so
 * all of this lies in blocks of the storage, where the budget of memory reaches it. */
#pragma once

#include <profpipe/profpipe.h>

typedef struct {
  gpointer *items; /* in the order of adding, until they are sorted */
  guint32 length;

  /*< private >*/
  GHashFunc hash;
  GEqualFunc equal;
  struct KeyedSlot *slots;
  guint bits;
} KeyedList;

/* The functions are given items. */
KeyedList keyed_list_make (GHashFunc hash, GEqualFunc equal);

/* For items whose first member is an address, which is their key. */
KeyedList keyed_list_make_by_address (void);

/* For items whose first two members are texts, which are their key. NULL equals an empty text. */
KeyedList keyed_list_make_by_texts (void);

void keyed_list_clear (KeyedList *self);

/* The item that equals `key`, or NULL. */
gpointer keyed_list_find (const KeyedList *self, gconstpointer key);

/* Adds a block that equals no item yet, and returns it. The list frees it, and never moves it. */
gpointer keyed_list_take (KeyedList *self, gpointer item);

/* The item that equals `key`, or else a new one that is a copy of it. */
gpointer keyed_list_obtain (KeyedList *self, gconstpointer key, gsize size);

/* A new block of the items, by their gint64 at `offset`, greatest first. Equals keep their order.
 */
gpointer *keyed_list_rank (const KeyedList *self, gsize offset);

/* Gives the list itself that order. */
void keyed_list_sort (KeyedList *self, gsize offset);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KeyedList, keyed_list_clear)
