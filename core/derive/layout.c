/* SPDX-License-Identifier: Apache-2.0 */
#include <profpipe/profpipe.h>

/* So many rows are quicker tried one by one than searched in a tree. */
#define NEAR_ROWS 8

/* A row in which slices nest. */
typedef struct {
  gint64 *ends; /* of the open slices, innermost last */
  guint32 depth;
} Nest;

struct _ProfpipeLayout {
  GObject parent_instance;

  guint32 most_rows, most_depth;
  guint32 n_nests;
  Nest *nests;
  gint64 near_free_from[NEAR_ROWS]; /* of the rows that follow those */

  /* The other rows are the leaves of a tree in which node N has the children 2N and 2N + 1, and
   * holds the earliest time at which a row under it is free. */
  gint64 *free_from;
  gsize n_leaves;
};

G_DEFINE_FINAL_TYPE (ProfpipeLayout, profpipe_layout, G_TYPE_OBJECT)

static void
profpipe_layout_finalize (GObject *object)
{
  ProfpipeLayout *self = PROFPIPE_LAYOUT (object);

  for (guint32 row = 0; row < self->n_nests; row++)
    profpipe_storage_free (self->nests[row].ends);
  g_free (self->nests);
  profpipe_storage_free (self->free_from);
  G_OBJECT_CLASS (profpipe_layout_parent_class)->finalize (object);
}

static void
profpipe_layout_class_init (ProfpipeLayoutClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_layout_finalize;
}

static void
profpipe_layout_init (ProfpipeLayout *self)
{
  for (guint32 row = 0; row < NEAR_ROWS; row++)
    self->near_free_from[row] = G_MININT64;
}

ProfpipeLayout *
profpipe_layout_new (guint32 most_rows, guint32 nesting_rows, guint32 most_depth)
{
  ProfpipeLayout *self = g_object_new (PROFPIPE_TYPE_LAYOUT, NULL);

  self->most_rows = most_rows;
  self->most_depth = most_depth;
  self->n_nests = MIN (nesting_rows, most_rows);
  self->nests = g_new0 (Nest, self->n_nests);
  return self;
}

static gboolean
enter_nest (const ProfpipeLayout *self, Nest *nest, gint64 start, gint64 end)
{
  while (nest->depth > 0 && nest->ends[nest->depth - 1] <= start)
    nest->depth--;
  if (nest->depth > 0 && (nest->depth >= self->most_depth || nest->ends[nest->depth - 1] < end))
    return FALSE;
  profpipe_storage_append (nest->ends, nest->depth, end);
  return TRUE;
}

static void
add_leaves (ProfpipeLayout *self)
{
  profpipe_autostorage gint64 *old = self->free_from;
  gsize n_old = self->n_leaves;

  self->n_leaves = MAX (2 * n_old, 1);
  self->free_from = profpipe_storage_new (gint64, 2 * self->n_leaves);
  for (gsize leaf = 0; leaf < self->n_leaves; leaf++)
    self->free_from[self->n_leaves + leaf] = leaf < n_old ? old[n_old + leaf] : G_MININT64;
  for (gsize node = self->n_leaves - 1; node > 0; node--)
    self->free_from[node] = MIN (self->free_from[2 * node], self->free_from[2 * node + 1]);
}

guint32
profpipe_layout_place (ProfpipeLayout *self, gint64 start, gint64 end)
{
  g_return_val_if_fail (self != NULL, PROFPIPE_NONE);

  for (guint32 row = 0; row < self->n_nests; row++)
    if (enter_nest (self, &self->nests[row], start, end))
      return row;
  for (guint32 row = 0; row < NEAR_ROWS; row++) {
    if (self->near_free_from[row] > start)
      continue;
    if (row >= self->most_rows - self->n_nests)
      return PROFPIPE_NONE;
    self->near_free_from[row] = end;
    return self->n_nests + row;
  }
  if (self->n_leaves == 0 || self->free_from[1] > start)
    add_leaves (self);

  gint64 *tree = self->free_from;
  gsize node = 1;
  while (node < self->n_leaves)
    node = 2 * node + (tree[2 * node] > start);

  gsize row = (gsize) self->n_nests + NEAR_ROWS + node - self->n_leaves;
  if (row >= self->most_rows)
    return PROFPIPE_NONE;
  tree[node] = end;
  for (node /= 2; node > 0; node /= 2)
    tree[node] = MIN (tree[2 * node], tree[2 * node + 1]);
  return (guint32) row;
}
