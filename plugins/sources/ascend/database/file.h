/* SPDX-License-Identifier: Apache-2.0 */
/* The rows of one of the vendor's databases. What is damaged is reported and passed over. */
#pragma once

#include "id-map.h"

typedef struct _Database Database;

/* NULL is -1, NAN or NULL, and so is a number that is none. */
typedef union {
  gint64 number;
  double real;
  const char *text;
} Cell;

/* Returns FALSE if the row's values are impossible, which is reported. */
typedef gboolean (*DatabaseRowFunc) (gpointer self, const Cell *cells);

/* The error does not name the file. */
Database *database_open (ProfpipeContext *context, const char *path, GCancellable *cancellable,
                         GError **error);
void database_free (Database *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Database, database_free)

gboolean database_is_whole (const Database *self);
const char *database_get_path (const Database *self);
gboolean database_has_table (const Database *self, const char *table);
guint64 database_count_rows (const Database *self, const char *table);

/* Calls `take` for each row of a table that may be absent. `columns` are parted by blanks, and each
 * is a mark and a name:
 *
 *   #  an integer      ~  a real      '  a text, which lasts until `take` returns
 *   $  an id in STRING_IDS, whose text lasts as long as `self`; `N/A` is NULL
 *
 * `a|b` is the first of two that exists. One that ends in `?` may be absent. */
void database_scan (Database *self, const char *table, const char *columns, DatabaseRowFunc take,
                    gpointer data);

/* The same for a table of very many rows, which come several at a time. `take` returns how many of
 * them are impossible. */
typedef gsize (*DatabaseRowsFunc) (gpointer self, const Cell *cells, gsize n_rows);
void database_scan_batches (Database *self, const char *table, const char *columns,
                            DatabaseRowsFunc take, gpointer data);

/* The text of an id in STRING_IDS or an ENUM_ table. These may be called during a scan.
 * `table` is a literal. */
const char *database_get_string (Database *self, gint64 id);
const char *database_get_word (Database *self, const char *table, gint64 id);

/* Tells of rows that a reader has found unusable after their scan. */
void database_report_rows (const Database *self, const char *table, gsize count, const char *fault);

static inline int
cell_get_device_id (Cell cell)
{
  return cell.number >= 0 && cell.number <= G_MAXUINT16 ? (int) cell.number : 0;
}

/* A `globalTid` has the process in its upper half. */
#define GLOBAL_THREAD(cell) ((cell).number & G_MAXUINT32)
#define GLOBAL_PROCESS(cell) ((guint32) ((guint64) (cell).number >> 32))
