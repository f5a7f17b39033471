/* SPDX-License-Identifier: Apache-2.0 */
/* Formats the events of one segment in the Chrome trace format. */
#pragma once

#include <profpipe/profpipe.h>

typedef struct _TraceFormat TraceFormat;

TraceFormat *trace_format_new (ProfpipeTimeline *timeline, ProfpipeSegment *segment);
void trace_format_free (TraceFormat *self);

/* Each of these puts a comma before every event. Any thread may call them. */
void trace_format_append_metadata (const TraceFormat *self, GString *out);
void trace_format_append_event (const TraceFormat *self, GString *out, guint32 row);

/* `head` is the event's text up to and including the key of its id. */
void trace_format_append_flow_end (const TraceFormat *self, GString *out, const GString *head,
                                   gint64 id, guint32 row);

/* The first row for which trace_format_append_event() appends anything, or PROFPIPE_NONE. */
guint32 trace_format_find_first (const TraceFormat *self);
