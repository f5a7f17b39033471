/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

/* What a result folder holds before a run: files that are in the way, and results that must go. */

#include "pipeline/manifest-private.h"

#define PROFPIPE_CLUSTER_FOLDER "cluster_analysis_output"
/* The cluster step's capture: the list of a job's captures and their result folders. */
#define PROFPIPE_ROSTER_NAME PROFPIPE_HIDDEN_PREFIX "captures.json"

/* Refuses the folder if a name that matches one of `patterns` is taken by the capture, or by a file
 * that is not as profpipe wrote it. A pattern may begin with the name of a folder. */
gboolean profpipe_earlier_check (const char *folder, const char *capture,
                                 const char *const *patterns, GError **error);

/* Removes profpipe's unchanged files, but not those whose real paths are in `spared`. The caller
 * holds the folder's lock. */
gboolean profpipe_earlier_remove (const char *folder, GHashTable *spared, GError **error);

/* The same for a folder that no run has open. */
gboolean profpipe_earlier_remove_folder (const char *folder, GHashTable *spared, GError **error);

/* Removes what a job left below `root`. A result folder that is in `spared` stays whole. */
gboolean profpipe_earlier_remove_job (const char *root, GHashTable *spared, GError **error);
