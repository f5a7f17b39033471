/* SPDX-License-Identifier: Apache-2.0 */
#include "steps/steps.h"

typedef struct {
  GObject parent_instance;
} StepFilter;

static void
describe (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_set_summary (
      description,
      "Finds any source's steps, and narrows its timeline to those that --steps names");
  profpipe_description_forgo_flows (description);
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, PROFPIPE_PRODUCT_TIMELINE);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_TIMELINE);
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "standard");
}

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  return steps_find_and_select (context, error);
}

PROFPIPE_DEFINE_PARSER (StepFilter, step_filter, NULL, describe, NULL, parse)
