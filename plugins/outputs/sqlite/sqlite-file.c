/* SPDX-License-Identifier: Apache-2.0 */
/* Writes profpipe.db, many rows to a statement. */
#include "database.h"
#include "hook.h"

#include <sqlite3.h>

/* The least limit on parameters that any SQLite has had. A wider row goes alone. */
#define BATCH_VALUES 999

/* The runner gives the file its name only when it is whole, so SQLite need not guard it. The
 * application id spells "PfPp". */
static const char settings[] = "PRAGMA page_size = 16384;"
                               "PRAGMA auto_vacuum = NONE;"
                               "PRAGMA journal_mode = OFF;"
                               "PRAGMA synchronous = OFF;"
                               "BEGIN;"
                               "PRAGMA application_id = 1348882544;"
                               "PRAGMA user_version = 1;";

typedef struct {
  Database database;
  sqlite3 *connection;
  sqlite3_stmt *one, *many; /* they insert into the present table */
  guint n_many;
} SqliteFile;

/* Takes note of an SQLite call's status. Returns whether all is still well. */
static gboolean
check (SqliteFile *self, int status)
{
  if (self->database.error != NULL)
    return FALSE;
  if (status == SQLITE_OK || status == SQLITE_DONE)
    return TRUE;

  int cause = status == SQLITE_IOERR ? sqlite3_system_errno (self->connection) : 0;
  g_set_error (&self->database.error, PROFPIPE_ERROR, PROFPIPE_ERROR_IO, "cannot write %s: %s",
               DATABASE_NAME, cause != 0 ? g_strerror (cause) : sqlite3_errmsg (self->connection));
  return FALSE;
}

static void
execute (SqliteFile *self, const char *sql)
{
  if (self->database.error == NULL)
    check (self, sqlite3_exec (self->connection, sql, NULL, NULL, NULL));
}

static void
prepare (SqliteFile *self, sqlite3_stmt **statement, const char *table, guint n_columns,
         guint n_rows)
{
  /* OR FAIL spares SQLite a journal for each statement. */
  g_autoptr (GString) sql = g_string_new ("INSERT OR FAIL INTO ");

  g_string_append (columns_append_name (sql, table), "VALUES (?");
  for (guint i = 1; i < n_columns * n_rows; i++)
    g_string_append (sql, i % n_columns == 0 ? "),(?" : ",?");
  g_string_append_c (sql, ')');
  sqlite3_finalize (*statement);
  check (self, sqlite3_prepare_v2 (self->connection, sql->str, -1, statement, NULL));
}

static void
begin_table (Database *database, const char *name, const Field *fields, guint n_fields)
{
  SqliteFile *self = (SqliteFile *) database;
  g_autoptr (GString) sql = columns_append_name (g_string_new ("CREATE TABLE "), name);

  for (guint i = 0; i < n_fields; i++)
    g_string_append_printf (
        columns_append_name (g_string_append (sql, i == 0 ? "(" : ", "), fields[i].name), "%s%s",
        columns_get_type_name (fields[i].type),
        fields[i].type == COLUMNS_KEY ? " PRIMARY KEY" : "");
  execute (self, g_string_append_c (sql, ')')->str);
  self->n_many = MAX (BATCH_VALUES / MAX (n_fields, 1), 1);
  prepare (self, &self->one, name, n_fields, 1);
  prepare (self, &self->many, name, n_fields, self->n_many);
}

static int
bind (sqlite3_stmt *statement, int place, const RowsColumn *column, guint row)
{
  guint64 value = column->values[row];
  double real = 0;

  switch (column->types[row]) {
  case CELL_TYPE_INTEGER:
    return sqlite3_bind_int64 (statement, place, (gint64) value);
  case CELL_TYPE_REAL:
    memcpy (&real, &value, sizeof real);
    return sqlite3_bind_double (statement, place, real);
  case CELL_TYPE_TEXT:
    return sqlite3_bind_text64 (statement, place, column->texts->str + column->starts[value],
                                column->starts[value + 1] - column->starts[value] - 1,
                                SQLITE_STATIC, SQLITE_UTF8);
  default:
    return SQLITE_OK;
  }
}

static int
insert (sqlite3_stmt *statement, const Rows *rows, guint first, guint end)
{
  int status = SQLITE_OK, place = 1;

  sqlite3_reset (statement);
  sqlite3_clear_bindings (statement);
  for (guint row = first; row < end; row++)
    for (guint i = 0; i < rows->n_columns && status == SQLITE_OK; i++)
      status = bind (statement, place++, &rows->columns[i], row);
  return status == SQLITE_OK ? sqlite3_step (statement) : status;
}

static void
take_rows (Database *database, const Rows *rows, GString *out)
{
  SqliteFile *self = (SqliteFile *) database;

  for (guint row = 0; row < rows->n_rows && database->error == NULL;) {
    guint count = rows->n_rows - row >= self->n_many ? self->n_many : 1;

    check (self, insert (count > 1 ? self->many : self->one, rows, row, row + count));
    row += count;
  }
}

gboolean
sqlite_file_write (ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  static const Sink sink = { begin_table, take_rows, TRUE };
  SqliteFile self = { .database = {
                          .sink = &sink, .context = context, .cancellable = cancellable } };
  const char *path = database_open (&self.database, DATABASE_NAME, error)
                         ? profpipe_output_get_temporary_path (self.database.output, error)
                         : NULL;

  if (path == NULL)
    return FALSE;

  /* Nobody else knows the file yet, and cluster file systems often have no locks. */
  check (&self, sqlite3_open_v2 (path, &self.connection,
                                 SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, "unix-none"));
  execute (&self, settings);
  database_fill (&self.database);
  sqlite3_finalize (self.one);
  sqlite3_finalize (self.many);
  execute (&self, "COMMIT");
  sqlite3_close (self.connection);
  if (self.database.error == NULL)
    return !g_cancellable_set_error_if_cancelled (cancellable, error);
  g_propagate_error (error, self.database.error);
  return FALSE;
}
