/* SPDX-License-Identifier: Apache-2.0 */
/* The cluster and its ranks, and ways to look things up in them. */
#include "collectives.h"

G_DEFINE_FINAL_TYPE (ProfpipeCluster, profpipe_cluster, G_TYPE_OBJECT)

Rank *
rank_new (void)
{
  Rank *self = g_new0 (Rank, 1);

  self->number = self->greatest_peer = NO_RANK;
  self->stage = NO_STAGE;
  self->whole = TRUE;
  self->steps = g_array_new (FALSE, FALSE, sizeof (Round));
  self->links = g_array_new (FALSE, FALSE, sizeof (Link));
  self->awaited = g_hash_table_new (NULL, NULL);
  self->groups = g_ptr_array_new_with_free_func (g_free);
  return self;
}

void
rank_free (Rank *self)
{
  g_free (self->name);
  g_free (self->capture);
  g_free (self->results);
  g_strfreev (self->files);
  g_array_unref (self->steps);
  g_clear_pointer (&self->device, json_node_unref);
  g_clear_pointer (&self->devices, json_node_unref);
  g_clear_pointer (&self->findings, json_node_unref);
  g_array_unref (self->links);
  g_hash_table_unref (self->awaited);
  g_free (self->activity.compute);
  g_free (self->activity.communication);
  profpipe_storage_free (self->calls);
  g_ptr_array_unref (self->groups);
  g_free (self);
}

/* Without communication there is no rank to wait for, and a blocked host is just the host. */
void
round_finish (Round *self)
{
  gint64 *metrics = self->metrics;

  metrics[METRIC_COMPUTE] = self->compute + self->copying;
  metrics[METRIC_WAITING] = self->exposed + (self->collectives > 0 ? self->blocked : 0);
  metrics[METRIC_OWN] = MAX (self->duration - metrics[METRIC_WAITING], 0);
  metrics[METRIC_HOST] =
      MAX (metrics[METRIC_OWN] - metrics[METRIC_COMPUTE] - metrics[METRIC_INPUT], 0);
}

/* Each rank infers its steps alone. They are the job's if all ranks found equally many. */
static void
settle_inferred_steps (ProfpipeCluster *self)
{
  const Rank *first = self->ranks->len > 0 ? self->ranks->pdata[0] : NULL;

  if (first == NULL)
    return;
  self->has_inferred_steps = TRUE;
  for (guint i = 0; i < self->ranks->len; i++) {
    const Rank *rank = self->ranks->pdata[i];

    self->has_inferred_steps &= rank->has_inferred_steps && rank->steps->len == first->steps->len &&
                                rank->omitted_steps == first->omitted_steps;
  }
  for (guint i = 0; i < self->ranks->len && !self->has_inferred_steps; i++)
    if (((Rank *) self->ranks->pdata[i])->has_inferred_steps)
      g_array_set_size (((Rank *) self->ranks->pdata[i])->steps, 0);
}

void
cluster_analyse (ProfpipeCluster *self)
{
  settle_inferred_steps (self);
  cluster_list_users (self);
  cluster_match_calls (self);
  cluster_align_clocks (self);
  if (cluster_rematch_calls (self)) {
    cluster_match_calls (self);
    cluster_align_clocks (self);
  }
  cluster_split_calls (self);
  cluster_find_parallelism (self);
  cluster_find_stages (self);
  self->obstacle = cluster_compare (self);
  cluster_join_links (self);
}

static void
stage_clear (gpointer data)
{
  g_array_unref (((Stage *) data)->ranks);
}

static void
profpipe_cluster_finalize (GObject *object)
{
  ProfpipeCluster *self = PROFPIPE_CLUSTER (object);

  g_ptr_array_unref (self->ranks);
  g_ptr_array_unref (self->left_out);
  g_array_unref (self->links);
  g_string_chunk_free (self->texts);
  g_ptr_array_unref (self->groups);
  g_ptr_array_unref (self->shapes);
  g_hash_table_unref (self->groups_by_key);
  g_hash_table_unref (self->shape_set);
  profpipe_storage_free (self->meetings);
  g_array_unref (self->stages);
  G_OBJECT_CLASS (profpipe_cluster_parent_class)->finalize (object);
}

static void
profpipe_cluster_class_init (ProfpipeClusterClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_cluster_finalize;
}

static void
profpipe_cluster_init (ProfpipeCluster *self)
{
  self->ranks = g_ptr_array_new_with_free_func ((GDestroyNotify) rank_free);
  self->left_out = g_ptr_array_new_with_free_func ((GDestroyNotify) rank_free);
  self->links = g_array_new (FALSE, FALSE, sizeof (Link));
  self->texts = g_string_chunk_new (4096);
  self->groups = g_ptr_array_new_with_free_func (group_free);
  self->shapes = g_ptr_array_new_with_free_func (g_free);
  self->groups_by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->shape_set = g_hash_table_new (shape_hash, shape_equal);
  self->stages = g_array_new (FALSE, TRUE, sizeof (Stage));
  g_array_set_clear_func (self->stages, stage_clear);
}

int
compare_integers (gconstpointer a, gconstpointer b)
{
  return COMPARE (*(const gint64 *) a, *(const gint64 *) b);
}

gint64
find_median (GArray *values)
{
  g_array_sort (values, compare_integers);
  return g_array_index (values, gint64, (values->len - 1) / 2);
}

void
sort_unique (GArray *numbers)
{
  gint64 *all = (gint64 *) numbers->data;
  guint kept = 0;

  g_array_sort (numbers, compare_integers);
  for (guint i = 0; i < numbers->len; i++)
    if (kept == 0 || all[i] != all[kept - 1])
      all[kept++] = all[i];
  g_array_set_size (numbers, kept);
}

char *
rank_find_result (const Rank *self, const char *name)
{
  if (self->files == NULL || !g_strv_contains ((const char *const *) self->files, name))
    return NULL;
  return g_build_filename (self->results, name, NULL);
}

ProfpipeCluster *
cluster_get (ProfpipeContext *context, GError **error)
{
  g_autoptr (GPtrArray) products = profpipe_context_list (context, PRODUCT_CLUSTER);

  if (products->len > 0 && PROFPIPE_IS_CLUSTER (products->pdata[0]))
    return products->pdata[0];
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT, "there are no ranks");
  return NULL;
}

static int
compare_number_with_rank (gconstpointer number, gconstpointer rank)
{
  return COMPARE (*(const gint64 *) number, (*(Rank *const *) rank)->number);
}

const Rank *
cluster_find_rank (const ProfpipeCluster *self, gint64 number)
{
  Rank **found = self->ranks->len > 0 ? bsearch (&number, self->ranks->pdata, self->ranks->len,
                                                 sizeof (gpointer), compare_number_with_rank)
                                      : NULL;

  return found != NULL ? *found : NULL;
}

const Round *
rank_find_step (const Rank *self, gint64 id)
{
  if (self->steps->len == 0)
    return NULL;
  return bsearch (&id, self->steps->data, self->steps->len, sizeof (Round), compare_integers);
}

GArray *
cluster_list_steps (const ProfpipeCluster *self)
{
  GArray *ids = g_array_new (FALSE, FALSE, sizeof (gint64));

  for (guint i = 0; i < self->ranks->len; i++) {
    const Rank *rank = self->ranks->pdata[i];

    for (guint j = 0; j < rank->steps->len; j++)
      g_array_append_val (ids, g_array_index (rank->steps, Round, j).id);
  }
  sort_unique (ids);
  return ids;
}
