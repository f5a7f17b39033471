/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "pipeline/mirror-private.h"
#include "pipeline/record-private.h"

struct _ProfpipeRun {
  GObject parent_instance;

  ProfpipePipeline *pipeline;
  char *capture;
  char *output;
  ProfpipeSetting setting;
  gboolean reproducible, mirrored;
  GHashTable *restored; /* from a stage's name to its `stage-end` event */
  GPtrArray *losses;    /* in pairs: a path, and the damage to it */

  /* Set when it is executed. */
  ProfpipeRecord *record; /* of the run as a whole */
  ProfpipeContext *results;
  ProfpipeMirror *mirror; /* may be NULL */
};

/* Fails as the run would for a file that is in the way, and changes nothing. `plan` is that of its
 * pipeline. */
gboolean profpipe_run_check_output (ProfpipeRun *self, GPtrArray *plan, GError **error);

/* Opens the result folder, checks it, and removes its earlier results. */
gboolean profpipe_run_open_output (ProfpipeRun *self, GPtrArray *plan, ProfpipeReporter *reporter,
                                   GError **error);

/* Removes the earlier results that had to stay while the stages ran. */
void profpipe_run_sweep_output (ProfpipeRun *self, GPtrArray *records);
