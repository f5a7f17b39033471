/* SPDX-License-Identifier: Apache-2.0 */
/* Makes msprof's tables of operators from typed rows. For the builder. */
#pragma once

#include "builder.h"

typedef struct _AscendSummary AscendSummary;

AscendSummary *ascend_summary_new (const char *const *counters);
void ascend_summary_free (AscendSummary *self);

/* Adds a task that has operator information. `event` is its row in the segment. */
void ascend_summary_add (AscendSummary *self, const AscendTask *task, guint32 event);

/* The operators in order of device and start, with op_summary as their table. */
AscendTasks *ascend_summary_make_tasks (AscendSummary *self, ProfpipeSegment *segment);

/* op_statistic, or NULL if no kernel has a type. */
ProfpipeTable *ascend_summary_make_statistic (AscendSummary *self);
