/* SPDX-License-Identifier: Apache-2.0 */
/* The `slow-rank` finding. A rank that waits, be it for the culprit or for one that waits in turn,
 * spends the time in communication. Only the culprit spends it on work of its own. */
#include "cluster.h"

#include <math.h>

#define MAX_FINDINGS 8

/* Of the compared time. */
#define LEAST_SHARE 0.05
/* Kernels this much slower than the peers' are told even if the host's slack hides most of it. */
#define LEAST_SLOWDOWN 0.2
#define LEAST_SLOWDOWN_SHARE 0.01
/* A delay must be this many times the usual deviation of a rank, given enough ranks to know it. */
#define NOISE_FACTOR 6
#define LEAST_FOR_NOISE 5

typedef struct {
  Rank *rank;
  gint64 delay;
  Metric reason;
} Suspect;

static const struct {
  const char *name, *subject, *advice;
} reasons[] = {
  [METRIC_COMPUTE] = { "compute", "computes longer than its peers",
                       "Compare its kernel_stats.csv with another rank's. If the same kernels are "
                       "slower, check its device's clock, temperature and errors, and whether "
                       "another process uses it. If it has more work, balance the batches or the "
                       "partition." },
  [METRIC_HOST] = { "host", "has a slower host than its peers",
                    "Its device idles for want of launches, and the others wait for it. "
                    "Look for logging, checkpoints or garbage collection on this rank "
                    "alone, other processes on its cores, and its NUMA binding." },
  [METRIC_INPUT] = { "input", "waits longer for its input than its peers",
                     "Its device idles while it fetches a batch. Check its path to the storage, "
                     "its loader's workers, and whether its shard holds costlier samples." },
};

ProfpipeFinding *
cluster_add_finding (ProfpipeFindings *findings, const char *id, gint64 loss, gint64 whole,
                     const char *subject, const char *advice)
{
  g_autofree char *title = g_strconcat (subject, ", which costs the job {time}", NULL);
  g_autoptr (ProfpipeFinding) finding = profpipe_finding_new (id, MAX (loss, 0), title, advice);

  profpipe_finding_set_whole (finding, MAX (whole, 1));
  profpipe_findings_add (findings, finding);
  return finding;
}

/* The median size of the ranks' excess, as a share of their time. */
static double
find_noise (const ProfpipeCluster *self, Metric metric)
{
  g_autoptr (GArray) shares = g_array_new (FALSE, FALSE, sizeof (gint64));

  for (guint i = 0; i < self->ranks->len; i++) {
    const Rank *rank = self->ranks->pdata[i];

    if (rank->compared > 0 && rank->whole) {
      gint64 share =
          (gint64) (1e6 * MIN (fabs ((double) rank->excess[metric] / (double) rank->compared), 1));

      g_array_append_val (shares, share);
    }
  }
  g_array_sort (shares, compare_integers);
  if (shares->len < LEAST_FOR_NOISE)
    return 0;

  gint64 millionths = g_array_index (shares, gint64, (shares->len - 1) / 2);
  return (double) millionths / 1e6;
}

static gboolean
stands_out (const Rank *rank, gint64 amount, double least_share, double noise)
{
  return (double) amount >= MAX (least_share, NOISE_FACTOR * noise) * (double) rank->compared;
}

static Metric
find_reason (const Rank *rank, gint64 delay)
{
  JsonNode *starved = rank_find_finding (rank, "input-bound");
  Metric reason = METRIC_COMPUTE;

  for (Metric metric = METRIC_HOST; metric <= METRIC_INPUT; metric++)
    if (rank->excess[metric] > rank->excess[reason])
      reason = metric;
  /* A capture may show a dry loader without recording the fetches. */
  if (reason == METRIC_HOST && rank->all.metrics[METRIC_INPUT] == 0 && starved != NULL &&
      finding_get_loss (starved) > delay / 2)
    return METRIC_INPUT;
  return reason;
}

/* The others may go on with their own work while a collective waits, which hides part of a delay
 * from the comparison of own times. The collectives still show how late the rank comes, but in a
 * pipeline every stage is late for another. */
