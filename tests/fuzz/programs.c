/* SPDX-License-Identifier: Apache-2.0 */
/* What the programs read by themselves: a result folder, a worker's events, and --options. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "closing-screen.h"
#include "commands.h"
#include "options-string.h"
#include "pipeline/manifest-private.h"
#include "progress.h"
#include "stamp.h"
#include "targets.h"

/* Collects what a program prints. GLib's and the sanitizers' reports still get out. */
typedef struct {
  FILE *stream, *usual_out, *usual_err;
  GPrintFunc usual_handler;
  char *text;
  size_t length;
} Screen;

static void
print_past_screen (const char *text)
{
  dprintf (STDERR_FILENO, "%s", text);
}

static void
screen_open (Screen *self)
{
  *self = (Screen){ .usual_out = stdout, .usual_err = stderr };
  self->usual_handler = g_set_printerr_handler (print_past_screen);
  stdout = stderr = self->stream = open_memstream (&self->text, &self->length);
}

/* No input may steer the terminal. */
static void
screen_close (Screen *self)
{
  stdout = self->usual_out;
  stderr = self->usual_err;
  g_set_printerr_handler (self->usual_handler);
  fclose (self->stream);
  g_assert_true (g_utf8_validate_len (self->text, self->length, NULL));
  g_assert_null (strpbrk (self->text, "\033\r\a\b"));
  free (self->text);
}

static void
show_closing_screen (AppTask *task)
{
  g_autoptr (GPtrArray) tasks = g_ptr_array_new ();

  g_ptr_array_add (tasks, task);
  cli_show_closing_screen (&(AppPlan){ .tasks = tasks, .cluster = task });
  g_ptr_array_add (tasks, task);
  cli_show_closing_screen (&(AppPlan){ .tasks = tasks });
}

static AppTask *
make_task (void)
{
  AppTask *task = app_task_new ("old");

  task->output = g_strdup ("new");
  task->pipeline = g_strdup ("");
  return task;
}

static gboolean
run_diff (char *old, char *new, char *flag)
{
  char *argv[] = { "diff", old, new, "--fail-above=1", flag, NULL };
  g_autoptr (GError) error = NULL;
  ProfpipeExit status = cli_diff (G_N_ELEMENTS (argv) - 1, argv, &error);

  g_assert_cmpint (status, !=, PROFPIPE_EXIT_USAGE);
  g_assert_true ((status == PROFPIPE_EXIT_FAILED) == (error != NULL));
  return error == NULL;
}

static void
check_event (const char *line, gpointer data)
{
  fuzz_assert_strict_json (line, strlen (line));
}

/* No input can guess a stamp's checksum, so the rest is reached through a true stamp. */
static gboolean
resume (const AppTask *task)
{
  AppStamp *stamp = app_stamp_new (task, "");
  g_autofree char *stale = app_stamp_resume (stamp, check_event, NULL);

  g_assert_null (stale);
  app_stamp_write (stamp);

  g_autofree char *end = app_stamp_resume (stamp, check_event, NULL);
  app_stamp_free (stamp);
  return end != NULL;
}

gboolean
fuzz_read_results (ProfpipeRegistry *registry, ProfpipeContext *context, const char *path)
{
  g_autoptr (ProfpipeManifest) manifest = profpipe_manifest_read ("new");
  g_auto (GStrv) owned = profpipe_manifest_list_owned (manifest);
  gboolean taken = owned[0] != NULL && profpipe_manifest_exists (manifest);
  AppTask *task = make_task ();
  Screen screen;

  taken &= resume (task);
  taken &= fuzz_load_on_desktop ("new");
  screen_open (&screen);
  taken &= run_diff ("old", "new", "--top=2") && run_diff ("new", "old", "--json");
  show_closing_screen (task);
  screen_close (&screen);
  app_task_free (task);
  return taken;
}

/* The supervisor notes and shows each event, and hands it to the next attempt's run. */
static gboolean
take_events (ProfpipeRun *run, char **lines)
{
  g_autoptr (GPtrArray) tasks = g_ptr_array_new_with_free_func ((GDestroyNotify) app_task_free);
  CliProgress progress = { .tasks = tasks, .mode = CLI_PROGRESS_JSON };
  AppTask *task = make_task ();
  gboolean restored = FALSE;
  Screen screen;

  g_ptr_array_add (tasks, task);
  screen_open (&screen);
  for (char **line = lines; *line != NULL; line++) {
    g_autoptr (JsonObject) event = app_event_parse (*line);

    if (event == NULL)
      continue;
    app_task_record (task, event);
    cli_progress_show_event (task, event, *line, &progress);
    g_assert_true (app_task_get_fraction (task) >= 0 && app_task_get_fraction (task) <= 1);
    restored |= profpipe_run_restore_stage (run, *line, NULL);
  }
  show_closing_screen (task);
  screen_close (&screen);
  return restored;
}

static gboolean
read_events (ProfpipeRegistry *registry, ProfpipeContext *context, const char *text)
{
  static const char pipeline_text[] = "[pipeline]\nflows = all\n[flow all]\nparsers = stacks\n"
                                      "[parser stacks]\nhooks = flamegraph\n";
  g_autoptr (ProfpipePipeline) pipeline =
      profpipe_pipeline_new_from_text (registry, pipeline_text, NULL);
  g_autoptr (ProfpipeRun) run = profpipe_run_new (pipeline, "stacks.folded", "new");
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  if (!take_events (run, lines))
    return FALSE;
  profpipe_run_execute (run, NULL, NULL);

  g_autofree char *summary = fuzz_read_part ("new/summary.json");
  fuzz_assert_strict_json (summary, strlen (summary));
  fuzz_remove_folder ("new");
  return TRUE;
}

gboolean
fuzz_read_messages (ProfpipeRegistry *registry, ProfpipeContext *context, const char *path)
{
  g_autofree char *options = fuzz_read_part ("options");
  g_autofree char *events = fuzz_read_part ("events");
  g_autoptr (GError) error = NULL;
  g_autofree char *capture = cli_read_options_string (options, &error);

  g_assert_true ((capture == NULL) == (error != NULL));
  return *events != '\0' ? read_events (registry, context, events) : capture != NULL;
}
