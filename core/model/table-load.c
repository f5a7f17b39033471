/* SPDX-License-Identifier: Apache-2.0 */

/* Finds the rows of a CSV file.
 *
 * Several threads each scan a piece, from its first line to its first row that is in any way
 * unusual. Their rows count if they begin where the ones before have ended. What lies between is
 * read in order, which is also where all reports come from. */

#include "io/relay-private.h"
#include "model/table-private.h"

#define MAX_ROW_MIB 64
#define PIECE_SIZE ((gsize) 256 << 10)
#define PIECES_PER_THREAD 4 /* fewer are not worth a thread */

typedef struct {
  ProfpipeTable *table;
  ProfpipeInput *input;
  ProfpipeCsvHeader header;
  guint n_named; /* the header's cells, less the blank ones at its end */
  const char *end;
  ProfpipeCell *cells; /* of the row that was scanned last */
  gboolean may_have_marks;
} Reader;

typedef struct {
  const char *begin, *end;
  ProfpipeQuotes quotes;
  gsize n_cells;
  gboolean broken, too_long;
} Row;

static gboolean
is_blank (const char *at, const char *end, char separator)
{
  while (at < end && (*at == separator || *at == ' ' || *at == '\t' || *at == '"'))
    at++;
  return at == end;
}

static Row
scan_row (const Reader *self, const char *at, ProfpipeQuotes quotes)
{
  const char separator = self->header.separator;
  Row row = { .begin = at, .quotes = quotes };

  row.n_cells =
      profpipe_cells_scan (self->cells, self->header.names->len, at, self->end, separator, quotes);
  ProfpipeCell cell = self->cells[row.n_cells - 1];
  at = cell.data + cell.length;
  while (at < self->end && *at == separator && !row.too_long) {
    at = profpipe_cell_scan (&cell, at + 1, self->end, separator, quotes);
    row.too_long = !is_blank (cell.data, at, separator);
  }
  row.broken = (cell.flags & PROFPIPE_CELL_BROKEN) != 0;
  row.end = at;
  return row;
}

static gboolean
is_whole (const Reader *self, const Row *row)
{
  return !row->broken && !row->too_long && row->n_cells >= self->n_named;
}

/* Some writers leave the quotes inside a string bare. The reading that fits the header wins. */
static Row
read_row (const Reader *self, const char *at)
{
  Row row = scan_row (self, at, PROFPIPE_QUOTES_DOUBLED);

  for (ProfpipeQuotes quotes = PROFPIPE_QUOTES_PAIRED;
       !is_whole (self, &row) && quotes <= PROFPIPE_QUOTES_BARE; quotes++) {
    Row other = scan_row (self, at, quotes);
    if (is_whole (self, &other))
      return other;
  }
  return row;
}

/* Beside commas, only a quoted cell can hold one. So a vendor's own file is read just once. */
static void
look_for_marks (Reader *self, const Row *row)
{
  for (gsize i = 0; i < MIN (row->n_cells, self->n_named) && !self->may_have_marks; i++)
    self->may_have_marks = self->cells[i].flags != 0 &&
                           profpipe_cell_may_have_marks (&self->cells[i]) &&
                           !profpipe_column_holds_lists (self->header.names->pdata[i]);
}

static ProfpipeTableRow
make_row (const Reader *self, const Row *row)
{
  return (ProfpipeTableRow){
    .data = row->begin,
    .length = (guint32) (row->end - row->begin),
    .source = self->table->sources->len - 1,
    .quotes = row->quotes,
  };
}

static void
keep_row (Reader *self, const Row *row)
{
  /* Spreadsheets drop the empty cells at the end of some rows. */
  if (row->n_cells < self->n_named)
    profpipe_input_report (self->input, PROFPIPE_SEVERITY_GAP, row->begin,
                           "the row has %zu of %u cells; the others count as empty", row->n_cells,
                           self->n_named);
  if (row->end == self->end)
    profpipe_input_report (self->input, PROFPIPE_SEVERITY_GAP, row->begin,
                           "the last row has no line end; it is kept, but the file may be cut");
  look_for_marks (self, row);
  profpipe_storage_append (self->table->rows, self->table->n_rows, make_row (self, row));
}

/* A quote that is never closed is a cut inside a cell of several lines, unless rows follow. */
static gboolean
is_cut (const Reader *self, const Row *row)
{
  if (row->end < self->end || row->too_long || is_whole (self, row))
    return FALSE;

  const char *next = profpipe_csv_next_line (row->begin, self->end);
  if (next == self->end || !row->broken)
    return TRUE;
  Row following = scan_row (self, next, PROFPIPE_QUOTES_DOUBLED);
  return self->n_named < 2 || !is_whole (self, &following);
}

