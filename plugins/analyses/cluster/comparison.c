/* SPDX-License-Identifier: Apache-2.0 */
/* Holds each rank against the median of its peers. Only durations are used, never moments, so the
 * hosts' clocks need not agree. */
#include "cluster.h"

/* Where the stages of a pipeline are unknown, this many ranks with equally many kernels are one. */
#define LEAST_STAGE 3

typedef struct {
  Rank *rank;
  gint64 kind;     /* its stage, or the kernels in its fullest round */
  gboolean judged; /* against this set of peers */
} Peer;

typedef struct {
  gint64 metrics[N_METRICS], collectives;
} Usual;

static const Round *
find_round (const ProfpipeCluster *self, const Rank *rank, gint64 id)
{
  const Round *round = self->by_steps ? rank_find_step (rank, id) : &rank->all;

  return round != NULL && round->kernels + round->collectives + round->compute > 0 ? round : NULL;
}

/* Of two in the middle it takes the healthier one, which works less or waits more. */
static gint64
find_middle (GArray *values, gboolean upper)
{
  g_array_sort (values, compare_integers);
  return g_array_index (values, gint64, (values->len - !upper) / 2);
}

/* Captures without steps may differ in length, which the number of collectives makes up for. */
static gint64
scale (const ProfpipeCluster *self, const Round *round, const Usual *usual, gint64 amount)
{
  if (self->by_steps || usual->collectives == 0 || round->collectives <= usual->collectives)
    return amount;
  return (gint64) ((double) amount * (double) usual->collectives / (double) round->collectives);
}

static void
find_usual (const ProfpipeCluster *self, GPtrArray *rounds, Usual *usual)
{
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (gint64));

  g_array_set_size (values, rounds->len);
  for (guint i = 0; i < rounds->len; i++)
    g_array_index (values, gint64, i) = ((Round *) rounds->pdata[i])->collectives;
  usual->collectives = find_middle (values, FALSE);
  for (Metric metric = 0; metric < N_METRICS; metric++) {
    for (guint i = 0; i < rounds->len; i++) {
      const Round *round = rounds->pdata[i];

      g_array_index (values, gint64, i) = scale (self, round, usual, round->metrics[metric]);
    }
    usual->metrics[metric] = find_middle (values, metric == METRIC_WAITING);
  }
}

static void
add_excess (const ProfpipeCluster *self, Rank *rank, const Round *round, const Usual *usual)
{
  gint64 own = round->metrics[METRIC_OWN] - usual->metrics[METRIC_OWN];

  if (rank->compared == 0 || own > rank->worst_excess) {
    rank->worst_excess = own;
    rank->worst_step = round->id;
  }
  rank->compared += scale (self, round, usual, round->duration);
  rank->usual_compute += usual->metrics[METRIC_COMPUTE];
  for (Metric metric = 0; metric < N_METRICS; metric++)
    rank->excess[metric] +=
        scale (self, round, usual, round->metrics[metric]) - usual->metrics[metric];
}

/* Returns whether any rank was compared. What a damaged capture lacks would skew the medians. */
static gboolean
compare_round (const ProfpipeCluster *self, const Peer *peers, guint n_peers, gint64 id)
{
  g_autoptr (GPtrArray) rounds = g_ptr_array_new ();
  guint n_present = 0;
  Usual usual;

  for (guint i = 0; i < n_peers; i++) {
    const Round *round = peers[i].rank->thinned ? NULL : find_round (self, peers[i].rank, id);

    n_present += round != NULL;
    if (round != NULL && peers[i].rank->whole)
      g_ptr_array_add (rounds, (gpointer) round);
  }
  if (n_present < 2 || rounds->len == 0)
    return FALSE;
  find_usual (self, rounds, &usual);
  for (guint i = 0; i < n_peers; i++) {
    const Round *round = find_round (self, peers[i].rank, id);

    if (round != NULL && peers[i].judged && !peers[i].rank->thinned)
      add_excess (self, peers[i].rank, round, &usual);
  }
  return TRUE;
}

