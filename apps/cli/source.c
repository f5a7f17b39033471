/* SPDX-License-Identifier: Apache-2.0 */
#include "source.h"

#include "progress.h"
#include "scratch.h"
#include "source-cache.h"
#include "supervisor.h"
#include "terminal.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SUMMARY_PEEK 4096

void
cli_source_add_flags (CliSourceFlags *flags, GOptionContext *context)
{
  static const char *const wanted[] = { "steps",  "step-marker",      "set", "jobs",
                                        "memory", G_OPTION_REMAINING, NULL };
  const GOptionEntry entries[] = {
    { "quiet", 'q', 0, G_OPTION_ARG_NONE, &flags->quiet, "Show no progress and no notices", NULL },
    { "no-cache", 0, 0, G_OPTION_ARG_NONE, &flags->no_cache, "Neither read nor fill the cache",
      NULL },
    { "clear-cache", 0, 0, G_OPTION_ARG_NONE, &flags->clear_cache,
      "Empty the cache; it needs no other argument", NULL },
    G_OPTION_ENTRY_NULL,
  };

  app_settings_add_flags (&flags->settings, context, wanted);
  g_option_context_add_main_entries (context, entries, NULL);
}

gboolean
cli_source_prepare_cache (CliSourceFlags *flags, GError **error)
{
  return (flags->no_cache || cli_cache_get_limit (&flags->cache_limit, error)) &&
         (!flags->clear_cache || cli_cache_clear (error));
}

void
cli_source_free (CliSource *self)
{
  g_clear_pointer (&self->plan, app_plan_free);
  g_clear_pointer (&self->entry, cli_cache_entry_free);
  g_clear_object (&self->archive);
  g_ptr_array_unref (self->origin.messages);
  g_ptr_array_unref (self->origin.places);
  g_free (self->key);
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
plan_run (const CliSource *self, GError **error)
{
  /* Whichever command comes first makes what the other needs. */
  static const char *const hooks[] = { "kernel-stats",     "operator-stats", "module-stats",
                                       "collective-stats", "phase-stats",    NULL };
  const AppSettings *flags = &self->flags->settings;
  g_autofree char *output = profpipe_scratch_make_folder (error);
  AppSettings settings = { .captures = (char *[]){ self->name, NULL },
                           .hooks = (char *[]){ "columns", NULL },
                           .optional_hooks = hooks,
                           .output = output };
  g_autoptr (GError) cause = NULL;

  if (output == NULL)
    return NULL;

  /* Without the user's flags, a fault can only be the capture's. */
  g_autoptr (AppPlan) plain = app_plan_new (&settings, self->registry, NULL, &cause);
  if (plain == NULL) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT,
                 "%s: this kind of capture does not give what is needed (%s)", self->name,
                 cause->message);
    return NULL;
  }

  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  if (flags->assignments != NULL)
    g_strv_builder_addv (builder, (const char **) flags->assignments);
  if (self->origin.has_arguments)
    g_strv_builder_add (builder, "columns.arguments=true");

  g_auto (GStrv) assignments = g_strv_builder_end (builder);
  if (flags->steps == NULL && flags->step_marker == NULL && assignments[0] == NULL)
    return g_steal_pointer (&plain);
  settings.steps = flags->steps;
  settings.step_marker = flags->step_marker;
  settings.assignments = assignments;
  return app_plan_new (&settings, self->registry, NULL, error);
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

gboolean
cli_source_renew (CliSource *self, CliSourceWishes wishes, GError **error)
{
  if (self->entry != NULL)
    cli_cache_condemn (self->entry);
  g_clear_pointer (&self->entry, cli_cache_entry_free);
  g_clear_pointer (&self->plan, app_plan_free);
  self->is_made = TRUE;
  self->origin.has_arguments = (wishes & CLI_SOURCE_ARGUMENTS) != 0;
  cli_source_survey_input (self);
  if ((self->plan = plan_run (self, error)) == NULL)
    return FALSE;
  self->origin.is_job = self->plan->cluster != NULL && (wishes & CLI_SOURCE_JOBS) != 0;
  if (!self->origin.is_job && !check_single (self, error))
    return FALSE;
  cli_source_survey_companions (self);
  g_free (self->results);
  self->results = g_strdup (self->plan->output);
  return TRUE;
}

