/* SPDX-License-Identifier: Apache-2.0 */
/* The findings on idle time. */
#include "findings.h"
#include "idle.h"

/* What the turn from one step to the next may cost in a healthy run. */
#define TURNAROUND (1500 * MICROSECOND)
/* More gaps than this in a round are not its turn alone. */
#define MANY_GAPS 20
#define WARM_UP_SHARE 0.05
#define RECORDS_GRAPH "The host records a graph for most of the time"

static void
judge_warm_up (Analysis *analysis, const Idle *idle)
{
  Loss loss = loss_from_intervals (idle->accounts[ACCOUNT_ONCE].times);
  Culprit culprit = { 0 };

  if (loss.total >= STALL &&
      (double) loss.total >= WARM_UP_SHARE * (double) analysis_get_whole (analysis)) {
    g_autofree char *advice = advise_on_warm_up (analysis, idle, &culprit);

    culprit_set_evidence (&culprit,
                          finding_add (analysis, "warm-up", &loss,
                                       "A stall that does not recur idles the device", advice));
  } else if (intervals_total (analysis->facts->capturing) > analysis_get_whole (analysis)) {
    /* With no work after it, the capture of a graph leaves no gap. */
    finding_add (analysis, "warm-up", &(Loss){ 0 }, RECORDS_GRAPH, ADVICE_ON_CAPTURE);
  }
  analysis->unsteady = loss.total + idle->timing;
  analysis->steady_from =
      loss.total > analysis_get_whole (analysis) / 2 ? loss.place.end : G_MININT64;
}

static gint64
count_stalls (ProfpipeIntervals *times)
{
  Cursor all = cursor_new (times);
  gint64 count = 0;

  for (gsize i = 0; i < all.n_bounds; i += 2)
    count += all.bounds[i + 1] - all.bounds[i] >= STALL;
  return count;
}

/* The shorter the rounds, the more of them a loss must take, since every turn costs a little. */
static gboolean
host_matters (const Analysis *analysis, const Idle *idle, const Loss *loss)
{
  const Rounds *rounds = &analysis->rounds;
  /* A host that ran ahead would hide the latency of its launches too. */
  gint64 total = loss->total + MIN (idle->latency, loss->total);
  gboolean always_stalls = count_stalls (loss->times) >= MAX (rounds->count - 1, 1) &&
                           !(rounds->guessed && rounds->count == 1);
  gboolean serves =
      rounds->marked && profpipe_steps_get_batch (analysis->steps, 0, NULL, NULL) != NULL;
  gboolean lags_throughout = loss->count / rounds->count >= MANY_GAPS;
  /* In a loop of a few kernels the rounds say nothing, but a host that is ahead is seldom late. */
  gboolean lags_in_loop = rounds->doubtful && loss->count >= MANY_GAPS &&
                          loss->count >= (gint64) analysis->device->n_work / 4;
  /* However short the steps, a healthy turn delays only their first kernels. */
  gboolean lags_mostly =
      loss->count >= MANY_GAPS / 2 && loss->count > (gint64) analysis->device->n_work / 2;

  return wait_matters (analysis, total, 0.03, TURNAROUND) ||
         wait_matters (analysis, total, 0.15, TURNAROUND / 2) ||
         (always_stalls && wait_matters (analysis, total, 0.001, 0)) ||
         (serves && wait_matters (analysis, total, 0.1, 0)) ||
         (lags_throughout && wait_matters (analysis, total, 0.25, 0)) ||
         (lags_mostly && wait_matters (analysis, total, 0.4, 0)) ||
         (lags_in_loop && wait_matters (analysis, loss->total, 0.15, 0));
}

static void
judge_host (Analysis *analysis, const Idle *idle)
{
  const Account *account = &idle->accounts[ACCOUNT_HOST];
  Loss loss = loss_from_intervals (account->times);
  Culprit culprit = { 0 };

  if (!host_matters (analysis, idle, &loss))
    return;

  g_autofree char *advice = advise_on_host (analysis, idle, &culprit);
  ProfpipeFinding *finding =
      finding_add (analysis, "host-bound", &loss, "The device waits on the host", advice);
  /* Only a call that fills most of the wait is the finding's own. */
  if (culprit.total <= loss.total / 2)
    profpipe_finding_set_text (finding, "largest_call", g_steal_pointer (&culprit.place.call));
  culprit_set_evidence (&culprit, finding);
  profpipe_finding_set_integer (finding, "gaps", loss.count);
  profpipe_finding_set_integer (finding, "synchronisation_ns", idle->synchronisation);
  profpipe_finding_set_integer (finding, "launch_latency_ns", idle->latency);
  if (account->frames > 0)
    profpipe_finding_set_integer (finding, "recorded_frames", account->frames);
}

static char *
advise_on_kernel_gaps (const Analysis *analysis, const Idle *idle, const Loss *loss)
{
  return g_strconcat ("The kernels are so short that starting them takes much of the time: fuse "
                      "neighbouring operators, or use a larger batch.",
                      HOST_HAS_KIND (analysis->facts, REPLAY)
                          ? NULL
                          : " Replaying them as a graph also shortens the pauses.",
                      NULL);
}

