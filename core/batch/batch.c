/* SPDX-License-Identifier: Apache-2.0 */
/* A batch that has been planned: its folders are made ready, and its tasks run. */
#include "batch/batch-private.h"

#include "pipeline/earlier-private.h"
#include "pipeline/run-private.h"
#include "pipeline/values-private.h"

G_DEFINE_FINAL_TYPE (ProfpipeBatch, profpipe_batch, G_TYPE_OBJECT)

static guint event_signal;

static void
profpipe_batch_finalize (GObject *object)
{
  ProfpipeBatch *self = PROFPIPE_BATCH (object);

  g_clear_object (&self->registry);
  g_ptr_array_unref (self->tasks);
  g_clear_object (&self->cluster);
  g_clear_object (&self->rank_pipeline);
  g_free (self->output);
  g_array_unref (self->warnings);
  g_array_unref (self->closed);
  g_clear_pointer (&self->summary, json_node_unref);
  G_OBJECT_CLASS (profpipe_batch_parent_class)->finalize (object);
}

static void
profpipe_batch_class_init (ProfpipeBatchClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_batch_finalize;
  event_signal =
      g_signal_new ("event", PROFPIPE_TYPE_BATCH, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                    G_TYPE_NONE, 2, PROFPIPE_TYPE_TASK, G_TYPE_STRING | G_SIGNAL_TYPE_STATIC_SCOPE);
}

static void
profpipe_batch_init (ProfpipeBatch *self)
{
  self->tasks = g_ptr_array_new_with_free_func (g_object_unref);
  self->warnings = profpipe_texts_new ();
  self->closed = profpipe_texts_new ();
}

GPtrArray *
profpipe_batch_get_tasks (ProfpipeBatch *self)
{
  g_return_val_if_fail (PROFPIPE_IS_BATCH (self), NULL);

  return self->tasks;
}

ProfpipeTask *
profpipe_batch_get_cluster (ProfpipeBatch *self)
{
  g_return_val_if_fail (PROFPIPE_IS_BATCH (self), NULL);

  return self->cluster;
}

const char *
profpipe_batch_get_output (ProfpipeBatch *self)
{
  g_return_val_if_fail (PROFPIPE_IS_BATCH (self), NULL);

  return self->output;
}

gboolean
profpipe_batch_has_searched (ProfpipeBatch *self)
{
  g_return_val_if_fail (PROFPIPE_IS_BATCH (self), FALSE);

  return self->searched;
}

const char *const *
profpipe_batch_get_warnings (ProfpipeBatch *self)
{
  g_return_val_if_fail (PROFPIPE_IS_BATCH (self), NULL);

  return (const char *const *) self->warnings->data;
}

/* The inputs, and the result folders that a run sees to itself. */
static GHashTable *
list_spared (ProfpipeBatch *self)
{
  GHashTable *spared = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < self->tasks->len; i++) {
    const ProfpipeTask *task = self->tasks->pdata[i];
    char *capture = profpipe_real_path (task->capture);

    g_hash_table_add (spared, capture);
    if (task->output != NULL)
      g_hash_table_add (spared, profpipe_real_path (task->output));
    for (guint j = 0; j < task->companions->len; j++)
      g_hash_table_add (spared, profpipe_real_path (g_array_index (task->companions, char *, j)));
  }
  return spared;
}

static gboolean
is_capture (ProfpipeBatch *self, const char *path)
{
  g_autofree char *real = profpipe_real_path (path);

  for (guint i = 0; i < self->tasks->len; i++)
    if (g_str_equal (((ProfpipeTask *) self->tasks->pdata[i])->capture, real))
      return TRUE;
  return FALSE;
}

