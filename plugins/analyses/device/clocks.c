/* SPDX-License-Identifier: Apache-2.0 */
/* Whether the device's clock and the host's disagree. Two things cannot happen: work does not start
 * before its launch, and does not end after the host has waited for it. */
#include "gaps.h"

/* Less than this is the coarseness of the stamps. */
#define LEAST_EARLY (20 * MICROSECOND)
/* Any device starts some work sooner than this after its launch. */
#define LEAST_LATE (100 * MICROSECOND)

static int
compare_times (gconstpointer a, gconstpointer b)
{
  return COMPARE (*(const gint64 *) a, *(const gint64 *) b);
}

static gint64
take_median (gint64 *times, gsize length)
{
  qsort (times, length, sizeof *times, compare_times);
  return times[length / 2];
}

/* Only work that follows a pause starts as soon as it is launched, and so shows the offset. A few
 * early ones among many are wrong links or stamps, and no clock. */
static gint64
measure_earliness (const Gaps *gaps, gint64 *least_delay)
{
  profpipe_autostorage gint64 *leads = NULL;
  gsize n_leads = 0, n_seen = 0;

  for (const Gap *gap = gaps->all; gap < gaps->all + gaps->length; gap++) {
    if (!gap->launched || gap->doubtful)
      continue;

    gint64 delay = gap->span.end - gap->call.start;
    *least_delay = MIN (*least_delay, delay);
    if (gap > gaps->all && span_length (gap->span) < KERNEL_GAP && delay > -LEAST_EARLY)
      continue;
    n_seen++;
    if (delay <= -LEAST_EARLY)
      profpipe_storage_append (leads, n_leads, -delay);
  }
  return n_leads > 0 && n_leads * 3 > n_seen ? take_median (leads, n_leads) : 0;
}

/* A wait may be for one stream or event alone. So it counts only if the device then pauses, and
 * the work that seems to outlast it is all that had been launched. */
static gint64
measure_lateness (const Analysis *analysis, const Gaps *gaps, gint64 least_delay)
{
  gsize n_bounds = 0, n_lags = 0, n_seen = 0;
  const gint64 *waits = profpipe_intervals_get_bounds (analysis->facts->waits, &n_bounds);
  profpipe_autostorage gint64 *lags = NULL;
  const Gap *gap = gaps->all + 1, *end = gaps->all + gaps->length;

  for (gsize i = 0; i < n_bounds; i += 2) {
    /* A wait that returns at once had nothing to wait for. */
    if (waits[i + 1] - waits[i] < LEAST_LATE)
      continue;
    while (gap < end && (!gap->launched || gap->call.start < waits[i + 1]))
      gap++;
    if (gap == end)
      break;

    gint64 lag = gap->span.start - waits[i + 1];
    n_seen++;
    if (lag >= LEAST_LATE / 2 && lag <= least_delay && span_length (gap->span) >= KERNEL_GAP)
      profpipe_storage_append (lags, n_lags, lag);
  }
  return n_lags >= 2 && n_lags * 2 > n_seen ? take_median (lags, n_lags) : 0;
}

gint64
clocks_compare (const Analysis *analysis, const Gaps *gaps)
{
  gint64 least_delay = G_MAXINT64, skew = measure_earliness (gaps, &least_delay);

  if (skew == 0 && least_delay >= LEAST_LATE)
    skew = -measure_lateness (analysis, gaps, least_delay);
  if (skew == 0)
    return 0;

  g_autofree char *offset = profpipe_format_duration (ABS (skew), 3);
  profpipe_context_report_coded (
      analysis->context, PROFPIPE_SEVERITY_GAP, "clocks-differ", NULL,
      "device %d: its clock and the host's differ, as work %s by about %s; "
      "the causes of idle time allow for that, the timeline does not",
      analysis->device->id,
      skew > 0 ? "starts before its launch" : "outlasts the host's wait for it", offset);
  return skew;
}
