/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "support.h"

#define CLUSTER "cluster_analysis_output"

/* A synchronous job. In each step a rank fetches a batch, dispatches, computes and joins an
 * all-reduce. Times are microseconds. */
typedef struct {
  guint n_ranks, slow_rank;
  int extra_input, extra_host, extra_compute; /* of the slow rank, in each step */
  gboolean without_steps, without_ranks;
} Job;

/* Writes a PyTorch trace `folder`/trace-N.json for each rank, on clocks that are hours apart. */
void job_write (const Job *job, const char *folder);

/* Generates Ascend captures in `folder`, from options of tools/make_cluster.py. */
void job_generate (const char *folder, const char *options);

/* Runs the `cluster` parser and one hook on a list of captures, whose results lie in `out`. */
TestResult job_try_cluster_step (const char *roster, const char *hook);

/* The same, where it must succeed. */
void job_run_cluster_step (const char *roster, const char *hook);

/* The member at a path such as "findings/0/id" in a result, as text; NULL if absent. */
const char *json_find (const char *output, const char *file, const char *path);
#define job_find(output, file, path) json_find (output, test_format (CLUSTER "/%s", file), path)
#define job_get(output, path) job_find (output, "summary.json", path)

void add_damage_tests (void);
void add_file_tests (void);
void add_finding_tests (void);
void add_run_tests (void);
void add_group_tests (void);
void add_matching_tests (void);
void add_stage_tests (void);
void add_timeline_tests (void);
