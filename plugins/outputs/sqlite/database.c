/* SPDX-License-Identifier: Apache-2.0 */
/* The file as a whole, and its schema. Within a format, tables and columns are only ever added. */
#include "database.h"

#include "hook.h"

/* The runner gives the file its name only when it is whole, so SQLite need not guard it. The
 * application id spells "PfPp". */
static const char settings[] = "PRAGMA page_size = 16384;"
                               "PRAGMA auto_vacuum = NONE;"
                               "PRAGMA journal_mode = OFF;"
                               "PRAGMA synchronous = OFF;"
                               "BEGIN;"
                               "PRAGMA application_id = 1348882544;"
                               "PRAGMA user_version = 1;";

static const char schema[] =
    "CREATE TABLE events (id INTEGER PRIMARY KEY, name TEXT, role TEXT, start_ns INTEGER,"
    " duration_ns INTEGER, kind TEXT, device INTEGER, step INTEGER, process TEXT, track TEXT,"
    " track_id INTEGER, category TEXT, correlation INTEGER, bytes INTEGER, peer_rank INTEGER,"
    " group_name TEXT, sequence INTEGER, transport TEXT, args TEXT);"
    "CREATE TABLE tracks (id INTEGER PRIMARY KEY, name TEXT, tid TEXT, process TEXT, pid TEXT,"
    " device INTEGER, source TEXT, rank INTEGER, node TEXT);"
    "CREATE TABLE links (kind TEXT, source_id INTEGER, target_id INTEGER, time_ns INTEGER);"
    "CREATE TABLE steps (position INTEGER PRIMARY KEY, id INTEGER, start_ns INTEGER,"
    " duration_ns INTEGER, host_ns INTEGER, compute_ns INTEGER, communication_ns INTEGER,"
    " exposed_communication_ns INTEGER, exposed_copy_ns INTEGER, idle_ns INTEGER,"
    " phase TEXT, requests INTEGER, tokens INTEGER);"
    "CREATE TABLE devices (id INTEGER, name TEXT, start_ns INTEGER, span_ns INTEGER,"
    " compute_ns INTEGER, communication_ns INTEGER, exposed_communication_ns INTEGER,"
    " exposed_copy_ns INTEGER, idle_ns INTEGER, kernels INTEGER, rank INTEGER, node TEXT);"
    "CREATE TABLE findings (position INTEGER PRIMARY KEY, id TEXT, recoverable_ns INTEGER,"
    " share REAL, title TEXT, advice TEXT, evidence TEXT);"
    "CREATE TABLE health (file TEXT, problem TEXT, severity TEXT, stage TEXT, code TEXT);"
    "CREATE TABLE summary (key TEXT, value TEXT);"
    "CREATE TABLE source_tables (name TEXT, original_name TEXT, row_count INTEGER);";

gboolean
database_check (Database *self, int status)
{
  if (self->error != NULL || g_cancellable_set_error_if_cancelled (self->cancellable, &self->error))
    return FALSE;
  if (status == SQLITE_OK || status == SQLITE_DONE)
    return TRUE;

  int cause = status == SQLITE_IOERR ? sqlite3_system_errno (self->connection) : 0;
  g_set_error (&self->error, PROFPIPE_ERROR, PROFPIPE_ERROR_IO, "cannot write %s: %s",
               DATABASE_NAME, cause != 0 ? g_strerror (cause) : sqlite3_errmsg (self->connection));
  return FALSE;
}

void
database_execute (Database *self, const char *sql)
{
  if (self->error == NULL)
    database_check (self, sqlite3_exec (self->connection, sql, NULL, NULL, NULL));
}

gboolean
database_write (ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (ProfpipeTimeline) timeline = profpipe_context_get_timeline (context);
  g_autoptr (GPtrArray) tables = profpipe_context_list (context, PROFPIPE_PRODUCT_TABLES);
  Database self = { .context = context, .cancellable = cancellable };

  if (profpipe_timeline_get_segments (timeline)->len == 0 && tables->len == 0) {
    g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT,
                         "the capture has neither events nor tables");
    return FALSE;
  }

  ProfpipeOutput *output = profpipe_context_create_output (context, DATABASE_NAME, error);
  const char *path = output != NULL ? profpipe_output_get_temporary_path (output, error) : NULL;
  if (path == NULL)
    return FALSE;

  /* Nobody else knows the file yet, and cluster file systems often have no locks. */
  database_check (&self,
                  sqlite3_open_v2 (path, &self.connection,
                                   SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, "unix-none"));
  database_execute (&self, settings);
  database_execute (&self, schema);
  database_add_timeline (&self, timeline);
  database_add_tables (&self, tables);
  database_add_summary (&self);
  database_execute (&self, "COMMIT");
  sqlite3_close (self.connection);
  if (self.error == NULL)
    return TRUE;
  g_propagate_error (error, self.error);
  return FALSE;
}
