/* SPDX-License-Identifier: Apache-2.0 */
#include "sqlite-image.h"

#include <glib/gstdio.h>
#include <string.h>

enum {
  HEADER_SIZE = 100,
  WRITE_VERSION = 18, /* offsets in the header; 2 there stands for a write-ahead log */
  READ_VERSION = 19,
  PAGE_SIZE_FIELD = 16,
  PAGE_COUNT_FIELD = 28,
  SMALLEST_PAGE = 512,
  LARGEST_PAGE = 65536, /* which the field has as 1 */

  LOG_HEADER_SIZE = 32,
  LOG_PAGE_SIZE_FIELD = 8,
  LOG_SALT = 16,
  LOG_CHECKSUM = 24,
  FRAME_HEADER_SIZE = 24,
  FRAME_PAGE_COUNT = 4, /* not 0 in the frame that ends a transaction */
  FRAME_SALT = 8,
  FRAME_CHECKSUM = 16,
};

typedef struct {
  const char *data;
  gsize size, page_size;
} Pages;

static guint32
read_be (const char *data)
{
  return GUINT32_SWAP_LE_BE ((guint32) profpipe_read_le (data, 4));
}

/* The last bit of the log's magic number tells the byte order of the sums. */
static void
add_checksum (guint32 *sums, const char *log, const char *data, gsize size)
{
  for (gsize i = 0; i < size; i += 4)
    sums[i / 4 % 2] += sums[1 - i / 4 % 2] +
                       (log[3] & 1 ? read_be (data + i) : (guint32) profpipe_read_le (data + i, 4));
}

static gboolean
has_checksum (const guint32 *sums, const char *stated)
{
  return sums[0] == read_be (stated) && sums[1] == read_be (stated + 4);
}

/* Returns where the last whole transaction ends, or 0. What follows it never took effect. */
static gsize
measure_log (Pages log)
{
  gsize frame_size = FRAME_HEADER_SIZE + log.page_size, committed = 0;
  guint32 sums[2] = { 0 };

  if (log.size < LOG_HEADER_SIZE || read_be (log.data + LOG_PAGE_SIZE_FIELD) != log.page_size)
    return 0;
  add_checksum (sums, log.data, log.data, LOG_CHECKSUM);
  for (gsize offset = LOG_HEADER_SIZE; log.size - offset >= frame_size; offset += frame_size) {
    const char *frame = log.data + offset;

    add_checksum (sums, log.data, frame, FRAME_SALT);
    add_checksum (sums, log.data, frame + FRAME_HEADER_SIZE, log.page_size);
    if (memcmp (frame + FRAME_SALT, log.data + LOG_SALT, 8) != 0 ||
        !has_checksum (sums, frame + FRAME_CHECKSUM))
      break;
    if (read_be (frame + FRAME_PAGE_COUNT) != 0)
      committed = offset + frame_size;
  }
  return committed;
}

/* SQLite takes no image that asks for a write-ahead log, so this makes one that does not. */
static char *
merge_log (Pages *file, Pages log)
{
  gsize frame_size = FRAME_HEADER_SIZE + log.page_size, size = file->size;

  if (log.size > 0)
    size = MIN ((gsize) read_be (log.data + log.size - frame_size + FRAME_PAGE_COUNT),
                (file->size + log.size) / log.page_size) *
           log.page_size;

  char *copy = profpipe_storage_new (char, MAX (size, HEADER_SIZE));
  memcpy (copy, file->data, MIN (size, file->size));
  for (gsize offset = LOG_HEADER_SIZE; offset < log.size; offset += frame_size) {
    gsize page = read_be (log.data + offset);
    if (page > 0 && page <= size / log.page_size)
      memcpy (copy + (page - 1) * log.page_size, log.data + offset + FRAME_HEADER_SIZE,
              log.page_size);
  }
  copy[WRITE_VERSION] = copy[READ_VERSION] = 1;
  *file = (Pages){ copy, size, file->page_size };
  return copy;
}

/* Keeps the whole pages. SQLite would fill a cut one with zeros, and read those. */
static Pages
find_pages (SqliteImage *self, const char *data, gsize size)
{
  gsize size_field = read_be (data + PAGE_SIZE_FIELD) >> 16;
  gsize page_size = size_field >= SMALLEST_PAGE ? size_field & ~(gsize) 7 : LARGEST_PAGE;
  guint64 whole = (guint64) read_be (data + PAGE_COUNT_FIELD) * page_size;

  if (size < whole)
    self->loss = g_strdup_printf (
        "the database is cut at byte %" G_GSIZE_FORMAT " of %" G_GUINT64_FORMAT, size, whole);
  return (Pages){ data, size - size % page_size, page_size };
}

