/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-context.h>
#include <profpipe/profpipe-input.h>
#include <profpipe/profpipe-segment.h>

G_BEGIN_DECLS

/**
 * profpipe_segment_load_trace:
 * @self: a segment
 * @input: a Chrome trace, opened as text: an array of events, or an object with `traceEvents`
 * @header: (out) (optional) (transfer full): the object's other members, as a JSON object
 * @error: the cause of a failure
 *
 * Appends the events of a trace, in the file's order. They keep their text, and all but counters
 * have the role %PROFPIPE_ROLE_OTHER.
 *
 * Metadata names the processes and tracks, and a repeat of it is dropped. A `B` event becomes a
 * slice that lasts to its `E`. Each end of a flow is named for its category, and has a
 * %PROFPIPE_FIELD_CORRELATION that is equal exactly where the ids are.
 *
 * Every whole event of a cut or damaged file is kept, and the loss is reported as damage.
 *
 * Returns: whether the file is a trace at all
 */
PROFPIPE_API gboolean profpipe_segment_load_trace (ProfpipeSegment *self, ProfpipeInput *input,
                                                   char **header, GError **error);

/**
 * profpipe_segment_find_rare_text: (skip)
 * @self: a segment
 * @row: an event
 * @key: the name of an argument, in plain ASCII
 * @length: (out): the length of its value
 *
 * Does as profpipe_segment_find_argument(), for a string that most events lack or have empty. It
 * passes over those several times as fast.
 *
 * Returns: (nullable): the value with its quotes, unless it is empty or no string
 */
PROFPIPE_API const char *profpipe_segment_find_rare_text (ProfpipeSegment *self, guint32 row,
                                                          const char *key, gsize *length);

/**
 * profpipe_context_load_trace:
 * @self: a context
 * @segment: the segment to append to
 * @path: (type filename): a Chrome trace, named as for [method@Profpipe.Context.open_input]
 * @header: (out) (optional) (transfer full): the object's other members, as a JSON object
 * @error: the cause of a failure
 *
 * Opens a file and does as [method@Profpipe.Segment.load_trace], and is the better way for a large
 * one. It fails at once if the disks have no room for the run. A gzipped trace is scanned while it
 * is inflated, and needs no unpacked copy as long as stages only ask for single arguments, with
 * profpipe_segment_find_argument().
 *
 * Returns: whether the file could be read, and is a trace at all
 */
PROFPIPE_API gboolean profpipe_context_load_trace (ProfpipeContext *self, ProfpipeSegment *segment,
                                                   const char *path, char **header, GError **error);

/**
 * profpipe_context_keep_text:
 * @self: a context
 *
 * Tells that whole records will be read of the traces that this stage is about to load. The text of
 * a gzipped one is then kept as it is inflated, and counts in the check for room.
 */
PROFPIPE_API void profpipe_context_keep_text (ProfpipeContext *self);

/**
 * profpipe_context_check_room:
 * @self: a context
 * @path: (type filename): the input, for the message
 * @n_events: the least number of events that the source is about to make
 * @error: tells the sizes, and what to leave out
 *
 * Lets a source that reads no Chrome trace fail at its start if the disks have no room for the run.
 * A parser that returns this error ends the run. If the room is only scarce, the user is warned.
 *
 * Returns: whether the events' scratch files and results may fit
 */
PROFPIPE_API gboolean profpipe_context_check_room (ProfpipeContext *self, const char *path,
                                                   guint64 n_events, GError **error);

/**
 * profpipe_context_has_ample_room:
 * @self: a context
 * @n_events: the most events that the source can make
 *
 * Lets a source skip counting its events where there is plenty of room.
 *
 * Returns: whether profpipe_context_check_room() would neither fail nor warn
 */
PROFPIPE_API gboolean profpipe_context_has_ample_room (ProfpipeContext *self, guint64 n_events);

/**
 * profpipe_context_check_room_for_traces:
 * @self: a context
 * @paths: (array zero-terminated=1) (element-type filename): Chrome traces that are about to be
 *   loaded; those that cannot be read are passed over
 * @error: tells the sizes, and what to leave out
 *
 * Does as profpipe_context_check_room(), for a capture whose traces are only some of its files.
 *
 * Returns: whether their scratch files and results may fit together
 */
PROFPIPE_API gboolean profpipe_context_check_room_for_traces (ProfpipeContext *self,
                                                              const char *const *paths,
                                                              GError **error);

G_END_DECLS
