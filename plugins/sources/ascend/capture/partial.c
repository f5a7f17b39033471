/* SPDX-License-Identifier: Apache-2.0 */
/* msprof can export only some steps, and nothing in such an export says so. It shows only beside a
 * database or the raw data, whose kernels begin before its first or go on after its last. */
#include "database/database.h"
#include "export/csv.h"
#include "raw/raw.h"

#include <string.h>

/* A whole export lacks a few kernels too, such as those that set up the AI CPU. */
#define MANY_KERNELS 32
#define LARGE_PERCENT 10

/* The sources' clocks agree better than this. */
#define SLACK_NS 1000

static gsize
count_lines (ProfpipeContext *quiet, char **paths)
{
  gsize count = 0, size = 0;

  for (char **path = paths; *path != NULL; path++) {
    g_autoptr (ProfpipeInput) input =
        profpipe_context_open_input (quiet, *path, PROFPIPE_INPUT_TEXT, NULL);
    const char *text = input != NULL ? profpipe_input_get_data (input, &size) : NULL;

    for (const char *at = text; at != NULL && (at = memchr (at, '\n', text + size - at)); at++)
      count++;
  }
  return count;
}

/* Counts the kernels that begin outside the table's time; none if that cannot be told. */
static gsize
count_outside (ProfpipeTable *table, const AscendStarts *starts)
{
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  int column = ascend_find_operator_columns (table).start;
  gint64 first = G_MAXINT64, last = G_MININT64, time = 0;
  gsize n_outside = 0;

  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++) {
    if (!profpipe_cursor_get_decimal (cursor, column, 3, &time, NULL))
      return 0;
    first = MIN (first, time);
    last = MAX (last, time);
  }
  for (gsize i = 0; i < starts->length; i++)
    n_outside += starts->times[i] + SLACK_NS < first || starts->times[i] - SLACK_NS > last;
  /* If they share no time at all, they have different clocks. */
  return n_outside < starts->length ? n_outside : 0;
}

static gboolean
is_notable (gsize n_lacking, gsize n_kernels)
{
  return n_lacking >= MANY_KERNELS ||
         (n_lacking > 1 && n_lacking * 100 >= n_kernels * LARGE_PERCENT);
}

void
ascend_capture_pass_partial_export (AscendCapture *self)
{
  if (self->second_source == ASCEND_SOURCE_AUTO)
    return;

  g_autoptr (ProfpipeContext) quiet = profpipe_context_new_for_reading (self->root);
  g_auto (GStrv) paths = ascend_export_list (self, quiet, ASCEND_TABLE_OPERATORS, "csv");
  gboolean has_database = self->second_source == ASCEND_SOURCE_DATABASE;
  AscendStarts starts = { 0 };

  for (char **path = has_database ? self->databases : self->profiles; *path != NULL; path++)
    (has_database ? ascend_database_list_kernels : ascend_raw_list_kernels) (*path, &starts);

  /* Most exports have a row for each, and need not be read twice. */
  gsize n_rows = count_lines (quiet, paths) - g_strv_length (paths);
  g_autoptr (ProfpipeTable) table =
      n_rows < starts.length
          ? ascend_csv_load (quiet, ASCEND_TABLE_OPERATORS, (const char *const *) paths, NULL)
          : NULL;
  gsize n_lacking = table != NULL ? count_outside (table, &starts) : 0;

  if (is_notable (n_lacking, starts.length)) {
    self->source = self->second_source;
    self->n_unexported = n_lacking;
  }
  profpipe_storage_free (starts.times);
}
