/* SPDX-License-Identifier: Apache-2.0 */
/* Opens a SQLite database that nobody vouches for. The file is never locked or written, and nothing
 * appears beside it. */
#pragma once

#include <profpipe/profpipe.h>
#include <sqlite3.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3_stmt, sqlite3_finalize)

typedef struct {
  sqlite3 *database;
  char *loss; /* says where the file is cut, or is NULL; also set if it could not be opened */

  /*< private >*/
  gpointer copy;
} SqliteImage;

/* Takes in what a write-ahead log beside the file has committed. `input` must outlive `self`. The
 * error does not name the file. */
gboolean sqlite_image_open (SqliteImage *self, ProfpipeInput *input, GCancellable *cancellable,
                            GError **error);
void sqlite_image_clear (SqliteImage *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (SqliteImage, sqlite_image_clear)

/* Returns NULL if the schema does not allow the statement. */
sqlite3_stmt *sqlite_image_prepare (const SqliteImage *self, const char *sql);

/* Returns 0 for a table that is absent or damaged. `table` is a literal. */
guint64 sqlite_image_count_rows (const SqliteImage *self, const char *table);
