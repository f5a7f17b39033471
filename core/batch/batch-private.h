/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "pipeline/registry-private.h"

struct _ProfpipeTask {
  GObject parent_instance;

  char *capture;
  ProfpipeArchive *archive;
  const ProfpipeStageKind *source; /* whose probe knew it in the search; or NULL */
  char *output;
  char *pipeline;
  GArray *companions, *losses; /* of strings, ended by NULL */
  ProfpipeExit exit;
  char *message;
};

struct _ProfpipeBatch {
  GObject parent_instance;

  ProfpipeRegistry *registry;
  GPtrArray *tasks;
  ProfpipeTask *cluster;
  ProfpipePipeline *rank_pipeline; /* that of the first task that has one */
  char *output;
  gboolean searched;
  GArray *warnings;
  GArray *closed; /* the folders that the search could not open */
  JsonNode *summary;
};

/* An array of strings that owns them and is ended by NULL. */
GArray *profpipe_texts_new (void);
void profpipe_texts_take (GArray *texts, char *text);

/* `archive` may be NULL. */
ProfpipeTask *profpipe_task_new (const char *capture, ProfpipeArchive *archive);

/* `pipeline` is what the task's text says. */
ProfpipeRun *profpipe_task_make_run (ProfpipeTask *self, ProfpipeBatch *batch,
                                     ProfpipePipeline *pipeline);

/* Adds a task for each capture at the paths, and for each path that gives none. */
void profpipe_batch_search (ProfpipeBatch *self, const char *const *paths, gboolean has_pipeline);

/* Where the results of a folder of captures go, unless the user says. */
char *profpipe_batch_name_output (const char *folder);

/* Completes the tasks of a job, and adds the cluster step. */
void profpipe_batch_plan_cluster (ProfpipeBatch *self);

/* Removes a folder in the scratch folder, with all that it holds. */
void profpipe_scratch_remove_folder (const char *path);
