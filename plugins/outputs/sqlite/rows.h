/* SPDX-License-Identifier: Apache-2.0 */
/* Some rows of one table, held as columns. Each value has the type that SQLite would store. */
#pragma once

#include "columns-format.h"

#include <profpipe/profpipe.h>

#define ROWS_N_SLOTS 512

typedef struct {
  const char *name;
  ColumnsType type;
  gboolean is_omitted;
  guint64 n_ids;
} Field;

typedef struct {
  ColumnsType type;
  guint8 *types;   /* a CellType for each row */
  guint64 *values; /* an integer, a real's bits or a text's number; 0 for NULL */

  GString *texts;
  guint64 *starts;      /* of each text, and the end of the last */
  const char **origins; /* of each text that lasts */
  guint32 n_texts;
  guint16 slots[ROWS_N_SLOTS]; /* by hash, the numbers of texts that may come again */
} RowsColumn;

typedef struct {
  guint n_columns, n_rows, capacity;
  RowsColumn *columns;
} Rows;

Rows *rows_new (const Field *fields, guint n_fields);
void rows_free (Rows *self);

/* Drops all rows. */
void rows_reset (Rows *self);

/* Begins a row of NULLs. The setters fill in the last row. */
static inline void
rows_begin (Rows *self)
{
  self->n_rows++;
}

static inline void
rows_set (Rows *self, guint column, CellType type, guint64 value)
{
  self->columns[column].types[self->n_rows - 1] = (guint8) type;
  self->columns[column].values[self->n_rows - 1] = value;
}

/* For a column of integers. */
static inline void
rows_set_integer (Rows *self, guint column, gint64 value)
{
  rows_set (self, column, CELL_TYPE_INTEGER, (guint64) value);
}

/* The same, but a negative number stands for NULL. */
static inline void
rows_set_number (Rows *self, guint column, gint64 value)
{
  if (value >= 0)
    rows_set_integer (self, column, value);
}

/* These suit the value to a column of any type. The text is copied; `length` may be -1. */
void rows_convert_integer (Rows *self, guint column, gint64 value);
void rows_convert_real (Rows *self, guint column, double value);
void rows_convert_text (Rows *self, guint column, const char *text, gssize length);

guint32 rows_column_add_text (RowsColumn *self, const char *text, gsize length);

/* For a column of texts, and a text that stays where it is, or NULL. */
static inline void
rows_set_lasting_text (Rows *self, guint column, const char *text)
{
  RowsColumn *target = &self->columns[column];
  guint16 *slot = &target->slots[(GPOINTER_TO_SIZE (text) * 0x9e3779b1U >> 16) % ROWS_N_SLOTS];

  if (text == NULL)
    return;
  if (G_UNLIKELY (*slot >= target->n_texts || target->origins[*slot] != text)) {
    *slot = (guint16) rows_column_add_text (target, text, strlen (text));
    target->origins[*slot] = text;
  }
  rows_set (self, column, CELL_TYPE_TEXT, *slot);
}

static inline const char *
text_if_any (const char *text)
{
  return text != NULL && *text != '\0' ? text : NULL;
}
