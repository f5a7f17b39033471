/* SPDX-License-Identifier: Apache-2.0 */
/* Looks for what is in the way of a batch's results. That reads the smaller files of each earlier
 * result again, so several threads share the folders. */
#include "batch/batch-private.h"

#include "io/relay-private.h"
#include "pipeline/plan-private.h"
#include "pipeline/run-private.h"
#include "pipeline/values-private.h"

#define FOLDERS_PER_THREAD 8 /* fewer are not worth a thread */

/* What the tasks of one pipeline share. */
typedef struct {
  ProfpipePipeline *pipeline;
  GPtrArray *plan;
} Shared;

typedef struct {
  ProfpipeBatch *batch;
  GHashTable *shared; /* by the pipeline's text */
  GError *errors[PROFPIPE_RELAY_SLOTS];
  gsize n_slots;
  GError *error;
} Checker;

static void
shared_free (gpointer data)
{
  Shared *shared = data;

  g_ptr_array_unref (shared->plan);
  g_object_unref (shared->pipeline);
  g_free (shared);
}

static gboolean
check_folder (const ProfpipeBatch *batch, const ProfpipeTask *task, GError **error)
{
  g_autofree char *real = profpipe_real_path (task->output);

  if (batch->tasks->len > 1 && g_str_equal (real, task->capture))
    return profpipe_refuse (error,
                            "%s is a capture, and cannot also hold its results; choose another "
                            "result folder with -o",
                            task->output);
  if (batch->tasks->len > 1 && !g_file_test (real, G_FILE_TEST_IS_DIR))
    return profpipe_refuse (
        error, "%s is in the way of a result folder; move it away, or choose another with -o",
        task->output);
  return TRUE;
}

static ProfpipeTask *
get_task (const ProfpipeBatch *batch, gsize number)
{
  if (number < batch->tasks->len)
    return batch->tasks->pdata[number];
  return number == batch->tasks->len ? batch->cluster : NULL;
}

static gboolean
has_folder (const ProfpipeTask *task)
{
  return task->pipeline != NULL && g_file_test (task->output, G_FILE_TEST_EXISTS);
}

/* It makes the plugins' stages, and so belongs to the caller's thread. */
static gboolean
share_pipeline (Checker *self, const char *text, GError **error)
{
  if (g_hash_table_contains (self->shared, text))
    return TRUE;

  Shared shared = { profpipe_pipeline_new_from_text (self->batch->registry, text, error), NULL };
  if (shared.pipeline == NULL)
    return FALSE;
  shared.plan = profpipe_plan_new (shared.pipeline);
  g_hash_table_insert (self->shared, (gpointer) text, g_memdup2 (&shared, sizeof shared));
  return TRUE;
}

static gboolean
has_task (gpointer data, gsize number)
{
  return get_task (((const Checker *) data)->batch, number) != NULL;
}

static void
check_task (gpointer data, gsize number)
{
  Checker *self = data;
  ProfpipeTask *task = get_task (self->batch, number);
  const Shared *shared =
      has_folder (task) ? g_hash_table_lookup (self->shared, task->pipeline) : NULL;
  GError **error = &self->errors[number % self->n_slots];

  if (shared == NULL || !check_folder (self->batch, task, error))
    return;

  g_autoptr (ProfpipeRun) run = profpipe_task_make_run (task, self->batch, shared->pipeline);
  profpipe_run_check_output (run, shared->plan, error);
}

/* Of several faults, the first task's is told. */
static gboolean
take_verdict (gpointer data, gsize number)
{
  Checker *self = data;

  self->error = g_steal_pointer (&self->errors[number % self->n_slots]);
  return self->error == NULL;
}

gboolean
profpipe_batch_check (ProfpipeBatch *self, GError **error)
{
  static const ProfpipeRelay relay = { has_task, take_verdict, check_task, NULL };

  g_return_val_if_fail (PROFPIPE_IS_BATCH (self), FALSE);

  g_autoptr (GHashTable) shared =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, shared_free);
  Checker checker = { .batch = self, .shared = shared };
  guint n_folders = 0;

  for (gsize i = 0; get_task (self, i) != NULL; i++) {
    if (!has_folder (get_task (self, i)))
      continue;
    if (!share_pipeline (&checker, get_task (self, i)->pipeline, error))
      return FALSE;
    n_folders++;
  }
  checker.n_slots =
      profpipe_relay_count_slots (MIN (g_get_num_processors (), n_folders / FOLDERS_PER_THREAD));
  profpipe_relay_run (&relay, &checker, checker.n_slots);
  for (gsize i = 0; i < checker.n_slots; i++)
    g_clear_error (&checker.errors[i]);
  if (checker.error == NULL)
    return TRUE;
  g_propagate_error (error, checker.error);
  return FALSE;
}
