/* SPDX-License-Identifier: Apache-2.0 */
/* Lanes of intervals that do not overlap. */
#include "lanes.h"

enum {
  MOST_LANES = 32, /* the last takes whatever fits nowhere */
  /* Rows are nearly in order of time. Past this distance from the end, one is not worth moving all
   * later ones for, and is left out of the record. */
  FURTHEST_INSERTION = 1 << 14,
};

typedef struct {
  gint64 start, end;
} Interval;

struct RocmLanes {
  GArray *lanes[MOST_LANES - 1]; /* of Interval, in order */
};

RocmLanes *
rocm_lanes_new (void)
{
  return g_new0 (RocmLanes, 1);
}

void
rocm_lanes_free (RocmLanes *self)
{
  for (gsize i = 0; i < G_N_ELEMENTS (self->lanes); i++)
    g_clear_pointer (&self->lanes[i], g_array_unref);
  g_free (self);
}

static gboolean
take (GArray *lane, Interval interval)
{
  const Interval *known = (const Interval *) lane->data;
  guint low = 0, high = lane->len;

  if (high > 0 && known[high - 1].end <= interval.start)
    low = high;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (known[middle].end <= interval.start)
      low = middle + 1;
    else
      high = middle;
  }
  if (low < lane->len && known[low].start < interval.end)
    return FALSE;
  if (lane->len - low <= FURTHEST_INSERTION)
    g_array_insert_val (lane, low, interval);
  return TRUE;
}

guint
rocm_lanes_place (RocmLanes *self, gint64 start, gint64 end)
{
  guint lane = 0;

  for (; start < end && lane < G_N_ELEMENTS (self->lanes); lane++) {
    if (self->lanes[lane] == NULL)
      self->lanes[lane] = g_array_new (FALSE, FALSE, sizeof (Interval));
    if (take (self->lanes[lane], (Interval){ start, end }))
      break;
  }
  return lane;
}
