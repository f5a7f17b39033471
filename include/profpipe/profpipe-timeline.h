/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-links.h>
#include <profpipe/profpipe-overlay.h>
#include <profpipe/profpipe-steps.h>

G_BEGIN_DECLS

/**
 * ProfpipeTimeline:
 *
 * A view of all segments in pipeline order, with their links, overlays and steps.
 *
 * [method@Profpipe.Context.get_timeline] makes one. If only some steps were asked for, it holds
 * only their events.
 */
#define PROFPIPE_TYPE_TIMELINE (profpipe_timeline_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeTimeline, profpipe_timeline, PROFPIPE, TIMELINE, GObject)

/**
 * profpipe_timeline_get_segments:
 * @self: a timeline
 *
 * Lists the segments.
 *
 * Returns: (element-type ProfpipeSegment) (transfer none): the segments
 */
PROFPIPE_API GPtrArray *profpipe_timeline_get_segments (ProfpipeTimeline *self);

/**
 * profpipe_timeline_find_segment:
 * @self: a timeline
 * @name: a source's name
 *
 * Finds the first segment of a name.
 *
 * Returns: (nullable) (transfer none): the segment
 */
PROFPIPE_API ProfpipeSegment *profpipe_timeline_find_segment (ProfpipeTimeline *self,
                                                              const char *name);

/**
 * profpipe_timeline_get_links:
 * @self: a timeline
 *
 * Lists the sets of links between the segments.
 *
 * Returns: (element-type ProfpipeLinks) (transfer none): the sets
 */
PROFPIPE_API GPtrArray *profpipe_timeline_get_links (ProfpipeTimeline *self);

/**
 * profpipe_timeline_find_source:
 * @self: a timeline
 * @kind: the kind of link to follow
 * @segment: one of the timeline's segments
 * @row: an event of it
 * @from: (out) (optional) (transfer none): the segment of the source
 * @time: (out) (optional): when the source issued the event
 *
 * Follows a link backwards, in constant time: from a kernel to its launch call or its operator.
 *
 * Returns: the source's row, or [const@Profpipe.NONE]
 */
PROFPIPE_API guint32 profpipe_timeline_find_source (ProfpipeTimeline *self, ProfpipeLinkKind kind,
                                                    ProfpipeSegment *segment, guint32 row,
                                                    ProfpipeSegment **from, gint64 *time);

/**
 * profpipe_timeline_get_overlays:
 * @self: a timeline
 * @segment: one of its segments
 *
 * Lists the overlays on a segment.
 *
 * Returns: (element-type ProfpipeOverlay) (transfer none): the overlays
 */
PROFPIPE_API GPtrArray *profpipe_timeline_get_overlays (ProfpipeTimeline *self,
                                                        ProfpipeSegment *segment);

/**
 * profpipe_timeline_get_steps:
 * @self: a timeline
 *
 * Gets the steps: those that a parser gave, or else one for each slice of %PROFPIPE_ROLE_STEP.
 * The window of such a step starts with its host range, or at the end of the previous window if
 * that is later. It ends with the host range, or with the last device work launched in it.
 *
 * Returns: (transfer none): the steps; there may be none
 */
PROFPIPE_API ProfpipeSteps *profpipe_timeline_get_steps (ProfpipeTimeline *self);

G_END_DECLS
