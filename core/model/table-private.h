/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "io/csv-private.h"
#include "io/input-private.h"

/* What the rows of one file share. It is reference-counted, with g_atomic_rc_box. */
typedef struct {
  ProfpipeInput *input; /* NULL for added rows */
  GStringChunk *texts;  /* the added rows */
  char separator;
  gboolean decimal_commas, padded;
  int *places; /* for each column that the table had then, its cell in a row, or -1 */
  guint n_places;
} ProfpipeTableSource;

/* A line of CSV, without its end. */
typedef struct {
  const char *data;
  guint32 length;
  guint32 source : 30;
  guint32 quotes : 2;
} ProfpipeTableRow;

struct _ProfpipeTable {
  GObject parent_instance;

  char *name;
  GPtrArray *columns;
  GHashTable *column_numbers; /* from a folded name to the GArray of the columns that have it */
  GPtrArray *sources;
  GArray *rows;
};

/* Starts a source whose rows have these cells, and adds the columns that the table lacks. The
 * second cell of a name goes to the second column of that name. */
ProfpipeTableSource *profpipe_table_add_source (ProfpipeTable *self, const char *const *names,
                                                guint n_names);
