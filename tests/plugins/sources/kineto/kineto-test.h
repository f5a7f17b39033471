/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "stage.h"

#define SLICE(category, name, pid, tid, start, duration, arguments)                                \
  "{'ph':'X','cat':'" category "','name':'" name "','pid':" #pid ",'tid':" #tid ",'ts':" #start    \
  ",'dur':" #duration ",'args':{" arguments "}},"
#define HOST(category, name, start, duration, arguments)                                           \
  SLICE (category, name, 9, 9, start, duration, arguments)
#define CALL(name, start, id) HOST ("cuda_runtime", name, start, 1, "'correlation':" #id)
#define WORK(category, name, start, id, more)                                                      \
  SLICE (category, name, 2, 0, start, 5, "'device':2,'correlation':" #id more)
#define MEMORY(time, device, address, bytes, total)                                                \
  "{'ph':'i','name':'[memory]','pid':9,'tid':9,'ts':" #time ",'args':{'Device Id':" #device        \
  ",'Addr':" #address ",'Bytes':" #bytes ",'Total Allocated':" #total ",'Total Reserved':900}},"

typedef struct {
  ProfpipeHarness *harness;
  ProfpipeTimeline *timeline;
  ProfpipeSegment *segment;
} Trace;

static inline void
trace_clear (Trace *trace)
{
  g_object_unref (trace->timeline);
  g_object_unref (trace->harness);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Trace, trace_clear)

static inline Trace
load_file (const char *path, const char *option)
{
  Trace trace = { .harness = profpipe_harness_new (NULL, path) };

  stage_run (trace.harness, "kineto", option, NULL);
  trace.timeline = profpipe_context_get_timeline (profpipe_harness_get_context (trace.harness));
  trace.segment = profpipe_timeline_find_segment (trace.timeline, "kineto");
  return trace;
}

static inline const char *
write_trace (const char *events)
{
  return stage_write_json (
      "trace.json",
      test_format ("{'schemaVersion':1,'host_name':'secret','traceEvents':[%.*s],"
                   "'distributedInfo':{'rank':3,'world_size':8},'baseTimeNanoseconds':7889238,"
                   "'deviceProperties':[{'id':0,'name':'MI300X'},{'id':1,'name':'MI300X'}]}",
                   (int) strlen (events) - 1, events));
}

static inline Trace
load (const char *events, const char *option)
{
  return load_file (write_trace (events), option);
}

static inline ProfpipeRole
role_of (const Trace *trace, guint32 row)
{
  return (
      (const guint8 *) profpipe_segment_peek_column (trace->segment, PROFPIPE_COLUMN_ROLE))[row];
}

static inline int
device_of (const Trace *trace, guint32 row)
{
  const guint32 *tracks = profpipe_segment_peek_column (trace->segment, PROFPIPE_COLUMN_TRACK);

  return profpipe_segment_get_track_device (trace->segment, tracks[row]);
}

static inline gint64
field_of (const Trace *trace, guint32 row, ProfpipeField field)
{
  gint64 value = 0;

  return profpipe_segment_get_field (trace->segment, row, field, &value) ? value : -1;
}

static inline guint32
source_of (const Trace *trace, ProfpipeLinkKind kind, guint32 row)
{
  return profpipe_timeline_find_source (trace->timeline, kind, trace->segment, row, NULL, NULL);
}

void kineto_add_evidence_tests (void);
