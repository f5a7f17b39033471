/* SPDX-License-Identifier: Apache-2.0 */
/* What the hooks that write the vendors' reports have in common. */
#pragma once

#include "ascend-export.h"

/* Makes a report from raw data. */
typedef gboolean (*AscendReportFunc) (const AscendCapture *capture, ProfpipeContext *context,
                                      GError **error);

/* Describes a hook of ASCEND_HOOK_GROUP that writes `file`. */
void ascend_report_describe (ProfpipeDescription *description, const char *summary,
                             const char *file);

/* Passes the vendor's own `file` through if only results are left, and else calls `write`. */
gboolean ascend_report_run (ProfpipeContext *context, const char *file, AscendReportFunc write,
                            GError **error);

/* Writes a file that consists of a header and the rows that `format` makes. */
gboolean ascend_report_write_rows (ProfpipeContext *context, const char *file, const char *header,
                                   gsize n_rows, ProfpipeFormatFunc format, gpointer user_data,
                                   GError **error);

/* Writes a whole file at once. */
gboolean ascend_report_write_text (ProfpipeContext *context, const char *file, const GString *text,
                                   GError **error);

/* Joins all slices of one kind of msprof's tables. Returns NULL if there is none to read. */
ProfpipeTable *ascend_report_load (const AscendCapture *capture, ProfpipeContext *context,
                                   const char *kind, const char *known_column);

/* Sets PROFPIPE_ERROR_ABSENT and returns FALSE. */
gboolean ascend_skip (GError **error, const char *reason);

/* Rounds the exact value of a double to some decimals, ties to even, as Python's round() does. */
double ascend_round (double value, int decimals);
