/* SPDX-License-Identifier: Apache-2.0 */
/* Rows from a SQLite database that nobody vouches for. */
#include "database.h"

#include "aql/status.h"

#ifdef HAVE_SQLITE

#include "sqlite-image.h"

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

static gboolean
may_have_rows (const SqliteImage *image, const char *table)
{
  g_autofree char *sql = g_strdup_printf ("SELECT 1 FROM %s LIMIT 1", table);
  g_autoptr (sqlite3_stmt) statement = sqlite_image_prepare (image, sql);

  return statement != NULL && sqlite3_step (statement) != SQLITE_DONE;
}

static gboolean
run_query (RocmRecording *recording, const char *path, const SqliteImage *image,
           const RocmQuery *query, GError **error)
{
  g_autoptr (sqlite3_stmt) statement = NULL;
  g_autofree char *cause = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (query->statements) && statement == NULL; i++) {
    if (query->statements[i] != NULL)
      statement = sqlite_image_prepare (image, query->statements[i]);
    if (statement == NULL && cause == NULL)
      cause = g_strdup (sqlite3_errmsg (image->database));
  }
  if (statement == NULL) {
    if (may_have_rows (image, query->table))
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
                    gsize n_queries, const char *const *event_tables, GError **error)
{
  const char *path = profpipe_input_get_path (input);
  g_auto (SqliteImage) image = { 0 };
  g_autoptr (GError) failure = NULL;
  gboolean is_open = sqlite_image_open (&image, input, recording->cancellable, &failure);
  gboolean counters_only = recording->counters_only;

  if (image.loss != NULL)
    rocm_recording_lose (recording, path, "%s", image.loss);
  if (!is_open) {
    rocm_refuse (error, path, "%s", failure->message);
    return FALSE;
  }

  guint64 n_events = 0;
  for (; !counters_only && *event_tables != NULL; event_tables++)
    n_events += sqlite_image_count_rows (&image, *event_tables);
  if (!rocm_recording_check_room (recording, path, n_events, error))
    return FALSE;
  for (gsize i = 0; i < n_queries; i++) {
    if (counters_only && !queries[i].has_counters)
      continue;
    recording->counters_only = counters_only || recording->n_kernels > 0;
    if (!run_query (recording, path, &image, &queries[i], error))
      return FALSE;
  }
  return TRUE;
}

#else

gboolean
rocm_read_database (RocmRecording *recording, ProfpipeInput *input, const RocmQuery *queries,
                    gsize n_queries, const char *const *event_tables, GError **error)
{
  return rocm_fail (error, PROFPIPE_ERROR_FORMAT, ROCM_STATUS_NOT_SUPPORTED,
                    profpipe_input_get_path (input),
                    "this build has no SQLite; build with -Dsqlite=enabled, or have the profiler "
                    "write CSV or JSON");
}

#endif
