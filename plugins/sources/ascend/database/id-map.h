/* SPDX-License-Identifier: Apache-2.0 */
/* From a database's ids to rows. A map that is all zeros is empty. */
#pragma once

#include "raw/map.h"

typedef struct {
  guint32 *dense; /* most ids count up from 0 */
  gsize n_dense, length;
  RawMap sparse; /* the others */
} IdMap;

void id_map_set (IdMap *self, gint64 id, guint32 row);
void id_map_clear (IdMap *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (IdMap, id_map_clear)

/* Returns PROFPIPE_NONE for an unknown id. */
static inline guint32
id_map_get (const IdMap *self, gint64 id)
{
  if ((guint64) id < self->n_dense && self->dense[id] != 0)
    return self->dense[id] - 1;
  return raw_map_get (&self->sparse, (guint64) id);
}
