/* SPDX-License-Identifier: Apache-2.0 */
/* Rows from a SQLite database that nobody vouches for. */
#include "database.h"

#include "aql/status.h"

#ifdef HAVE_SQLITE

#include <glib/gstdio.h>
#include <sqlite3.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3_stmt, sqlite3_finalize)

enum {
  HEADER_SIZE = 100,
  WRITE_VERSION = 18, /* offsets in the header; 2 there stands for a write-ahead log */
  READ_VERSION = 19,
  PAGE_SIZE_FIELD = 16,
  PAGE_COUNT_FIELD = 28,
  SMALLEST_PAGE = 512,
  LARGEST_PAGE = 65536, /* which the field has as 1 */
};

static gboolean
statement_step (RocmRows *self)
{
  int status = sqlite3_step (self->source);

  if (status != SQLITE_ROW && status != SQLITE_DONE && status != SQLITE_INTERRUPT)
    rocm_recording_lose (self->recording, self->path,
                         "%s %" G_GUINT64_FORMAT ": %s; the rest of the table is lost", self->place,
                         self->position + 1, sqlite3_errmsg (sqlite3_db_handle (self->source)));
  return status == SQLITE_ROW;
}

static const char *
statement_get_text (RocmRows *self, int column)
{
  const char *text = (const char *) sqlite3_column_text (self->source, column);

  return text != NULL ? text : "";
}

static gboolean
statement_get_number (RocmRows *self, int column, gint64 *value, GError **error)
{
  int type = sqlite3_column_type (self->source, column);

  *value = sqlite3_column_int64 (self->source, column);
  if (type == SQLITE_INTEGER ||
      (type == SQLITE_TEXT &&
       profpipe_parse_decimal (statement_get_text (self, column), -1, 0, value)))
    return TRUE;
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
               "%s %" G_GUINT64_FORMAT ": %s is \"%.40s\", not a whole number", self->place,
               self->position, self->columns[column], statement_get_text (self, column));
  return FALSE;
}

/* The views are the file's own SQL. None may reach the profiled process's environment, with the
 * secrets in it, or recurse for ever. */
static int
authorize (void *data, int action, const char *table, const char *column, const char *database,
           const char *view)
{
  if (action == SQLITE_READ && column != NULL && g_ascii_strcasecmp (column, "environment") == 0)
    return SQLITE_IGNORE;
  return action == SQLITE_RECURSIVE ? SQLITE_DENY : SQLITE_OK;
}

static int
is_cancelled (void *cancellable)
{
  return g_cancellable_is_cancelled (cancellable);
}

/* Returns the size of the whole pages. SQLite would fill a cut one with zeros, and read those. */
static gsize
check_completeness (RocmRecording *recording, const char *path, const guint8 *header, gsize size)
{
  guint size_field = (guint) header[PAGE_SIZE_FIELD] << 8 | header[PAGE_SIZE_FIELD + 1];
  guint64 n_pages =
      GUINT32_SWAP_LE_BE ((guint32) profpipe_read_le ((const char *) header + PAGE_COUNT_FIELD, 4));
  guint64 page_size = size_field >= SMALLEST_PAGE ? size_field : LARGEST_PAGE;
  guint64 whole = n_pages * page_size;
  g_autofree char *log = g_strconcat (path, "-wal", NULL);
  GStatBuf status;

  if (size < whole)
    rocm_recording_lose (recording, path,
                         "the database is cut at byte %" G_GSIZE_FORMAT " of %" G_GUINT64_FORMAT,
                         size, whole);
  if (g_stat (log, &status) == 0 && status.st_size > 0)
    rocm_recording_lose (recording, log,
                         "the records in this write-ahead log are not read; open and close the "
                         "database with sqlite3 to merge them");
  return size - size % page_size;
}

