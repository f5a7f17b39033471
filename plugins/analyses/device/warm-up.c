/* SPDX-License-Identifier: Apache-2.0 */
/* Tells the stalls that happen once from those of the steady state. A stall happens once only if
 * the capture shows it: the loop goes on without its like, or a kernel's first launch blocks. */
#include "gaps.h"

/* How many times longer than any of the steady state a stall must be. */
#define STANDS_OUT 4
/* The same for an operator's first call, as its later ones may have other shapes. */
#define DWARFS 20

/* Returns how many of the device's works ran before under the same name. */
static gsize
mark_first_runs (const Device *device, Gaps *gaps)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  Gap *gap = gaps->all, *end = gaps->all + gaps->length;

  for (gsize i = 0; i < device->n_work; i++) {
    gboolean is_new = g_hash_table_add (seen, (gpointer) profpipe_event_get_name (device->work[i]));

    /* Collectives can have a name a call. */
    if (gap < end && gap->next == i)
      (gap++)->first_run =
          is_new && profpipe_event_get_role (device->work[i]) != PROFPIPE_ROLE_COMMUNICATION;
  }
  return device->n_work - g_hash_table_size (seen);
}

/* A prefill is no warm-up for the decoding steps that follow it. */
static gboolean
steps_are_alike (ProfpipeSteps *steps)
{
  for (guint32 i = 1; i < profpipe_steps_get_length (steps); i++)
    if (profpipe_steps_get_batch (steps, i, NULL, NULL) !=
        profpipe_steps_get_batch (steps, 0, NULL, NULL))
      return FALSE;
  return TRUE;
}

static gint64
get_step_start (const Analysis *analysis, guint32 position)
{
  gint64 start = 0;

  profpipe_steps_get (analysis->steps, position, NULL, NULL, &start, NULL);
  return start;
}

/* Without marked steps the turn between two rounds may lie near the middle, and must be late. */
static gboolean
is_early (const Analysis *analysis, const Gap *gap)
{
  if (analysis->rounds.marked)
    return gap->span.end < get_step_start (analysis, analysis->rounds.count / 2);
  return gap->first_run || gap->next < analysis->device->n_work * 2 / 5;
}

static void
mark_early_stalls (const Analysis *analysis, Gaps *gaps)
{
  gint64 usual = 0;

  for (const Gap *gap = gaps->all; gap < gaps->all + gaps->length; gap++)
    if (!is_early (analysis, gap))
      usual = MAX (usual, gap_get_early (gap));

  gboolean found = FALSE;
  for (Gap *gap = gaps->all; gap < gaps->all + gaps->length; gap++)
    if (gap_get_early (gap) >= STALL && gap_get_early (gap) / STANDS_OUT > usual &&
        is_early (analysis, gap))
      found = gap->once = TRUE;

  /* The run is then known to be cold, so its shorter stalls before first runs are first use too. */
  for (Gap *gap = gaps->all; found && gap < gaps->all + gaps->length; gap++)
    gap->once |= gap->first_run && gap_get_early (gap) >= STALL && is_early (analysis, gap) &&
                 gap_get_early (gap) > usual;
}

static gint64
measure_beside_fetches (const Analysis *analysis, const Gaps *gaps, const Gap *gap)
{
  return gap_get_early (gap) - profpipe_intervals_measure (analysis->facts->fetches,
                                                           gap->span.start + gaps->skew,
                                                           gap->split + gaps->skew);
}

/* Long waits for a loader must not hide a start that is slow for another reason. */
static void
mark_stalls_beside_input (const Analysis *analysis, Gaps *gaps)
{
  gint64 usual = 0;

  for (const Gap *gap = gaps->all; gap < gaps->all + gaps->length; gap++)
    if (gap_get_early (gap) > usual && !is_early (analysis, gap))
      usual = MAX (usual, measure_beside_fetches (analysis, gaps, gap));
  for (Gap *gap = gaps->all + 1; gap < gaps->all + gaps->length; gap++)
    gap->once |= gap->first_run && gap_get_early (gap) >= STALL && is_early (analysis, gap) &&
                 measure_beside_fetches (analysis, gaps, gap) >= MAX (STALL, STANDS_OUT * usual);
}

static void
mark_lone_stall (Gaps *gaps)
{
  Gap *longest = gaps->all;
  gint64 second = 0;

  for (Gap *gap = gaps->all + 1; gap < gaps->all + gaps->length; gap++) {
    if (gap->once)
      continue;
    if (longest->once || gap_get_early (gap) > gap_get_early (longest)) {
      second = longest->once ? 0 : gap_get_early (longest);
      longest = gap;
    } else {
      second = MAX (second, gap_get_early (gap));
    }
  }
  longest->once |=
      gap_get_early (longest) >= STALL && gap_get_early (longest) / STANDS_OUT > second;
}

/* A first step can also be slow by many short gaps, one for each kernel that it loads. */
static void
mark_first_step (const Analysis *analysis, Gaps *gaps)
{
  profpipe_autostorage gint64 *losses = profpipe_storage_new (gint64, analysis->rounds.count);
  gint64 second = get_step_start (analysis, 1), usual = 0;

  for (const Gap *gap = gaps->all + 1; gap < gaps->all + gaps->length; gap++) {
    guint32 step =
        gap->span.end < second ? 0 : profpipe_steps_find (analysis->steps, gap->span.end);

    if (step == PROFPIPE_NONE || gap->once)
      continue;
    losses[step] += gap_get_early (gap);
    if (step > 0)
      usual = MAX (usual, losses[step]);
  }
  if ((losses[0] - STALL) / STANDS_OUT <= usual)
    return;
  for (Gap *gap = gaps->all + 1; gap < gaps->all + gaps->length && gap->span.end < second; gap++)
    gap->once = TRUE;
}

