/* SPDX-License-Identifier: Apache-2.0 */
#include "hook.h"

typedef struct {
  GObject parent;
} ProfpipeSqliteHook;

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
#ifdef HAVE_SQLITE
  return sqlite_file_write (context, cancellable, error);
#else
  g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_TOOL,
                       "this profpipe was built without SQLite; build it with -Dsqlite=enabled");
  return FALSE;
#endif
}

void
describe_tables (ProfpipeDescription *description)
{
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PROFPIPE_PRODUCT_TIMELINE);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PROFPIPE_PRODUCT_TABLES);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, "breakdown");
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PROFPIPE_PRODUCT_FINDINGS);
}

static void
describe (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description,
                                    "Writes events, links, tables and findings as a database");
  profpipe_description_set_size_ratio (description, 0.3, 1.5);
  describe_tables (description);
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, DATABASE_NAME);
}

PROFPIPE_DEFINE_POST_HOOK (ProfpipeSqliteHook, profpipe_sqlite_hook, NULL, describe, run)
