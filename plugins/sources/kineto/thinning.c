/* SPDX-License-Identifier: Apache-2.0 */
/* Tells a trace from which most events were taken out, by the holes in the profiler's numbering. */
#include "kineto.h"

#define LEAST_ROWS 100
#define SAMPLES 64

/* A thread's events are numbered in a row, so their numbers span no more than a whole trace has. */
#define EVENT_SPREAD 4
/* The calls that Kineto does not list, such as cudaGetDevice, use up ids too. */
#define CALL_SPREAD 40

/* The distance between the least and the greatest of some rows' numbers, from a sample. */
static double
measure_spread (const KinetoTrace *trace, const KinetoRows *rows, const char *key)
{
  gint64 least = G_MAXINT64, most = G_MININT64, number = 0;

  for (gsize i = 0; rows->len >= LEAST_ROWS && i < SAMPLES; i++) {
    if (!kineto_get_number (trace, kineto_row (rows, i * rows->len / SAMPLES), key, &number))
      return 0;
    least = MIN (least, number);
    most = MAX (most, number);
  }
  return least < most ? (double) most - (double) least : 0;
}

void
kineto_detect_thinning (const KinetoTrace *trace)
{
  if (trace->parts->len > 0 || measure_spread (trace, trace->calls, trace->correlation_key) <=
                                   (double) trace->calls->len * CALL_SPREAD)
    return;

  g_autoptr (KinetoRows) operators = g_new0 (KinetoRows, 1);
  guint32 n_events = profpipe_segment_get_n_events (trace->segment);
  guint32 thread = trace->tracks[kineto_row (trace->calls, trace->calls->len / 2)];

  for (guint32 row = 0; row < n_events; row++)
    if (trace->roles[row] == PROFPIPE_ROLE_OPERATOR && trace->tracks[row] == thread)
      kineto_rows_add (operators, row);
  if (measure_spread (trace, operators, "Ev Idx") <= (double) n_events * EVENT_SPREAD)
    return;
  profpipe_segment_set_attribute (trace->segment, "thinned", "true");
  profpipe_context_report_coded (trace->context, PROFPIPE_SEVERITY_GAP, "thinned", trace->path,
                                 "most events were taken out after the recording, as the holes in "
                                 "their numbers show; the totals are of those that remain");
}
