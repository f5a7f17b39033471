/* SPDX-License-Identifier: Apache-2.0 */
/* The `trim` option, which both parsers have. */
#include "stacks.h"

void
stacks_add_trim_option (GObjectClass *klass, gsize offset)
{
  profpipe_add_option (klass, offset,
                       g_param_spec_string ("trim", NULL,
                                            "A list of words that mark a profiler's own frames; "
                                            "those go, with the calls inside them",
                                            STACKS_DEFAULT_TRIM, G_PARAM_READWRITE));
}

ProfpipeStacks *
stacks_trim (ProfpipeStacks *stacks, const char *patterns)
{
  g_auto (GStrv) list = g_strsplit_set (patterns != NULL ? patterns : "", ";,", -1);
  ProfpipeStacks *trimmed = profpipe_stacks_new ();

  for (char **pattern = list; *pattern != NULL; pattern++)
    g_strstrip (*pattern);
  /* Weights that fit one tree fit an empty one. */
  profpipe_stacks_merge (trimmed, stacks, (const char *const *) list);
  return trimmed;
}
