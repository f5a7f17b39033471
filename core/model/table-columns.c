/* SPDX-License-Identifier: Apache-2.0 */

/* The cells of a typed table: an array for each column. */

#include <math.h>

#include "model/table-private.h"

static ProfpipeTableColumn *
get_column (ProfpipeTable *self, guint column)
{
  return &g_array_index (self->typed, ProfpipeTableColumn, column);
}

static ProfpipeValue
get_empty (ProfpipeColumnType type)
{
  if (type == PROFPIPE_COLUMN_REAL)
    return (ProfpipeValue){ .real = NAN };
  return (ProfpipeValue){ .integer = type == PROFPIPE_COLUMN_TEXT ? 0 : PROFPIPE_NO_INTEGER };
}

const char *
profpipe_column_type_describe (ProfpipeColumnType type)
{
  static const char *const words[] = { "untyped text", "text", "integers", "reals", "nanoseconds" };

  return words[type];
}

ProfpipeTable *
profpipe_table_new_typed (const char *name, const char *title)
{
  g_return_val_if_fail (name != NULL, NULL);

  ProfpipeTable *self = profpipe_table_new (name, NULL);
  self->typed = g_array_new (FALSE, FALSE, sizeof (ProfpipeTableColumn));
  self->strings = profpipe_strings_new ();
  profpipe_table_set_title (self, title);
  return self;
}

void
profpipe_table_clear_typed (ProfpipeTable *self)
{
  if (self->typed == NULL)
    return;
  for (guint i = 0; i < self->typed->len; i++)
    profpipe_storage_free (get_column (self, i)->values);
  g_array_unref (self->typed);
  profpipe_strings_unref (self->strings);
  g_free (self->misfit);
}

int
profpipe_table_add_column (ProfpipeTable *self, const char *name, ProfpipeColumnType type)
{
  g_return_val_if_fail (PROFPIPE_IS_TABLE (self) && self->typed != NULL && name != NULL, -1);
  g_return_val_if_fail (type > PROFPIPE_COLUMN_UNTYPED && type <= PROFPIPE_COLUMN_NANOSECONDS, -1);

  ProfpipeTableColumn column = { type, profpipe_storage_new (ProfpipeValue, self->n_rows) };
  for (guint32 row = 0; row < self->n_rows; row++)
    column.values[row] = get_empty (type);
  g_array_append_val (self->typed, column);
  profpipe_table_add_name (self, name);
  return (int) self->typed->len - 1;
}

ProfpipeColumnType
profpipe_table_get_column_type (ProfpipeTable *self, int column)
{
  g_return_val_if_fail (PROFPIPE_IS_TABLE (self), PROFPIPE_COLUMN_UNTYPED);

  if (self->typed == NULL || (guint) column >= self->typed->len)
    return PROFPIPE_COLUMN_UNTYPED;
  return get_column (self, (guint) column)->type;
}

void
profpipe_table_begin_row (ProfpipeTable *self)
{
  g_return_if_fail (PROFPIPE_IS_TABLE (self) && self->typed != NULL);
  g_return_if_fail (self->n_rows < PROFPIPE_NONE - 1);

  for (guint i = 0; i < self->typed->len; i++) {
    ProfpipeTableColumn *column = get_column (self, i);

    column->values =
        profpipe_storage_ensure (column->values, (gsize) self->n_rows + 1, sizeof (ProfpipeValue));
    column->values[self->n_rows] = get_empty (column->type);
  }
  self->n_rows++;
}

/* Fills a cell of the last row, or remembers why `what` does not fit there. */
static void
put (ProfpipeTable *self, int number, gboolean fits, ProfpipeValue value, const char *what)
{
  g_return_if_fail (self->typed != NULL);

  ProfpipeTableColumn *column =
      (guint) number < self->typed->len ? get_column (self, (guint) number) : NULL;

  if (column != NULL && fits && self->n_rows > 0)
    column->values[self->n_rows - 1] = value;
  else if (self->misfit != NULL)
    return;
  else if (column == NULL)
    self->misfit = g_strdup_printf ("it has no column %d to take %s", number, what);
  else if (fits)
    self->misfit = g_strdup ("a cell is set before any row is begun");
  else
    self->misfit =
        g_strdup_printf ("the column '%s' holds %s, but row %u gives it %s",
                         (const char *) self->columns->pdata[number],
                         profpipe_column_type_describe (column->type), self->n_rows, what);
}

