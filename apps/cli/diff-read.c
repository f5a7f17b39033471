/* SPDX-License-Identifier: Apache-2.0 */
/* Reads one side of a comparison from its result folder. */
#include "diff.h"

#include "members.h"

#include <string.h>

#define STATS_NAME "kernel_stats.csv"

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
  g_clear_pointer (&self->kernels, g_hash_table_unref);
  g_clear_pointer (&self->steps, g_free);
}

/* Returns -1 unless the member is a count or a length of time. */
static gint64
get_amount (JsonObject *object, const char *key)
{
  double size = profpipe_member_get_real (object, key, 0);

  /* A tool that rewrites JSON may turn 5 into 5.0. */
  return size >= 0 && size <= 2.0 * PROFPIPE_TIME_LIMIT
             ? profpipe_member_get_integer (object, key, size > 0 ? (gint64) size : -1)
             : -1;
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
    const char *phase = profpipe_member_get_text (steps->pdata[i], "phase");
    DiffStep *step = &self->steps[i];

    step->phase = *phase != '\0' ? g_intern_string (phase) : NULL;
    step->requests = get_amount (steps->pdata[i], "requests");
    step->tokens = get_amount (steps->pdata[i], "tokens");
    for (int part = 0; part < DIFF_N_PARTS; part++)
      step->parts[part] =
          get_amount (steps->pdata[i], part == DIFF_WHOLE ? "duration_ns" : diff_parts[part].key);
    whole &= step->parts[DIFF_WHOLE] >= 0;
  }
  return whole;
}

static gboolean
read_times (DiffRun *self, JsonObject *summary, GError **error)
{
  JsonObject *device = profpipe_member_get_object (summary, "device");
  gboolean has_whole_steps = read_steps (self, summary);

  for (int i = 0; i < DIFF_N_PARTS; i++)
    self->span[i] = get_amount (device, i == DIFF_WHOLE ? "span_ns" : diff_parts[i].key);
  if (get_amount (summary, "format") != 1)
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
                 "%s: summary.json is not of format 1, the only one that this profpipe reads",
                 self->name);
  else if (self->span[DIFF_WHOLE] <= 0)
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT,
                 "%s: there is no device time to compare%s", self->name,
                 !json_object_has_member (summary, "devices")
                     ? ": the run that made these results did not include the parser `breakdown`"
                     : "");
  else if (!has_whole_steps)
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
                 "%s: a step in summary.json has no valid duration_ns", self->name);
  else
    return TRUE;
  return FALSE;
}

static gboolean
add_kernel (DiffRun *self, const char *name, gint64 calls, gint64 total, GError **error)
{
  if (self->kernels == NULL)
    self->kernels = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);

  DiffKernel *kernel = g_hash_table_lookup (self->kernels, name);
  if (kernel == NULL)
    g_hash_table_insert (self->kernels, g_strdup (name), kernel = g_new0 (DiffKernel, 1));
  if (calls >= 0 && total >= 0 && !__builtin_add_overflow (kernel->calls, calls, &kernel->calls) &&
      !__builtin_add_overflow (kernel->total, total, &kernel->total))
    return TRUE;
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
               "%s: the calls or the time of the kernel %s are out of range", self->name, name);
  return FALSE;
}

/* Takes off the apostrophe that keeps a spreadsheet from running a name. */
static const char *
unguard (const char *name)
{
  return name[0] == '\'' && name[1] != '\0' && strchr ("=+-@\t\r", name[1]) ? name + 1 : name;
}

static gboolean
read_stats (DiffRun *self, ProfpipeContext *context, GError **error)
{
  g_autoptr (ProfpipeInput) input =
      profpipe_context_open_input (context, STATS_NAME, PROFPIPE_INPUT_TEXT, error);
  g_autoptr (ProfpipeTable) table = profpipe_table_new ("kernel_stats", NULL);

  if (input == NULL || !profpipe_table_load_csv (table, input, "TotalDurationNs", error))
    return FALSE;

  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  int name_column = profpipe_table_find_column (table, "Name");
  int calls_column = profpipe_table_find_column (table, "Calls");
  int total_column = profpipe_table_find_column (table, "TotalDurationNs");
  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++) {
    gint64 calls = 0, total = 0;

    if (!profpipe_cursor_get_decimal (cursor, calls_column, 0, &calls, error) ||
        !profpipe_cursor_get_decimal (cursor, total_column, 0, &total, error) ||
        !add_kernel (self, unguard (profpipe_cursor_get_text (cursor, name_column)), calls, total,
                     error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
read_top_kernels (DiffRun *self, JsonObject *summary, GError **error)
{
  JsonObject *kernels = profpipe_member_get_object (summary, "kernels");
  g_autoptr (GPtrArray) top = member_list_objects (kernels, "top");

  self->kernels_partial = get_amount (profpipe_member_get_object (kernels, "rest"), "names") > 0;
  for (guint i = 0; i < top->len; i++) {
    JsonObject *kernel = top->pdata[i];

    if (!add_kernel (self, profpipe_member_get_text (kernel, "name"), get_amount (kernel, "calls"),
                     get_amount (kernel, "total_ns"), error))
      return FALSE;
  }
  return TRUE;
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
diff_run_read (DiffRun *self, CliSource *source, GError **error)
{
  g_autoptr (ProfpipeContext) context = profpipe_context_new_for_reading (source->results);
  g_autoptr (JsonNode) root = profpipe_context_read_json (context, "summary.json", error);

  self->name = source->name;
  if (root == NULL)
    return FALSE;

  JsonObject *summary = JSON_NODE_HOLDS_OBJECT (root) ? json_node_get_object (root) : NULL;
  note_health (source, summary);
  if (!read_times (self, summary, error) ||
      !(cli_source_has_file (source, STATS_NAME) ? read_stats (self, context, error)
                                                 : read_top_kernels (self, summary, error)))
    return FALSE;

  g_autoptr (JsonNode) reading = profpipe_context_dup_summary (context);
  note_health (source, json_node_get_object (reading));
  return TRUE;
}
