/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* Makes the view of segments, links, overlays and steps, given in pipeline order. Other objects
 * are passed over. */
ProfpipeTimeline *profpipe_timeline_new (GPtrArray *products);

/* Returns the products that narrow the timeline to steps `first` to `last`, counted from 1: none
 * if it is narrowed already. See profpipe_context_select_steps(). */
GPtrArray *profpipe_timeline_select_steps (ProfpipeTimeline *self, guint first, guint last,
                                           GError **error);

/* Whether profpipe_timeline_select_steps() or the sources themselves have narrowed every segment.
 */
gboolean profpipe_timeline_is_selected (ProfpipeTimeline *self);

/* Ends the changes to a product of one of the model's types; others are left alone. */
void profpipe_product_freeze (GObject *product);

/* When a row's work was launched: at the start of its operator, or else by its runtime call. */
gboolean profpipe_timeline_find_launch_time (ProfpipeTimeline *self, ProfpipeSegment *segment,
                                             guint32 row, gint64 *time);

/* Makes a step of each slice that has the role. */
ProfpipeSteps *profpipe_timeline_derive_steps (ProfpipeTimeline *self);

/* The time that a narrowed segment was narrowed to. */
gboolean profpipe_segment_get_selection (ProfpipeSegment *self, gint64 *start, gint64 *end);