static const Gap *
find_gap (const Idle *idle, gint64 time)
{
  const Gap *gap = idle->gaps.all;

  while (gap->span.end <= time)
    gap++;
  return gap;
}

/* The part of a loss that lies before the work of graphs. */
static gint64
measure_before_replays (const Analysis *analysis, const Idle *idle, const Loss *loss)
{
  gint64 total = 0;

  for (const Gap *gap = idle->gaps.all + 1; gap < idle->gaps.all + idle->gaps.length; gap++) {
    gint64 part = profpipe_intervals_measure (loss->times, gap->span.start, gap->span.end),
           time = 0;

    if (part == 0)
      continue;

    ProfpipeEvent call = profpipe_timeline_find_launch (analysis->timeline,
                                                        analysis->device->work[gap->next], &time);
    if (profpipe_event_exists (call) &&
        host_kind_find (profpipe_event_get_role (call), profpipe_event_get_name (call)) ==
            HOST_KIND_REPLAY)
      total += part;
  }
  return total;
}

static char *
advise_on_held_work (const Analysis *analysis, const Idle *idle, const Loss *loss)
{
  const Gap *gap = find_gap (idle, loss->place.start);
  g_autofree char *name = format_name (profpipe_event_get_name (analysis->device->work[gap->next]));
  g_autofree char *time = profpipe_format_duration (loss->worst, 3);
  g_autoptr (ProfpipeIntervals) waits = profpipe_intervals_new ();

  for (ProfpipeEvent wait = { 0 };
       device_next (analysis->device, analysis->timeline, ROLE (WAIT), &wait);)
    if (profpipe_event_get_device (wait) >= 0)
      profpipe_intervals_add (waits, profpipe_event_get_start (wait),
                              profpipe_event_get_end (wait));
  return g_strdup_printf (
      "The host is not the cause: %s had been launched, yet nothing ran for %s before it. %s", name,
      time,
      profpipe_intervals_measure (waits, loss->place.start, loss->place.end) > loss->worst / 2
          ? "A stream was waiting then: look at the event or the other stream that it waits for."
      : measure_before_replays (analysis, idle, loss) > loss->total / 2
          ? "Most of it lies before work that a graph replays. Profilers can miss a graph's "
            "kernels, so the device may have been busy: record once without graphs to tell."
          : "Work that the capture lacks may have run then, if it was cut or sampled or another "
            "process shares the device; or an event of another stream held it back. Record "
            "whole steps, on a device that nothing else uses.");
}

/* Where unexplained gaps lie is all that the device alone can tell of them. */
static const char *
locate_unknown (const Analysis *analysis, const Idle *idle, const Loss *loss)
{
  gint64 before_first_runs = 0, between_steps = 0;

  for (gsize i = 1; i < idle->gaps.length; i++) {
    const Gap *gap = &idle->gaps.all[i];
    gint64 part = profpipe_intervals_measure (loss->times, gap->span.start, gap->span.end);

    if (part == 0)
      continue;
    if (gap->first_run && part >= STALL)
      before_first_runs += part;
    if (profpipe_steps_find (analysis->steps, gap->span.start - 1) !=
        profpipe_steps_find (analysis->steps, gap->span.end))
      between_steps += part;
  }
  if (between_steps > loss->total / 2 && !analysis->rounds.doubtful)
    return "Most of it lies between steps, where a program fetches input and reads results. ";
  if (before_first_runs > loss->total / 2)
    return "Most of it lies before the first run of a kernel, as warm-up does. ";
  return "";
}

static char *
advise_on_unknown (const Analysis *analysis, const Idle *idle, const Loss *loss)
{
  const char *next = "The capture has no launches for the kernels that end these gaps. Record the "
                     "runtime's calls as well, so that host, input and synchronisation can be "
                     "told apart.";

  if ((analysis->facts->roles & ROLE (RUNTIME)) && !(analysis->facts->roles & ROLE (OPERATOR)))
    next = "No recorded call launches the kernels that end these gaps. Record the framework's "
           "operators and its data loader as well, to see what the host does in them.";
  else if (analysis->facts->roles & ROLE (RUNTIME))
    next = "The host was recorded, but not the launches of the kernels that end these gaps: they "
           "came before the recording began, or were cut from it. Record several whole steps, and "
           "judge the later ones.";
  return g_strconcat (locate_unknown (analysis, idle, loss), next, NULL);
}

static void
judge_account (Analysis *analysis, const Idle *idle, AccountId account, const char *id,
               const char *subject, char *(*advise) (const Analysis *, const Idle *, const Loss *) )
{
  Loss loss = loss_from_intervals (idle->accounts[account].times);

  if (!loss_matters (analysis, loss.total, 0.1, TURNAROUND))
    return;

  g_autofree char *advice = advise (analysis, idle, &loss);
  ProfpipeFinding *finding = finding_add (analysis, id, &loss, subject, advice);
  const Gap *gap = find_gap (idle, loss.place.start);
  profpipe_finding_set_integer (finding, "gaps", loss.count);
  profpipe_finding_set_text (finding, "next_kernel",
                             profpipe_event_get_name (analysis->device->work[gap->next]));
}

