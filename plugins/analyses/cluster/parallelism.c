/* SPDX-License-Identifier: Apache-2.0 */
/* What each group is for: from its framework's words, or else from what it carries. */
#include "collectives.h"

/* Each layer reduces activations of one size, and the next kernel waits for them. */
#define LEAST_LAYER_CALLS 8
#define LEAST_BLOCKING_SHARE 0.8

/* In `EXPERT_DATA_PARALLEL_GROUP` and `dp_cp`, the earlier kind decides. */
static const struct {
  const char *name, *words[6];
} parallelisms[N_PARALLELISMS] = {
  [PARALLELISM_UNKNOWN] = { NULL, { NULL } },
  [PARALLELISM_DATA] = { "data", { "data", "dp", "ddp", "fsdp", "edp", NULL } },
  [PARALLELISM_PIPELINE] = { "pipeline", { "pipeline", "pp", "embd", "embedding", NULL } },
  [PARALLELISM_TENSOR] = { "tensor", { "tensor", "tp", "etp", NULL } },
  [PARALLELISM_EXPERT] = { "expert", { "expert", "ep", "exp", NULL } },
  [PARALLELISM_CONTEXT] = { "context", { "context", "cp", NULL } },
};

const char *
parallelism_get_name (Parallelism parallelism)
{
  return parallelisms[parallelism].name;
}

static Parallelism
read_purpose (const char *purpose)
{
  g_autofree char *lower = g_ascii_strdown (purpose, -1);
  g_auto (GStrv) words = g_strsplit_set (lower, "_-: .", -1);

  for (Parallelism kind = PARALLELISM_DATA; kind < N_PARALLELISMS; kind++)
    for (char **word = words; *word != NULL; word++)
      if (g_strv_contains (parallelisms[kind].words, *word))
        return kind;
  return PARALLELISM_UNKNOWN;
}

static Parallelism
infer (const Shape *shape)
{
  const Group *group = shape->group;
  gint64 n_steps = MAX (((Rank *) group->ranks->pdata[0])->steps->len, 1);

  /* A trace that names no group only assumes its size, and mixes all users of one kernel. */
  gboolean is_named = group->size == 0 || group->members->len > 0;

  if (kind_is_exchange (shape->kind) && is_named)
    return PARALLELISM_PIPELINE;
  if ((shape->kind == KIND_ALL_TO_ALL && is_named) || shape->kind == KIND_DISPATCH ||
      shape->kind == KIND_COMBINE)
    return PARALLELISM_EXPERT;
  if (shape->kind < KIND_REDUCE_SCATTER || shape->kind > KIND_ALL_GATHER || shape->bytes < 0)
    return PARALLELISM_UNKNOWN;
  if (shape->calls >= LEAST_LAYER_CALLS * n_steps &&
      (double) shape->exposed >= LEAST_BLOCKING_SHARE * (double) shape->durations)
    return PARALLELISM_TENSOR;
  return shape->bytes >= LARGE_COLLECTIVE_BYTES ? PARALLELISM_DATA : PARALLELISM_UNKNOWN;
}

typedef struct {
  gint64 times[N_PARALLELISMS];
} Votes;

/* Ranks that run equally many kernels and share large tensors are replicas or shards, however long
 * they also send and receive. */
static gboolean
joins_peers (const Group *group, const Votes *cast)
{
  const Rank *const *ranks = (const Rank *const *) group->ranks->pdata;

  for (guint i = 1; i < group->ranks->len; i++)
    if (ranks[i]->all.kernels != ranks[0]->all.kernels)
      return FALSE;
  return group->ranks->len > 1 &&
         (cast->times[PARALLELISM_DATA] > 0 || cast->times[PARALLELISM_TENSOR] > 0);
}

void
cluster_find_parallelism (ProfpipeCluster *self)
{
  g_autoptr (GHashTable) votes = g_hash_table_new_full (NULL, NULL, NULL, g_free);

  for (guint i = 0; i < self->groups->len; i++)
    g_hash_table_insert (votes, self->groups->pdata[i], g_new0 (Votes, 1));
  for (guint i = 0; i < self->shapes->len; i++) {
    const Shape *shape = self->shapes->pdata[i];
    Votes *cast = g_hash_table_lookup (votes, shape->group);
    Parallelism kind = shape->calls > 0 ? infer (shape) : PARALLELISM_UNKNOWN;

    cast->times[kind] = add_capped (cast->times[kind], shape->durations);
  }
  for (guint i = 0; i < self->groups->len; i++) {
    Group *group = self->groups->pdata[i];
    Votes *cast = g_hash_table_lookup (votes, group);

    group->parallelism = read_purpose (group->purpose);
    if (group->parallelism != PARALLELISM_UNKNOWN)
      continue;
    if (joins_peers (group, cast))
      cast->times[PARALLELISM_PIPELINE] = 0;
    for (Parallelism kind = PARALLELISM_DATA; kind < N_PARALLELISMS; kind++)
      if (cast->times[kind] > cast->times[group->parallelism])
        group->parallelism = kind;
    group->inferred = group->parallelism != PARALLELISM_UNKNOWN;
  }
}
