/* SPDX-License-Identifier: Apache-2.0 */
/* Builds small Ascend captures by hand, and runs the Ascend stages on them. */
#pragma once

#include "stage.h"

/* In a fixture a tick is a nanosecond, counted from this epoch time. TS() gives its trace text. */
#define EPOCH ((gint64) 1700000000000000000LL)
#define TS(nanoseconds) fixture_microseconds (EPOCH + (nanoseconds))
#define PROFILE "capture/PROF_000001_1_a"
#define EXPORT PROFILE "/mindstudio_profiler_output"
#define NO_FLOW G_MAXUINT64

/* Process ids as msprof makes them. Add the device's number. */
enum {
  MARKERS = 9 << 10 | 6 << 5,
  CANN = 9 << 10 | 7 << 5,
  HARDWARE = 9 << 10 | 13 << 5,
  HCCL = 9 << 10 | 15 << 5,
  OVERLAP = 9 << 10 | 23 << 5
};

const char *fixture_microseconds (gint64 nanoseconds);

/* Writes profiler_info. `parameters` are further members of profiler_parameters. */
void fixture_mindspore (const char *version, const char *parameters);
void fixture_clock (void);

void put_integer (GString *out, guint64 value, gsize size);
void put_field (GString *out, guint16 tag, const char *text);

/* Appends `value` as a record, and frees it. */
void put_record (GString *out, guint16 tag, GString *value);

/* A MindSpore record in the layout of 2.4 and 2.5, or with `fixed_size` 73, of 2.3. */
typedef struct {
  const char *name;
  guint64 start, end, thread, flow, step;
  const char *info;
  gsize fixed_size;
  gboolean is_stack;
} Range;
void put_range (GString *out, Range range);
#define RANGE(out, text, ...) put_range (out, (Range){ .name = (text), __VA_ARGS__ })

/* Writes a file of the capture, and frees `content`. */
void fixture_save (const char *name, GString *content);

/* Begins a timeline with the layers of device 0, and ends it. */
GString *timeline_new (void);
void timeline_name_layers (GString *out, int device, const char *communication);
void timeline_slice (GString *out, int pid, int tid, const char *name, gint64 start, gint64 end,
                     const char *arguments);
void timeline_flow (GString *out, char phase, const char *id, int pid, int tid, gint64 time);

/* A CANN call on thread 7 at `call`, and its kernel on stream 2 with its Computing row. */
void timeline_kernel (GString *out, const char *name, gint64 call, gint64 start, gint64 end);
void timeline_save (GString *out);

/* Runs the three parsers and the three hooks. Stages may be skipped, but none may fail. */
ProfpipeHarness *analyse (const char *capture, const char *option);
#define ANALYSE() analyse (test_path ("capture"), NULL)

/* The cells of one column of a result, joined by blanks. */
const char *result_column (ProfpipeHarness *harness, const char *name, const char *column);

/* Each flow of a name in trace_view.json as a line `tid@ts > tid@ts`, with ts in nanoseconds from
 * `origin`. */
const char *list_flows (const char *folder, const char *name, gint64 origin);

void add_capture_tests (void);
void add_loss_tests (void);
void add_mindspore_tests (void);
void add_torch_tests (void);
void add_msprof_tests (void);
void add_evidence_tests (void);
void add_exporter_tests (void);
void add_relation_tests (void);
void add_report_tests (void);
