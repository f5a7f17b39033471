/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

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

G_END_DECLS
