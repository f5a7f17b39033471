/* SPDX-License-Identifier: Apache-2.0 */
#include "results.h"

#include "catalogue.h"
#include "members.h"
#include "place.h"
#include "table-files.h"

#include <glib/gi18n.h>

void
results_free (Results *self)
{
  g_clear_pointer (&self->summary, json_object_unref);
  g_clear_pointer (&self->tables, g_ptr_array_unref);
  g_clear_pointer (&self->ranks, ranks_free);
  g_clear_pointer (&self->effects, effects_free);
  g_clear_pointer (&self->store, profpipe_store_free);
  g_clear_pointer (&self->placed, g_hash_table_unref);
  g_string_free (self->table_faults, TRUE);
  g_free (self->no_store_reason);
  g_free (self->folder);
  g_free (self);
}

static JsonObject *
find_named (const Results *self, const char *list, const char *name)
{
  g_autoptr (GPtrArray) entries = member_list_objects (self->summary, list);

  for (guint i = 0; i < entries->len; i++)
    if (g_str_equal (profpipe_member_get_text (entries->pdata[i], "name"), name))
      return entries->pdata[i];
  return NULL;
}

/* A file that the summary does not list is left from an earlier run, and is not shown. */
static char *
find_file (const Results *self, const char *name, const char *hook, GError **error)
{
  const char *message = profpipe_member_get_text (find_named (self, "stages", hook), "message");

  if (find_named (self, "files", name) != NULL)
    return g_build_filename (self->folder, name, NULL);
  if (self->is_job)
    message = _ ("Choose one capture from the list above.");
  g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT, message);
  return NULL;
}

static char *
explain (const GError *error, const char *name)
{
  return g_error_matches (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT)
             ? g_strdup (error->message)
             : g_strdup_printf ("%s: %s", name, error->message);
}

static void
note_fault (Results *self, const GError *error, const char *name)
{
  if (error != NULL && !g_error_matches (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT))
    g_string_append_printf (self->table_faults, "%s%s: %s", self->table_faults->len > 0 ? "\n" : "",
                            name, error->message);
}

static void
load_kernels (Results *self)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *path = find_file (self, "kernel_stats.csv", "kernel-stats", &error);
  g_autofree char *text = NULL;
  Table *table = path != NULL && g_file_get_contents (path, &text, NULL, &error)
                     ? table_parse_kernels (text, &error)
                     : NULL;

  if (table != NULL)
    g_ptr_array_add (self->tables, table);
  note_fault (self, error, "kernel_stats.csv");
}

static void
load_tables (Results *self)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *path = find_file (self, "tables.store", "table-store", &error);
  g_autofree char *text = NULL;
  gsize length = 0;

  if (path != NULL && g_file_get_contents (path, &text, &length, &error))
    table_parse_store (text, length, self->tables, &error);
  note_fault (self, error, "tables.store");
}

static void
load_ranks (Results *self)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *path = find_file (self, "job_timeline.json", "job-timeline", &error);
  g_autoptr (JsonParser) parser = json_parser_new_immutable ();
  JsonNode *root = path != NULL && json_parser_load_from_file (parser, path, &error)
                       ? json_parser_get_root (parser)
                       : NULL;

  self->ranks =
      ranks_new (self->summary,
                 root != NULL && JSON_NODE_HOLDS_OBJECT (root) ? json_node_get_object (root) : NULL,
                 catalogue_find (self->tables, "rank_steps"));
  note_fault (self, error, "job_timeline.json");
}

static void
load_store (Results *self)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *path = find_file (self, PROFPIPE_STORE_FILE_NAME, "timeline-store", &error);

  if (path != NULL)
    self->store = profpipe_store_open (path, &error);
  if (self->store != NULL)
    self->effects = effects_new (self->store);
  if (error != NULL)
    self->no_store_reason = explain (error, PROFPIPE_STORE_FILE_NAME);
}

static JsonObject *
load_summary (const char *folder, GError **error)
{
  g_autofree char *path = g_build_filename (folder, "summary.json", NULL);
  g_autoptr (JsonParser) parser = json_parser_new_immutable ();

  if (!json_parser_load_from_file (parser, path, error))
    return NULL;

  JsonNode *root = json_parser_get_root (parser);
  if (root != NULL && JSON_NODE_HOLDS_OBJECT (root) &&
      profpipe_member_get_integer (json_node_get_object (root), "format", 0) == 1)
    return json_node_dup_object (root);
  g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
                       _ ("summary.json is from another version of profpipe"));
  return NULL;
}

static void
join_store (Results *self)
{
  g_autoptr (GPtrArray) findings = member_list_objects (self->summary, "findings");

  self->placed = g_hash_table_new (NULL, NULL);
  for (guint i = 0; i < findings->len; i++) {
    g_autoptr (GVariant) about = g_variant_ref_sink (about_new_finding (findings->pdata[i]));

    if (place_find (self, about, &(Place){ 0 }))
      g_hash_table_add (self->placed, findings->pdata[i]);
  }
  for (guint i = 0; i < self->tables->len && self->store != NULL; i++)
    ((Table *) self->tables->pdata[i])->origin = self->store->start;
}

static void
load (GTask *task, gpointer source, gpointer folder, GCancellable *cancellable)
{
  g_autoptr (Results) self = g_new0 (Results, 1);
  GError *error = NULL;

  self->folder = g_strdup (folder);
  self->table_faults = g_string_new (NULL);
  self->tables = g_ptr_array_new_with_free_func ((GDestroyNotify) table_free);
  self->summary = load_summary (folder, &error);
  if (self->summary == NULL) {
    g_task_return_error (task, error);
    return;
  }
  self->has_report = find_named (self, "files", REPORT_FILE_NAME) != NULL;
  self->is_job = json_object_has_member (self->summary, "captures");
  load_kernels (self);
  load_tables (self);
  catalogue_complete (self->tables, self->summary);
  load_ranks (self);
  load_store (self);
  join_store (self);
  g_task_return_pointer (task, g_steal_pointer (&self), (GDestroyNotify) results_free);
}

void
results_load_async (const char *folder, GCancellable *cancellable, GAsyncReadyCallback callback,
                    gpointer data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, data);

  g_task_set_task_data (task, g_strdup (folder), g_free);
  g_task_run_in_thread (task, load);
}

Results *
results_load_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

static gboolean
has_lane (JsonObject *device, const ProfpipeStore *store, const ProfpipeStoreLane *lane)
{
  return profpipe_member_get_integer (device, "id", -1) == lane->device &&
         profpipe_member_get_integer (device, "rank", -1) == lane->rank &&
         g_str_equal (profpipe_member_get_text (device, "node"), store->names + lane->node);
}

JsonObject *
results_find_device (const Results *self, guint32 device)
{
  g_autoptr (GPtrArray) others = member_list_objects (self->summary, "device_details");
  JsonObject *busiest = profpipe_member_get_object (self->summary, "device");

  if (device == PROFPIPE_NONE || has_lane (busiest, self->store, &self->store->lanes[device]))
    return busiest;
  for (guint i = 0; i < others->len; i++)
    if (has_lane (others->pdata[i], self->store, &self->store->lanes[device]))
      return others->pdata[i];
  return NULL;
}

guint
results_count_problems (const Results *self, const char *severity)
{
  g_autoptr (GPtrArray) health = member_list_objects (self->summary, "health");
  guint count = 0;

  for (guint i = 0; i < health->len; i++)
    count += g_str_equal (profpipe_member_get_text (health->pdata[i], "severity"), severity);
  return count;
}
