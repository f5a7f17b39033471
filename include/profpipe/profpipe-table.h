/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-input.h>
#include <profpipe/profpipe-output.h>

G_BEGIN_DECLS

/**
 * ProfpipeTable:
 *
 * Rows of named columns, in one of two forms.
 *
 * A typed table holds what a stage has worked out: each column has a type, and any cell may be
 * empty. An untyped one holds text, such as a vendor's CSV file, whose rows stay spans of the file
 * until someone asks. A [class@Profpipe.Cursor] reads both alike.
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
 * ProfpipeColumnType:
 * @PROFPIPE_COLUMN_UNTYPED: text that may stand for anything; every column of an untyped table
 * @PROFPIPE_COLUMN_TEXT: text, even where it looks like a number
 * @PROFPIPE_COLUMN_INTEGER: 64-bit integers
 * @PROFPIPE_COLUMN_REAL: finite doubles
 * @PROFPIPE_COLUMN_NANOSECONDS: integers that are times or lengths of time
 *
 * What the cells of a column hold.
 */
typedef enum {
  PROFPIPE_COLUMN_UNTYPED,
  PROFPIPE_COLUMN_TEXT,
  PROFPIPE_COLUMN_INTEGER,
  PROFPIPE_COLUMN_REAL,
  PROFPIPE_COLUMN_NANOSECONDS,
} ProfpipeColumnType;

/**
 * PROFPIPE_TABLE_MEMORY_SAMPLES:
 *
 * The known table of a device's memory over time: `device`, `time_ns`, `allocated_bytes` and
 * `reserved_bytes`.
 */
#define PROFPIPE_TABLE_MEMORY_SAMPLES "memory_samples"

/**
 * PROFPIPE_TABLE_ALLOCATIONS:
 *
 * The known table of blocks of device memory: `name`, `device`, `bytes`, `start_ns` and `end_ns`,
 * which is empty for a block that is never released.
 */
#define PROFPIPE_TABLE_ALLOCATIONS "allocations"

/**
 * PROFPIPE_TABLE_INPUT_STAGES:
 *
 * The known table of a data loader's stages: `name`, `workers`, `cpu_percent_per_worker`,
 * `queue_fill_percent`, `bottleneck` (1 or 0) and `advice`.
 */
#define PROFPIPE_TABLE_INPUT_STAGES "input_stages"

/**
 * PROFPIPE_TABLE_UNIT_USE:
 *
 * The known table of hardware use, with a row for each kernel and unit: `name`, `shapes`, `calls`,
 * `duration_ns`, `unit` and `ratio` (0 to 1). The units that are judged are `matrix`, `vector`,
 * `scalar`, `load`, `store`, `cache` and `fallback`; `bank-conflict` is the share of time stalled,
 * and `divergence` the share of a vector's lanes that do nothing. `cache-miss` is only listed.
 */
#define PROFPIPE_TABLE_UNIT_USE "unit_use"

/**
 * PROFPIPE_TABLE_RANK_GROUPS:
 *
 * The known table of the groups that collectives run in: `group`, as the field of that name has
 * it, `size`, `purpose` in the framework's words, such as `tp` or `DATA_PARALLEL_GROUP`, and
 * `members`, a list of ranks such as `0-7,12` or, for every eighth, `0-1016:8`.
 */
#define PROFPIPE_TABLE_RANK_GROUPS "rank_groups"

/**
 * PROFPIPE_TABLE_STEP_TIMES:
 *
 * The known table of the steps of a rank that has no timeline: `rank`, `device`, `step`,
 * `compute_ns`, `communication_ns`, `exposed_communication_ns`, `idle_ns` and `preparing_ns`.
 */
#define PROFPIPE_TABLE_STEP_TIMES "step_times"

/**
 * PROFPIPE_TABLE_COLLECTIVE_CALLS:
 *
 * The known table of such a rank's collectives: `name`, `group`, `sequence`, `step`, `start_ns`
 * and `duration_ns`.
 */
#define PROFPIPE_TABLE_COLLECTIVE_CALLS "collective_calls"

