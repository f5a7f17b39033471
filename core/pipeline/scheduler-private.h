/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "pipeline/plan-private.h"
#include "pipeline/record-private.h"

typedef void (*ProfpipeEmitFunc) (const char *event, gpointer data);

/* Runs the stages of a linked plan, each on a thread of its own. */
typedef struct ProfpipeScheduler ProfpipeScheduler;

/* It borrows `plan` and `setting`, which must have an event queue. */
ProfpipeScheduler *profpipe_scheduler_new (GPtrArray *plan, const ProfpipeSetting *setting,
                                           ProfpipeEmitFunc emit, gpointer data);
void profpipe_scheduler_free (ProfpipeScheduler *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ProfpipeScheduler, profpipe_scheduler_free)

/* A record for each node. A stage whose record is concluded beforehand does not run. */
GPtrArray *profpipe_scheduler_get_records (ProfpipeScheduler *self);

/* Runs the parsers alone, and leaves the hooks to profpipe_scheduler_run(). */
void profpipe_scheduler_run_parsers (ProfpipeScheduler *self, GCancellable *cancellable);

/* Returns when every stage has ended or has been abandoned. */
void profpipe_scheduler_run (ProfpipeScheduler *self, GCancellable *cancellable);
