/* SPDX-License-Identifier: Apache-2.0 */
/* What the host recorded of the work that it gave to the devices. */
#pragma once

#include "batches.h"
#include "calls.h"

/* The runtime's task types that the joins tell apart. The kernels come first. */
typedef enum {
  RAW_TYPE_AICORE,
  RAW_TYPE_AICPU,
  RAW_TYPE_AIVEC,
  RAW_TYPE_MIX_AIC,
  RAW_TYPE_MIX_AIV,
  RAW_TYPE_SIMT,
  RAW_TYPE_OTHER_KERNEL,
  RAW_TYPE_COMMON, /* a kernel only within a node */
  RAW_TYPE_FFTS,   /* a bundle of sub-tasks */
  RAW_TYPE_COPY,
  RAW_TYPE_TRACE,
  RAW_TYPE_OTHER,
} RawType;

/* A task as the runtime queued it. */
typedef struct {
  RawPlace place;
  const char *record;
  RawScope scope;
  guint32 next; /* the next track of the same ids, or PROFPIPE_NONE */
  guint32 model;
  guint8 type;
  guint8 is_compute; /* it carries out its node's operator */
} RawTrack;

typedef struct {
  RawTrack *items;
  guint32 length;
  gboolean has_flips;
} RawTracks;

/* An operator's tensors as they were recorded, and as texts that last. */
typedef struct {
  GString *bytes;
  AscendTensors inputs, outputs;
} RawTensors;

typedef struct {
  RawFolder *folder;
  RawNames *names;
  RawCalls calls;
  gboolean has_wide_ids;

  /* The tracks in order of device and time, and what tells the models of captured streams. */
  RawRecords tracks, captured_streams;

  /* What describes operators. The arrays and the maps give places among these records. */
  RawRecords basics, tensors, contexts, captured, collectives, transfers;
  RawRecords groups;      /* mc2_comm_info: the streams of what the AI CPU expands */
  guint32 *basic_of_call; /* a node's last, counting from 1 */
  guint8 *is_bundle;      /* for each call: a node that has several operators */
  guint32 *first_tensors; /* for each call and then each basic, counting from 1 */
  guint32 *next_tensors;
  RawMap basic_of_name;      /* by name and node, for bundles */
  guint32 *contexts_of_call; /* a node's last, counting from 1 */
  RawMap context_records;    /* by context and node, but for the first context of that one */
  RawMap captured_of_task;   /* by device, stream and task */
  RawMap collective_of_node;
  RawMap transfer_of_context; /* by call and context */
  RawMap logical_streams;     /* by physical stream */

  RawRecords copies;
  RawMap copy_of_stamp; /* by stamp and thread */

  GString *tensor_bytes; /* of the operator that is being described */
  RawTensors recent[512];
} RawHost;

RawHost *raw_host_new (RawFolder *folder);
void raw_host_free (RawHost *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (RawHost, raw_host_free)

/* The tracks of one device in order of time, with their batches and their calls. */
RawTracks raw_host_list_tracks (RawHost *self, int device);

/* For raw_host_new(). */
void raw_host_load_tracks (RawHost *self);

/* Describes what a track runs in one context, which may be PROFPIPE_NONE. Returns the operator's
 * name, or NULL if it is none. The texts last as long as `self`. Without `is_detailed`, as at
 * profiler level 0, only the name is known. */
const char *raw_host_describe (RawHost *self, const RawTrack *track, guint32 context,
                               gboolean is_detailed, AscendOperatorInfo *info);

/* The record that describes a kernel of a captured stream, or NULL. */
const char *raw_host_find_captured (const RawHost *self, const RawTrack *track);

/* The count of blocks in the low half, and the second core's multiple of it in the high half. */
void raw_set_blocks (AscendOperatorInfo *info, guint32 coded);

#define TRACK_DEVICE(record) U16 (record, 24)
#define TRACK_TYPE(record) U32 (record, 32)
#define TRACK_KERNEL(record) (HEAD_LENGTH (record) >= 24 ? U64 (record, 40) : 0)

#define BASIC_NAME(record) U64 (record, 24)
#define BASIC_CORE(record) U32 (record, 32)
#define BASIC_TYPE(record) U64 (record, 36)

#define CONTEXT_COUNT(record) U32 (record, 32)
#define CONTEXT_ID(record, number) U32 (record, 36 + 4 * (number))

#define GROUP_N_STREAMS(record) U32 (record, 48)
#define GROUP_STREAM(record, number) U32 (record, 52 + 4 * (number))

#define RAW_TENSOR_SIZE 44
#define RAW_CAPTURED_TENSORS 88

static inline guint64
raw_captured_key (guint32 device, guint32 stream, guint32 task)
{
  return raw_pair (device, stream << 16 | (task & 0xffff));
}
