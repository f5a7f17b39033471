/* SPDX-License-Identifier: Apache-2.0 */
/* The job on one timeline: a row of cells for each rank, on the aligned clock. */
#include "cluster.h"

/* The cells of all rows together; a large job's rows are coarser. */
#define MAX_CELLS_OF_JOB (256 << 10)
#define LEVELS 9

enum {
  COLUMN_RANK,
  COLUMN_ALIGNED,
  COLUMN_START,
  COLUMN_CELL,
  COLUMN_COMPUTE,
  COLUMN_COMMUNICATION
};

static int
measure_level (ProfpipeIntervals *times, gint64 start, gint64 cell)
{
  gint64 time = times != NULL ? profpipe_intervals_measure (times, start, start + cell) : 0;

  return (int) ((LEVELS * time + cell / 2) / cell);
}

void
activity_fill (Activity *self, gint64 start, gint64 end, ProfpipeIntervals *compute,
               ProfpipeIntervals *communication)
{
  gint64 span = CLAMP (end - start, 1, MAX_AMOUNT), cell = (span + MAX_CELLS - 1) / MAX_CELLS;
  gint64 count = (span + cell - 1) / cell;

  *self = (Activity){ start, cell, compute != NULL ? g_malloc0 (count + 1) : NULL,
                      g_malloc0 (count + 1) };
  for (gint64 i = 0; i < count; i++) {
    int computing = measure_level (compute, start + i * cell, cell);
    int communicating = measure_level (communication, start + i * cell, cell);

    if (compute != NULL)
      self->compute[i] = (char) ('0' + computing);
    self->communication[i] = (char) ('0' + MIN (communicating, LEVELS - computing));
  }
}

/* `taken`, which may be NULL, has what another layer leaves no room for. */
static char *
merge_cells (const char *cells, guint factor, const char *taken)
{
  gsize length = strlen (cells), n_taken = taken != NULL ? strlen (taken) : 0;
  GString *merged = g_string_new (NULL);

  for (gsize first = 0; first < length; first += factor) {
    guint sum = factor / 2, room = LEVELS - (merged->len < n_taken ? taken[merged->len] - '0' : 0);

    for (gsize i = first; i < MIN (first + factor, length); i++)
      sum += cells[i] - '0';
    g_string_append_c (merged, (char) ('0' + MIN (sum / MAX (factor, 1), room)));
  }
  return g_string_free (merged, FALSE);
}

ProfpipeTable *
cluster_tabulate_activity (const ProfpipeCluster *self)
{
  g_autoptr (ProfpipeTable) table = profpipe_table_new_typed (TABLE_JOB_TIMELINE, NULL);
  guint factor = MIN ((guint64) self->ranks->len * MAX_CELLS / MAX_CELLS_OF_JOB, MAX_CELLS - 1) + 1;

  profpipe_table_add_column (table, "rank", PROFPIPE_COLUMN_INTEGER);
  profpipe_table_add_column (table, "aligned", PROFPIPE_COLUMN_INTEGER);
  profpipe_table_add_column (table, "start_ns", PROFPIPE_COLUMN_NANOSECONDS);
  profpipe_table_add_column (table, "cell_ns", PROFPIPE_COLUMN_NANOSECONDS);
  profpipe_table_add_column (table, "compute", PROFPIPE_COLUMN_TEXT);
  profpipe_table_add_column (table, "communication", PROFPIPE_COLUMN_TEXT);
  for (guint i = 0; i < self->ranks->len && self->numbered; i++) {
    const Rank *rank = self->ranks->pdata[i];
    const Activity *activity = &rank->activity;

    if (activity->communication == NULL)
      continue;

    g_autofree char *compute =
        activity->compute != NULL ? merge_cells (activity->compute, factor, NULL) : NULL;
    g_autofree char *communication = merge_cells (activity->communication, factor, compute);
    gint64 start = add_capped (activity->start, rank->offset);
    profpipe_table_begin_row (table);
    profpipe_table_set_integer (table, COLUMN_RANK, rank->number);
    profpipe_table_set_integer (table, COLUMN_ALIGNED, rank->aligned);
    profpipe_table_set_integer (table, COLUMN_START,
                                CLAMP (start, -PROFPIPE_TIME_LIMIT, PROFPIPE_TIME_LIMIT));
    profpipe_table_set_integer (table, COLUMN_CELL, activity->cell * factor);
    profpipe_table_set_text (table, COLUMN_COMPUTE, compute);
    profpipe_table_set_text (table, COLUMN_COMMUNICATION, communication);
  }
  return profpipe_table_get_n_rows (table) > 1 ? g_steal_pointer (&table) : NULL;
}

static gint64
get_number (ProfpipeCursor *cursor, int column)
{
  gint64 value = 0;

  return profpipe_cursor_get_integer (cursor, column, &value) ? value : 0;
}

/* Starts count from the origin, which is a text, so that JavaScript reads all of them exactly. */
void
activity_append_json (GString *out, ProfpipeTable *table)
{
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  gint64 origin = G_MAXINT64;

  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++)
    origin = MIN (origin, get_number (cursor, COLUMN_START));
  g_string_append_printf (out, "{\"format\":1,\"origin_ns\":\"%" G_GINT64_FORMAT "\",\"rows\":[",
                          origin);
  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++) {
    g_string_append_printf (out,
                            "%s\n{\"rank\":%" G_GINT64_FORMAT ",\"aligned\":%s,\"start_ns\":"
                            "%" G_GINT64_FORMAT ",\"cell_ns\":%" G_GINT64_FORMAT ",\"compute\":",
                            row > 0 ? "," : "", get_number (cursor, COLUMN_RANK),
                            get_number (cursor, COLUMN_ALIGNED) != 0 ? "true" : "false",
                            get_number (cursor, COLUMN_START) - origin,
                            get_number (cursor, COLUMN_CELL));
    profpipe_append_json_string (out, profpipe_cursor_get_text (cursor, COLUMN_COMPUTE), -1);
    profpipe_append_json_string (g_string_append (out, ",\"communication\":"),
                                 profpipe_cursor_get_text (cursor, COLUMN_COMMUNICATION), -1);
    g_string_append_c (out, '}');
  }
  g_string_append (out, "\n]}");
}