/* Every rank is above the median in some rounds. Only what it has beyond the usual sum of those is
 * its own, and so the excesses agree with the ranks' totals. */
static void
discount_usual_excess (const Peer *peers, guint n_peers)
{
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (gint64));

  for (Metric metric = 0; metric < N_METRICS; metric++) {
    g_array_set_size (values, 0);
    for (guint i = 0; i < n_peers; i++)
      if (peers[i].judged && peers[i].rank->compared > 0 && peers[i].rank->whole)
        g_array_append_val (values, peers[i].rank->excess[metric]);
    if (values->len < 2 || values->len * 2 <= n_peers)
      return;

    gint64 usual = find_middle (values, metric == METRIC_WAITING);
    for (guint i = 0; i < n_peers; i++)
      if (peers[i].judged && peers[i].rank->compared > 0)
        peers[i].rank->excess[metric] -= usual;
  }
}

static gboolean
compare_peers (const ProfpipeCluster *self, const Peer *peers, guint n_peers, GArray *ids)
{
  gboolean compared = FALSE;

  for (guint i = 0; i < ids->len; i++)
    compared |= compare_round (self, peers, n_peers, g_array_index (ids, gint64, i));
  discount_usual_excess (peers, n_peers);
  return compared;
}

static int
compare_kinds (gconstpointer a, gconstpointer b)
{
  return COMPARE (((const Peer *) a)->kind, ((const Peer *) b)->kind);
}

static GArray *
list_peers (const ProfpipeCluster *self)
{
  GArray *peers = g_array_new (FALSE, FALSE, sizeof (Peer));

  for (guint i = 0; i < self->ranks->len; i++) {
    Rank *rank = self->ranks->pdata[i];
    Peer peer = { rank, self->by_steps ? 0 : rank->all.kernels, TRUE };

    for (guint j = 0; self->by_steps && j < rank->steps->len; j++)
      peer.kind = MAX (peer.kind, g_array_index (rank->steps, Round, j).kernels);
    if (self->stages->len > 0)
      peer.kind = rank->stage;
    if (rank->has_device || rank->has_host_calls)
      g_array_append_val (peers, peer);
  }
  g_array_sort (peers, compare_kinds);
  return peers;
}

/* A stage's ranks are held against each other, and without known stages any other rank against all.
 */
static gboolean
compare_all (const ProfpipeCluster *self, GArray *ids)
{
  g_autoptr (GArray) list = list_peers (self);
  Peer *peers = (Peer *) list->data;
  gboolean compared = FALSE;

  for (guint first = 0, end = 0; first < list->len; first = end) {
    while (end < list->len && peers[end].kind == peers[first].kind)
      end++;
    if ((end - first < LEAST_STAGE && self->stages->len == 0) ||
        !compare_peers (self, peers + first, end - first, ids))
      continue;
    compared = TRUE;
    for (guint i = first; i < end; i++)
      peers[i].judged = FALSE;
  }
  return (self->stages->len == 0 && compare_peers (self, peers, list->len, ids)) || compared;
}

const char *
cluster_compare (ProfpipeCluster *self)
{
  g_autoptr (GArray) ids = cluster_list_steps (self);

  if (self->ranks->len == 0)
    return "no capture has a timeline or step times";
  if (!self->numbered)
    return "the captures record no ranks";
  self->by_steps = TRUE;
  if (compare_all (self, ids))
    return NULL;

  self->by_steps = FALSE;
  g_array_set_size (ids, 1);
  g_array_index (ids, gint64, 0) = 0;
  if (compare_all (self, ids))
    return NULL;
  /* A stage of one rank has no peers, but is held against the other stages. */
  self->by_steps = cluster_count_stages (self) > 1;
  return self->by_steps ? NULL
                        : "fewer than two ranks have device work, or all are damaged or thinned";
}
