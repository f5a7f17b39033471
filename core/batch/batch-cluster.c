/* SPDX-License-Identifier: Apache-2.0 */
/* What several captures get beyond a run each: the cluster step. */
#include "batch/batch-private.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "pipeline/earlier-private.h"
#include "pipeline/pipeline-private.h"
#include "pipeline/values-private.h"

#define CLUSTER_PIPELINE "[pipeline]\nflows = ranks\n[flow ranks]\nparsers = " CLUSTER_PARSER "\n"
#define CLUSTER_HOOK_GROUP "cluster-files"

char *
profpipe_batch_name_output (const char *folder)
{
  g_autofree char *real = realpath (folder, NULL);
  g_autofree char *name = g_path_get_basename (real != NULL ? real : folder);

  return profpipe_path_name_results (*name != '/' ? name : "captures");
}

/* The innermost folder that holds every capture that can run; NULL if none can. */
static char *
find_common_folder (GPtrArray *tasks)
{
  char *folder = NULL;

  for (guint i = 0; i < tasks->len; i++) {
    const ProfpipeTask *task = tasks->pdata[i];

    while (task->pipeline != NULL &&
           (folder == NULL || !profpipe_path_lies_in (task->capture, folder))) {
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
static void
add_companions (ProfpipeTask *task, GPtrArray *others)
{
  const char *capture = task->capture;
  const char *name = strrchr (capture, '/') + 1;
  gsize length = name - capture + strcspn (name, "._");

  for (guint i = 0; i < others->len; i++) {
    const char *other = others->pdata[i];

    if (strncmp (other, capture, length) == 0 && strchr ("._", other[length]) != NULL)
      profpipe_texts_take (task->companions, g_strdup (other));
  }
}

static void
assign_companions (GPtrArray *tasks)
{
  g_autoptr (GHashTable) captures = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) others =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_ptr_array_unref);

  for (guint i = 0; i < tasks->len; i++)
    g_hash_table_add (captures, ((ProfpipeTask *) tasks->pdata[i])->capture);
  for (guint i = 0; i < tasks->len; i++) {
    ProfpipeTask *task = tasks->pdata[i];

    if (task->pipeline == NULL || !g_file_test (task->capture, G_FILE_TEST_IS_REGULAR))
      continue;

    g_autofree char *folder = g_path_get_dirname (task->capture);
    if (!g_hash_table_contains (others, folder))
      g_hash_table_insert (others, g_strdup (folder), list_other_files (folder, captures));
    add_companions (task, g_hash_table_lookup (others, folder));
  }
}

/* Plugins read data, such as tables of names, from the plugin folders. */
static void
assign_plugin_data (GPtrArray *tasks)
{
  g_auto (GStrv) folders = profpipe_list_plugin_folders ();

  for (char **folder = folders; *folder != NULL; folder++) {
    g_auto (GStrv) paths = profpipe_list_folder (*folder, "(?!.*\\.(so|ini)$).*");

    for (char **path = paths; *path != NULL; path++) {
      if (!g_file_test (*path, G_FILE_TEST_IS_REGULAR))
        continue;
      for (guint i = 0; i < tasks->len; i++)
        profpipe_texts_take (((ProfpipeTask *) tasks->pdata[i])->companions, g_strdup (*path));
    }
  }
}

static gboolean
copy_option (gpointer key, gpointer value, gpointer data)
{
  gpointer *target = data;

  /* One that the other stage lacks is refused, and is none of its business. */
  profpipe_pipeline_set_option (target[0], target[1], key, value, NULL);
  return FALSE;
}

static void
copy_options (const ProfpipeEntry *entry, ProfpipePipeline *pipeline, const char *stage)
{
  g_tree_foreach (entry->options, copy_option, (gpointer[]){ pipeline, (gpointer) stage });
}

/* What the ranks are asked for, the job is too. */
static void
follow_ranks (ProfpipePipeline *cluster, const ProfpipePipeline *ranks)
{
  for (guint i = 0; i < ranks->entries->len; i++) {
    const ProfpipeEntry *entry = ranks->entries->pdata[i];
    g_autofree char *name = g_strconcat (JOB_HOOK_PREFIX, entry->kind->name, NULL);

    if (g_str_equal (entry->kind->name, RANK_PARSER))
      copy_options (entry, cluster, CLUSTER_PARSER);
    else if (entry->is_hook && (entry->selected || !ranks->has_selection) &&
             profpipe_registry_find_kind (cluster->registry, name, NULL) != NULL &&
             profpipe_pipeline_add_hook (cluster, name, NULL))
      copy_options (entry, cluster, name);
  }
}

void
profpipe_batch_plan_cluster (ProfpipeBatch *self)
{
  GPtrArray *tasks = self->tasks;
  g_autofree char *common = tasks->len > 1 ? find_common_folder (tasks) : NULL;

  if (common == NULL)
    return;
  assign_companions (tasks);
  assign_plugin_data (tasks);

  g_autofree char *root =
      self->output != NULL ? g_strdup (self->output) : profpipe_batch_name_output (common);
  g_autofree char *roster =
      g_build_filename (root, PROFPIPE_CLUSTER_FOLDER, PROFPIPE_ROSTER_NAME, NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (ProfpipePipeline) pipeline =
      profpipe_pipeline_new_from_text (self->registry, CLUSTER_PIPELINE, &error);
  ProfpipeTask *cluster = profpipe_task_new (roster, NULL);

  cluster->output = g_path_get_dirname (roster);
  if (pipeline != NULL && profpipe_pipeline_select_hooks (
                              pipeline, (const char *[]){ CLUSTER_HOOK_GROUP, NULL }, &error)) {
    follow_ranks (pipeline, self->rank_pipeline);
    cluster->pipeline = profpipe_pipeline_to_text (pipeline);
  } else {
    cluster->message = g_strdup_printf ("the cluster step cannot run: %s", error->message);
  }
  self->cluster = cluster;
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
append_task (GString *out, const ProfpipeTask *task, const char *root)
{
  g_string_append_printf (out, "{\"exit\": %d", task->exit);
  append_path (out, "capture", task->capture);
  if (task->message != NULL)
    g_string_append (out, ", \"fault\": true");
  if (task->output != NULL) {
    g_autofree char *relative = profpipe_path_lies_in (task->output, root)
                                    ? g_build_filename ("..", task->output + strlen (root), NULL)
                                    : NULL;

    append_path (out, "results", relative != NULL ? relative : task->output);
  }
  g_string_append_c (out, '}');
}

gboolean
profpipe_batch_prepare_cluster (ProfpipeBatch *self, GError **error)
{
  g_return_val_if_fail (PROFPIPE_IS_BATCH (self) && self->cluster != NULL, FALSE);

  const ProfpipeTask *cluster = self->cluster;
  GPtrArray *tasks = self->tasks;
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