static gboolean
find_kept (CliSource *self, CliSourceWishes wishes)
{
  self->key = cli_source_make_key (self);
  if (self->key != NULL)
    self->entry = cli_cache_find (self->key, (wishes & CLI_SOURCE_ARGUMENTS) != 0, &self->origin);
  if (self->origin.is_job && (wishes & CLI_SOURCE_JOBS) == 0)
    g_clear_pointer (&self->entry, cli_cache_entry_free);
  if (self->entry == NULL)
    return FALSE;
  /* This also removes what killed commands have left. */
  g_free (profpipe_scratch_make_folder (NULL));
  self->is_made = TRUE;
  self->results = g_strdup (self->entry->folder);
  return TRUE;
}

CliSource *
cli_source_new (const char *path, CliSourceWishes wishes,
                gboolean (*is_result_file) (const char *path), const CliSourceFlags *flags,
                ProfpipeRegistry *registry, GError **error)
{
  g_autoptr (CliSource) self = g_new0 (CliSource, 1);

  self->name = g_strdup (path);
  self->flags = flags;
  self->registry = registry;
  self->origin.messages = g_ptr_array_new_with_free_func (g_free);
  self->origin.places = g_ptr_array_new_with_free_func ((GDestroyNotify) g_variant_unref);
  app_scratch_guard ();
  if (find_kept (self, wishes))
    return g_steal_pointer (&self);
  if (profpipe_archive_detect (path) &&
      (self->archive = profpipe_archive_open (path, error)) == NULL)
    return NULL;

  ProfpipeArchive *archive = self->archive;
  if (archive != NULL)
    app_terminal_add_alias (profpipe_archive_get_root (archive),
                            profpipe_archive_get_path (archive));

  const char *place = archive != NULL ? profpipe_archive_get_top (archive) : path;
  g_autofree char *cluster = g_build_filename (place, CLI_CLUSTER_FOLDER, NULL);
  gboolean holds_job = (wishes & CLI_SOURCE_JOB_RESULTS) != 0 && is_result_folder (cluster);
  if (is_unfinished (place) ||
      ((wishes & CLI_SOURCE_JOB_RESULTS) != 0 && is_unfinished (cluster))) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT,
                 "%s: the run that writes these results has failed, was killed or is under way; "
                 "analyse the capture again",
                 path);
    return NULL;
  }
  if (holds_job || is_result_folder (place) || (is_result_file != NULL && is_result_file (place))) {
    if (flags->settings.steps != NULL || flags->settings.step_marker != NULL ||
        flags->settings.assignments != NULL) {
      g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_USAGE,
                   "%s holds finished results; --step-marker, --steps and --set need the capture",
                   path);
      return NULL;
    }
    self->results = g_strdup (place);
    self->holds_job = holds_job;
    if (archive != NULL && profpipe_archive_get_damage (archive) != NULL)
      cli_source_note_health (self, "damage", "", profpipe_archive_get_damage (archive));
    return g_steal_pointer (&self);
  }

  if (cli_source_renew (self, wishes, error))
    return g_steal_pointer (&self);
  if (self->plan == NULL || !is_result_folder (cluster))
    return NULL;
  g_clear_error (error);
  return cli_source_new (path, wishes | CLI_SOURCE_JOB_RESULTS, is_result_file, flags, registry,
                         error);
}

typedef struct {
  CliProgress progress;
  GHashTable *owners; /* the source of each task */
} Watcher;

/* What is told of damage is noted, for the commands that will find the results in the cache. */
static void
show_event (AppTask *task, JsonObject *event, const char *line, gpointer data)
{
  Watcher *watcher = data;
  CliSource *source = g_hash_table_lookup (watcher->owners, task);
  gboolean is_damage = g_str_equal (profpipe_member_get_text (event, "severity"), "damage") ||
                       (task->lost && app_event_is (event, "end"));

  if (is_damage && source->has_told)
    return;
  app_terminal_note_told (is_damage ? source->origin.messages : NULL);
  cli_progress_show_event (task, event, line, &watcher->progress);
  app_terminal_note_told (NULL);
}

