/* SPDX-License-Identifier: Apache-2.0 */
#include "model/strings-private.h"

#include <string.h>

#define N_WEIGHTS (PROFPIPE_WEIGHT_IDLE + 1)

typedef struct {
  guint32 parent, frame;
} Key;

typedef struct {
  Key key;
  gint64 own[N_WEIGHTS];
} Node;

/* What readers need beyond the nodes. It is made on first use and dropped by any change. */
typedef struct {
  gint64 (*totals)[N_WEIGHTS];
  guint32 *children; /* every stack but the empty one, by parent and then by frame */
  guint32 *offsets;  /* where each stack's children begin, and the last one's end */
} Outline;

struct _ProfpipeStacks {
  GObject parent_instance;

  ProfpipeStrings *frames;
  ProfpipeStrings *keys; /* the bytes of each Key; its id is the stack's number */
  Node *nodes;
  guint32 n_nodes;
  gint64 sums[N_WEIGHTS];
  Outline *outline;
};

G_DEFINE_FINAL_TYPE (ProfpipeStacks, profpipe_stacks, G_TYPE_OBJECT)

static Node *
node_of (const ProfpipeStacks *self, guint32 stack)
{
  return &self->nodes[stack];
}

static const char *
frame_of (const ProfpipeStacks *self, guint32 stack)
{
  return profpipe_strings_get (self->frames, node_of (self, stack)->key.frame, NULL);
}

static void
drop_outline (ProfpipeStacks *self)
{
  if (self->outline == NULL)
    return;
  profpipe_storage_free (self->outline->totals);
  profpipe_storage_free (self->outline->children);
  profpipe_storage_free (self->outline->offsets);
  g_clear_pointer (&self->outline, g_free);
}

static void
profpipe_stacks_finalize (GObject *object)
{
  ProfpipeStacks *self = PROFPIPE_STACKS (object);

  drop_outline (self);
  profpipe_strings_unref (self->frames);
  profpipe_strings_unref (self->keys);
  profpipe_storage_free (self->nodes);
  G_OBJECT_CLASS (profpipe_stacks_parent_class)->finalize (object);
}

static void
profpipe_stacks_class_init (ProfpipeStacksClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_stacks_finalize;
}

static void
profpipe_stacks_init (ProfpipeStacks *self)
{
  Node root = { .key.parent = PROFPIPE_NONE };

  self->frames = profpipe_strings_new ();
  self->keys = profpipe_strings_new ();
  profpipe_storage_append (self->nodes, self->n_nodes, root);
}

ProfpipeStacks *
profpipe_stacks_new (void)
{
  return g_object_new (PROFPIPE_TYPE_STACKS, NULL);
}

guint32
profpipe_stacks_push (ProfpipeStacks *self, guint32 stack, const char *frame, gssize length)
{
  g_return_val_if_fail (self != NULL && stack < self->n_nodes && frame != NULL, 0);

  Node node = { .key = { stack, profpipe_strings_intern_valid (self->frames, frame, length) } };
  guint32 child = profpipe_strings_intern (self->keys, (const char *) &node.key, sizeof node.key);
  if (child == self->n_nodes) {
    profpipe_storage_append (self->nodes, self->n_nodes, node);
    drop_outline (self);
  }
  return child;
}

gboolean
profpipe_stacks_add (ProfpipeStacks *self, guint32 stack, ProfpipeWeight weight, gint64 amount)
{
  g_return_val_if_fail (self != NULL && stack < self->n_nodes, FALSE);
  g_return_val_if_fail (weight < N_WEIGHTS && amount >= 0, FALSE);

  if (amount > G_MAXINT64 - self->sums[weight])
    return FALSE;
  self->sums[weight] += amount;
  node_of (self, stack)->own[weight] += amount;
  drop_outline (self);
  return TRUE;
}

guint32
profpipe_stacks_get_length (ProfpipeStacks *self)
{
  g_return_val_if_fail (self != NULL, 0);

  return self->n_nodes;
}

const char *
profpipe_stacks_get_frame (ProfpipeStacks *self, guint32 stack, guint32 *parent)
{
  g_return_val_if_fail (self != NULL && stack < self->n_nodes, "");

  if (parent != NULL)
    *parent = node_of (self, stack)->key.parent;
  return frame_of (self, stack);
}

static int
compare_stacks (gconstpointer a, gconstpointer b, gpointer data)
{
  guint32 first = *(const guint32 *) a, second = *(const guint32 *) b;
  guint32 first_parent = node_of (data, first)->key.parent;
  guint32 second_parent = node_of (data, second)->key.parent;

  if (first_parent != second_parent)
    return first_parent < second_parent ? -1 : 1;
  return strcmp (frame_of (data, first), frame_of (data, second));
}

static Outline *
make_outline (ProfpipeStacks *self)
{
  guint32 length = self->n_nodes;
  Outline *outline = g_new (Outline, 1);

  outline->totals = profpipe_storage_allocate (length, sizeof *outline->totals);
  outline->children = profpipe_storage_new (guint32, length);
  outline->offsets = profpipe_storage_new (guint32, (gsize) length + 1);

  /* A child's number is higher than its parent's, so its total is whole before it is passed on. */
  for (guint32 stack = length; stack-- > 0;) {
    const Node *node = node_of (self, stack);
    for (guint weight = 0; weight < N_WEIGHTS; weight++) {
      outline->totals[stack][weight] += node->own[weight];
      if (stack != PROFPIPE_EMPTY_STACK)
        outline->totals[node->key.parent][weight] += outline->totals[stack][weight];
    }
    if (stack != PROFPIPE_EMPTY_STACK) {
      outline->children[stack - 1] = stack;
      outline->offsets[node->key.parent + 1]++;
    }
  }
  for (guint32 stack = 0; stack < length; stack++)
    outline->offsets[stack + 1] += outline->offsets[stack];
  g_qsort_with_data (outline->children, (int) (length - 1), sizeof (guint32), compare_stacks, self);
  return outline;
}

