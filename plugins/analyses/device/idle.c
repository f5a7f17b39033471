/* SPDX-License-Identifier: Apache-2.0 */
/* Why the device is idle: a cause for every moment, and what the host was running in it. */
#include "findings.h"
#include "idle-sweep.h"

/* How long an idle device may take to start what it is given. */
#define LATENCY (100 * MICROSECOND)
/* After a synchronisation the queue is empty, and even a quick host needs a while to fill it. */
#define REFILL (200 * MICROSECOND)
/* The shortest gap that may be a wait for a batch, where no fetches are recorded. */
#define UNSEEN_FETCH (500 * MICROSECOND)
/* A benchmark reads its timers and starts the next repetition in less. */
#define BENCHMARK_PAUSE (10 * MILLISECOND)

static void
account_add (Account *self, Span span)
{
  if (span.start != self->open.end) {
    profpipe_intervals_add (self->times, self->open.start, self->open.end);
    self->open.start = span.start;
  }
  self->open.end = span.end;
}

static void
note_place (Sweep *self, Verdict *verdict, const HostPlace *place, Span span)
{
  HostPlace brief = { .operator_name = place->operator_name, .line = place->line };

  if (brief.operator_name == NULL && (brief.line == NULL || place->kind != HOST_KIND_PLAIN))
    brief.call = place->call;
  if (brief.operator_name == NULL && brief.line == NULL && brief.call == NULL)
    return;

  const Entry *entry = ledger_charge (&self->places, &brief, span, verdict->gap);
  if (verdict->place == NULL || entry->in_gap > verdict->place->in_gap)
    verdict->place = entry;
}

/* The garbage collector stops every thread. A collective on another thread holds this one up only
 * if it does nothing else, and goes on once that has ended. */
static void
look_at_other_threads (Sweep *self, HostMoment *moment, gint64 time, gint64 end)
{
  const HostFacts *facts = self->analysis->facts;
  HostPlace *place = &moment->place;
  gint64 collective_end = G_MAXINT64;
  gboolean in_collective = cursor_holds (&self->collectives, time, &collective_end);

  moment->until = MIN (moment->until, collective_end);
  if (cursor_holds (&self->garbage, time, &moment->until)) {
    place->kind = HOST_KIND_GARBAGE;
    place->call = profpipe_event_get_name (facts->longest_garbage);
  } else if (cursor_holds (&self->capturing, time, &moment->until)) {
    place->call = place->kind == HOST_KIND_CAPTURE ? place->call : NULL;
    place->kind = HOST_KIND_CAPTURE;
  } else if (in_collective && collective_end <= end &&
             (!moment->busy || place->kind == HOST_KIND_SLEEP)) {
    place->kind = HOST_KIND_COLLECTIVE;
    place->call = profpipe_event_get_name (facts->longest_collective);
  }
}

static gboolean
happens_once (Sweep *self, const Gap *gap, HostMoment *moment, gint64 time)
{
  gboolean compiling = cursor_holds (&self->compiling, time, &moment->until);

  switch (moment->place.kind) {
  case HOST_KIND_CAPTURE:
    return !self->capture_recurs;
  case HOST_KIND_GARBAGE:
  case HOST_KIND_COLLECTIVE:
  case HOST_KIND_SAVING:
    return FALSE;
  case HOST_KIND_LOADING:
    return gap->once || gap->first_run;
  default:
    return compiling ? !self->compilation_recurs : gap->once;
  }
}

static gboolean
is_benchmarks_pause (const Sweep *self, const Gap *gap)
{
  gint64 skew = self->idle.gaps.skew;

  return self->analysis->rounds.doubtful && gap_get_early (gap) < BENCHMARK_PAUSE &&
         profpipe_intervals_measure (self->analysis->facts->bare_waits, gap->span.start + skew,
                                     gap->split + skew) > 0;
}

/* With no fetches on record, a pause is put down to input if the loader is known to be dry. */
static gboolean
hides_fetch (const Sweep *self, const Gap *gap)
{
  return self->analysis->loader_is_dry && self->fetches.n_bounds == 0 &&
         span_length (gap->span) >= UNSEEN_FETCH;
}

/* Had the host not sat in a wait while the device ran, it would have been that far ahead. */
static void
note_wait (Sweep *self, const Gap *gap, const HostMoment *moment, gint64 time)
{
  gint64 blocked = profpipe_intervals_measure (self->analysis->facts->waits, self->ran_since, time);

  if (blocked > 0 &&
      (moment->place.kind == HOST_KIND_SYNCHRONISATION || moment->place.kind == HOST_KIND_COPY))
    ledger_charge (&self->idle.waits, &moment->place, (Span){ time - blocked, time }, gap);
}

