/* SPDX-License-Identifier: Apache-2.0 */
/* In a build without SQLite no database opens, so nothing else is ever called. */
#include "file.h"

Database *
database_open (ProfpipeContext *context, const char *path, GCancellable *cancellable,
               GError **error)
{
  g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
                       "this build has no SQLite; build with -Dsqlite=enabled");
  return NULL;
}

void
database_free (Database *self)
{
}

const char *
database_get_path (const Database *self)
{
  return NULL;
}

gboolean
database_is_whole (const Database *self)
{
  g_return_val_if_reached (FALSE);
}

gboolean
database_has_table (const Database *self, const char *table)
{
  g_return_val_if_reached (FALSE);
}

guint64
database_count_rows (const Database *self, const char *table)
{
  g_return_val_if_reached (0);
}

void
database_scan (Database *self, const char *table, const char *columns, DatabaseRowFunc take,
               gpointer data)
{
  g_return_if_reached ();
}

void
database_scan_batches (Database *self, const char *table, const char *columns,
                       DatabaseRowsFunc take, gpointer data)
{
  g_return_if_reached ();
}

const char *
database_get_string (Database *self, gint64 id)
{
  g_return_val_if_reached (NULL);
}

const char *
database_get_word (Database *self, const char *table, gint64 id)
{
  g_return_val_if_reached (NULL);
}

void
database_report_rows (const Database *self, const char *table, gsize count, const char *fault)
{
  g_return_if_reached ();
}
