/* SPDX-License-Identifier: Apache-2.0 */

#include <math.h>

#include "model/cursor-ahead-private.h"

#define MAX_SHOWN 60
#define CELLS_AHEAD 16
#define ROWS_AHEAD 4
#define NO_BREAK "\u00a0"

struct _ProfpipeCursor {
  GObject parent_instance;

  ProfpipeTable *table;
  guint32 number;
  ProfpipeTableRow row;
  const ProfpipeTableSource *source; /* NULL on no row, and in a typed table */
  gboolean on_typed_row;
  GString *line; /* of a promised row; made when first needed */

  /* A row is split only as far as anyone has asked. */
  const char *unsplit;       /* NULL at the row's end */
  const ProfpipeCell *cells; /* `own_cells`, or those that were split ahead */
  const gint64 *integers;    /* of the latter, or NULL */
  ProfpipeCell *own_cells;
  ProfpipeAhead *ahead;
  GString **texts; /* for each cell, made when first needed */
  guint n_split, capacity;
};

G_DEFINE_FINAL_TYPE (ProfpipeCursor, profpipe_cursor, G_TYPE_OBJECT)

static void
profpipe_cursor_finalize (GObject *object)
{
  ProfpipeCursor *self = PROFPIPE_CURSOR (object);

  for (guint i = 0; i < self->capacity; i++)
    if (self->texts[i] != NULL)
      g_string_free (self->texts[i], TRUE);
  if (self->line != NULL)
    g_string_free (self->line, TRUE);
  g_free (self->texts);
  g_free (self->own_cells);
  g_clear_pointer (&self->ahead, profpipe_ahead_free);
  g_clear_object (&self->table);
  G_OBJECT_CLASS (profpipe_cursor_parent_class)->finalize (object);
}

static void
profpipe_cursor_class_init (ProfpipeCursorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_cursor_finalize;
}

static void
profpipe_cursor_init (ProfpipeCursor *self)
{
}

ProfpipeCursor *
profpipe_cursor_new (ProfpipeTable *table)
{
  g_return_val_if_fail (PROFPIPE_IS_TABLE (table), NULL);

  ProfpipeCursor *self = g_object_new (PROFPIPE_TYPE_CURSOR, NULL);
  self->table = g_object_ref (table);
  return self;
}

static void
reserve_cells (ProfpipeCursor *self, guint count)
{
  if (self->capacity >= count)
    return;
  self->own_cells = g_renew (ProfpipeCell, self->own_cells, count);
  self->texts = g_renew (GString *, self->texts, count);
  while (self->capacity < count)
    self->texts[self->capacity++] = NULL;
}

static void
make_line (ProfpipeCursor *self)
{
  self->line = self->line != NULL ? g_string_truncate (self->line, 0) : g_string_new (NULL);
  self->source->promise.format (self->line, self->row.length, (gsize) self->row.length + 1,
                                self->source->promise.data);
  self->row.data = self->line->str;
  self->row.length = (guint32) self->line->len;
}

gboolean
profpipe_cursor_seek (ProfpipeCursor *self, guint32 row)
{
  g_return_val_if_fail (self != NULL && self->table != NULL, FALSE);

  self->source = NULL;
  self->number = row;
  self->on_typed_row = self->table->typed != NULL && row < self->table->n_rows;
  if (self->on_typed_row || row >= self->table->n_rows)
    return self->on_typed_row;

  self->row = self->table->rows[row];
  self->source = self->table->sources->pdata[self->row.source];
  if (self->source->promise.format != NULL)
    make_line (self);
  self->unsplit = self->row.data;
  reserve_cells (self, self->source->n_places);

  ProfpipeSplitRow split = { self->own_cells, NULL, 0 };
  if (self->ahead != NULL && profpipe_ahead_get (self->ahead, row, &split))
    self->unsplit = NULL;
  self->cells = split.cells;
  self->integers = split.integers;
  self->n_split = split.n_cells;
  return TRUE;
}

