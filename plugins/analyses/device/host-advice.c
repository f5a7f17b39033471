/* SPDX-License-Identifier: Apache-2.0 */
/* What to do about a host that keeps its device waiting. Each sentence rests on evidence. */
#include "findings.h"
#include "idle.h"

/* About what a tracer adds to each Python call. */
#define FRAME_COST (2 * MICROSECOND)
#define MANY_OPERATORS 8

static const char *const cures[N_BLOCKING_KINDS] = {
  [HOST_KIND_ALLOCATION] =
      "Allocating and freeing memory blocks the host: keep buffers and reuse them. Leave the "
      "framework's caching allocator on, do not empty its cache in the loop, and leave it enough "
      "free memory.",
  [HOST_KIND_COMPILATION] =
      "Code is compiled while the device waits: keep shapes fixed or pad them, so that what was "
      "compiled is reused, and prefer prebuilt kernels (with torch_npu, jit_compile=False).",
  [HOST_KIND_LOADING] = "Code or streams are set up again and again: make them once, before the "
                        "loop, and keep them.",
  [HOST_KIND_SYNCHRONISATION] =
      "The host keeps waiting for the device and so cannot run ahead: remove explicit "
      "synchronisation, and read results (scalars, prints, copies to the host) less often or "
      "asynchronously.",
  [HOST_KIND_COPY] = "The host blocks in copies and so cannot run ahead: copy asynchronously, from "
                     "and to pinned memory, and keep small tensors on the device.",
  [HOST_KIND_GARBAGE] =
      "Python's garbage collector stops the host: call gc.freeze() after set-up and raise its "
      "thresholds, or turn it off and collect every few hundred steps, on all ranks at once.",
  [HOST_KIND_COLLECTIVE] =
      "The host carries out a collective, or waits in it for other ranks: use the device's own "
      "backend (NCCL, RCCL or HCCL) for it, or run it less often or asynchronously.",
  [HOST_KIND_SLEEP] = "The thread sleeps until a request, a queue, a lock or a timer wakes it: "
                      "look at what feeds it. A server may simply have too little load.",
  [HOST_KIND_SAVING] = "A checkpoint is written while the device waits: save less often, or copy "
                       "the state to the host and write it from another thread.",
  [HOST_KIND_CAPTURE] = "Graphs are recorded again and again: keep shapes and addresses fixed, so "
                        "that one recording can be replayed.",
  [HOST_KIND_REPLAY] = "Launching the graph takes the host longer than the device needs for it: "
                       "fuse its kernels so that it has fewer nodes, or use a larger batch.",
};

G_GNUC_PRINTF (2, 3)
static void
say (GString *advice, const char *format, ...)
{
  va_list arguments;

  if (advice->len > 0)
    g_string_append_c (advice, ' ');
  va_start (arguments, format);
  g_string_append_vprintf (advice, format, arguments);
  va_end (arguments);
}

static void
name_culprit (GString *advice, const char *opening, const Culprit *culprit)
{
  g_autofree char *text = culprit->total > 0 ? culprit_describe (culprit) : NULL;

  if (text != NULL)
    say (advice, "%s %s.", opening, text);
}

/* Counts the device's work that graphs launch, and the rest that compiled code does. */
static void
count_prepared_work (const Analysis *analysis, gsize *replayed, gsize *compiled)
{
  const char *last_name = NULL;
  gboolean is_replay = FALSE;

  if (!HOST_HAS_KIND (analysis->facts, REPLAY) && !HOST_HAS_KIND (analysis->facts, COMPILED))
    return;
  for (gsize i = 0; i < analysis->device->n_work; i++) {
    gint64 time = 0;
    ProfpipeEvent call =
        profpipe_timeline_find_launch (analysis->timeline, analysis->device->work[i], &time);

    if (!profpipe_event_exists (call))
      continue;
    if (profpipe_event_get_name (call) != last_name) {
      last_name = profpipe_event_get_name (call);
      is_replay = host_kind_find (profpipe_event_get_role (call), last_name) == HOST_KIND_REPLAY;
    }
    if (is_replay)
      ++*replayed;
    else
      *compiled += profpipe_intervals_measure (analysis->facts->compiled, time, time + 1) > 0;
  }
}

