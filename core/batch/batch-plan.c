/* SPDX-License-Identifier: Apache-2.0 */
/* Gives each capture of a batch a pipeline and a result folder. */
#include "batch/batch-private.h"

#include <stdlib.h>

#include "pipeline/earlier-private.h"
#include "pipeline/pipeline-private.h"
#include "pipeline/values-private.h"

/* Results must outlast the scratch folder, so with an archive among the captures they all go to a
 * folder that is named after what the user gave. */
static char *
name_output_for_archives (const ProfpipeBatch *self, const char *const *paths)
{
  g_autofree char *real = paths[1] == NULL ? realpath (paths[0], NULL) : NULL;
  g_autofree char *given = g_path_get_basename (real != NULL ? real : "captures");

  for (guint i = 0; i < self->tasks->len; i++) {
    ProfpipeArchive *archive = ((ProfpipeTask *) self->tasks->pdata[i])->archive;

    if (archive == NULL)
      continue;

    g_autofree char *name = g_path_get_basename (profpipe_archive_get_root (archive));
    return profpipe_path_name_results (
        g_strcmp0 (profpipe_archive_get_path (archive), real) == 0 ? name : given);
  }
  return NULL;
}

static char *
choose_output (const ProfpipeBatch *self, const ProfpipeTask *task, ProfpipePipeline *pipeline)
{
  if (self->output == NULL) {
    g_autoptr (ProfpipeRun) run = profpipe_run_new (pipeline, task->capture, NULL);

    return g_strdup (profpipe_run_get_output (run));
  }
  if (self->tasks->len == 1)
    return g_strdup (self->output);

  g_autofree char *name = g_path_get_basename (task->capture);
  return g_build_filename (self->output, name, NULL);
}

typedef struct {
  ProfpipeBatch *batch;
  ProfpipePipeline *given; /* or NULL */
  ProfpipeAdjustFunc adjust;
  gpointer user_data;
  GHashTable *stocks; /* by source */
} Planner;

/* A capture that has none gets a message. That is no error, but a failure to adjust one is. */
static gboolean
find_stock (Planner *self, ProfpipeTask *task, ProfpipePipeline **stock, GError **error)
{
  ProfpipeRegistry *registry = self->batch->registry;
  g_autofree char *real = task->source == NULL ? profpipe_real_path (task->capture) : NULL;
  g_autoptr (GError) cause = NULL;
  const ProfpipeStageKind *source =
      task->source != NULL ? task->source : profpipe_registry_probe (registry, real, &cause);

  *stock = g_hash_table_lookup (self->stocks, source);
  if (*stock != NULL)
    return TRUE;
  if (source == NULL ||
      (*stock = profpipe_pipeline_new_for_source (registry, source, &cause)) == NULL) {
    task->message = g_strdup (cause->message);
    return TRUE;
  }
  g_hash_table_insert (self->stocks, (gpointer) source, *stock);
  return self->adjust == NULL || self->adjust (*stock, self->user_data, error);
}

static gboolean
prepare_task (Planner *planner, ProfpipeTask *task, GError **error)
{
  ProfpipeBatch *self = planner->batch;
  ProfpipePipeline *pipeline = planner->given;

  if (pipeline == NULL && !find_stock (planner, task, &pipeline, error))
    return FALSE;
  if (pipeline == NULL)
    return TRUE;
  /* Without that hook, the cluster step says that the digests are missing. */
  if (self->tasks->len > 1) {
    profpipe_pipeline_add_hook (pipeline, "rank-digest", NULL);
    profpipe_pipeline_set_option (pipeline, NULL, "in-job", "true", NULL);
  }

  g_auto (GStrv) named = profpipe_pipeline_list_option_paths (pipeline);
  for (char **path = named; *path != NULL; path++)
    profpipe_texts_take (task->companions, g_strdup (*path));
  if (self->rank_pipeline == NULL)
    self->rank_pipeline = g_object_ref (pipeline);
  task->pipeline = profpipe_pipeline_to_text (pipeline);
  task->output = choose_output (self, task, pipeline);
  return TRUE;
}

