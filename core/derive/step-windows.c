/* SPDX-License-Identifier: Apache-2.0 */
/* Other windows for the same steps. */
#include "model/links-private.h"
#include "model/segment-private.h"
#include "model/steps-private.h"

/* The tasks that a step issued first and last. */
typedef struct {
  gint64 first_issue, first_start;
  gint64 last_issue, last_end;
} Work;

static void
note_task (Work *work, gint64 issue, gint64 start, gint64 end)
{
  if (issue < work->first_issue || (issue == work->first_issue && start < work->first_start)) {
    work->first_issue = issue;
    work->first_start = start;
  }
  if (issue > work->last_issue || (issue == work->last_issue && end > work->last_end)) {
    work->last_issue = issue;
    work->last_end = end;
  }
}

ProfpipeSteps *
profpipe_steps_new_for_work (ProfpipeSteps *marked, ProfpipeLinks *issued)
{
  g_return_val_if_fail (PROFPIPE_IS_STEPS (marked) && PROFPIPE_IS_LINKS (issued), NULL);

  guint32 n_steps = profpipe_steps_get_length (marked);
  ProfpipeSteps *steps = profpipe_steps_new_like (marked);
  profpipe_autostorage Work *works = profpipe_storage_new (Work, n_steps);
  gint64 start = 0, end = 0;

  for (guint32 i = 0; i < n_steps; i++) {
    profpipe_steps_get (marked, i, &start, &end, NULL, NULL);
    works[i] = (Work){ G_MAXINT64, start, G_MININT64, end };
  }
  for (gsize i = 0; i < issued->length; i++) {
    const ProfpipeLink *link = &issued->items[i];
    ProfpipeEvent task = { &issued->to->columns, link->target };
    guint32 step = profpipe_steps_find_on_host (marked, link->time);

    if (step < n_steps && !profpipe_is_unstamped (profpipe_event_get_start (task),
                                                  profpipe_event_get_duration (task)))
      note_task (&works[step], link->time, profpipe_event_get_start (task),
                 profpipe_event_get_end (task));
  }
  for (guint32 i = 0; i < n_steps; i++) {
    const ProfpipeStep *step = profpipe_steps_at (marked, i);
    profpipe_steps_append (steps, step, works[i].first_start,
                           MAX (step->host_end, works[i].last_end));
  }
  return steps;
}

ProfpipeSteps *
profpipe_steps_mend (ProfpipeSteps *given, gint64 first_work)
{
  ProfpipeSteps *steps = profpipe_steps_new_like (given);

  for (guint32 i = 0; i < profpipe_steps_get_length (given); i++) {
    const ProfpipeStep *step = profpipe_steps_at (given, i);
    gboolean is_early = step->start < MIN (first_work, step->host_start);

    profpipe_steps_append (steps, step, is_early ? step->host_start : step->start, step->end);
  }
  return steps;
}

/* A window that opens at the first kernel hides the time spent preparing. A serving step's does
 * so only if the device was not free before. */
ProfpipeSteps *
profpipe_steps_widen (ProfpipeSteps *given)
{
  ProfpipeSteps *steps = profpipe_steps_new_like (given);
  gint64 previous_end = G_MININT64;

  for (guint32 i = 0; i < profpipe_steps_get_length (given); i++) {
    const ProfpipeStep *step = profpipe_steps_at (given, i);
    gint64 opening = step->phase != NULL ? step->start : MIN (step->start, step->host_start);
    gint64 start = MAX (opening, previous_end);

    previous_end = MAX (MAX (step->end, step->host_end), start);
    profpipe_steps_append (steps, step, start, previous_end);
  }
  return steps;
}
