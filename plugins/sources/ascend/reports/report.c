/* SPDX-License-Identifier: Apache-2.0 */
#include "report.h"

#include "database/database.h"
#include "export/headers.h"
#include <string.h>

void
ascend_report_describe_file (ProfpipeDescription *description, const char *summary,
                             const char *file)
{
  profpipe_description_set_summary (description, summary);
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, file);
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, ASCEND_HOOK_GROUP);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, ASCEND_PRODUCT_CAPTURE);
}

void
ascend_report_describe (ProfpipeDescription *description, const char *summary, const char *file)
{
  ascend_report_describe_file (description, summary, file);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, ASCEND_PRODUCT_CHOICE);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, ASCEND_PRODUCT_TASKS);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, ASCEND_PRODUCT_ALL_TASKS);
}

/* Returns the table itself, or a copy of it whose header has its letter case back. */
static ProfpipeTable *
respell_header (ProfpipeTable *table)
{
  g_auto (GStrv) names = g_strdupv ((char **) profpipe_table_get_columns (table));
  g_autofree char *line = g_strjoinv (",", names);
  /* l2_cache alone has `Stream Id` and `Task Id`. */
  gboolean is_cache = profpipe_table_find_column (table, "Victim Rate") >= 0;

  if (!ascend_header_is_one_case (line, strlen (line)))
    return g_object_ref (table);
  for (char **name = names; *name != NULL; name++) {
    g_autofree char *old = *name;

    *name = ascend_header_dup_spelling (old);
    if (is_cache && g_str_has_suffix (*name, " ID"))
      (*name)[strlen (*name) - 1] = 'd';
  }

  ProfpipeTable *copy =
      profpipe_table_new (profpipe_table_get_name (table), (const char *const *) names);
  for (guint32 row = 0; row < profpipe_table_get_n_rows (table); row++) {
    g_auto (GStrv) cells = profpipe_table_dup_row (table, row);
    profpipe_table_add_row (copy, (const char *const *) cells);
  }
  return copy;
}

gboolean
ascend_report_write_table (ProfpipeContext *context, const char *file, ProfpipeTable *table,
                           GError **error)
{
  ProfpipeOutput *output = profpipe_context_create_output (context, file, error);

  if (output == NULL)
    return FALSE;
  ascend_csv_check_times (context, table);

  g_autoptr (ProfpipeTable) spelt = respell_header (table);
  profpipe_table_write_csv (spelt, output);
  return TRUE;
}

ProfpipeTable *
ascend_report_load_result (const AscendCapture *capture, ProfpipeContext *context, const char *file,
                           const char *known_column)
{
  g_autofree char *path = ascend_capture_find_result (capture, file);
  ProfpipeTable *given = ascend_tasks_find_table (context, file);

  if (given != NULL)
    return g_object_ref (given);
  if (path == NULL && capture->summaries_only && g_str_equal (file, "step_trace_time.csv"))
    return ascend_database_load_steps (context, capture->summaries);
  return ascend_csv_load (context, file, (const char *[]){ path, NULL }, known_column);
}

gboolean
ascend_report_run (ProfpipeContext *context, const char *file, AscendReportFunc write,
                   GError **error)
{
  g_autoptr (AscendCapture) capture = ascend_capture_obtain (context);
  g_autoptr (ProfpipeTable) result = ascend_report_load_result (capture, context, file, NULL);

  if (result == NULL)
    return write (capture, context, error);

  g_autofree char *path = ascend_capture_find_result (capture, file);
  if (profpipe_context_get_step_range (context, NULL, NULL))
    profpipe_context_report (
        context, PROFPIPE_SEVERITY_GAP, path,
        "it is copied whole, so it covers all steps and not only the selected ones");
  return ascend_report_write_table (context, file, result, error);
}

gboolean
ascend_report_write_rows (ProfpipeContext *context, const char *file, const char *header,
                          gsize n_rows, ProfpipeFormatFunc format, gpointer user_data,
                          GError **error)
{
  ProfpipeOutput *output = profpipe_context_create_output (context, file, error);

  if (output == NULL)
    return FALSE;
  profpipe_output_print (output, header);
  profpipe_output_print (output, "\r\n");
  profpipe_output_write_items (output, n_rows, format, user_data);
  return TRUE;
}

gboolean
ascend_report_write_text (ProfpipeContext *context, const char *file, const GString *text,
                          GError **error)
{
  ProfpipeOutput *output = profpipe_context_create_output (context, file, error);

  if (output != NULL)
    profpipe_output_write (output, text->str, text->len);
  return output != NULL;
}