static gboolean
repeats_header (const Reader *self, const Row *row)
{
  return self->n_named > 1 && (gsize) (row->end - row->begin) == self->header.line.length &&
         memcmp (row->begin, self->header.line.data, self->header.line.length) == 0;
}

/* Returns where the next row begins. */
static const char *
take_row (Reader *self, const char *at)
{
  Row row = read_row (self, at);

  /* The search ends with the row, since most of the file never comes here. */
  const char *hole = at + strnlen (at, (gsize) (row.end - at));
  /* The check of the text has told of it. What stands on its two sides belongs to different rows.
   */
  if (hole < row.end && (!row.broken || hole < profpipe_csv_next_line (at, self->end)))
    return profpipe_csv_next_line (hole, self->end);
  if (!row.broken &&
      (is_blank (at, row.end, self->header.separator) || repeats_header (self, &row)))
    return profpipe_csv_next_line (row.end, self->end);

  if (is_cut (self, &row)) {
    profpipe_input_report (self->input, PROFPIPE_SEVERITY_DAMAGE, at,
                           "the file is cut short inside a row; that row and all later ones are "
                           "lost");
  } else if (row.broken || row.too_long) {
    profpipe_input_report (self->input, PROFPIPE_SEVERITY_DAMAGE, at, "%s; the row is left out",
                           row.broken ? "a quote is not closed where its cell ends"
                                      : "there are more cells than in the header");
    /* Only one line is given up, in case a false quote has swallowed good ones. */
    row.end = at;
  } else if (row.n_cells * 2 <= self->n_named) {
    profpipe_input_report (self->input, PROFPIPE_SEVERITY_DAMAGE, at,
                           "the row has only %zu of %u cells and is left out", row.n_cells,
                           self->n_named);
  } else if (row.end - at > MAX_ROW_MIB << 20) {
    profpipe_input_report (self->input, PROFPIPE_SEVERITY_DAMAGE, at,
                           "the row is past the limit of %d MiB and is left out", MAX_ROW_MIB);
  } else {
    keep_row (self, &row);
  }
  return profpipe_csv_next_line (row.end, self->end);
}

typedef struct {
  PROFPIPE_RELAY_APART const char *begin;
  const char *limit, *next;
  ProfpipeTableRow *rows;
  guint32 n_rows;
  gboolean may_have_marks;
} Piece;

typedef struct {
  Reader *reader;
  Reader model; /* of each scanning thread's own reader */
  const char *begin, *position;
  Piece pieces[PROFPIPE_RELAY_SLOTS];
  gsize n_slots;
  GError **error;
  gboolean failed;
} Load;

static gboolean
has_piece (gpointer data, gsize number)
{
  const Load *self = data;

  return number * PIECE_SIZE < (gsize) (self->model.end - self->begin);
}

static gboolean
is_usual (const Reader *self, const Row *row)
{
  return is_whole (self, row) && row->end + 1 < self->end &&
         !is_blank (row->begin, row->end, self->header.separator) && !repeats_header (self, row);
}

static gboolean
is_canonical (const Reader *self, const Row *row)
{
  const ProfpipeCell *last = &self->cells[row->n_cells - 1];
  gboolean holds = row->n_cells == self->n_named && last->data + last->length == row->end;

  for (const ProfpipeCell *cell = self->cells; holds && cell <= last; cell++)
    holds = profpipe_cell_is_canonical (cell);
  return holds;
}

static void
scan_piece (gpointer data, gsize number)
{
  Load *self = data;
  Piece *piece = &self->pieces[number % self->n_slots];
  Reader reader = self->model;
  g_autofree ProfpipeCell *cells = g_new (ProfpipeCell, reader.header.names->len);
  const char *from = self->begin + number * PIECE_SIZE;
  gsize left = (gsize) (reader.end - from);

  /* Where a guess is wrong, a quote may seem never to close; so no scan goes far, or past a zero
   * byte. */
  reader.cells = cells;
  reader.end = from + strnlen (from, MIN (PIECE_SIZE + PIECE_SIZE / 8, left));
  piece->limit = from + MIN (PIECE_SIZE, left);
  piece->next = piece->begin = number == 0 ? from : profpipe_csv_next_line (from - 1, reader.end);
  piece->n_rows = 0;
  while (piece->next < MIN (piece->limit, reader.end)) {
    Row row = scan_row (&reader, piece->next, PROFPIPE_QUOTES_DOUBLED);

    if (!is_usual (&reader, &row))
      break;
    look_for_marks (&reader, &row);
    profpipe_storage_append (piece->rows, piece->n_rows, make_row (&reader, &row));
    piece->rows[piece->n_rows - 1].is_canonical = is_canonical (&reader, &row);
    piece->next = profpipe_csv_next_line (row.end, reader.end);
  }
  piece->may_have_marks = reader.may_have_marks;
}

