/* SPDX-License-Identifier: Apache-2.0 */
#include "id-map.h"

#include <string.h>

/* An id has a place of its own while the places stay in proportion to the entries. */
#define MOST_SPREAD 16
#define FIRST_PLACES 65536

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
  *raw_map_at (&self->sparse, (guint64) id) = row;
}

void
id_map_clear (IdMap *self)
{
  profpipe_storage_free (self->dense);
  raw_map_clear (&self->sparse);
  *self = (IdMap){ 0 };
}
