/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <glib.h>

/* The run of a rocprofiler-compute (Omniperf) workload, and the stem of its merged table. */
#define ROCM_WORKLOAD "pmc_perf"

/* Files of one folder may be of one run if this is equal. */
char *rocm_name_dup_run (const char *path);

/* The files that may be of the run of @path. A search asks this of each file, so it tries the
 * tools' names and does not list the folder. */
char **rocm_name_list_siblings (const char *path);

/* Whether a file is named `PREFIX_KIND`, as rocprofv3 names its own. */
gboolean rocm_name_has_prefix (const char *path);

/* Whether only a file of ROCm's tools would be named so. */
gboolean rocm_name_promises_records (const char *path);

/* Whether a file ends as the tools' traces, tables and agent lists do. */
gboolean rocm_name_may_hold_records (const char *path);

/* Whether a folder is named as one pass of a run with counters. */
gboolean rocm_name_is_pass (const char *path);

const char *rocm_path_get_name (const char *path);

/* Whether this is `X.gz`, and `X` lies beside it. */
gboolean rocm_path_is_packed_twin (const char *path);

gboolean rocm_folder_has (const char *folder, const char *name);