/* Shares the time before the launch among all that ran in it. */
static void
share_early_part (Sweep *self, Verdict *verdict)
{
  const Analysis *analysis = self->analysis;
  const Gap *gap = verdict->gap;
  gint64 skew = self->idle.gaps.skew, start = gap->span.start + skew, end = gap->split + skew;
  gboolean is_timing = is_benchmarks_pause (self, gap), unseen = hides_fetch (self, gap);

  host_follow (analysis->host, analysis->device->work[gap->next],
               gap->next > 0 ? analysis->device->work[gap->next - 1] : (ProfpipeEvent){ 0 });
  for (gint64 time = start; time < end;) {
    HostMoment moment = host_look (analysis->host, time);

    if (time == start)
      note_wait (self, gap, &moment, time);
    look_at_other_threads (self, &moment, time, end);

    gboolean fetching = cursor_holds (&self->fetches, time, &moment.until) && !moment.busy;
    gboolean refilling = cursor_holds (&self->refills, time, &moment.until) || is_timing;
    gboolean once = happens_once (self, gap, &moment, time);
    Cause cause = moment.passed        ? HOST
                  : fetching || unseen ? INPUT
                  : refilling          ? SYNCHRONISATION
                                       : HOST;
    Span span = { time - skew, MIN (moment.until, end) - skew };

    time = span.end + skew;
    /* To sleep until a worker delivers is what a fetch does. */
    if (cause == INPUT && moment.place.kind == HOST_KIND_SLEEP) {
      moment.place.kind = HOST_KIND_PLAIN;
      moment.place.call = NULL;
    }
    verdict->parts[cause] += span_length (span);
    note_place (self, verdict, &moment.place, span);

    /* A loader's workers deliver in bursts, so only its very first batch is late just once. */
    once &= cause != INPUT || gap->next == 0;
    if (is_timing && !once) {
      self->idle.timing += span_length (span);
      continue;
    }

    Account *account = &self->idle.accounts[once             ? ACCOUNT_ONCE
                                            : cause == INPUT ? ACCOUNT_INPUT
                                                             : ACCOUNT_HOST];
    account_add (account, span);
    ledger_charge (&account->ledger, &moment.place, span, gap);
    account->frames += moment.new_frames;
    account->stacked += moment.stacked ? span_length (span) : 0;
    account->passed += moment.passed ? span_length (span) : 0;
    self->idle.synchronisation += cause == SYNCHRONISATION && !once ? span_length (span) : 0;
  }
  self->ran_since = end;
}

/* Of a gap without a launch, only the part within a fetch has a known cause. */
static void
share_unlaunched (Sweep *self, Verdict *verdict)
{
  const Gap *gap = verdict->gap;
  gint64 skew = self->idle.gaps.skew;

  for (Span span = { .end = gap->span.start }; span.end < gap->span.end;) {
    gint64 until = gap->span.end + skew;
    gboolean fetching =
        cursor_holds (&self->fetches, span.end + skew, &until) || hides_fetch (self, gap);

    span = (Span){ span.end, until - skew };
    verdict->parts[fetching ? INPUT : UNKNOWN] += span_length (span);
    account_add (&self->idle.accounts[fetching ? ACCOUNT_INPUT : ACCOUNT_UNKNOWN], span);
  }
}

static void
share_late_part (Sweep *self, Verdict *verdict)
{
  const Gap *gap = verdict->gap;
  Span span = { gap->split, gap->span.end };
  gint64 length = span_length (span);

  if (gap_get_early (gap) > 0 && length < LATENCY) {
    verdict->parts[BETWEEN_KERNELS] = length;
    self->idle.latency += length;
  } else if (length < KERNEL_GAP) {
    verdict->parts[BETWEEN_KERNELS] = length;
    account_add (&self->idle.accounts[ACCOUNT_KERNEL_GAPS], span);
  } else if (gap->launched) {
    verdict->parts[OTHER] = length;
    account_add (&self->idle.accounts[ACCOUNT_HELD], span);
  } else {
    share_unlaunched (self, verdict);
  }
}

