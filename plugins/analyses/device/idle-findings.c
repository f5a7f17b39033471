/* SPDX-License-Identifier: Apache-2.0 */
/* The findings on idle time, and their advice. */
#include "findings.h"
#include "idle.h"

/* What the turn from one step to the next may cost in a healthy run. */
#define TURNAROUND (1500 * MICROSECOND)

static char *
advise_on_host (const IdleLosses *self, const Loss *loss, const IdlePlace *place)
{
  GString *advice = g_string_new (NULL);

  if (place != NULL) {
    g_autofree char *name = format_name (place->name);
    g_autofree char *line = format_name (place->line);
    g_autofree char *time = profpipe_format_duration (place->total, 3);

    g_string_printf (advice, "Look first at %s%s%s (%s). ", name,
                     *name != '\0' && *line != '\0' ? " in " : "", line, time);
  }
  if (self->causes[SYNCHRONISATION].total > self->causes[HOST].total)
    g_string_append (advice, "The host keeps waiting for the device and so cannot run ahead: "
                             "remove explicit synchronisation, and read results (scalars, prints, "
                             "copies to the host) less often or asynchronously.");
  else if (self->causes[HOST].worst >= STALL && loss->total / loss->count >= STALL / 2)
    g_string_append (advice, "The host pauses for long at a time: move logging, checkpoints, "
                             "compilation and garbage collection out of the step, or let the host "
                             "prepare the next step while this one runs.");
  else
    g_string_append (advice, "The host issues work more slowly than the device runs it: compile "
                             "or capture the step as a graph, fuse small operators, use a larger "
                             "batch, and pin the process to cores near the device.");
  return g_string_free (advice, FALSE);
}

static void
judge_host (Analysis *analysis, const IdleLosses *self)
{
  Loss loss = self->causes[HOST];
  gboolean has_place = profpipe_tally_get_length (self->host_places) > 0;
  IdlePlace first = has_place ? idle_get_place (self->host_places, 0) : (IdlePlace){ 0 };
  const IdlePlace *place = has_place ? &first : NULL;
  gboolean always_stalls = self->n_stalls >= MAX (analysis->rounds.count - 1, 1) &&
                           !(analysis->rounds.guessed && analysis->rounds.count == 1);

  loss_merge (&loss, &self->causes[SYNCHRONISATION]);
  if (!wait_matters (analysis, loss.total, always_stalls ? 0.001 : 0.03,
                     always_stalls ? 0 : TURNAROUND))
    return;

  g_autofree char *advice = advise_on_host (self, &loss, place);
  ProfpipeFinding *finding =
      finding_add (analysis, "host-bound", &loss, "The device waits on the host", advice);
  profpipe_finding_set_integer (finding, "synchronisation_ns", self->causes[SYNCHRONISATION].total);
  if (place != NULL) {
    profpipe_finding_set_text (finding, "operator", place->name);
    profpipe_finding_set_text (finding, "source", place->line);
  }
}

static void
judge_cause (Analysis *analysis, const IdleLosses *self, Cause cause, const char *id,
             const char *subject, const char *advice)
{
  const Loss *loss = &self->causes[cause];

  if (loss_matters (analysis, loss->total, 0.1, TURNAROUND))
    profpipe_finding_set_integer (finding_add (analysis, id, loss, subject, advice), "gaps",
                                  loss->count);
}

void
judge_idle (Analysis *analysis, const IdleLosses *losses)
{
  judge_host (analysis, losses);
  judge_cause (analysis, losses, BETWEEN_KERNELS, "short-kernels",
               "The device pauses between kernels",
               "The kernels are so short that starting them takes much of the time: fuse "
               "neighbouring operators, or use a larger batch.");
  judge_cause (analysis, losses, OTHER, "device-stalls",
               "Work that was already launched is held up",
               "Look at the waits on the device's streams before the longest gaps: an event or "
               "another stream holds the work back, or another process shares the device.");
  judge_cause (
      analysis, losses, UNKNOWN, "device-idle", "The device is idle with no recorded cause",
      "The capture has no launches for the kernels that end these gaps. Record the "
      "runtime's calls as well, so that host, input and synchronisation can be told apart.");
}
