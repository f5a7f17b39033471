/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

/* Splits the rows of a CSV file and reads their integers on other threads, ahead of a cursor. */

#include "model/table-private.h"

typedef struct ProfpipeAhead ProfpipeAhead;

/* Returns NULL if the table is not of one file, or is too short to gain. */
ProfpipeAhead *profpipe_ahead_new (ProfpipeTable *table);
void profpipe_ahead_free (ProfpipeAhead *self);

typedef struct {
  const ProfpipeCell *cells;
  const gint64 *integers; /* PROFPIPE_NO_INTEGER where the cell is not plain digits */
  guint n_cells;
} ProfpipeSplitRow;

/* Fails for a row that lies behind, or far ahead. `split` lasts until the next call. */
gboolean profpipe_ahead_get (ProfpipeAhead *self, guint32 row, ProfpipeSplitRow *split);
