/* SPDX-License-Identifier: Apache-2.0 */
#include "model/timeline-private.h"

typedef struct {
  gint64 id, host_start, host_end, start, end;
} Step;

struct _ProfpipeSteps {
  GObject parent_instance;

  GArray *steps;
};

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
  self->steps = g_array_new (FALSE, FALSE, sizeof (Step));
}

ProfpipeSteps *
profpipe_steps_new (void)
{
  return g_object_new (PROFPIPE_TYPE_STEPS, NULL);
}

void
profpipe_steps_add (ProfpipeSteps *self, gint64 id, gint64 host_start, gint64 host_end,
                    gint64 start, gint64 end)
{
  g_return_if_fail (PROFPIPE_IS_STEPS (self));

  if (self->steps->len > 0)
    start = MAX (start, g_array_index (self->steps, Step, self->steps->len - 1).start);

  Step step = { id, host_start, MAX (host_start, host_end), start, MAX (start, end) };
  g_array_append_val (self->steps, step);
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

  const Step *step = &g_array_index (self->steps, Step, position);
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

static inline guint32
find (ProfpipeSteps *self, gint64 time, gboolean on_host)
{
  const Step *steps = (const Step *) self->steps->data;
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
  return PROFPIPE_COMPARE (((const Step *) a)->host_start, ((const Step *) b)->host_start);
}

ProfpipeSteps *
profpipe_steps_merge (ProfpipeSteps *const *lists, guint n_lists)
{
  if (n_lists == 1)
    return g_object_ref (lists[0]);

  g_autoptr (GHashTable) known = g_hash_table_new (g_int64_hash, g_int64_equal);
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (Step));
  ProfpipeSteps *self = profpipe_steps_new ();

  for (guint list = 0; list < n_lists; list++) {
    Step *steps = (Step *) lists[list]->steps->data;

    /* One list may repeat an id, as when each epoch counts from 1. */
    for (guint i = 0; i < lists[list]->steps->len; i++)
      if (!g_hash_table_contains (known, &steps[i].id))
        g_array_append_val (all, steps[i]);
    for (guint i = 0; i < lists[list]->steps->len; i++)
      g_hash_table_add (known, &steps[i].id);
  }
  g_array_sort (all, compare_steps);
  for (guint i = 0; i < all->len; i++) {
    const Step *step = &g_array_index (all, Step, i);
    profpipe_steps_add (self, step->id, step->host_start, step->host_end, step->start, step->end);
  }
  return self;
}
