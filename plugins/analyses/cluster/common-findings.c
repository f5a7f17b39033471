/* SPDX-License-Identifier: Apache-2.0 */
/* What the ranks' own findings add up to. */
#include "cluster.h"

#include <string.h>

gint64
finding_get_loss (JsonNode *finding)
{
  return MAX (node_get_integer (finding, "recoverable_ns", 0), 0);
}

JsonNode *
rank_find_finding (const Rank *self, const char *id)
{
  JsonNode *finding = NULL;

  for (guint i = 0; (finding = node_get_element (self->findings, i)) != NULL; i++)
    if (g_str_equal (node_get_text (finding, "id"), id))
      break;
  return finding;
}

/* The job gains only what its least affected rank does. Returns NULL unless every undamaged rank,
 * of two or more, has the finding. */
static const Rank *
find_least_affected (const ProfpipeCluster *self, const char *id, guint *n_ranks)
{
  const Rank *least = NULL;

  *n_ranks = 0;
  for (guint i = 0; i < self->ranks->len; i++) {
    const Rank *rank = self->ranks->pdata[i];
    JsonNode *finding = rank_find_finding (rank, id);

    if (!rank->whole)
      continue;
    if (finding == NULL)
      return NULL;
    if (least == NULL ||
        finding_get_loss (finding) < finding_get_loss (rank_find_finding (least, id)))
      least = rank;
    ++*n_ranks;
  }
  return *n_ranks >= 2 ? least : NULL;
}

static void
add_common (const ProfpipeCluster *self, const char *id, ProfpipeFindings *findings)
{
  guint n_ranks = 0;
  const Rank *least = find_least_affected (self, id, &n_ranks);

  if (least == NULL)
    return;

  JsonNode *own = rank_find_finding (least, id);
  g_autofree char *title = g_strconcat ("On every rank: ", node_get_text (own, "title"), NULL);
  g_autoptr (ProfpipeFinding) finding =
      profpipe_finding_new (id, finding_get_loss (own), title, node_get_text (own, "advice"));
  double whole = (double) finding_get_loss (own) / node_get_real (own, "share", 0);

  if (whole > 0 && whole < (double) PROFPIPE_TIME_LIMIT)
    profpipe_finding_set_whole (finding, (gint64) whole);
  profpipe_findings_add (findings, finding);
  profpipe_finding_set_integer (finding, "ranks", n_ranks);
  profpipe_finding_set_text (finding, "least_affected", least->name);
}

void
cluster_find_common (const ProfpipeCluster *self, gboolean with_communication,
                     ProfpipeFindings *findings)
{
  const Rank *first = NULL;
  JsonNode *finding = NULL;

  for (guint i = self->ranks->len; i-- > 0;)
    if (((Rank *) self->ranks->pdata[i])->whole)
      first = self->ranks->pdata[i];
  for (guint i = 0; first != NULL && (finding = node_get_element (first->findings, i)) != NULL;
       i++) {
    const char *id = node_get_text (finding, "id");

    if (*id == '\0' || strpbrk (id, " \t\r\n") != NULL)
      continue;
    /* These two name a peer, which is another one for each rank. */
    if (g_str_equal (id, "waits-on-rank") || g_str_equal (id, "slow-link"))
      continue;
    if (rank_find_finding (first, id) == finding &&
        (with_communication || !g_str_equal (id, "exposed-communication")))
      add_common (self, id, findings);
  }
}

static gint64
get_awaited (const Rank *rank)
{
  JsonNode *evidence = node_get_member (rank_find_finding (rank, "waits-on-rank"), "evidence");

  return node_get_integer (evidence, "rank", NO_RANK);
}

/* On a ring, a missing rank may only pass the delay on. So it is named only if several ranks wait
 * for it directly, or if no other is missing. */
void
cluster_find_absent_culprit (const ProfpipeCluster *self, ProfpipeFindings *findings)
{
  guint n_ranks = 0, n_waiting = 0;
  const Rank *least = find_least_affected (self, "waits-on-rank", &n_ranks);
  gint64 culprit = NO_RANK;

  for (guint i = 0; least != NULL && i < self->ranks->len; i++) {
    gint64 awaited = get_awaited (self->ranks->pdata[i]);

    if (awaited == NO_RANK || cluster_find_rank (self, awaited) != NULL)
      continue;
    if (culprit != NO_RANK && awaited != culprit)
      return;
    culprit = awaited;
    n_waiting++;
  }
  if (culprit == NO_RANK || (n_waiting < 2 && self->world_size - self->ranks->len > 1))
    return;

  g_autofree char *subject =
      g_strdup_printf ("The captured ranks wait on the uncaptured rank %" G_GINT64_FORMAT, culprit);
  ProfpipeFinding *finding = cluster_add_finding (
      findings, "waits-on-rank", finding_get_loss (rank_find_finding (least, "waits-on-rank")),
      least->all.duration, subject,
      "None of the captured ranks is the cause. Add that rank's capture to learn whether its "
      "compute, host or input is slow. The number is the one that it has in the collective's "
      "group.");
  profpipe_finding_set_integer (finding, "rank", culprit);
  profpipe_finding_set_integer (finding, "waiting_ranks", n_waiting);
}
