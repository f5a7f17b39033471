/* SPDX-License-Identifier: Apache-2.0 */
/* Keeps the results that `query` and `diff` make, in the user's cache folder. Whatever goes wrong
 * in there only costs a later command its shortcut. */
#pragma once

#include <glib.h>

#define CLI_CACHE_DEFAULT_SIZE "4G"
#define CLI_CACHE_SIZE_VARIABLE "PROFPIPE_CACHE_SIZE"

/* What is known of some results beside their files. */
typedef struct {
  gboolean is_job, has_arguments, is_damaged;
  GPtrArray *messages; /* the lines that told of the damage */
  GPtrArray *places;   /* on which they depend; see survey.h */
} CliOrigin;

/* An entry that nobody removes while this process holds it. */
typedef struct {
  char *folder;
  int lock;
} CliCacheEntry;

void cli_cache_entry_free (CliCacheEntry *self);

/* Reads the size limit. It is 0 if the cache is turned off. */
gboolean cli_cache_get_limit (guint64 *limit, GError **error);

/* Finds whole results whose places are unchanged, and fills in `origin`, whose arrays are empty. */
CliCacheEntry *cli_cache_find (const char *key, gboolean with_arguments, CliOrigin *origin);

/* Keeps a copy of a result folder in place of any with that key, and of the least recently used. */
void cli_cache_store (const char *key, const char *folder, const CliOrigin *origin, guint64 limit);

/* Makes sure that the entry is not found again. */
void cli_cache_condemn (const CliCacheEntry *entry);

/* Removes every entry. One that is in use goes with a later command. */
gboolean cli_cache_clear (GError **error);
