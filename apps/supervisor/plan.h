/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "settings.h"
#include "supervisor.h"

/* Everything that a command line asks for, worked out and checked before anything is written. */
typedef struct {
  ProfpipeBatch *batch;
  GPtrArray *tasks;   /* of AppTask; one that cannot run stands for a path that gave no capture */
  const char *output; /* the absolute folder that holds all results, or NULL */
  AppTask *cluster;   /* the step that follows several captures, or NULL */
} AppPlan;

/* Reads the pipeline file, if the settings name one, and lays the flags over it. */
gboolean app_plan_read_pipeline (const AppSettings *settings, ProfpipeRegistry *registry,
                                 ProfpipePipeline **pipeline, GError **error);

/* Finds the captures, and a pipeline and a result folder for each. `pipeline` is the one from
 * app_plan_read_pipeline(), or NULL. It fails only for a wrong command line or pipeline. */
AppPlan *app_plan_new (const AppSettings *settings, ProfpipeRegistry *registry,
                       ProfpipePipeline *pipeline, GError **error);

/* Makes the result folders ready, and runs the tasks and the cluster step in workers. */
ProfpipeExit app_plan_run (AppPlan *self, const AppSupervision *supervision, GError **error);

void app_plan_free (AppPlan *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (AppPlan, app_plan_free)