/**
 * PROFPIPE_TABLE_CLOCK_SAMPLES:
 *
 * The known table of the clock rate of a device's cores: `device`, `time_ns` and `hertz`. A rate
 * holds until the next sample.
 */
#define PROFPIPE_TABLE_CLOCK_SAMPLES "clock_samples"

/**
 * PROFPIPE_TABLE_OPERATOR_STATS:
 *
 * The known table of device time by operator and shape, longest first, and the product that holds
 * it alone: `name`, `input_shapes`, `input_types`, `calls`, `total_duration_ns`, `flops_per_call`,
 * `bytes_per_call`, `tflops_per_second`, `terabytes_per_second`, `bound` (`compute`, `memory`,
 * `latency` or `copy`), `efficiency` (1 is the reachable roofline), `category`, `estimated` (1 or
 * 0), `arguments`, `precision`, `device_model`, `kernel` (the longest) and `longest_start_ns`
 * (its start).
 */
#define PROFPIPE_TABLE_OPERATOR_STATS "operator_stats"

/**
 * PROFPIPE_TABLE_MODULE_STATS:
 *
 * The known table of device time by the model's module, each before those within it, and the
 * product that holds it alone: `path`, `class`, `pass` (`forward` or `backward`), `calls`,
 * `self_duration_ns` and `total_duration_ns`. What was computed again for the backward pass is not
 * in these, but in `recomputed_calls`, `recomputed_self_duration_ns` and
 * `recomputed_total_duration_ns` of the forward row. `longest_start_ns` is the start of the longest
 * work within the module.
 */
#define PROFPIPE_TABLE_MODULE_STATS "module_stats"

/**
 * PROFPIPE_TABLE_CATEGORY_STATS:
 *
 * The known table of device time by kind of work: `category`, `kernels`, `total_duration_ns` and
 * `share`.
 */
#define PROFPIPE_TABLE_CATEGORY_STATS "category_stats"

/**
 * PROFPIPE_TABLE_ANNOTATION_STATS:
 *
 * The known table of device time by the range in which it was launched: `name`, `calls`,
 * `self_duration_ns` and `total_duration_ns`.
 */
#define PROFPIPE_TABLE_ANNOTATION_STATS "annotation_stats"

/**
 * PROFPIPE_TABLE_STEP_RATES:
 *
 * The known table with a row for each step of each device: `rank`, `device`, `step`, `phase`,
 * `duration_ns`, `matrix_flops`, `covered` (the share of the time in products, convolutions and
 * attention whose FLOPs are known), `flop_utilisation`, `tokens` and `tokens_per_second`.
 */
#define PROFPIPE_TABLE_STEP_RATES "step_rates"

/**
 * PROFPIPE_TABLE_PHASE_RATES:
 *
 * The known table of the phases of serving: `phase`, `steps`, `tokens`, `duration_ns` and
 * `tokens_per_second`.
 */
#define PROFPIPE_TABLE_PHASE_RATES "phase_rates"

/**
 * PROFPIPE_TABLE_DEVICE_PEAKS:
 *
 * The known table of rooflines, with a row for each model of device and precision in use:
 * `device_model`, `precision`, `peak_tflops_per_second`, `reachable_tflops_per_second`,
 * `terabytes_per_second`, `source` and, optionally, `link_gigabytes_per_second`.
 */
#define PROFPIPE_TABLE_DEVICE_PEAKS "device_peaks"

/**
 * profpipe_table_new_typed:
 * @name: the table's name, also in SQL
 * @title: (nullable): as for [method@Profpipe.Table.set_title]
 *
 * Makes a typed table without columns.
 *
 * Returns: (transfer full): the table
 */
PROFPIPE_API ProfpipeTable *profpipe_table_new_typed (const char *name, const char *title);

/**
 * profpipe_table_new_known:
 * @name: a known table, such as %PROFPIPE_TABLE_UNIT_USE
 *
 * Makes a typed table with the columns that the analyses expect under this name, in their
 * documented order. More may be added.
 *
 * Returns: (transfer full) (nullable): the table, or %NULL if @name is not known
 */
