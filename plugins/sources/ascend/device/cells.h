/* SPDX-License-Identifier: Apache-2.0 */
/* The cells of msprof's tables. */
#pragma once

#include <profpipe/profpipe.h>

/* Appends a finite number as msprof's tables have it: to three places, with at least one. */
void ascend_append_thousandths (GString *out, double value);

/* What a cell of ascend_put_figures() can take, with its comma. */
#define ASCEND_MOST_FIGURE_LENGTH (2 + PROFPIPE_NUMBER_ROOM)

/* Writes a comma and such a number for each figure, or `N/A` for one that is not finite. Those that
 * `is_count` marks need no places. Returns the end. */
char *ascend_put_figures (char *to, const double *figures, const guint8 *is_count, gsize n_figures);

/* Appends a comma and a cell for profpipe_table_add_line(). NULL is `N/A`. */
void ascend_append_cell (GString *line, const char *text);

/* Adds a row of a device, a name and numbers to three places. NAN is `N/A`. */
void ascend_add_figures (ProfpipeTable *table, int device, const char *name, const double *figures,
                         gsize n_figures);
