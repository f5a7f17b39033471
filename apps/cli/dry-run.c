/* SPDX-License-Identifier: Apache-2.0 */
#include "dry-run.h"

#include "terminal.h"

#include <stdio.h>
#include <unistd.h>

ProfpipeExit
cli_check (const AppSettings *settings, ProfpipeRegistry *registry, ProfpipePipeline *pipeline,
           gboolean quiet, GError **error)
{
  ProfpipeExit status = PROFPIPE_EXIT_OK;

  if (pipeline != NULL && !quiet)
    app_print ("%s: the pipeline is valid", settings->pipeline_file);
  if (pipeline != NULL && settings->captures == NULL &&
      profpipe_pipeline_get_inputs (pipeline)[0] == NULL)
    return status;

  g_autoptr (AppPlan) plan = app_plan_new (settings, registry, pipeline, error);
  if (plan == NULL || !profpipe_batch_check (plan->batch, error))
    return PROFPIPE_EXIT_USAGE;
  for (guint i = 0; i < plan->tasks->len; i++) {
    const AppTask *task = plan->tasks->pdata[i];

    if (task->pipeline == NULL) {
      app_tell ("%s", task->message);
      status = PROFPIPE_EXIT_FAILED;
    } else if (!quiet) {
      app_print ("%s: ready; the results would go to %s", task->capture, task->output);
    }
  }
  return status;
}

/* The one stock pipeline that all the captures get, with the flags laid over it. */
static ProfpipePipeline *
find_stock_pipeline (const AppSettings *settings, ProfpipeRegistry *registry, GError **error)
{
  g_autoptr (AppPlan) plan = app_plan_new (settings, registry, NULL, error);

  if (plan == NULL)
    return NULL;

  const AppTask *first = plan->tasks->pdata[0];
  for (guint i = 0; i < plan->tasks->len; i++) {
    const AppTask *task = plan->tasks->pdata[i];

    if (task->pipeline == NULL) {
      g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT, task->message);
      return NULL;
    }
    if (!g_str_equal (task->pipeline, first->pipeline)) {
      g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_USAGE,
                   "--print-pipeline: %s and %s get different pipelines; name one of them",
                   first->capture, task->capture);
      return NULL;
    }
  }
  return profpipe_pipeline_new_from_text (registry, first->pipeline, error);
}

/* The printed file may be saved anywhere, so its paths are absolute. */
static gboolean
set_paths (ProfpipePipeline *pipeline, const AppSettings *settings, GError **error)
{
  g_autoptr (GString) inputs = g_string_new (NULL);

  for (char **capture = settings->captures; capture != NULL && *capture != NULL; capture++) {
    g_autofree char *path = g_canonicalize_filename (*capture, NULL);
    g_autoptr (GString) quoted = g_string_new (path);

    g_string_replace (quoted, "\"", "\"\"", 0);
    g_string_append_printf (inputs, "%s\"%s\"", inputs->len > 0 ? ";" : "", quoted->str);
  }
  if (inputs->len > 0 &&
      !profpipe_pipeline_set_option (pipeline, "pipeline", "input", inputs->str, error))
    return FALSE;
  return settings->output == NULL ||
         profpipe_pipeline_set_option (pipeline, "pipeline", "output", settings->output, error);
}

ProfpipeExit
cli_print_pipeline (const AppSettings *settings, ProfpipeRegistry *registry,
                    ProfpipePipeline *pipeline, GError **error)
{
  g_autoptr (ProfpipePipeline) stock = NULL;

  if (pipeline == NULL)
    pipeline = stock = find_stock_pipeline (settings, registry, error);
  if (pipeline == NULL || !set_paths (pipeline, settings, error))
    return app_exit_for_error (*error);

  g_autofree char *text = profpipe_pipeline_to_text (pipeline);
  /* A file needs the paths' own bytes; a terminal must not get them. */
  if (!isatty (STDOUT_FILENO)) {
    fputs (text, stdout);
    return PROFPIPE_EXIT_OK;
  }

  g_auto (GStrv) lines = g_strsplit (g_strchomp (text), "\n", -1);
  for (char **line = lines; *line != NULL; line++)
    app_print ("%s", *line);
  return PROFPIPE_EXIT_OK;
}