gboolean
profpipe_batch_begin (ProfpipeBatch *self, GError **error)
{
  g_return_val_if_fail (PROFPIPE_IS_BATCH (self), FALSE);

  if (!profpipe_batch_check (self, error))
    return FALSE;

  g_autoptr (GHashTable) spared = list_spared (self);
  g_autofree char *root =
      self->cluster != NULL ? g_path_get_dirname (self->cluster->output) : g_strdup (self->output);

  if (self->cluster == NULL && (root == NULL || is_capture (self, root)))
    return TRUE;
  /* A capture's run tells of what cannot be removed, but it may never get as far as trying. */
  if (self->cluster == NULL && ((ProfpipeTask *) self->tasks->pdata[0])->pipeline != NULL) {
    profpipe_earlier_remove_folder (root, spared, NULL);
    return TRUE;
  }
  if (!profpipe_earlier_remove_folder (root, spared, error) ||
      !profpipe_earlier_remove_job (root, spared, error))
    return FALSE;
  /* The list lets the next run find this one's folders, even after a kill. If it cannot be
   * written, the cluster step says so. */
  if (self->cluster != NULL)
    profpipe_batch_prepare_cluster (self, NULL);
  return TRUE;
}

typedef struct {
  ProfpipeBatch *batch;
  ProfpipeTask *task;
} Relay;

static void
relay_event (ProfpipeRun *run, const char *event, const Relay *relay)
{
  g_signal_emit (relay->batch, event_signal, 0, relay->task, event);
}

static ProfpipeExit
execute_task (ProfpipeBatch *self, ProfpipeTask *task, GCancellable *cancellable)
{
  if (task->pipeline == NULL || g_cancellable_is_cancelled (cancellable))
    return task->exit;

  g_autoptr (GError) error = NULL;
  g_autoptr (ProfpipePipeline) pipeline =
      task != self->cluster || profpipe_batch_prepare_cluster (self, &error)
          ? profpipe_pipeline_new_from_text (self->registry, task->pipeline, &error)
          : NULL;
  g_autoptr (ProfpipeRun) run =
      pipeline != NULL ? profpipe_task_make_run (task, self, pipeline) : NULL;
  ProfpipeExit status = PROFPIPE_EXIT_FAILED;
  Relay relay = { self, task };

  if (run != NULL) {
    g_signal_connect (run, "event", G_CALLBACK (relay_event), &relay);
    status = profpipe_run_execute (run, cancellable, &error);
    if (task == self->cluster || self->tasks->len == 1)
      self->summary = profpipe_context_dup_summary (profpipe_run_get_results (run));
  }
  profpipe_task_set_exit (task, status, error != NULL ? error->message : NULL);
  return status;
}

ProfpipeExit
profpipe_batch_execute (ProfpipeBatch *self, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (PROFPIPE_IS_BATCH (self), PROFPIPE_EXIT_USAGE);

  g_autoptr (GError) fault = NULL;
  ProfpipeExit status = PROFPIPE_EXIT_OK;

  g_clear_pointer (&self->summary, json_node_unref);
  if (!profpipe_batch_begin (self, &fault)) {
    status = fault->code == PROFPIPE_ERROR_USAGE ? PROFPIPE_EXIT_USAGE : PROFPIPE_EXIT_FAILED;
    g_propagate_error (error, g_steal_pointer (&fault));
    return status;
  }
  /* If the batch stops midway, the ranks that it has not reached must not pass for new. */
  for (guint i = 0; self->cluster != NULL && i < self->tasks->len; i++) {
    const ProfpipeTask *task = self->tasks->pdata[i];

    if (task->output != NULL)
      profpipe_earlier_remove_folder (task->output, NULL, NULL);
  }
  for (guint i = 0; i < self->tasks->len; i++)
    status =
        profpipe_exit_combine (status, execute_task (self, self->tasks->pdata[i], cancellable));
  if (self->cluster != NULL)
    status = profpipe_exit_combine (status, execute_task (self, self->cluster, cancellable));
  if (!g_cancellable_is_cancelled (cancellable))
    return status;
  g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_CANCELLED, "the run was cancelled");
  return PROFPIPE_EXIT_FAILED;
}

JsonNode *
profpipe_batch_dup_summary (ProfpipeBatch *self)
{
  g_return_val_if_fail (PROFPIPE_IS_BATCH (self), NULL);

  return self->summary != NULL ? json_node_copy (self->summary) : NULL;
}
