/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

#include "io/reporter-private.h"

/* This many zero bytes follow an input's data, so that vector loads need no bounds check. */
#define PROFPIPE_INPUT_PADDING 128

ProfpipeInput *profpipe_input_new (const char *path, ProfpipeInputMode mode,
                                   ProfpipeReporter *reporter, GError **error);

/* `stored` is the file as it is on the disk. */
ProfpipeInput *profpipe_input_new_from_stored (const char *path, GBytes *stored,
                                               ProfpipeInputMode mode, ProfpipeReporter *reporter,
                                               GError **error);

/* A padded stretch of a text, which begins at `offset` and on `line`. `loss` may tell why the text
 * ends with it. */
ProfpipeInput *profpipe_input_new_part (const char *path, GBytes *content, gsize offset, gsize line,
                                        const char *loss, ProfpipeReporter *reporter);

/* Puts a file's name before the message of an error. */
void profpipe_prefix_path (GError **error, const char *path);

/* It reads one byte past `size`. */
gsize profpipe_count_line_ends (const char *data, gsize size);

/* Copies `data`. `path` only names it in messages. */
ProfpipeInput *profpipe_input_new_from_data (const char *path, const char *data, gsize size,
                                             ProfpipeInputMode mode, ProfpipeReporter *reporter);

ProfpipeReporter *profpipe_input_get_reporter (ProfpipeInput *self);

#define PROFPIPE_NOT_UTF8                                                                          \
  "the text is not UTF-8, perhaps in an encoding such as GBK; its bad bytes read as U+FFFD"

/* Returns TRUE only the first time, so that a text's faults are told once. */
gboolean profpipe_input_begin_check (ProfpipeInput *self);

/* As profpipe_input_check_text(), for JSON. Its reader meets holes as faults and tells them itself.
 * Real files hold stray bytes, so those are a gap unless they make two strings one. */
void profpipe_input_check_json (ProfpipeInput *self);

/* Adds a JSON string that is not UTF-8 to `names`, and reports damage if another reads the same. */
GHashTable *profpipe_bad_names_new (void);
void profpipe_input_note_bad_name (ProfpipeInput *self, GHashTable *names, const char *string,
                                   gsize length);

/* Returns "byte N" or, for text, "line L (byte N)". */
char *profpipe_input_locate (ProfpipeInput *self, gsize offset);

/* As profpipe_input_report_damage(), for any severity. `at` points into the data, or is NULL for
 * the file as a whole. Reports are thinned by `format`. */
void profpipe_input_report (ProfpipeInput *self, ProfpipeSeverity severity, const char *at,
                            const char *format, ...) G_GNUC_PRINTF (4, 5);

/* Sets an error that names the file and, unless `at` is NULL, the place. Returns FALSE. */
gboolean profpipe_input_fail (ProfpipeInput *self, ProfpipeError code, const char *at,
                              GError **error, const char *format, ...) G_GNUC_PRINTF (5, 6);