static const char *
find_cure_for_slow_issue (const Analysis *analysis, const Account *account)
{
  g_autoptr (ProfpipeIntervals) within = profpipe_intervals_combine (
      account->times, PROFPIPE_SET_INTERSECTION, analysis->facts->compiled);
  gsize replayed = 0, compiled = 0, third = analysis->device->n_work / 3;

  count_prepared_work (analysis, &replayed, &compiled);
  if (intervals_total (within) > account->ledger.total / 2)
    return replayed > third
               ? "The code is already compiled and replayed as graphs, and the host is slow "
                 "between them: remove graph breaks, so that fewer and larger graphs remain."
               : "The code is already compiled, but its kernels are launched one by one: replay "
                 "it as a graph (mode=\"reduce-overhead\" in PyTorch), or use a larger batch.";
  if (replayed + compiled > third)
    return replayed > compiled
               ? "Much of the work is already replayed as a graph, and the time is lost in the "
                 "code around it: trim that code, bring it into the graph, or let it run while "
                 "the device works."
               : "Much of the work is already compiled, and the time is lost in the code around "
                 "it: trim that code, or bring it into the compiled part.";
  if (!(analysis->facts->roles & ROLE (OPERATOR)))
    return "The host issues work more slowly than the device runs it: give each launch more work, "
           "fuse kernels, or capture the launches as a graph.";
  return "The host issues work more slowly than the device runs it: compile or capture the step "
         "as a graph, fuse small operators, or use a larger batch.";
}

static gboolean
pauses_for_long (const Account *account)
{
  Cursor times = cursor_new (account->times);
  gint64 in_stalls = 0;

  for (gsize i = 0; i < times.n_bounds; i += 2)
    if (times.bounds[i + 1] - times.bounds[i] >= STALL)
      in_stalls += times.bounds[i + 1] - times.bounds[i];
  return in_stalls > account->ledger.total / 2;
}

/* Stalls within many different operators, of which none stands out, are not those operators' own.
 */
static gboolean
stalls_anywhere (const Account *account)
{
  g_autoptr (GHashTable) operators = g_hash_table_new (NULL, NULL);
  gint64 in_stalls = 0;

  for (guint i = 0; i < account->ledger.entries.length; i++) {
    const Entry *entry = account->ledger.entries.items[i];
    gint64 longest = span_length (entry->longest);

    if (entry->place.kind != HOST_KIND_PLAIN || entry->place.operator_name == NULL ||
        longest < STALL)
      continue;
    g_hash_table_add (operators, (gpointer) entry->place.operator_name);
    in_stalls += entry->total;
    if (entry->total > account->ledger.total / 3)
      return FALSE;
  }
  return g_hash_table_size (operators) >= MANY_OPERATORS && in_stalls > account->ledger.total / 2;
}

/* Where most of the time passed in nothing that was recorded, says how to see it. */
static void
say_what_to_record (GString *advice, const Analysis *analysis, const Account *account)
{
  gint64 unseen = 0;

  for (guint i = 0; i < account->ledger.entries.length; i++) {
    const Entry *entry = account->ledger.entries.items[i];
    const HostPlace *place = &entry->place;

    if (place->kind == HOST_KIND_PLAIN && place->call == NULL && place->operator_name == NULL &&
        place->line == NULL)
      unseen += entry->total;
  }
  if (unseen <= account->ledger.total / 2 || account->passed > unseen / 2 ||
      (analysis->facts->roles & ROLE (FRAME)))
    return;
  if (analysis->facts->roles & ROLE (OPERATOR))
    say (advice, "Most of this time passes between operators; record Python stacks (with_stack) "
                 "to see in what.");
  else
    say (advice, "Most of this time passes between the runtime's calls; record the framework's "
                 "operators, or mark ranges in the program, to see in what.");
}

static gboolean
stacks_inflate (const Account *account)
{
  return account->frames > account->ledger.total / 10 / FRAME_COST ||
         account->stacked > account->ledger.total / 2;
}

/* A host that has time to wait for the device could have spent it on getting ahead. */
static gboolean
blame_waits (GString *advice, const Idle *idle)
{
  gint64 loss = idle->accounts[ACCOUNT_HOST].ledger.total;

  if (idle->waits.total < loss / 2 && idle->synchronisation <= loss / 2)
    return FALSE;

  Culprit wait = ledger_find_culprit (&idle->waits, HOST_KIND_PLAIN);
  say (advice, "%s", cures[HOST_KIND_SYNCHRONISATION]);
  name_culprit (advice, "It waits longest in", &wait);
  return TRUE;
}

