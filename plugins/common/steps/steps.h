/* SPDX-License-Identifier: Apache-2.0 */
/* Finds the steps that a source does not know of: by the user's marker, by a server's markers, or
 * from what repeats. */
#pragma once

#include <profpipe/profpipe.h>

/* Adds those steps to the timeline, then narrows it as profpipe_context_select_steps() does. */
gboolean steps_find_and_select (ProfpipeContext *context, GError **error);

/* What a serving step worked on. What is not known is NULL or 0. */
typedef struct {
  const char *phase;
  gint64 requests, tokens;
} StepBatch;

/* Returns whether a name is the marker of a serving step, and what it tells. */
gboolean step_batch_parse (const char *name, StepBatch *batch);
