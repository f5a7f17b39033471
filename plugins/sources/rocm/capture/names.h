/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <glib.h>

/* The run of a rocprofiler-compute (Omniperf) workload, and the stem of its merged table. */
#define ROCM_WORKLOAD "pmc_perf"

/* What the names of files and folders tell. */
typedef struct RocmNames RocmNames;

RocmNames *rocm_names_new (void);
void rocm_names_free (RocmNames *self);

/* Files of one folder are of one run if this is equal. */
char *rocm_names_dup_run (RocmNames *self, const char *path);

/* Whether a file is named `PREFIX_KIND`, as rocprofv3 names its own. */
gboolean rocm_names_have_prefix (RocmNames *self, const char *path);

/* Whether only a file of rocprofv3 would be named so. */
gboolean rocm_names_promise_records (RocmNames *self, const char *path);

/* Whether a folder is named as one pass of a run with counters. */
gboolean rocm_names_is_pass (RocmNames *self, const char *path);

const char *rocm_path_get_name (const char *path);

/* Whether this is `X.gz`, and `X` lies beside it. */
gboolean rocm_path_is_packed_twin (const char *path);

gboolean rocm_folder_has (const char *folder, const char *name);
