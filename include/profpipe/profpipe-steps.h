/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-links.h>

G_BEGIN_DECLS

/**
 * ProfpipeSteps:
 *
 * The training steps, in order.
 *
 * A step has a host range, in which its work was launched, and a window, in which that work ran.
 */
#define PROFPIPE_TYPE_STEPS (profpipe_steps_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeSteps, profpipe_steps, PROFPIPE, STEPS, GObject)

/**
 * profpipe_steps_new:
 *
 * Makes an empty list of steps.
 *
 * Returns: (transfer full): the list
 */
PROFPIPE_API ProfpipeSteps *profpipe_steps_new (void);

/**
 * profpipe_steps_add:
 * @self: a list of steps
 * @id: the number that the framework gave the step
 * @host_start: the start of its host range; not before that of the previous step
 * @host_end: the end of that range
 * @start: the start of its window; raised to that of the previous step if it is earlier
 * @end: the end of that window
 *
 * Appends a step.
 */
PROFPIPE_API void profpipe_steps_add (ProfpipeSteps *self, gint64 id, gint64 host_start,
                                      gint64 host_end, gint64 start, gint64 end);

/**
 * profpipe_steps_get_length:
 * @self: a list of steps
 *
 * Counts the steps.
 *
 * Returns: their number
 */
PROFPIPE_API guint32 profpipe_steps_get_length (ProfpipeSteps *self);

/**
 * profpipe_steps_get:
 * @self: a list of steps
 * @position: a step's place, from 0
 * @host_start: (out) (optional): the start of its host range
 * @host_end: (out) (optional): the end of that range
 * @start: (out) (optional): the start of its window
 * @end: (out) (optional): the end of that window
 *
 * Gets one step.
 *
 * Returns: its id
 */
PROFPIPE_API gint64 profpipe_steps_get (ProfpipeSteps *self, guint32 position, gint64 *host_start,
                                        gint64 *host_end, gint64 *start, gint64 *end);

/**
 * profpipe_steps_find:
 * @self: a list of steps
 * @time: a moment
 *
 * Finds the window that contains a moment, both ends included; where two touch, the later.
 *
 * Returns: the step's place, or [const@Profpipe.NONE]
 */
PROFPIPE_API guint32 profpipe_steps_find (ProfpipeSteps *self, gint64 time);

/**
 * profpipe_steps_find_on_host:
 * @self: a list of steps
 * @time: a moment
 *
 * Finds the host range that contains a moment, both ends included; where two touch, the later.
 *
 * Returns: the step's place, or [const@Profpipe.NONE]
 */
PROFPIPE_API guint32 profpipe_steps_find_on_host (ProfpipeSteps *self, gint64 time);

/**
 * profpipe_steps_new_for_work:
 * @marked: steps, of which the ids and host ranges are taken
 * @issued: links to device work
 *
 * Makes windows that follow the device. Each opens with the first work that its step issued, and
 * closes with the last or with the host range. A step that issued nothing is its host range.
 *
 * Returns: (transfer full): the steps
 */
PROFPIPE_API ProfpipeSteps *profpipe_steps_new_for_work (ProfpipeSteps *marked,
                                                         ProfpipeLinks *issued);

G_END_DECLS
