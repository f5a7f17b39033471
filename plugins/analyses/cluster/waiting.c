/* SPDX-License-Identifier: Apache-2.0 */
/* What is left of the ranks' exposed communication once the job's slow ranks are known: waits for
 * ranks that were not captured, and the rest. */
#include "collectives.h"

#define MAX_ABSENT 8
/* Of a rank's time. */
#define LEAST_WAIT_SHARE 0.05
#define LEAST_EXPOSED_SHARE 0.1

typedef struct {
  gint64 number, loss;
  const Rank *least; /* the one that waits least for it */
  guint n_waiting;
  gboolean is_local; /* the number is that within a group */
} Absent;

static gint64
find_awaited (const Rank *rank, JsonNode *finding, gboolean *is_local)
{
  gint64 peer = node_get_integer (node_get_member (finding, "evidence"), "rank", NO_RANK);

  if (peer < 0 || peer > MAX_RANK)
    return NO_RANK;

  gint64 known = GPOINTER_TO_INT (g_hash_table_lookup (rank->awaited, GINT_TO_POINTER (peer + 1)));
  *is_local = known == 0;
  return known > 0 ? known - 1 : peer;
}

/* A missing rank may only pass on the delay of a captured one, and that is explained already. */
static void
collect_absent (const ProfpipeCluster *self, Rank *rank, GHashTable *absents)
{
  JsonNode *finding = NULL;

  for (guint i = 0; (finding = node_get_element (rank->findings, i)) != NULL; i++) {
    Absent found = { .loss = finding_get_loss (finding) - self->explained, .least = rank };

    if (!g_str_equal (node_get_text (finding, "id"), "waits-on-rank"))
      continue;
    found.number = find_awaited (rank, finding, &found.is_local);
    if (found.number == NO_RANK || cluster_find_rank (self, found.number) != NULL ||
        found.loss <= 0 || (double) found.loss < LEAST_WAIT_SHARE * (double) rank->all.duration)
      continue;

    Absent *absent = g_hash_table_lookup (absents, &found.number);
    if (absent == NULL) {
      absent = g_memdup2 (&found, sizeof found);
      g_hash_table_add (absents, absent);
    } else if (found.loss < absent->loss) {
      absent->loss = found.loss;
      absent->least = rank;
    }
    absent->n_waiting++;
    rank->accounted += found.loss;
  }
}

static int
compare_absents (gconstpointer a, gconstpointer b)
{
  const Absent *first = a, *second = b;
  int order = COMPARE (second->loss, first->loss);

  return order != 0 ? order : COMPARE (first->number, second->number);
}

static void
blame_absent (const ProfpipeCluster *self, const Absent *absent, ProfpipeFindings *findings)
{
  gboolean is_sure = absent->n_waiting > 1 || self->world_size - self->ranks->len == 1;
  g_autofree char *waiters =
      absent->n_waiting == 1
          ? g_strdup_printf ("Rank %" G_GINT64_FORMAT " waits", absent->least->number)
      : absent->n_waiting >= self->ranks->len
          ? g_strdup ("The captured ranks wait")
          : g_strdup_printf ("%u ranks wait", absent->n_waiting);
  g_autofree char *subject =
      g_strdup_printf ("%s on the uncaptured rank %" G_GINT64_FORMAT, waiters, absent->number);
  g_autofree char *advice = g_strdup_printf (
      "No captured rank explains this. Add the capture of rank %" G_GINT64_FORMAT
      " to learn whether its compute, host or input is slow.%s%s",
      absent->number, is_sure ? "" : " It may only pass on the delay of another missing rank.",
      absent->is_local ? " The number is the one that it has in the collective's group." : "");
  ProfpipeFinding *finding = cluster_add_finding (findings, "waits-on-rank", absent->loss,
                                                  absent->least->all.duration, subject, advice);

  profpipe_finding_set_integer (finding, "rank", absent->number);
  profpipe_finding_set_integer (finding, "waiting_ranks", absent->n_waiting);
  profpipe_finding_set_text (finding, "least_affected", absent->least->name);
}

void
cluster_find_waits (ProfpipeCluster *self, ProfpipeFindings *findings)
{
  g_autoptr (GHashTable) absents =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  guint count = 0;

  for (guint i = 0; i < self->ranks->len; i++)
    collect_absent (self, self->ranks->pdata[i], absents);

  g_autoptr (GList) list = g_list_sort (g_hash_table_get_keys (absents), compare_absents);
  for (GList *item = list; item != NULL && count++ < MAX_ABSENT; item = item->next)
    blame_absent (self, item->data, findings);

  /* On a ring, the other ranks get that delay from a captured neighbour. */
  for (guint i = 0; i < self->ranks->len && list != NULL; i++) {
    Rank *rank = self->ranks->pdata[i];

    if (rank->accounted == 0)
      rank->accounted = ((Absent *) list->data)->loss;
  }
}

