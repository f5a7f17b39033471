/* SPDX-License-Identifier: Apache-2.0 */
#include "source.h"

#include "progress.h"
#include "scratch.h"
#include "supervisor.h"
#include "terminal.h"

#include <string.h>
#include <unistd.h>

#define SUMMARY_PEEK 4096

void
cli_source_add_flags (CliSourceFlags *flags, GOptionContext *context)
{
  static const char *const wanted[] = { "steps", "step-marker",      "set",
                                        "jobs",  G_OPTION_REMAINING, NULL };
  const GOptionEntry entries[] = {
    { "quiet", 'q', 0, G_OPTION_ARG_NONE, &flags->quiet, "Show no progress and no notices", NULL },
    G_OPTION_ENTRY_NULL,
  };

  app_settings_add_flags (&flags->settings, context, wanted);
  g_option_context_add_main_entries (context, entries, NULL);
}

void
cli_source_free (CliSource *self)
{
  g_clear_pointer (&self->plan, app_plan_free);
  g_clear_object (&self->archive);
  g_free (self->name);
  g_free (self->results);
  g_free (self);
}

/* A summary.json that is kept alone, as a baseline is, counts too. */
static gboolean
is_result_folder (const char *path)
{
  g_autofree char *log = g_build_filename (path, "profpipe.log", NULL);
  g_autofree char *database = g_build_filename (path, "profpipe.db", NULL);
  g_autofree char *summary = g_build_filename (path, "summary.json", NULL);
  g_autoptr (GBytes) start = profpipe_peek_file (summary, PROFPIPE_INPUT_TEXT, SUMMARY_PEEK);

  return access (log, F_OK) == 0 || access (database, F_OK) == 0 ||
         (start != NULL && strstr (g_bytes_get_data (start, NULL), "\"format\"") != NULL);
}

/* A run keeps a journal until it has ended, and writes the summary only then. */
static gboolean
is_unfinished (const char *path)
{
  g_autofree char *journal = g_build_filename (path, ".profpipe-journal", NULL);
  g_autofree char *summary = g_build_filename (path, "summary.json", NULL);

  return access (journal, F_OK) == 0 && access (summary, F_OK) != 0;
}

static AppPlan *
plan_run (const char *path, const char *hook, const AppSettings *flags, ProfpipeRegistry *registry,
          GError **error)
{
  g_autofree char *output = profpipe_scratch_make_folder (error);
  AppSettings settings = { .captures = (char *[]){ (char *) path, NULL },
                           .hooks = (char *[]){ (char *) hook, NULL },
                           .output = output };
  g_autoptr (GError) cause = NULL;

  if (output == NULL)
    return NULL;

  /* Without the user's flags, a fault can only be the capture's. */
  g_autoptr (AppPlan) plain = app_plan_new (&settings, registry, NULL, &cause);
  if (plain == NULL) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT,
                 "%s: this kind of capture does not give what is needed (%s)", path,
                 cause->message);
    return NULL;
  }
  if (flags->steps == NULL && flags->step_marker == NULL && flags->assignments == NULL)
    return g_steal_pointer (&plain);
  settings.steps = flags->steps;
  settings.step_marker = flags->step_marker;
  settings.assignments = flags->assignments;
  return app_plan_new (&settings, registry, NULL, error);
}

static gboolean
check_single (const CliSource *self, GError **error)
{
  GPtrArray *tasks = self->plan->tasks;
  const AppTask *first = tasks->pdata[0];

  if (tasks->len > 1) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_USAGE,
                 "%s holds %u captures; name one of them:\n%s\n%s%s", self->name, tasks->len,
                 first->capture, ((AppTask *) tasks->pdata[1])->capture,
                 tasks->len > 2 ? "\n..." : "");
    return FALSE;
  }
  if (first->pipeline == NULL)
    g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT, first->message);
  return first->pipeline != NULL;
}

