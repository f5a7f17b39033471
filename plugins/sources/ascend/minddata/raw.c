/* SPDX-License-Identifier: Apache-2.0 */
/* minddata_pipeline_raw_N.csv: the operators that have a queue, from the root down. */
#include "minddata.h"

#define HEADER                                                                                     \
  "op_id,op_type,num_workers,output_queue_size,output_queue_average_size,output_queue_length,"     \
  "output_queue_usage_rate,sample_interval,parent_id,children_id\r\n"

typedef struct {
  GObject parent;
} MinddataRaw;

typedef struct {
  const MinddataOperator *op, *parent;
} Visit;

static gboolean
has_queue (const MinddataOperator *op)
{
  return op->fills != NULL;
}

static void
append_list_cell (GString *out, const GArray *numbers)
{
  g_autoptr (GString) list = g_string_new (NULL);

  minddata_append_list (list, numbers);
  profpipe_append_csv_cell (out, list->str, (gssize) list->len);
}

static void
append_queue (GString *out, const MinddataOperator *op)
{
  if (!has_queue (op)) {
    g_string_append (out, ",,,");
    return;
  }
  append_list_cell (out, op->fills);
  g_string_append_c (out, ',');
  if (op->fills->len > 0)
    profpipe_append_double (out, op->mean_fill);
  g_string_append_printf (out, ",%" G_GINT64_FORMAT ",", op->capacity);
  if (op->fills->len > 0)
    profpipe_append_double (out, op->mean_fill / (double) op->capacity);
}

static void
append_row (GString *out, const MinddataProfile *profile, Visit visit, const GPtrArray *children)
{
  g_autoptr (GArray) ids = g_array_new (FALSE, FALSE, sizeof (gint64));

  g_string_append_printf (out, "%" G_GINT64_FORMAT ",", visit.op->id);
  profpipe_append_csv_cell (out, visit.op->type, -1);
  g_string_append_c (out, ',');
  if (visit.op->workers != MINDDATA_UNKNOWN)
    profpipe_append_integer (out, visit.op->workers);
  g_string_append_c (out, ',');
  append_queue (out, visit.op);
  g_string_append_printf (out, ",%" G_GINT64_FORMAT ",", profile->sampling_interval);
  if (visit.parent != NULL)
    profpipe_append_integer (out, visit.parent->id);
  g_string_append_c (out, ',');
  for (guint i = 0; i < children->len; i++)
    g_array_append_val (ids, ((const MinddataOperator *) children->pdata[i])->id);
  if (ids->len > 0)
    append_list_cell (out, ids);
  g_string_append (out, "\r\n");
}

static void
append_tree (GString *out, const MinddataProfile *profile)
{
  g_autoptr (GArray) visits = g_array_new (FALSE, FALSE, sizeof (Visit));
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < profile->operators->len; i++) {
    Visit root = { .op = profile->operators->pdata[i] };
    if (root.op->parent == NULL)
      g_array_append_val (visits, root);
  }
  for (guint i = 0; i < visits->len; i++) {
    Visit visit = g_array_index (visits, Visit, i);
    g_autoptr (GPtrArray) children = minddata_operator_list_inputs (visit.op, has_queue);

    append_row (out, profile, visit, children);
    for (guint j = 0; j < children->len; j++) {
      Visit next = { children->pdata[j], visit.op };
      if (g_hash_table_add (seen, children->pdata[j]))
        g_array_append_val (visits, next);
    }
  }
}

static gboolean
write_profile (const MinddataProfile *profile, const AscendCapture *capture,
               ProfpipeContext *context, gboolean *wrote, GError **error)
{
  g_autofree char *file = g_strdup_printf ("minddata_pipeline_raw_%s.csv", profile->number);
  g_autofree char *path = profile->from_report ? ascend_capture_find_result (capture, file) : NULL;
  g_autoptr (ProfpipeTable) result =
      ascend_csv_load (context, file, (const char *[]){ path, NULL }, NULL);
  g_autoptr (GString) text = g_string_new (HEADER);

  if (profile->from_report ? result == NULL : profile->operators->len == 0)
    return TRUE;
  *wrote = TRUE;
  if (profile->from_report)
    return ascend_report_write_table (context, file, result, error);
  append_tree (text, profile);
  return ascend_report_write_text (context, file, text, error);
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  return minddata_write_each (context, write_profile, error);
}

static void
describe (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  ascend_report_describe_file (description, "Lists the data loader's operators and their queues",
                               "minddata_pipeline_raw_*.csv");
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, MINDDATA_PRODUCT);
}

PROFPIPE_DEFINE_POST_HOOK (MinddataRaw, minddata_raw, NULL, describe, run)
