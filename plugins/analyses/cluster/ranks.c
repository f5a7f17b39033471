/* SPDX-License-Identifier: Apache-2.0 */
/* The cluster and its ranks, and ways to look things up in them. */
#include "cluster.h"

G_DEFINE_FINAL_TYPE (ProfpipeCluster, profpipe_cluster, G_TYPE_OBJECT)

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
  g_free (self);
}

static void
profpipe_cluster_finalize (GObject *object)
{
  ProfpipeCluster *self = PROFPIPE_CLUSTER (object);

  g_ptr_array_unref (self->ranks);
  g_array_unref (self->links);
  g_string_chunk_free (self->texts);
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
  self->links = g_array_new (FALSE, FALSE, sizeof (Link));
  self->texts = g_string_chunk_new (4096);
}

int
compare_integers (gconstpointer a, gconstpointer b)
{
  return COMPARE (*(const gint64 *) a, *(const gint64 *) b);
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
