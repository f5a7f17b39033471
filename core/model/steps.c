/* SPDX-License-Identifier: Apache-2.0 */
#include "model/search-private.h"
#include "model/strings-private.h"
#include "model/timeline-private.h"

G_DEFINE_FINAL_TYPE (ProfpipeSteps, profpipe_steps, G_TYPE_OBJECT)

static void
profpipe_steps_finalize (GObject *object)
{
  profpipe_storage_free (PROFPIPE_STEPS (object)->all);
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

  if (self->length > 0)
    start = MAX (start, profpipe_steps_at (self, self->length - 1)->start);
  copy.host_end = MAX (copy.host_start, copy.host_end);
  copy.start = start;
  copy.end = MAX (start, end);
  profpipe_storage_append (self->all, self->length, copy);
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

  return self->length;
}

gint64
profpipe_steps_get (ProfpipeSteps *self, guint32 position, gint64 *host_start, gint64 *host_end,
                    gint64 *start, gint64 *end)
{
  g_return_val_if_fail (self != NULL && position < self->length, 0);

  const ProfpipeStep *step = profpipe_steps_at (self, position);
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
  g_return_val_if_fail (self != NULL && position < self->length, NULL);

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

  for (guint32 i = 0; i < self->length; i++) {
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

  profpipe_autostorage gint64 *durations = profpipe_storage_new (gint64, self->length);
  profpipe_autostorage guint32 *order = profpipe_storage_new (guint32, self->length);
  guint32 count = 0;

  phase = phase != NULL ? g_intern_string (phase) : find_main_phase (self);
  for (guint32 i = 0; i < self->length; i++) {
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
  const ProfpipeStep *steps = self->all;

  if (self->length == 0)
    return PROFPIPE_NONE;

  gsize begun = profpipe_count_until (on_host ? &steps->host_start : &steps->start, sizeof *steps,
                                      self->length, time, &self->recent);
  return begun > 0 && time <= (on_host ? steps[begun - 1].host_end : steps[begun - 1].end)
             ? (guint32) begun - 1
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

ProfpipeSteps *
profpipe_steps_merge (ProfpipeSteps *const *lists, guint n_lists)
{
  if (n_lists == 1)
    return g_object_ref (lists[0]);

  g_autoptr (ProfpipeStrings) known = profpipe_strings_new (); /* the bytes of ids */
  profpipe_autostorage const ProfpipeStep **all = NULL;
  ProfpipeSteps *self = n_lists > 0 ? profpipe_steps_new_like (lists[0]) : profpipe_steps_new ();
  guint32 length = 0;

  for (guint list = 0; list < n_lists; list++) {
    guint32 n_earlier = profpipe_strings_get_length (known);

    /* One list may repeat an id, as when each epoch counts from 1. */
    for (guint32 i = 0; i < lists[list]->length; i++) {
      const ProfpipeStep *step = profpipe_steps_at (lists[list], i);

      if (profpipe_strings_intern (known, (const char *) &step->id, sizeof step->id) >= n_earlier)
        profpipe_storage_append (all, length, step);
    }
  }

  profpipe_autostorage gint64 *starts = profpipe_storage_new (gint64, length);
  profpipe_autostorage guint32 *order = profpipe_storage_new (guint32, length);
  for (guint32 i = 0; i < length; i++) {
    starts[i] = all[i]->host_start;
    order[i] = i;
  }
  profpipe_sort_rows (order, length, starts);
  for (guint32 i = 0; i < length; i++)
    profpipe_steps_append (self, all[order[i]], all[order[i]]->start, all[order[i]]->end);
  return self;
}
