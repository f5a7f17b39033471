/* SPDX-License-Identifier: Apache-2.0 */
/* Makes msprof's tables from typed rows. */
#pragma once

#include "builder.h"
#include "cells.h"

AscendSummary *ascend_summary_new (AscendTasks *tasks, const char *const *counters);
void ascend_summary_unref (AscendSummary *self);

/* Makes room for about so many rows. */
void ascend_summary_expect (AscendSummary *self, gsize n_rows);

/* Finds or keeps what the runs of a task's operator share. */
const AscendKernel *ascend_summary_find_kernel (AscendSummary *self, const AscendTask *task);

/* Adds a task that has operator information. `event` is its row in the segment. */
void ascend_summary_add (AscendSummary *self, const AscendTask *task, const AscendKernel *kernel,
                         guint32 event);

/* Gives the tasks their operators in order of device and start, with op_summary as their table. */
void ascend_summary_finish (AscendSummary *self);

/* Appends a row of that table as profpipe_cursor_append_csv() would, but several times as fast. It
 * may lack its first cell, the device, and have another name. Returns FALSE, and appends nothing,
 * if a cell needs the cursor's care. */
gboolean ascend_summary_append_csv (const AscendSummary *self, GString *out, guint32 row,
                                    gboolean with_device, const GString *name);

/* op_statistic and api_statistic, or NULL if they have no rows. The calls' detail is the level. */
ProfpipeTable *ascend_tabulate_operators (const AscendTasks *tasks);
ProfpipeTable *ascend_tabulate_calls (ProfpipeTally *calls);
