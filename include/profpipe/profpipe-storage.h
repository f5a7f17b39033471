/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-segment.h>

G_BEGIN_DECLS

/* The allocator of all that grows with the number of events: columns, links, indices, tables and
 * the arrays of analyses. Like g_malloc(), it does not return without the memory. */

/**
 * PROFPIPE_STORAGE_NO_SCRATCH:
 *
 * How the message of the fatal error begins that a full or missing scratch folder causes.
 */
#define PROFPIPE_STORAGE_NO_SCRATCH "cannot write a scratch file"

/**
 * profpipe_storage_allocate: (skip)
 * @n_items: how many items
 * @item_size: the size of each
 *
 * Makes a block that is filled with zeros. Pages that are never touched cost nothing.
 *
 * Returns: the block, which is never %NULL
 */
PROFPIPE_API gpointer profpipe_storage_allocate (gsize n_items, gsize item_size);

/**
 * profpipe_storage_reserve: (skip)
 * @block: (nullable): a block
 * @n_items: how many items it must hold
 * @item_size: the size of each
 *
 * Makes room, in constant time on average. The new part is not cleared.
 *
 * Returns: the block, which may have moved
 */
PROFPIPE_API gpointer profpipe_storage_reserve (gpointer block, gsize n_items, gsize item_size);

/**
 * profpipe_storage_free: (skip)
 * @block: (nullable): a block
 *
 * Frees a block.
 */
PROFPIPE_API void profpipe_storage_free (gpointer block);

/**
 * profpipe_storage_get_size:
 *
 * Measures all blocks of this process, their untouched pages included.
 *
 * Returns: their size in bytes
 */
PROFPIPE_API gsize profpipe_storage_get_size (void);

/**
 * profpipe_storage_set_budget:
 * @bytes: the private memory that this process may hold; 0 for no bound, as at first
 *
 * Keeps blocks to a part of a budget, which leaves the rest to the process's other needs. Past it,
 * new and growing blocks lie in mapped files with no name, in the first of `$TMPDIR`, `/var/tmp`
 * and
 * `/tmp` that is on a disk. The workers of the `profpipe` program set it from `--memory`.
 */
PROFPIPE_API void profpipe_storage_set_budget (gsize bytes);

#ifndef __GI_SCANNER__
static inline void
profpipe_storage_clear (gpointer address)
{
  profpipe_storage_free (*(gpointer *) address);
}

/* As profpipe_storage_reserve(), without a call while there is room. A block follows its size. */
static inline gpointer
profpipe_storage_ensure (gpointer block, gsize n_items, gsize item_size)
{
  return G_LIKELY (block != NULL && n_items <= ((const gsize *) block)[-1] / item_size)
             ? block
             : profpipe_storage_reserve (block, n_items, item_size);
}

/* As g_autofree, g_new0() and g_array_append_val(), for blocks. */
#define profpipe_autostorage __attribute__ ((cleanup (profpipe_storage_clear)))
#define profpipe_storage_new(type, n_items)                                                        \
  ((type *) profpipe_storage_allocate (n_items, sizeof (type)))
#define profpipe_storage_append(block, length, ...)                                                \
  ((block) = profpipe_storage_ensure (block, (gsize) (length) + 1, sizeof *(block)),               \
   (block)[length] = (__VA_ARGS__), (void) (length)++)
#endif

G_END_DECLS
