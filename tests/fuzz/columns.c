/* SPDX-License-Identifier: Apache-2.0 */
/* A profpipe.columns from the cache, with its checksums taken on trust. */
#include <sqlite3.h>

#include "query.h"
#include "targets.h"

static gboolean
ask_column (sqlite3 *connection, const CliColumn *column)
{
  g_autoptr (GString) table = columns_append_name (g_string_new (NULL), column->table->name);
  g_autoptr (GString) name = columns_append_name (g_string_new (NULL), column->name);
  g_autofree char *sql = g_strdup_printf (
      "SELECT max(rowid), hex(%2$s) FROM %1$s GROUP BY %2$s;"
      "SELECT (SELECT rowid FROM %1$s b WHERE b.%2$s = a.%2$s) FROM %1$s a LIMIT 5",
      table->str, name->str);

  return sqlite3_exec (connection, sql, NULL, NULL, NULL) == SQLITE_OK;
}

gboolean
fuzz_read_columns (ProfpipeRegistry *registry, ProfpipeContext *context, const char *path)
{
  g_autoptr (CliColumns) columns = cli_columns_new ();
  sqlite3 *connection = NULL;

  columns->trusts_checksums = TRUE;
  if (!cli_columns_add_capture (columns, "."))
    return FALSE;
  sqlite3_open (":memory:", &connection);

  gboolean taken = cli_query_add_tables (connection, columns) == SQLITE_OK;
  for (guint i = 0; i < columns->tables->len && taken; i++) {
    const CliTable *table = columns->tables->pdata[i];

    for (guint j = 0; j < table->columns->len && taken; j++)
      taken = ((CliColumn *) table->columns->pdata[j])->is_omitted ||
              ask_column (connection, table->columns->pdata[j]);
  }
  g_assert_cmpint (sqlite3_close (connection), ==, SQLITE_OK);
  return taken;
}
