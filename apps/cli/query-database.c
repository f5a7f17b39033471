/* SPDX-License-Identifier: Apache-2.0 */
#include "query.h"

#include "budget.h"
#include "machine.h"

#include <sqlite3.h>
#include <string.h>

#define FORMAT 1

/* Where SQLite's file header has the application id. */
#define ID_OFFSET 68
#define ID "PfPp"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3_stmt, sqlite3_finalize)

gboolean
cli_query_is_database (const char *path)
{
  g_autoptr (GBytes) bytes =
      profpipe_peek_file (path, PROFPIPE_INPUT_BINARY, ID_OFFSET + strlen (ID));
  const char *header = bytes != NULL ? g_bytes_get_data (bytes, NULL) : "";

  return g_str_equal (header, "SQLite format 3") && g_bytes_get_size (bytes) > ID_OFFSET &&
         g_str_equal (header + ID_OFFSET, ID);
}

static gboolean
refuse (const char *cause, GError **error)
{
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_USAGE, "SQL: %s", cause);
  return FALSE;
}

/* ATTACH could make a file, and VACUUM INTO goes through it. */
static int
authorise (void *data, int action, const char *first, const char *second, const char *database,
           const char *trigger)
{
  return action == SQLITE_ATTACH || action == SQLITE_DETACH ? SQLITE_DENY : SQLITE_OK;
}

static int
restrain (sqlite3 *connection)
{
  sqlite3_db_config (connection, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
  /* Otherwise a quoted name that is no column would be taken for a string. */
  sqlite3_db_config (connection, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
  return sqlite3_set_authorizer (connection, authorise, NULL);
}

static int
open_to_read (const char *path, sqlite3 **connection)
{
  /* A result file is replaced whole and never changed, so it needs no lock. */
  int status =
      sqlite3_open_v2 (path, connection, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, "unix-none");

  return status == SQLITE_OK ? restrain (*connection) : status;
}

/* Indices move to scratch files past their half. So do SQLite's sorts, but not its texts. */
void
cli_query_limit_memory (guint64 wish)
{
  guint64 memory = app_budget_choose (wish, app_machine_get_free_memory ());

  app_budget_apply (memory, 1);
  sqlite3_hard_heap_limit64 ((sqlite3_int64) (memory / 2));
}

gboolean
cli_query_check_syntax (const char *sql, GError **error)
{
  g_autoptr (sqlite3) connection = NULL;
  g_autoptr (sqlite3_stmt) statement = NULL;

  if (open_to_read (":memory:", &connection) != SQLITE_OK)
    return TRUE;
  if (sqlite3_prepare_v2 (connection, sql, -1, &statement, NULL) == SQLITE_OK)
    return statement != NULL || refuse ("the statement is empty", error);

  const char *cause = sqlite3_errmsg (connection);
  if (g_str_has_suffix (cause, "syntax error") || g_str_has_prefix (cause, "incomplete input") ||
      g_str_has_prefix (cause, "unrecognized token"))
    return refuse (cause, error);
  return TRUE;
}

static int
take_format (void *format, int n_values, char **values, char **columns)
{
  *(gint64 *) format = g_ascii_strtoll (values[0], NULL, 10);
  return SQLITE_OK;
}

static int
take_health (void *source, int n_values, char **values, char **columns)
{
  cli_source_note_health (source, values[0], values[1], values[2]);
  return SQLITE_OK;
}

static gboolean
fail_to_read (sqlite3 *connection, const char *path, GError **error)
{
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT, "%s: %s", path,
               sqlite3_errmsg (connection));
  return FALSE;
}

static gboolean
open_results (CliSource *source, const char *folder, const char *path, sqlite3 **connection,
              GError **error)
{
  gint64 format = 0;
  /* SQLite reads a meaning into some relative names, such as file:x. */
  g_autofree char *plain = g_strconcat (g_path_is_absolute (path) ? "" : "./", path, NULL);

  if (folder != NULL && !cli_folder_has_file (folder, "profpipe.db")) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT,
                 "%s: these results have no profpipe.db; query the capture, or analyse it with "
                 "--hooks sqlite",
                 source->name);
    return FALSE;
  }
  if (open_to_read (plain, connection) != SQLITE_OK ||
      sqlite3_exec (*connection, "PRAGMA user_version", take_format, &format, NULL) != SQLITE_OK)
    return fail_to_read (*connection, path, error);
  if (format != FORMAT) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
                 "%s: the database has format %" G_GINT64_FORMAT
                 " (its user_version), and this profpipe reads format %d",
                 path, format, FORMAT);
    return FALSE;
  }
  return sqlite3_exec (*connection,
                       "SELECT severity, ifnull(file, ''), ifnull(problem, '') FROM health",
                       take_health, source, NULL) == SQLITE_OK ||
         fail_to_read (*connection, path, error);
}

gboolean
cli_query_check_results (CliSource *source, const char *folder, const char *path, GError **error)
{
  g_autoptr (sqlite3) connection = NULL;

  return open_results (source, folder, path, &connection, error);
}

