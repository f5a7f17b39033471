/* SPDX-License-Identifier: Apache-2.0 */
/* Reads the optional tables that sources offer, by the columns' names. */
#pragma once

#include <profpipe/profpipe.h>

#define MAX_COLUMNS 8

typedef struct {
  ProfpipeCursor *cursor; /* NULL without the table */
  int columns[MAX_COLUMNS];
  guint32 next;
} Rows;

/* The functions below take a column as its place in `columns`, which ends with NULL. */
Rows rows_open (ProfpipeContext *context, const char *table, const char *const *columns);
void rows_close (Rows *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rows, rows_close)

gboolean rows_next (Rows *self);

/* Empty for a missing cell. It lasts until the next row. */
const char *rows_get_text (Rows *self, guint column);

/* Each returns whether the cell holds a number. */
gboolean rows_get_integer (Rows *self, guint column, gint64 *value);
gboolean rows_get_real (Rows *self, guint column, double *value);
