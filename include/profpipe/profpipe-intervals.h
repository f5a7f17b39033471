/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <glib-object.h>
#include <profpipe/profpipe-version.h>

G_BEGIN_DECLS

/**
 * ProfpipeIntervals:
 *
 * A set of moments: the union of any number of intervals.
 *
 * The first read after an addition sorts and merges them, so read once before sharing a set
 * between threads.
 */
#define PROFPIPE_TYPE_INTERVALS (profpipe_intervals_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeIntervals, profpipe_intervals, PROFPIPE, INTERVALS, GObject)

/**
 * ProfpipeSetOperation:
 * @PROFPIPE_SET_UNION: the moments of either set
 * @PROFPIPE_SET_INTERSECTION: the moments of both
 * @PROFPIPE_SET_DIFFERENCE: the moments of the first that the second lacks
 *
 * A way to combine two sets.
 */
typedef enum {
  PROFPIPE_SET_UNION,
  PROFPIPE_SET_INTERSECTION,
  PROFPIPE_SET_DIFFERENCE,
} ProfpipeSetOperation;

/**
 * profpipe_intervals_new:
 *
 * Makes an empty set.
 *
 * Returns: (transfer full): the set
 */
PROFPIPE_API ProfpipeIntervals *profpipe_intervals_new (void);

/**
 * profpipe_intervals_add:
 * @self: a set
 * @start: the first moment
 * @end: the moment after the last
 *
 * Adds an interval, in any order. An empty one adds nothing.
 */
PROFPIPE_API void profpipe_intervals_add (ProfpipeIntervals *self, gint64 start, gint64 end);

/**
 * profpipe_intervals_combine:
 * @self: a set
 * @operation: how to combine
 * @other: another set
 *
 * Combines two sets into a third.
 *
 * Returns: (transfer full): the new set
 */
PROFPIPE_API ProfpipeIntervals *profpipe_intervals_combine (ProfpipeIntervals *self,
                                                            ProfpipeSetOperation operation,
                                                            ProfpipeIntervals *other);

/**
 * profpipe_intervals_measure:
 * @self: a set
 * @from: the start of a window, or `G_MININT64`
 * @to: its end, or `G_MAXINT64`
 *
 * Measures the part of the set that lies in a window, in logarithmic time.
 *
 * Returns: its length
 */
PROFPIPE_API gint64 profpipe_intervals_measure (ProfpipeIntervals *self, gint64 from, gint64 to);

/**
 * profpipe_intervals_get_bounds:
 * @self: a set
 * @n_bounds: (out): twice the number of intervals
 *
 * Lists the set as disjoint intervals in rising order.
 *
 * Returns: (array length=n_bounds) (transfer none): a start and an end for each
 */
PROFPIPE_API const gint64 *profpipe_intervals_get_bounds (ProfpipeIntervals *self, gsize *n_bounds);

G_END_DECLS
