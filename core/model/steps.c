/* SPDX-License-Identifier: Apache-2.0 */
#include "model/timeline-private.h"

G_DEFINE_FINAL_TYPE (ProfpipeSteps, profpipe_steps, G_TYPE_OBJECT)

static void
profpipe_steps_finalize (GObject *object)
{
  g_array_unref (PROFPIPE_STEPS (object)->steps);
  G_OBJECT_CLASS (profpipe_steps_parent_class)->finalize (object);
}

static void
profpipe_steps_class_init (ProfpipeStepsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_steps_finalize;
}

static void
profpipe_steps_init (ProfpipeSteps *self)
{
  self->steps = g_array_new (FALSE, FALSE, sizeof (ProfpipeStep));
}

ProfpipeSteps *
profpipe_steps_new (void)
{
  return g_object_new (PROFPIPE_TYPE_STEPS, NULL);
}

ProfpipeSteps *
profpipe_steps_new_like (const ProfpipeSteps *other)
{
  ProfpipeSteps *self = profpipe_steps_new ();

  self->inferred = other->inferred;
  self->basis = other->basis;
  return self;
}

void
profpipe_steps_append (ProfpipeSteps *self, const ProfpipeStep *step, gint64 start, gint64 end)
{
  ProfpipeStep copy = *step;

  if (self->steps->len > 0)
    start = MAX (start, profpipe_steps_at (self, self->steps->len - 1)->start);
  copy.host_end = MAX (copy.host_start, copy.host_end);
  copy.start = start;
  copy.end = MAX (start, end);
  g_array_append_val (self->steps, copy);
}

void
profpipe_steps_add (ProfpipeSteps *self, gint64 id, gint64 host_start, gint64 host_end,
                    gint64 start, gint64 end)
{
  g_return_if_fail (PROFPIPE_IS_STEPS (self));

  ProfpipeStep step = { .id = id, .host_start = host_start, .host_end = host_end };
  profpipe_steps_append (self, &step, start, end);
}

guint32
profpipe_steps_get_length (ProfpipeSteps *self)
{
  g_return_val_if_fail (PROFPIPE_IS_STEPS (self), 0);

  return self->steps->len;
}

gint64
profpipe_steps_get (ProfpipeSteps *self, guint32 position, gint64 *host_start, gint64 *host_end,
                    gint64 *start, gint64 *end)
{
  g_return_val_if_fail (self != NULL && position < self->steps->len, 0);

  const ProfpipeStep *step = &g_array_index (self->steps, ProfpipeStep, position);
  if (host_start != NULL)
    *host_start = step->host_start;
  if (host_end != NULL)
    *host_end = step->host_end;
  if (start != NULL)
    *start = step->start;
  if (end != NULL)
    *end = step->end;
  return step->id;
}

const char *
profpipe_steps_get_batch (ProfpipeSteps *self, guint32 position, gint64 *requests, gint64 *tokens)
{
  g_return_val_if_fail (self != NULL && position < self->steps->len, NULL);

  const ProfpipeStep *step = profpipe_steps_at (self, position);
  if (requests != NULL)
    *requests = step->requests;
  if (tokens != NULL)
    *tokens = step->tokens;
  return step->phase;
}

gboolean
profpipe_steps_are_inferred (ProfpipeSteps *self)
{
  g_return_val_if_fail (PROFPIPE_IS_STEPS (self), FALSE);

  return self->inferred;
}

const char *
profpipe_steps_get_basis (ProfpipeSteps *self)
{
  g_return_val_if_fail (PROFPIPE_IS_STEPS (self), NULL);

  return self->basis;
}