/* A job runs alone, with its cluster step. */
static void
run_plans (CliSource *const *sources, guint n_sources, const CliSourceFlags *flags)
{
  g_autoptr (GPtrArray) tasks = g_ptr_array_new ();
  g_autoptr (GHashTable) owners = g_hash_table_new (NULL, NULL);
  g_autoptr (GError) error = NULL;
  AppPlan *job = sources[0]->origin.is_job ? sources[0]->plan : NULL;
  Watcher watcher = { { .tasks = tasks, .quiet = flags->quiet }, owners };
  AppSupervision supervision = { .jobs = flags->settings.jobs,
                                 .divert_stdout = TRUE,
                                 .on_event = show_event,
                                 .data = &watcher,
                                 .memory = flags->settings.memory };

  for (guint i = 0; i < n_sources; i++) {
    for (guint j = 0; j < sources[i]->plan->tasks->len; j++) {
      g_ptr_array_add (tasks, sources[i]->plan->tasks->pdata[j]);
      g_hash_table_insert (owners, sources[i]->plan->tasks->pdata[j], sources[i]);
    }
  }
  cli_progress_parse_mode (NULL, flags->quiet, &watcher.progress.mode, NULL);
  if (job == NULL) {
    app_supervise (tasks, &supervision);
    return;
  }
  watcher.progress.cluster = job->cluster;
  g_hash_table_insert (owners, job->cluster, sources[0]);
  app_plan_run (job, &supervision, &error);
  if (error != NULL)
    app_tell ("%s", error->message);
}

static ProfpipeExit
add_exit (ProfpipeExit status, const AppTask *task)
{
  return profpipe_exit_combine (status, task->ended ? task->exit : PROFPIPE_EXIT_FAILED);
}

static ProfpipeExit
conclude_run (CliSource *self)
{
  ProfpipeExit status = PROFPIPE_EXIT_OK;

  for (guint i = 0; i < self->plan->tasks->len; i++)
    status = add_exit (status, self->plan->tasks->pdata[i]);
  if (self->origin.is_job)
    status = add_exit (status, self->plan->cluster);
  self->origin.is_damaged = status == PROFPIPE_EXIT_DAMAGED;
  if (status == PROFPIPE_EXIT_OK || status == PROFPIPE_EXIT_DAMAGED)
    cli_source_keep (self);
  return status;
}

ProfpipeExit
cli_source_run (CliSource *const *sources, guint n_sources, const CliSourceFlags *flags)
{
  g_autoptr (GPtrArray) singles = g_ptr_array_new ();
  ProfpipeExit status = PROFPIPE_EXIT_OK;

  for (guint i = 0; i < n_sources; i++) {
    if (sources[i]->plan != NULL && sources[i]->origin.is_job)
      run_plans (&sources[i], 1, flags);
    else if (sources[i]->plan != NULL)
      g_ptr_array_add (singles, sources[i]);
  }
  if (singles->len > 0)
    run_plans ((CliSource **) singles->pdata, singles->len, flags);
  for (guint i = 0; i < n_sources; i++) {
    CliSource *source = sources[i];

    for (guint j = 0; source->entry != NULL && j < source->origin.messages->len; j++)
      fputs (source->origin.messages->pdata[j], stderr);
    if (source->plan != NULL)
      status = profpipe_exit_combine (status, conclude_run (source));
    if (source->origin.is_damaged)
      status = profpipe_exit_combine (status, PROFPIPE_EXIT_DAMAGED);
    source->damaged |= source->origin.is_damaged;
    source->has_told = TRUE;
  }
  return status;
}

void
cli_source_note_health (CliSource *self, const char *severity, const char *file,
                        const char *problem)
{
  if (g_strcmp0 (severity, "damage") != 0 && g_strcmp0 (severity, "failure") != 0)
    return;
  self->damaged = TRUE;
  if (!self->is_made)
    app_tell ("damaged input: %s: %s%s%s", self->name, file, *file != '\0' ? ": " : "", problem);
}

gboolean
cli_results_have_file (const char *folder, JsonObject *summary, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  gboolean has_list = summary != NULL && json_object_has_member (summary, "files");
  g_autoptr (GPtrArray) files = member_list_objects (summary, has_list ? "files" : "earlier_files");
  gboolean is_listed = FALSE;

  for (guint i = 0; i < files->len; i++)
    is_listed |= g_str_equal (profpipe_member_get_text (files->pdata[i], "name"), name);
  return is_listed == has_list && access (path, F_OK) == 0;
}

gboolean
cli_folder_has_file (const char *folder, const char *name)
{
  g_autoptr (ProfpipeContext) context = profpipe_context_new_for_reading (folder);
  g_autoptr (JsonNode) root = profpipe_context_read_json (context, "summary.json", NULL);

  return cli_results_have_file (
      folder, root != NULL && JSON_NODE_HOLDS_OBJECT (root) ? json_node_get_object (root) : NULL,
      name);
}