void
profpipe_cursor_read_ahead (ProfpipeCursor *self)
{
  g_return_if_fail (PROFPIPE_IS_CURSOR (self));

  if (self->ahead == NULL)
    self->ahead = profpipe_ahead_new (self->table);
}

static void
split_up_to (ProfpipeCursor *self, guint n_wanted)
{
  if (self->unsplit == NULL || self->own_cells == NULL || self->n_split >= n_wanted)
    return;

  const char *end = self->row.data + self->row.length;
  self->n_split +=
      (guint) profpipe_cells_scan (self->own_cells + self->n_split, n_wanted - self->n_split,
                                   self->unsplit, end, self->source->separator, self->row.quotes);

  const ProfpipeCell *last = &self->own_cells[self->n_split - 1];
  self->unsplit = last->data + last->length < end ? last->data + last->length + 1 : NULL;
}

/* Returns NULL if the row lacks the column. */
PROFPIPE_INLINE const ProfpipeCell *
find_cell (ProfpipeCursor *self, int column)
{
  if (self->source == NULL || (guint) column >= self->source->n_places ||
      self->source->places[column] < 0)
    return NULL;

  guint place = (guint) self->source->places[column];
  /* Another core has split the rows that follow, of which the same cells will be asked for. */
  if (self->integers != NULL)
    __builtin_prefetch (self->cells + place + (gsize) ROWS_AHEAD * self->source->n_places);
  /* Who asks for the very next cell is walking along the row, and many are found faster at once. */
  if (place >= self->n_split)
    split_up_to (self, place > 0 && place == self->n_split
                           ? MIN (place + CELLS_AHEAD, self->source->n_places)
                           : place + 1);
  return place < self->n_split ? &self->cells[place] : NULL;
}

static GString *
decode (ProfpipeCursor *self, const ProfpipeCell *cell)
{
  GString **text = &self->texts[cell - self->cells];

  if (*text == NULL)
    *text = g_string_new (NULL);
  profpipe_cell_decode (cell, self->row.quotes, *text);
  if (self->source->padded && cell > self->cells && cell->length > 0 && *cell->data == ' ')
    g_string_erase (*text, 0, 1);
  if (self->source->marks != NULL)
    profpipe_remove_marks (*text, self->source->marks[cell - self->cells]);
  return *text;
}

/* Returns PROFPIPE_COLUMN_UNTYPED if there is no such typed cell. */
PROFPIPE_INLINE ProfpipeColumnType
find_value (const ProfpipeCursor *self, int column, ProfpipeValue *value)
{
  if (!self->on_typed_row || (guint) column >= self->table->typed->len)
    return PROFPIPE_COLUMN_UNTYPED;

  const ProfpipeTableColumn *typed =
      &g_array_index (self->table->typed, ProfpipeTableColumn, column);
  *value = typed->values[self->number];
  return typed->type;
}

PROFPIPE_INLINE gboolean
is_integral (ProfpipeColumnType type)
{
  return type == PROFPIPE_COLUMN_INTEGER || type == PROFPIPE_COLUMN_NANOSECONDS;
}

static const char *
format_value (ProfpipeCursor *self, int column)
{
  ProfpipeValue value = { 0 };
  ProfpipeColumnType type = find_value (self, column, &value);

  if (type == PROFPIPE_COLUMN_UNTYPED)
    return "";
  if (type == PROFPIPE_COLUMN_TEXT)
    return profpipe_strings_get (self->table->strings, value.text, NULL);

  reserve_cells (self, self->table->typed->len);
  if (self->texts[column] == NULL)
    self->texts[column] = g_string_new (NULL);

  GString *text = g_string_truncate (self->texts[column], 0);
  if (is_integral (type) && value.integer != PROFPIPE_NO_INTEGER)
    profpipe_append_integer (text, value.integer);
  else if (type == PROFPIPE_COLUMN_REAL && !isnan (value.real))
    profpipe_append_double (text, value.real);
  return text->str;
}

/* Blanks that were typed round a name, or pasted into it from a web page, must not make it another.
 */
