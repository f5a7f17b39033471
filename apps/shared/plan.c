/* SPDX-License-Identifier: Apache-2.0 */
#include "plan.h"

#include "archives.h"
#include "cluster.h"
#include "lookalikes.h"
#include "paths.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

void
app_plan_free (AppPlan *self)
{
  g_ptr_array_unref (self->tasks);
  g_ptr_array_unref (self->warnings);
  g_clear_pointer (&self->cluster, app_task_free);
  g_free (self->output);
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

static AppTask *
add_task (AppPlan *self, const char *capture)
{
  AppTask *task = app_task_new (capture);

  task->archive = app_archive_find (capture);
  g_ptr_array_add (self->tasks, task);
  return task;
}

typedef struct {
  AppPlan *plan;
  ProfpipeRegistry *registry;
  gboolean has_pipeline;
  GHashTable *seen;
} Search;

/* What is named like the captures beside it, and holds none, is a capture that was lost. */
static void
add_lost (Search *search, const char *folder, char **found)
{
  g_auto (GStrv) paths = app_list_lookalikes (folder, (const char *const *) found);

  for (char **path = paths; *path != NULL; path++) {
    if (g_strcmp0 (*path, search->plan->output) == 0 || app_archive_detect (*path))
      continue;

    g_autoptr (GError) error = NULL;
    g_auto (GStrv) inner = profpipe_registry_find_captures (search->registry, *path, &error);
    if (inner != NULL || !g_hash_table_add (search->seen, g_strdup (*path)))
      continue;

    /* A longer message lists what each source looked for. */
    gboolean has_cause = strchr (error->message, '\n') == NULL;
    AppTask *task = add_task (search->plan, *path);
    task->lost = TRUE;
    task->message = g_strconcat (has_cause ? error->message : *path,
                                 has_cause ? "" : ": it is cut short, or holds nothing readable",
                                 "; it is named like the captures beside it, so one is lost", NULL);
  }
}

/* Adds what was found at a real path; or else a task that tells why nothing was. */
static void
add_found (Search *search, char *place, char **found, const GError *error)
{
  if (found == NULL && !search->has_pipeline) {
    add_task (search->plan, place)->message = g_strdup (error->message);
    return;
  }

  /* A parser needs no probe to be named in a pipeline file. */
  char *itself[] = { place, NULL };
  for (char **capture = found != NULL ? found : itself; *capture != NULL; capture++) {
    search->plan->searched |= !g_str_equal (*capture, place);
    if (g_hash_table_add (search->seen, g_strdup (*capture)))
      add_task (search->plan, *capture);
  }
  if (found != NULL)
    add_lost (search, place, found);
}

static void
add_archive (Search *search, const char *path)
{
  g_autoptr (GError) error = NULL;
  const AppArchive *archive = app_archive_open (path, &error);

  if (archive == NULL) {
    add_task (search->plan, path)->message = g_strdup (error->message);
    return;
  }

  /* The one folder in an archive may also be the only part of a capture. */
  g_auto (GStrv) found = profpipe_registry_find_captures (search->registry, archive->top, &error);
  if (found == NULL)
    found = profpipe_registry_find_captures (search->registry, archive->root, NULL);
  if (found == NULL && archive->damage != NULL)
    g_prefix_error (&error, "%s: %s\n", archive->path, archive->damage);
  add_found (search, archive->top, found, error);
}

/* Returns whether the folder holds any. */
static gboolean
add_archives_in (Search *search, const char *folder)
{
  g_auto (GStrv) paths = profpipe_list_folder (folder, "(?s).*");
  gboolean any = FALSE;

  for (char **path = paths; *path != NULL; path++) {
    if (app_archive_detect (*path)) {
      add_archive (search, *path);
      any = search->plan->searched = TRUE;
    }
  }
  return any;
}

/* Beside a folder's captures, these could be more of them, and must not be left out in silence. */
static void
note_passed_over (Search *search, const char *folder)
{
  g_auto (GStrv) paths = profpipe_list_folder (folder, "(?s).*");

  for (char **path = paths; *path != NULL; path++) {
    const char *cause = NULL;

    if (g_hash_table_contains (search->seen, *path))
      continue;
    if (access (*path, R_OK) < 0)
      cause = g_strerror (errno);
    else if (app_archive_detect (*path))
      cause = "it is packed; name it as a capture to have it read";
    if (cause != NULL)
      g_ptr_array_add (search->plan->warnings,
                       g_strdup_printf ("%s: passed over: %s", *path, cause));
  }
}

static void
add_captures (Search *search, const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *real = realpath (path, NULL);

  if (real == NULL) {
    const char *cause = g_strerror (errno);

    add_task (search->plan, path)->message = g_strdup_printf ("%s: %s", path, cause);
    return;
  }
  if (app_archive_detect (real)) {
    add_archive (search, real);
    return;
  }

  g_auto (GStrv) found = profpipe_registry_find_captures (search->registry, real, &error);
  if (found != NULL || search->has_pipeline || !add_archives_in (search, real))
    add_found (search, real, found, error);
  if (found != NULL && !g_str_equal (found[0], real))
    note_passed_over (search, real);
}

/* Results must outlast the scratch folder, so with an archive among the captures they all go to a
 * folder that is named after what the user gave. */
static char *
name_output_for_archives (const AppPlan *self, const char *const *paths)
{
  g_autofree char *real = paths[1] == NULL ? realpath (paths[0], NULL) : NULL;
  g_autofree char *given = g_path_get_basename (real != NULL ? real : "captures");

  for (guint i = 0; i < self->tasks->len; i++) {
    const AppArchive *archive = ((AppTask *) self->tasks->pdata[i])->archive;

    if (archive != NULL)
      return app_path_name_results (g_strcmp0 (archive->path, real) == 0 ? archive->name : given);
  }
  return NULL;
}

static char *
choose_output (const AppPlan *self, const AppTask *task, ProfpipePipeline *pipeline)
{
  if (self->output == NULL) {
    g_autoptr (ProfpipeRun) run = profpipe_run_new (pipeline, task->capture, NULL);

    return g_strdup (profpipe_run_get_output (run));
  }
  if (self->tasks->len == 1)
    return g_strdup (self->output);

  g_autofree char *name = g_path_get_basename (task->capture);
  return g_build_filename (self->output, name, NULL);
}

static gboolean
prepare_task (AppPlan *self, AppTask *task, const AppSettings *settings, ProfpipeRegistry *registry,
              ProfpipePipeline *pipeline, GError **error)
{
  g_autoptr (ProfpipePipeline) stock = NULL;
  g_autoptr (GError) cause = NULL;

  if (pipeline == NULL) {
    pipeline = stock = profpipe_pipeline_new_for_capture (registry, task->capture, &cause);
    if (stock == NULL) {
      task->message = g_strdup (cause->message);
      return TRUE;
    }
    if (!app_settings_apply (settings, stock, error))
      return FALSE;
  }
  task->in_cluster = self->tasks->len > 1;
  if (task->in_cluster)
    app_cluster_add_digest (pipeline);
  task->pipeline = profpipe_pipeline_to_text (pipeline);
  task->output = choose_output (self, task, pipeline);
  return TRUE;
}

/* Puts the name of the capture's parent in front, and then a number if that is not enough. */
static char *
make_unique_output (const AppTask *task, GHashTable *uses)
{
  g_autofree char *folder = g_path_get_dirname (task->output);
  g_autofree char *name = g_path_get_basename (task->output);
  g_autofree char *parent = g_path_get_dirname (task->capture);
  g_autofree char *parent_name = g_strdelimit (g_path_get_basename (parent), "/", '_');

  for (guint number = 1;; number++) {
    g_autofree char *unique = number == 1 ? g_strdup_printf ("%s-%s", parent_name, name)
                                          : g_strdup_printf ("%s-%u-%s", parent_name, number, name);
    g_autofree char *path = g_build_filename (folder, unique, NULL);

    if (!g_hash_table_contains (uses, path))
      return g_steal_pointer (&path);
  }
}

static void
count_use (GHashTable *uses, const char *path)
{
  guint count = GPOINTER_TO_UINT (g_hash_table_lookup (uses, path));

  g_hash_table_insert (uses, g_strdup (path), GUINT_TO_POINTER (count + 1));
}

static void
separate_outputs (AppPlan *self)
{
  g_autoptr (GHashTable) uses = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  if (self->output != NULL) {
    g_autofree char *reserved = g_build_filename (self->output, APP_CLUSTER_FOLDER, NULL);

    count_use (uses, reserved);
  }
  for (guint i = 0; i < self->tasks->len; i++) {
    const AppTask *task = self->tasks->pdata[i];

    if (task->output != NULL)
      count_use (uses, task->output);
  }
  for (guint i = 0; i < self->tasks->len; i++) {
    AppTask *task = self->tasks->pdata[i];

    if (task->output == NULL || GPOINTER_TO_UINT (g_hash_table_lookup (uses, task->output)) == 1)
      continue;

    char *unique = make_unique_output (task, uses);
    count_use (uses, unique);
    g_free (task->output);
    task->output = unique;
  }
}

AppPlan *
app_plan_new (const AppSettings *settings, ProfpipeRegistry *registry, ProfpipePipeline *pipeline,
              GError **error)
{
  const char *const *paths = (const char *const *) settings->captures;
  const char *output = settings->output;

  if (paths == NULL && pipeline != NULL)
    paths = profpipe_pipeline_get_inputs (pipeline);
  if (output == NULL && pipeline != NULL)
    output = profpipe_pipeline_get_output (pipeline);
  if (paths == NULL || paths[0] == NULL) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_USAGE, "no capture is named%s",
                 pipeline != NULL ? ", here or as 'input' in the pipeline file"
                                  : "; --help shows the usage");
    return NULL;
  }

  g_autoptr (AppPlan) self = g_new0 (AppPlan, 1);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->tasks = g_ptr_array_new_with_free_func ((GDestroyNotify) app_task_free);
  self->warnings = g_ptr_array_new_with_free_func (g_free);
  self->output = output != NULL ? g_canonicalize_filename (output, NULL) : NULL;

  Search search = { self, registry, pipeline != NULL, seen };
  for (const char *const *path = paths; *path != NULL; path++)
    add_captures (&search, *path);
  if (self->output == NULL)
    self->output = name_output_for_archives (self, paths);
  if (self->output == NULL && paths[1] == NULL && self->tasks->len > 1)
    self->output = app_cluster_name_output (paths[0]);
  for (guint i = 0; i < self->tasks->len; i++) {
    AppTask *task = self->tasks->pdata[i];

    if (task->message == NULL && !prepare_task (self, task, settings, registry, pipeline, error))
      return NULL;
  }
  separate_outputs (self);
  self->cluster = app_cluster_plan (self->tasks, self->output, registry);
  return g_steal_pointer (&self);
}
