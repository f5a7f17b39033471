/* SPDX-License-Identifier: Apache-2.0 */
/* The first rows of each table: {name, length, columns, rows}. */
#include "report.h"

#define MOST_BYTES 2000000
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
append_table (GString *out, ProfpipeTable *table, gsize end)
{
  guint32 n_rows = profpipe_table_get_n_rows (table);

  report_page_append_text (g_string_append (out, "{\"name\":"), profpipe_table_get_name (table),
                           MOST_CELL_BYTES);
  g_string_append_printf (out, ",\"length\":%u,\"columns\":", n_rows);
  append_cells (out, profpipe_table_get_columns (table));
  g_string_append (out, ",\"rows\":[");
  for (guint32 row = 0; row < MIN (n_rows, MOST_ROWS) && out->len < end; row++) {
    g_auto (GStrv) cells = profpipe_table_dup_row (table, row);
    append_cells (g_string_append (out, row > 0 ? "," : ""), (const char *const *) cells);
  }
  g_string_append (out, "]}");
}

void
tables_append (GString *out, GPtrArray *tables)
{
  gsize start = g_string_append_c (out, '[')->len;

  for (guint i = 0; i < tables->len && out->len < start + MOST_BYTES; i++)
    if (PROFPIPE_IS_TABLE (tables->pdata[i]))
      append_table (g_string_append (out, out->len > start ? "," : ""), tables->pdata[i],
                    start + (gsize) MOST_BYTES * (i + 1) / tables->len);
  g_string_append_c (out, ']');
}
