/* SPDX-License-Identifier: Apache-2.0 */
/* Reads one side of a comparison from its result folder. */
#include "diff.h"

#include "members.h"

const DiffPart diff_parts[DIFF_N_PARTS] = {
  { NULL, NULL },
  { "compute_ns", "compute" },
  { "exposed_communication_ns", "exposed communication" },
  { "exposed_copy_ns", "exposed copy" },
  { "idle_ns", "idle" },
};

void
diff_run_clear (DiffRun *self)
{
  for (DiffKind kind = 0; kind < DIFF_N_KINDS; kind++)
    g_clear_pointer (&self->tables[kind].items, g_hash_table_unref);
  g_clear_pointer (&self->steps, g_free);
}

gint64
diff_get_amount (JsonObject *object, const char *key)
{
  double size = profpipe_member_get_real (object, key, 0);

  /* A tool that rewrites JSON may turn 5 into 5.0. */
  return size >= 0 && size <= 2.0 * PROFPIPE_TIME_LIMIT
             ? profpipe_member_get_integer (object, key, size > 0 ? (gint64) size : -1)
             : -1;
}

DiffStep
diff_read_step (JsonObject *object)
{
  const char *phase = profpipe_member_get_text (object, "phase");
  DiffStep step = { .phase = *phase != '\0' ? g_intern_string (phase) : NULL,
                    .id = profpipe_member_get_integer (object, "id", 0),
                    .requests = diff_get_amount (object, "requests"),
                    .tokens = diff_get_amount (object, "tokens") };

  for (int part = 0; part < DIFF_N_PARTS; part++)
    step.parts[part] =
        diff_get_amount (object, part == DIFF_WHOLE ? "duration_ns" : diff_parts[part].key);
  return step;
}

/* Returns whether each step has a length. */
static gboolean
read_steps (DiffRun *self, JsonObject *summary)
{
  g_autoptr (GPtrArray) steps = member_list_objects (summary, "steps");
  gboolean whole = steps->len == member_length (summary, "steps");

  self->has_inferred_steps =
      g_str_equal (profpipe_member_get_text (summary, "steps_from"), "inferred");
  self->n_steps = steps->len;
  self->steps = g_new0 (DiffStep, steps->len);
  for (guint i = 0; i < steps->len; i++) {
    self->steps[i] = diff_read_step (steps->pdata[i]);
    whole &= self->steps[i].parts[DIFF_WHOLE] >= 0;
  }
  return whole;
}

static gboolean
read_times (DiffRun *self, JsonObject *summary, GError **error)
{
  JsonObject *device = profpipe_member_get_object (summary, "device");
  gboolean has_whole_steps = read_steps (self, summary);

  for (int i = 0; i < DIFF_N_PARTS; i++)
    self->span[i] = diff_get_amount (device, i == DIFF_WHOLE ? "span_ns" : diff_parts[i].key);
  if (diff_get_amount (summary, "format") != 1)
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
                 "%s: summary.json is not of format 1, the only one that this profpipe reads",
                 self->name);
  else if (self->span[DIFF_WHOLE] <= 0)
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT,
                 "%s: there is no device time to compare%s", self->name,
                 !json_object_has_member (summary, "devices")
                     ? ": the parser `breakdown` did not finish in the run that made them"
                     : "");
  else if (!has_whole_steps)
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
                 "%s: a step in summary.json has no valid duration_ns", self->name);
  else
    return TRUE;
  return FALSE;
}

static void
note_health (CliSource *source, JsonObject *summary)
{
  g_autoptr (GPtrArray) health = member_list_objects (summary, "health");

  for (guint i = 0; i < health->len; i++) {
    JsonObject *entry = health->pdata[i];

    cli_source_note_health (source, profpipe_member_get_text (entry, "severity"),
                            profpipe_member_get_text (entry, "file"),
                            profpipe_member_get_text (entry, "problem"));
  }
}

gboolean
diff_folder_open (DiffFolder *self, CliSource *source, const char *path, GError **error)
{
  self->source = source;
  self->path = g_strdup (path);
  self->context = profpipe_context_new_for_reading (path);
  self->root = profpipe_context_read_json (self->context, "summary.json", error);
  if (self->root == NULL)
    return FALSE;
  self->summary = JSON_NODE_HOLDS_OBJECT (self->root) ? json_node_get_object (self->root) : NULL;
  note_health (source, self->summary);
  return TRUE;
}

/* Damage that was met in reading the folder's files counts as the source's. */
void
diff_folder_clear (DiffFolder *self)
{
  if (self->root != NULL) {
    g_autoptr (JsonNode) reading = profpipe_context_dup_summary (self->context);

    note_health (self->source, json_node_get_object (reading));
  }
  g_clear_pointer (&self->root, json_node_unref);
  g_clear_object (&self->context);
  g_clear_pointer (&self->path, g_free);
}

gboolean
diff_run_read (DiffRun *self, CliSource *source, GError **error)
{
  g_autofree char *own = g_build_filename (source->results, "summary.json", NULL);
  g_autofree char *cluster = g_build_filename (source->results, CLI_CLUSTER_FOLDER, NULL);
  gboolean holds_job =
      !g_file_test (own, G_FILE_TEST_EXISTS) && g_file_test (cluster, G_FILE_TEST_IS_DIR);
  g_auto (DiffFolder) folder = { 0 };

  self->name = source->name;
  self->memory_peak = -1;
  if (!diff_folder_open (&folder, source, holds_job ? cluster : source->results, error) ||
      !read_times (self, folder.summary, error))
    return FALSE;
  return diff_get_amount (folder.summary, "captures") > 0
             ? diff_run_add_ranks (self, &folder, error)
             : diff_run_add_tables (self, &folder, error);
}
