/* SPDX-License-Identifier: Apache-2.0 */
/* Finds the rows of a table whose cells lie within bounds. */
#pragma once

#include "columns.h"

/* The outcomes of comparing a cell with a value, as bits. */
enum {
  CLI_BELOW = 1,
  CLI_EQUAL = 2,
  CLI_ABOVE = 4
};

typedef struct {
  CliColumn *column;
  guint accepts;
  CliCell value; /* not NULL */

  /* A group has each text only once. */
  const char *last_text;
  gboolean last_verdict;
} CliTerm;

typedef struct {
  CliTable *table;
  CliTerm *terms;
  guint n_terms;
  CliColumn *order; /* or NULL */
  gboolean descending;

  /* The candidates that are left: places in `rows` or, without that, rows. */
  const guint32 *rows;
  guint32 from, to;
  gboolean backwards;
  guint32 *found;
  guint32 row;
} CliSearch;

/* All columns must be loaded. A search that `recurs` is worth an index for each. */
void cli_search_begin (CliSearch *self, gboolean recurs);

/* Moves `row` to the next match. */
gboolean cli_search_next (CliSearch *self);
