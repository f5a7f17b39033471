/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-segment.h>

G_BEGIN_DECLS

/**
 * ProfpipeStacks:
 *
 * A tree of call stacks that sums counts and time.
 *
 * A stack's descriptor is a number, and equal stacks have the same one. Stacks count up from
 * [const@Profpipe.EMPTY_STACK], the root. Each other stack is an earlier one, its parent, and one
 * inner frame more. Any number of threads may read a tree that no longer changes.
 */
#define PROFPIPE_TYPE_STACKS (profpipe_stacks_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeStacks, profpipe_stacks, PROFPIPE, STACKS, GObject)

/**
 * PROFPIPE_PRODUCT_STACKS:
 *
 * The product that holds each [class@Profpipe.Stacks]. A capture usually gives one or none.
 */
#define PROFPIPE_PRODUCT_STACKS "stacks"

/**
 * PROFPIPE_PRODUCT_IDLE_STACKS:
 *
 * The product that holds a [class@Profpipe.Stacks] with %PROFPIPE_WEIGHT_IDLE. It stands apart so
 * that readers of the other weights need not wait for an analysis.
 */
#define PROFPIPE_PRODUCT_IDLE_STACKS "idle-stacks"

/**
 * PROFPIPE_EMPTY_STACK:
 *
 * The stack without frames. Its totals are those of the whole tree.
 */
#define PROFPIPE_EMPTY_STACK 0

/**
 * ProfpipeWeight:
 * @PROFPIPE_WEIGHT_COUNT: calls or samples
 * @PROFPIPE_WEIGHT_HOST: nanoseconds on the host
 * @PROFPIPE_WEIGHT_DEVICE: nanoseconds of the device work that was launched
 * @PROFPIPE_WEIGHT_IDLE: nanoseconds for which the device waited for the host
 *
 * What a tree sums.
 */
typedef enum {
  PROFPIPE_WEIGHT_COUNT,
  PROFPIPE_WEIGHT_HOST,
  PROFPIPE_WEIGHT_DEVICE,
  PROFPIPE_WEIGHT_IDLE,
} ProfpipeWeight;

/**
 * profpipe_stacks_new:
 *
 * Makes a tree that holds only the empty stack.
 *
 * Returns: (transfer full): the tree
 */
PROFPIPE_API ProfpipeStacks *profpipe_stacks_new (void);

/**
 * profpipe_stacks_push:
 * @self: a tree
 * @stack: the callers' stack
 * @frame: any bytes; those that are not UTF-8 become U+FFFD
 * @length: the length of @frame, or -1
 *
 * Finds or makes the stack that has one inner frame more. Push a stack's outermost frame first.
 *
 * Returns: that stack
 */
PROFPIPE_API guint32 profpipe_stacks_push (ProfpipeStacks *self, guint32 stack, const char *frame,
                                           gssize length);

/**
 * profpipe_stacks_add:
 * @self: a tree
 * @stack: a stack
 * @weight: what to add to
 * @amount: how much; not negative
 *
 * Adds to a stack's own weight, unless the tree's total would no longer fit.
 *
 * Returns: whether the amount was added
 */
PROFPIPE_API gboolean profpipe_stacks_add (ProfpipeStacks *self, guint32 stack,
                                           ProfpipeWeight weight, gint64 amount);

/**
 * profpipe_stacks_merge:
 * @self: a tree
 * @other: another tree
 * @patterns: (array zero-terminated=1) (nullable): texts that mark a profiler's own frames
 *
 * Adds the weights of another tree, with each stack trimmed of the profiler's frames.
 *
 * A frame matches a pattern that it holds as whole words. The first pattern that a stack matches
 * decides: its innermost frame of that pattern goes, with all inside it. Other matching frames are
 * then taken out singly. The weight stays with what is left, which may be the empty stack.
 *
 * Returns: whether all weights fitted
 */
PROFPIPE_API gboolean profpipe_stacks_merge (ProfpipeStacks *self, ProfpipeStacks *other,
                                             const char *const *patterns);

/**
 * profpipe_stacks_get_length:
 * @self: a tree
 *
 * Counts the stacks, the empty one included.
 *
 * Returns: their number
 */
PROFPIPE_API guint32 profpipe_stacks_get_length (ProfpipeStacks *self);

/**
 * profpipe_stacks_get_frame:
 * @self: a tree
 * @stack: a stack
 * @parent: (out) (optional): the stack without that frame; [const@Profpipe.NONE] for the empty one
 *
 * Gets a stack's innermost frame.
 *
 * Returns: UTF-8 that lives as long as @self; empty for the empty stack
 */
PROFPIPE_API const char *profpipe_stacks_get_frame (ProfpipeStacks *self, guint32 stack,
                                                    guint32 *parent);

/**
 * profpipe_stacks_get_children:
 * @self: a tree
 * @stack: a stack
 * @n_children: (out): their number
 *
 * Lists the stacks that have one frame more, in the byte order of that frame.
 *
 * Returns: (array length=n_children) (transfer none): stacks that last until the tree changes
 */
PROFPIPE_API const guint32 *profpipe_stacks_get_children (ProfpipeStacks *self, guint32 stack,
                                                          gsize *n_children);

/**
 * profpipe_stacks_get_weight:
 * @self: a tree
 * @stack: a stack
 * @weight: which weight
 * @own: (out) (optional): the part that belongs to no child
 *
 * Gets a stack's weight.
 *
 * Returns: the total of the stack and of all that begin with it
 */
PROFPIPE_API gint64 profpipe_stacks_get_weight (ProfpipeStacks *self, guint32 stack,
                                                ProfpipeWeight weight, gint64 *own);

G_END_DECLS
