/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "recording/recording.h"

/* Rows with named columns, from a table or from a query. The databases are asked for the columns
 * of the CSV files, so that each kind of record has one reader. */
typedef struct RocmRows RocmRows;

struct RocmRows {
  RocmRecording *recording;
  const char *path;
  const char *place; /* what messages call a row */
  const char *const *columns;
  guint64 position; /* of the current row, from 1 */
  guint64 n_rows;   /* of a table; a query does not know */
  gboolean (*step) (RocmRows *self);
  const char *(*get_text) (RocmRows *self, int column);
  gboolean (*get_number) (RocmRows *self, int column, gint64 *value, GError **error);
  gpointer source;        /* of a query */
  ProfpipeCursor *cursor; /* of a table, whose cells are read without a detour */

  /* The last agent that was named, and its device. */
  char agent[24];
  gsize agent_length;
  int device;
};

typedef gboolean (*RocmRowsReader) (RocmRows *rows, GError **error);

gboolean rocm_read_table (RocmRecording *recording, const char *path, ProfpipeTable *table,
                          RocmRowsReader reader, GError **error);

/* Takes the footprint of a few rows, spread from a table's first to its last. */
void rocm_sample_table (ProfpipeTable *table, RocmFootprint *footprint);

/* The first column that has one of some names, which `|` separates; or -1. */
int rocm_rows_find (RocmRows *rows, const char *names);

/* Fails if there is no such column. */
gboolean rocm_rows_require (RocmRows *rows, const char *names, int *column, GError **error);

gboolean rocm_rows_next (RocmRows *rows);
const char *rocm_rows_get_text (RocmRows *rows, int column);
guint32 rocm_rows_get_name (RocmRows *rows, int column);
int rocm_rows_get_device (RocmRows *rows, int column);

/* A number that a record can do without; -1 if there is none. */
static inline gint64
rocm_rows_get_optional (RocmRows *rows, int column)
{
  gint64 value;

  return column >= 0 &&
                 (rows->cursor != NULL
                      ? profpipe_cursor_get_decimal (rows->cursor, column, 0, &value, NULL)
                      : rows->get_number (rows, column, &value, NULL)) &&
                 value >= 0
             ? value
             : -1;
}

typedef struct {
  int start, end, scope, correlation, process, thread;
} RocmSpanColumns;

/* Fails if the times are missing; the other columns are found all the same. */
gboolean rocm_rows_find_span (RocmRows *rows, RocmSpanColumns *columns, GError **error);

/* Reports times that cannot be read, and returns FALSE for them. The rest of @span is set anyway.
 */
gboolean rocm_rows_get_span (RocmRows *rows, const RocmSpanColumns *columns, RocmSpan *span);

/* Reports a row that the recording refused. */
void rocm_rows_lose_span (RocmRows *rows, const RocmSpan *span);
void rocm_rows_lose (RocmRows *rows, const char *cause);
