/* SPDX-License-Identifier: Apache-2.0 */
/* The first rows of each table: {name, title, length, columns, types, rows}. */
#include "report.h"

#define MOST_BYTES 2000000
#define MOST_BYTES_BESIDE_OVERVIEW 400000
#define MOST_CELL_BYTES 200
#define MOST_COLUMNS 64
#define MOST_ROWS 200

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

static void
append_table (GString *out, ProfpipeTable *table, gsize end)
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
  for (guint32 row = 0; row < MIN (n_rows, MOST_ROWS) && out->len < end; row++) {
    g_auto (GStrv) cells = profpipe_table_dup_row (table, row);
    append_cells (g_string_append (out, row > 0 ? "," : ""), (const char *const *) cells);
  }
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

/* Without an overview, untitled tables may be all that there is to see; they take its room. */
void
tables_append (GString *out, GPtrArray *tables, gboolean has_overview)
{
  g_autoptr (GPtrArray) shown = g_ptr_array_new ();
  gsize room = has_overview ? MOST_BYTES_BESIDE_OVERVIEW : MOST_BYTES;
  gsize start = g_string_append_c (out, '[')->len;

  choose (shown, tables, TRUE);
  if (!has_overview)
    choose (shown, tables, FALSE);
  for (guint i = 0; i < shown->len && out->len < start + MOST_BYTES; i++)
    append_table (g_string_append (out, i > 0 ? "," : ""), shown->pdata[i],
                  start + room * (i + 1) / shown->len);
  g_string_append_c (out, ']');
}
