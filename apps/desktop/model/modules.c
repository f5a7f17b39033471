/* SPDX-License-Identifier: Apache-2.0 */
#include "modules.h"

/* A deeper path is one name. */
#define MAX_DEPTH 64

enum {
  MODULE,
  PATH,
  CALLS,
  TOTAL,
  OWN,
  FORWARD,
  BACKWARD,
  RECOMPUTED,
  EXAMPLE,
  N_COLUMNS
};

static const Column columns[N_COLUMNS] = {
  { .key = "module" },
  { .key = "path" },
  { .key = "calls", .kind = CELL_COUNT },
  { .key = "total_ns", .kind = CELL_DURATION },
  { .key = "own_ns", .kind = CELL_DURATION },
  { .key = "forward_ns", .kind = CELL_DURATION },
  { .key = "backward_ns", .kind = CELL_DURATION },
  { .key = "recomputed_ns", .kind = CELL_DURATION },
  { .key = "longest_start_ns", .kind = CELL_DURATION },
};

static DesktopRow *
obtain (Table *tree, GHashTable *by_path, const char *path, int depth)
{
  DesktopRow *row = g_hash_table_lookup (by_path, path);

  if (row != NULL)
    return row;

  const char *cut = depth < MAX_DEPTH ? strrchr (path, '/') : NULL;
  g_autofree char *above = cut != NULL ? g_strndup (path, cut - path) : NULL;
  DesktopRow *parent = above != NULL ? obtain (tree, by_path, above, depth + 1) : NULL;

  row = table_add_row (tree);
  row_parse (row, MODULE, cut != NULL ? cut + 1 : path);
  row_parse (row, PATH, path);
  g_hash_table_insert (by_path, g_strdup (path), row);
  if (parent != NULL && parent->children == NULL)
    parent->children = g_list_store_new (DESKTOP_TYPE_ROW);
  g_list_store_append (parent != NULL ? parent->children : tree->roots, row);
  return row;
}

static void
add (Cell *sum, const Cell *part)
{
  if (part->real > 0)
    sum->real = (cell_has_number (sum) ? sum->real : 0) + part->real;
}

Table *
modules_make_tree (const Table *stats)
{
  Table *tree = table_new ("modules", "");
  g_autoptr (GHashTable) by_path = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  tree->roots = g_list_store_new (DESKTOP_TYPE_ROW);
  for (int i = 0; i < N_COLUMNS; i++)
    table_add_column (tree, columns[i].key, columns[i].kind);
  for (guint i = 0; i < table_count_rows (stats); i++) {
    const DesktopRow *pass = table_get_row (stats, i);
    Cell *cells = obtain (tree, by_path, row_get (pass, "path")->text ?: "", 0)->cells;
    gboolean is_backward = g_strcmp0 (row_get (pass, "pass")->text, "backward") == 0;

    add (&cells[is_backward ? BACKWARD : FORWARD], row_get (pass, "total_duration_ns"));
    add (&cells[RECOMPUTED], row_get (pass, "recomputed_total_duration_ns"));
    add (&cells[TOTAL], row_get (pass, "total_duration_ns"));
    add (&cells[TOTAL], row_get (pass, "recomputed_total_duration_ns"));
    add (&cells[OWN], row_get (pass, "self_duration_ns"));
    add (&cells[OWN], row_get (pass, "recomputed_self_duration_ns"));
    cells[CALLS].real = fmax (cells[CALLS].real, row_get (pass, "calls")->real);
    if (!cell_has_number (&cells[EXAMPLE]))
      cells[EXAMPLE] = *row_get (pass, "longest_start_ns");
  }
  return tree;
}
