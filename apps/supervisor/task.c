/* SPDX-License-Identifier: Apache-2.0 */
#include "task.h"

static void
stage_free (gpointer data)
{
  AppStage *stage = data;

  g_free (stage->name);
  g_free (stage->kind);
  g_clear_pointer (&stage->end, json_object_unref);
  g_free (stage);
}

AppTask *
app_task_new (const char *capture)
{
  AppTask *self = g_new0 (AppTask, 1);

  self->capture = g_strdup (capture);
  self->stages = g_ptr_array_new_with_free_func (stage_free);
  self->told = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

void
app_task_free (AppTask *self)
{
  g_free (self->capture);
  g_free (self->output);
  g_free (self->pipeline);
  g_clear_object (&self->planned);
  g_ptr_array_unref (self->stages);
  g_hash_table_unref (self->told);
  g_free (self->message);
  g_free (self);
}

AppStage *
app_task_get_stage (AppTask *self, const char *name)
{
  for (guint i = 0; i < self->stages->len; i++) {
    AppStage *known = self->stages->pdata[i];

    if (g_str_equal (known->name, name))
      return known;
  }

  AppStage *stage = g_new0 (AppStage, 1);
  stage->name = g_strdup (name);
  g_ptr_array_add (self->stages, stage);
  return stage;
}

static void
record_stage (AppStage *stage, JsonObject *event)
{
  if (stage->kind == NULL && json_object_has_member (event, "kind"))
    stage->kind = g_strdup (profpipe_member_get_text (event, "kind"));

  if (app_event_is (event, "stage-begin")) {
    stage->running = TRUE;
  } else if (app_event_is (event, "progress")) {
    double fraction = profpipe_member_get_real (event, "fraction", 0);

    stage->fraction = CLAMP (fraction, stage->fraction, 1);
    stage->bytes = profpipe_member_get_integer (event, "bytes", 0);
    stage->total_bytes = profpipe_member_get_integer (event, "total_bytes", 0);
  } else if (app_event_is (event, "stage-end")) {
    stage->running = FALSE;
    stage->fraction = 1;
    g_clear_pointer (&stage->end, json_object_unref);
    stage->end = json_object_ref (event);
    /* These only serve to restore the stage, and would add up over thousands of captures. */
    json_object_remove_member (event, "summary");
    json_object_remove_member (event, "reports");
  }
}

void
app_task_record (AppTask *self, JsonObject *event)
{
  const char *stage = profpipe_member_get_text (event, "stage");

  if (app_event_is (event, "begin")) {
    g_autoptr (GPtrArray) names = member_list_texts (event, "stages");

    for (guint i = 0; i < names->len; i++)
      app_task_get_stage (self, names->pdata[i]);
  } else if (app_event_is (event, "end")) {
    const char *message = profpipe_member_get_text (event, "message");
    gint64 status = profpipe_member_get_integer (event, "exit", -1);

    self->ended = TRUE;
    self->unchanged = json_object_has_member (event, "unchanged");
    self->exit = status >= 0 && status <= PROFPIPE_EXIT_REGRESSION ? status : PROFPIPE_EXIT_FAILED;
    g_free (self->message);
    self->message = *message != '\0' ? g_strdup (message) : NULL;
  } else if (*stage != '\0' && !app_event_is (event, "report")) {
    record_stage (app_task_get_stage (self, stage), event);
  }
}

double
app_task_get_fraction (const AppTask *self)
{
  double sum = 0;

  if (self->ended)
    return 1;
  for (guint i = 0; i < self->stages->len; i++)
    sum += ((AppStage *) self->stages->pdata[i])->fraction;
  return sum / MAX (self->stages->len, 1);
}

gboolean
app_event_is (JsonObject *event, const char *name)
{
  return g_str_equal (profpipe_member_get_text (event, "event"), name);
}

JsonObject *
app_event_parse (const char *line)
{
  g_autoptr (JsonNode) root = json_from_string (line, NULL);

  return root != NULL && JSON_NODE_HOLDS_OBJECT (root) ? json_node_dup_object (root) : NULL;
}

/* `pairs` holds keys and texts in turn, up to a key or a text that is NULL. */
static char *
close_event (GString *line, const char *const *pairs)
{
  for (; pairs[0] != NULL && pairs[1] != NULL; pairs += 2) {
    g_string_append_printf (line, ",\"%s\":", pairs[0]);
    profpipe_append_json_string (line, pairs[1], -1);
  }
  return g_string_free (g_string_append_c (line, '}'), FALSE);
}

char *
app_event_format_report (const char *stage, const char *severity, const char *file,
                         const char *text)
{
  return close_event (
      g_string_new ("{\"event\":\"report\""),
      (const char *[]){ "stage", stage, "severity", severity, "file", file, "text", text, NULL });
}

char *
app_event_format_failure (const AppStage *stage, const char *message)
{
  return close_event (g_string_new ("{\"event\":\"stage-end\",\"seconds\":0,\"files\":[]"),
                      (const char *[]){ "stage", stage->name, "kind",
                                        stage->kind != NULL ? stage->kind : "", "state", "failed",
                                        "message", message, NULL });
}

char *
app_event_format_end (ProfpipeExit exit, const char *message)
{
  GString *line = g_string_new (NULL);

  g_string_printf (line, "{\"event\":\"end\",\"exit\":%d", exit);
  return close_event (line, (const char *[]){ "message", message, NULL });
}

ProfpipeExit
app_exit_for_error (const GError *error)
{
  if (error->domain == G_OPTION_ERROR ||
      g_error_matches (error, PROFPIPE_ERROR, PROFPIPE_ERROR_USAGE))
    return PROFPIPE_EXIT_USAGE;
  return PROFPIPE_EXIT_FAILED;
}