static GString *
begin_advice (const Ledger *ledger, const Culprit *culprit)
{
  GString *advice = g_string_new (NULL);

  name_culprit (advice,
                culprit->total > ledger->total / 2 ? "Most of it passes in"
                                                   : "The largest recorded part passes in",
                culprit);
  return advice;
}

char *
advise_on_host (const Analysis *analysis, const Idle *idle, Culprit *culprit)
{
  const Account *account = &idle->accounts[ACCOUNT_HOST];
  const Ledger *ledger = &account->ledger;
  HostKind kind = ledger_find_kind (ledger, 0.5);

  *culprit = ledger_find_culprit (ledger, kind);

  GString *advice = begin_advice (ledger, culprit);
  if (kind != HOST_KIND_PLAIN) {
    say (advice, "%s", cures[kind]);
    return g_string_free (advice, FALSE);
  }

  gboolean waits = blame_waits (advice, idle);
  HostKind lesser = ledger_find_kind (ledger, 0.2);

  if (pauses_for_long (account) && stalls_anywhere (account)) {
    say (advice, "The host stalls for milliseconds within many different operators. Unless these "
                 "run for the first time or on the host, the thread is losing its core: give each "
                 "process cores of its own, and look for a CPU quota or too many threads.");
  } else if (pauses_for_long (account)) {
    say (advice, "The host pauses for long at a time: make that code faster, move it out of the "
                 "step, or let another thread or process do it while the device works.");
    if (culprit->total > ledger->total / 2 && culprit->place.operator_name != NULL &&
        culprit->place.call == NULL)
      say (advice, "If that operator works on tensors of the host, make them on the device.");
  } else if (idle->synchronisation <= ledger->total / 2) {
    say (advice, "%s", find_cure_for_slow_issue (analysis, account));
  }
  if (account->passed > ledger->total / 2)
    say (advice, "It is the framework's launching threads that lag, so also pin them to free cores "
                 "near the device.");
  if (!waits && lesser != HOST_KIND_PLAIN) {
    Culprit call = ledger_find_culprit (ledger, lesser);

    name_culprit (advice, "Some passes in", &call);
    say (advice, "%s", cures[lesser]);
  }
  say_what_to_record (advice, analysis, account);
  if (stacks_inflate (account))
    say (advice, "The profiler's own recording of stacks inflates the host's time: measure again "
                 "without with_stack before you tune.");
  return g_string_free (advice, FALSE);
}

/* Whether most of a loss lies before the middle of the device's work. */
static gboolean
comes_early (const Analysis *analysis, const Account *account)
{
  gint64 middle = profpipe_event_get_start (analysis->device->work[analysis->device->n_work / 2]);

  return analysis->rounds.count <= 2 ||
         profpipe_intervals_measure (account->times, G_MININT64, middle) >
             account->ledger.total / 2;
}

char *
advise_on_warm_up (const Analysis *analysis, const Idle *idle, Culprit *culprit)
{
  const Account *account = &idle->accounts[ACCOUNT_ONCE];
  HostKind kind = ledger_find_kind (&account->ledger, 0.5);

  *culprit = ledger_find_culprit (&account->ledger, kind);
  if (culprit->total == 0)
    *culprit = ledger_find_call (&account->ledger);

  GString *advice = begin_advice (&account->ledger, culprit);
  /* The call that was named may be a speck of the stall. */
  if (culprit->total > 0 && culprit->total < account->ledger.total / 10)
    say_what_to_record (advice, analysis, account);
  if (kind == HOST_KIND_CAPTURE)
    say (advice, "%s", ADVICE_ON_CAPTURE);
  else if (kind == HOST_KIND_COMPILATION)
    say (advice, "%s", ADVICE_ON_COMPILATION);
  else if (comes_early (analysis, account))
    say (advice,
         "This is set-up or first use, and nothing like it comes later. Leave it out of "
         "measurements: warm up before you record%s.",
         profpipe_steps_get_length (analysis->steps) > 1 ? ", or pick later steps with --steps"
                                                         : "");
  else
    say (advice, "It happens only once in this capture. Record for longer to see whether it comes "
                 "back, as logging or a new shape would.");
  return g_string_free (advice, FALSE);
}
