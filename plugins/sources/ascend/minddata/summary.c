/* SPDX-License-Identifier: Apache-2.0 */
/* minddata_pipeline_summary_N.json, an object of lists, and its CSV twin with a row per key. */
#include "document.h"
#include "minddata.h"
#include "rounding.h"

typedef struct {
  GObject parent;
} MinddataSummary;

typedef enum {
  COLUMN_ID,
  COLUMN_NAME,
  COLUMN_LABEL,
  COLUMN_WORKERS,
  COLUMN_MEAN_FILL,
  COLUMN_FILL,
  COLUMN_EMPTY,
  COLUMN_CHILDREN,
  COLUMN_PARENT,
  COLUMN_CPU,
  COLUMN_CPU_PER_WORKER,
} Column;

static const char *const column_keys[] = {
  "op_ids",
  "op_names",
  "pipeline_ops",
  "num_workers",
  "queue_average_size",
  "queue_utilization_pct",
  "queue_empty_freq_pct",
  "children_ids",
  "parent_id",
  "avg_cpu_pct",
  "avg_cpu_pct_per_worker",
};

static const char *const time_keys[MINDDATA_N_TIMES] = {
  "per_pipeline_time",
  "per_push_queue_time",
  "per_batch_time",
  "time_between_batches",
};

static void
append_figure (GString *out, double value, const char *unknown)
{
  if (value == MINDDATA_UNKNOWN)
    g_string_append (out, unknown);
  else
    profpipe_append_double (out, value);
}

static void
append_item (GString *out, const MinddataOperator *op, Column column)
{
  switch (column) {
  case COLUMN_ID:
    profpipe_append_integer (out, op->id);
    break;
  case COLUMN_NAME:
    profpipe_append_json_string (out, op->name, -1);
    break;
  case COLUMN_LABEL:
    profpipe_append_json_string (out, op->label, -1);
    break;
  case COLUMN_WORKERS:
    profpipe_append_integer (out, op->workers);
    break;
  case COLUMN_MEAN_FILL:
    append_figure (out, round_as_python (op->mean_fill, 2), "-1");
    break;
  case COLUMN_FILL:
    append_figure (out, op->fill_percent, "-1");
    break;
  case COLUMN_EMPTY:
    append_figure (out, op->empty_percent, "-1");
    break;
  case COLUMN_CHILDREN:
    minddata_append_list (out, op->child_ids);
    break;
  case COLUMN_PARENT:
    profpipe_append_integer (out, op->parent != NULL ? op->parent->id : MINDDATA_UNKNOWN);
    break;
  case COLUMN_CPU:
    append_figure (out, op->cpu_percent, "0");
    break;
  case COLUMN_CPU_PER_WORKER:
    append_figure (out, op->cpu_per_worker, "-1");
    break;
  }
}

static void
open_list (GString *out, const char *key)
{
  append_key (out, key);
  g_string_append_c (out, '[');
}

static void
append_column (GString *out, const MinddataProfile *profile, Column column)
{
  open_list (out, column_keys[column]);
  for (guint i = 0; i < profile->operators->len; i++) {
    begin_member (out);
    append_item (out, profile->operators->pdata[i], column);
  }
  g_string_append_c (out, ']');
}

static void
append_texts (GString *out, const char *key, char *const *texts, guint n_texts)
{
  if (n_texts == 0)
    return;
  open_list (out, key);
  for (guint i = 0; i < n_texts; i++) {
    begin_member (out);
    profpipe_append_json_string (out, texts[i], -1);
  }
  g_string_append_c (out, ']');
}

static void
append_summary (GString *out, const MinddataProfile *profile)
{
  g_string_append_c (out, '{');
  for (Column column = COLUMN_ID; profile->operators->len > 0 && column < COLUMN_CPU; column++)
    append_column (out, profile, column);
  if (profile->cpu != MINDDATA_CPU_ABSENT)
    append_column (out, profile, COLUMN_CPU);
  for (guint i = 0; i < profile->n_times; i++) {
    open_list (out, time_keys[i]);
    append_figure (out, profile->times[i], "-1");
    g_string_append_c (out, ']');
  }
  if (profile->cpu == MINDDATA_CPU_COMPLETE)
    append_column (out, profile, COLUMN_CPU_PER_WORKER);
  append_texts (out, "cpu_analysis_details", (char **) profile->cpu_findings->pdata,
                profile->cpu_findings->len);
  append_texts (out, "queue_analysis_details", (char **) profile->queue_findings->pdata,
                profile->queue_findings->len);
  if (profile->bottleneck != NULL) {
    append_texts (out, "bottleneck_warning", &profile->bottleneck->label, 1);
    append_texts (out, "bottleneck_suggestion", &profile->suggestion, 1);
  }
  g_string_append_c (out, '}');
}

static void
append_cell (GString *out, Span value)
{
  g_autofree char *text = profpipe_json_dup_text (value.data, value.length);

  profpipe_append_csv_cell (out, text, -1);
}

static void
append_rows (GString *out, const GString *json)
{
  for (Member list = members_of ((Span){ json->str, json->len }); member_next (&list);) {
    append_cell (out, list.key);
    for (Member item = members_of (list.value); member_next (&item);) {
      g_string_append_c (out, ',');
      append_cell (out, item.value);
    }
    g_string_append (out, "\r\n");
  }
}

static gboolean
write_profile (const MinddataProfile *profile, const AscendCapture *capture,
               ProfpipeContext *context, gboolean *wrote, GError **error)
{
  g_autofree char *json_file =
      g_strdup_printf ("minddata_pipeline_summary_%s.json", profile->number);
  g_autofree char *csv_file = g_strdup_printf ("minddata_pipeline_summary_%s.csv", profile->number);
  g_autofree char *result = ascend_capture_find_result (capture, json_file);
  g_autoptr (GString) json = g_string_new (NULL);
  g_autoptr (GString) csv = g_string_new (NULL);

  if (profile->operators->len == 0 && profile->n_times == 0)
    return TRUE;

  g_autoptr (GBytes) report =
      profile->from_report && result != NULL ? document_load (context, result, 1) : NULL;
  if (report != NULL)
    span_append (json, document_get_root (report));
  else
    append_summary (json, profile);
  append_rows (csv, json);
  *wrote = TRUE;
  return ascend_report_write_text (context, json_file, json, error) &&
         ascend_report_write_text (context, csv_file, csv, error);
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  return minddata_write_each (context, write_profile, error);
}

static void
describe (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  ascend_report_describe_file (description,
                               "Sums up the data loader, with its bottleneck and advice",
                               "minddata_pipeline_summary_*.json");
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, "minddata_pipeline_summary_*.csv");
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, MINDDATA_PRODUCT);
}

PROFPIPE_DEFINE_POST_HOOK (MinddataSummary, minddata_summary, NULL, describe, run)
