/* SPDX-License-Identifier: Apache-2.0 */
#include "request.h"

#include "cache.h"

#include <profpipe/profpipe.h>

/* The command line refuses a longer pipeline file, so all that would run is shown. Twice its limit
 * allows for UTF-16 that grows when it is converted. */
#define PIPELINE_LIMIT (2 * 256 * 1024)

void
request_free (Request *self)
{
  g_free (self->path);
  g_free (self->pipeline);
  g_free (self->output);
  g_free (self);
}

static gboolean
matches (const char *pattern, const char *text)
{
  return g_regex_match_simple (pattern, text, G_REGEX_CASELESS, 0);
}

static char *
read_pipeline (const char *path, gboolean *names_output)
{
  g_autoptr (GBytes) bytes = profpipe_peek_file (path, PROFPIPE_INPUT_TEXT, PIPELINE_LIMIT);
  gboolean found = FALSE, inside = FALSE;

  if (bytes == NULL || g_bytes_get_size (bytes) == 0)
    return NULL;

  g_autofree char *text =
      g_utf8_make_valid (g_bytes_get_data (bytes, NULL), (gssize) g_bytes_get_size (bytes));
  g_auto (GStrv) lines = g_strsplit_set (text, "\r\n", -1);
  for (char **line = lines; *line != NULL; line++) {
    if (*g_strchug (*line) == '[')
      inside = matches ("^\\[\\s*pipeline\\s*\\]", *line);
    else if (inside && matches ("^output\\s*=", *line))
      *names_output = TRUE;
    found |= inside;
  }
  return found ? g_steal_pointer (&text) : NULL;
}

static void
inspect (GTask *task, gpointer source, gpointer path, GCancellable *cancellable)
{
  Request *self = g_new0 (Request, 1);
  gboolean names_output = FALSE;

  self->path = g_strdup (path);
  self->pipeline = read_pipeline (path, &names_output);
  self->output = names_output ? NULL : cache_choose_folder (path);
  g_task_return_pointer (task, self, (GDestroyNotify) request_free);
}

void
request_new_async (const char *path, GCancellable *cancellable, GAsyncReadyCallback callback,
                   gpointer data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, data);

  g_task_set_task_data (task, g_canonicalize_filename (path, NULL), g_free);
  g_task_run_in_thread (task, inspect);
}

Request *
request_new_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

GStrv
request_get_command (const Request *self, const char *program)
{
  g_autoptr (GStrvBuilder) command = g_strv_builder_new ();

  /* Without --redo, a capture that is skipped would not say where its results are. */
  g_strv_builder_add_many (command, program, "--progress=json", "--hooks=+desktop", "--redo", NULL);
  if (self->output != NULL)
    g_strv_builder_add_many (command, "--output", self->output, NULL);
  if (self->pipeline != NULL)
    g_strv_builder_add (command, "--pipeline");
  g_strv_builder_add (command, self->path);
  return g_strv_builder_end (command);
}
