/* SPDX-License-Identifier: Apache-2.0 */
#include "rows.h"

Rows
rows_open (ProfpipeContext *context, const char *table, const char *const *columns)
{
  ProfpipeTable *found = profpipe_context_find_table (context, table);
  Rows rows = { 0 };

  if (found == NULL)
    return rows;
  rows.cursor = profpipe_cursor_new (found);
  for (guint i = 0; i < MAX_COLUMNS && columns[i] != NULL; i++)
    rows.columns[i] = profpipe_table_find_column (found, columns[i]);
  return rows;
}

void
rows_close (Rows *self)
{
  g_clear_object (&self->cursor);
}

gboolean
rows_next (Rows *self)
{
  return self->cursor != NULL && profpipe_cursor_seek (self->cursor, self->next++);
}

const char *
rows_get_text (Rows *self, guint column)
{
  return profpipe_cursor_get_text (self->cursor, self->columns[column]);
}

gboolean
rows_get_integer (Rows *self, guint column, gint64 *value)
{
  return profpipe_cursor_get_decimal (self->cursor, self->columns[column], 0, value, NULL);
}

gboolean
rows_get_real (Rows *self, guint column, double *value)
{
  gint64 millionths = 0;

  if (!profpipe_parse_decimal (rows_get_text (self, column), -1, 6, &millionths))
    return FALSE;
  *value = (double) millionths / 1e6;
  return TRUE;
}