static gint64
find_lateness (const Rank *rank)
{
  gint64 idle = rank->all.metrics[METRIC_HOST] + rank->all.metrics[METRIC_INPUT];

  return rank->stage == NO_STAGE ? MIN (rank->caused, idle) : 0;
}

static Suspect
judge (const ProfpipeCluster *self, Rank *rank, const double *noise, gboolean communicates)
{
  gint64 compute = rank->excess[METRIC_COMPUTE], spared = -rank->excess[METRIC_WAITING];
  gint64 delay = rank->excess[METRIC_OWN];
  Suspect none = { 0 };

  /* A capture's ends are arbitrary, so without steps only the others' waiting proves a delay. */
  if (!self->by_steps)
    delay = MIN (delay, communicates ? spared : compute);

  /* What a capture has lost or never recorded looks like an idle device, but never like compute. */
  gboolean idle_is_sure = rank->whole && (rank->all.collectives > 0 || !communicates);
  Metric reason = find_reason (rank, delay);
  if (stands_out (rank, delay, LEAST_SHARE, noise[METRIC_OWN]) &&
      (idle_is_sure || reason == METRIC_COMPUTE))
    return (Suspect){ rank,
                      reason != METRIC_COMPUTE ? MAX (delay, find_lateness (rank))
                      : idle_is_sure           ? delay
                                               : MIN (delay, compute),
                      reason };
  if ((double) compute < LEAST_SLOWDOWN * (double) rank->usual_compute ||
      !stands_out (rank, compute, LEAST_SLOWDOWN_SHARE, noise[METRIC_COMPUTE]))
    return none;
  delay = MIN (MAX (delay, spared), compute);
  return delay > 0 ? (Suspect){ rank, delay, METRIC_COMPUTE } : none;
}

static int
compare_suspects (gconstpointer a, gconstpointer b)
{
  return COMPARE (((const Suspect *) b)->delay, ((const Suspect *) a)->delay);
}

static GArray *
list_suspects (const ProfpipeCluster *self)
{
  GArray *suspects = g_array_new (FALSE, FALSE, sizeof (Suspect));
  double noise[N_METRICS];
  gboolean communicates = FALSE;

  for (Metric metric = 0; metric < N_METRICS; metric++)
    noise[metric] = find_noise (self, metric);
  for (guint i = 0; i < self->ranks->len; i++)
    communicates |= ((Rank *) self->ranks->pdata[i])->all.collectives > 0;
  for (guint i = 0; i < self->ranks->len; i++) {
    Rank *rank = self->ranks->pdata[i];
    Suspect suspect = rank->compared > 0 ? judge (self, rank, noise, communicates) : (Suspect){ 0 };

    if (suspect.rank != NULL)
      g_array_append_val (suspects, suspect);
  }
  g_array_sort (suspects, compare_suspects);
  return suspects;
}

static ProfpipeFinding *
blame (ProfpipeFindings *findings, const Rank *rank, gint64 loss, gint64 whole, const char *reason,
       const char *predicate, const char *advice)
{
  gboolean is_idle = g_str_equal (reason, "host") || g_str_equal (reason, "input");
  g_autofree char *who = rank->source != NULL
                             ? g_strdup ("This rank")
                             : g_strdup_printf ("Rank %" G_GINT64_FORMAT, rank->number);
  g_autofree char *title = g_strdup_printf (
      "%s %s, %s {time}", who, predicate,
      is_idle && rank->caused > 0 ? "and keeps them waiting for" : "which costs the job");
  g_autoptr (ProfpipeFinding) finding =
      profpipe_finding_new ("slow-rank", MAX (loss, 0), title, advice);

  profpipe_finding_set_whole (finding, MAX (whole, 1));
  profpipe_findings_add (findings, finding);
  profpipe_finding_set_device (finding, rank->source);
  profpipe_finding_set_integer (finding, "rank", rank->number);
  profpipe_finding_set_text (finding, "reason", reason);
  profpipe_finding_set_text (finding, "capture", rank->name);
  return finding;
}

