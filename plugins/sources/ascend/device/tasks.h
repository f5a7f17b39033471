/* SPDX-License-Identifier: Apache-2.0 */
/* Joins the rows of msprof's tables to the tasks of its timeline. */
#pragma once

#include <profpipe/profpipe.h>

/* The columns of the operator table that have a meaning, under either spelling; -1 if absent. */
typedef struct {
  int step, device, stream, name, type, core, start, duration, wait;
} AscendOperatorColumns;

AscendOperatorColumns ascend_find_operator_columns (ProfpipeTable *table);

#define ASCEND_PRODUCT_TASKS "ascend-tasks"

/* A row of the operator table, with its times as numbers. */
typedef struct {
  gint64 start, duration; /* the duration is -1 if it is unreadable */
  guint32 event;          /* its task or communication operator, or PROFPIPE_NONE */
  gboolean has_start;
} AscendOperator;

#define ASCEND_TYPE_TASKS (ascend_tasks_get_type ())
G_DECLARE_FINAL_TYPE (AscendTasks, ascend_tasks, ASCEND, TASKS, GObject)

/* The device's events, and the operators that describe them. */
struct _AscendTasks {
  GObject parent_instance;

  ProfpipeSegment *segment;
  ProfpipeTable *table;      /* NULL if no operator is described */
  AscendOperator *operators; /* one for each row of the table */
  guint32 n_operators;
};

/* Joins each row of `table`, which may be NULL, to its event by name and start. */
AscendTasks *ascend_tasks_new (ProfpipeSegment *segment, ProfpipeTable *table);

/* The newest that the stage sees, or NULL. */
AscendTasks *ascend_tasks_get (ProfpipeContext *context);
