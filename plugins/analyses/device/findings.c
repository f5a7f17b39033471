/* SPDX-License-Identifier: Apache-2.0 */
#include "findings.h"

/* The share from which a loss matters in rounds of any length. Doubtful rounds excuse less. */
#define DOMINANT_SHARE 0.7
#define DOUBTFUL_MARGIN 0.3

#define MAX_NAME_CHARACTERS 80

void
loss_add (Loss *self, gint64 amount, Span place)
{
  if (amount > 0)
    loss_merge (self, &(Loss){ amount, 1, amount, place, NULL });
}

void
loss_merge (Loss *self, const Loss *other)
{
  self->total = add_capped (self->total, other->total);
  self->count += other->count;
  if (other->worst > self->worst) {
    self->worst = other->worst;
    self->place = other->place;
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

/* Time before a lone step's first kernel lies outside the window, and can be longer than it. */
static gint64
get_whole (const Analysis *analysis, const Loss *loss)
{
  gint64 start =
      loss->worst > 0 ? MIN (analysis->window.start, loss->place.start) : analysis->window.start;

  return MAX (analysis->window.end - start, loss->total);
}

static gboolean
matters (const Analysis *analysis, gint64 loss, double share, gint64 each, gint64 count)
{
  double whole = (double) (analysis->window.end - analysis->window.start);
  double dominant = analysis->rounds.doubtful ? share + DOUBTFUL_MARGIN : DOMINANT_SHARE;

  if (loss <= 0 || (double) loss < share * whole)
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

  profpipe_finding_set_whole (finding, get_whole (analysis, loss));
  if (analysis->device != NULL)
    profpipe_finding_set_device (finding, analysis->device->object);
  if (loss->place.start < loss->place.end)
    profpipe_finding_set_place (finding, loss->place.start, loss->place.end);
  if (loss->times != NULL)
    profpipe_finding_claim (finding, loss->times);
  profpipe_findings_add (analysis->findings, finding);
  return finding;
}

gint64
findings_get_greatest (const Analysis *analysis)
{
  GPtrArray *list = profpipe_findings_list (analysis->findings);
  gint64 greatest = 0;

  for (guint i = 0; i < list->len; i++)
    if (profpipe_finding_get_device (list->pdata[i]) == analysis->device->object)
      greatest = MAX (greatest, profpipe_finding_get_recoverable (list->pdata[i]));
  return greatest;
}