gboolean
finding_is_of_communication (const char *id)
{
  static const char *const ids[] = { "exposed-communication", "waits-on-rank", "slow-collective",
                                     NULL };

  return g_strv_contains (ids, id);
}

/* The exposed part of a call in which the stages of a pipeline wait for each other. */
static gint64
find_bubble (const ProfpipeCluster *self, const Call *call)
{
  GPtrArray *ranks = call->shape->group->ranks;

  if (self->stages->len == 0)
    return 0;
  if (kind_is_exchange (call->shape->kind))
    return call->exposed;
  if (((Rank *) ranks->pdata[0])->stage == ((Rank *) ranks->pdata[ranks->len - 1])->stage)
    return 0;
  return call_share_exposed (call, call->duration - call_get_transfer (self, call));
}

/* The culprit waits for nobody, so the delay is no part of its communication. */
static gint64
find_unexplained (const ProfpipeCluster *self, const Rank *rank)
{
  gint64 loss = 0, bubble = 0;
  JsonNode *finding = NULL;

  for (guint i = 0; (finding = node_get_element (rank->findings, i)) != NULL; i++)
    if (finding_is_of_communication (node_get_text (finding, "id")))
      loss = MIN (loss + finding_get_loss (finding), MAX_AMOUNT);
  for (gsize i = 0; i < rank->n_calls; i++)
    bubble = MIN (bubble + find_bubble (self, &rank->calls[i]), MAX_AMOUNT);
  loss -= rank->accounted + (self->is_imbalanced     ? bubble
                             : rank == self->culprit ? 0
                                                     : self->explained);
  return loss > 0 && (double) loss >= LEAST_EXPOSED_SHARE * (double) rank->span ? loss : 0;
}

/* What a rank's exposed communication consists of. */
typedef struct {
  gint64 times[N_PARALLELISMS], by_kind[N_KINDS];
  gint64 total;
  const Call *longest;
  gboolean is_complete;
} Traffic;

static Traffic
sum_traffic (const ProfpipeCluster *self, const Rank *rank)
{
  Traffic traffic = { .is_complete = TRUE };

  for (gsize i = 0; i < rank->n_calls; i++) {
    const Call *call = &rank->calls[i];
    const Group *group = call->shape->group;
    gint64 *time = &traffic.times[group->parallelism], bubble = find_bubble (self, call);

    *time = add_capped (*time, call->exposed - bubble);
    traffic.total = add_capped (traffic.total, call->exposed - bubble);
    traffic.by_kind[call->shape->kind] =
        add_capped (traffic.by_kind[call->shape->kind], call->exposed - bubble);
    /* Otherwise `pipeline-imbalance` has told of it. */
    if (!self->is_imbalanced) {
      traffic.times[PARALLELISM_PIPELINE] =
          add_capped (traffic.times[PARALLELISM_PIPELINE], bubble);
      traffic.total = add_capped (traffic.total, bubble);
    }
    traffic.is_complete &= group_get_size (self, group) == group->ranks->len;
    if (traffic.longest == NULL || call->exposed > traffic.longest->exposed)
      traffic.longest = call;
  }
  return traffic;
}

/* Whether the longest call takes most of the time, and far longer than the others of its kind and
 * group do, byte for byte where their sizes are known. */
static gboolean
has_late_call (const Rank *rank, const Traffic *traffic)
{
  const Call *longest = traffic->longest;

  if (longest == NULL || longest->exposed < traffic->total / 2)
    return FALSE;
  for (gsize i = 0; i < rank->n_calls; i++) {
    const Shape *shape = rank->calls[i].shape;

    if (shape->group == longest->shape->group && shape->kind == longest->shape->kind &&
        shape->bytes >= longest->shape->bytes && rank->calls[i].duration < longest->duration / 4)
      return TRUE;
  }
  return FALSE;
}

static Parallelism
find_heaviest (const Traffic *traffic)
{
  Parallelism heaviest = PARALLELISM_UNKNOWN;

  for (Parallelism kind = 0; kind < N_PARALLELISMS; kind++)
    if (traffic->times[kind] > traffic->times[heaviest])
      heaviest = kind;
  return heaviest;
}

