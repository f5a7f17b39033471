/* SPDX-License-Identifier: Apache-2.0 */
/* From a database's ids to rows. A map that is all zeros is empty. */
#pragma once

#include <profpipe/profpipe.h>

typedef struct {
  gint64 id;
  guint32 row; /* plus 1 */
} IdSlot;

typedef struct {
  guint32 *dense; /* most ids count up from 0 */
  gsize n_dense;
  IdSlot *slots;
  gsize n_slots, n_used, length;
} IdMap;

void id_map_set (IdMap *self, gint64 id, guint32 row);
guint32 id_map_search (const IdMap *self, gint64 id);
void id_map_clear (IdMap *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (IdMap, id_map_clear)

/* Returns PROFPIPE_NONE for an unknown id. */
static inline guint32
id_map_get (const IdMap *self, gint64 id)
{
  if ((guint64) id < self->n_dense && self->dense[id] != 0)
    return self->dense[id] - 1;
  return self->n_used > 0 ? id_map_search (self, id) : PROFPIPE_NONE;
}
