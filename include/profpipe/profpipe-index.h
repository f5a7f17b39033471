/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-segment.h>

G_BEGIN_DECLS

/**
 * ProfpipeIndex:
 *
 * Some events of a segment, ordered by track and time, for finding what ran at a moment.
 */
#define PROFPIPE_TYPE_INDEX (profpipe_index_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeIndex, profpipe_index, PROFPIPE, INDEX, GObject)

/**
 * profpipe_index_new:
 * @segment: a segment that gains no more events
 * @rows: (array length=n_rows): the events to take
 * @n_rows: their number
 *
 * Indexes the given events.
 *
 * Returns: (transfer full): the index
 */
PROFPIPE_API ProfpipeIndex *profpipe_index_new (ProfpipeSegment *segment, const guint32 *rows,
                                                gsize n_rows);

/**
 * profpipe_index_new_for_roles:
 * @segment: a segment that gains no more events
 * @roles: a set of roles, with bit N for role N
 *
 * Indexes the slices that have one of some roles.
 *
 * Returns: (transfer full): the index
 */
PROFPIPE_API ProfpipeIndex *profpipe_index_new_for_roles (ProfpipeSegment *segment, guint32 roles);

/**
 * profpipe_index_get_rows:
 * @self: an index
 * @track: a track's number
 * @from: the earliest start wanted
 * @n_rows: (out): the number of events
 *
 * Lists a track's events by start; of those that start together, the longest comes first.
 *
 * Returns: (array length=n_rows) (transfer none): their rows
 */
PROFPIPE_API const guint32 *profpipe_index_get_rows (ProfpipeIndex *self, guint32 track,
                                                     gint64 from, gsize *n_rows);

/**
 * profpipe_index_find_outermost:
 * @self: an index
 * @track: a track's number, or [const@Profpipe.NONE]
 * @time: a moment
 *
 * Finds the earliest-starting event that contains a moment, both ends included.
 *
 * Returns: its row, or [const@Profpipe.NONE]
 */
PROFPIPE_API guint32 profpipe_index_find_outermost (ProfpipeIndex *self, guint32 track,
                                                    gint64 time);

/**
 * profpipe_index_find_innermost:
 * @self: an index
 * @track: a track's number, or [const@Profpipe.NONE]
 * @time: a moment
 *
 * Finds the latest-starting event that contains a moment, both ends included.
 *
 * Returns: its row, or [const@Profpipe.NONE]
 */
PROFPIPE_API guint32 profpipe_index_find_innermost (ProfpipeIndex *self, guint32 track,
                                                    gint64 time);

/**
 * profpipe_sort_rows: (skip)
 * @rows: the numbers to sort
 * @n_rows: how many there are
 * @keys: a key for each number, such as a segment's starts
 *
 * Sorts by rising key. Equal keys keep their order, and nearly sorted rows cost little.
 */
PROFPIPE_API void profpipe_sort_rows (guint32 *rows, gsize n_rows, const gint64 *keys);

G_END_DECLS
