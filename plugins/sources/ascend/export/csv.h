/* SPDX-License-Identifier: Apache-2.0 */
/* Reads the CSV files of msprof and of a vendor's results. */
#pragma once

#include "export.h"

/* Joins CSV files into a table. One that is unreadable is reported as damage. Returns NULL if none
 * could be read. */
ProfpipeTable *ascend_csv_load (ProfpipeContext *context, const char *name,
                                const char *const *paths, const char *known_column);

/* The same for all slices of one kind of msprof's tables. */
ProfpipeTable *ascend_csv_load_kind (const AscendCapture *capture, ProfpipeContext *context,
                                     const char *kind, const char *known_column);

/* For a table whose cells are only copied: reports the columns of times that a spreadsheet has
 * rounded. */
void ascend_csv_check_times (ProfpipeContext *context, ProfpipeTable *table);
