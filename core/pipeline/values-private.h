/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* Strict conversions of what users type. Every error is a PROFPIPE_ERROR_USAGE. */

/* Sets a PROFPIPE_ERROR_USAGE and returns FALSE. */
gboolean profpipe_refuse (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Returns "; did you mean 'x'?" for a close one of `known`, else "; known: a, b" if `list_all`,
 * else an empty text. */
char *profpipe_hint (const char *word, const char *const *known, gboolean list_all);

gboolean profpipe_parse_boolean (const char *text, gboolean *value, GError **error);
gboolean profpipe_parse_timeout (const char *text, double *seconds, GError **error);
gboolean profpipe_parse_steps (const char *text, guint *first, guint *last, GError **error);

/* Checks a regular expression, and interns it. An empty text gives NULL. */
gboolean profpipe_parse_step_marker (const char *text, const char **marker, GError **error);

/* `value` is initialised for the type of `spec`. */
gboolean profpipe_parse_value (GParamSpec *spec, const char *text, GValue *value, GError **error);

/* Whether `name` may name a stage or a flow. */
gboolean profpipe_is_name (const char *name);

/* Resolves links where the path exists, and else only makes it absolute. */
char *profpipe_real_path (const char *path);

/* Whether `path` is `folder` or lies in it. Both are absolute and canonical. */
gboolean profpipe_path_lies_in (const char *path, const char *folder);

/* The absolute path of the folder NAME.profpipe in the working directory. */
char *profpipe_path_name_results (const char *name);

/* A path that a user wrote, made absolute. Without a `base` it starts at the working directory. */
char *profpipe_resolve_path (const char *path, const char *base);

/* A tree ordered by texts, which frees its keys and values with g_free(). */
GTree *profpipe_text_tree_new (void);
