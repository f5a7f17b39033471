/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-segment.h>

G_BEGIN_DECLS

/* The processes and tracks of a segment. Both are numbered from 0 in the order of their making. */

/**
 * profpipe_segment_add_process:
 * @self: a segment
 * @id: the process id; an integer of any size, or other text
 * @name: (nullable): the name that a viewer shows
 *
 * Finds or makes a group of tracks.
 *
 * Returns: its number
 */
PROFPIPE_API guint32 profpipe_segment_add_process (ProfpipeSegment *self, const char *id,
                                                   const char *name);

/**
 * profpipe_segment_describe_process:
 * @self: a segment
 * @process: a process's number
 * @label: (nullable): a further word for a viewer to show
 * @order: its place among the processes, or -1
 *
 * Sets how a viewer shows a process.
 */
PROFPIPE_API void profpipe_segment_describe_process (ProfpipeSegment *self, guint32 process,
                                                     const char *label, gint64 order);

/**
 * profpipe_segment_get_n_processes:
 * @self: a segment
 *
 * Counts the processes.
 *
 * Returns: their number
 */
PROFPIPE_API guint32 profpipe_segment_get_n_processes (ProfpipeSegment *self);

/**
 * profpipe_segment_get_process:
 * @self: a segment
 * @process: a process's number
 * @id: (out) (optional) (transfer none): its id
 * @label: (out) (optional) (transfer none): its label; may be empty
 * @order: (out) (optional): its place, or -1
 *
 * Describes a process.
 *
 * Returns: its name; may be empty
 */
PROFPIPE_API const char *profpipe_segment_get_process (ProfpipeSegment *self, guint32 process,
                                                       const char **id, const char **label,
                                                       gint64 *order);

/**
 * profpipe_segment_add_track:
 * @self: a segment
 * @process: a process's number
 * @id: the id of the thread or stream; an integer of any size, or other text
 * @name: (nullable): the name that a viewer shows
 *
 * Finds or makes a track. A new track is on the host.
 *
 * Returns: its number
 */
PROFPIPE_API guint32 profpipe_segment_add_track (ProfpipeSegment *self, guint32 process,
                                                 const char *id, const char *name);

/**
 * profpipe_segment_set_track_device:
 * @self: a segment
 * @track: a track's number
 * @device: the device's number, or -1 for the host
 *
 * Says where a track's events ran.
 */
PROFPIPE_API void profpipe_segment_set_track_device (ProfpipeSegment *self, guint32 track,
                                                     int device);

/**
 * profpipe_segment_get_n_tracks:
 * @self: a segment
 *
 * Counts the tracks.
 *
 * Returns: their number
 */
PROFPIPE_API guint32 profpipe_segment_get_n_tracks (ProfpipeSegment *self);

/**
 * profpipe_segment_get_track:
 * @self: a segment
 * @track: a track's number
 * @id: (out) (optional) (transfer none): its id
 * @process: (out) (optional): the number of its process
 *
 * Describes a track.
 *
 * Returns: its name; may be empty
 */
PROFPIPE_API const char *profpipe_segment_get_track (ProfpipeSegment *self, guint32 track,
                                                     const char **id, guint32 *process);

/**
 * profpipe_segment_get_track_device:
 * @self: a segment
 * @track: a track's number
 *
 * Tells where a track's events ran.
 *
 * Returns: the device's number, or -1 for the host
 */
PROFPIPE_API int profpipe_segment_get_track_device (ProfpipeSegment *self, guint32 track);

/**
 * profpipe_segment_set_track_order:
 * @self: a segment
 * @track: a track's number
 * @order: its place among the tracks of its process, or -1 to leave that to the viewer
 *
 * Sets where a viewer shows a track.
 */
PROFPIPE_API void profpipe_segment_set_track_order (ProfpipeSegment *self, guint32 track,
                                                    gint64 order);

/**
 * profpipe_segment_get_track_order:
 * @self: a segment
 * @track: a track's number
 *
 * Tells where a viewer shows a track.
 *
 * Returns: its place, or -1
 */
PROFPIPE_API gint64 profpipe_segment_get_track_order (ProfpipeSegment *self, guint32 track);

/**
 * profpipe_segment_is_track_hidden:
 * @self: a segment
 * @track: a track's number
 *
 * Tells whether a track lies in the process that the attribute `hidden-process` names. Analyses
 * read such a track, but a timeline for people leaves it out.
 *
 * Returns: whether it is hidden
 */
PROFPIPE_API gboolean profpipe_segment_is_track_hidden (ProfpipeSegment *self, guint32 track);

/**
 * profpipe_segment_set_process_origin:
 * @self: a segment
 * @process: a process's number
 * @rank: its place in the job, or -1
 * @node: (nullable): its machine
 *
 * Says where a process and its tracks come from, in a segment that holds several ranks or machines.
 * Devices of one number stay apart if their rank or node differs, and no launch is joined across
 * them. What is not given here is taken from the attributes `rank` and `node`.
 */
PROFPIPE_API void profpipe_segment_set_process_origin (ProfpipeSegment *self, guint32 process,
                                                       int rank, const char *node);

/**
 * profpipe_segment_get_track_origin:
 * @self: a segment
 * @track: a track's number
 * @node: (out) (optional) (transfer none): its machine; empty if unknown
 *
 * Tells where a track comes from.
 *
 * Returns: its rank, or -1
 */
PROFPIPE_API int profpipe_segment_get_track_origin (ProfpipeSegment *self, guint32 track,
                                                    const char **node);

/**
 * profpipe_segment_set_track_queue:
 * @self: a segment
 * @track: a track's number
 * @queue: the number of the queue's first track
 *
 * Says that a track is a further lane of a queue whose work overlaps.
 */
PROFPIPE_API void profpipe_segment_set_track_queue (ProfpipeSegment *self, guint32 track,
                                                    guint32 queue);

/**
 * profpipe_segment_move_event:
 * @self: a segment
 * @row: an event that was not loaded from a trace
 * @track: a track's number
 *
 * Puts an event on another track.
 */
PROFPIPE_API void profpipe_segment_move_event (ProfpipeSegment *self, guint32 row, guint32 track);

G_END_DECLS
