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
 * Gets the steps: one for each of the last [class@Profpipe.StepMarks] that a parser added, or else
 * the source's, without the empty stub that a profiler opens as it stops. The window of a step
 * starts with its host range, or at the end of the previous window if that is later. It ends with
 * the host range, or with the last device work launched in it.
 *
 * A step that several processes mark is listed once, with the times that it has in the first.
 *
 * Returns: (transfer none): the steps; there may be none
 */
PROFPIPE_API ProfpipeSteps *profpipe_timeline_get_steps (ProfpipeTimeline *self);

/**
 * profpipe_timeline_get_source_steps:
 * @self: a timeline
 *
 * Gets the steps as the profiler counted them, for its vendor's own files: those that a parser
 * gave, or else one for each slice of %PROFPIPE_ROLE_STEP.
 *
 * Returns: (transfer none): the steps; there may be none
 */
PROFPIPE_API ProfpipeSteps *profpipe_timeline_get_source_steps (ProfpipeTimeline *self);

/**
 * profpipe_timeline_get_track_steps:
 * @self: a timeline
 * @segment: one of its segments
 * @track: a track's number
 *
 * Gets the steps of the process that runs a track or launches its work. They differ from the
 * timeline's only where several processes mark steps.
 *
 * Returns: (transfer none): the steps
 */
PROFPIPE_API ProfpipeSteps *
profpipe_timeline_get_track_steps (ProfpipeTimeline *self, ProfpipeSegment *segment, guint32 track);

/**
 * profpipe_timeline_get_attribute:
 * @self: a timeline
 * @key: a fact's name
 *
 * Gets an attribute from the first segment that has it.
 *
 * Returns: (nullable): its value
 */
PROFPIPE_API const char *profpipe_timeline_get_attribute (ProfpipeTimeline *self, const char *key);

/**
 * ProfpipeStray:
 * @PROFPIPE_STRAY_NONE: nothing speaks against the event's times
 * @PROFPIPE_STRAY_LOST: its recorder wrote zeros for times that it had lost
 * @PROFPIPE_STRAY_EARLY: work that starts long before its launch and before all other work
 * @PROFPIPE_STRAY_OVERRUN: work that lasts far too long while its own queue goes on
 * @PROFPIPE_STRAY_LATE: work that starts hours after its launch and after all other work
 *
 * Why an event's times cannot be true. Such a stray makes no span, step or finding.
 */
typedef enum {
  PROFPIPE_STRAY_NONE,
  PROFPIPE_STRAY_LOST,
  PROFPIPE_STRAY_EARLY,
  PROFPIPE_STRAY_OVERRUN,
  PROFPIPE_STRAY_LATE,
} ProfpipeStray;

/**
 * profpipe_timeline_has_strays:
 * @self: a timeline
 * @segment: one of its segments
 *
 * Spares a loop over many events from asking [method@Profpipe.Timeline.get_stray] of each.
 *
 * Returns: %FALSE if no event of @segment is a stray
 */
PROFPIPE_API gboolean profpipe_timeline_has_strays (ProfpipeTimeline *self,
                                                    ProfpipeSegment *segment);

/**
 * profpipe_timeline_get_stray:
 * @self: a timeline
 * @segment: one of its segments
 * @row: an event of it
 *
 * Judges an event's times by those of the whole timeline.
 *
 * Returns: what is wrong with them
 */
PROFPIPE_API ProfpipeStray profpipe_timeline_get_stray (ProfpipeTimeline *self,
                                                        ProfpipeSegment *segment, guint32 row);

/**
 * profpipe_is_unstamped:
 * @start: a task's start, as recorded
 * @duration: its duration
 *
 * Tells whether a recorder left both times out. It is for sources, which have no timeline yet.
 *
 * Returns: whether it did
 */
PROFPIPE_API gboolean profpipe_is_unstamped (gint64 start, gint64 duration);

G_END_DECLS
