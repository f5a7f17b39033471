/* SPDX-License-Identifier: Apache-2.0 */
/* Joins the rows of msprof's tables to the tasks of its timeline. */
#pragma once

#include <profpipe/profpipe.h>

/* The columns of the operator table that have a meaning, under either spelling; -1 if absent. */
typedef struct {
  int step, device, stream, name, type, core, start, duration, wait;
} AscendOperatorColumns;

AscendOperatorColumns ascend_find_operator_columns (ProfpipeTable *table);

typedef struct _AscendTasks AscendTasks;

/* Orders the tasks and communication operators of a segment. Any thread may then search them. */
AscendTasks *ascend_tasks_new (ProfpipeSegment *segment);
void ascend_tasks_free (AscendTasks *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (AscendTasks, ascend_tasks_free)

/* The event of the row on which the cursor stands, which starts at `start`; or PROFPIPE_NONE. */
guint32 ascend_tasks_find (const AscendTasks *self, ProfpipeCursor *cursor,
                           const AscendOperatorColumns *columns, gint64 start);
