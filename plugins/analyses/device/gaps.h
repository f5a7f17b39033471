/* SPDX-License-Identifier: Apache-2.0 */
/* The pauses of a device, each split at the launch of the work that ends it. */
#pragma once

#include "analysis.h"

/* Under this, a gap before work that was launched in time is the device's own overhead. */
#define KERNEL_GAP (30 * MICROSECOND)
/* A gap too long for the launch of any one operator. */
#define STALL (2 * MILLISECOND)

/* Its times are on the device's clock. */
typedef struct {
  Span span;
  Span call;    /* that launched it; without one, the moment at which its operator did */
  gint64 split; /* within the span: from here on the device could have had the work */
  guint32 next; /* the place of that work */
  guint launched : 1;
  guint call_waits : 1; /* the call is one that waits for the device */
  guint call_loads : 1; /* it is the launch of one kernel, and so long that it may load its code */
  guint doubtful : 1;   /* a stray may have run in it */
  guint first_run : 1;  /* of that kernel; known only where there are stalls */
  guint once : 1;       /* the host's part does not recur */
} Gap;

typedef struct {
  Gap *all; /* in order; the first is the time in the first step before any work, or empty */
  gsize length;
  gint64 skew; /* what to add to the device's clock to get the host's */
} Gaps;

Gaps gaps_find (const Analysis *analysis);
void gaps_clear (Gaps *self);

/* The part before the launch. */
static inline gint64
gap_get_early (const Gap *gap)
{
  return gap->split - gap->span.start;
}

/* How far the clocks are apart, which it also tells in `health`. The gaps' launches are still on
 * the host's clock. */
gint64 clocks_compare (const Analysis *analysis, const Gaps *gaps);

/* Sets `first_run` and `once`. */
void warm_up_mark (const Analysis *analysis, Gaps *gaps);

/* Whether what the host did in some intervals comes back through the run. */
gboolean warm_up_recurs (const Analysis *analysis, ProfpipeIntervals *times);

/* Splits the gaps between kernels as HolisticTraceAnalysis does. */
void gaps_describe_by_launch (const Analysis *analysis, JsonObject *object);
