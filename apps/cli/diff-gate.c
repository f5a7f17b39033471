/* SPDX-License-Identifier: Apache-2.0 */
/* The verdict. A step or a span can be held against another only if it holds the same work, so
 * where the counts of calls differ, the old counts are also priced at the new times per call. */
#include "diff.h"

#include <math.h>

/* Counts that differ by no more than this share are the same; a capture's ends cut off a few. */
#define COUNT_SLACK 0.1
/* The share of a run's time that stands for most of its work, and for all of it. */
#define MOST 0.5
#define NEARLY_ALL 0.9

/* The work of the two runs, without collectives, whose time is that of other ranks too. */
typedef struct {
  GPtrArray *changes;
  double calls[2], time[2];
  double matched[2]; /* the time of what both have */
} Work;

static void
work_clear (Work *self)
{
  g_clear_pointer (&self->changes, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Work, work_clear)

gboolean
diff_is_past_percentage (const Diff *self, gint64 old, gint64 new)
{
  return self->limit.percentage >= 0 &&
         (__int128) (new - old) * 100 * DIFF_PERCENT > (__int128) old * self->limit.percentage;
}

gboolean
diff_regresses (const Diff *self, gint64 old, gint64 new)
{
  return diff_is_past_percentage (self, old, new) && new - old > self->limit.time;
}

static Work
gather_work (const GArray *changes)
{
  Work work = { .changes = g_ptr_array_new () };

  for (guint i = 0; changes != NULL && i < changes->len; i++) {
    DiffChange *change = &g_array_index (changes, DiffChange, i);

    if (diff_is_collective (change->labels[0]))
      continue;
    if (diff_change_is_matched (change))
      g_ptr_array_add (work.changes, change);
    for (int side = 0; side < 2; side++) {
      work.calls[side] += change->rates[side];
      work.time[side] += (double) change->time[side];
      work.matched[side] += diff_change_is_matched (change) ? (double) change->time[side] : 0;
    }
  }
  return work;
}

/* Operators outlast a change of kernel, and keep shapes apart. */
static Work
choose_work (const Diff *self)
{
  Work work = gather_work (self->changes[DIFF_OPERATORS]);

  if (work.matched[0] > MOST * work.time[0])
    return work;
  work_clear (&work);
  return gather_work (self->changes[DIFF_KERNELS]);
}

static gboolean
are_near (double first, double second)
{
  return fabs (first - second) <= COUNT_SLACK * MIN (first, second);
}

/* The time, on one side, of what the new run calls `scale` times as often. */
static double
sum_scaled (const Work *work, double scale, int side)
{
  double time = 0;

  for (guint i = 0; i < work->changes->len; i++) {
    const DiffChange *change = work->changes->pdata[i];

    time += are_near (change->rates[0] * scale, change->rates[1]) ? (double) change->time[side] : 0;
  }
  return time;
}

/* Whether one run is the other's loop with more or fewer rounds. */
static gboolean
is_repetition (const Work *work, double *scale)
{
  const DiffChange *costliest = NULL;

  for (guint i = 0; i < work->changes->len; i++) {
    const DiffChange *change = work->changes->pdata[i];

    if (costliest == NULL || change->time[0] > costliest->time[0])
      costliest = change;
  }
  if (costliest == NULL)
    return FALSE;
  *scale = costliest->rates[1] / costliest->rates[0];
  return !are_near (*scale, 1) && sum_scaled (work, *scale, 0) >= NEARLY_ALL * work->time[0] &&
         sum_scaled (work, *scale, 1) >= NEARLY_ALL * work->time[1];
}

static gint64
to_time (double time)
{
  return (gint64) CLAMP (time, 0, 2.0 * PROFPIPE_TIME_LIMIT);
}

/* What has the same count on both sides is in the step or span already. */
static void
reprice (Diff *self, const Work *work)
{
  double old = self->by_step ? (double) self->parts[0][DIFF_WHOLE] : work->time[0];
  double loss = 0, most = 0;

  for (guint i = 0; i < work->changes->len; i++) {
    const DiffChange *change = work->changes->pdata[i];
    double own = (double) (change->per_call[1] - change->per_call[0]) * change->rates[0];

    if (!self->by_call && are_near (change->rates[0], change->rates[1]))
      continue;
    self->has_repriced = TRUE;
    loss += own;
    if (own > most) {
      most = own;
      self->dearest = change;
    }
  }
  self->repriced[0] = to_time (old);
  self->repriced[1] = to_time (old + loss);
  if (self->limit.percentage < 0 && loss <= COUNT_SLACK * old)
    self->dearest = NULL;
}

/* Kernels that were all replaced are taken for the same work if they are as many. */
static gboolean
is_alike (const Work *work)
{
  return work->matched[0] > MOST * work->time[0] ? sum_scaled (work, 1, 0) > MOST * work->time[0]
                                                 : are_near (work->calls[0], work->calls[1]);
}

void
diff_judge (Diff *self)
{
  g_auto (Work) work = choose_work (self);
  double scale = 1;

  self->by_call = !self->by_step && is_repetition (&work, &scale);
  /* A server's kernels are means over batches of many sizes, and its steps are matched by size. */
  if (self->phase == NULL)
    reprice (self, &work);

  gboolean is_unlike = !self->by_step && !self->by_call && !is_alike (&work);
  if (self->by_call) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];

    diff_note (self,
               "%s makes the same calls %s times as often, so the time per call decides, and idle "
               "time and communication do not",
               self->runs[scale > 1]->name,
               g_ascii_formatd (digits, sizeof digits, "%.4g", MAX (scale, 1 / scale)));
  } else if (is_unlike) {
    diff_note (self, "the spans hold unlike work, in %.0f and %.0f calls", work.calls[0],
               work.calls[1]);
  } else if (self->by_step && self->phase == NULL && is_repetition (&work, &scale)) {
    diff_note (self, "a step of %s holds the same calls more often", self->runs[scale > 1]->name);
  }

  if (!self->by_call &&
      diff_regresses (self, self->parts[0][DIFF_WHOLE], self->parts[1][DIFF_WHOLE]))
    self->verdict = DIFF_WHOLE_REGRESSES;
  else if (self->has_repriced && diff_regresses (self, self->repriced[0], self->repriced[1]))
    self->verdict = DIFF_CALLS_REGRESS;
  else if (is_unlike && self->limit.percentage >= 0)
    self->verdict = DIFF_UNJUDGED;
}
