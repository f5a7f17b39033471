/* SPDX-License-Identifier: Apache-2.0 */
/* The stages of a pipeline, and the finding `pipeline-imbalance`. */
#include "collectives.h"

#define MAX_STAGES 1024
/* Of the longest stage's compute, and of the time. */
#define LEAST_IMBALANCE 0.1
#define LEAST_SHARE 0.05

static gint64
find_place (const GArray *members, gint64 number)
{
  for (guint i = 0; i < members->len && members->len <= MAX_STAGES; i++)
    if (g_array_index (members, gint64, i) == number)
      return i;
  return NO_STAGE;
}

/* The embeddings' group joins only the first stage and the last, so the largest one counts. */
static gint64
find_declared_stage (const Rank *rank)
{
  const Group *pipeline = NULL;

  for (guint i = 0; i < rank->groups->len; i++) {
    const Group *group = ((Membership *) rank->groups->pdata[i])->group;

    if (group->parallelism == PARALLELISM_PIPELINE && !group->inferred && group->members->len > 1 &&
        (pipeline == NULL || group->members->len > pipeline->members->len))
      pipeline = group;
  }
  return pipeline != NULL ? find_place (pipeline->members, rank->number) : NO_STAGE;
}

static void
add_members (GArray *chain, const Group *group)
{
  g_array_append_vals (chain, group->members->data, group->members->len);
  for (guint i = 0; i < group->ranks->len && group->members->len == 0; i++)
    g_array_append_val (chain, ((Rank *) group->ranks->pdata[i])->number);
}

/* The ranks that sends and receives join with one, directly or through others. */
static GArray *
list_chain (const ProfpipeCluster *self, const Rank *first, GHashTable *seen)
{
  GArray *chain = g_array_new (FALSE, FALSE, sizeof (gint64));

  g_array_append_val (chain, first->number);
  for (guint i = 0; i < chain->len; i++) {
    const Rank *rank = cluster_find_rank (self, g_array_index (chain, gint64, i));

    for (guint j = 0; rank != NULL && j < rank->groups->len; j++) {
      Group *group = ((Membership *) rank->groups->pdata[j])->group;

      if (group->parallelism == PARALLELISM_PIPELINE && group->inferred &&
          g_hash_table_add (seen, group))
        add_members (chain, group);
    }
  }
  sort_unique (chain);
  return chain;
}

/* If a job sends and receives in the group of all ranks, that chain holds the replicas too. */
static gboolean
has_replicas (const ProfpipeCluster *self, const GArray *chain)
{
  guint n_replicas = 0, n_captured = 0;

  for (guint i = 0; i < chain->len && chain->len >= self->world_size; i++) {
    const Rank *rank = cluster_find_rank (self, g_array_index (chain, gint64, i));
    gboolean has_peers = FALSE;

    for (guint j = 0; rank != NULL && j < rank->groups->len; j++) {
      const Group *group = ((Membership *) rank->groups->pdata[j])->group;
      gint64 size = MAX (group->size, group->ranks->len);

      has_peers |= group->parallelism != PARALLELISM_PIPELINE && size > 1 && size < chain->len;
    }
    n_captured += rank != NULL;
    n_replicas += has_peers;
  }
  return n_captured > 0 && n_replicas == n_captured;
}

static void
infer_stages (ProfpipeCluster *self)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < self->ranks->len; i++) {
    g_autoptr (GArray) chain = list_chain (self, self->ranks->pdata[i], seen);

    if (chain->len < 2 || chain->len > MAX_STAGES || has_replicas (self, chain))
      continue;
    for (guint j = 0; j < chain->len; j++) {
      Rank *rank = (Rank *) cluster_find_rank (self, g_array_index (chain, gint64, j));

      if (rank != NULL)
        rank->stage = j;
    }
  }
}

/* Ranks may have recorded unequally many steps, so each counts as if it had `n_steps`. */
static gint64
find_usual (const ProfpipeCluster *self, const Stage *stage, gsize member, guint n_steps)
{
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (gint64));

  for (guint i = 0; i < stage->ranks->len; i++) {
    const Rank *rank = cluster_find_rank (self, g_array_index (stage->ranks, gint64, i));
    gint64 sum = n_steps > 0 ? 0 : G_STRUCT_MEMBER (gint64, &rank->all, member);

    for (guint j = 0; j < n_steps; j++)
      sum += G_STRUCT_MEMBER (gint64, &g_array_index (rank->steps, Round, j), member);
    g_array_append_val (values, sum);
  }
  return values->len > 0 ? find_median (values) : 0;
}