static int
open_pages (SqliteImage *self, const char *path, Pages file)
{
  g_autofree char *log_path = g_strconcat (path, "-wal", NULL);
  gboolean has_log = file.data[READ_VERSION] == 2 && g_file_test (log_path, G_FILE_TEST_IS_REGULAR);
  g_autoptr (GMappedFile) mapped = has_log ? g_mapped_file_new (log_path, FALSE, NULL) : NULL;
  Pages log = { .page_size = file.page_size };
  GStatBuf status;

  if (mapped != NULL) {
    log.data = g_mapped_file_get_contents (mapped);
    log.size = g_mapped_file_get_length (mapped);
    log.size = measure_log (log);
  } else if (has_log && self->loss == NULL) {
    self->loss = g_strdup ("its write-ahead log cannot be read, and the records there are lost");
  }

  /* A whole file that only asks for a log, as every viewer leaves it, needs no copy. */
  if (file.data[READ_VERSION] == 2 && log.size == 0 && g_stat (path, &status) == 0 &&
      (gsize) status.st_size == file.size) {
    g_autofree char *escaped = g_uri_escape_string (path, NULL, FALSE);
    g_autofree char *uri = g_strconcat ("file:", escaped, "?immutable=1", NULL);

    return sqlite3_open_v2 (uri, &self->database,
                            SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
  }
  if (file.data[READ_VERSION] == 2)
    self->copy = merge_log (&file, log);
  return sqlite3_open_v2 (":memory:", &self->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                          NULL) ||
         sqlite3_deserialize (self->database, "main", (guint8 *) file.data, (gint64) file.size,
                              (gint64) file.size, SQLITE_DESERIALIZE_READONLY);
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

gboolean
sqlite_image_open (SqliteImage *self, ProfpipeInput *input, GCancellable *cancellable,
                   GError **error)
{
  static const char magic[] = "SQLite format 3";
  gsize size = 0;
  const char *data = profpipe_input_get_data (input, &size);

  if (size < HEADER_SIZE || memcmp (data, magic, sizeof magic) != 0) {
    g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
                         memcmp (data, magic, MIN (size, sizeof magic)) == 0
                             ? "the database is cut inside its header"
                             : "the file is no SQLite database");
    return FALSE;
  }
  /* With writable_schema SQLite reads what is left of a cut file, where it would refuse it all. */
  if (open_pages (self, profpipe_input_get_path (input), find_pages (self, data, size)) ||
      sqlite3_exec (self->database,
                    "PRAGMA writable_schema = ON; PRAGMA trusted_schema = OFF;"
                    "PRAGMA cell_size_check = ON; SELECT 1 FROM sqlite_master LIMIT 1",
                    NULL, NULL, NULL)) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT, "%s%s%s",
                 sqlite3_errmsg (self->database), self->loss != NULL ? "; " : "",
                 self->loss != NULL ? self->loss : "");
    return FALSE;
  }
  sqlite3_set_authorizer (self->database, authorize, NULL);
  sqlite3_progress_handler (self->database, 100000, is_cancelled, cancellable);
  return TRUE;
}

void
sqlite_image_clear (SqliteImage *self)
{
  g_clear_pointer (&self->database, sqlite3_close);
  g_clear_pointer (&self->loss, g_free);
  g_clear_pointer (&self->copy, profpipe_storage_free);
}

sqlite3_stmt *
sqlite_image_prepare (const SqliteImage *self, const char *sql)
{
  sqlite3_stmt *statement = NULL;

  sqlite3_prepare_v2 (self->database, sql, -1, &statement, NULL);
  return statement;
}

guint64
sqlite_image_count_rows (const SqliteImage *self, const char *table)
{
  g_autofree char *sql = g_strconcat ("SELECT count(*) FROM ", table, NULL);
  g_autoptr (sqlite3_stmt) statement = sqlite_image_prepare (self, sql);

  return statement != NULL && sqlite3_step (statement) == SQLITE_ROW
             ? (guint64) sqlite3_column_int64 (statement, 0)
             : 0;
}