PROFPIPE_API ProfpipeTable *profpipe_table_new_known (const char *name);

/**
 * profpipe_table_add_column:
 * @self: a typed table
 * @name: the column's name
 * @type: any type but %PROFPIPE_COLUMN_UNTYPED
 *
 * Adds a column at the end. Its cells are empty.
 *
 * Returns: its number
 */
PROFPIPE_API int profpipe_table_add_column (ProfpipeTable *self, const char *name,
                                            ProfpipeColumnType type);

/**
 * profpipe_table_begin_row:
 * @self: a typed table
 *
 * Appends a row of empty cells, which the setters then fill.
 *
 * A value that does not fit its column is remembered, and [method@Profpipe.Table.check] refuses the
 * table for it.
 */
PROFPIPE_API void profpipe_table_begin_row (ProfpipeTable *self);

/**
 * profpipe_table_set_integer:
 * @self: a typed table
 * @column: a column of integers, nanoseconds or reals
 * @value: the number; %G_MININT64 leaves the cell empty
 *
 * Fills a cell of the last row.
 */
PROFPIPE_API void profpipe_table_set_integer (ProfpipeTable *self, int column, gint64 value);

/**
 * profpipe_table_set_real:
 * @self: a typed table
 * @column: a column of reals
 * @value: the number; one that is not finite leaves the cell empty
 *
 * Fills a cell of the last row.
 */
PROFPIPE_API void profpipe_table_set_real (ProfpipeTable *self, int column, double value);

/**
 * profpipe_table_set_text:
 * @self: a typed table
 * @column: a column of text
 * @text: (nullable): the text, which is copied
 *
 * Fills a cell of the last row.
 */
PROFPIPE_API void profpipe_table_set_text (ProfpipeTable *self, int column, const char *text);

/**
 * profpipe_table_set_title:
 * @self: a table
 * @title: (nullable): a heading for people, such as `Operators by shape`
 *
 * Gives the table a title. The report shows every table that has one.
 */
PROFPIPE_API void profpipe_table_set_title (ProfpipeTable *self, const char *title);

/**
 * profpipe_table_get_title:
 * @self: a table
 *
 * Gets the title.
 *
 * Returns: (nullable): the title
 */
PROFPIPE_API const char *profpipe_table_get_title (ProfpipeTable *self);

/**
 * profpipe_table_get_column_type:
 * @self: a table
 * @column: a column's number, or -1
 *
 * Gets a column's type.
 *
 * Returns: the type; %PROFPIPE_COLUMN_UNTYPED if there is no such column
 */
PROFPIPE_API ProfpipeColumnType profpipe_table_get_column_type (ProfpipeTable *self, int column);

/**
 * profpipe_table_dup_numbers:
 * @self: a table
 * @column: a column's number
 *
 * Copies a whole column of numbers: a `gint64` for each row, with %G_MININT64 for an empty cell, or
 * in a column of reals a `double`, with NaN.
 *
 * Returns: (transfer full) (nullable): the cells, or %NULL for a column of another type
 */
PROFPIPE_API GBytes *profpipe_table_dup_numbers (ProfpipeTable *self, int column);

/**
 * profpipe_table_check:
 * @self: a table
 * @error: names the table, the column and the cause
 *
 * Checks that every value has fitted its column, and that a table of a known name has that name's
 * columns and types. [method@Profpipe.Context.add] does so for every table.
 *
 * Returns: whether the table is sound
 */
PROFPIPE_API gboolean profpipe_table_check (ProfpipeTable *self, GError **error);

/**
 * profpipe_table_new:
 * @name: the table's name, such as `kernel_stats`
 * @columns: (array zero-terminated=1) (nullable): the first columns
 *
 * Makes an untyped table without rows.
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
 * Makes a table of the same name, title and columns with some of the rows.
 *
 * Returns: (transfer full): the table
 */
