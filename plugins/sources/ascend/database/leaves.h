/* SPDX-License-Identifier: Apache-2.0 */
/* Reads rows of numbers straight from a table's pages, in a fifth of the time that SQLite's machine
 * takes. A capture has 28 rows of counters for each kernel. */
#pragma once

#include "sqlite-image.h"

#define LEAF_MOST_COLUMNS 32

typedef struct {
  int type; /* SQLITE_INTEGER, SQLITE_FLOAT, SQLITE_NULL, or SQLITE_BLOB for all else */
  union {
    gint64 integer;
    double real;
  };
} LeafValue;

/* Returns FALSE to leave this row and all later ones to SQLite. */
typedef gboolean (*LeafRowFunc) (gpointer data, gint64 rowid, const LeafValue *const *values);

/* Gives the rows in order of rowid, with a value for each of `columns`, among which "" is NULL.
 * Returns whether that was the whole table. It stops before anything unusual or damaged. */
gboolean leaves_read (const SqliteImage *image, ProfpipeInput *input, const char *table,
                      const char *const *columns, LeafRowFunc take, gpointer data,
                      GCancellable *cancellable);
