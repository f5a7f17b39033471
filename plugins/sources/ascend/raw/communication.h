/* SPDX-License-Identifier: Apache-2.0 */
/* Collectives, as the host's records and the AI CPU's describe them. */
#pragma once

#include "device.h"

/* One run of a collective. */
typedef struct {
  gint64 start, end; /* the end is -1 until it has a master task */
  gint64 launch;     /* the host's stamp, which orders the collectives of a group */
  guint64 group;
  const char *name;      /* before its numbers */
  const char *type;      /* may be NULL */
  const char *arguments; /* an hccl_op_info record or the AI CPU's like of it, or NULL */
  guint32 node;          /* the call that launched it, or PROFPIPE_NONE */
  guint32 repeat, model, n_ranks, row;
  gboolean has_group;
  gboolean is_fused; /* of MC2 */
} RawCollective;

/* A run that serves a collective. */
typedef struct {
  const char *record; /* from its name's hash on; NULL at profiler level 0 */
  guint32 run, collective, plane;
  guint8 is_master, is_of_ai_cpu;
} RawTransfer;

typedef struct {
  RawDevice *device;
  RawCollective *collectives;
  RawTransfer *transfers;
  guint32 n_collectives, n_transfers;
  RawMap places;  /* of the host's collectives, by node and repeat */
  GString *group; /* the name that was last given to one */
} RawCommunication;

/* What the records of the host and of the AI CPU have in the same place. */
#define TRANSFER_GROUP(record) U64 (record, 16)
#define TRANSFER_RANKS(record) U32 (record, 32)
#define ARGUMENTS_GROUP(record) U64 (record, 42)

/* Adds what was expanded on the AI CPU. */
void raw_communication_add_expanded (RawCommunication *communication);
