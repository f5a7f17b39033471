/* SPDX-License-Identifier: Apache-2.0 */
#include "endings.h"

#include "members.h"

struct _Endings {
  GSequence *running; /* Mark, by time: those that end after the last search */
  Mark *ended;        /* by time, and ever lighter: a later path that is heavier hides the others */
  gsize n_ended;
};

Endings *
endings_new (void)
{
  Endings *self = g_new0 (Endings, 1);

  self->running = g_sequence_new (g_free);
  return self;
}

void
endings_free (Endings *self)
{
  g_sequence_free (self->running);
  profpipe_storage_free (self->ended);
  g_free (self);
}

static int
compare_times (gconstpointer a, gconstpointer b, gpointer data)
{
  return COMPARE (((const Mark *) a)->time, ((const Mark *) b)->time);
}

static void
pass_time (Endings *self, gint64 time)
{
  while (!g_sequence_is_empty (self->running)) {
    GSequenceIter *first = g_sequence_get_begin_iter (self->running);
    const Mark *mark = g_sequence_get (first);

    if (mark->time > time)
      return;
    while (self->n_ended > 0 && self->ended[self->n_ended - 1].path.total < mark->path.total)
      self->n_ended--;
    profpipe_storage_append (self->ended, self->n_ended, *mark);
    g_sequence_remove (first);
  }
}

void
endings_add (Endings *self, gint64 start, const Mark *mark)
{
  pass_time (self, start);
  g_sequence_insert_sorted (self->running, g_memdup2 (mark, sizeof *mark), compare_times, NULL);
}

const Path *
endings_find (Endings *self, gint64 start, gint64 end)
{
  gsize low = 0;

  pass_time (self, end);
  for (gsize high = self->n_ended; low < high;) {
    gsize middle = low + (high - low) / 2;
    if (self->ended[middle].time < start)
      low = middle + 1;
    else
      high = middle;
  }
  return low < self->n_ended ? &self->ended[low].path : NULL;
}
