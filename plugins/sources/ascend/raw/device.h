/* SPDX-License-Identifier: Apache-2.0 */
/* What one device recorded, and its joins to the host's records. */
#pragma once

#include "host.h"

typedef enum {
  RAW_CHIP_UNKNOWN,
  RAW_CHIP_910,
  RAW_CHIP_310P,
  RAW_CHIP_910B, /* it alone has cube and vector cores apart */
  RAW_CHIP_310B,
} RawChip;

typedef enum {
  RAW_CORE_CUBE, /* or the only kind */
  RAW_CORE_VECTOR,
} RawCore;

/* Some of the types that STARS logs for its tasks. */
enum {
  RAW_ENTRY_PLACE_HOLDER = 3, /* such as a flip, of which the host has no task */
  RAW_ENTRY_EVENT_RECORD = 4,
  RAW_ENTRY_C_CORE = 20, /* only the main stream of a group of MC2 has it */
};

/* The start or the end of a task, in a form that all chips share. */
typedef struct {
  guint64 stamp;
  guint32 context;
  guint16 stream, task;
  guint8 type, is_end;
} RawLog;

#define RAW_N_COUNTERS 8
#define RAW_READING_SIZE 128
#define RAW_BLOCK_CYCLES(values) U64 ((values) -48, 32)

/* A reading of the counters for a task, or those for blocks of it that lie in a row. */
typedef struct {
  const char *values; /* eight, in the order of sample.json's events */
  guint64 cycles;     /* of the first */
  guint64 stamp;      /* of its end; 0 on the chips that are joined by order */
  guint32 context;
  guint32 next; /* its run's next reading, or PROFPIPE_NONE */
  guint16 stream, task;
  guint8 core;
  guint16 n_blocks; /* 0 for a task */
  guint32 sum;      /* of several blocks: its place among the device's sums */
} RawReading;

typedef struct {
  double cycles;
  guint64 counts[RAW_N_COUNTERS];
} RawSum;

static inline void
raw_sum_add (RawSum *self, guint64 cycles, const char *values)
{
  self->cycles += (double) cycles;
  for (gsize i = 0; i < RAW_N_COUNTERS; i++)
    self->counts[i] += U64 (values, 8 * i);
}

/* One run of a task or a sub-task. Its numbers of other things are PROFPIPE_NONE if it has none. */
typedef struct {
  RawPlace place; /* with the stamp of its start */
  guint64 end_stamp;
  gint64 start, end;
  guint32 context;
  guint32 next;   /* the next run of the same stream, task and context */
  guint32 track;  /* what the host queued */
  guint32 repeat; /* counts the runs of that track and context, from 1, for communication */
  guint32 readings, blocks, row;
  guint8 type;
  guint8 is_wrapper; /* it only holds sub-tasks */
} RawRun;

typedef struct {
  gint64 stamp;
  guint32 megahertz;
} RawFrequency;

typedef struct {
  RawFolder *folder;
  RawHost *host;
  AscendBuilder *builder;
  RawChip chip;
  gboolean is_detailed; /* the profiler's level is above 0 */
  gboolean has_batches;

  RawLog *logs;
  RawReading *readings;
  RawSum *sums;
  RawRun *runs; /* in order of their starts */
  RawFrequency *frequencies;
  guint32 n_logs, n_readings, n_sums, n_runs, n_frequencies;
  RawMap first_runs;    /* by stream, task and context */
  RawRecords scheduler; /* ts_track, in order of time */
  RawRecords ai_cpu;    /* what the AI CPU noted, likewise */
  RawTracks tracks;
} RawDevice;

typedef enum {
  RAW_SCHEDULER_MARK = 10,
  RAW_SCHEDULER_STATE = 12,
  RAW_SCHEDULER_FLIP = 14,
  RAW_SCHEDULER_BLOCKS = 15,
} RawSchedulerKind;

#define SCHEDULER_KIND(record) U8 (record, 1)
#define SCHEDULER_STAMP(record) U64 (record, 8)

#define MARK_INDEX(record) U64 (record, 16)
#define MARK_MODEL(record) U64 (record, 24)
#define MARK_STREAM(record) U16 (record, 32)
#define MARK_TAG(record) U16 (record, 36)

static inline gboolean
raw_is_mark (const char *record, guint16 tag)
{
  return SCHEDULER_KIND (record) == RAW_SCHEDULER_MARK && MARK_TAG (record) == tag;
}

RawChip raw_chip_of_folder (const RawFolder *folder);

/* Adds all that the device recorded. `columns` are the builder's counters. */
void raw_device_decode (RawFolder *folder, RawHost *host, AscendBuilder *builder,
                        const char *const *columns, const RawMap *markers,
                        GCancellable *cancellable);

/* Each family's logs, and those with its readings. */
void raw_stars_load_logs (RawDevice *self);
void raw_hwts_load_logs (RawDevice *self);
void raw_stars_load (RawDevice *self);
void raw_hwts_load (RawDevice *self);

/* Turns a record's two words into its stream and task. `entry` is a log's entry type, or 0. */
void raw_stars_decode_ids (const RawDevice *self, guint entry, guint16 *stream, guint16 *task);

/* The stream of a scheduler's record. */
static inline guint16
raw_device_mask_stream (const RawDevice *self, guint16 stream)
{
  return stream & (self->host->has_wide_ids ? 0x7fff : 0x7ff);
}

/* Makes the runs of the logs, with their batches. */
void raw_device_pair_logs (RawDevice *self);

/* Finds the run of some ids that is nearest to `stamp`, or NULL. `cursors` begins empty, and the
 * stamps must not fall from one call to the next. */
RawRun *raw_device_find_run (const RawDevice *self, RawMap *cursors, guint16 stream, guint16 task,
                             guint32 context, guint64 stamp);

/* Gives the runs their tracks, and finds the wrappers. */
void raw_device_join (RawDevice *self);

/* Adds the runs to the timeline. */
void raw_device_add_tasks (RawDevice *self, const char *const *columns);

/* Reads the cores' frequency over time, and adds its counter. */
void raw_device_add_frequency (RawDevice *self);
double raw_device_get_megahertz (const RawDevice *self, guint64 stamp);

void raw_device_add_communication (RawDevice *device);

/* Adds the host's mstx marks and ranges. Returns their rows by their ids. */
RawMap raw_host_add_markers (RawHost *host, AscendBuilder *builder);

/* Adds the device's side of those. */
void raw_device_add_marks (RawDevice *self, const RawMap *markers);

void raw_device_add_iterations (RawDevice *self);
void raw_device_add_side_tables (RawDevice *self);
void raw_device_add_samples (RawDevice *self);

void raw_host_add_memory (RawHost *host, AscendBuilder *builder);
void raw_device_add_memory (RawDevice *self);
