/* SPDX-License-Identifier: Apache-2.0 */
/* The column allocator. No block is made, grown or freed anywhere else, and each knows its size, so
 * this file alone decides where the memory comes from. */
#include <profpipe/profpipe.h>

typedef struct {
  _Alignas(16) gsize size; /* of the block that follows */
} Header;

static gsize total_size;

static gsize
measure (gsize n_items, gsize item_size)
{
  gsize size = 0;

  if (!g_size_checked_mul (&size, n_items, item_size) || size > G_MAXSIZE / 4)
    g_error ("failed to allocate %zu*%zu bytes", n_items, item_size);
  return size;
}

static gpointer
enter (Header *header, gsize size, gsize old_size)
{
  header->size = size;
  __atomic_add_fetch (&total_size, size - old_size, __ATOMIC_RELAXED);
  return header + 1;
}

gpointer
profpipe_storage_allocate (gsize n_items, gsize item_size)
{
  gsize size = measure (n_items, item_size);

  return enter (g_malloc0 (sizeof (Header) + size), size, 0);
}

gpointer
profpipe_storage_reserve (gpointer block, gsize n_items, gsize item_size)
{
  Header *header = block != NULL ? (Header *) block - 1 : NULL;
  gsize old_size = block != NULL ? header->size : 0;
  gsize size = measure (n_items, item_size);

  if (G_LIKELY (block != NULL && size <= old_size))
    return block;
  /* Pages that no item has touched cost nothing, and large blocks grow without a copy. */
  size = MAX (size, 2 * old_size);
  return enter (g_realloc (header, sizeof (Header) + size), size, old_size);
}

void
profpipe_storage_free (gpointer block)
{
  if (block == NULL)
    return;

  Header *header = (Header *) block - 1;
  __atomic_sub_fetch (&total_size, header->size, __ATOMIC_RELAXED);
  g_free (header);
}

gsize
profpipe_storage_get_size (void)
{
  return __atomic_load_n (&total_size, __ATOMIC_RELAXED);
}
