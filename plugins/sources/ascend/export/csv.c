/* SPDX-License-Identifier: Apache-2.0 */
#include "csv.h"

#include "device/tasks.h"

#include <string.h>

/* Without a known column any text has a header, even a web page or a Git LFS pointer that came in
 * place of the file. Every table here has several columns. */
static gboolean
check_is_table (ProfpipeInput *input, GError **error)
{
  gsize size = 0;
  const char *data = profpipe_input_get_data (input, &size);

  if (size == 0 || (data[0] != '<' && strpbrk (data, ",;\t") != NULL))
    return TRUE;
  g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
                       "the file is cut short or holds no table");
  return FALSE;
}

ProfpipeTable *
ascend_csv_load (ProfpipeContext *context, const char *name, const char *const *paths,
                 const char *known_column)
{
  g_autoptr (ProfpipeTable) table = profpipe_table_new (name, NULL);
  gboolean any = FALSE;

  for (gsize i = 0; paths[i] != NULL; i++) {
    g_autoptr (GError) error = NULL;
    g_autoptr (ProfpipeInput) input =
        profpipe_context_open_input (context, paths[i], PROFPIPE_INPUT_TEXT, &error);
    if (input != NULL && check_is_table (input, &error) &&
        profpipe_table_load_csv (table, input, known_column, &error))
      any = TRUE;
    else
      ascend_tell_loss (context, paths[i], error, "its rows are lost");
  }
  return any ? g_steal_pointer (&table) : NULL;
}

ProfpipeTable *
ascend_csv_load_kind (const AscendCapture *capture, ProfpipeContext *context, const char *kind,
                      const char *known_column)
{
  ProfpipeTable *given = ascend_tasks_find_table (context, kind);

  if (given != NULL)
    return g_object_ref (given);

  g_auto (GStrv) paths = ascend_export_list (capture, context, kind, "csv");
  return ascend_csv_load (context, kind, (const char *const *) paths, known_column);
}

static void
check_column (ProfpipeContext *context, ProfpipeCursor *cursor, int column)
{
  g_autoptr (GError) error = NULL;
  gint64 time = 0;

  for (guint32 row = 0; error == NULL && profpipe_cursor_seek (cursor, row); row++)
    if (strstr (profpipe_cursor_get_text (cursor, column), "E+") != NULL)
      profpipe_cursor_get_decimal (cursor, column, 3, &time, &error);
  if (error != NULL)
    profpipe_context_report (context, PROFPIPE_SEVERITY_DAMAGE, NULL,
                             "%s; the column is copied as it is", error->message);
}

void
ascend_csv_check_times (ProfpipeContext *context, ProfpipeTable *table)
{
  const char *const moments = "(timestamp|start|stop|end|allocation|release)( time)?\\(us\\)";
  const char *const *headers = profpipe_table_get_columns (table);
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);

  for (int column = 0; headers[column] != NULL; column++)
    if (g_regex_match_simple (moments, headers[column], G_REGEX_CASELESS | G_REGEX_RAW, 0))
      check_column (context, cursor, column);
}
