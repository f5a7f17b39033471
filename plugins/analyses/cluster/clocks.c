/* SPDX-License-Identifier: Apache-2.0 */
/* Aligns the ranks' clocks. A collective ends on all its ranks together, so the usual difference of
 * its ends is that of the clocks, and the scatter around it is the error. */
#include "collectives.h"

/* A difference that is within this many errors shows nothing, and the clocks are taken to agree. */
#define LEAST_ERRORS 2
/* No drift within a capture scatters the ends by more. */
#define MOST_DRIFT_NS 2000000

static gboolean
ends_together (const ProfpipeCluster *self, const Call *call)
{
  return self->meetings[call->meeting].sound &&
         (kind_is_synchronous (call->shape->kind) || call->shape->kind == KIND_SEND_RECEIVE);
}

static gint64
find_distance (GArray *differences, gint64 centre, gint64 *worst)
{
  g_autoptr (GArray) distances =
      g_array_sized_new (FALSE, FALSE, sizeof (gint64), differences->len);

  for (guint i = 0; i < differences->len; i++) {
    gint64 distance = add_capped (g_array_index (differences, gint64, i), -centre);

    distance = CLAMP (distance, -MAX_AMOUNT, MAX_AMOUNT);
    distance = ABS (distance);
    g_array_append_val (distances, distance);
  }
  g_array_sort (distances, compare_integers);
  *worst = g_array_index (distances, gint64, distances->len - 1);
  return g_array_index (distances, gint64, distances->len / 2);
}

/* Returns FALSE if the rank shares no collective with an aligned one. Ends that scatter by a good
 * part of the calls' length are of different collectives, as when a trace has lost some. */
static gboolean
align (const ProfpipeCluster *self, Rank *rank)
{
  g_autoptr (GArray) differences = g_array_new (FALSE, FALSE, sizeof (gint64));
  g_autoptr (GArray) durations = g_array_new (FALSE, FALSE, sizeof (gint64));

  for (gsize i = 0; i < rank->n_calls; i++) {
    const Call *call = &rank->calls[i];
    const Meeting *meeting = &self->meetings[call->meeting];
    gint64 difference = add_capped (meeting->end, -call->start - call->duration);

    if (meeting->has_end && ABS (difference / 2) < PROFPIPE_TIME_LIMIT / 2) {
      g_array_append_val (differences, difference);
      g_array_append_val (durations, call->duration);
    }
  }
  if (differences->len == 0)
    return FALSE;
  rank->offset = find_median (differences);
  if (ABS (rank->offset) <=
      LEAST_ERRORS * find_distance (differences, rank->offset, &rank->worst_error))
    rank->offset = 0;
  rank->error = find_distance (differences, rank->offset, &rank->worst_error);
  rank->mismatched = rank->error > MAX (MOST_DRIFT_NS, find_median (durations) / 2);
  if (rank->mismatched)
    rank->offset = rank->error = rank->worst_error = 0;
  return !rank->mismatched;
}

/* Makes the rank's ends those of its meetings, and queues the groups that this reaches. */
static void
spread (ProfpipeCluster *self, Rank *rank, GPtrArray *queue)
{
  rank->aligned = TRUE;
  for (gsize i = 0; i < rank->n_calls; i++) {
    const Call *call = &rank->calls[i];
    Meeting *meeting = &self->meetings[call->meeting];

    if (meeting->has_end || !ends_together (self, call))
      continue;
    meeting->has_end = TRUE;
    meeting->end = call->start + call->duration + rank->offset;
    if (!call->shape->group->reached)
      g_ptr_array_add (queue, call->shape->group);
    call->shape->group->reached = TRUE;
  }
}

/* The first rank that shares a collective keeps its clock. */
void
cluster_align_clocks (ProfpipeCluster *self)
{
  g_autoptr (GPtrArray) queue = g_ptr_array_new ();

  for (guint i = 0; i < self->groups->len; i++)
    ((Group *) self->groups->pdata[i])->reached = FALSE;
  for (guint i = 0; i < self->ranks->len; i++) {
    Rank *rank = self->ranks->pdata[i];

    rank->aligned = rank->mismatched = FALSE;
    rank->offset = rank->error = rank->worst_error = 0;
  }
  for (guint i = 0; i < self->ranks->len && queue->len == 0; i++) {
    Rank *rank = self->ranks->pdata[i];

    spread (self, rank, queue);
    rank->aligned = queue->len > 0;
  }
  for (guint i = 0; i < queue->len; i++) {
    const Group *group = queue->pdata[i];

    for (guint j = 0; j < group->ranks->len; j++) {
      Rank *rank = group->ranks->pdata[j];

      if (!rank->aligned && !rank->mismatched && align (self, rank))
        spread (self, rank, queue);
    }
  }

  guint n_aligned = 0;
  for (guint i = 0; i < self->ranks->len; i++)
    n_aligned += ((Rank *) self->ranks->pdata[i])->aligned;
  for (guint i = 0; i < self->ranks->len && n_aligned == 1; i++)
    ((Rank *) self->ranks->pdata[i])->aligned = FALSE;
}