static const char *
tidy (GString *text, const ProfpipeCell *cell)
{
  if ((cell->flags & PROFPIPE_CELL_IRREGULAR) != 0 && !cell->is_verbatim &&
      memchr (text->str, *NO_BREAK, text->len) != NULL)
    g_string_replace (text, NO_BREAK, " ", 0);
  while (text->len > 0 && text->str[text->len - 1] == ' ')
    text->str[--text->len] = '\0';

  const char *start = text->str;
  while (*start == ' ')
    start++;
  return start;
}

const char *
profpipe_cursor_get_text (ProfpipeCursor *self, int column)
{
  g_return_val_if_fail (self != NULL, "");

  const ProfpipeCell *cell = find_cell (self, column);
  if (cell == NULL)
    return format_value (self, column);
  return self->source->input != NULL ? tidy (decode (self, cell), cell) : decode (self, cell)->str;
}

const char *
profpipe_cursor_peek_text (ProfpipeCursor *self, int column, gsize *length)
{
  g_return_val_if_fail (self != NULL && length != NULL, "");

  const ProfpipeCell *cell = find_cell (self, column);
  if (cell != NULL && (cell->flags == 0 || cell->is_verbatim) && self->source->marks == NULL) {
    const char *text = cell->data + cell->is_verbatim;

    *length = cell->length - (cell->is_verbatim ? 2 : 0);
    if (*length > 0 && *text != ' ' && text[*length - 1] != ' ')
      return text;
  }

  const char *text = profpipe_cursor_get_text (self, column);
  *length = strlen (text);
  return text;
}

static gboolean
refuse_cell (ProfpipeCursor *self, int column, int shift, GError **error)
{
  if (error == NULL)
    return FALSE;

  const char *text = profpipe_cursor_get_text (self, column);
  const char *cause = "is not a number";
  if (profpipe_is_decimal (text, strlen (text)))
    cause = profpipe_is_rounded (text, strlen (text), shift)
                ? "has lost its last digits, as happens in a spreadsheet; use the original file"
                : "is too large";

  GPtrArray *columns = self->table->columns;
  g_autofree char *raw = g_strdup_printf (
      "column \"%s\": \"%.*s\" %s",
      (guint) column < columns->len ? (const char *) columns->pdata[column] : "(absent)", MAX_SHOWN,
      text, cause);
  g_autofree char *problem = g_utf8_make_valid (raw, -1);

  if (self->source != NULL && self->source->input != NULL)
    return profpipe_input_fail (self->source->input, PROFPIPE_ERROR_FORMAT, self->row.data, error,
                                "%s", problem);
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT, "table %s: row %u: %s",
               self->table->name, self->number + 1, problem);
  return FALSE;
}

G_GNUC_NO_INLINE static gboolean
parse_cell (ProfpipeCursor *self, int column, int shift, gint64 *value, GError **error)
{
  ProfpipeValue typed = { 0 };
  if (shift == 0 && is_integral (find_value (self, column, &typed)) &&
      typed.integer != PROFPIPE_NO_INTEGER) {
    *value = typed.integer;
    return TRUE;
  }

  const ProfpipeCell *cell = find_cell (self, column);
  if (cell == NULL)
    return profpipe_parse_decimal (format_value (self, column), -1, shift, value) ||
           refuse_cell (self, column, shift, error);

  ProfpipeSpan text = { cell->data, cell->length };
  if (cell->flags != 0 || self->source->marks != NULL) {
    const GString *decoded = decode (self, cell);
    text = (ProfpipeSpan){ decoded->str, decoded->len };
  }

  gint64 number = 0;
  if (!profpipe_parse_decimal (text.data, (gssize) text.length, shift, &number) ||
      profpipe_is_rounded (text.data, text.length, shift))
    return refuse_cell (self, column, shift, error);
  *value = number;
  return TRUE;
}

gboolean
profpipe_cursor_get_decimal (ProfpipeCursor *self, int column, int shift, gint64 *value,
                             GError **error)
{
  g_return_val_if_fail (self != NULL && value != NULL, FALSE);

  if (self->integers != NULL && shift == 0 && self->source != NULL &&
      (guint) column < self->source->n_places) {
    guint place = (guint) self->source->places[column];

    if (place < self->n_split && self->integers[place] != PROFPIPE_NO_INTEGER) {
      *value = self->integers[place];
      return TRUE;
    }
  }
  return parse_cell (self, column, shift, value, error);
}

