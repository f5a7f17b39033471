/* SPDX-License-Identifier: Apache-2.0 */
/* The hooks that `query` runs: `columns` for each capture, and `job-columns` for the cluster. */
#include "columns-format.h"
#include "hook.h"

typedef struct {
  GObject parent;

  gboolean arguments;
} ColumnsHook;

typedef ColumnsHook JobColumnsHook;

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  return columns_file_write (context, ((ColumnsHook *) hook)->arguments, NULL, cancellable, error);
}

static gboolean
run_job (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable,
         GError **error)
{
  g_autoptr (GPtrArray) ranks = profpipe_context_list (context, PROFPIPE_PRODUCT_JOB_RANKS);

  return columns_file_write (context, TRUE, ranks->pdata[0], cancellable, error);
}

static void
describe (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description, "Writes the tables as `profpipe query` maps them");
  if (((ColumnsHook *) hook)->arguments) {
    profpipe_description_set_size_ratio (description, 0.2, 1);
  } else {
    profpipe_description_set_size_ratio (description, 0.02, 0.3);
    profpipe_description_forgo_text (description);
  }
  describe_tables (description);
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, COLUMNS_FILE);
}

static void
describe_job (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description,
                                    "Writes the cluster's tables as `profpipe query` maps them");
  describe_tables (description);
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, PROFPIPE_PRODUCT_JOB_RANKS);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, "cluster");
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, COLUMNS_FILE);
}

static void
add_options (GObjectClass *klass)
{
  profpipe_add_option (klass, G_STRUCT_OFFSET (ColumnsHook, arguments),
                       g_param_spec_boolean ("arguments", NULL, "Keep the arguments of events",
                                             FALSE, G_PARAM_READWRITE));
}

PROFPIPE_DEFINE_POST_HOOK (ColumnsHook, columns_hook, add_options, describe, run)
PROFPIPE_DEFINE_POST_HOOK (JobColumnsHook, job_columns_hook, NULL, describe_job, run_job)
