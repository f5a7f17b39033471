/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-context.h>
#include <profpipe/profpipe-event.h>
#include <profpipe/profpipe-intervals.h>

G_BEGIN_DECLS

/**
 * PROFPIPE_PRODUCT_BREAKDOWN:
 *
 * The product that holds a [class@Profpipe.Devices].
 */
#define PROFPIPE_PRODUCT_BREAKDOWN "breakdown"

/**
 * ProfpipeDevice:
 *
 * One device of one rank and node: its work, when it was busy, and its steps. It never changes.
 */
#define PROFPIPE_TYPE_DEVICE (profpipe_device_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeDevice, profpipe_device, PROFPIPE, DEVICE, GObject)

/**
 * ProfpipeActivity:
 * @PROFPIPE_ACTIVITY_COMPUTE: a compute kernel runs
 * @PROFPIPE_ACTIVITY_COMMUNICATION: a collective runs
 * @PROFPIPE_ACTIVITY_EXPOSED: a collective runs, and nothing computes
 * @PROFPIPE_ACTIVITY_RUNNING: compute or communication
 * @PROFPIPE_ACTIVITY_BUSY: those or a copy
 * @PROFPIPE_ACTIVITY_DOUBTFUL: a stray may have run, so idle time there proves nothing
 * @PROFPIPE_ACTIVITY_UNRECORDED: the pauses of which the capture has lost a part; they are neither
 *   busy nor idle
 *
 * The sets of moments that a device has.
 */
typedef enum {
  PROFPIPE_ACTIVITY_COMPUTE,
  PROFPIPE_ACTIVITY_COMMUNICATION,
  PROFPIPE_ACTIVITY_EXPOSED,
  PROFPIPE_ACTIVITY_RUNNING,
  PROFPIPE_ACTIVITY_BUSY,
  PROFPIPE_ACTIVITY_DOUBTFUL,
  PROFPIPE_ACTIVITY_UNRECORDED,
} ProfpipeActivity;

/**
 * profpipe_device_get_number:
 * @self: a device
 *
 * Gets the number that the device has on its node.
 *
 * Returns: the number
 */
PROFPIPE_API int profpipe_device_get_number (ProfpipeDevice *self);

/**
 * profpipe_device_get_rank:
 * @self: a device
 *
 * Gets the rank that drives the device.
 *
 * Returns: the rank, or -1
 */
PROFPIPE_API int profpipe_device_get_rank (ProfpipeDevice *self);

/**
 * profpipe_device_get_node:
 * @self: a device
 *
 * Gets the device's machine.
 *
 * Returns: its name; empty if unknown
 */
PROFPIPE_API const char *profpipe_device_get_node (ProfpipeDevice *self);

/**
 * profpipe_device_get_fact:
 * @self: a device
 * @fact: which fact
 *
 * Gets what any source told of the device.
 *
 * Returns: (nullable): the fact
 */
PROFPIPE_API const char *profpipe_device_get_fact (ProfpipeDevice *self, ProfpipeDeviceFact fact);

/**
 * profpipe_device_get_span:
 * @self: a device
 * @start: (out): the start of its first work
 * @end: (out): the end of its last
 *
 * Tells when the device worked.
 */
PROFPIPE_API void profpipe_device_get_span (ProfpipeDevice *self, gint64 *start, gint64 *end);

/**
 * profpipe_device_count_kernels:
 * @self: a device
 * @launchless: (out) (optional): how many have neither a launch nor an operator
 *
 * Counts compute kernels and collectives, strays included.
 *
 * Returns: their number
 */
PROFPIPE_API gint64 profpipe_device_count_kernels (ProfpipeDevice *self, gint64 *launchless);

/**
 * profpipe_device_get_intervals:
 * @self: a device
 * @activity: which moments
 *
 * Tells when the device did something.
 *
 * Returns: (transfer none): the moments
 */
