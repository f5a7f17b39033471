/* SPDX-License-Identifier: Apache-2.0 */
/* The desktop application's readers, which need no display. */
#include <string.h>

#include "results.h"
#include "targets.h"

static void
visit_block (const ProfpipeStoreBlock *block, gboolean single, gpointer data)
{
  const ProfpipeStore *store = data;
  const ProfpipeStoreSlice *slice = &store->slices[block->longest];

  g_assert_cmpuint (profpipe_store_find_row (store, block->longest), <, store->n_rows);
  g_assert_true (g_utf8_validate (store->names + slice->name, -1, NULL));
  g_assert_cmpuint (strlen (store->arguments + slice->arguments), <, store->arguments_size);
}

/* It gets a copy, since ASan does not watch a mapped file. */
gboolean
fuzz_read_store (ProfpipeRegistry *registry, ProfpipeContext *context, const char *path)
{
  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, NULL);
  g_autoptr (GBytes) bytes =
      g_bytes_new (g_mapped_file_get_contents (file), g_mapped_file_get_length (file));
  g_autoptr (ProfpipeStore) store = profpipe_store_new (bytes, NULL);

  if (store == NULL)
    return FALSE;
  for (guint32 row = 0; row < store->n_rows; row++) {
    profpipe_store_walk (store, row, store->start, store->end, 0, visit_block, store);
    profpipe_store_walk (store, row, store->start, store->end, G_MAXINT64, visit_block, store);
    profpipe_store_find_nearest (store, row, store->end, 1000);
  }
  profpipe_store_find_longest_kernel (store, "gemm");
  return TRUE;
}

static void
keep_result (GObject *source, GAsyncResult *result, gpointer kept)
{
  *(GAsyncResult **) kept = g_object_ref (result);
}

static void
use_table (const Results *results, const Table *table)
{
  for (guint i = 0; i < table_count_rows (table); i++) {
    const DesktopRow *row = table_get_row (table, i);
    g_autoptr (GVariant) about = g_variant_ref_sink (row_describe (row));

    ranks_find_entry (results->summary, about);
    for (guint j = 0; j < table->shown->len; j++) {
      const Column *column = &g_array_index (table->shown, Column, j);
      g_autofree char *text = cell_format (row_get (row, column->key), column->kind, 1);

      g_assert_true (g_utf8_validate (text, -1, NULL));
    }
  }
}

gboolean
fuzz_load_on_desktop (const char *folder)
{
  g_autoptr (GAsyncResult) result = NULL;

  results_load_async (folder, NULL, keep_result, &result);
  while (result == NULL)
    g_main_context_iteration (NULL, TRUE);

  g_autoptr (Results) results = results_load_finish (result, NULL);
  if (results == NULL)
    return FALSE;
  g_assert_true ((results->store == NULL) == (results->no_store_reason != NULL));
  results_count_problems (results, "damage");
  for (guint i = 0; i < results->tables->len; i++)
    use_table (results, results->tables->pdata[i]);
  for (guint i = 0; results->ranks != NULL && i < results->ranks->ranks->len; i++)
    rank_measure (&g_array_index (results->ranks->ranks, Rank, i), 0, results->ranks->span);
  return results->table_faults->len == 0;
}

gboolean
fuzz_read_tables (ProfpipeRegistry *registry, ProfpipeContext *context, const char *path)
{
  return fuzz_load_on_desktop (".");
}
