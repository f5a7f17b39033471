/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "pipeline/record-private.h"

/* Whether the runner itself fills in this member of summary.json. */
gboolean profpipe_summary_is_reserved (const char *key);

/* Returns compact JSON. The files are listed only if `folder` is given. */
GString *profpipe_summary_format (GPtrArray *records, const char *capture, ProfpipeFolder *folder);

gboolean profpipe_summary_write (GPtrArray *records, const ProfpipeSetting *setting,
                                 GError **error);

/* Makes the paths in `text` that lie below `folder`, which may be NULL, relative to it. */
void profpipe_strip_folder (GString *text, const char *folder);

/* The name of the record that holds the reports and faults of a run as a whole. */
#define PROFPIPE_RUN_RECORD "pipeline"
