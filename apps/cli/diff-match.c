/* SPDX-License-Identifier: Apache-2.0 */
/* Pairs the rows of two runs' tables. A label that only one side can have is dropped first. */
#include "diff.h"

#include <string.h>

enum {
  LABEL_SHAPES = 1,
  LABEL_GROUP = 1,
  LABEL_TYPES = 2,
};

static int
compare_changes (gconstpointer a, gconstpointer b)
{
  const DiffChange *first = a, *second = b;
  gint64 first_loss = first->time[1] - first->time[0];
  gint64 second_loss = second->time[1] - second->time[0];
  int order = (first_loss < second_loss) - (first_loss > second_loss);

  for (int i = 0; i < DIFF_N_LABELS && order == 0; i++)
    order = strcmp (first->labels[i], second->labels[i]);
  return order;
}

/* The texts that a label has in a table, but for the empty one. They are copies. */
static GHashTable *
collect_label (const DiffTable *table, int label)
{
  GHashTable *texts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GHashTableIter iter;
  gpointer item;

  g_hash_table_iter_init (&iter, table->items);
  while (g_hash_table_iter_next (&iter, &item, NULL))
    if (*((DiffItem *) item)->labels[label] != '\0')
      g_hash_table_add (texts, g_strdup (((DiffItem *) item)->labels[label]));
  return texts;
}

/* Empties a label, and sums the rows that are then alike. If its text is among `kept`, the next
 * label is emptied instead. */
static void
drop_label (DiffTable *table, int label, GHashTable *kept)
{
  g_autoptr (GHashTable) items = g_steal_pointer (&table->items);
  GHashTableIter iter;
  gpointer data;

  g_hash_table_iter_init (&iter, items);
  while (g_hash_table_iter_next (&iter, &data, NULL)) {
    DiffItem item = *(DiffItem *) data;

    item.labels[label + (kept != NULL && g_hash_table_contains (kept, item.labels[label]))] = NULL;
    diff_table_add (table, (const char *const *) item.labels, item.calls, item.total);
  }
}

static void
level_operators (Diff *self, DiffTable *const *tables)
{
  g_autoptr (GHashTable) old = collect_label (tables[0], LABEL_SHAPES);
  g_autoptr (GHashTable) new = collect_label (tables[1], LABEL_SHAPES);
  int shaped = g_hash_table_size (new) > 0;

  if (shaped == (g_hash_table_size (old) > 0))
    return;
  diff_note (self, "only %s has shapes, so operators are matched by name",
             self->runs[shaped]->name);
  for (int side = 0; side < 2; side++) {
    drop_label (tables[side], LABEL_SHAPES, NULL);
    drop_label (tables[side], LABEL_TYPES, NULL);
  }
}

/* A group's name may change with each launch. Its size and its use then tell which it is. */
static void
level_groups (DiffTable *const *tables)
{
  g_autoptr (GHashTable) old = collect_label (tables[0], LABEL_GROUP);
  g_autoptr (GHashTable) new = collect_label (tables[1], LABEL_GROUP);

  drop_label (tables[0], LABEL_GROUP, new);
  drop_label (tables[1], LABEL_GROUP, old);
}

/* A row that a partial list lacks may well have run, so nothing can be said of it. */
static void
add_change (Diff *self, DiffKind kind, const DiffItem *key)
{
  DiffChange change = { .labels = key->labels };

  for (int side = 0; side < 2; side++) {
    const DiffTable *table = &self->runs[side]->tables[kind];
    const DiffItem *item = g_hash_table_lookup (table->items, key);
    gint64 n_rounds = MAX (self->by_step ? table->n_steps : table->n_ranks, 1);

    if (item == NULL && table->is_partial)
      return;
    if (item == NULL)
      continue;
    change.calls[side] = item->calls;
    change.rates[side] = (double) item->calls / (double) n_rounds;
    change.time[side] = item->total / n_rounds;
    change.per_call[side] = item->calls > 0 ? item->total / item->calls : 0;
  }
  g_array_append_val (self->changes[kind], change);
}

static void
match_table (Diff *self, DiffKind kind)
{
  DiffTable *tables[] = { &self->runs[0]->tables[kind], &self->runs[1]->tables[kind] };

  if (tables[0]->items == NULL || tables[1]->items == NULL)
    return;
  if (kind == DIFF_OPERATORS)
    level_operators (self, tables);
  if (kind == DIFF_COLLECTIVES)
    level_groups (tables);
  self->changes[kind] = g_array_new (FALSE, FALSE, sizeof (DiffChange));
  for (int side = 0; side < 2; side++) {
    GHashTableIter iter;
    gpointer item;

    g_hash_table_iter_init (&iter, tables[side]->items);
    while (g_hash_table_iter_next (&iter, &item, NULL))
      if (side == 0 || !g_hash_table_contains (tables[0]->items, item))
        add_change (self, kind, item);
  }
  g_array_sort (self->changes[kind], compare_changes);
}

static void
note_lacks (Diff *self, int side)
{
  static const DiffKind kinds[] = { DIFF_OPERATORS, DIFF_MODULES, DIFF_COLLECTIVES };
  const DiffRun *run = self->runs[side], *other = self->runs[!side];
  const DiffTable *kernels = &run->tables[DIFF_KERNELS];
  g_autoptr (GString) lacks = g_string_new (NULL);

  if (kernels->items == NULL || kernels->is_partial)
    diff_note (self, "%s has no kernel_stats.csv, so %s are compared", run->name,
               kernels->items == NULL ? "no kernels" : "only its costliest kernels");
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (run->tables[kinds[i]].items == NULL && other->tables[kinds[i]].items != NULL)
      g_string_append_printf (lacks, ", %s", diff_kinds[kinds[i]].key);
  if (run->memory_peak < 0 && other->memory_peak >= 0)
    g_string_append (lacks, ", memory");
  if (lacks->len > 0)
    diff_note (self, "not compared, as only %s has them: %s", other->name, lacks->str + 2);
}

void
diff_match_tables (Diff *self)
{
  for (int side = 0; side < 2; side++)
    note_lacks (self, side);
  for (DiffKind kind = 0; kind < DIFF_N_KINDS; kind++)
    match_table (self, kind);
}
