/* SPDX-License-Identifier: Apache-2.0 */
/* The first rows of each table: {name, title, length, columns, types, rows}. */
#include "members.h"
#include "report.h"

#define MOST_BYTES 2000000
#define MOST_BYTES_BESIDE_OVERVIEW 700000
#define MOST_CELL_BYTES 400
#define MOST_COLUMNS 64
#define MOST_ROWS 200
#define MOST_OPERATOR_ROWS 500
#define MOST_MODULE_ROWS 1500

static void
append_cells (GString *out, const char *const *cells)
{
  g_string_append_c (out, '[');
  for (guint i = 0; i < MOST_COLUMNS && cells[i] != NULL; i++)
    report_page_append_text (g_string_append (out, i > 0 ? "," : ""), cells[i], MOST_CELL_BYTES);
  g_string_append_c (out, ']');
}

static void
append_types (GString *out, ProfpipeTable *table)
{
  g_autoptr (GEnumClass) types = g_type_class_ref (PROFPIPE_TYPE_COLUMN_TYPE);
  const char *const *columns = profpipe_table_get_columns (table);

  g_string_append (out, ",\"types\":[");
  for (int i = 0; i < MOST_COLUMNS && columns[i] != NULL; i++)
    g_string_append_printf (
        out, "%s\"%s\"", i > 0 ? "," : "",
        g_enum_get_value (types, (int) profpipe_table_get_column_type (table, i))->value_nick);
  g_string_append_c (out, ']');
}

/* A module takes at least as long as each one within it, so the longest make a whole tree. */
static ProfpipeTable *
prune_modules (ProfpipeTable *table, gsize most_rows)
{
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  guint32 n_rows = profpipe_table_get_n_rows (table);
  int total = profpipe_table_find_column (table, "total_duration_ns");
  profpipe_autostorage guint32 *rows = profpipe_storage_new (guint32, n_rows);
  profpipe_autostorage gint64 *falling = profpipe_storage_new (gint64, n_rows);

  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++) {
    rows[row] = row;
    falling[row] = profpipe_cursor_get_integer (cursor, total, &falling[row]) ? -falling[row] : 0;
  }
  profpipe_sort_rows (rows, n_rows, falling);
  return profpipe_table_new_subset (table, rows, MIN (n_rows, most_rows));
}

static void
append_rows (GString *out, ProfpipeTable *table, Overview *overview, gsize end)
{
  const char *name = profpipe_table_get_name (table);
  gboolean has_modules = g_str_equal (name, PROFPIPE_TABLE_MODULE_STATS);
  guint32 most_rows = has_modules                                         ? MOST_MODULE_ROWS
                      : g_str_equal (name, PROFPIPE_TABLE_OPERATOR_STATS) ? MOST_OPERATOR_ROWS
                                                                          : MOST_ROWS;
  g_autoptr (ProfpipeTable) shown =
      has_modules ? prune_modules (table, most_rows) : g_object_ref (table);
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (shown);
  int example = profpipe_table_find_column (shown, "longest_start_ns");
  gint64 start = 0;

  for (guint32 row = 0; row < most_rows && out->len < end && profpipe_cursor_seek (cursor, row);
       row++) {
    g_auto (GStrv) cells = profpipe_table_dup_row (shown, row);

    append_cells (g_string_append (out, row > 0 ? "," : ""), (const char *const *) cells);
    if (overview != NULL && profpipe_cursor_get_integer (cursor, example, &start))
      overview_keep_work (overview, start);
  }
}

static void
append_table (GString *out, ProfpipeTable *table, Overview *overview, gsize end)
{
  guint32 n_rows = profpipe_table_get_n_rows (table);

  report_page_append_text (g_string_append (out, "{\"name\":"), profpipe_table_get_name (table),
                           MOST_CELL_BYTES);
  if (profpipe_table_get_title (table) != NULL)
    report_page_append_text (g_string_append (out, ",\"title\":"), profpipe_table_get_title (table),
                             MOST_CELL_BYTES);
  g_string_append_printf (out, ",\"length\":%u,\"columns\":", n_rows);
  append_cells (out, profpipe_table_get_columns (table));
  append_types (out, table);
  g_string_append (out, ",\"rows\":[");
  append_rows (out, table, overview, end);
  g_string_append (out, "]}");
}

static void
choose (GPtrArray *shown, GPtrArray *tables, gboolean titled)
{
  for (guint i = 0; i < tables->len; i++)
    if (PROFPIPE_IS_TABLE (tables->pdata[i]) &&
        (profpipe_table_get_title (tables->pdata[i]) != NULL) == titled)
      g_ptr_array_add (shown, tables->pdata[i]);
}

static int
compare_lengths (gconstpointer a, gconstpointer b)
{
  return COMPARE (profpipe_table_get_n_rows (*(ProfpipeTable *const *) a),
                  profpipe_table_get_n_rows (*(ProfpipeTable *const *) b));
}

/* Without an overview, untitled tables may be all that there is to see; they take its room. The
 * short tables come first, and leave to the long ones what they do not need. */
void
tables_append (GString *out, GPtrArray *tables, Overview *overview)
{
  g_autoptr (GPtrArray) shown = g_ptr_array_new ();
  gsize end = g_string_append_c (out, '[')->len +
              (overview != NULL ? MOST_BYTES_BESIDE_OVERVIEW : MOST_BYTES);

  choose (shown, tables, TRUE);
  g_ptr_array_sort (shown, compare_lengths);
  if (overview == NULL)
    choose (shown, tables, FALSE);
  for (guint i = 0; i < shown->len && out->len < end; i++)
    append_table (g_string_append (out, i > 0 ? "," : ""), shown->pdata[i], overview,
                  out->len + (end - out->len) / (shown->len - i));
  g_string_append_c (out, ']');
}
