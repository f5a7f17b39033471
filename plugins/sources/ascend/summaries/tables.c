/* SPDX-License-Identifier: Apache-2.0 */
/* The neutral tables of a rank that has kept no timeline. */
#include "document.h"
#include "members.h"
#include "summaries.h"

/* After `rank`, `device` and `step`, in the order of PROFPIPE_TABLE_STEP_TIMES. */
static const char *const time_columns[] = { "Computing", "Communication",
                                            "Communication(Not Overlapped)", "Free", "Preparing" };

/* An empty cell stays so: not every writer has every column. */
static gboolean
read_cell (ProfpipeTable *table, ProfpipeCursor *cursor, const char *name, int shift, gint64 *value,
           GError **error)
{
  int column = profpipe_table_find_column (table, name);

  *value = G_MININT64;
  return *profpipe_cursor_get_text (cursor, column) == '\0' ||
         profpipe_cursor_get_decimal (cursor, column, shift, value, error);
}

static gboolean
add_step (ProfpipeTable *steps, ProfpipeTable *table, ProfpipeCursor *cursor, int rank,
          GError **error)
{
  gint64 cells[3 + G_N_ELEMENTS (time_columns)] = { rank >= 0 ? rank : G_MININT64 };

  if (!read_cell (table, cursor, "Device_id", 0, &cells[1], error) ||
      !read_cell (table, cursor, "Step", 0, &cells[2], error))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (time_columns); i++)
    if (!read_cell (table, cursor, time_columns[i], 3, &cells[3 + i], error))
      return FALSE;
  profpipe_table_begin_row (steps);
  for (gsize i = 0; i < G_N_ELEMENTS (cells); i++)
    profpipe_table_set_integer (steps, (int) i, cells[i]);
  return TRUE;
}

static ProfpipeTable *
tabulate_steps (const AscendCapture *capture, ProfpipeContext *context)
{
  g_autoptr (ProfpipeTable) table = ascend_summaries_load_steps (capture, context);
  g_autoptr (ProfpipeCursor) cursor = table != NULL ? profpipe_cursor_new (table) : NULL;
  ProfpipeTable *steps = profpipe_table_new_known (PROFPIPE_TABLE_STEP_TIMES);
  guint first = 1, last = G_MAXUINT;

  if (!profpipe_context_get_step_range (context, &first, &last)) {
    first = 1;
    last = G_MAXUINT;
  }
  for (guint32 row = first - 1; cursor != NULL && row < last && profpipe_cursor_seek (cursor, row);
       row++) {
    g_autoptr (GError) error = NULL;

    if (!add_step (steps, table, cursor, capture->rank, &error))
      profpipe_context_report (context, PROFPIPE_SEVERITY_DAMAGE, NULL, "%s; the step is left out",
                               error->message);
  }
  return steps;
}

static gint64
get_time (Span info, const char *key, int shift)
{
  Span value = span_find (info, key);
  gint64 time = 0;

  return profpipe_json_get_decimal (value.data, value.length, shift, &time) ? time : G_MININT64;
}

/* The sizes in this file are those of the transfers, and not that of the collective. */
static void
add_call (ProfpipeTable *calls, const Member *call, gint64 step)
{
  g_autofree char *name = profpipe_json_dup_text (call->key.data, call->key.length);
  Span info = span_find (call->value, "Communication Time Info");
  gint64 sequence = G_MININT64;

  if (g_str_has_prefix (name, "Total") || !span_is_object (info))
    return;
  name[strcspn (name, "@")] = '\0';

  g_autofree char *group = ascend_split_collective (name, &sequence);
  profpipe_table_begin_row (calls);
  profpipe_table_set_text (calls, 0, name);
  profpipe_table_set_text (calls, 1, group);
  profpipe_table_set_integer (calls, 2, sequence);
  profpipe_table_set_integer (calls, 3, step);
  profpipe_table_set_integer (calls, 4, get_time (info, "Start Timestamp(us)", 3));
  profpipe_table_set_integer (calls, 5, get_time (info, "Elapse Time(ms)", 6));
}

static ProfpipeTable *
tabulate_calls (const AscendCapture *capture, ProfpipeContext *context)
{
  g_autoptr (GBytes) document =
      ascend_summaries_load_document (capture, context, "communication.json");
  ProfpipeTable *calls = profpipe_table_new_known (PROFPIPE_TABLE_COLLECTIVE_CALLS);

  for (Member step = members_of (document != NULL ? document_get_root (document) : (Span){ 0 });
       member_next_named (&step);) {
    g_autofree char *key = profpipe_json_dup_text (step.key.data, step.key.length);
    gint64 id = 0;

    if (!g_str_has_prefix (key, "step") || !profpipe_parse_decimal (key + 4, -1, 0, &id))
      id = G_MININT64;
    for (Member class = members_of (step.value); member_next_named (&class);)
      for (Member call = members_of (class.value); member_next_named (&call);)
        add_call (calls, &call, id);
  }
  return calls;
}

gboolean
ascend_read_summaries (const AscendCapture *capture, ProfpipeContext *context, GError **error)
{
  g_autoptr (ProfpipeTable) steps = tabulate_steps (capture, context);
  if (profpipe_table_get_n_rows (steps) == 0) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
                 "%s: it holds only summaries, and they have %s", capture->results,
                 profpipe_context_get_step_range (context, NULL, NULL) ? "none of the chosen steps"
                                                                       : "no readable step");
    return FALSE;
  }

  g_autoptr (ProfpipeTable) calls = tabulate_calls (capture, context);
  g_autoptr (ProfpipeTable) groups = ascend_read_groups (capture, context);
  profpipe_context_report_literal (context, PROFPIPE_SEVERITY_GAP, NULL,
                                   "only the summaries of this rank were kept, so there is no "
                                   "timeline, and nothing is known of its kernels or its host");
  profpipe_context_add (context, PROFPIPE_PRODUCT_TABLES, steps);
  profpipe_context_add (context, PROFPIPE_PRODUCT_TABLES, calls);
  profpipe_context_add (context, PROFPIPE_PRODUCT_TABLES, groups);
  return TRUE;
}