CliSource *
cli_source_new (const char *path, const char *hook, gboolean (*is_result_file) (const char *path),
                const CliSourceFlags *flags, ProfpipeRegistry *registry, GError **error)
{
  g_autoptr (CliSource) self = g_new0 (CliSource, 1);

  self->name = g_strdup (path);
  app_scratch_guard ();
  if (profpipe_archive_detect (path) &&
      (self->archive = profpipe_archive_open (path, error)) == NULL)
    return NULL;

  ProfpipeArchive *archive = self->archive;
  if (archive != NULL)
    app_terminal_add_alias (profpipe_archive_get_root (archive),
                            profpipe_archive_get_path (archive));

  const char *place = archive != NULL ? profpipe_archive_get_top (archive) : path;
  if (is_unfinished (place)) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT,
                 "%s: the run that writes these results has failed, was killed or is under way; "
                 "analyse the capture again",
                 path);
    return NULL;
  }
  if (is_result_folder (place) || (is_result_file != NULL && is_result_file (place))) {
    if (flags->settings.steps != NULL || flags->settings.step_marker != NULL ||
        flags->settings.assignments != NULL) {
      g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_USAGE,
                   "%s holds finished results; --step-marker, --steps and --set need the capture",
                   path);
      return NULL;
    }
    self->results = g_strdup (place);
    if (archive != NULL && profpipe_archive_get_damage (archive) != NULL)
      cli_source_note_health (self, "damage", "", profpipe_archive_get_damage (archive));
    return g_steal_pointer (&self);
  }

  self->plan = plan_run (path, hook, &flags->settings, registry, error);
  if (self->plan == NULL || !check_single (self, error))
    return NULL;
  self->results = g_strdup (self->plan->output);
  return g_steal_pointer (&self);
}

ProfpipeExit
cli_source_run (CliSource *const *sources, guint n_sources, const CliSourceFlags *flags)
{
  g_autoptr (GPtrArray) tasks = g_ptr_array_new ();
  CliProgress progress = { .tasks = tasks, .quiet = flags->quiet };
  AppSupervision supervision = { .jobs = flags->settings.jobs,
                                 .divert_stdout = TRUE,
                                 .on_event = cli_progress_show_event,
                                 .data = &progress };

  for (guint i = 0; i < n_sources; i++) {
    if (sources[i]->plan != NULL)
      g_ptr_array_extend (tasks, sources[i]->plan->tasks, NULL, NULL);
  }
  cli_progress_parse_mode (NULL, flags->quiet, &progress.mode, NULL);
  return tasks->len > 0 ? app_supervise (tasks, &supervision) : PROFPIPE_EXIT_OK;
}

void
cli_source_note_health (CliSource *self, const char *severity, const char *file,
                        const char *problem)
{
  if (g_strcmp0 (severity, "damage") != 0 && g_strcmp0 (severity, "failure") != 0)
    return;
  self->damaged = TRUE;
  if (self->plan == NULL)
    app_tell ("damaged input: %s: %s%s%s", self->name, file, *file != '\0' ? ": " : "", problem);
}

gboolean
cli_source_has_file (const CliSource *self, const char *name)
{
  g_autofree char *path = g_build_filename (self->results, name, NULL);
  g_autoptr (ProfpipeContext) context = profpipe_context_new_for_reading (self->results);
  g_autoptr (JsonNode) root = profpipe_context_read_json (context, "summary.json", NULL);
  JsonObject *summary =
      root != NULL && JSON_NODE_HOLDS_OBJECT (root) ? json_node_get_object (root) : NULL;
  gboolean has_list = summary != NULL && json_object_has_member (summary, "files");
  g_autoptr (GPtrArray) files = member_list_objects (summary, has_list ? "files" : "earlier_files");
  gboolean is_listed = FALSE;

  for (guint i = 0; i < files->len; i++)
    is_listed |= g_str_equal (profpipe_member_get_text (files->pdata[i], "name"), name);
  return is_listed == has_list && access (path, F_OK) == 0;
}
