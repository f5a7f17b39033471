/* SPDX-License-Identifier: Apache-2.0 */
/* For a reader of the device's data that has records and no text. From what it adds, in any order,
 * follow the timeline with its roles and launch links, the Overlap Analysis, msprof's tables and
 * its analysis of the communication. Times are epoch nanoseconds. Texts are copied. An id or a
 * count of -1 and a text of NULL mean "unknown". Each function that adds an event returns its row,
 * or PROFPIPE_NONE if its times are impossible, which the reader reports. */
#pragma once

#include "memo.h"
#include "reader.h"

typedef struct _AscendBuilder AscendBuilder;

typedef struct {
  const char *name;  /* aclrtMemcpy, launch */
  const char *level; /* acl, node, runtime and so on */
  const char *item;
  gint64 thread, connection, start, end;
  const char *mode, *id;
  const char *prefix; /* of the name: AscendCL@, Node@ */
  AscendMemo *memo;
} AscendCall;

typedef struct {
  const char *type;  /* MatMul */
  const char *core;  /* AI_CORE, MIX_AIC, COMMUNICATION */
  const char *state; /* static or dynamic */
  const char *hf32;  /* YES or NO */
  gint64 blocks, mix_blocks;
  AscendTensors inputs, outputs;
  const double *counters; /* NULL, or one for each of the builder's counters; NAN if unknown */
} AscendOperatorInfo;

typedef struct {
  const char *name; /* the operator's; NULL names the task for its type */
  const char *type; /* KERNEL_AICORE, EVENT_WAIT; NULL for an mstx range */
  int device;
  gint64 model, stream, id, batch, context, connection, start, end;
  const AscendOperatorInfo *info; /* what makes it a kernel; NULL if nothing describes it */
  const char *kernel;             /* its name in task_time */
  gboolean has_logical_stream;    /* it is drawn on that stream's row */
  gint64 logical_stream;
  const char *direction; /* of a copy whose size is known: "host to device" */
  gint64 bytes;
  AscendMemo *memo;
} AscendTask;

typedef struct {
  const char *name; /* hcom_allReduce__586_3_1 */
  const char *type; /* hcom_allReduce_ */
  const char *group, *data_type, *algorithm;
  int device;
  gint64 model, count, connection, start, end;
  const char *group_id; /* the digits after `@` in communication.json; NULL hashes `group` */
  gint64 n_ranks;       /* 0 is unknown too */
  gboolean is_fused;    /* it is part of an MC2 kernel, which op_summary has in its place */
} AscendCollective;

/* A task of a collective. It follows its collective, though not at once. */
typedef struct {
  const char *type; /* Notify_Wait, Memcpy, RDMASend */
  const char *group, *transport, *link, *data_type;
  int device;
  gint64 plane, stream, id, source_rank, destination_rank, bytes, start, end;
  guint32 collective; /* that one's row, or PROFPIPE_NONE */
  gboolean is_master; /* if none is, the lowest plane with a peer is the main one */
  const char *rdma;   /* RDMA_SEND_PAYLOAD, RDMA_SEND_NOTIFY */
  const char *notify; /* its id */
  gint64 context, model;
} AscendTransfer;

/* `counters`, which may be NULL, are the headers of op_summary's columns of metrics. */
AscendBuilder *ascend_builder_new (guint32 process_id, const char *const *counters);
void ascend_builder_free (AscendBuilder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (AscendBuilder, ascend_builder_free)

/* Makes room for about so many calls and tasks. */
void ascend_builder_expect (AscendBuilder *self, guint64 n_events);

guint32 ascend_builder_add_call (AscendBuilder *self, const AscendCall *call);
guint32 ascend_builder_add_task (AscendBuilder *self, const AscendTask *task);
guint32 ascend_builder_add_collective (AscendBuilder *self, const AscendCollective *collective);
guint32 ascend_builder_add_transfer (AscendBuilder *self, const AscendTransfer *transfer);
guint32 ascend_builder_add_step (AscendBuilder *self, int device, gint64 number, gint64 start,
                                 gint64 end);

/* What lies within a step, on the steps' row, such as its reductions. */
guint32 ascend_builder_add_step_part (AscendBuilder *self, int device, const char *name,
                                      const char *category, gint64 start, gint64 end);

/* The `direction` for the runtime's number of one. */
const char *ascend_name_direction (gint64 number);

/* A user's mstx mark or range on the host, in a layer that is named for the `program`. */
guint32 ascend_builder_add_marker (AscendBuilder *self, const char *program, const char *name,
                                   gint64 thread, gint64 start, gint64 end);

/* One value of a counter, such as "AI Core Freq", "AI Core Freq", "MHz". */
guint32 ascend_builder_add_sample (AscendBuilder *self, int device, const char *layer,
                                   const char *name, const char *unit, gint64 time, double value);

/* Draws the arrow from a marker on the host to its range on the device. */
void ascend_builder_link_marker (AscendBuilder *self, guint32 marker, guint32 range);

/* Has `Free` end with the kernels and collectives, as it did before 2025. Since then it reaches to
 * the first and last copy, event or wait. */
void ascend_builder_bound_by_work (AscendBuilder *self);

/* Links the row of a call to that of the task or collective that it launched. */
void ascend_builder_add_launch (AscendBuilder *self, guint32 call, guint32 work);

/* Adds a table that is named for one of msprof's kinds and has its columns, such as memory_record
 * or l2_cache. The reports take it in place of the export's file. */
void ascend_builder_add_table (AscendBuilder *self, ProfpipeTable *table);

/* The same for a table of text that is filled row by row. `header` has its columns, with commas. */
ProfpipeTable *ascend_builder_obtain_table (AscendBuilder *self, const char *kind,
                                            const char *header);

/* For events of other kinds, and for the facts of a device. */
ProfpipeSegment *ascend_builder_get_segment (AscendBuilder *self);

/* Derives the rest, and fills in `reading`. Nothing may be added afterwards. */
void ascend_builder_finish (AscendBuilder *self, AscendReading *reading);
