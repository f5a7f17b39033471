/* SPDX-License-Identifier: Apache-2.0 */
/* Where a trace has lost collectives, their order no longer pairs them. If the ranks' clocks agree,
 * their ends still do: a collective ends on all its ranks together. */
#include "collectives.h"

/* Two ends are one within this time, and within this part of the shorter call. */
#define MOST_APART_NS 500000
#define PARTS_OF_CALL 20
/* So many of a rank's calls must find a partner that it cannot be chance. */
#define LEAST_PAIRS 3
#define LEAST_SHARE (1.0 / 3)

static gint64
get_end (const Call *call)
{
  return call->start + call->duration;
}

static int
compare_ends (gconstpointer a, gconstpointer b)
{
  return COMPARE (get_end (*(Call *const *) a), get_end (*(Call *const *) b));
}

static GPtrArray *
list_by_end (const Rank *rank)
{
  GPtrArray *calls = g_ptr_array_new ();

  for (gsize i = 0; i < rank->n_calls; i++)
    if (kind_is_synchronous (rank->calls[i].shape->kind))
      g_ptr_array_add (calls, &rank->calls[i]);
  g_ptr_array_sort (calls, compare_ends);
  return calls;
}

static gboolean
are_one (const Call *call, const Call *other)
{
  return call->shape->group == other->shape->group && call->shape->kind == other->shape->kind &&
         ABS (get_end (call) - get_end (other)) <=
             MIN (MOST_APART_NS, MIN (call->duration, other->duration) / PARTS_OF_CALL);
}

/* Returns FALSE, and changes nothing, if too few calls end with one of the reference's. */
static gboolean
rematch (ProfpipeCluster *self, const Rank *rank, GPtrArray *reference)
{
  g_autoptr (GPtrArray) own = list_by_end (rank);
  g_autoptr (GHashTable) partners = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) shared = g_hash_table_new (NULL, NULL);
  guint n_shared = 0;

  for (guint i = 0, j = 0; i < own->len && j < reference->len;) {
    const Call *call = own->pdata[i], *other = reference->pdata[j];

    if (are_one (call, other)) {
      g_hash_table_insert (partners, own->pdata[i++], reference->pdata[j++]);
      g_hash_table_add (shared, call->shape->group);
    } else if (get_end (call) < get_end (other)) {
      i++;
    } else {
      j++;
    }
  }
  for (guint i = 0; i < own->len; i++)
    n_shared += g_hash_table_contains (shared, ((Call *) own->pdata[i])->shape->group);
  if (g_hash_table_size (partners) < MAX (LEAST_PAIRS, LEAST_SHARE * n_shared))
    return FALSE;
  for (Call *call = rank->calls; call < rank->calls + rank->n_calls; call++) {
    const Call *partner = g_hash_table_lookup (partners, call);

    if (!g_hash_table_contains (shared, call->shape->group))
      continue;
    if (partner == NULL)
      profpipe_storage_append (self->meetings, self->n_meetings, (Meeting){ .sequence = -1 });
    call->meeting = partner != NULL ? partner->meeting : self->n_meetings - 1;
  }
  return TRUE;
}

gboolean
cluster_rematch_calls (ProfpipeCluster *self)
{
  g_autoptr (GPtrArray) reference = NULL;
  const Rank *first = NULL;
  gboolean changed = FALSE;

  for (guint i = 0; i < self->ranks->len; i++) {
    Rank *rank = self->ranks->pdata[i];

    if (first == NULL && !rank->mismatched && rank->n_calls > 0)
      first = rank;
    if (first == NULL || !rank->mismatched)
      continue;
    if (reference == NULL)
      reference = list_by_end (first);
    rank->rematched = rematch (self, rank, reference);
    changed |= rank->rematched;
  }
  return changed;
}
