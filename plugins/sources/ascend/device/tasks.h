/* SPDX-License-Identifier: Apache-2.0 */
/* The device's operators as typed rows, whatever they were read from. */
#pragma once

#include "exchanges.h"
#include "keyed-list.h"

/* The columns of the operator table that have a meaning, under either spelling; -1 if absent. */
typedef struct {
  int step, device, stream, name, type, core, start, duration, wait;
} AscendOperatorColumns;

AscendOperatorColumns ascend_find_operator_columns (ProfpipeTable *table);

#define ASCEND_PRODUCT_TASKS "ascend-tasks"
/* No later parser narrows these, so a stage that wants only them waits for none. */
#define ASCEND_PRODUCT_ALL_TASKS "ascend-all-tasks"

/* Lists as op_summary has them, without its quotes: "2,3;3,4", "FLOAT;FLOAT", "ND;ND". */
typedef struct {
  const char *shapes, *data_types, *formats;
} AscendTensors;

/* What the runs of one operator share. What is unknown is NULL or -1, but the name is a text. */
typedef struct {
  const char *name, *type, *core, *state, *hf32;
  AscendTensors inputs, outputs;
  gint64 blocks, mix_blocks;
  guint32 index; /* among the kernels */
} AscendKernel;

/* A run of an operator. */
typedef struct {
  gint64 start, duration; /* the duration is -1 if it is unreadable */
  guint32 event;          /* its task or communication operator, or PROFPIPE_NONE */
  gboolean has_start;
  const AscendKernel *kernel;
  gint32 device, stream; /* -1 if unknown */
} AscendOperator;

/* A row of task_time. The texts are string ids of the segment; 0 is unknown. */
typedef struct {
  guint32 event, kernel, type;
  gint64 stream, id;
} AscendRun;

typedef struct _AscendSummary AscendSummary;

#define ASCEND_RATIO_SCALE 1000000

#define ASCEND_TYPE_TASKS (ascend_tasks_get_type ())
G_DECLARE_FINAL_TYPE (AscendTasks, ascend_tasks, ASCEND, TASKS, GObject)

/* The device's events, and the operators that describe them. */
struct _AscendTasks {
  GObject parent_instance;

  ProfpipeSegment *segment;
  AscendOperator *operators;
  guint32 n_operators;
  KeyedList *kernels; /* of AscendKernel, each once; a g_atomic_rc_box */
  GStrv ratio_names;  /* the counters that end in `_ratio` */
  gint32 *ratios;     /* NULL if they are still in the table, as most runs need none */

  /* The operators' cells in the vendor's words, a row for each; NULL if there are none. */
  ProfpipeTable *table;

  /* Only a reader of records gives these. An export has files in their place. */
  const AscendSummary *summary; /* of `table` */
  AscendRun *runs;
  guint32 n_runs;
  AscendExchanges *exchanges;
  GPtrArray *tables;
  gboolean is_own_witness; /* the Overlap Analysis was made of just these kernels */

  /*< private >*/
  GString *key;
  gsize n_ratios;
  int *ratio_columns;
};

/* `table` may be NULL. The segment need not have its events yet. */
AscendTasks *ascend_tasks_new (ProfpipeSegment *segment, ProfpipeTable *table);

void ascend_kernels_release (KeyedList *kernels);

/* Joins each row of the table to its event by name and start. */
void ascend_tasks_join (AscendTasks *self);

/* The operators of `all` that have an event in `segment`, which the step filter has left. */
AscendTasks *ascend_tasks_new_narrowed (const AscendTasks *all, ProfpipeSegment *segment);

/* For a reader. The first finds the equal kernel, or keeps a copy. The second takes the names of
 * all counters, and returns the places of the ratios among them, ended by -1. */
const AscendKernel *ascend_tasks_intern (AscendTasks *self, const AscendKernel *kernel);
int *ascend_tasks_choose_ratios (AscendTasks *self, const char *const *counters);

/* Makes the rows from the cells of `table`. It leaves the segment alone. */
void ascend_tasks_read_table (AscendTasks *self);

/* Gives an operator's value for each of `ratio_names`, times ASCEND_RATIO_SCALE; -1 if unknown.
 * `cursor` is one of `table`. */
void ascend_tasks_read_ratios (const AscendTasks *self, ProfpipeCursor *cursor, guint32 row,
                               gint32 *ratios);

/* An operator's place in `ratios`. */
static inline gint32 *
ascend_tasks_get_ratios (const AscendTasks *self, guint32 row)
{
  return self->ratios + (gsize) row * self->n_ratios;
}

/* The newest that the stage sees, and those that were read, before any step filter. Or NULL. */
AscendTasks *ascend_tasks_get (ProfpipeContext *context);
AscendTasks *ascend_tasks_get_all (ProfpipeContext *context);

/* The table that a reader of records gave for a kind, which is a pattern, or for the name of a
 * framework's report; or NULL. */
ProfpipeTable *ascend_tasks_find_table (ProfpipeContext *context, const char *kind);
