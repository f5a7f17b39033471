/* SPDX-License-Identifier: Apache-2.0 */
/* Makes msprof's tables from typed rows. For the builder. */
#pragma once

#include "builder.h"

typedef struct _AscendSummary AscendSummary;

AscendSummary *ascend_summary_new (AscendTasks *tasks, const char *const *counters);
void ascend_summary_free (AscendSummary *self);

/* Adds a task that has operator information. `event` is its row in the segment. */
void ascend_summary_add (AscendSummary *self, const AscendTask *task, guint32 event);

/* Gives the tasks their operators in order of device and start, with op_summary as their table. */
void ascend_summary_finish (AscendSummary *self);

/* op_statistic and api_statistic, or NULL if they have no rows. The calls' detail is the level. */
ProfpipeTable *ascend_tabulate_operators (const AscendTasks *tasks);
ProfpipeTable *ascend_tabulate_calls (ProfpipeTally *calls);

/* Appends a finite number as msprof's tables have it: to three places, with at least one. */
void ascend_append_thousandths (GString *out, double value);

/* Appends a comma and a cell for profpipe_table_add_line(). NULL is `N/A`. */
void ascend_append_cell (GString *line, const char *text);

/* Adds a row of a device, a name and numbers to three places. NAN is `N/A`. */
void ascend_add_figures (ProfpipeTable *table, int device, const char *name, const double *figures,
                         gsize n_figures);
