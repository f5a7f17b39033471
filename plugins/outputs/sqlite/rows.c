/* SPDX-License-Identifier: Apache-2.0 */
#include "rows.h"

#include <math.h>

#define MOST_CELLS (1 << 17)
#define HASHED_BYTES 48

Rows *
rows_new (const Field *fields, guint n_fields)
{
  Rows *self = g_new0 (Rows, 1);

  self->n_columns = n_fields;
  self->capacity = CLAMP (MOST_CELLS / n_fields, 1, COLUMNS_MOST_ROWS);
  self->columns = g_new0 (RowsColumn, n_fields);
  for (guint i = 0; i < n_fields; i++) {
    RowsColumn *column = &self->columns[i];

    column->type = fields[i].type;
    column->types = g_new0 (guint8, self->capacity);
    column->values = g_new0 (guint64, self->capacity);
    column->texts = g_string_new (NULL);
    column->starts = g_new0 (guint64, self->capacity + 1);
    column->origins = g_new (const char *, self->capacity);
  }
  return self;
}

void
rows_free (Rows *self)
{
  for (guint i = 0; i < self->n_columns; i++) {
    RowsColumn *column = &self->columns[i];

    g_free (column->types);
    g_free (column->values);
    g_string_free (column->texts, TRUE);
    g_free (column->starts);
    g_free ((gpointer) column->origins);
  }
  g_free (self->columns);
  g_free (self);
}

void
rows_reset (Rows *self)
{
  for (guint i = 0; i < self->n_columns; i++) {
    RowsColumn *column = &self->columns[i];

    memset (column->types, CELL_TYPE_NULL, self->n_rows);
    memset (column->values, 0, self->n_rows * sizeof *column->values);
    g_string_truncate (column->texts, 0);
    column->n_texts = 0;
  }
  self->n_rows = 0;
}

guint32
rows_column_add_text (RowsColumn *self, const char *text, gsize length)
{
  g_string_append_c (g_string_append_len (self->texts, text, (gssize) length), '\0');
  self->origins[self->n_texts] = NULL;
  self->starts[self->n_texts + 1] = self->texts->len;
  return self->n_texts++;
}

static void
set_text (Rows *self, guint column, const char *text, gsize length)
{
  RowsColumn *target = &self->columns[column];
  gsize hashed = MIN (length, HASHED_BYTES);
  guint16 *slot =
      &target->slots[columns_checksum (text + length - hashed, hashed, length) % ROWS_N_SLOTS];

  if (*slot >= target->n_texts || target->starts[*slot + 1] - target->starts[*slot] != length + 1 ||
      memcmp (target->texts->str + target->starts[*slot], text, length) != 0)
    *slot = (guint16) rows_column_add_text (target, text, length);
  rows_set (self, column, CELL_TYPE_TEXT, *slot);
}

static void
set_real (Rows *self, guint column, double value)
{
  guint64 bits = 0;

  /* SQLite stores whole numbers as integers, so a zero loses its sign. */
  value += 0.0;
  memcpy (&bits, &value, sizeof bits);
  rows_set (self, column, CELL_TYPE_REAL, bits);
}

void
rows_convert_integer (Rows *self, guint column, gint64 value)
{
  if (self->columns[column].type == COLUMNS_REAL) {
    set_real (self, column, (double) value);
  } else if (self->columns[column].type == COLUMNS_TEXT) {
    g_autofree char *text = g_strdup_printf ("%" G_GINT64_FORMAT, value);

    set_text (self, column, text, strlen (text));
  } else {
    rows_set_integer (self, column, value);
  }
}

void
rows_convert_real (Rows *self, guint column, double value)
{
  ColumnsType type = self->columns[column].type;

  if (isnan (value))
    return;
  if (type == COLUMNS_TEXT) {
    g_autoptr (GString) text = g_string_new (NULL);

    profpipe_append_double (text, value);
    set_text (self, column, text->str, text->len);
  } else if (type != COLUMNS_REAL && type != COLUMNS_UNTYPED && fabs (value) < 0x1p63 &&
             value == (double) (gint64) value) {
    rows_set_integer (self, column, (gint64) value);
  } else {
    set_real (self, column, value);
  }
}

/* In a numeric column SQLite takes even +5 and .5 for numbers. */
static gboolean
convert_number (Rows *self, guint column, const char *text, gsize length)
{
  g_autofree char *copy = g_strstrip (g_strndup (text, length));
  char *end = copy;
  double real = copy[strspn (copy, "0123456789+-.eE")] == '\0' ? g_ascii_strtod (copy, &end) : 0;
  gint64 integer = 0;

  if (end == copy || *end != '\0')
    return FALSE;
  if (g_ascii_string_to_signed (copy, 10, G_MININT64, G_MAXINT64, &integer, NULL))
    rows_convert_integer (self, column, integer);
  else
    rows_convert_real (self, column, real);
  return TRUE;
}

void
rows_convert_text (Rows *self, guint column, const char *text, gssize length)
{
  ColumnsType type = self->columns[column].type;
  gsize size = length < 0 ? strlen (text) : (gsize) length;

  if (type == COLUMNS_TEXT || type == COLUMNS_UNTYPED || !convert_number (self, column, text, size))
    set_text (self, column, text, size);
}
