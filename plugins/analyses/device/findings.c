/* SPDX-License-Identifier: Apache-2.0 */
#include "findings.h"

/* The share from which a loss matters in rounds of any length. Doubtful rounds excuse less. */
#define DOMINANT_SHARE 0.7
#define DOUBTFUL_MARGIN 0.3

/* A capture with less work and less time than this has nothing worth curing. */
#define TOY_WORK 10
#define TOY_TIME (5 * MILLISECOND)

#define MAX_NAME_CHARACTERS 80

void
loss_add (Loss *self, gint64 amount, Span place)
{
  if (amount <= 0)
    return;
  self->total = add_capped (self->total, amount);
  self->count++;
  if (amount > self->worst) {
    self->worst = amount;
    self->place = place;
  }
}

Loss
loss_from_intervals (ProfpipeIntervals *intervals)
{
  gsize n_bounds = 0;
  const gint64 *bounds = profpipe_intervals_get_bounds (intervals, &n_bounds);
  Loss loss = { .times = intervals };

  for (gsize i = 0; i < n_bounds; i += 2)
    loss_add (&loss, bounds[i + 1] - bounds[i], (Span){ bounds[i], bounds[i + 1] });
  return loss;
}

gboolean
analysis_is_toy (const Analysis *analysis)
{
  return analysis->device != NULL && analysis->device->n_work < TOY_WORK &&
         analysis_get_whole (analysis) < TOY_TIME;
}

/* It is the steady state that is judged. */
static gboolean
matters (const Analysis *analysis, gint64 loss, double share, gint64 each, gint64 count)
{
  double whole = (double) (analysis_get_whole (analysis) - analysis->unsteady);
  double dominant = analysis->rounds.doubtful ? share + DOUBTFUL_MARGIN : DOMINANT_SHARE;

  if (loss <= 0 || analysis_is_toy (analysis) || (double) loss < share * whole)
    return FALSE;
  return loss / count >= each || (double) loss >= dominant * whole;
}

gboolean
loss_matters (const Analysis *analysis, gint64 loss, double share, gint64 per_round)
{
  return matters (analysis, loss, share, per_round, analysis->rounds.count);
}

gboolean
wait_matters (const Analysis *analysis, gint64 loss, double share, gint64 per_turn)
{
  return matters (analysis, loss, share, per_turn, MAX (analysis->rounds.count - 1, 1));
}

Loss
loss_claim_exposed (Analysis *analysis, ProfpipeIntervals *times, double share,
                    ProfpipeIntervals **claim)
{
  *claim = profpipe_intervals_combine (analysis->exposed, PROFPIPE_SET_INTERSECTION, times);
  Loss loss = loss_from_intervals (*claim);

  if (!loss_matters (analysis, loss.total, share, MILLISECOND / 4))
    return (Loss){ 0 };

  g_autoptr (ProfpipeIntervals) before = analysis->exposed;
  analysis->exposed = profpipe_intervals_combine (before, PROFPIPE_SET_DIFFERENCE, *claim);
  return loss;
}

char *
format_name (const char *name)
{
  glong length = g_utf8_strlen (name, -1);

  if (length <= MAX_NAME_CHARACTERS)
    return g_strdup (name);

  /* A kernel is known by the start of its name, and a source line by the end. */
  g_autofree char *start = g_utf8_substring (name, 0, MAX_NAME_CHARACTERS / 2);
  return g_strconcat (start, "…", g_utf8_offset_to_pointer (name, length - MAX_NAME_CHARACTERS / 2),
                      NULL);
}

ProfpipeFinding *
finding_add (Analysis *analysis, const char *id, const Loss *loss, const char *subject,
             const char *advice)
{
  g_autofree char *title = g_strconcat (subject, loss->total > 0 ? " for {time}" : NULL, NULL);
  g_autoptr (ProfpipeFinding) finding = profpipe_finding_new (id, loss->total, title, advice);

  profpipe_finding_set_whole (finding, analysis_get_whole (analysis));
  if (analysis->device != NULL)
    profpipe_finding_set_device (finding, analysis->device->object);
  if (analysis->device != NULL && analysis->window.start < analysis->device->start)
    profpipe_finding_set_integer (finding, "lead_in_ns",
                                  analysis->device->start - analysis->window.start);
  if (loss->place.start < loss->place.end)
    profpipe_finding_set_place (finding, loss->place.start, loss->place.end);
  if (loss->times != NULL)
    profpipe_finding_claim (finding, loss->times);
  profpipe_findings_add (analysis->findings, finding);
  analysis->n_findings++;
  return finding;
}
