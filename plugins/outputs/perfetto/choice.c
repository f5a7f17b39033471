/* SPDX-License-Identifier: Apache-2.0 */
#include "choice.h"

#include "rank-lists.h"

/* More ranks than this are rarely read, and soon too much for the viewer. */
#define USUAL_RANKS 16
#define MOST_RANKS 10000

static int
compare_numbers (gconstpointer a, gconstpointer b)
{
  return (*(const gint64 *) a > *(const gint64 *) b) - (*(const gint64 *) a < *(const gint64 *) b);
}

static void
tell_unaligned (ProfpipeContext *context, const char *file, ProfpipeTable *table, GArray *chosen)
{
  g_autoptr (GArray) ranks = g_array_new (FALSE, FALSE, sizeof (gint64));
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);

  for (guint i = 0; i < chosen->len; i++) {
    const Choice *choice = &g_array_index (chosen, Choice, i);
    gint64 aligned = TRUE;

    profpipe_cursor_seek (cursor, choice->row);
    profpipe_cursor_get_integer (cursor, profpipe_table_find_column (table, "aligned"), &aligned);
    if (!aligned)
      g_array_append_val (ranks, choice->rank);
  }

  g_autofree char *list = rank_list_format (ranks);
  if (ranks->len > 0 && chosen->len > 1)
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, file,
                             "these ranks could not be aligned, and keep their own clocks: %s",
                             list);
}

GArray *
choose_ranks (ProfpipeContext *context, const char *ranks, const char *file, ProfpipeTable *table,
              GError **error)
{
  g_autoptr (GArray) wanted = rank_list_parse (ranks != NULL ? ranks : "");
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
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, file, "it holds only %u %s",
                             chosen->len,
                             wanted->len > 0 ? "of the chosen ranks, as the others are missing"
                                             : "ranks; --set perfetto.ranks=0,4-7 chooses others");
  tell_unaligned (context, file, table, chosen);
  return g_steal_pointer (&chosen);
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