PROFPIPE_API ProfpipeIntervals *profpipe_device_get_intervals (ProfpipeDevice *self,
                                                               ProfpipeActivity activity);

/**
 * profpipe_device_get_steps:
 * @self: a device
 *
 * Gets the steps of the process that drives the device. Their windows hold the time of their host
 * ranges, and never overlap.
 *
 * Returns: (transfer none): the steps
 */
PROFPIPE_API ProfpipeSteps *profpipe_device_get_steps (ProfpipeDevice *self);

/**
 * profpipe_device_get_recorded_steps:
 * @self: a device
 *
 * Gets the same steps with the windows that their source gave them.
 *
 * Returns: (transfer none): the steps
 */
PROFPIPE_API ProfpipeSteps *profpipe_device_get_recorded_steps (ProfpipeDevice *self);

/**
 * profpipe_device_has_track:
 * @self: a device
 * @segment: a segment of the timeline
 * @track: a track's number
 *
 * Tells whether a track is the device's own, or a host thread that may bear on it. A thread of
 * another rank or node does not, nor one of a process that launches only on other devices.
 *
 * Returns: whether it is
 */
PROFPIPE_API gboolean profpipe_device_has_track (ProfpipeDevice *self, ProfpipeSegment *segment,
                                                 guint32 track);

/**
 * profpipe_device_walk:
 * @self: a device
 *
 * Visits the device's kernels, collectives and copies by start, without strays.
 *
 * Returns: (transfer full): a walk that stands before the first
 */
PROFPIPE_API ProfpipeWalk *profpipe_device_walk (ProfpipeDevice *self);

#ifndef __GI_SCANNER__
/* The same work as an array, which is never empty. */
PROFPIPE_API const ProfpipeEvent *profpipe_device_peek_work (ProfpipeDevice *self, gsize *n_events);
#endif

/**
 * ProfpipeDevices:
 *
 * Each device of each rank and node that did any work.
 */
#define PROFPIPE_TYPE_DEVICES (profpipe_devices_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeDevices, profpipe_devices, PROFPIPE, DEVICES, GObject)

/**
 * profpipe_devices_new:
 * @timeline: a timeline
 *
 * Sorts a timeline's work by device. A stage takes the product `breakdown` instead.
 *
 * Returns: (transfer full): the devices
 */
PROFPIPE_API ProfpipeDevices *profpipe_devices_new (ProfpipeTimeline *timeline);

/**
 * profpipe_context_get_devices:
 * @self: the context of a stage that needs or wants `breakdown`
 *
 * Gets that product.
 *
 * Returns: (transfer none) (nullable): the devices
 */
PROFPIPE_API ProfpipeDevices *profpipe_context_get_devices (ProfpipeContext *self);

/**
 * profpipe_devices_get_timeline:
 * @self: the devices
 *
 * Gets the timeline that holds their work.
 *
 * Returns: (transfer none): the timeline
 */
PROFPIPE_API ProfpipeTimeline *profpipe_devices_get_timeline (ProfpipeDevices *self);

/**
 * profpipe_devices_list:
 * @self: the devices
 *
 * Lists them by rank, node and number.
 *
 * Returns: (element-type ProfpipeDevice) (transfer none): the list
 */
PROFPIPE_API GPtrArray *profpipe_devices_list (ProfpipeDevices *self);

/**
 * profpipe_devices_get_busiest:
 * @self: the devices
 *
 * Finds the one that was busy for longest.
 *
 * Returns: (transfer none) (nullable): the device
 */
PROFPIPE_API ProfpipeDevice *profpipe_devices_get_busiest (ProfpipeDevices *self);

/**
 * profpipe_devices_get_steps:
 * @self: the devices
 *
 * Lists each step once, with the window that it has on the busiest device if it ran there.
 *
 * Returns: (transfer none): the steps
 */
PROFPIPE_API ProfpipeSteps *profpipe_devices_get_steps (ProfpipeDevices *self);

G_END_DECLS