void
profpipe_table_set_integer (ProfpipeTable *self, int column, gint64 value)
{
  g_return_if_fail (PROFPIPE_IS_TABLE (self));

  ProfpipeColumnType type = profpipe_table_get_column_type (self, column);
  if (type == PROFPIPE_COLUMN_REAL)
    profpipe_table_set_real (self, column, value == PROFPIPE_NO_INTEGER ? NAN : (double) value);
  else
    put (self, column, type != PROFPIPE_COLUMN_TEXT, (ProfpipeValue){ .integer = value },
         "an integer");
}

void
profpipe_table_set_real (ProfpipeTable *self, int column, double value)
{
  g_return_if_fail (PROFPIPE_IS_TABLE (self));

  put (self, column, profpipe_table_get_column_type (self, column) == PROFPIPE_COLUMN_REAL,
       (ProfpipeValue){ .real = isfinite (value) ? value : NAN }, "a real");
}

void
profpipe_table_set_text (ProfpipeTable *self, int column, const char *text)
{
  g_return_if_fail (PROFPIPE_IS_TABLE (self) && self->typed != NULL);

  ProfpipeValue value = { 0 };
  value.text = text != NULL ? profpipe_strings_intern_valid (self->strings, text, -1) : 0;
  put (self, column, profpipe_table_get_column_type (self, column) == PROFPIPE_COLUMN_TEXT, value,
       "text");
}

void
profpipe_table_parse_row (ProfpipeTable *self, const char *const *cells)
{
  profpipe_table_begin_row (self);
  for (int i = 0; cells[i] != NULL; i++) {
    ProfpipeColumnType type = get_column (self, (guint) i)->type;
    gint64 integer = 0;

    if (type == PROFPIPE_COLUMN_REAL && profpipe_is_decimal (cells[i], strlen (cells[i])))
      profpipe_table_set_real (self, i, g_ascii_strtod (cells[i], NULL));
    else if (type != PROFPIPE_COLUMN_TEXT && profpipe_parse_decimal (cells[i], -1, 0, &integer))
      profpipe_table_set_integer (self, i, integer);
    else if (*cells[i] != '\0')
      profpipe_table_set_text (self, i, cells[i]);
  }
}

ProfpipeTable *
profpipe_table_pick_rows (ProfpipeTable *parent, const guint32 *rows, gsize n_rows)
{
  ProfpipeTable *self = profpipe_table_new_typed (parent->name, parent->title);

  self->misfit = g_strdup (parent->misfit);
  for (guint i = 0; i < parent->typed->len; i++)
    profpipe_table_add_column (self, parent->columns->pdata[i], get_column (parent, i)->type);
  for (gsize row = 0; row < n_rows; row++) {
    profpipe_table_begin_row (self);
    for (guint i = 0; i < parent->typed->len; i++) {
      ProfpipeValue value = get_column (parent, i)->values[rows[row]];

      if (get_column (self, i)->type == PROFPIPE_COLUMN_TEXT)
        profpipe_table_set_text (self, (int) i,
                                 profpipe_strings_get (parent->strings, value.text, NULL));
      else
        get_column (self, i)->values[row] = value;
    }
  }
  return self;
}

GBytes *
profpipe_table_dup_numbers (ProfpipeTable *self, int column)
{
  g_return_val_if_fail (PROFPIPE_IS_TABLE (self), NULL);

  ProfpipeColumnType type = profpipe_table_get_column_type (self, column);
  if (type == PROFPIPE_COLUMN_UNTYPED || type == PROFPIPE_COLUMN_TEXT)
    return NULL;
  return g_bytes_new (get_column (self, (guint) column)->values,
                      self->n_rows * sizeof (ProfpipeValue));
}

void
profpipe_table_trim (ProfpipeTable *self)
{
  for (guint i = 0; self->typed != NULL && i < self->typed->len; i++)
    profpipe_storage_trim (g_array_index (self->typed, ProfpipeTableColumn, i).values, self->n_rows,
                           sizeof (ProfpipeValue));
}