/* Tells a fault of the statement from one of the file. */
static gboolean
fail (sqlite3 *connection, const char *path, GError **error)
{
  switch (sqlite3_errcode (connection)) {
  case SQLITE_ERROR:
  case SQLITE_AUTH:
  case SQLITE_READONLY:
  case SQLITE_MISMATCH:
  case SQLITE_TOOBIG:
    return refuse (sqlite3_errmsg (connection), error);
  case SQLITE_NOMEM:
    g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_LIMIT,
                         "SQL: the statement needs more memory; allow it more with --memory");
    return FALSE;
  default:
    return fail_to_read (connection, path, error);
  }
}

static gboolean
prepare (sqlite3 *connection, const char *path, const char *sql, sqlite3_stmt **statement,
         GError **error)
{
  g_autoptr (sqlite3_stmt) second = NULL;
  const char *rest = NULL;

  if (sqlite3_prepare_v2 (connection, sql, -1, statement, &rest) != SQLITE_OK)
    return fail (connection, path, error);
  if (sqlite3_prepare_v2 (connection, rest, -1, &second, NULL) != SQLITE_OK || second != NULL)
    return refuse ("query takes one statement", error);
  return sqlite3_stmt_readonly (*statement) ||
         refuse ("the database is read-only, and this statement would write", error);
}

static int
open_empty (const char *name, sqlite3 **connection)
{
  static const char settings[] = "PRAGMA application_id = 1348882544; PRAGMA journal_mode = OFF;"
                                 "PRAGMA user_version = " G_STRINGIFY (FORMAT);
  int status = sqlite3_open_v2 (
      name, connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);

  return status == SQLITE_OK ? sqlite3_exec (*connection, settings, NULL, NULL, NULL) : status;
}

static gboolean
query_job (CliSource *source, const char *cluster, const char *sql, GError **error)
{
  g_autoptr (sqlite3) connection = NULL;
  g_autoptr (sqlite3_stmt) statement = NULL;

  if (open_empty ("", &connection) != SQLITE_OK)
    return fail_to_read (connection, source->name, error);

  g_autoptr (CliQueryJob) job = cli_query_job_new (connection, source, cluster, error);
  if (job == NULL || !cli_query_job_fill (job, sql, error))
    return FALSE;
  restrain (connection);
  return prepare (connection, source->name, sql, &statement, error) &&
         (cli_query_print (statement) == SQLITE_DONE || fail (connection, source->name, error));
}

gboolean
cli_query_database (CliSource *source, const char *sql, GError **error)
{
  gboolean is_folder = g_file_test (source->results, G_FILE_TEST_IS_DIR);
  g_autofree char *path = g_build_filename (source->results, is_folder ? "profpipe.db" : "", NULL);
  g_autofree char *cluster = g_build_filename (source->results, CLI_CLUSTER_FOLDER, NULL);
  g_autoptr (sqlite3) connection = NULL;
  g_autoptr (sqlite3_stmt) statement = NULL;

  if (source->holds_job)
    return query_job (source, cluster, sql, error);
  return open_results (source, is_folder ? source->results : NULL, path, &connection, error) &&
         prepare (connection, path, sql, &statement, error) &&
         (cli_query_print (statement) == SQLITE_DONE || fail (connection, path, error));
}

/* Checks all that the statement will read, while nothing is printed yet. */
static CliQueryOutcome
load_used_columns (const CliColumns *columns)
{
  for (guint i = 0; i < columns->tables->len; i++) {
    const CliTable *table = columns->tables->pdata[i];

    for (guint j = 0; j < table->columns->len; j++) {
      CliColumn *column = table->columns->pdata[j];

      if (column->is_used && column->is_omitted && table->n_rows > 0)
        return CLI_QUERY_LACKS_ARGUMENTS;
      if (column->is_used && !cli_column_load (column))
        return CLI_QUERY_DAMAGED_COLUMNS;
    }
  }
  return CLI_QUERY_ANSWERED;
}

CliQueryOutcome
cli_query_columns (CliColumns *columns, const char *name, const char *sql, GError **error)
{
  g_autoptr (sqlite3) connection = NULL;
  g_autoptr (sqlite3_stmt) statement = NULL;

  if (open_empty (":memory:", &connection) != SQLITE_OK ||
      cli_query_add_tables (connection, columns) != SQLITE_OK ||
      restrain (connection) != SQLITE_OK) {
    fail_to_read (connection, name, error);
    return CLI_QUERY_FAILED;
  }
  if (!prepare (connection, name, sql, &statement, error))
    return CLI_QUERY_FAILED;

  CliQueryOutcome outcome = load_used_columns (columns);
  if (outcome != CLI_QUERY_ANSWERED || cli_query_print (statement) == SQLITE_DONE)
    return outcome;
  fail (connection, name, error);
  return CLI_QUERY_FAILED;
}
