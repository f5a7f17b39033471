/* SPDX-License-Identifier: Apache-2.0 */
/* The `call-stacks` parser: the tree of a timeline's call stacks, for every source. */
#include "stacks.h"

typedef struct {
  GObject parent;
  char *trim;
  gboolean operators;
} ProfpipeCallStacks;

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  ProfpipeCallStacks *self = (ProfpipeCallStacks *) parser;
  g_autoptr (ProfpipeStacks) stacks = stacks_feed (context, self->operators);

  if (stacks == NULL) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT,
                 "no event is a Python call or has a Call stack argument");
    return FALSE;
  }

  g_autoptr (ProfpipeStacks) trimmed = stacks_trim (stacks, self->trim);
  profpipe_context_add (context, PROFPIPE_PRODUCT_STACKS, trimmed);
  return TRUE;
}

static void
describe (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description, "Sums host and device time by call stack");
  profpipe_description_forgo_flows (description);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PROFPIPE_PRODUCT_TIMELINE);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_STACKS);
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "standard");
}

static void
add_options (GObjectClass *klass)
{
  stacks_add_trim_option (klass, G_STRUCT_OFFSET (ProfpipeCallStacks, trim));
  profpipe_add_option (klass, G_STRUCT_OFFSET (ProfpipeCallStacks, operators),
                       g_param_spec_boolean ("operators", NULL,
                                             "Whether the framework's operators are frames too",
                                             FALSE, G_PARAM_READWRITE));
}

PROFPIPE_DEFINE_PARSER (ProfpipeCallStacks, profpipe_call_stacks, add_options, describe, NULL,
                        parse)