PROFPIPE_API ProfpipeTable *profpipe_table_new_subset (ProfpipeTable *parent, const guint32 *rows,
                                                       gsize n_rows);

/**
 * profpipe_table_load_csv:
 * @self: an untyped table
 * @input: a CSV file with a header, opened as text
 * @known_column: (nullable): a column that the header must have; it tells the header from titles
 * @error: the cause of a failure
 *
 * Appends the rows of a file. Columns are matched by name, and new ones are added at the end.
 *
 * What a spreadsheet does to a file is undone: `;` or a tab as the separator, decimal commas,
 * thousands marks, and blank or title rows. A row that is cut short, holds zero bytes or has too
 * many cells is reported as damage and left out. Text that is not UTF-8 is damage too, and so is a
 * number such as `1,234` where nothing in the file shows what the comma means.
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
 * Appends a row. The cells are copied; a typed table reads each as its column's type.
 */
PROFPIPE_API void profpipe_table_add_row (ProfpipeTable *self, const char *const *cells);

/**
 * profpipe_table_add_line: (skip)
 * @self: an untyped table
 * @line: at most one cell for each column, as valid UTF-8 with CSV's commas and quotes
 * @length: the length of @line, which has no line end
 *
 * Appends a row, faster than [method@Profpipe.Table.add_row] does. The text is copied.
 */
PROFPIPE_API void profpipe_table_add_line (ProfpipeTable *self, const char *line, gsize length);

/**
 * profpipe_table_promise_lines: (skip)
 * @self: an untyped table
 * @n_rows: how many rows to append
 * @format: appends what [method@Profpipe.Table.add_line] would take. It is asked for one row at a
 *   time, counted from 0.
 * @user_data: for @format
 * @destroy: (nullable): frees @user_data
 *
 * Appends rows whose text is made each time that it is read, and so takes no memory.
 */
PROFPIPE_API void profpipe_table_promise_lines (ProfpipeTable *self, guint32 n_rows,
                                                ProfpipeFormatFunc format, gpointer user_data,
                                                GDestroyNotify destroy);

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
 * profpipe_cursor_read_ahead:
 * @self: a cursor
 *
 * Says that most cells of most rows will be read, in order from the first row. Other threads then
 * split the rows of a long CSV file beforehand. It changes no result. The table must not change
 * while the cursor lives.
 */
PROFPIPE_API void profpipe_cursor_read_ahead (ProfpipeCursor *self);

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
 * Gets a cell without its CSV quoting, as valid UTF-8. A cell that the row lacks is empty. One from
 * a file loses the spaces round it, and its no-break spaces become plain ones.
 *
 * Returns: text that lasts until the cursor moves
 */
PROFPIPE_API const char *profpipe_cursor_get_text (ProfpipeCursor *self, int column);

/**
 * profpipe_cursor_peek_text: (skip)
 * @self: a cursor
 * @column: a column's number, or -1
 * @length: (out): the length of the text
 *
 * As [method@Profpipe.Cursor.get_text], but mostly without a copy.
 *
 * Returns: text that need not end with a NUL, and lasts until the cursor moves
 */
PROFPIPE_API const char *profpipe_cursor_peek_text (ProfpipeCursor *self, int column,
                                                    gsize *length);

/**
 * profpipe_cursor_get_integer:
 * @self: a cursor
 * @column: a column's number, or -1
 * @value: (out): the number
 *
 * Reads a cell as an integer, to the nearest. A cell of text is parsed.
 *
 * Returns: whether the cell holds a number that fits; an empty one holds none
 */
PROFPIPE_API gboolean profpipe_cursor_get_integer (ProfpipeCursor *self, int column, gint64 *value);

/**
 * profpipe_cursor_get_real:
 * @self: a cursor
 * @column: a column's number, or -1
 * @value: (out): the number
 *
 * Reads a cell as a double. A cell of text is parsed.
 *
 * Returns: whether the cell holds a finite number; an empty one holds none
 */
PROFPIPE_API gboolean profpipe_cursor_get_real (ProfpipeCursor *self, int column, double *value);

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
