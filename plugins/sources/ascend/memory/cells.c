/* SPDX-License-Identifier: Apache-2.0 */
#include "cells.h"

gboolean
cell_is_blank (ProfpipeCursor *cursor, int column)
{
  const char *text = profpipe_cursor_get_text (cursor, column);

  return text[strspn (text, " \t")] == '\0' || g_str_equal (text, "N/A");
}

gboolean
cell_get_bytes (ProfpipeCursor *cursor, int column, double unit, double *bytes, GError **error)
{
  gint64 whole = 0;

  *bytes = NO_AMOUNT;
  if (cell_is_blank (cursor, column))
    return TRUE;
  if (!profpipe_cursor_get_decimal (cursor, column, 0, &whole, error))
    return FALSE;
  *bytes = g_ascii_strtod (profpipe_cursor_get_text (cursor, column), NULL) * unit;
  return TRUE;
}

gboolean
cell_get_time (ProfpipeCursor *cursor, int column, gint64 *time, GError **error)
{
  if (!profpipe_cursor_get_decimal (cursor, column, 3, time, error))
    return FALSE;
  if (*time >= 0 && *time <= PROFPIPE_TIME_LIMIT)
    return TRUE;
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
               "a memory table has the impossible time %s",
               profpipe_cursor_get_text (cursor, column));
  return FALSE;
}

int
cell_get_device (ProfpipeCursor *cursor, int column, int fallback)
{
  const char *text = profpipe_cursor_get_text (cursor, column);
  const char *colon = strrchr (text, ':');
  gint64 device = 0;

  return profpipe_parse_decimal (colon != NULL ? colon + 1 : text, -1, 0, &device) && device >= 0 &&
                 device <= G_MAXINT16
             ? (int) device
             : fallback;
}

void
report_lost_row (ProfpipeContext *context, GError **error)
{
  profpipe_context_report (context, PROFPIPE_SEVERITY_DAMAGE, NULL, "%s; the row is left out",
                           (*error)->message);
  g_clear_error (error);
}

AllocationColumns
find_allocation_columns (ProfpipeTable *table)
{
  int device = profpipe_table_find_column (table, "Device");

  return (AllocationColumns){
    .name = profpipe_table_find_column (table, "Name"),
    .size = profpipe_table_find_column (table, "Size(KB)"),
    .start = profpipe_table_find_column (table, "Allocation Time(us)"),
    .duration = profpipe_table_find_column (table, "Duration(us)"),
    .release = profpipe_table_find_column (table, "Release Time(us)"),
    .device = device >= 0 ? device : profpipe_table_find_column (table, "Device Type"),
  };
}

gboolean
read_lifetime (ProfpipeCursor *cursor, const AllocationColumns *columns, gint64 *start, gint64 *end,
               GError **error)
{
  *end = -1;
  if (!cell_get_time (cursor, columns->start, start, error))
    return FALSE;
  if (!cell_is_blank (cursor, columns->release))
    return cell_get_time (cursor, columns->release, end, error);
  if (cell_is_blank (cursor, columns->duration))
    return TRUE;
  if (!cell_get_time (cursor, columns->duration, end, error))
    return FALSE;
  *end += *start;
  return TRUE;
}
