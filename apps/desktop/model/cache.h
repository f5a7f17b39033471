/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <glib.h>

/* Results take about twice a capture's room, so only this many are kept. */
#define CACHE_KEPT_FOLDERS 8

/* The result folder for a path, in the user's cache. It is the same each time. */
char *cache_choose_folder (const char *path);

/* Marks a folder as used, and removes the results from the least recently used ones. Files that
 * profpipe did not write stay. The first function blocks; the second uses a thread. */
void cache_prune (const char *used);
void cache_prune_in_background (const char *used);
