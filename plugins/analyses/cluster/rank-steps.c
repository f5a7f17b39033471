/* SPDX-License-Identifier: Apache-2.0 */
/* The table `rank_steps`: each rank's own time in each step, beside the median of all ranks. */
#include "cluster.h"

enum {
  COLUMN_RANK,
  COLUMN_STEP,
  COLUMN_OWN,
  COLUMN_USUAL,
  COLUMN_WAITING
};

/* `id` is NULL for the whole capture. */
static const Round *
find_round (const Rank *rank, const gint64 *id)
{
  if (id != NULL)
    return rank_find_step (rank, *id);
  return rank->has_device ? &rank->all : NULL;
}

static void
add_step (const ProfpipeCluster *self, ProfpipeTable *table, const gint64 *id)
{
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (gint64));

  for (guint i = 0; i < self->ranks->len; i++) {
    const Round *round = find_round (self->ranks->pdata[i], id);

    if (round != NULL)
      g_array_append_val (times, round->metrics[METRIC_OWN]);
  }
  g_array_sort (times, compare_integers);
  for (guint i = 0; i < self->ranks->len; i++) {
    const Rank *rank = self->ranks->pdata[i];
    const Round *round = find_round (rank, id);

    if (round == NULL)
      continue;
    profpipe_table_begin_row (table);
    profpipe_table_set_integer (table, COLUMN_RANK, rank->number);
    profpipe_table_set_integer (table, COLUMN_STEP, id != NULL ? *id : G_MININT64);
    profpipe_table_set_integer (table, COLUMN_OWN, round->metrics[METRIC_OWN]);
    profpipe_table_set_integer (table, COLUMN_USUAL,
                                g_array_index (times, gint64, (times->len - 1) / 2));
    profpipe_table_set_integer (table, COLUMN_WAITING, round->metrics[METRIC_WAITING]);
  }
}

ProfpipeTable *
cluster_tabulate_steps (const ProfpipeCluster *self)
{
  if (!self->numbered || self->ranks->len < 2)
    return NULL;

  g_autoptr (GArray) ids = cluster_list_steps (self);
  ProfpipeTable *table = profpipe_table_new_typed ("rank_steps", NULL);
  profpipe_table_add_column (table, "rank", PROFPIPE_COLUMN_INTEGER);
  profpipe_table_add_column (table, "step", PROFPIPE_COLUMN_INTEGER);
  profpipe_table_add_column (table, "own_ns", PROFPIPE_COLUMN_NANOSECONDS);
  profpipe_table_add_column (table, "usual_own_ns", PROFPIPE_COLUMN_NANOSECONDS);
  profpipe_table_add_column (table, "waiting_ns", PROFPIPE_COLUMN_NANOSECONDS);
  for (guint i = 0; i < MAX (ids->len, 1); i++)
    add_step (self, table, ids->len > 0 ? &g_array_index (ids, gint64, i) : NULL);
  return table;
}
