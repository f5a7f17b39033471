/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* The syntax of a pipeline file. Unlike GKeyFile, it keeps line numbers and refuses repeats. */

typedef struct {
  char *key;
  char *raw; /* without its comment, but with its quotes */
  guint line;
} ProfpipeIniEntry;

typedef struct {
  char *kind; /* the first word of the header */
  char *name; /* the rest; may be empty */
  guint line;
  GPtrArray *entries;
  gboolean used; /* for the reader's bookkeeping */
} ProfpipeIniSection;

/* These return the sections. An error begins with the file and the line. */
GPtrArray *profpipe_ini_parse (const char *origin, const char *data, gsize size, GError **error);
GPtrArray *profpipe_ini_read (const char *path, GError **error);

/* Puts "ORIGIN: line N: " in front of the error, unless `line` is 0. Returns FALSE. */
gboolean profpipe_ini_locate (GError **error, const char *origin, guint line);

const ProfpipeIniEntry *profpipe_ini_find (const ProfpipeIniSection *section, const char *key);

/* A raw value as one text, as items that may each be quoted, or as a list of names. */
char *profpipe_ini_unquote (const char *raw);
char **profpipe_ini_split (const char *raw);
char **profpipe_ini_split_names (const char *raw);

/* Appends `text` so that it reads back as one value or item. */
void profpipe_ini_append_quoted (GString *out, const char *text);
