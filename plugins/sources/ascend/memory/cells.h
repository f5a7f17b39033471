/* SPDX-License-Identifier: Apache-2.0 */
/* Reads the cells of the memory tables. */
#pragma once

#include "memory.h"

#include <string.h>

/* Whether a cell is empty or `N/A`. */
gboolean cell_is_blank (ProfpipeCursor *cursor, int column);

/* Reads a cell as a number of units of `unit` bytes. A blank one gives NO_AMOUNT. */
gboolean cell_get_bytes (ProfpipeCursor *cursor, int column, double unit, double *bytes,
                         GError **error);

/* Reads a cell of microseconds as nanoseconds within PROFPIPE_TIME_LIMIT. */
gboolean cell_get_time (ProfpipeCursor *cursor, int column, gint64 *time, GError **error);

/* Reads `3` or `NPU:3`. */
int cell_get_device (ProfpipeCursor *cursor, int column, int fallback);

/* Reports the row that `error` is about as left out, and clears `error`. */
void report_lost_row (ProfpipeContext *context, GError **error);

/* The columns of a table of allocations: msprof's operator_memory, or a framework's. */
typedef struct {
  int name, size, start, duration, release, device;
} AllocationColumns;

AllocationColumns find_allocation_columns (ProfpipeTable *table);

/* Reads when a row's block was allocated and released; `end` is -1 if it never was. */
gboolean read_lifetime (ProfpipeCursor *cursor, const AllocationColumns *columns, gint64 *start,
                        gint64 *end, GError **error);
