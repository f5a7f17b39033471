/* SPDX-License-Identifier: Apache-2.0 */
/* The hooks `table-store` and `job-table-store`: the titled tables for profpipe-desktop, as
 * {format, tables: [{name, title, length, columns: [{name, type}], rows: [[text]]}]}. */
#include "timeline-store.h"

#define FILE_NAME "tables.store"
#define MOST_CELLS 1000000
#define MOST_COLUMNS 64

typedef struct {
  GObject parent;
} ProfpipeTableStore, ProfpipeJobTableStore;

static void
append_head (GString *out, ProfpipeTable *table, int n_columns)
{
  g_autoptr (GEnumClass) types = g_type_class_ref (PROFPIPE_TYPE_COLUMN_TYPE);
  const char *name = profpipe_table_get_name (table);

  profpipe_append_json_string (g_string_append (out, "{\"name\":"), name, -1);
  profpipe_append_json_string (g_string_append (out, ",\"title\":"),
                               profpipe_table_get_title (table) ?: name, -1);
  g_string_append_printf (out, ",\"length\":%u,\"columns\":[", profpipe_table_get_n_rows (table));
  for (int i = 0; i < n_columns; i++) {
    profpipe_append_json_string (g_string_append (out, i > 0 ? ",{\"name\":" : "{\"name\":"),
                                 profpipe_table_get_columns (table)[i], -1);
    g_string_append_printf (
        out, ",\"type\":\"%s\"}",
        g_enum_get_value (types, (int) profpipe_table_get_column_type (table, i))->value_nick);
  }
  g_string_append (out, "],\"rows\":[");
}

static void
write_table (ProfpipeOutput *output, ProfpipeTable *table)
{
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  g_autoptr (GString) out = g_string_new (NULL);
  int n_columns =
      MIN ((int) g_strv_length ((char **) profpipe_table_get_columns (table)), MOST_COLUMNS);

  append_head (out, table, n_columns);
  for (guint32 row = 0;
       row < MOST_CELLS / (guint32) MAX (n_columns, 1) && profpipe_cursor_seek (cursor, row);
       row++) {
    g_string_append (out, row > 0 ? ",\n[" : "\n[");
    for (int i = 0; i < n_columns; i++)
      profpipe_append_json_string (g_string_append (out, i > 0 ? "," : ""),
                                   profpipe_cursor_get_text (cursor, i), -1);
    profpipe_output_print (output, g_string_append_c (out, ']')->str);
    g_string_truncate (out, 0);
  }
  profpipe_output_print (output, g_string_append (out, "]}")->str);
}

static gboolean
write_tables (ProfpipeContext *context, GPtrArray *tables, GError **error)
{
  ProfpipeOutput *output = profpipe_context_create_output (context, FILE_NAME, error);

  if (output == NULL)
    return FALSE;
  profpipe_output_print (output, "{\"format\":1,\"tables\":[");
  for (guint i = 0; i < tables->len; i++) {
    profpipe_output_print (output, i > 0 ? ",\n" : "\n");
    write_table (output, tables->pdata[i]);
  }
  profpipe_output_print (output, "]}\n");
  return TRUE;
}

/* The comparison of ranks keeps these with its own products. */
static void
add_comparisons (ProfpipeContext *context, GPtrArray *tables)
{
  static const char *const names[] = { "collective_stats", "rank_steps" };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    ProfpipeTable *table = profpipe_context_find_table (context, names[i]);

    if (table != NULL && !g_ptr_array_find (tables, table, NULL))
      g_ptr_array_add (tables, table);
  }
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) tables = profpipe_context_list (context, PROFPIPE_PRODUCT_TABLES);
  g_autoptr (GPtrArray) kept = g_ptr_array_new ();
  g_autoptr (ProfpipeTimeline) timeline = profpipe_context_get_timeline (context);
  /* Without a timeline, untitled tables may be all that there is to see. */
  gboolean takes_all = profpipe_timeline_get_segments (timeline)->len == 0;

  for (guint i = 0; i < tables->len; i++)
    if (takes_all || profpipe_table_get_title (tables->pdata[i]) != NULL)
      g_ptr_array_add (kept, tables->pdata[i]);
  add_comparisons (context, kept);
  return write_tables (context, kept, error);
}

static void
describe (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description, "Keeps the titled tables for profpipe-desktop");
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, PROFPIPE_PRODUCT_TABLES);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PROFPIPE_PRODUCT_TIMELINE);
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, FILE_NAME);
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "desktop");
}

PROFPIPE_DEFINE_POST_HOOK (ProfpipeTableStore, profpipe_table_store, NULL, describe, run)

static gboolean
run_for_job (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable,
             GError **error)
{
  g_autoptr (GPtrArray) tables = g_ptr_array_new ();

  add_comparisons (context, tables);
  return write_tables (context, tables, error);
}

static void
describe_for_job (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description, "Keeps a job's tables for profpipe-desktop");
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, "cluster");
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, FILE_NAME);
}

PROFPIPE_DEFINE_POST_HOOK (ProfpipeJobTableStore, profpipe_job_table_store, NULL, describe_for_job,
                           run_for_job)
