/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <glib.h>

/* Counts the rising times, `stride` bytes apart, that are no later than `time`. Most callers ask in
 * order of time, so the search spreads out from `recent`, where the last one ended. Threads may
 * disturb each other's starting points, but not the answer. */
static inline gsize
profpipe_count_until (const gint64 *times, gsize stride, gsize length, gint64 time,
                      gsize *recent) // NOLINT(readability-non-const-parameter)
{
  gsize low = 0, high = length, first = __atomic_load_n (recent, __ATOMIC_RELAXED);

  for (gsize step = 1, probe = first - (first > 0); low < high; step *= 2) {
    if (step > 8 || probe < low || probe >= high)
      probe = low + (high - low) / 2;
    if (times[probe * (stride / sizeof *times)] <= time) {
      low = probe + 1;
      probe += step;
    } else {
      high = probe;
      probe -= step;
    }
  }
  if (low != first)
    __atomic_store_n (recent, low, __ATOMIC_RELAXED);
  return low;
}