static void
measure_stages (ProfpipeCluster *self)
{
  guint n_steps = G_MAXUINT;

  for (guint i = 0; i < self->ranks->len; i++) {
    const Rank *rank = self->ranks->pdata[i];

    if (rank->stage == NO_STAGE)
      continue;
    while (self->stages->len <= rank->stage)
      g_array_append_vals (self->stages,
                           &(Stage){ .ranks = g_array_new (FALSE, FALSE, sizeof (gint64)) }, 1);
    if (!rank->whole || rank->thinned || !rank->has_device)
      continue;
    g_array_append_val (g_array_index (self->stages, Stage, rank->stage).ranks, rank->number);
    n_steps = MIN (n_steps, rank->steps->len);
  }
  for (guint i = 0; i < self->stages->len; i++) {
    Stage *stage = &g_array_index (self->stages, Stage, i);

    stage->compute = find_usual (self, stage, G_STRUCT_OFFSET (Round, compute), n_steps);
    stage->bubble = find_usual (self, stage, G_STRUCT_OFFSET (Round, exchanging), n_steps);
    stage->time = find_usual (self, stage, G_STRUCT_OFFSET (Round, duration), n_steps);
  }
}

void
cluster_find_stages (ProfpipeCluster *self)
{
  gboolean declared = FALSE;

  if (!self->numbered)
    return;
  for (guint i = 0; i < self->ranks->len; i++) {
    Rank *rank = self->ranks->pdata[i];

    rank->stage = find_declared_stage (rank);
    declared |= rank->stage != NO_STAGE;
  }
  if (!declared)
    infer_stages (self);
  measure_stages (self);
}

guint
cluster_count_stages (const ProfpipeCluster *self)
{
  guint count = 0;

  for (guint i = 0; i < self->stages->len; i++)
    count += g_array_index (self->stages, Stage, i).ranks->len > 0;
  return count;
}

static char *
advise (const ProfpipeCluster *self, const Stage *longest, guint place, gint64 bubble)
{
  g_autofree char *waited = profpipe_format_duration (bubble, 3);
  const char *hint = place + 1 == self->stages->len
                         ? " The last stage also runs the output layer and the loss, which a large "
                           "vocabulary makes as costly as several layers."
                     : place == 0 ? " The first stage also runs the embedding."
                                  : "";

  return g_strdup_printf (
      "The other stages sit in send and receive for %s: the bubble. Give stage %u fewer layers, or "
      "make its own kernels cheaper.%s%s More micro-batches shrink the rest of the bubble.",
      waited, place, hint,
      longest->ranks->len == 1
          ? " If it runs the same kernels as the others, check its device instead."
          : "");
}

void
cluster_find_imbalance (ProfpipeCluster *self, ProfpipeFindings *findings)
{
  g_autoptr (GArray) computes = g_array_new (FALSE, FALSE, sizeof (gint64));
  g_autoptr (GArray) bubbles = g_array_new (FALSE, FALSE, sizeof (gint64));
  const Stage *stages = (const Stage *) self->stages->data;
  guint place = 0;

  if (cluster_count_stages (self) < 2)
    return;
  for (guint i = 0; i < self->stages->len; i++)
    if (stages[place].ranks->len == 0 || stages[i].compute > stages[place].compute)
      place = i;
  for (guint i = 0; i < self->stages->len; i++) {
    if (i == place || stages[i].ranks->len == 0)
      continue;
    g_array_append_val (computes, stages[i].compute);
    g_array_append_val (bubbles, stages[i].bubble);
  }

  const Stage *longest = &stages[place];
  gint64 usual = find_median (computes), bubble = find_median (bubbles);
  gint64 loss = MIN (longest->compute - usual, bubble);
  if (loss <= 0 || (double) loss < LEAST_IMBALANCE * (double) longest->compute ||
      (double) loss < LEAST_SHARE * (double) longest->time)
    return;

  g_autofree char *own = profpipe_format_duration (longest->compute, 3);
  g_autofree char *others = profpipe_format_duration (usual, 3);
  g_autofree char *subject = g_strdup_printf (
      "Pipeline stage %u computes for %s against the others' %s", place, own, others);
  g_autofree char *advice = advise (self, longest, place, bubble);
  g_autofree char *ranks = rank_list_format (longest->ranks);
  ProfpipeFinding *finding =
      cluster_add_finding (findings, "pipeline-imbalance", loss, longest->time, subject, advice);

  profpipe_finding_set_integer (finding, "stage", place);
  profpipe_finding_set_text (finding, "stage_ranks", ranks);
  profpipe_finding_set_integer (finding, "compute_ns", longest->compute);
  profpipe_finding_set_integer (finding, "usual_compute_ns", usual);
  profpipe_finding_set_integer (finding, "bubble_ns", bubble);
  self->explained += loss;
  self->is_imbalanced = TRUE;
  self->culprit = cluster_find_rank (self, g_array_index (longest->ranks, gint64, 0));
}