/* Runtimes load a kernel's code within its first launch. */
static gboolean
first_launch_blocks (const Gap *gap)
{
  gint64 in_call = gap->split - MAX (gap->call.start, gap->span.start);

  return gap->first_run && gap->call_loads && in_call >= STALL && in_call > gap_get_early (gap) / 2;
}

static void
mark_first_launches (Gaps *gaps)
{
  gint64 usual = 0;

  for (const Gap *gap = gaps->all; gap < gaps->all + gaps->length; gap++)
    if (!gap->first_run && gap_get_early (gap) > 0)
      usual = MAX (usual, gap->split - MAX (gap->call.start, gap->span.start));
  for (Gap *gap = gaps->all; gap < gaps->all + gaps->length; gap++)
    gap->once |= first_launch_blocks (gap) && gap_get_early (gap) / STANDS_OUT > usual;
}

/* The calls of one operator. */
typedef struct {
  Span first;
  gint64 longest_later;
  guint count;
} Calls;

/* The first calls of operators, where they are stalls and dwarf two or more later ones. */
static ProfpipeIntervals *
find_cold_calls (const Analysis *analysis)
{
  g_autoptr (GHashTable) operators = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  ProfpipeIntervals *cold = profpipe_intervals_new ();
  GHashTableIter iterator;
  Calls *calls = NULL;

  for (ProfpipeEvent event = { 0 };
       device_next (NULL, analysis->timeline, ROLE (OPERATOR), &event);) {
    Span span = { profpipe_event_get_start (event), profpipe_event_get_end (event) };
    gpointer name = (gpointer) profpipe_event_get_name (event);

    if ((calls = g_hash_table_lookup (operators, name)) == NULL)
      g_hash_table_insert (operators, name, calls = g_new0 (Calls, 1));
    gboolean is_first = calls->count++ == 0 || span.start < calls->first.start;
    calls->longest_later = MAX (calls->longest_later, span_length (is_first ? calls->first : span));
    calls->first = is_first ? span : calls->first;
  }
  g_hash_table_iter_init (&iterator, operators);
  while (g_hash_table_iter_next (&iterator, NULL, (gpointer *) &calls))
    if (calls->count > 2 && span_length (calls->first) >= STALL &&
        span_length (calls->first) / DWARFS > calls->longest_later)
      profpipe_intervals_add (cold, calls->first.start, calls->first.end);
  return cold;
}

/* An operator sets up its library in its first call, before it launches. That shows within one
 * step too. */
static void
mark_first_calls (const Analysis *analysis, Gaps *gaps)
{
  g_autoptr (ProfpipeIntervals) cold = find_cold_calls (analysis);

  for (Gap *gap = gaps->all; gap < gaps->all + gaps->length; gap++) {
    ProfpipeEvent work = analysis->device->work[gap->next];
    gint64 start = gap->span.start + gaps->skew, early = gap_get_early (gap), issued = 0;

    gap->once |= gap->first_run && early >= STALL &&
                 profpipe_event_get_role (work) == PROFPIPE_ROLE_COMPUTE &&
                 profpipe_event_exists (profpipe_timeline_follow (
                     analysis->timeline, PROFPIPE_LINK_OPERATOR, work, &issued)) &&
                 profpipe_intervals_measure (cold, issued, issued + 1) > 0 &&
                 profpipe_intervals_measure (cold, start, start + early) > early / 2;
  }
}

void
warm_up_mark (const Analysis *analysis, Gaps *gaps)
{
  const Rounds *rounds = &analysis->rounds;
  gint64 longest = 0;

  for (const Gap *gap = gaps->all; gap < gaps->all + gaps->length; gap++)
    longest = MAX (longest, gap->launched ? gap_get_early (gap) : span_length (gap->span));

  gboolean loops = rounds->marked && rounds->count > 1 && steps_are_alike (analysis->steps);
  if (longest >= STALL) {
    gsize n_repeats = mark_first_runs (analysis->device, gaps);

    loops |= !rounds->marked && n_repeats >= MAX (analysis->device->n_work / 3, 1);
    mark_first_launches (gaps);
    if (loops)
      mark_early_stalls (analysis, gaps);
    else
      mark_first_calls (analysis, gaps);
    if (loops && intervals_total (analysis->facts->fetches) > 0)
      mark_stalls_beside_input (analysis, gaps);
    if (loops && rounds->count > 2)
      mark_lone_stall (gaps);
  }
  if (loops && rounds->marked)
    mark_first_step (analysis, gaps);
}

gboolean
warm_up_recurs (const Analysis *analysis, ProfpipeIntervals *times)
{
  guint32 n_steps = profpipe_steps_get_length (analysis->steps), n_late = 0;

  for (guint32 i = MAX (n_steps / 2, 1); analysis->rounds.marked && i < n_steps; i++) {
    gint64 start = 0, end = 0;

    profpipe_steps_get (analysis->steps, i, &start, &end, NULL, NULL);
    n_late += profpipe_intervals_measure (times, start, end) > 0;
  }
  return n_late > 1;
}