/* Any of the pauses may have been filled by work that was taken out. */
static void
judge_thinned (Analysis *analysis, const Idle *idle)
{
  g_autoptr (ProfpipeIntervals) pauses = profpipe_intervals_new ();

  for (const Gap *gap = idle->gaps.all + 1; gap < idle->gaps.all + idle->gaps.length; gap++)
    profpipe_intervals_add (pauses, gap->span.start, gap->span.end);

  Loss loss = loss_from_intervals (pauses);
  if (loss_matters (analysis, loss.total, 0.1, 0))
    profpipe_finding_set_integer (
        finding_add (analysis, "device-idle", &loss, "The trace was thinned, and shows no work",
                     "Most events were taken out after the recording, so the device may have been "
                     "busy then, and communication may have overlapped compute. Analyse the whole "
                     "trace; to make one smaller, record fewer steps."),
        "gaps", loss.count);
}

/* Says why much idle time got no finding. */
static void
excuse_idle (Analysis *analysis, const Idle *idle, gboolean has_findings)
{
  gint64 whole = analysis_get_whole (analysis);
  gint64 lost = whole - intervals_total (analysis->device->busy);
  g_autofree char *each = profpipe_format_duration (lost / analysis->rounds.count, 3);
  g_autofree char *timing = profpipe_format_duration (idle->timing, 3);
  g_autofree char *reason = NULL;

  if (idle->timing > whole / 10)
    reason = g_strdup_printf ("a loop of a few kernels is taken for a benchmark, so the %s of "
                              "pauses after its own synchronisation are no loss",
                              timing);
  else if (has_findings || lost <= whole / 5)
    return;
  else if (analysis_is_toy (analysis))
    reason = g_strdup ("the capture has too little work to judge its idle time; record several "
                       "whole steps");
  else
    reason = g_strdup_printf ("the device idles for only %s in each round of the program's loop, "
                              "and no one cause takes more than a healthy round loses; give each "
                              "round more work to make that count less",
                              each);
  analysis_skip (analysis, "host-bound", reason);
}

void
judge_idle (Analysis *analysis, const Idle *idle)
{
  Loss input = loss_from_intervals (idle->accounts[ACCOUNT_INPUT].times);
  guint n_before = analysis->n_findings;

  if (profpipe_timeline_get_attribute (analysis->timeline, "thinned") != NULL) {
    judge_thinned (analysis, idle);
    return;
  }
  judge_warm_up (analysis, idle);
  judge_host (analysis, idle);
  judge_input (analysis, &input, &idle->accounts[ACCOUNT_INPUT].ledger);
  judge_account (analysis, idle, ACCOUNT_KERNEL_GAPS, "short-kernels",
                 "The device pauses between kernels", advise_on_kernel_gaps);
  judge_account (analysis, idle, ACCOUNT_HELD, "device-stalls",
                 "Work that was already launched is held up", advise_on_held_work);
  judge_account (analysis, idle, ACCOUNT_UNKNOWN, "device-idle",
                 "The device is idle with no recorded cause", advise_on_unknown);
  excuse_idle (analysis, idle, analysis->n_findings > n_before);
}

/* A compiler traces the model without running it, and a graph's capture runs no kernel either. */
static gboolean
judge_preparation (Analysis *analysis)
{
  const HostFacts *facts = analysis->facts;
  gint64 half = analysis_get_whole (analysis) / 2;

  if (intervals_total (facts->capturing) > half)
    finding_add (analysis, "warm-up", &(Loss){ 0 }, RECORDS_GRAPH, ADVICE_ON_CAPTURE);
  else if (intervals_total (facts->compiling) > half &&
           !warm_up_recurs (analysis, facts->compiling))
    finding_add (analysis, "warm-up", &(Loss){ 0 }, "The host compiles for most of the time",
                 ADVICE_ON_COMPILATION);
  else
    return FALSE;
  return TRUE;
}

void
describe_lone_host (Analysis *analysis)
{
  g_autoptr (ProfpipeTally) operators = profpipe_tally_new ();

  if (judge_preparation (analysis))
    return;
  for (ProfpipeEvent event = { 0 };
       device_next (NULL, analysis->timeline, ROLE (OPERATOR), &event);)
    profpipe_tally_add_interned (operators, profpipe_event_get_name (event), NULL,
                                 profpipe_event_get_duration (event));
  if (profpipe_tally_get_length (operators) == 0)
    return;

  const char *longest = NULL;
  g_autofree char *time =
      profpipe_format_duration (profpipe_tally_get (operators, 0, &longest, NULL, NULL), 3);
  g_autofree char *name = format_name (longest);
  g_autofree char *reason = g_strdup_printf (
      "only the host was recorded, where %s takes most time (%s); %s", name, time,
      profpipe_context_has_health (analysis->context, PROFPIPE_HEALTH_NO_KERNEL)
          ? "it launches kernels, so check that the profiler may trace the device"
          : "if a device should do that work, put the model on it and record its activity too");
  analysis_skip (analysis, "host-bound", reason);
}