static sqlite3 *
open_database (RocmRecording *recording, ProfpipeInput *input, GError **error)
{
  const char *path = profpipe_input_get_path (input);
  gsize size;
  guint8 *data = (guint8 *) profpipe_input_get_data (input, &size);
  unsigned flags = SQLITE_DESERIALIZE_READONLY;
  g_autoptr (sqlite3) database = NULL;

  if (size < HEADER_SIZE) {
    rocm_refuse (error, path, "the database is cut inside its header");
    return NULL;
  }
  size = check_completeness (recording, path, data, size);

  /* SQLite takes no image that asks for a write-ahead log. */
  guint8 *copy = size > 0 && data[READ_VERSION] == 2 ? sqlite3_malloc64 (size) : NULL;
  if (copy != NULL) {
    data = memcpy (copy, data, size);
    data[WRITE_VERSION] = data[READ_VERSION] = 1;
    flags |= SQLITE_DESERIALIZE_FREEONCLOSE;
  }

  /* With writable_schema SQLite reads what is left of a cut file, where it would refuse it all. */
  if (sqlite3_open_v2 (":memory:", &database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) ||
      sqlite3_deserialize (database, "main", data, (gint64) size, (gint64) size, flags) ||
      sqlite3_exec (database,
                    "PRAGMA writable_schema = ON; PRAGMA trusted_schema = OFF;"
                    "PRAGMA cell_size_check = ON; SELECT count(*) FROM sqlite_master",
                    NULL, NULL, NULL)) {
    rocm_refuse (error, path, "%s%s%s", sqlite3_errmsg (database),
                 recording->first_loss != NULL ? "; " : "",
                 recording->first_loss != NULL ? recording->first_loss : "");
    return NULL;
  }
  sqlite3_set_authorizer (database, authorize, NULL);
  sqlite3_progress_handler (database, 100000, is_cancelled, recording->cancellable);
  return g_steal_pointer (&database);
}

static sqlite3_stmt *
prepare (sqlite3 *database, const char *sql)
{
  sqlite3_stmt *statement = NULL;

  sqlite3_prepare_v2 (database, sql, -1, &statement, NULL);
  return statement;
}

static gboolean
may_have_rows (sqlite3 *database, const char *table)
{
  g_autofree char *sql = g_strdup_printf ("SELECT 1 FROM %s LIMIT 1", table);
  g_autoptr (sqlite3_stmt) statement = prepare (database, sql);

  return statement != NULL && sqlite3_step (statement) != SQLITE_DONE;
}

static gboolean
run_query (RocmRecording *recording, const char *path, sqlite3 *database, const RocmQuery *query,
           GError **error)
{
  g_autoptr (sqlite3_stmt) statement = NULL;
  g_autofree char *cause = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (query->statements) && statement == NULL; i++) {
    if (query->statements[i] != NULL)
      statement = prepare (database, query->statements[i]);
    if (statement == NULL && cause == NULL)
      cause = g_strdup (sqlite3_errmsg (database));
  }
  if (statement == NULL) {
    if (may_have_rows (database, query->table))
      rocm_recording_lose (recording, path, "%s has an unknown layout (%s); it is left out",
                           query->table, cause);
    return TRUE;
  }

  int n_columns = sqlite3_column_count (statement);
  g_auto (GStrv) columns = g_new0 (char *, n_columns + 1);
  for (int i = 0; i < n_columns; i++)
    columns[i] = g_utf8_make_valid (sqlite3_column_name (statement, i), -1);

  g_autofree char *place = g_strconcat (query->table, " row", NULL);
  RocmRows rows = {
    .recording = recording,
    .path = path,
    .place = place,
    .columns = (const char *const *) columns,
    .step = statement_step,
    .get_text = statement_get_text,
    .get_number = statement_get_number,
    .source = statement,
  };
  return query->reader (&rows, error);
}

gboolean
rocm_read_database (RocmRecording *recording, ProfpipeInput *input, const RocmQuery *queries,
                    gsize n_queries, GError **error)
{
  g_autoptr (sqlite3) database = open_database (recording, input, error);
  gboolean counters_only = recording->counters_only;

  if (database == NULL)
    return FALSE;
  for (gsize i = 0; i < n_queries; i++) {
    if (counters_only && !queries[i].has_counters)
      continue;
    recording->counters_only = counters_only || recording->n_kernels > 0;
    if (!run_query (recording, profpipe_input_get_path (input), database, &queries[i], error))
      return FALSE;
  }
  return TRUE;
}

#else

gboolean
rocm_read_database (RocmRecording *recording, ProfpipeInput *input, const RocmQuery *queries,
                    gsize n_queries, GError **error)
{
  return rocm_fail (error, PROFPIPE_ERROR_FORMAT, ROCM_STATUS_NOT_SUPPORTED,
                    profpipe_input_get_path (input),
                    "this build has no SQLite; build with -Dsqlite=enabled, or have the profiler "
                    "write CSV or JSON");
}

#endif
