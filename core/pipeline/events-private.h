/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "pipeline/record-private.h"

/* The lines of JSON that a run's `event` signal carries. */

char *profpipe_event_begin (const char *capture, const char *output, GPtrArray *records);
char *profpipe_event_stage_begin (const char *stage, gboolean is_hook);
char *profpipe_event_progress (const char *stage, double fraction, gsize done, gsize total);
char *profpipe_event_report (const char *stage, ProfpipeSeverity severity, const char *path,
                             const char *text);
char *profpipe_event_stage_end (ProfpipeRecord *record, gboolean is_hook);
char *profpipe_event_end (ProfpipeExit status, const GError *error);

/* Parses a `stage-end` event, which then has a string `stage` and a known `state`. */
JsonObject *profpipe_event_parse_stage_end (const char *event, ProfpipeState *state,
                                            GError **error);

/* The reverse of profpipe_event_stage_end(). */
void profpipe_event_restore (JsonObject *event, ProfpipeRecord *record);

/* Appends a comma, unless `out` has just opened an object or an array. */
void profpipe_append_json_comma (GString *out);

/* Append `"key":` or `"key":"text"`, after a comma if need be. */
void profpipe_append_json_key (GString *out, const char *key);
void profpipe_append_json_pair (GString *out, const char *key, const char *text);
