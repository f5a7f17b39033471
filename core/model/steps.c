/* SPDX-License-Identifier: Apache-2.0 */
#include <profpipe/profpipe.h>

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

guint32
profpipe_steps_find (ProfpipeSteps *self, gint64 time)
{
  g_return_val_if_fail (self != NULL, PROFPIPE_NONE);

  guint32 low = 0;
  for (guint32 high = self->steps->len; low < high;) {
    guint32 middle = low + (high - low) / 2;
    if (g_array_index (self->steps, Step, middle).start <= time)
      low = middle + 1;
    else
      high = middle;
  }
  return low > 0 && time <= g_array_index (self->steps, Step, low - 1).end ? low - 1
                                                                           : PROFPIPE_NONE;
}
