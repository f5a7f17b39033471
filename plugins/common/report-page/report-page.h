/* SPDX-License-Identifier: Apache-2.0 */
/* The frame that all HTML reports share: template, style sheet, themes and common widgets.
 *
 * To make a report, from a plugin or an app:
 *
 * 1. Depend on `report_page_dep`, and put the report's own .js and .css files into a GResource
 *    with gnome.compile_resources().
 * 2. Write the data as one JSON object, with the two append functions below.
 * 3. Call report_page_write().
 *
 * The scripts run after those of this folder, in one scope. They find the object as `DATA`, and add
 * to the page with `section()`, `findingsSection()`, `table()` and the rest. The last of them calls
 * `address.open()`.
 * Colours are the variables at the top of page.css. */
#pragma once

#include <profpipe/profpipe.h>

/* Appends a JSON string that is safe in a page. Past `most_bytes` it ends with an ellipsis. */
void report_page_append_text (GString *out, const char *text, gsize most_bytes);

/* Appends a value in about `most_bytes` at most; if need be, texts and lists are cut short.
 * JavaScript would round a time of day, so `origin` is subtracted from members named start_ns,
 * end_ns, time_ns and peak_time_ns, and any integer that is still past 2^53 becomes a string.
 *
 * Returns whether all lists are whole. */
gboolean report_page_append_node (GString *out, JsonNode *node, gint64 origin, gsize most_bytes);

/* Writes the page. `names` are scripts and style sheets in a folder of `resource`, and end with
 * NULL. */
void report_page_write (ProfpipeOutput *output, const char *title, const char *data,
                        GResource *resource, const char *folder, const char *const *names);
