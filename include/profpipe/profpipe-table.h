/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-input.h>
#include <profpipe/profpipe-output.h>

G_BEGIN_DECLS

/**
 * ProfpipeTable:
 *
 * Named columns of text cells. Rows read from CSV stay spans of the file until someone asks.
 */
#define PROFPIPE_TYPE_TABLE (profpipe_table_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeTable, profpipe_table, PROFPIPE, TABLE, GObject)

/**
 * ProfpipeCursor:
 *
 * Reads one row of a [class@Profpipe.Table] at a time. Each thread needs its own.
 */
#define PROFPIPE_TYPE_CURSOR (profpipe_cursor_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeCursor, profpipe_cursor, PROFPIPE, CURSOR, GObject)

/**
 * profpipe_table_new:
 * @name: the table's name, such as `kernel_stats`
 * @columns: (array zero-terminated=1) (nullable): the first columns
 *
 * Makes an empty table.
 *
 * Returns: (transfer full): the table
 */
PROFPIPE_API ProfpipeTable *profpipe_table_new (const char *name, const char *const *columns);

/**
 * profpipe_table_new_subset:
 * @parent: a table that no longer changes
 * @rows: (array length=n_rows): the rows to keep, in their new order
 * @n_rows: their number
 *
 * Makes a table of the same name and columns with some of the rows.
 *
 * Returns: (transfer full): the table
 */
PROFPIPE_API ProfpipeTable *profpipe_table_new_subset (ProfpipeTable *parent, const guint32 *rows,
                                                       gsize n_rows);

/**
 * profpipe_table_load_csv:
 * @self: a table
 * @input: a CSV file with a header, opened as text
 * @known_column: (nullable): a column that the header must have; it tells the header from titles
 * @error: the cause of a failure
 *
 * Appends the rows of a file. Columns are matched by name, and new ones are added at the end.
 *
 * What a spreadsheet does to a file is undone: `;` or a tab as the separator, decimal commas,
 * and blank or title rows. A row that is cut short or has too many cells is reported as damage and
 * left out.
 *
 * Returns: whether the file has a header
 */
PROFPIPE_API gboolean profpipe_table_load_csv (ProfpipeTable *self, ProfpipeInput *input,
                                               const char *known_column, GError **error);

/**
 * profpipe_table_add_row:
 * @self: a table
 * @cells: (array zero-terminated=1): at most one text for each column
 *
 * Appends a row. The cells are copied.
 */
PROFPIPE_API void profpipe_table_add_row (ProfpipeTable *self, const char *const *cells);

/**
 * profpipe_table_get_name:
 * @self: a table
 *
 * Gets the name.
 *
 * Returns: the name
 */
PROFPIPE_API const char *profpipe_table_get_name (ProfpipeTable *self);

/**
 * profpipe_table_get_columns:
 * @self: a table
 *
 * Gets the names of the columns.
 *
 * Returns: (array zero-terminated=1) (transfer none): the names
 */
PROFPIPE_API const char *const *profpipe_table_get_columns (ProfpipeTable *self);

/**
 * profpipe_table_find_column:
 * @self: a table
 * @name: a column's name; letter case and surrounding blanks do not count
 *
 * Finds a column.
 *
 * Returns: its number, or -1
 */
PROFPIPE_API int profpipe_table_find_column (ProfpipeTable *self, const char *name);

/**
 * profpipe_table_get_n_rows:
 * @self: a table
 *
 * Counts the rows.
 *
 * Returns: their number
 */
PROFPIPE_API guint32 profpipe_table_get_n_rows (ProfpipeTable *self);

/**
 * profpipe_table_dup_row:
 * @self: a table
 * @row: a row's number
 *
 * Copies one row. For many, a [class@Profpipe.Cursor] is faster.
 *
 * Returns: (array zero-terminated=1) (transfer full) (nullable): a text for each column, or %NULL
 *   if the table has no such row
 */
PROFPIPE_API char **profpipe_table_dup_row (ProfpipeTable *self, guint32 row);

/**
 * profpipe_table_write_csv:
 * @self: a table
 * @output: the file
 *
 * Writes the header and every row as CSV, with CR LF.
 */
PROFPIPE_API void profpipe_table_write_csv (ProfpipeTable *self, ProfpipeOutput *output);

/**
 * profpipe_cursor_new:
 * @table: a table
 *
 * Makes a cursor that stands on no row yet.
 *
 * Returns: (transfer full): the cursor
 */
PROFPIPE_API ProfpipeCursor *profpipe_cursor_new (ProfpipeTable *table);

/**
 * profpipe_cursor_seek:
 * @self: a cursor
 * @row: a row's number
 *
 * Moves to a row.
 *
 * Returns: whether the table has that row
 */
PROFPIPE_API gboolean profpipe_cursor_seek (ProfpipeCursor *self, guint32 row);

/**
 * profpipe_cursor_get_text:
 * @self: a cursor
 * @column: a column's number, or -1
 *
 * Gets a cell without its CSV quoting, as valid UTF-8. A cell that the row lacks is empty.
 *
 * Returns: text that lasts until the cursor moves
 */
PROFPIPE_API const char *profpipe_cursor_get_text (ProfpipeCursor *self, int column);

/**
 * profpipe_cursor_get_decimal:
 * @self: a cursor
 * @column: a column's number, or -1
 * @shift: as for [func@Profpipe.parse_decimal]
 * @value: (out): the number
 * @error: names the file, the line, the column and the cell
 *
 * Reads a cell as an exact number. One that a spreadsheet has rounded into the form `8.1097E+14`
 * is refused.
 *
 * Returns: whether the cell holds a number
 */
PROFPIPE_API gboolean profpipe_cursor_get_decimal (ProfpipeCursor *self, int column, int shift,
                                                   gint64 *value, GError **error);

/**
 * profpipe_cursor_append_csv: (skip)
 * @self: a cursor
 * @out: the text to add to
 * @columns: the numbers of the columns
 * @n_columns: how many there are
 *
 * Appends cells as profpipe_append_csv_cell() would, with a comma between each two.
 */
PROFPIPE_API void profpipe_cursor_append_csv (ProfpipeCursor *self, GString *out,
                                              const int *columns, gsize n_columns);

G_END_DECLS
