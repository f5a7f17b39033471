/* SPDX-License-Identifier: Apache-2.0 */
#include "query-search.h"

/* So few rows are sorted sooner than they are found in another column's index. */
#define FEW_ROWS 256

typedef struct {
  const CliColumn *column; /* NULL for all rows as they lie */
  guint32 from, to;
} Range;

static void
build_index (CliColumn *column)
{
  guint32 n_rows = column->table->n_rows;

  if (column->index != NULL || column->type == COLUMNS_KEY)
    return;
  column->index = profpipe_storage_new (guint32, n_rows);
  for (guint32 row = 0; row < n_rows; row++)
    column->index[row] = row;
  cli_column_sort (column, column->index, n_rows, FALSE);
}

/* The first place whose cell compares with a value as `least` or more. */
static guint32
find_bound (Range range, const CliCell *value, int least)
{
  const guint32 *index = range.column->index;

  while (range.from < range.to) {
    guint32 middle = range.from + (range.to - range.from) / 2;
    CliCell cell = cli_column_get (range.column, index != NULL ? index[middle] : middle);

    if (cli_cell_compare (&cell, value) < least)
      range.from = middle + 1;
    else
      range.to = middle;
  }
  return range.from;
}

static Range
find_range (const CliSearch *self, CliColumn *column)
{
  Range range = { column, 0, self->table->n_rows };

  build_index (column);
  for (const CliTerm *term = self->terms; term < self->terms + self->n_terms; term++) {
    gboolean takes_equal = (term->accepts & CLI_EQUAL) != 0;

    if (term->column != column)
      continue;
    if ((term->accepts & CLI_BELOW) == 0)
      range.from = find_bound (range, &term->value, takes_equal ? 0 : 1);
    else
      range.from = find_bound (range, &(CliCell){ .type = CELL_TYPE_NULL }, 1);
    if (column->type == COLUMNS_KEY && term->accepts == CLI_EQUAL)
      range.to = MIN (range.to, range.from + 1);
    if ((term->accepts & CLI_ABOVE) == 0)
      range.to = find_bound (range, &term->value, takes_equal ? 1 : 0);
  }
  return range;
}

static Range
choose_range (const CliSearch *self, gboolean recurs)
{
  Range best = { NULL, 0, self->table->n_rows };

  /* A key needs no index, so it is tried first. */
  for (int pass = 0; pass <= recurs; pass++) {
    for (guint i = 0; i < self->n_terms && best.to - best.from > 1; i++) {
      if ((self->terms[i].column->type == COLUMNS_KEY) != (pass == 0))
        continue;

      Range range = find_range (self, self->terms[i].column);
      if (range.to - range.from < best.to - best.from)
        best = range;
    }
  }
  if (self->order != NULL && best.to - best.from > FEW_ROWS &&
      (recurs || self->order->type == COLUMNS_KEY))
    return find_range (self, self->order);
  return best;
}

void
cli_search_begin (CliSearch *self, gboolean recurs)
{
  Range range = choose_range (self, recurs);
  guint32 n_found = 0;

  self->rows = range.column != NULL ? range.column->index : NULL;
  self->from = range.from;
  self->to = range.to;
  self->backwards = range.column == self->order && self->descending;
  if (self->order == NULL || range.column == self->order)
    return;
  while (cli_search_next (self))
    profpipe_storage_append (self->found, n_found, self->row);
  cli_column_sort (self->order, self->found, n_found, self->descending);
  self->rows = self->found;
  self->from = 0;
  self->to = n_found;
  self->n_terms = 0;
}

static inline gboolean
holds (CliTerm *term, guint32 row)
{
  CliCell cell = cli_column_get (term->column, row);

  if (cell.type == CELL_TYPE_NULL)
    return FALSE;
  if (cell.type != CELL_TYPE_TEXT || cell.text != term->last_text) {
    term->last_text = cell.type == CELL_TYPE_TEXT ? cell.text : NULL;
    term->last_verdict = (term->accepts >> (cli_cell_compare (&cell, &term->value) + 1) & 1) != 0;
  }
  return term->last_verdict;
}

gboolean
cli_search_next (CliSearch *self)
{
  while (self->from < self->to) {
    guint32 place = self->backwards ? --self->to : self->from++;
    guint32 row = self->rows != NULL ? self->rows[place] : place;
    guint n_held = 0;

    while (n_held < self->n_terms && holds (&self->terms[n_held], row))
      n_held++;
    if (n_held == self->n_terms) {
      self->row = row;
      return TRUE;
    }
  }
  return FALSE;
}