/* Puts the name of the capture's parent in front, and then a number if that is not enough. */
static char *
make_unique_output (const ProfpipeTask *task, GHashTable *uses)
{
  g_autofree char *folder = g_path_get_dirname (task->output);
  g_autofree char *name = g_path_get_basename (task->output);
  g_autofree char *parent = g_path_get_dirname (task->capture);
  g_autofree char *parent_name = g_strdelimit (g_path_get_basename (parent), "/", '_');

  for (guint number = 1;; number++) {
    g_autofree char *unique = number == 1 ? g_strdup_printf ("%s-%s", parent_name, name)
                                          : g_strdup_printf ("%s-%u-%s", parent_name, number, name);
    g_autofree char *path = g_build_filename (folder, unique, NULL);

    if (!g_hash_table_contains (uses, path))
      return g_steal_pointer (&path);
  }
}

static void
count_use (GHashTable *uses, const char *path)
{
  guint count = GPOINTER_TO_UINT (g_hash_table_lookup (uses, path));

  g_hash_table_insert (uses, g_strdup (path), GUINT_TO_POINTER (count + 1));
}

static void
separate_outputs (ProfpipeBatch *self)
{
  g_autoptr (GHashTable) uses = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  if (self->output != NULL) {
    g_autofree char *reserved = g_build_filename (self->output, PROFPIPE_CLUSTER_FOLDER, NULL);

    count_use (uses, reserved);
  }
  for (guint i = 0; i < self->tasks->len; i++) {
    const ProfpipeTask *task = self->tasks->pdata[i];

    if (task->output != NULL)
      count_use (uses, task->output);
  }
  for (guint i = 0; i < self->tasks->len; i++) {
    ProfpipeTask *task = self->tasks->pdata[i];

    if (task->output == NULL || GPOINTER_TO_UINT (g_hash_table_lookup (uses, task->output)) == 1)
      continue;

    char *unique = make_unique_output (task, uses);
    count_use (uses, unique);
    g_free (task->output);
    task->output = unique;
  }
}

/* A folder that cannot be opened may hold captures, so the results of the whole are not whole. */
static void
assign_closed_folders (ProfpipeBatch *self)
{
  ProfpipeTask *whole = self->cluster != NULL ? self->cluster : self->tasks->pdata[0];

  for (guint i = 0; i < self->closed->len; i++) {
    profpipe_texts_take (whole->losses, g_strdup (g_array_index (self->closed, char *, i)));
    profpipe_texts_take (
        whole->losses,
        g_strdup ("passed over: Permission denied; any capture in this folder is left out"));
  }
}

ProfpipeBatch *
profpipe_batch_new (ProfpipeRegistry *registry, const char *const *paths, const char *output,
                    ProfpipePipeline *pipeline, ProfpipeAdjustFunc adjust, gpointer user_data,
                    GError **error)
{
  g_return_val_if_fail (PROFPIPE_IS_REGISTRY (registry), NULL);
  g_return_val_if_fail (paths != NULL, NULL);
  g_return_val_if_fail (pipeline == NULL || PROFPIPE_IS_PIPELINE (pipeline), NULL);

  if (paths[0] == NULL) {
    profpipe_refuse (error, "no capture is named");
    return NULL;
  }
  if (output == NULL && pipeline != NULL)
    output = profpipe_pipeline_get_output (pipeline);

  g_autoptr (ProfpipeBatch) self = g_object_new (PROFPIPE_TYPE_BATCH, NULL);
  self->registry = g_object_ref (registry);
  self->output = output != NULL ? g_canonicalize_filename (output, NULL) : NULL;
  profpipe_batch_search (self, paths, pipeline != NULL);
  if (self->output == NULL)
    self->output = name_output_for_archives (self, paths);
  if (self->output == NULL && paths[1] == NULL && self->tasks->len > 1)
    self->output = profpipe_batch_name_output (paths[0]);

  g_autoptr (GHashTable) stocks = g_hash_table_new_full (NULL, NULL, NULL, g_object_unref);
  Planner planner = { self, pipeline, adjust, user_data, stocks };
  for (guint i = 0; i < self->tasks->len; i++) {
    ProfpipeTask *task = self->tasks->pdata[i];

    if (task->message == NULL && !prepare_task (&planner, task, error))
      return NULL;
  }
  separate_outputs (self);
  profpipe_batch_plan_cluster (self);
  assign_closed_folders (self);
  return g_steal_pointer (&self);
}