static const Outline *
get_outline (ProfpipeStacks *self)
{
  if (g_once_init_enter (&self->outline))
    g_once_init_leave (&self->outline, make_outline (self));
  return self->outline;
}

const guint32 *
profpipe_stacks_get_children (ProfpipeStacks *self, guint32 stack, gsize *n_children)
{
  *n_children = 0;
  g_return_val_if_fail (self != NULL && stack < self->n_nodes, NULL);

  const Outline *outline = get_outline (self);
  *n_children = outline->offsets[stack + 1] - outline->offsets[stack];
  return outline->children + outline->offsets[stack];
}

gint64
profpipe_stacks_get_weight (ProfpipeStacks *self, guint32 stack, ProfpipeWeight weight, gint64 *own)
{
  g_return_val_if_fail (self != NULL && stack < self->n_nodes && weight < N_WEIGHTS, 0);

  if (own != NULL)
    *own = node_of (self, stack)->own[weight];
  return get_outline (self)->totals[stack][weight];
}

/* Trimming */

/* What becomes of one stack of the tree that is merged. */
typedef struct {
  guint32 pattern; /* the first that any of its frames matches, or PROFPIPE_NONE */
  guint32 cut;     /* the stack, in the same tree, that is left after the cut */
  guint32 copy;    /* its number in the receiving tree, without the matching frames */
  gboolean needed; /* whether it is, or leads to, the rest of a stack with weight */
} Fate;

static gboolean
is_word_character (char character)
{
  return g_ascii_isalnum (character) || character == '_';
}

static gboolean
holds_words (const char *frame, const char *pattern)
{
  gsize length = strlen (pattern);

  if (length == 0)
    return FALSE;
  for (const char *at = strstr (frame, pattern); at != NULL; at = strstr (at + 1, pattern)) {
    gboolean joins_before = at > frame && is_word_character (at[-1]) && is_word_character (at[0]);
    gboolean joins_after = is_word_character (at[length - 1]) && is_word_character (at[length]);
    if (!joins_before && !joins_after)
      return TRUE;
  }
  return FALSE;
}

/* Gives each frame the number of the first pattern that it matches, or PROFPIPE_NONE. */
static guint32 *
match_frames (const ProfpipeStrings *frames, const char *const *patterns)
{
  guint32 n_frames = profpipe_strings_get_length (frames);
  guint32 *matches = profpipe_storage_new (guint32, n_frames);

  for (guint32 frame = 0; frame < n_frames; frame++) {
    matches[frame] = PROFPIPE_NONE;
    for (guint32 i = 0; patterns != NULL && patterns[i] != NULL && i < matches[frame]; i++)
      if (holds_words (profpipe_strings_get (frames, frame, NULL), patterns[i]))
        matches[frame] = i;
  }
  return matches;
}

static Fate *
decide_fates (const ProfpipeStacks *self, const guint32 *matches)
{
  Fate *fates = profpipe_storage_new (Fate, self->n_nodes);

  fates[PROFPIPE_EMPTY_STACK].pattern = PROFPIPE_NONE;
  for (guint32 stack = 1; stack < self->n_nodes; stack++) {
    const Node *node = node_of (self, stack);
    const Fate *outer = &fates[node->key.parent];
    guint32 match = matches[node->key.frame];

    if (match > outer->pattern)
      fates[stack] = (Fate){ .pattern = outer->pattern, .cut = outer->cut };
    else
      fates[stack] =
          (Fate){ .pattern = match, .cut = match == PROFPIPE_NONE ? stack : node->key.parent };
    for (guint weight = 0; weight < N_WEIGHTS; weight++)
      fates[fates[stack].cut].needed |= node->own[weight] > 0;
  }
  for (guint32 stack = self->n_nodes; stack-- > 1;)
    fates[node_of (self, stack)->key.parent].needed |= fates[stack].needed;
  return fates;
}

gboolean
profpipe_stacks_merge (ProfpipeStacks *self, ProfpipeStacks *other, const char *const *patterns)
{
  g_return_val_if_fail (PROFPIPE_IS_STACKS (self) && PROFPIPE_IS_STACKS (other), FALSE);
  g_return_val_if_fail (self != other, FALSE);

  profpipe_autostorage guint32 *matches = match_frames (other->frames, patterns);
  profpipe_autostorage Fate *fates = decide_fates (other, matches);
  gboolean fitted = TRUE;

  for (guint32 stack = 0; stack < other->n_nodes; stack++) {
    const Node *node = node_of (other, stack);
    Fate *fate = &fates[stack];

    if (stack != PROFPIPE_EMPTY_STACK && fate->needed) {
      fate->copy = fates[node->key.parent].copy;
      if (matches[node->key.frame] == PROFPIPE_NONE)
        fate->copy = profpipe_stacks_push (self, fate->copy, frame_of (other, stack), -1);
    }
    for (guint weight = 0; weight < N_WEIGHTS; weight++)
      fitted &= profpipe_stacks_add (self, fates[fate->cut].copy, weight, node->own[weight]);
  }
  return fitted;
}