static char *
advise (const ProfpipeCluster *self, const Rank *rank, const Traffic *traffic)
{
  static const char *const cures[N_PARALLELISMS] = {
    [PARALLELISM_UNKNOWN] =
        "Start the collectives earlier and asynchronously, so that compute runs "
        "beside them, or send less, as in a narrower type.",
    [PARALLELISM_DATA] = "Most of it is data-parallel. Overlap it with the backward pass where it "
                         "is not yet, or send less: accumulate gradients, or use a narrower type.",
    [PARALLELISM_PIPELINE] =
        "Most of it is between pipeline stages. To shrink the bubble, use more "
        "micro-batches, or an interleaved schedule.",
    [PARALLELISM_TENSOR] = "Most of it is tensor-parallel, and each layer waits for it. Keep that "
                           "group within one machine, make it smaller, or overlap it with the "
                           "matrix products.",
    [PARALLELISM_EXPERT] = "Most of it is all-to-all. Overlap it with the compute of another "
                           "micro-batch, and balance what the ranks send.",
    [PARALLELISM_CONTEXT] =
        "Most of it is context-parallel. Make that group smaller, or overlap it "
        "with attention.",
  };
  g_autofree char *waited = profpipe_format_duration (rank->waited, 3);
  Parallelism heaviest = find_heaviest (traffic);
  GString *advice = g_string_new (NULL);

  if (!traffic->is_complete && has_late_call (rank, traffic) && rank->waited < traffic->total / 2) {
    g_autofree char *length = profpipe_format_duration (traffic->longest->duration, 3);

    g_string_printf (advice,
                     "One %s takes %s, far longer than others of its kind, and no captured rank "
                     "comes that late to it. So it likely waits for a rank that was not captured. "
                     "To name that rank, capture it too, or record the collectives' tasks (on "
                     "Ascend, Level1).",
                     kind_get_name (traffic->longest->shape->kind), length);
    return g_string_free (advice, FALSE);
  }
  if (rank->n_calls == 0 && !rank->summarised)
    g_string_append (advice,
                     "The collectives run on the host, and are not matched between ranks. Use the "
                     "device's own library for tensors that lie on it, or send less often.");
  else if (self->explained == 0 && rank->waited > traffic->total / 4 * 3 &&
           heaviest != PARALLELISM_PIPELINE && heaviest != PARALLELISM_EXPERT)
    g_string_append (advice,
                     "The ranks reach the collectives at different times, so sending less gains "
                     "little. Even out their hosts and their input, and record several steps, as "
                     "ranks begin a recording at different moments.");
  else if (traffic->by_kind[KIND_BROADCAST] > traffic->total / 2)
    g_string_append (advice,
                     "Most of it is broadcasts. Send what does not change only once, and the "
                     "rest asynchronously, ahead of its use.");
  else if (heaviest == PARALLELISM_DATA && traffic->by_kind[KIND_ALL_GATHER] > traffic->total / 2)
    g_string_append (advice,
                     "Most of it gathers sharded weights. Prefetch them a layer ahead, gather "
                     "them in a narrower type, or shard within each machine only.");
  else
    g_string_append (advice, cures[heaviest]);
  if (self->explained == 0 && rank->waited > traffic->total / 10)
    g_string_append_printf (advice,
                            " On rank %" G_GINT64_FORMAT ", %s of it is "
                            "waiting for the last rank to arrive, and not transfer.",
                            rank->number, waited);
  if (!traffic->is_complete && self->world_size > self->ranks->len)
    g_string_append (advice, " Some of it may be waiting for the ranks that are missing.");
  return g_string_free (advice, FALSE);
}

void
cluster_find_exposed (const ProfpipeCluster *self, ProfpipeFindings *findings)
{
  Sufferers sufferers = { 0 };

  for (guint i = 0; i < self->ranks->len; i++) {
    const Rank *rank = self->ranks->pdata[i];
    gint64 loss = find_unexplained (self, rank);

    if (loss > 0)
      sufferers_add (&sufferers, (Suffering){ rank, loss, NULL });
  }
  /* The rank that comes last communicates least; what only the others have is their waiting. */
  if (sufferers.count == 0 || (self->explained > 0 && !sufferers_are_all (&sufferers, self, TRUE)))
    return;

  g_autofree char *place = NULL;
  const Suffering *chosen = sufferers_choose (&sufferers, self, TRUE, &place);
  Traffic traffic = sum_traffic (self, chosen->rank);
  g_autofree char *advice = advise (self, chosen->rank, &traffic);
  g_autofree char *title =
      g_strconcat (place, ": ", self->explained > 0 ? "Further communication" : "Communication",
                   " runs with no compute beside it for {time}", NULL);
  g_autoptr (ProfpipeFinding) finding =
      profpipe_finding_new ("exposed-communication", chosen->loss, title, advice);

  profpipe_finding_set_whole (finding, chosen->rank->span);
  sufferers_describe (&sufferers, chosen, finding);
  profpipe_finding_set_text (finding, "parallelism",
                             parallelism_get_name (find_heaviest (&traffic)));
  profpipe_finding_set_integer (finding, "waited_ns", chosen->rank->waited);
  profpipe_findings_add (findings, finding);
}
