/* SPDX-License-Identifier: Apache-2.0 */
/* What several captures get beyond a run each: a digest, and then the cluster step. */
#pragma once

#include "supervisor.h"

#define APP_CLUSTER_FOLDER "cluster_analysis_output"

/* Makes a capture's pipeline leave a digest, if it can. */
void app_cluster_add_digest (ProfpipePipeline *pipeline);

/* Where the results of a folder of captures go, unless the user says. */
char *app_cluster_name_output (const char *folder);

/* Completes the tasks, and returns the cluster step's own; NULL if there is to be none. `output`
 * is the folder of all results, or NULL if each capture's go their own way. */
AppTask *app_cluster_plan (GPtrArray *tasks, const char *output, ProfpipeRegistry *registry);

/* Runs the cluster step on tasks that have ended. */
ProfpipeExit app_cluster_run (AppTask *cluster, GPtrArray *tasks,
                              const AppSupervision *supervision);
