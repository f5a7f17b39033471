/* SPDX-License-Identifier: Apache-2.0 */
#include <profpipe/profpipe.h>

#include "model/search-private.h"
#include "model/storage-private.h"

#define LONG_LEAD 7

struct _ProfpipeIntervals {
  GObject parent_instance;

  gint64 *bounds; /* a start and an end for each interval */
  gsize n_bounds, capacity;
  gboolean unsorted;
  gint64 *lengths_before; /* for each interval; made by the first measurement */
  gsize recent;           /* where the last search ended */
};

G_DEFINE_FINAL_TYPE (ProfpipeIntervals, profpipe_intervals, G_TYPE_OBJECT)

static void
profpipe_intervals_finalize (GObject *object)
{
  ProfpipeIntervals *self = PROFPIPE_INTERVALS (object);

  profpipe_storage_free (self->bounds);
  profpipe_storage_free (self->lengths_before);
  G_OBJECT_CLASS (profpipe_intervals_parent_class)->finalize (object);
}

static void
profpipe_intervals_class_init (ProfpipeIntervalsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_intervals_finalize;
}

static void
profpipe_intervals_init (ProfpipeIntervals *self)
{
}

ProfpipeIntervals *
profpipe_intervals_new (void)
{
  return g_object_new (PROFPIPE_TYPE_INTERVALS, NULL);
}

void
profpipe_intervals_add (ProfpipeIntervals *self, gint64 start, gint64 end)
{
  g_return_if_fail (self != NULL);

  start = MAX (start, -PROFPIPE_TIME_LIMIT);
  end = MIN (end, PROFPIPE_TIME_LIMIT);
  if (start >= end)
    return;
  if (G_UNLIKELY (self->lengths_before != NULL))
    g_clear_pointer (&self->lengths_before, profpipe_storage_free);

  if (self->n_bounds > 0) {
    gint64 *last = self->bounds + self->n_bounds - 2;
    if (start >= last[0] && start <= last[1]) {
      last[1] = MAX (last[1], end);
      return;
    }
    self->unsorted |= start < last[0];
  }
  if (self->n_bounds == self->capacity) {
    self->capacity = self->capacity + CLAMP (self->capacity, 32, 1024);
    self->bounds = profpipe_storage_reserve (self->bounds, self->capacity, sizeof start);
  }
  self->bounds[self->n_bounds++] = start;
  self->bounds[self->n_bounds++] = end;
}

static void
normalise (ProfpipeIntervals *self)
{
  if (!self->unsorted)
    return;

  gsize n_intervals = self->n_bounds / 2;
  profpipe_autostorage gint64 *bounds = g_steal_pointer (&self->bounds);
  profpipe_autostorage guint32 *order = profpipe_storage_new (guint32, n_intervals);

  for (gsize i = 0; i < n_intervals; i++)
    order[i] = 2 * i;
  profpipe_sort_rows (order, n_intervals, bounds);
  self->n_bounds = self->capacity = 0;
  self->unsorted = FALSE;
  for (gsize i = 0; i < n_intervals; i++)
    profpipe_intervals_add (self, bounds[order[i]], bounds[order[i] + 1]);
}

const gint64 *
profpipe_intervals_get_bounds (ProfpipeIntervals *self, gsize *n_bounds)
{
  g_return_val_if_fail (PROFPIPE_IS_INTERVALS (self), NULL);

  normalise (self);
  *n_bounds = self->n_bounds;
  return self->bounds;
}

static inline gint64
get_bound (const ProfpipeIntervals *self, gsize place)
{
  return place < self->n_bounds ? self->bounds[place] : G_MAXINT64;
}

/* Mostly one set has many bounds between two of the other's, such as kernels between collectives.
 */
static inline gboolean
leads_far (const ProfpipeIntervals *self, gsize place, const ProfpipeIntervals *other,
           gsize other_place)
{
  return get_bound (self, place + LONG_LEAD) < get_bound (other, other_place);
}

/* Passes those bounds. Either each of them is one of the result's, or none. Returns its length. */
static inline gsize
pass_lead (const ProfpipeIntervals *self, gsize *place, const ProfpipeIntervals *other,
           gsize other_place, gboolean counts, gint64 *bounds, gsize length)
{
  gint64 limit = get_bound (other, other_place);
  gsize at = *place;

  for (; get_bound (self, at) < limit; at++, length += counts)
    bounds[length] = self->bounds[at];
  *place = at;
  return length;
}

/* A moment is inside a set when an odd number of its bounds have passed. `truths` has a bit for
 * each pair of such answers: the first set's counts 1, and the second's 2. */
static gsize
merge_bounds (const ProfpipeIntervals *first, const ProfpipeIntervals *second, guint truths,
              gint64 *bounds)
{
  gsize length = 0;

  for (gsize i = 0, j = 0; i < first->n_bounds || j < second->n_bounds;) {
    if (leads_far (second, j, first, i)) {
      length = pass_lead (second, &j, first, i, (truths >> i % 2 ^ truths >> (i % 2 + 2)) & 1,
                          bounds, length);
      continue;
    }
    if (leads_far (first, i, second, j)) {
      length = pass_lead (first, &i, second, j,
                          (truths >> j % 2 * 2 ^ truths >> (j % 2 * 2 + 1)) & 1, bounds, length);
      continue;
    }

    gint64 mine = get_bound (first, i), theirs = get_bound (second, j);
    bounds[length] = MIN (mine, theirs);
    i += mine <= theirs;
    j += theirs <= mine;
    length += (length ^ truths >> (i % 2 + j % 2 * 2)) % 2;
  }
  return length;
}

ProfpipeIntervals *
profpipe_intervals_combine (ProfpipeIntervals *self, ProfpipeSetOperation operation,
                            ProfpipeIntervals *other)
{
  g_return_val_if_fail (PROFPIPE_IS_INTERVALS (self) && PROFPIPE_IS_INTERVALS (other), NULL);

  ProfpipeIntervals *result = profpipe_intervals_new ();
  guint truths = operation == PROFPIPE_SET_UNION          ? 0xe
                 : operation == PROFPIPE_SET_INTERSECTION ? 0x8
                                                          : 0x2;

  normalise (self);
  normalise (other);
  if (self->n_bounds == 0 && operation != PROFPIPE_SET_UNION)
    return result;
  result->bounds =
      profpipe_storage_reserve (NULL, self->n_bounds + other->n_bounds + 1, sizeof (gint64));
  result->n_bounds = result->capacity = merge_bounds (self, other, truths, result->bounds);
  profpipe_storage_trim (result->bounds, result->n_bounds, sizeof (gint64));
  return result;
}

static gint64
length_before (ProfpipeIntervals *self, gint64 time)
{
  gsize passed =
      profpipe_count_until (self->bounds, sizeof time, self->n_bounds, time, &self->recent);

  return self->lengths_before[passed / 2] + (passed % 2 == 1 ? time - self->bounds[passed - 1] : 0);
}

gint64
profpipe_intervals_measure (ProfpipeIntervals *self, gint64 from, gint64 to)
{
  g_return_val_if_fail (self != NULL, 0);

  normalise (self);
  if (g_once_init_enter (&self->lengths_before)) {
    gint64 *lengths = profpipe_storage_new (gint64, self->n_bounds / 2 + 1);
    for (gsize i = 0; i < self->n_bounds; i += 2)
      lengths[i / 2 + 1] = lengths[i / 2] + (self->bounds[i + 1] - self->bounds[i]);
    g_once_init_leave (&self->lengths_before, lengths);
  }
  return from < to ? length_before (self, to) - length_before (self, from) : 0;
}
