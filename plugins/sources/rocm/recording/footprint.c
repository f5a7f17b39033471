/* SPDX-License-Identifier: Apache-2.0 */
/* No file of rocprof names its run, and a new run replaces only the kinds of file that it writes.
 */
#include "footprint.h"

#include "ids.h"

#define MILLISECOND ((gint64) 1000000)
#define SECOND (1000 * MILLISECOND)
#define HOUR (3600 * SECOND)

static void
widen (RocmRange *range, gint64 value)
{
  range->low = MIN (range->low, value);
  range->high = MAX (range->high, value);
}

static gboolean
are_known (RocmRange first, RocmRange second)
{
  return first.low <= first.high && second.low <= second.high;
}

/* Not above 0 if they meet. */
static gint64
distance (RocmRange first, RocmRange second)
{
  return MAX (first.low - second.high, second.low - first.high);
}

void
rocm_footprint_init (RocmFootprint *self)
{
  self->times = self->correlations = self->processes = (RocmRange){ G_MAXINT64, 0 };
}

void
rocm_footprint_add (RocmFootprint *self, const RocmSpan *span)
{
  if (span->start <= 0 || span->end < span->start)
    return;
  widen (&self->times, span->start);
  widen (&self->times, span->end);
  if (span->correlation > 0 && rocm_id_is_plain (span->correlation))
    widen (&self->correlations, span->correlation);
  if (span->process > 0 && rocm_id_is_plain (span->process))
    widen (&self->processes, span->process);
}

/* How long a run may have recorded nothing between the two. */
static gint64
longest_pause (const RocmFootprint *earlier, const RocmFootprint *later)
{
  if (are_known (earlier->processes, later->processes) &&
      distance (earlier->processes, later->processes) > 0)
    return MILLISECOND;
  if (!are_known (earlier->correlations, later->correlations))
    return HOUR;
  /* Ids rise with time, and each run counts from 1. Work starts soon after the call of its id. */
  return later->correlations.low <= earlier->correlations.high ? SECOND : 24 * HOUR;
}

gint64
rocm_footprint_find_rift (const RocmFootprint *self, const RocmFootprint *other,
                          gboolean is_covered)
{
  if (!are_known (self->times, other->times))
    return 0;

  gint64 gap = distance (self->times, other->times);
  gint64 allowed = is_covered                           ? MILLISECOND
                   : self->times.low < other->times.low ? longest_pause (self, other)
                                                        : longest_pause (other, self);
  return gap > allowed ? gap : 0;
}
