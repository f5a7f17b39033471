/* SPDX-License-Identifier: Apache-2.0 */
/* The hook `job-perfetto`: the traces of some ranks as one, on the job's clock. */
#include "rank-lists.h"
#include "rewriting.h"

/* More ranks than this are rarely read, and soon too much for the viewer. */
#define USUAL_RANKS 16
#define MOST_RANKS 10000
/* A trace may begin this long before its device does. */
#define NEAR_ZERO_NS G_GINT64_CONSTANT (3600000000000)

typedef struct {
  GObject parent_instance;

  char *file, *ranks;
} JobPerfettoHook;

typedef struct {
  gint64 rank, offset;
  guint32 row;
} Choice;

static int
compare_numbers (gconstpointer a, gconstpointer b)
{
  return (*(const gint64 *) a > *(const gint64 *) b) - (*(const gint64 *) a < *(const gint64 *) b);
}

static GArray *
choose (const JobPerfettoHook *self, ProfpipeContext *context, ProfpipeTable *table, GError **error)
{
  g_autoptr (GArray) wanted = rank_list_parse (self->ranks != NULL ? self->ranks : "");
  g_autoptr (GArray) chosen = g_array_new (FALSE, FALSE, sizeof (Choice));
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);

  g_array_sort (wanted, compare_numbers);

  guint most = wanted->len > 0 ? MOST_RANKS : USUAL_RANKS;
  for (Choice choice = { 0 }; chosen->len < most && profpipe_cursor_seek (cursor, choice.row);
       choice.row++)
    if (profpipe_cursor_get_integer (cursor, profpipe_table_find_column (table, "rank"),
                                     &choice.rank) &&
        profpipe_cursor_get_integer (cursor, profpipe_table_find_column (table, "offset_ns"),
                                     &choice.offset) &&
        (wanted->len == 0 || g_array_binary_search (wanted, &choice.rank, compare_numbers, NULL)))
      g_array_append_val (chosen, choice);
  if (chosen->len == 0) {
    g_set_error (error, PROFPIPE_ERROR,
                 wanted->len > 0 ? PROFPIPE_ERROR_FORMAT : PROFPIPE_ERROR_ABSENT, "the job has %s",
                 wanted->len > 0 ? "none of the ranks that the option `ranks` names" : "no ranks");
    return NULL;
  }
  if (chosen->len < (wanted->len > 0 ? wanted->len : profpipe_table_get_n_rows (table)))
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, self->file, "it holds only %u %s",
                             chosen->len,
                             wanted->len > 0 ? "of the chosen ranks, as the others are missing"
                                             : "ranks; --set perfetto.ranks=0,4-7 chooses others");
  return g_steal_pointer (&chosen);
}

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
  g_autoptr (GArray) chosen = choose (self, context, table, error);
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

/* As GLib has it, this returns whether the value had to be changed. */
static gboolean
validate_ranks (GParamSpec *spec, GValue *value)
{
  const char *text = g_value_get_string (value);
  g_autoptr (GArray) ranks = rank_list_parse (text != NULL ? text : "");

  if (ranks == NULL)
    g_value_set_string (value, NULL);
  return ranks == NULL;
}

static void
init_ranks_class (gpointer klass, gpointer data)
{
  G_PARAM_SPEC_CLASS (klass)->value_validate = validate_ranks;
}

/* A text option that only takes a list of ranks, so that a wrong one stops a run before it begins.
 */
static GType
get_ranks_type (void)
{
  static gsize type;

  if (g_once_init_enter (&type)) {
    GTypeQuery parent;

    g_type_query (G_TYPE_PARAM_STRING, &parent);
    g_once_init_leave (&type, g_type_register_static_simple (
                                  G_TYPE_PARAM_STRING, "PerfettoParamRanks", parent.class_size,
                                  init_ranks_class, parent.instance_size, NULL, 0));
  }
  return type;
}

void
add_ranks_option (GObjectClass *klass, gsize offset)
{
  profpipe_add_option (klass, offset,
                       g_param_spec_internal (get_ranks_type (), "ranks", NULL,
                                              "The ranks in a job's trace, such as 0,4-7; without "
                                              "it, the first " G_STRINGIFY (USUAL_RANKS),
                                              G_PARAM_READWRITE));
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
