/* SPDX-License-Identifier: Apache-2.0 */
/* The hook `job-perfetto`: the traces of some ranks as one, on the job's clock. */
#include "choice.h"
#include "rewriting.h"

/* A trace may begin this long before its device does. */
#define NEAR_ZERO_NS G_GINT64_CONSTANT (3600000000000)

typedef struct {
  GObject parent_instance;

  char *file, *ranks;
} JobPerfettoHook;

static void
append_rank (const JobPerfettoHook *self, ProfpipeContext *context, const char *results,
             JobPart *part, ProfpipeOutput *output)
{
  g_autofree char *folder = g_uri_unescape_string (results, NULL);
  g_autofree char *path = g_build_filename (folder, self->file, NULL);
  g_autoptr (ProfpipeInput) input =
      profpipe_context_open_input (context, path, PROFPIPE_INPUT_BINARY, NULL);
  gsize size = 0;
  const char *data = input != NULL ? profpipe_input_get_data (input, &size) : NULL;

  if (data == NULL)
    profpipe_context_report (
        context, PROFPIPE_SEVERITY_GAP, self->file,
        "rank %" G_GINT64_FORMAT " is not in it, as it has no trace of its own", part->rank);
  else if (!job_part_append (part, data, size, output))
    profpipe_context_report (context, PROFPIPE_SEVERITY_DAMAGE, path,
                             "it is cut or was changed, so the job's trace lacks part of rank "
                             "%" G_GINT64_FORMAT,
                             part->rank);
}

/* Perfetto has no negative times, and a clock that counts from a machine's start is near them. */
static gint64
find_lift (GArray *chosen, ProfpipeTable *table)
{
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  gint64 lift = 0, start = 0;

  for (guint i = 0; i < chosen->len; i++) {
    const Choice *choice = &g_array_index (chosen, Choice, i);

    if (profpipe_cursor_seek (cursor, choice->row) &&
        profpipe_cursor_get_integer (cursor, profpipe_table_find_column (table, "start_ns"),
                                     &start) &&
        start < NEAR_ZERO_NS)
      lift = MAX (lift, -choice->offset);
  }
  return lift;
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  const JobPerfettoHook *self = (const JobPerfettoHook *) hook;
  g_autoptr (GPtrArray) products = profpipe_context_list (context, PROFPIPE_PRODUCT_JOB_RANKS);
  ProfpipeTable *table = products->pdata[0];
  g_autoptr (GArray) chosen = choose_ranks (context, self->ranks, self->file, table, error);
  ProfpipeOutput *output =
      chosen != NULL ? profpipe_context_create_output (context, self->file, error) : NULL;

  if (output == NULL)
    return FALSE;

  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  gint64 lift = find_lift (chosen, table);
  JobPart part = { 0 };
  for (guint i = 0; i < chosen->len; i++) {
    const Choice *choice = &g_array_index (chosen, Choice, i);

    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;
    profpipe_cursor_seek (cursor, choice->row);
    part = (JobPart){ choice->rank, MIN (choice->offset + lift, PROFPIPE_TIME_LIMIT), i + 1,
                      part.last_id };
    append_rank (self, context,
                 profpipe_cursor_get_text (cursor, profpipe_table_find_column (table, "results")),
                 &part, output);
  }
  return TRUE;
}

static void
describe (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  profpipe_description_set_summary (
      description, "Joins the Perfetto traces of a job's ranks on the aligned clock");
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, PROFPIPE_PRODUCT_JOB_RANKS);
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, ((JobPerfettoHook *) hook)->file);
}

static void
add_options (GObjectClass *klass)
{
  profpipe_add_option (klass, G_STRUCT_OFFSET (JobPerfettoHook, file),
                       g_param_spec_string ("file", NULL, "The name of the file, and of the ranks'",
                                            "trace.pftrace", G_PARAM_READWRITE));
  add_ranks_option (klass, G_STRUCT_OFFSET (JobPerfettoHook, ranks));
}

PROFPIPE_DEFINE_POST_HOOK (JobPerfettoHook, job_perfetto_hook, add_options, describe, run)
