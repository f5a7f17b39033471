/* SPDX-License-Identifier: Apache-2.0 */
#include "exchanges.h"

void
ascend_exchanges_sort (AscendExchanges *self)
{
  profpipe_autostorage guint32 *order = profpipe_storage_new (guint32, self->n_moves);
  profpipe_autostorage gint64 *keys = profpipe_storage_new (gint64, self->n_moves);
  profpipe_autostorage AscendMove *unsorted = self->moves;

  for (guint32 i = 0; i < self->n_moves; i++) {
    order[i] = i;
    keys[i] = unsorted[i].start;
  }
  profpipe_sort_rows (order, self->n_moves, keys);
  for (guint32 i = 0; i < self->n_moves; i++)
    keys[i] = (gint64) unsorted[i].collective << 16 | unsorted[i].plane;
  profpipe_sort_rows (order, self->n_moves, keys);

  self->moves = profpipe_storage_new (AscendMove, self->n_moves);
  for (guint32 i = 0; i < self->n_moves; i++) {
    AscendExchange *owner = &self->collectives[unsorted[order[i]].collective];

    self->moves[i] = unsorted[order[i]];
    if (owner->n_moves++ == 0)
      owner->first_move = i;
  }
}

void
ascend_exchanges_free (AscendExchanges *self)
{
  profpipe_storage_free (self->collectives);
  profpipe_storage_free (self->moves);
  g_free (self);
}

guint64
ascend_hash_group (const char *name)
{
  guint32 upper = 0, lower = 0;

  for (; *name != '\0'; name++) {
    upper = upper * 29 + (guchar) *name;
    lower = lower * 131 + (guchar) *name;
  }
  return (guint64) upper << 32 | lower;
}
