/* SPDX-License-Identifier: Apache-2.0 */
/* What the hooks that write the vendors' reports have in common. */
#pragma once

#include "export/csv.h"

/* Makes a report from raw data. */
typedef gboolean (*AscendReportFunc) (const AscendCapture *capture, ProfpipeContext *context,
                                      GError **error);

/* Describes a hook of ASCEND_HOOK_GROUP that writes `file`. */
void ascend_report_describe (ProfpipeDescription *description, const char *summary,
                             const char *file);

/* The same for a hook that does not wait for the device's side. */
void ascend_report_describe_file (ProfpipeDescription *description, const char *summary,
                                  const char *file);

/* Writes a table as it is. */
gboolean ascend_report_write_table (ProfpipeContext *context, const char *file,
                                    ProfpipeTable *table, GError **error);

/* The vendor's own `file`, if only results are left and it can be read. */
ProfpipeTable *ascend_report_load_result (const AscendCapture *capture, ProfpipeContext *context,
                                          const char *file, const char *known_column);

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