static void
keep_if_long (Sweep *self, const Verdict *verdict)
{
  guint place = self->n_longest;
  gint64 length = span_length (verdict->gap->span);

  for (; place > 0 && span_length (self->longest[place - 1].gap->span) < length; place--)
    if (place < N_GAPS)
      self->longest[place] = self->longest[place - 1];
  if (place < N_GAPS)
    self->longest[place] = *verdict;
  self->n_longest = MIN (self->n_longest + 1, N_GAPS);
}

static void
add_gap (Sweep *self, const Gap *gap)
{
  Verdict verdict = { .gap = gap };

  if (gap_get_early (gap) > 0)
    share_early_part (self, &verdict);
  if (gap->doubtful)
    verdict.parts[UNKNOWN] = span_length (gap->span);
  else
    share_late_part (self, &verdict);
  for (Cause cause = 0; cause < N_CAUSES; cause++)
    self->causes[cause] += verdict.parts[cause];
  keep_if_long (self, &verdict);
}

/* Before the first recorded work the device may still be running some from before the capture, so
 * that time is no loss as a rule. It counts if the host stalls there for longer than the device
 * loses otherwise, without waiting for the device. The analysed time then begins with the step. */
static void
add_lead_in (Sweep *self)
{
  Analysis *analysis = self->analysis;
  const Device *device = analysis->device;
  const Gap *gap = self->idle.gaps.all;
  gint64 length = gap_get_early (gap), span = analysis_get_whole (analysis);
  gint64 others = MAX (span - intervals_total (device->busy), intervals_total (device->exposed));

  /* The host's time for one round is no stall if it passes beside the device's in later ones. */
  gint64 least =
      analysis->rounds.count > 1 ? MAX (span / analysis->rounds.count * 2, span / 10) : span / 10;

  if (length < STALL || length <= others || length < least ||
      profpipe_intervals_measure (analysis->facts->waits, gap->span.start + self->idle.gaps.skew,
                                  gap->split + self->idle.gaps.skew) > length / 2)
    return;
  analysis->window.start = gap->span.start;
  share_early_part (self, &(Verdict){ .gap = gap });
}

static ProfpipeIntervals *
find_refills (const HostFacts *facts)
{
  ProfpipeIntervals *refills = profpipe_intervals_new ();
  Cursor waits = cursor_new (facts->waits);

  for (gsize i = 0; i < waits.n_bounds; i += 2)
    profpipe_intervals_add (refills, waits.bounds[i], waits.bounds[i + 1] + REFILL);
  return refills;
}

void
analyse_idle (Analysis *self)
{
  if (!analysis_needs_device (self, "idle")) {
    Loss fetches = loss_from_intervals (self->facts->fetches);

    judge_input (self, &fetches, NULL);
    describe_lone_host (self);
    return;
  }

  const HostFacts *facts = self->facts;
  g_autoptr (ProfpipeIntervals) refills = find_refills (facts);
  Sweep sweep = {
    .analysis = self,
    .idle.gaps = gaps_find (self),
    .fetches = cursor_new (facts->fetches),
    .refills = cursor_new (refills),
    .garbage = cursor_new (facts->garbage),
    .collectives = cursor_new (facts->collectives),
    .capturing = cursor_new (facts->capturing),
    .compiling = cursor_new (facts->compiling),
    .capture_recurs = warm_up_recurs (self, facts->capturing),
    .compilation_recurs = warm_up_recurs (self, facts->compiling),
    .ran_since = self->device->start,
  };
  Idle *idle = &sweep.idle;

  ledger_init (&sweep.places);
  ledger_init (&idle->waits);
  for (Account *account = idle->accounts; account < idle->accounts + N_ACCOUNTS; account++) {
    account->times = profpipe_intervals_new ();
    ledger_init (&account->ledger);
  }

  warm_up_mark (self, &idle->gaps);
  add_lead_in (&sweep);
  for (gsize i = 1; i < idle->gaps.length; i++)
    add_gap (&sweep, &idle->gaps.all[i]);
  for (Account *account = idle->accounts; account < idle->accounts + N_ACCOUNTS; account++)
    profpipe_intervals_add (account->times, account->open.start, account->open.end);
  if (self->is_described)
    sweep_describe (&sweep, member_add_object (self->members, "idle"));
  if (self->is_busiest)
    sweep_offer_stacks (&sweep);
  judge_idle (self, idle);

  for (Account *account = idle->accounts; account < idle->accounts + N_ACCOUNTS; account++) {
    g_object_unref (account->times);
    ledger_clear (&account->ledger);
  }
  ledger_clear (&idle->waits);
  ledger_clear (&sweep.places);
  gaps_clear (&idle->gaps);
}
