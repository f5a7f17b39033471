/* SPDX-License-Identifier: Apache-2.0 */
/* operator_stats.csv and module_stats.csv: known tables, under headers such as TotalDurationNs. */
#include "table-stats.h"

typedef struct {
  GObject parent;
} ProfpipeOperatorStats, ProfpipeModuleStats;

/* The files end before this column, which only leads a viewer to the timeline. */
static int
count_columns (ProfpipeTable *table)
{
  return profpipe_table_find_column (table, "longest_start_ns");
}

static void
append_header (GString *out, ProfpipeTable *table)
{
  const char *const *columns = profpipe_table_get_columns (table);

  for (int i = 0, n_columns = count_columns (table); i < n_columns; i++) {
    for (const char *at = columns[i]; *at != '\0'; at++)
      if (*at != '_')
        g_string_append_c (out, at == columns[i] || at[-1] == '_' ? g_ascii_toupper (*at) : *at);
    g_string_append_c (out, i + 1 < n_columns ? ',' : '\n');
  }
}

static void
format_rows (GString *out, gsize first, gsize end, gpointer table)
{
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  int n_columns = count_columns (table);

  for (gsize row = first; row < end && profpipe_cursor_seek (cursor, (guint32) row); row++)
    for (int i = 0; i < n_columns; i++) {
      profpipe_append_csv_cell (out, profpipe_cursor_get_text (cursor, i), -1);
      g_string_append_c (out, i + 1 < n_columns ? ',' : '\n');
    }
}

static gboolean
write_table (ProfpipeContext *context, const char *name, GError **error)
{
  ProfpipeTable *table = profpipe_context_find_table (context, name);
  g_autofree char *file = g_strconcat (name, ".csv", NULL);
  g_autoptr (GString) header = g_string_new (NULL);

  if (table == NULL) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT, "there is no table %s", name);
    return FALSE;
  }

  ProfpipeOutput *output = profpipe_context_create_output (context, file, error);
  if (output == NULL)
    return FALSE;
  append_header (header, table);
  profpipe_output_print (output, header->str);
  profpipe_output_write_items (output, profpipe_table_get_n_rows (table), format_rows, table);
  return TRUE;
}

static void
describe_table (ProfpipeDescription *description, const char *name, const char *summary)
{
  g_autofree char *file = g_strconcat (name, ".csv", NULL);

  profpipe_description_set_summary (description, summary);
  profpipe_description_forgo_flows (description);
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, name);
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, file);
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "standard");
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "desktop");
}

static gboolean
run_operators (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable,
               GError **error)
{
  return write_table (context, PROFPIPE_TABLE_OPERATOR_STATS, error);
}

static gboolean
run_modules (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable,
             GError **error)
{
  return write_table (context, PROFPIPE_TABLE_MODULE_STATS, error);
}

static void
describe_operators (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  describe_table (description, PROFPIPE_TABLE_OPERATOR_STATS,
                  "Lists device time by operator and shape, with FLOPs, bytes and efficiency");
}

static void
describe_modules (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  describe_table (description, PROFPIPE_TABLE_MODULE_STATS,
                  "Lists device time by the model's module, forward and backward");
}

PROFPIPE_DEFINE_POST_HOOK (ProfpipeOperatorStats, profpipe_operator_stats, NULL, describe_operators,
                           run_operators)
PROFPIPE_DEFINE_POST_HOOK (ProfpipeModuleStats, profpipe_module_stats, NULL, describe_modules,
                           run_modules)
