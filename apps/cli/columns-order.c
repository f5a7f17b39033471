/* SPDX-License-Identifier: Apache-2.0 */
#include "columns.h"

#define COMPARE(first, second) (((first) > (second)) - ((first) < (second)))
#define N_SLOTS 4096

int
cli_cell_compare (const CliCell *first, const CliCell *second)
{
  if (first->type == CELL_TYPE_INTEGER && second->type == CELL_TYPE_INTEGER)
    return COMPARE (first->integer, second->integer);
  if (first->type == CELL_TYPE_TEXT && second->type == CELL_TYPE_TEXT) {
    int order = memcmp (first->text, second->text, MIN (first->length, second->length));

    return order != 0 ? COMPARE (order, 0) : COMPARE (first->length, second->length);
  }
  if (first->type == CELL_TYPE_NULL || first->type == CELL_TYPE_TEXT ||
      second->type == CELL_TYPE_NULL || second->type == CELL_TYPE_TEXT)
    return COMPARE (first->type, second->type);

  /* It holds every 64-bit integer. */
  long double left = first->type == CELL_TYPE_REAL ? first->real : (long double) first->integer;
  long double right = second->type == CELL_TYPE_REAL ? second->real : (long double) second->integer;
  return COMPARE (left, right);
}

/* qsort() would take its spare array from the heap, whatever the budget. */
static void
sort_cells (guint32 *order, guint32 *spare, gsize count, // NOLINT(misc-no-recursion)
            const CliCell *cells)
{
  gsize half = count / 2;

  if (half == 0)
    return;
  sort_cells (order, spare, half, cells);
  sort_cells (order + half, spare, count - half, cells);
  memcpy (spare, order, half * sizeof *order);
  for (gsize left = 0, right = half, to = 0; left < half; to++)
    order[to] = right < count && cli_cell_compare (&cells[order[right]], &cells[spare[left]]) < 0
                    ? order[right++]
                    : spare[left++];
}

/* Gives each row the place of its value among all. Most repeats are found before the sort. */
static void
rank_values (const CliColumn *self, const guint32 *rows, gsize n_rows, gint64 *keys)
{
  profpipe_autostorage CliCell *cells = NULL;
  guint32 n_cells = 0, slots[N_SLOTS] = { 0 };

  for (gsize i = 0; i < n_rows; i++) {
    CliCell cell = cli_column_get (self, rows[i]);
    guint32 *slot =
        &slots[(cell.type == CELL_TYPE_TEXT ? columns_checksum (cell.text, cell.length, 0)
                                            : columns_mix (0, cell.integer)) %
               N_SLOTS];

    if (*slot >= n_cells || cli_cell_compare (&cells[*slot], &cell) != 0) {
      *slot = n_cells;
      profpipe_storage_append (cells, n_cells, cell);
    }
    keys[i] = *slot;
  }

  profpipe_autostorage guint32 *order = profpipe_storage_new (guint32, n_cells);
  profpipe_autostorage guint32 *places = profpipe_storage_new (guint32, n_cells);
  for (guint32 i = 0; i < n_cells; i++)
    order[i] = i;
  sort_cells (order, places, n_cells, cells);
  for (guint32 i = 0, place = 0; i < n_cells; i++) {
    place += i > 0 && cli_cell_compare (&cells[order[i - 1]], &cells[order[i]]) != 0;
    places[order[i]] = place;
  }
  for (gsize i = 0; i < n_rows; i++)
    keys[i] = places[keys[i]];
}

/* Returns FALSE unless the values can be their own keys. */
static gboolean
take_integers (const CliColumn *self, const guint32 *rows, gsize n_rows, gint64 *keys)
{
  for (gsize i = 0; i < n_rows; i++) {
    CliCell cell = cli_column_get (self, rows[i]);

    if (cell.type == CELL_TYPE_NULL)
      keys[i] = G_MININT64;
    else if (cell.type == CELL_TYPE_INTEGER && cell.integer != G_MININT64)
      keys[i] = cell.integer;
    else
      return FALSE;
  }
  return TRUE;
}

void
cli_column_sort (const CliColumn *self, guint32 *rows, gsize n_rows, gboolean descending)
{
  if (n_rows < 2)
    return;

  profpipe_autostorage gint64 *keys = profpipe_storage_new (gint64, n_rows);
  profpipe_autostorage guint32 *order = profpipe_storage_new (guint32, n_rows);
  if (!take_integers (self, rows, n_rows, keys))
    rank_values (self, rows, n_rows, keys);
  for (gsize i = 0; i < n_rows; i++) {
    order[i] = i;
    keys[i] = descending ? ~keys[i] : keys[i];
  }
  profpipe_sort_rows (order, n_rows, keys);
  for (gsize i = 0; i < n_rows; i++)
    order[i] = rows[order[i]];
  memcpy (rows, order, n_rows * sizeof *rows);
}
