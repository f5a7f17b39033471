/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* How many more bytes the allocator may take from the heap before it moves to scratch files. */
gsize profpipe_storage_get_allowance (void);

/* Gives back the room that a block has beyond its items. The block stays where it is. */
void profpipe_storage_trim (gpointer block, gsize n_items, gsize item_size);

/* The huge page that a block of `used` bytes is about to grow into, or NULL. */
gpointer profpipe_storage_find_next_page (gpointer block, gsize used);

/* Has the kernel provide such a page now, which can take milliseconds. No content changes, so the
 * block may have moved or gone since. */
void profpipe_storage_provide_page (gpointer page);

/* Ends the process for want of scratch space, as g_malloc() does for want of memory. */
G_GNUC_NORETURN void profpipe_storage_give_up (const char *cause);

/* Bytes that never move and are freed together. It is all zeros at first. */
typedef struct {
  char *chunk; /* a block that begins with the address of the one before */
  gsize used, size;
} ProfpipeArena;

/* Begins a chunk that has room for `length` bytes. */
void profpipe_arena_extend (ProfpipeArena *self, gsize length);

/* The room is not aligned. */
static inline char *
profpipe_arena_take (ProfpipeArena *self, gsize length)
{
  if (G_UNLIKELY (length > self->size - self->used))
    profpipe_arena_extend (self, length);
  self->used += length;
  return self->chunk + self->used - length;
}

/* The copy is followed by a NUL, and is not aligned. */
char *profpipe_arena_copy (ProfpipeArena *self, const char *data, gsize length);
void profpipe_arena_clear (ProfpipeArena *self);
