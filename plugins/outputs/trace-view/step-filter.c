/* SPDX-License-Identifier: Apache-2.0 */
#include <profpipe/profpipe.h>

typedef struct {
  GObject parent_instance;
} StepFilter;

static void
describe (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_set_summary (
      description, "Narrows any source's timeline to the steps that --steps names");
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, PROFPIPE_PRODUCT_TIMELINE);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_TIMELINE);
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "standard");
}

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  return profpipe_context_select_steps (context, error);
}

PROFPIPE_DEFINE_PARSER (StepFilter, step_filter, NULL, describe, NULL, parse)
