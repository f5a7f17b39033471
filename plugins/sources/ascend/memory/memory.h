/* SPDX-License-Identifier: Apache-2.0 */
/* The device memory of a capture: the framework's pool, and that of CANN's graph engine (GE). */
#pragma once

#include "reports/report.h"

#define MEMORY_PRODUCT "ascend-memory"
#define MEMORY_RECORD_FILE "memory_record.csv"
#define OPERATOR_MEMORY_FILE "operator_memory.csv"

#define MEMORY_RECORD_START                                                                        \
  "Component,Timestamp(us),Total Allocated(MB),Total Reserved(MB),Total Active(MB),"
#define TORCH_MEMORY_RECORD_HEADER MEMORY_RECORD_START "Stream Ptr,Device Type"
#define OPERATOR_MEMORY_HEADER                                                                     \
  "Name,Size(KB),Allocation Time(us),Release Time(us),Active Release Time(us),Duration(us),"       \
  "Active Duration(us),Allocation Total Allocated(MB),Allocation Total Reserved(MB),"              \
  "Allocation Total Active(MB),Release Total Allocated(MB),Release Total Reserved(MB),"            \
  "Release Total Active(MB),Stream Ptr,Device Type"

/* Amounts are bytes. They are doubles because msprof's kilobytes need not give whole bytes. */
typedef enum {
  ALLOCATED,
  RESERVED,
  ACTIVE,
  N_AMOUNTS
} Amount;
#define NO_AMOUNT (-1.0)

#define KILOBYTE_SHIFT 10
#define MEGABYTE_SHIFT 20

/* ---- The records of the framework's allocator */

typedef enum {
  RECORD_ALLOCATE,
  RECORD_FREE,
  RECORD_BLOCK_FREE,
  N_RECORD_KINDS
} RecordKind;

typedef struct {
  gint64 time, size;
  guint64 address, stream, thread;
  double amounts[N_AMOUNTS];
  int device;
  RecordKind kind;
  gboolean on_device, has_stream, is_internal, is_workspace;
} Record;

/* Records stay in the mapped file. These point to their values. */
typedef struct {
  const char *records[N_RECORD_KINDS]; /* NULL for a release that did not happen */
  const char *name;
  gsize name_length;
} Allocation;

/* ---- The totals over time */

typedef enum {
  COMPONENT_FRAMEWORK,
  COMPONENT_ENGINE,
  COMPONENT_WORKSPACE,
  COMPONENT_PROCESS,
} Component;

typedef struct {
  gint64 time;
  double amounts[N_AMOUNTS];
  guint64 stream;
  guint32 other; /* the place of the other pool's latest sample, or PROFPIPE_NONE */
  gint16 device;
  guint8 component;
  guint8 has_stream;
} Sample;

#define MEMORY_TYPE_PROFILE (memory_profile_get_type ())
G_DECLARE_FINAL_TYPE (MemoryProfile, memory_profile, MEMORY, PROFILE, GObject)

struct _MemoryProfile {
  GObject parent_instance;

  gboolean for_torch;
  int physical_device;   /* replaces the index that torch_npu's process sees, unless it is -1 */
  ProfpipeInput *input;  /* the records */
  ProfpipeClock *clock;  /* for torch_npu's */
  ProfpipeSegment *host; /* owns the names of torch_npu's allocations */

  Sample *samples;         /* as read */
  guint32 *order;          /* their places, as memory_record.csv lists them */
  Allocation *allocations; /* by time */
  guint n_samples, n_allocations;
  ProfpipeTable *engine_allocations; /* msprof's operator_memory; NULL if it is not reported */
};

/* The parser's product. In a pipeline without that parser, the files are read on the spot. */
MemoryProfile *memory_profile_obtain (const AscendCapture *capture, ProfpipeContext *context);

/* Adds to a description the products that memory_profile_obtain() draws on. */
void memory_profile_want (ProfpipeDescription *description);

/* Whether the recorded options let the framework write memory reports. */
gboolean memory_was_recorded (const AscendCapture *capture);

/* Opens the framework's file. Returns the values of its usable device records, by time. */
GPtrArray *memory_list_records (MemoryProfile *self, const AscendCapture *capture,
                                ProfpipeContext *context);

/* Returns FALSE if the record's length or time is impossible. */
gboolean memory_decode (const MemoryProfile *self, const char *value, Record *record);

/* The name of what a MindSpore record's block is for. */
const char *memory_get_owner (const char *value, gsize *length);

void memory_pair_records (MemoryProfile *self, const GPtrArray *records);

/* Names torch_npu's allocations after the operators of `host`. */
void memory_name_allocations (MemoryProfile *self);

/* Appends the samples of MindSpore's text file, which names no device. */
void memory_read_pool (MemoryProfile *self, const AscendCapture *capture, ProfpipeContext *context,
                       int device);

void memory_read_samples (MemoryProfile *self, const AscendCapture *capture,
                          ProfpipeContext *context, const GPtrArray *records);

static inline const Sample *
memory_get_sample (const MemoryProfile *self, guint32 place)
{
  return place != PROFPIPE_NONE ? &self->samples[place] : NULL;
}

/* Whether a sample also stands for the sum of the two pools. */
static inline gboolean
sample_is_pooled (const Sample *sample)
{
  return sample->component == COMPONENT_FRAMEWORK || sample->component == COMPONENT_ENGINE;
}

/* An amount of both pools at the time of a sample. */
static inline double
memory_sum_pools (const MemoryProfile *self, const Sample *sample, Amount amount)
{
  const Sample *other = memory_get_sample (self, sample->other);

  return MAX (sample->amounts[amount], 0) + (other != NULL ? MAX (other->amounts[amount], 0) : 0);
}

GType memory_parser_get_type (void);
GType memory_tables_get_type (void);
GType memory_record_get_type (void);
GType operator_memory_get_type (void);
GType module_memory_get_type (void);
