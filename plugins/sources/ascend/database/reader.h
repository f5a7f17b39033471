/* SPDX-License-Identifier: Apache-2.0 */
/* What the files that read the device's side of one database share. */
#pragma once

#include "device/builder.h"
#include "file.h"

#define NO_ID ((gint64) G_MAXUINT32)

/* A row of TASK. */
typedef struct {
  gint64 start, end, connection, global_id;
  const char *type;
  guint32 context, stream, id, model;
  int device;
  gboolean is_wrapper;
} Task;

/* A row of COMMUNICATION_TASK_INFO. */
typedef struct {
  const char *type, *group, *rdma, *transport, *data_type, *link;
  gint64 global_id, notify, bytes, source, destination;
  guint32 collective; /* its place among them */
  guint32 next;       /* the same task's next run */
  gint32 plane;
  gboolean is_master;
} Move;

typedef struct {
  AscendCollective record;
  guint32 row;
} Collective;

typedef struct {
  const char *name;
  AscendOperatorInfo info;
} Kernel;

/* A row of MEMCPY_INFO. */
typedef struct {
  gint64 bytes, direction;
} Copy;

typedef struct {
  const AscendCapture *capture;
  Database *database;
  char *profile; /* the PROF_* folder that goes with it, or NULL */
  AscendBuilder *builder;
  guint32 process_id;

  Task *tasks;
  Kernel *kernels;
  Collective *collectives;
  Move *moves;
  guint32 n_tasks, n_kernels, n_collectives, n_moves;
  IdMap kernel_of, move_of; /* by globalTaskId */
  IdMap call_of, marker_of; /* events, by connectionId */
  IdMap collective_of;      /* by opId */
  IdMap counter_of;         /* by the id of its name */
  GPtrArray *headers;       /* of the counters of all databases */
  GArray *scales;           /* a double for each of the first headers */
  double *values;           /* `width` for each of the first `n_valued` kernels */
  guint32 width, n_valued;
  struct {
    gint64 id;
    double *values; /* NULL if the id is no kernel's */
  } current;
  int cycles, cube_use;      /* places among the headers, or -1 */
  double cube_cycles_per_us; /* of all cube cores */
  Copy *copies;
  guint32 n_copies;
  IdMap copy_of; /* by globalTaskId */
} Reader;

/* These come before the builder exists. */
void database_load_tasks (Reader *self);
void database_load_counters (Reader *self);

/* Fills in a value for each header. Returns FALSE if the kernel has none. */
gboolean database_get_counters (const Reader *self, guint32 kernel, gint64 duration,
                                double *values);

/* The tasks come after the calls and the collectives. */
void database_add_collectives (Reader *self);
void database_add_tasks (Reader *self);

/* Returns whether the task is a step of a collective. */
gboolean database_add_transfer (Reader *self, const Task *task);

void database_add_samples (Reader *self);
void database_add_memory (Reader *self);
