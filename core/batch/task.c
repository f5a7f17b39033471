/* SPDX-License-Identifier: Apache-2.0 */
#include "batch/batch-private.h"

G_DEFINE_FINAL_TYPE (ProfpipeTask, profpipe_task, G_TYPE_OBJECT)

static void
clear_text (gpointer text)
{
  g_free (*(char **) text);
}

GArray *
profpipe_texts_new (void)
{
  GArray *texts = g_array_new (TRUE, TRUE, sizeof (char *));

  g_array_set_clear_func (texts, clear_text);
  return texts;
}

void
profpipe_texts_take (GArray *texts, char *text)
{
  g_array_append_val (texts, text);
}

static void
profpipe_task_finalize (GObject *object)
{
  ProfpipeTask *self = PROFPIPE_TASK (object);

  g_free (self->capture);
  g_clear_object (&self->archive);
  g_free (self->output);
  g_free (self->pipeline);
  g_array_unref (self->companions);
  g_array_unref (self->losses);
  g_free (self->message);
  G_OBJECT_CLASS (profpipe_task_parent_class)->finalize (object);
}

static void
profpipe_task_class_init (ProfpipeTaskClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_task_finalize;
}

static void
profpipe_task_init (ProfpipeTask *self)
{
  self->companions = profpipe_texts_new ();
  self->losses = profpipe_texts_new ();
  self->exit = PROFPIPE_EXIT_FAILED;
}

ProfpipeTask *
profpipe_task_new (const char *capture, ProfpipeArchive *archive)
{
  ProfpipeTask *self = g_object_new (PROFPIPE_TYPE_TASK, NULL);

  self->capture = g_strdup (capture);
  g_set_object (&self->archive, archive);
  if (archive != NULL && profpipe_archive_get_damage (archive) != NULL) {
    profpipe_texts_take (self->losses, g_path_get_basename (profpipe_archive_get_path (archive)));
    profpipe_texts_take (self->losses, g_strdup (profpipe_archive_get_damage (archive)));
  }
  return self;
}

ProfpipeRun *
profpipe_task_make_run (ProfpipeTask *self, ProfpipeBatch *batch, ProfpipePipeline *pipeline)
{
  ProfpipeRun *run = profpipe_run_new (pipeline, self->capture, self->output);

  profpipe_run_set_reproducible (run, batch->tasks->len > 1);
  profpipe_run_set_mirrored (run, batch->tasks->len > 1);
  if (self == batch->tasks->pdata[0])
    profpipe_run_expect_more_captures (run, batch->tasks->len - 1);
  for (const char *const *loss = profpipe_task_list_losses (self); *loss != NULL; loss += 2)
    profpipe_run_report_damage (run, loss[0], loss[1]);
  return run;
}

const char *
profpipe_task_get_capture (ProfpipeTask *self)
{
  g_return_val_if_fail (PROFPIPE_IS_TASK (self), NULL);

  return self->capture;
}

ProfpipeArchive *
profpipe_task_get_archive (ProfpipeTask *self)
{
  g_return_val_if_fail (PROFPIPE_IS_TASK (self), NULL);

  return self->archive;
}

const char *
profpipe_task_get_output (ProfpipeTask *self)
{
  g_return_val_if_fail (PROFPIPE_IS_TASK (self), NULL);

  return self->output;
}

const char *
profpipe_task_get_pipeline (ProfpipeTask *self)
{
  g_return_val_if_fail (PROFPIPE_IS_TASK (self), NULL);

  return self->pipeline;
}

const char *const *
profpipe_task_list_companions (ProfpipeTask *self)
{
  g_return_val_if_fail (PROFPIPE_IS_TASK (self), NULL);

  return (const char *const *) self->companions->data;
}

const char *const *
profpipe_task_list_losses (ProfpipeTask *self)
{
  g_return_val_if_fail (PROFPIPE_IS_TASK (self), NULL);

  return (const char *const *) self->losses->data;
}

ProfpipeExit
profpipe_task_get_exit (ProfpipeTask *self, const char **message)
{
  g_return_val_if_fail (PROFPIPE_IS_TASK (self), PROFPIPE_EXIT_FAILED);

  if (message != NULL)
    *message = self->message;
  return self->exit;
}

void
profpipe_task_set_exit (ProfpipeTask *self, ProfpipeExit status, const char *message)
{
  g_return_if_fail (PROFPIPE_IS_TASK (self));

  char *copy = g_strdup (message);
  g_free (self->message);
  self->message = copy;
  self->exit = status;
}

ProfpipeExit
profpipe_exit_combine (ProfpipeExit first, ProfpipeExit second)
{
  static const ProfpipeExit precedence[] = { PROFPIPE_EXIT_USAGE, PROFPIPE_EXIT_FAILED,
                                             PROFPIPE_EXIT_REGRESSION, PROFPIPE_EXIT_DAMAGED };

  for (gsize i = 0; i < G_N_ELEMENTS (precedence); i++) {
    if (first == precedence[i] || second == precedence[i])
      return precedence[i];
  }
  return PROFPIPE_EXIT_OK;
}
