/* SPDX-License-Identifier: Apache-2.0 */
#include "cluster.h"

#include "paths.h"

#include <errno.h>
#include <string.h>

/* The cluster step's capture: a list of this run's captures and their result folders. It keeps
 * what an earlier run left in the same place from counting. */
#define ROSTER_NAME ".profpipe-captures.json"

#define CLUSTER_PIPELINE "[pipeline]\nflows = ranks\n[flow ranks]\nparsers = cluster\n"
#define CLUSTER_HOOK_GROUP "cluster-files"

void
app_cluster_add_digest (ProfpipePipeline *pipeline)
{
  /* Without that hook, the cluster step says that the digests are missing. */
  profpipe_pipeline_add_hook (pipeline, "rank-digest", NULL);
}

char *
app_cluster_name_output (const char *folder)
{
  g_autofree char *real = realpath (folder, NULL);
  g_autofree char *name = g_path_get_basename (real != NULL ? real : folder);

  return app_path_name_results (*name != '/' ? name : "captures");
}

/* The innermost folder that holds every capture that can run; NULL if none can. */
static char *
find_common_folder (GPtrArray *tasks)
{
  char *folder = NULL;

  for (guint i = 0; i < tasks->len; i++) {
    const AppTask *task = tasks->pdata[i];

    while (task->pipeline != NULL &&
           (folder == NULL || !app_path_lies_in (task->capture, folder))) {
      g_autofree char *inner = folder;

      folder = g_path_get_dirname (inner != NULL ? inner : task->capture);
    }
  }
  return folder;
}

static GPtrArray *
list_other_files (const char *folder, GHashTable *captures)
{
  g_auto (GStrv) paths = profpipe_list_folder (folder, "(?s).*");
  GPtrArray *others = g_ptr_array_new_with_free_func (g_free);

  for (char **path = paths; *path != NULL; path++)
    if (!g_hash_table_contains (captures, *path) && g_file_test (*path, G_FILE_TEST_IS_REGULAR))
      g_ptr_array_add (others, g_strdup (*path));
  return others;
}

/* A capture may be the first of several files whose names begin with the same word. */
static GStrv
find_companions (const char *capture, GPtrArray *others)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  const char *name = strrchr (capture, '/') + 1;
  gsize length = name - capture + strcspn (name, "._");

  for (guint i = 0; i < others->len; i++) {
    const char *other = others->pdata[i];

    if (strncmp (other, capture, length) == 0 && strchr ("._", other[length]) != NULL)
      g_strv_builder_add (builder, other);
  }
  return g_strv_builder_end (builder);
}

static void
assign_companions (GPtrArray *tasks)
{
  g_autoptr (GHashTable) captures = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) others =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_ptr_array_unref);

  for (guint i = 0; i < tasks->len; i++)
    g_hash_table_add (captures, ((AppTask *) tasks->pdata[i])->capture);
  for (guint i = 0; i < tasks->len; i++) {
    AppTask *task = tasks->pdata[i];

    if (task->pipeline == NULL || !g_file_test (task->capture, G_FILE_TEST_IS_REGULAR))
      continue;

    g_autofree char *folder = g_path_get_dirname (task->capture);
    if (!g_hash_table_contains (others, folder))
      g_hash_table_insert (others, g_strdup (folder), list_other_files (folder, captures));
    task->companions = find_companions (task->capture, g_hash_table_lookup (others, folder));
  }
}

AppTask *
app_cluster_plan (GPtrArray *tasks, const char *output, ProfpipeRegistry *registry)
{
  g_autofree char *common = tasks->len > 1 ? find_common_folder (tasks) : NULL;

  if (common == NULL)
    return NULL;
  assign_companions (tasks);

  g_autofree char *root = output != NULL ? g_strdup (output) : app_cluster_name_output (common);
  g_autofree char *roster = g_build_filename (root, APP_CLUSTER_FOLDER, ROSTER_NAME, NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (ProfpipePipeline) pipeline =
      profpipe_pipeline_new_from_text (registry, CLUSTER_PIPELINE, &error);
  AppTask *cluster = app_task_new (roster);

  cluster->output = g_path_get_dirname (roster);
  cluster->in_cluster = TRUE;
  if (pipeline != NULL && profpipe_pipeline_select_hooks (
                              pipeline, (const char *[]){ CLUSTER_HOOK_GROUP, NULL }, &error))
    cluster->pipeline = profpipe_pipeline_to_text (pipeline);
  else
    cluster->message = g_strdup_printf ("the cluster step cannot run: %s", error->message);
  return cluster;
}

/* File names need not be UTF-8, so they are escaped as in a URI. */
static void
append_path (GString *out, const char *key, const char *path)
{
  g_autofree char *escaped = g_uri_escape_string (path, "/", TRUE);

  g_string_append_printf (out, ", \"%s\": ", key);
  profpipe_append_json_string (out, escaped, -1);
}

static void
append_task (GString *out, const AppTask *task, const char *root)
{
  g_string_append_printf (out, "{\"exit\": %d", task->exit);
  append_path (out, "capture", task->capture);
  /* After a fault of the whole task, the files in its folder may be an earlier run's. */
  if (task->message == NULL) {
    g_autofree char *relative = app_path_lies_in (task->output, root)
                                    ? g_build_filename ("..", task->output + strlen (root), NULL)
                                    : NULL;

    append_path (out, "results", relative != NULL ? relative : task->output);
  }
  g_string_append_c (out, '}');
}

static gboolean
write_roster (const AppTask *cluster, GPtrArray *tasks, GError **error)
{
  g_autoptr (GString) text = g_string_new ("{\"format\": 1, \"captures\": [");
  g_autofree char *root = g_path_get_dirname (cluster->output);

  for (guint i = 0; i < tasks->len; i++)
    append_task (g_string_append (text, i > 0 ? ",\n" : "\n"), tasks->pdata[i], root);
  g_string_append (text, "\n]}\n");
  if (g_mkdir_with_parents (cluster->output, 0750) < 0) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_IO,
                 "%s: cannot make the result folder: %s; choose another with -o", cluster->output,
                 g_strerror (errno));
    return FALSE;
  }
  return g_file_set_contents_full (cluster->capture, text->str, (gssize) text->len,
                                   G_FILE_SET_CONTENTS_CONSISTENT, 0640, error);
}

ProfpipeExit
app_cluster_run (AppTask *cluster, GPtrArray *tasks, const AppSupervision *supervision)
{
  g_autoptr (GPtrArray) alone = g_ptr_array_new ();
  g_autoptr (GError) error = NULL;
  AppSupervision afresh = *supervision;

  if (cluster->pipeline != NULL && !write_roster (cluster, tasks, &error)) {
    g_clear_pointer (&cluster->pipeline, g_free);
    cluster->message = g_strdup (error->message);
  }
  afresh.program_mark = NULL;
  g_ptr_array_add (alone, cluster);
  return app_supervise (alone, &afresh);
}