static void
blame_link (ProfpipeFindings *findings, const SlowLink *slow)
{
  ProfpipeFinding *finding = blame (
      findings, slow->rank, slow->loss, slow->rank->all.duration, "link", "has a slow link",
      "Check the cable, the port and its error counters at both ends of this link, and whether "
      "other traffic shares it.");

  profpipe_finding_set_integer (finding, "src", slow->link->source);
  if (slow->link->destination != NO_RANK)
    profpipe_finding_set_integer (finding, "dst", slow->link->destination);
  profpipe_finding_set_text (finding, "transport", slow->link->transport);
  profpipe_finding_set_real (finding, "gigabytes_per_second", link_get_speed (slow->link));
  profpipe_finding_set_real (finding, "usual_gigabytes_per_second", slow->usual_speed);
}

static char *
advise (const Rank *rank, Metric reason)
{
  JsonNode *own = rank_find_finding (rank, reason == METRIC_INPUT ? "input-bound" : "host-bound");

  if (rank->summarised)
    return g_strdup ("Only its summaries were kept, and they do not tell why. Keep its timeline in "
                     "the next capture, and that of one of its peers.");
  if (!rank->has_device && reason == METRIC_HOST)
    return g_strdup ("It comes late to the host's collectives. Compare its operators with another "
                     "rank's, and look for other processes on its cores and at its NUMA binding.");
  if (reason == METRIC_COMPUTE || own == NULL)
    return g_strdup (reasons[reason].advice);
  return g_strconcat (reasons[reason].advice,
                      " Its own analysis says: ", node_get_text (own, "advice"), NULL);
}

/* The job waits once for several slow ranks, so they share the longest delay among them. */
void
cluster_find_slow_ranks (ProfpipeCluster *self, const SlowLink *link, ProfpipeFindings *findings)
{
  g_autoptr (GArray) list = list_suspects (self);
  const Suspect *suspects = (const Suspect *) list->data;
  guint count = MIN (list->len, MAX_FINDINGS);
  double sum = 0;

  for (guint i = 0; i < count; i++)
    sum += (double) suspects[i].delay;
  for (guint i = 0; i < count; i++) {
    Rank *rank = suspects[i].rank;
    Metric reason = suspects[i].reason;
    gint64 part = (gint64) ((double) suspects[0].delay * ((double) suspects[i].delay / sum));
    g_autofree char *advice = advise (rank, reason);
    ProfpipeFinding *finding =
        blame (findings, rank, part, rank->compared, reasons[reason].name,
               rank->summarised && reason != METRIC_COMPUTE ? "idles longer than its peers"
                                                            : reasons[reason].subject,
               advice);

    if (reason != METRIC_COMPUTE) {
      rank->blamed = suspects[i].delay;
      cluster_claim_idle (self, rank, finding);
    }
    if (rank->n_last > 0)
      profpipe_finding_set_integer (finding, "came_last", rank->n_last);
    if (rank->stage != NO_STAGE)
      profpipe_finding_set_integer (finding, "stage", rank->stage);
    for (Metric metric = METRIC_COMPUTE; metric <= METRIC_INPUT; metric++) {
      g_autofree char *key = g_strdup_printf ("extra_%s_ns", reasons[metric].name);

      if (rank->excess[metric] > rank->compared / 200)
        profpipe_finding_set_integer (finding, key, rank->excess[metric]);
    }
    profpipe_finding_set_integer (finding, "peers_extra_wait_ns",
                                  MAX (-rank->excess[METRIC_WAITING], 0));
    if (self->by_steps)
      profpipe_finding_set_integer (finding, "worst_step", rank->worst_step);
    if (list->len > 1)
      profpipe_finding_set_integer (finding, "slow_ranks", list->len);
  }
  for (guint i = count; i < list->len; i++)
    suspects[i].rank->blamed = suspects[i].reason != METRIC_COMPUTE ? suspects[i].delay : 0;
  if (count > 0) {
    self->culprit = suspects[0].delay > self->explained ? suspects[0].rank : self->culprit;
    self->explained += suspects[0].delay;
  }
  if (link->rank != NULL) {
    blame_link (findings, link);
    self->explained += link->loss;
    self->has_slow_link = TRUE;
  }
}
