/* SPDX-License-Identifier: Apache-2.0 */
#include "exchanges.h"

#include <string.h>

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

char *
ascend_split_collective (const char *name, gint64 *sequence)
{
  const char *group = g_strrstr (name, "__");
  gsize length = group != NULL ? strspn (group + 2, "0123456789") : 0;

  if (length > 0 && group[2 + length] == '_')
    profpipe_parse_decimal (group + 3 + length, (gssize) strspn (group + 3 + length, "0123456789"),
                            0, sequence);
  return length > 0 ? g_strndup (group + 2, length) : NULL;
}
