/* SPDX-License-Identifier: Apache-2.0 */
/* In a merged capture, a delay shows as the culprit's idle time and the others' communication. The
 * comparison claims both, so that the devices' own findings keep only the rest. */
#include "collectives.h"

#define LEAST_SHARE 0.02

/* When a rank waits for others, moved by `shift`. In a pipeline that is all its exchanges. */
static void
add_waits (const ProfpipeCluster *self, const Rank *rank, gint64 shift, ProfpipeIntervals *times)
{
  for (gsize i = 0; i < rank->n_calls; i++) {
    const Call *call = &rank->calls[i];
    gint64 start = add_capped (call->start, shift);
    gint64 transfer = kind_is_exchange (call->shape->kind) ? 0 : call_get_transfer (self, call);

    profpipe_intervals_add (times, start, add_capped (start, call->duration - transfer));
  }
}

/* Returns what is still wanted. */
static gint64
take (ProfpipeIntervals *from, gint64 wanted, ProfpipeIntervals *into)
{
  gsize n_bounds = 0;
  const gint64 *bounds = profpipe_intervals_get_bounds (from, &n_bounds);

  for (gsize i = 0; i < n_bounds && wanted > 0; i += 2) {
    gint64 length = MIN (bounds[i + 1] - bounds[i], wanted);

    profpipe_intervals_add (into, bounds[i], bounds[i] + length);
    wanted -= length;
  }
  return wanted;
}

void
cluster_claim_idle (const ProfpipeCluster *self, const Rank *rank, ProfpipeFinding *finding)
{
  if (rank->source == NULL)
    return;

  g_autoptr (ProfpipeIntervals) span = profpipe_intervals_new ();
  g_autoptr (ProfpipeIntervals) awaited = profpipe_intervals_new ();
  g_autoptr (ProfpipeIntervals) claim = profpipe_intervals_new ();
  profpipe_intervals_add (span, rank->start, rank->start + rank->span);
  for (guint i = 0; i < rank->steps->len; i++) {
    const Round *step = &g_array_index (rank->steps, Round, i);

    profpipe_intervals_add (span, step->start, step->start + step->duration);
  }
  for (guint i = 0; i < self->ranks->len; i++) {
    const Rank *other = self->ranks->pdata[i];

    if (other != rank)
      add_waits (self, other, other->offset - rank->offset, awaited);
  }

  g_autoptr (ProfpipeIntervals) idle = profpipe_intervals_combine (
      span, PROFPIPE_SET_DIFFERENCE,
      profpipe_device_get_intervals (rank->source, PROFPIPE_ACTIVITY_BUSY));
  g_autoptr (ProfpipeIntervals) during =
      profpipe_intervals_combine (idle, PROFPIPE_SET_INTERSECTION, awaited);
  g_autoptr (ProfpipeIntervals) before =
      profpipe_intervals_combine (idle, PROFPIPE_SET_DIFFERENCE, awaited);
  if (take (before, take (during, profpipe_finding_get_recoverable (finding), claim), claim) == 0)
    profpipe_finding_claim (finding, claim);
}

static void
claim_waits (const ProfpipeCluster *self, const Rank *rank, gint64 most, ProfpipeFindings *findings)
{
  g_autoptr (ProfpipeIntervals) waits = profpipe_intervals_new ();

  add_waits (self, rank, 0, waits);

  g_autoptr (ProfpipeIntervals) claim = profpipe_intervals_combine (
      waits, PROFPIPE_SET_INTERSECTION,
      profpipe_device_get_intervals (rank->source, PROFPIPE_ACTIVITY_EXPOSED));
  gint64 loss = MIN (profpipe_intervals_measure (claim, G_MININT64, G_MAXINT64), most);
  if (loss == 0 || (double) loss < LEAST_SHARE * (double) rank->span)
    return;

  g_autofree char *title =
      profpipe_device_get_rank (self->culprit->source) >= 0
          ? g_strdup_printf ("Collectives wait on rank %" G_GINT64_FORMAT " for {time}",
                             self->culprit->number)
          : g_strdup_printf ("Collectives wait on %s for {time}", self->culprit->name);
  g_autoptr (ProfpipeFinding) finding =
      profpipe_finding_new ("waits-on-rank", loss, title,
                            "This device is not the cause. It gains with that rank's cure.");
  profpipe_finding_set_device (finding, rank->source);
  profpipe_finding_claim (finding, claim);
  profpipe_finding_set_integer (finding, "rank", self->culprit->number);
  profpipe_findings_add (findings, finding);
}

/* No wait is ranked above its cause. */
void
cluster_claim_waits (const ProfpipeCluster *self, ProfpipeFindings *findings)
{
  GPtrArray *causes = profpipe_findings_list (findings);
  gint64 most = 0;

  for (guint i = 0; i < causes->len; i++)
    most = MAX (most, profpipe_finding_get_recoverable (causes->pdata[i]));
  for (guint i = 0; i < self->ranks->len && self->culprit != NULL; i++)
    if (self->ranks->pdata[i] != self->culprit)
      claim_waits (self, self->ranks->pdata[i], most, findings);
}
