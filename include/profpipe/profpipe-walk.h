/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-timeline.h>

G_BEGIN_DECLS

/**
 * ProfpipeWalkFlags:
 * @PROFPIPE_WALK_SLICES: the slices whose times can be true
 * @PROFPIPE_WALK_STRAYS: strays as well
 * @PROFPIPE_WALK_INSTANTS: instants as well
 *
 * Which events a walk visits.
 */
typedef enum /*< flags >*/ {
  PROFPIPE_WALK_SLICES = 0,
  PROFPIPE_WALK_STRAYS = 1 << 0,
  PROFPIPE_WALK_INSTANTS = 1 << 1,
} ProfpipeWalkFlags;

/**
 * ProfpipeWalk:
 *
 * Visits the events of some roles, segment by segment and in the order of their rows.
 *
 * C has a faster form, `ProfpipeEvent` in `profpipe-event.h`.
 */
#define PROFPIPE_TYPE_WALK (profpipe_walk_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeWalk, profpipe_walk, PROFPIPE, WALK, GObject)

/**
 * profpipe_walk_new:
 * @timeline: a timeline
 * @roles: a set of roles, with bit N for role N
 * @flags: which events to visit
 *
 * Makes a walk that stands before the first event.
 *
 * Returns: (transfer full): the walk
 */
PROFPIPE_API ProfpipeWalk *profpipe_walk_new (ProfpipeTimeline *timeline, guint32 roles,
                                              ProfpipeWalkFlags flags);

/**
 * profpipe_walk_next:
 * @self: a walk
 *
 * Moves to the next event.
 *
 * Returns: whether there is one
 */
PROFPIPE_API gboolean profpipe_walk_next (ProfpipeWalk *self);

/**
 * profpipe_walk_get_row:
 * @self: a walk that stands on an event
 * @segment: (out) (optional) (transfer none): the event's segment
 *
 * Tells where the event lies, for all else that a segment knows of it.
 *
 * Returns: its row
 */
PROFPIPE_API guint32 profpipe_walk_get_row (ProfpipeWalk *self, ProfpipeSegment **segment);

/**
 * profpipe_walk_get_name:
 * @self: a walk that stands on an event
 *
 * Gets the event's name.
 *
 * Returns: the name
 */
PROFPIPE_API const char *profpipe_walk_get_name (ProfpipeWalk *self);

/**
 * profpipe_walk_get_role:
 * @self: a walk that stands on an event
 *
 * Gets the event's role.
 *
 * Returns: the role
 */
PROFPIPE_API ProfpipeRole profpipe_walk_get_role (ProfpipeWalk *self);

/**
 * profpipe_walk_get_start:
 * @self: a walk that stands on an event
 *
 * Gets the event's start.
 *
 * Returns: nanoseconds
 */
PROFPIPE_API gint64 profpipe_walk_get_start (ProfpipeWalk *self);

/**
 * profpipe_walk_get_duration:
 * @self: a walk that stands on an event
 *
 * Gets the event's duration.
 *
 * Returns: nanoseconds
 */
PROFPIPE_API gint64 profpipe_walk_get_duration (ProfpipeWalk *self);

/**
 * profpipe_walk_get_device:
 * @self: a walk that stands on an event
 *
 * Tells where the event ran.
 *
 * Returns: the device's number, or -1 for the host
 */
PROFPIPE_API int profpipe_walk_get_device (ProfpipeWalk *self);

/**
 * profpipe_walk_find_text:
 * @self: a walk that stands on an event
 * @field: a field that holds a text
 *
 * Gets a text field of the event, or else of its operator.
 *
 * Returns: (nullable): the text
 */
PROFPIPE_API const char *profpipe_walk_find_text (ProfpipeWalk *self, ProfpipeField field);

/**
 * profpipe_walk_find_operator:
 * @self: a walk that stands on an event
 *
 * Finds the operator that caused device work, back through the threads that passed it on.
 *
 * Returns: (transfer full) (nullable): a walk that stands on the operator, and has no next event
 */
PROFPIPE_API ProfpipeWalk *profpipe_walk_find_operator (ProfpipeWalk *self);

G_END_DECLS