gboolean
profpipe_cursor_get_integer (ProfpipeCursor *self, int column, gint64 *value)
{
  g_return_val_if_fail (self != NULL && value != NULL, FALSE);

  ProfpipeValue cell = { 0 };
  if (!is_integral (find_value (self, column, &cell)))
    return profpipe_cursor_get_decimal (self, column, 0, value, NULL);
  if (cell.integer != PROFPIPE_NO_INTEGER)
    *value = cell.integer;
  return cell.integer != PROFPIPE_NO_INTEGER;
}

gboolean
profpipe_cursor_get_real (ProfpipeCursor *self, int column, double *value)
{
  g_return_val_if_fail (self != NULL && value != NULL, FALSE);

  ProfpipeValue cell = { 0 };
  if (find_value (self, column, &cell) != PROFPIPE_COLUMN_REAL) {
    const char *text = profpipe_cursor_get_text (self, column);
    cell.real = profpipe_is_decimal (text, strlen (text)) ? g_ascii_strtod (text, NULL) : NAN;
  }
  if (!isfinite (cell.real))
    return FALSE;
  *value = cell.real;
  return TRUE;
}

PROFPIPE_INLINE gboolean
is_plain (const ProfpipeTableSource *source)
{
  return source->separator == ',' && !source->padded && source->marks == NULL;
}

/* Counts the columns whose cells follow each other in the row and can be copied as they are. */
PROFPIPE_INLINE gsize
measure_run (ProfpipeCursor *self, const ProfpipeCell *first, const int *columns, gsize n_columns)
{
  const int *places = self->source->places;
  guint n_places = self->source->n_places;
  int place = (int) (first - self->cells);
  gsize limit = is_plain (self->source) ? MIN (n_columns, self->n_split - (guint) place) : 0;
  gsize length = 0;

  while (length < limit && (guint) columns[length] < n_places &&
         places[columns[length]] == place++ && profpipe_cell_is_canonical (first + length))
    length++;
  return length;
}

/* Whether the columns are the rest of a row that can be copied without being split. */
static gboolean
are_canonical_end (const ProfpipeCursor *self, const int *columns, gsize n_columns)
{
  const ProfpipeTableSource *source = self->source;
  gsize length = 0;

  if (source == NULL || !self->row.is_canonical || !is_plain (source) ||
      n_columns > source->n_cells)
    return FALSE;
  while (length < n_columns && (guint) columns[length] < source->n_places &&
         source->places[columns[length]] == (int) (source->n_cells - n_columns + length))
    length++;
  return length == n_columns && length > 0;
}

void
profpipe_cursor_append_csv (ProfpipeCursor *self, GString *out, const int *columns, gsize n_columns)
{
  g_return_if_fail (self != NULL && out != NULL);

  if (are_canonical_end (self, columns, n_columns)) {
    guint first = self->source->n_cells - (guint) n_columns;

    split_up_to (self, first + 1);
    profpipe_append_range (out, self->cells[first].data, self->row.data + self->row.length);
    return;
  }
  if (self->source != NULL)
    split_up_to (self, (guint) MIN (n_columns, self->source->n_places));

  for (gsize i = 0; i < n_columns;) {
    const ProfpipeCell *cell = find_cell (self, columns[i]);
    gsize run = cell != NULL ? measure_run (self, cell, columns + i, n_columns - i) : 0;

    if (i > 0)
      g_string_append_c (out, ',');
    if (run > 0) {
      profpipe_append_range (out, cell->data, cell[run - 1].data + cell[run - 1].length);
    } else if (cell != NULL) {
      const GString *text = decode (self, cell);
      profpipe_append_csv_cell (out, text->str, (gssize) text->len);
    } else if (self->on_typed_row) {
      profpipe_append_csv_cell (out, format_value (self, columns[i]), -1);
    }
    i += MAX (run, 1);
  }
}
