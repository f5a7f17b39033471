/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-links.h>

G_BEGIN_DECLS

/**
 * ProfpipeSteps:
 *
 * The steps of training or serving, in order.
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
 * profpipe_steps_get_batch:
 * @self: a list of steps
 * @position: a step's place, from 0
 * @requests: (out) (optional): how many requests it served; 0 if that is not known
 * @tokens: (out) (optional): how many tokens it computed; 0 if that is not known
 *
 * Tells what a serving step worked on. Only steps of one phase can be compared.
 *
 * Returns: (nullable): its phase, `prefill`, `decode` or `mixed`, as an interned string
 */
PROFPIPE_API const char *profpipe_steps_get_batch (ProfpipeSteps *self, guint32 position,
                                                   gint64 *requests, gint64 *tokens);

/**
 * profpipe_steps_are_inferred:
 * @self: a list of steps
 *
 * Tells whether the steps were inferred from what repeats, for want of markers.
 *
 * Returns: whether they were
 */
PROFPIPE_API gboolean profpipe_steps_are_inferred (ProfpipeSteps *self);

/**
 * profpipe_steps_get_basis:
 * @self: a list of steps
 *
 * Tells what the steps were found by.
 *
 * Returns: (nullable): a few words for the user; %NULL for the profiler's own steps
 */
PROFPIPE_API const char *profpipe_steps_get_basis (ProfpipeSteps *self);

/**
 * profpipe_steps_find_median:
 * @self: a list of steps
 * @phase: (nullable): a phase; %NULL for the one that takes most time, or for steps without any
 *
 * Finds the step whose window has the median length within a phase; of two, the shorter.
 *
 * Returns: the step's place, or [const@Profpipe.NONE]
 */
PROFPIPE_API guint32 profpipe_steps_find_median (ProfpipeSteps *self, const char *phase);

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

/**
 * ProfpipeStepMarks:
 *
 * The host ranges of steps that a parser found in a timeline, each in its process.
 *
 * Added to [const@Profpipe.PRODUCT_TIMELINE], they take the place of the source's own steps. The
 * library orders them, leaves out those within another, and finds their windows.
 */
#define PROFPIPE_TYPE_STEP_MARKS (profpipe_step_marks_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeStepMarks, profpipe_step_marks, PROFPIPE, STEP_MARKS, GObject)

/**
 * profpipe_step_marks_new:
 * @inferred: whether the ranges follow from what repeats, rather than from markers
 * @basis: (nullable): what they were found by, in a few words for the user
 *
 * Makes an empty set of ranges.
 *
 * Returns: (transfer full): the set
 */
PROFPIPE_API ProfpipeStepMarks *profpipe_step_marks_new (gboolean inferred, const char *basis);

/**
 * profpipe_step_marks_add:
 * @self: a set of ranges
 * @segment: a segment of the timeline
 * @track: a track of the process whose step it is; a device's makes the range its own window
 * @id: the step's number; -1 to count from 1 within the process
 * @start: the start of the range
 * @end: its end
 *
 * Adds a range.
 */
PROFPIPE_API void profpipe_step_marks_add (ProfpipeStepMarks *self, ProfpipeSegment *segment,
                                           guint32 track, gint64 id, gint64 start, gint64 end);

/**
 * profpipe_step_marks_set_batch:
 * @self: a set of ranges
 * @phase: (nullable): `prefill`, `decode` or `mixed`
 * @requests: how many requests the step served, or 0
 * @tokens: how many tokens it computed, or 0
 *
 * Tells what the step that was added last worked on.
 */
PROFPIPE_API void profpipe_step_marks_set_batch (ProfpipeStepMarks *self, const char *phase,
                                                 gint64 requests, gint64 tokens);

G_END_DECLS
