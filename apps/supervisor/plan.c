/* SPDX-License-Identifier: Apache-2.0 */
#include "plan.h"

#include "scratch.h"
#include "terminal.h"

void
app_plan_free (AppPlan *self)
{
  g_ptr_array_unref (self->tasks);
  g_clear_pointer (&self->cluster, app_task_free);
  g_object_unref (self->batch);
  g_free (self);
}

gboolean
app_plan_read_pipeline (const AppSettings *settings, ProfpipeRegistry *registry,
                        ProfpipePipeline **pipeline, GError **error)
{
  if (settings->pipeline_file == NULL)
    return TRUE;

  *pipeline = profpipe_pipeline_new_from_file (registry, settings->pipeline_file, error);
  if (*pipeline != NULL && app_settings_apply (settings, *pipeline, error))
    return TRUE;
  /* A pipeline file that cannot be read is as wrong as one that cannot be understood. */
  if (error != NULL) {
    (*error)->domain = PROFPIPE_ERROR;
    (*error)->code = PROFPIPE_ERROR_USAGE;
  }
  return FALSE;
}

static gboolean
apply_settings (ProfpipePipeline *pipeline, gpointer settings, GError **error)
{
  return app_settings_apply (settings, pipeline, error);
}

static AppTask *
adopt (ProfpipeTask *planned, gboolean in_cluster)
{
  AppTask *task = app_task_new (profpipe_task_get_capture (planned));
  const char *message = NULL;

  task->planned = g_object_ref (planned);
  task->archive = profpipe_task_get_archive (planned);
  task->output = g_strdup (profpipe_task_get_output (planned));
  task->pipeline = g_strdup (profpipe_task_get_pipeline (planned));
  task->lost = profpipe_task_get_exit (planned, &message) == PROFPIPE_EXIT_DAMAGED;
  task->message = g_strdup (message);
  task->in_cluster = in_cluster;
  return task;
}

AppPlan *
app_plan_new (const AppSettings *settings, ProfpipeRegistry *registry, ProfpipePipeline *pipeline,
              GError **error)
{
  const char *const *paths = (const char *const *) settings->captures;

  if (paths == NULL && pipeline != NULL)
    paths = profpipe_pipeline_get_inputs (pipeline);
  if (paths == NULL || paths[0] == NULL) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_USAGE, "no capture is named%s",
                 pipeline != NULL ? ", here or as 'input' in the pipeline file"
                                  : "; --help shows the usage");
    return NULL;
  }

  app_scratch_guard ();
  ProfpipeBatch *batch = profpipe_batch_new (registry, paths, settings->output, pipeline,
                                             apply_settings, (gpointer) settings, error);
  if (batch == NULL)
    return NULL;

  AppPlan *self = g_new0 (AppPlan, 1);
  GPtrArray *planned = profpipe_batch_get_tasks (batch);
  ProfpipeArchive *last = NULL;
  self->batch = batch;
  self->output = profpipe_batch_get_output (batch);
  self->tasks = g_ptr_array_new_with_free_func ((GDestroyNotify) app_task_free);
  for (guint i = 0; i < planned->len; i++) {
    AppTask *task = adopt (planned->pdata[i], planned->len > 1);

    g_ptr_array_add (self->tasks, task);
    if (task->archive != NULL && task->archive != last)
      app_terminal_add_alias (profpipe_archive_get_root (task->archive),
                              profpipe_archive_get_path (task->archive));
    last = task->archive;
  }
  if (profpipe_batch_get_cluster (batch) != NULL)
    self->cluster = adopt (profpipe_batch_get_cluster (batch), TRUE);
  return self;
}

static ProfpipeExit
run_cluster (AppPlan *self, const AppSupervision *supervision)
{
  g_autoptr (GPtrArray) alone = g_ptr_array_new ();
  g_autoptr (GError) error = NULL;
  AppSupervision afresh = *supervision;

  for (guint i = 0; i < self->tasks->len; i++) {
    const AppTask *task = self->tasks->pdata[i];

    profpipe_task_set_exit (task->planned, task->exit, task->message);
  }
  if (self->cluster->pipeline != NULL && !profpipe_batch_prepare_cluster (self->batch, &error)) {
    g_clear_pointer (&self->cluster->pipeline, g_free);
    self->cluster->message = g_strdup (error->message);
  }
  afresh.program_mark = NULL;
  g_ptr_array_add (alone, self->cluster);
  return app_supervise (alone, &afresh);
}

ProfpipeExit
app_plan_run (AppPlan *self, const AppSupervision *supervision, GError **error)
{
  if (!profpipe_batch_begin (self->batch, error))
    return app_exit_for_error (*error);

  ProfpipeExit status = app_supervise (self->tasks, supervision);
  if (self->cluster != NULL)
    status = profpipe_exit_combine (status, run_cluster (self, supervision));
  return status;
}
