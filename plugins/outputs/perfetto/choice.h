/* SPDX-License-Identifier: Apache-2.0 */
/* The ranks that the option `ranks` chooses, of a job or of a merged capture. */
#pragma once

#include <profpipe/profpipe.h>

typedef struct {
  gint64 rank, offset;
  guint32 row; /* of the table */
} Choice;

/* `table` has `rank`, `offset_ns` and `aligned`. Returns an array of Choice, and tells of ranks
 * that `file` will lack, or have on their own clocks. */
GArray *choose_ranks (ProfpipeContext *context, const char *ranks, const char *file,
                      ProfpipeTable *table, GError **error);

/* Gives a hook the option `ranks`, a `char *` at `offset`. */
void add_ranks_option (GObjectClass *klass, gsize offset);
