/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "pipeline/registry-private.h"

/* A job's cluster step has no pipeline of the user's. Its parser takes the options of the ranks'
 * parser, and its hook `job-NAME` those of their hook NAME. */
#define RANK_PARSER "collectives"
#define CLUSTER_PARSER "cluster"
#define JOB_HOOK_PREFIX "job-"

/* One stage of a pipeline, as the user asked for it. */
typedef struct ProfpipeEntry ProfpipeEntry;

struct ProfpipeEntry {
  char *name;
  ProfpipeStageKind *kind;
  gboolean is_hook;
  guint line;             /* that names it; 0 if none does */
  char *flow;             /* of a parser */
  ProfpipeEntry *carrier; /* of a hook; may be NULL */
  GTree *options;
  double timeout;    /* 0 for the default */
  gboolean optional; /* left out if nothing can feed it */
  gboolean selected;
};

struct _ProfpipePipeline {
  GObject parent_instance;

  ProfpipeRegistry *registry;
  char *origin; /* the file, for messages */
  GPtrArray *entries;
  gboolean has_selection;
  char **inputs;
  char *output;
  guint first_step, last_step; /* 0 for all */
  const char *step_marker;     /* interned, or NULL */
};

ProfpipePipeline *profpipe_pipeline_new (ProfpipeRegistry *registry, const char *origin);
ProfpipeEntry *profpipe_pipeline_find (ProfpipePipeline *self, const char *name);

/* A parser without a `flow` gets one of its own. */
ProfpipeEntry *profpipe_pipeline_add (ProfpipePipeline *self, const char *name,
                                      ProfpipeStageKind *kind, const char *flow);

/* Lists the parsers or the hooks of `group` that the pipeline lacks, in a fixed order. */
GPtrArray *profpipe_pipeline_list_missing (ProfpipePipeline *self, const char *group,
                                           gboolean hooks);

/* Sets a key of [pipeline] from a raw value. Relative paths start at `base`. */
gboolean profpipe_pipeline_set_key (ProfpipePipeline *self, const char *key, const char *raw,
                                    const char *base, GError **error);

/* Sets `timeout` or an option in the same way. */
gboolean profpipe_entry_set (ProfpipeEntry *entry, const char *key, const char *raw,
                             const char *base, GError **error);

/* Lists the files and folders that the stages' options name. */
GStrv profpipe_pipeline_list_option_paths (ProfpipePipeline *self);

/* The stock pipeline of the captures that a parser's probe knows. */
ProfpipePipeline *profpipe_pipeline_new_for_source (ProfpipeRegistry *registry,
                                                    const ProfpipeStageKind *source,
                                                    GError **error);
