/* SPDX-License-Identifier: Apache-2.0 */
#include "progress.h"

#include "terminal.h"

#include <string.h>
#include <unistd.h>

#define BAR_WIDTH 24
#define MEGABYTE 1000000
#define REDRAW_INTERVAL (50 * G_TIME_SPAN_MILLISECOND)

gboolean
cli_progress_parse_mode (const char *text, gboolean quiet, CliProgressMode *mode, GError **error)
{
  if (text == NULL || g_str_equal (text, "auto")) {
    gboolean can_draw = isatty (STDERR_FILENO) && g_strcmp0 (g_getenv ("TERM"), "dumb") != 0;

    *mode = can_draw && !quiet ? CLI_PROGRESS_BAR : CLI_PROGRESS_NONE;
  } else if (g_str_equal (text, "none")) {
    *mode = CLI_PROGRESS_NONE;
  } else if (g_str_equal (text, "json")) {
    *mode = CLI_PROGRESS_JSON;
  } else {
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                 "--progress takes auto, none or json, not '%s'", text);
    return FALSE;
  }
  return TRUE;
}

static void
append_running_stages (GString *line, const AppTask *task)
{
  for (guint i = 0; i < task->stages->len; i++) {
    const AppStage *stage = task->stages->pdata[i];

    if (!stage->running)
      continue;
    g_string_append_printf (line, " %s", stage->name);
    if (stage->total_bytes >= MEGABYTE)
      g_string_append_printf (line, " (%.0f of %.0f MB)", (double) stage->bytes / MEGABYTE,
                              (double) stage->total_bytes / MEGABYTE);
    else if (stage->bytes >= MEGABYTE)
      g_string_append_printf (line, " (%.0f MB)", (double) stage->bytes / MEGABYTE);
  }
}

static void
draw_bar (CliProgress *self, const AppTask *task)
{
  g_autoptr (GString) line = g_string_new ("[");
  double fraction = 0;
  guint n_ended = 0;

  for (guint i = 0; i < self->tasks->len; i++) {
    const AppTask *each = self->tasks->pdata[i];

    fraction += app_task_get_fraction (each) / self->tasks->len;
    n_ended += each->ended;
  }
  for (int i = 0; i < BAR_WIDTH; i++)
    g_string_append_c (line, i < (int) (fraction * BAR_WIDTH) ? '#' : '-');
  g_string_append_printf (line, "] %3d%% ", (int) (fraction * 100));
  if (self->tasks->len > 1)
    g_string_append_printf (line, " %u of %u captures", n_ended, self->tasks->len);
  else
    append_running_stages (line, task);
  app_show_status (n_ended < self->tasks->len ? line->str : NULL);
  self->last_drawn = g_get_monotonic_time ();
}

static void
print_json (const AppTask *task, JsonObject *event, const char *line)
{
  g_autoptr (GString) text = g_string_new_len (line, strrchr (line, '}') - line);

  if (!json_object_has_member (event, "capture")) {
    g_string_append (text, ",\"capture\":");
    profpipe_append_json_string (text, task->capture, -1);
  }
  app_print ("%s}", text->str);
}

/* Adds "part: ", unless the text that is to follow begins with it. */
static void
append_prefix (GString *out, const char *part, const char *text)
{
  if (*part != '\0' && !(g_str_has_prefix (text, part) && text[strlen (part)] == ':'))
    g_string_append_printf (out, "%s: ", part);
}

static void
tell (const CliProgress *self, const AppTask *task, JsonObject *event, const char *label,
      const char *text)
{
  g_autoptr (GString) prefix = g_string_new (label);
  const char *file = profpipe_member_get_text (event, "file");
  const char *place = strstr (text, task->capture);

  /* Each stage that reads a file meets its faults. A stage's own crash names no file. */
  if ((*file != '\0' || place != NULL) &&
      !g_hash_table_add (task->told,
                         g_strjoin ("\n", label, file, *file != '\0' ? text : place, NULL)))
    return;
  /* Among several captures, a message must show whose it is, but once is enough. */
  if (task == self->cluster)
    append_prefix (prefix, "cluster step", text);
  else if (self->tasks->len > 1 && !g_str_has_prefix (file, task->capture) && place == NULL)
    append_prefix (prefix, task->capture, text);
  append_prefix (prefix, profpipe_member_get_text (event, "stage"), text);
  append_prefix (prefix, file, text);
  app_tell ("%s%s", prefix->str, text);
}

/* Returns whether the event was worth a message. */
static gboolean
tell_trouble (const CliProgress *self, const AppTask *task, JsonObject *event)
{
  const char *severity = profpipe_member_get_text (event, "severity");

  if (g_str_equal (severity, "damage"))
    tell (self, task, event, "damaged input: ", profpipe_member_get_text (event, "text"));
  else if (g_str_equal (severity, "notice") && !self->quiet)
    tell (self, task, event, "", profpipe_member_get_text (event, "text"));
  else if (g_str_equal (profpipe_member_get_text (event, "state"), "failed"))
    tell (self, task, event, "error: ", profpipe_member_get_text (event, "message"));
  else if (app_event_is (event, "end") && task->message != NULL)
    tell (self, task, event, task->lost ? "damaged input: " : "error: ", task->message);
  else
    return FALSE;
  return TRUE;
}

void
cli_progress_show_event (AppTask *task, JsonObject *event, const char *line, gpointer data)
{
  CliProgress *self = data;
  gboolean told = tell_trouble (self, task, event);

  if (self->mode == CLI_PROGRESS_JSON)
    print_json (task, event, line);
  if (self->mode != CLI_PROGRESS_BAR)
    return;

  gboolean routine = app_event_is (event, "progress") || self->tasks->len > 1;
  if (app_event_is (event, "end"))
    app_show_status (NULL);
  else if (told || !routine || app_event_is (event, "begin") ||
           g_get_monotonic_time () - self->last_drawn > REDRAW_INTERVAL)
    draw_bar (self, task);
}
