/* SPDX-License-Identifier: Apache-2.0 */
#include "endings.h"

#include "members.h"

typedef struct {
  Mark mark;
  gsize leaf; /* 0 while it runs */
  gboolean replaced;
} Ending;

struct _Endings {
  Ending *all; /* by number, from 1 */
  guint32 length;
  GSequence *running; /* Ending, by time: those that end after the latest call */

  /* The others are, by time, the leaves of a tree. Node N has the children 2N and 2N + 1, and holds
   * the number of the heaviest under it, or 0. */
  guint32 *tree;
  gint64 *times;
  gsize first_leaf, n_leaves;
};

Endings *
endings_new (gsize most_marks)
{
  Endings *self = g_new0 (Endings, 1);

  self->all = profpipe_storage_new (Ending, most_marks + 1);
  self->running = g_sequence_new (NULL);
  self->tree = profpipe_storage_new (guint32, 2 * most_marks);
  self->times = profpipe_storage_new (gint64, most_marks);
  self->first_leaf = most_marks;
  return self;
}

void
endings_free (Endings *self)
{
  g_sequence_free (self->running);
  profpipe_storage_free (self->all);
  profpipe_storage_free (self->tree);
  profpipe_storage_free (self->times);
  g_free (self);
}

/* Of equal ones, the earlier. */
static guint32
pick_heavier (const Endings *self, guint32 first, guint32 second)
{
  if (first == 0 || second == 0)
    return first + second;

  int order = COMPARE (self->all[first].mark.path.total, self->all[second].mark.path.total);
  return order > 0 ? first : order < 0 ? second : MIN (first, second);
}

static void
set_leaf (Endings *self, gsize leaf, guint32 number)
{
  self->tree[leaf] = number;
  for (gsize node = leaf / 2; node > 0; node /= 2)
    self->tree[node] = pick_heavier (self, self->tree[2 * node], self->tree[2 * node + 1]);
}

static void
pass_time (Endings *self, gint64 time)
{
  while (!g_sequence_is_empty (self->running)) {
    GSequenceIter *first = g_sequence_get_begin_iter (self->running);
    Ending *ending = g_sequence_get (first);

    if (ending->mark.time > time)
      return;
    g_sequence_remove (first);
    if (ending->replaced)
      continue;
    ending->leaf = self->first_leaf + self->n_leaves;
    self->times[self->n_leaves++] = ending->mark.time;
    set_leaf (self, ending->leaf, (guint32) (ending - self->all));
  }
}

static int
compare_times (gconstpointer a, gconstpointer b, gpointer data)
{
  return COMPARE (((const Ending *) a)->mark.time, ((const Ending *) b)->mark.time);
}

guint32
endings_add (Endings *self, gint64 start, const Mark *mark, guint32 replaced)
{
  self->all[replaced].replaced = TRUE;
  if (self->all[replaced].leaf != 0)
    set_leaf (self, self->all[replaced].leaf, 0);
  pass_time (self, start);
  self->all[++self->length].mark = *mark;
  g_sequence_insert_sorted (self->running, &self->all[self->length], compare_times, NULL);
  return self->length;
}

const Path *
endings_find (Endings *self, gint64 start, gint64 end)
{
  gsize low = 0;
  guint32 found = 0;

  pass_time (self, end);
  for (gsize high = self->n_leaves; low < high;) {
    gsize middle = low + (high - low) / 2;
    if (self->times[middle] < start)
      low = middle + 1;
    else
      high = middle;
  }
  low += self->first_leaf;
  for (gsize high = self->first_leaf + self->n_leaves; low < high; low /= 2, high /= 2) {
    if (low % 2 == 1)
      found = pick_heavier (self, found, self->tree[low++]);
    if (high % 2 == 1)
      found = pick_heavier (self, found, self->tree[--high]);
  }
  return found != 0 ? &self->all[found].mark.path : NULL;
}
