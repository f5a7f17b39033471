/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "pipeline/record-private.h"

/* Whether the runner itself fills in this member of summary.json. */
gboolean profpipe_summary_is_reserved (const char *key);

/* Whether this member is merged from the product `findings` and from what stages set it to. */
gboolean profpipe_summary_is_merged (const char *key);

/* Reads and checks the value of such a member. */
ProfpipeFindings *profpipe_summary_read_findings (const char *key, JsonNode *value, GError **error);

/* Appends those members, if any of the records, which are in pipeline order, has a part of them. */
void profpipe_summary_append_findings (GString *out, GPtrArray *records);

/* Returns compact JSON, without the list of files or the member `omitted`, which may be NULL. */
GString *profpipe_summary_format (GPtrArray *records, const char *capture, const char *omitted);

/* The text of a member that a stage has set, or NULL. */
const char *profpipe_summary_peek (GPtrArray *records, const char *key, gsize *length);

gboolean profpipe_summary_write (GPtrArray *records, const ProfpipeSetting *setting,
                                 GError **error);

/* Makes the paths in `text` that lie below `folder`, which may be NULL, relative to it. */
void profpipe_strip_folder (GString *text, const char *folder);

/* The name of the record that holds the reports and faults of a run as a whole. */
#define PROFPIPE_RUN_RECORD "pipeline"
