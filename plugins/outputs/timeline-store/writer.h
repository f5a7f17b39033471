/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* For one segment: where its events and strings went. */
typedef struct {
  guint32 *slices; /* by event; the slice's number plus 1, or 0 */
  guint32 *names;  /* by string id; 0 until it is stored */
} Places;

/* What grows with the number of events is in blocks of storage. */
typedef struct {
  ProfpipeContext *context;
  ProfpipeTimeline *timeline;
  ProfpipeOutput *output;
  guint64 written;
  ProfpipeStoreTrailer trailer;
  GArray *places, *lanes, *rows;
  GString *scratch;
  char *names;
  ProfpipeStoreSlice *slices;
  ProfpipeStoreBlock *blocks;
  ProfpipeStoreOrigin *origins;
  gsize names_size;
  guint32 n_slices, n_blocks, n_origins;
  guint64 n_left_out;
} Writer;

/* Returns the text's offset. */
static inline guint32
writer_add_name (Writer *self, const char *text)
{
  gsize offset = self->names_size, size = strlen (text) + 1;

  self->names_size += size;
  self->names = profpipe_storage_reserve (self->names, self->names_size, 1);
  memcpy (self->names + offset, text, size);
  return (guint32) offset;
}

/* Gives the slices their causes, launches and origins, once all are placed. */
void writer_join_slices (Writer *self);
