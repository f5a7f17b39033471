/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "pipeline/pipeline-private.h"

/* A plan is an array of the stages that will run, in pipeline order: the parsers flow by flow, the
 * hooks that they carry, then the other hooks. It borrows from its pipeline. */
typedef struct ProfpipeNode ProfpipeNode;

struct ProfpipeNode {
  const ProfpipeEntry *entry;
  GObject *stage;
  ProfpipeDescription *description;
  ProfpipeNode *carrier; /* NULL if the entry's carrier is not in the plan */
  guint position;

  /* Set by profpipe_plan_link(). */
  GPtrArray *feeders; /* the nodes whose products it sees */
  GPtrArray *awaited; /* all nodes that end before it starts, however indirectly */
  guint rank;         /* above that of each of those */
};

GPtrArray *profpipe_plan_new (ProfpipePipeline *pipeline);

/* Checks the plan and works out what waits for what. */
gboolean profpipe_plan_link (GPtrArray *plan, ProfpipePipeline *pipeline, GError **error);
