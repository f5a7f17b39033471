/* SPDX-License-Identifier: Apache-2.0 */
#include "model/storage-private.h"

#include <string.h>

#define FIRST_CHUNK ((gsize) 4000)

/* Each chunk on disk is a mapping, and a process may have only some 65,000. */
#define LARGEST_CHUNK ((gsize) 64 << 20)

void
profpipe_arena_extend (ProfpipeArena *self, gsize length)
{
  char *before = self->chunk;

  self->size = MAX (CLAMP (2 * self->size, FIRST_CHUNK, LARGEST_CHUNK), sizeof before + length);
  self->chunk = profpipe_storage_reserve (NULL, self->size, 1);
  self->used = sizeof before;
  memcpy (self->chunk, (gconstpointer) &before, sizeof before);
}

char *
profpipe_arena_copy (ProfpipeArena *self, const char *data, gsize length)
{
  char *copy = profpipe_arena_take (self, length + 1);

  *(char *) mempcpy (copy, data, length) = '\0';
  return copy;
}

void
profpipe_arena_clear (ProfpipeArena *self)
{
  while (self->chunk != NULL) {
    profpipe_autostorage char *chunk = self->chunk;

    memcpy ((gpointer) &self->chunk, chunk, sizeof self->chunk);
  }
  self->used = self->size = 0;
}
