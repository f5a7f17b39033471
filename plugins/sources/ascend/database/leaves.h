/* SPDX-License-Identifier: Apache-2.0 */
/* Reads rows of numbers straight from a table's pages, in a fraction of the time that SQLite's
 * machine takes. A capture has 28 rows of counters for each kernel. */
#pragma once

#include "file.h"
#include "sqlite-image.h"

#define LEAF_MOST_COLUMNS 32

/* Takes rows that follow each other, of which the last has `rowid`. It may change their cells. */
typedef void (*LeafRowsFunc) (gpointer data, Cell *cells, gsize n_rows, gint64 rowid);

/* Gives the rows in order of rowid, with a cell for each of `columns`, among which "" is NULL. The
 * `marks` are those of database_scan(), but ids stay numbers. Returns whether that was the whole
 * table. It stops before anything unusual or damaged. */
gboolean leaves_read (const SqliteImage *image, ProfpipeInput *input, const char *table,
                      const char *const *columns, const char *marks, LeafRowsFunc take,
                      gpointer data, GCancellable *cancellable);