/* Steps without a phase count only if none has one: between a server's batches they do nothing. */
static const char *
find_main_phase (ProfpipeSteps *self)
{
  g_autoptr (ProfpipeTally) times = profpipe_tally_new ();
  const char *main_phase = NULL;
  gint64 most = -1;

  for (guint32 i = 0; i < self->steps->len; i++) {
    const ProfpipeStep *step = profpipe_steps_at (self, i);

    if (step->phase != NULL)
      profpipe_tally_add_interned (times, step->phase, NULL, step->end - step->start);
  }
  for (guint32 i = 0; i < profpipe_tally_get_length (times); i++) {
    const char *phase = NULL;
    gint64 total = profpipe_tally_get (times, i, &phase, NULL, NULL);

    if (total > most)
      main_phase = g_intern_string (phase);
    most = MAX (most, total);
  }
  return main_phase;
}

guint32
profpipe_steps_find_median (ProfpipeSteps *self, const char *phase)
{
  g_return_val_if_fail (PROFPIPE_IS_STEPS (self), PROFPIPE_NONE);

  g_autofree gint64 *durations = g_new (gint64, self->steps->len);
  g_autofree guint32 *order = g_new (guint32, self->steps->len);
  guint32 count = 0;

  phase = phase != NULL ? g_intern_string (phase) : find_main_phase (self);
  for (guint32 i = 0; i < self->steps->len; i++) {
    const ProfpipeStep *step = profpipe_steps_at (self, i);

    durations[i] = step->end - step->start;
    if (step->phase == phase)
      order[count++] = i;
  }
  profpipe_sort_rows (order, count, durations);
  return count > 0 ? order[(count - 1) / 2] : PROFPIPE_NONE;
}

static inline guint32
find (ProfpipeSteps *self, gint64 time, gboolean on_host)
{
  const ProfpipeStep *steps = (const ProfpipeStep *) self->steps->data;
  guint32 low = 0;

  for (guint32 high = self->steps->len; low < high;) {
    guint32 middle = low + (high - low) / 2;
    if ((on_host ? steps[middle].host_start : steps[middle].start) <= time)
      low = middle + 1;
    else
      high = middle;
  }
  return low > 0 && time <= (on_host ? steps[low - 1].host_end : steps[low - 1].end)
             ? low - 1
             : PROFPIPE_NONE;
}

guint32
profpipe_steps_find (ProfpipeSteps *self, gint64 time)
{
  g_return_val_if_fail (self != NULL, PROFPIPE_NONE);

  return find (self, time, FALSE);
}

guint32
profpipe_steps_find_on_host (ProfpipeSteps *self, gint64 time)
{
  g_return_val_if_fail (self != NULL, PROFPIPE_NONE);

  return find (self, time, TRUE);
}

static int
compare_steps (gconstpointer a, gconstpointer b)
{
  return PROFPIPE_COMPARE (((const ProfpipeStep *) a)->host_start,
                           ((const ProfpipeStep *) b)->host_start);
}

ProfpipeSteps *
profpipe_steps_merge (ProfpipeSteps *const *lists, guint n_lists)
{
  if (n_lists == 1)
    return g_object_ref (lists[0]);

  g_autoptr (GHashTable) known = g_hash_table_new (g_int64_hash, g_int64_equal);
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (ProfpipeStep));
  ProfpipeSteps *self = n_lists > 0 ? profpipe_steps_new_like (lists[0]) : profpipe_steps_new ();

  for (guint list = 0; list < n_lists; list++) {
    ProfpipeStep *steps = (ProfpipeStep *) lists[list]->steps->data;

    /* One list may repeat an id, as when each epoch counts from 1. */
    for (guint i = 0; i < lists[list]->steps->len; i++)
      if (!g_hash_table_contains (known, &steps[i].id))
        g_array_append_val (all, steps[i]);
    for (guint i = 0; i < lists[list]->steps->len; i++)
      g_hash_table_add (known, &steps[i].id);
  }
  g_array_sort (all, compare_steps);
  for (guint i = 0; i < all->len; i++) {
    const ProfpipeStep *step = &g_array_index (all, ProfpipeStep, i);
    profpipe_steps_append (self, step, step->start, step->end);
  }
  return self;
}
