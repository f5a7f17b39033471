/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-segment.h>

G_BEGIN_DECLS

/**
 * ProfpipeJoin:
 *
 * Finds the host event that has the same id as some device work: its launch call, or its operator.
 *
 * An id holds only within one rank and node; see [method@Profpipe.Segment.set_process_origin]. Work
 * whose rank and node have no host event at all is joined to those of unknown origin.
 * [ctor@Profpipe.Links.new_launches] is the short way for ids that are fields.
 */
#define PROFPIPE_TYPE_JOIN (profpipe_join_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeJoin, profpipe_join, PROFPIPE, JOIN, GObject)

/**
 * profpipe_join_new:
 * @segment: a segment
 *
 * Makes an empty join. The segment may gain events until the first search, and by then its
 * processes must have their origins.
 *
 * Returns: (transfer full): the join
 */
PROFPIPE_API ProfpipeJoin *profpipe_join_new (ProfpipeSegment *segment);

/**
 * profpipe_join_add:
 * @self: a join that was not searched yet
 * @row: a host event
 * @scope: what else bounds the id, such as the process that counted it; or 0
 * @id: the id
 *
 * Adds an event that may be found, in any order.
 */
PROFPIPE_API void profpipe_join_add (ProfpipeJoin *self, guint32 row, gint64 scope, gint64 id);

/**
 * profpipe_join_find:
 * @self: a join
 * @row: the work
 * @scope: as for the host event
 * @id: the id
 *
 * Finds the last event of an id that starts by the work's start. Clocks drift, so failing that, it
 * finds the first.
 *
 * Returns: its row, or [const@Profpipe.NONE]
 */
PROFPIPE_API guint32 profpipe_join_find (ProfpipeJoin *self, guint32 row, gint64 scope, gint64 id);

G_END_DECLS