static gboolean
store_piece (gpointer data, gsize number)
{
  Load *self = data;
  const Piece *piece = &self->pieces[number % self->n_slots];
  Reader *reader = self->reader;
  ProfpipeTable *table = reader->table;

  if (table->n_rows >= PROFPIPE_NONE - PIECE_SIZE)
    self->failed =
        !profpipe_input_fail (reader->input, PROFPIPE_ERROR_LIMIT, self->position, self->error,
                              "the table is past the limit of %u rows", table->n_rows);
  else
    self->failed =
        profpipe_reporter_is_cancelled (profpipe_input_get_reporter (reader->input), self->error);
  if (self->failed)
    return FALSE;

  if (piece->begin == self->position && piece->n_rows > 0) {
    table->rows = profpipe_storage_reserve (table->rows, (gsize) table->n_rows + piece->n_rows,
                                            sizeof *table->rows);
    memcpy (table->rows + table->n_rows, piece->rows, piece->n_rows * sizeof *table->rows);
    table->n_rows += piece->n_rows;
    reader->may_have_marks |= piece->may_have_marks;
    self->position = piece->next;
  }
  while (self->position < piece->limit)
    self->position = take_row (reader, self->position);
  return TRUE;
}

static gboolean
read_rows (Reader *self, GError **error)
{
  static const ProfpipeRelay relay = { has_piece, store_piece, scan_piece, NULL };
  const char *at = self->header.line.data + self->header.line.length;
  gsize jobs = profpipe_reporter_get_jobs (profpipe_input_get_reporter (self->input));

  if (at == self->end)
    profpipe_input_report (self->input, PROFPIPE_SEVERITY_DAMAGE, at,
                           "the file is cut short inside its header; all rows are lost");
  at = profpipe_csv_next_line (at, self->end);

  Load load = { self, *self, at, at, .error = error };
  load.n_slots = profpipe_relay_count_slots (
      MIN (jobs, (gsize) (self->end - at) / PIECE_SIZE / PIECES_PER_THREAD));
  profpipe_relay_run (&relay, &load, load.n_slots);
  for (gsize i = 0; i < load.n_slots; i++)
    profpipe_storage_free (load.pieces[i].rows);
  return !load.failed;
}

static gboolean
refuse_headless (ProfpipeInput *input, gsize size, const char *known_column, GError **error)
{
  if (size > 0 && known_column != NULL)
    return profpipe_input_fail (input, PROFPIPE_ERROR_FORMAT, NULL, error,
                                "no header with the column \"%s\" was found", known_column);
  return profpipe_input_fail (input, PROFPIPE_ERROR_FORMAT, NULL, error, "%s",
                              size > 0 ? "no header was found" : "the file is empty");
}

gboolean
profpipe_table_load_csv (ProfpipeTable *self, ProfpipeInput *input, const char *known_column,
                         GError **error)
{
  g_return_val_if_fail (PROFPIPE_IS_TABLE (self) && PROFPIPE_IS_INPUT (input), FALSE);
  g_return_val_if_fail (self->typed == NULL, FALSE);

  gsize size = 0;
  const char *data = profpipe_input_get_data (input, &size);
  Reader reader = { .table = self, .input = input, .end = data + size };

  profpipe_input_check_text (input, TRUE);
  if (!profpipe_csv_find_header (data, reader.end, known_column, &reader.header))
    return refuse_headless (input, size, known_column, error);

  g_autoptr (GPtrArray) names = reader.header.names;
  if (names->len > PROFPIPE_MAX_COLUMNS)
    return profpipe_input_fail (input, PROFPIPE_ERROR_LIMIT, reader.header.line.data, error,
                                "the header is past the limit of %d columns", PROFPIPE_MAX_COLUMNS);

  g_autofree ProfpipeCell *cells = g_new (ProfpipeCell, names->len);
  reader.cells = cells;
  reader.n_named = names->len;
  while (*(const char *) names->pdata[reader.n_named - 1] == '\0')
    reader.n_named--;

  const char *const *columns = (const char *const *) names->pdata;
  ProfpipeTableSource *source = profpipe_table_add_source (self, columns, reader.n_named);
  guint32 first_row = self->n_rows;

  source->input = g_object_ref (input);
  source->separator = reader.header.separator;
  source->padded = reader.header.padded;
  reader.may_have_marks = source->separator != ',';
  if (!read_rows (&reader, error))
    return FALSE;
  if (reader.may_have_marks)
    profpipe_table_settle_marks (self, first_row, columns, reader.n_named);
  return TRUE;
}
