/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* From the name of each capture of a job to its result folder. `cluster` is the job's own. */
GHashTable *cli_job_map_folders (const char *cluster);

/* Returns NULL if the capture's results are not at hand. */
char *cli_job_find_folder (const char *cluster, GHashTable *folders, const char *name);
