/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-segment.h>

G_BEGIN_DECLS

/**
 * ProfpipeLayout:
 *
 * Deals the slices of a track into rows in which they can be drawn.
 */
#define PROFPIPE_TYPE_LAYOUT (profpipe_layout_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeLayout, profpipe_layout, PROFPIPE, LAYOUT, GObject)

/**
 * profpipe_layout_new:
 * @most_rows: how many rows there may be
 * @nesting_rows: in how many of the first a slice may lie inside another; keep it small
 * @most_depth: how many slices may be open at once in such a row
 *
 * Makes an empty layout. In all other rows, no two slices overlap.
 *
 * Returns: (transfer full): the layout
 */
PROFPIPE_API ProfpipeLayout *profpipe_layout_new (guint32 most_rows, guint32 nesting_rows,
                                                  guint32 most_depth);

/**
 * profpipe_layout_place:
 * @self: a layout
 * @start: not before that of the last slice; of slices that start together, give the longest first,
 *   as [method@Profpipe.Index.get_rows] does
 * @end: the slice's end
 *
 * Puts a slice into the first row that has room.
 *
 * Returns: the row, from 0, or [const@Profpipe.NONE] if none has
 */
PROFPIPE_API guint32 profpipe_layout_place (ProfpipeLayout *self, gint64 start, gint64 end);

G_END_DECLS
