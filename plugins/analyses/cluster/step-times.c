/* SPDX-License-Identifier: Apache-2.0 */
/* cluster_step_trace_time.csv: a row for each step of each rank, then of each pipeline stage. */
#include "msprof-analyze.h"

#include <math.h>

static const char *const columns[] = {
  "Computing",  "Communication(Not Overlapped)",
  "Overlapped", "Communication",
  "Free",       "Stage",
  "Bubble",     "Communication(Not Overlapped and Exclude Receive)",
  "Preparing",
};

#define N_COLUMNS G_N_ELEMENTS (columns)

typedef struct {
  char *step;
  gint64 rank;
  double microseconds[N_COLUMNS];
} Row;

static void
row_clear (gpointer data)
{
  g_free (((Row *) data)->step);
}

/* An empty cell is 0: not every writer has every column. */
static gboolean
read_row (ProfpipeTable *table, ProfpipeCursor *cursor, Row *row, GError **error)
{
  for (gsize i = 0; i < N_COLUMNS; i++) {
    int column = profpipe_table_find_column (table, columns[i]);
    gint64 nanoseconds = 0;

    if (*profpipe_cursor_get_text (cursor, column) == '\0')
      continue;
    if (!profpipe_cursor_get_decimal (cursor, column, 3, &nanoseconds, error))
      return FALSE;
    /* The vendor writes more digits than nanoseconds, and msprof-analyze passes them on. */
    row->microseconds[i] = g_ascii_strtod (profpipe_cursor_get_text (cursor, column), NULL);
  }
  row->step =
      g_strdup (profpipe_cursor_get_text (cursor, profpipe_table_find_column (table, "Step")));
  return TRUE;
}

/* Returns whether it gave any row. */
static gboolean
read_report (ProfpipeContext *context, const Rank *rank, GArray *rows)
{
  g_autofree char *path = rank_find_result (rank, "step_trace_time.csv");
  g_autoptr (ProfpipeTable) table = profpipe_table_new ("step_trace_time", NULL);
  g_autoptr (GError) error = NULL;

  if (path == NULL)
    return FALSE;

  g_autoptr (ProfpipeInput) input =
      profpipe_context_open_input (context, path, PROFPIPE_INPUT_TEXT, &error);
  if (input == NULL || !profpipe_table_load_csv (table, input, "Computing", &error)) {
    profpipe_context_report (context, PROFPIPE_SEVERITY_DAMAGE, path,
                             "%s; its digest is used instead", error->message);
    return FALSE;
  }

  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  guint n_before = rows->len;
  for (guint32 i = 0; profpipe_cursor_seek (cursor, i); i++) {
    Row row = { .rank = rank->number };

    if (read_row (table, cursor, &row, &error))
      g_array_append_val (rows, row);
    else
      profpipe_context_report (context, PROFPIPE_SEVERITY_DAMAGE, path, "%s; the row is left out",
                               error->message);
    g_clear_error (&error);
  }
  return rows->len > n_before;
}

static void
add_round (const Rank *rank, const Round *round, char *step, GArray *rows)
{
  gint64 stage = round->duration - round->preparing;
  const gint64 nanoseconds[N_COLUMNS] = {
    round->compute,
    round->exposed,
    round->communication - round->exposed,
    round->communication,
    MAX (stage - round->compute - round->exposed, 0),
    MAX (stage - round->receiving, 0),
    round->receiving,
    MAX (round->exposed - round->receiving, 0),
    round->preparing,
  };
  Row row = { .step = step, .rank = rank->number };

  for (gsize i = 0; i < N_COLUMNS; i++)
    row.microseconds[i] = (double) nanoseconds[i] / 1000;
  g_array_append_val (rows, row);
}

static void
read_digest (const Rank *rank, GArray *rows)
{
  guint n_steps = rank->has_own_steps ? 0 : rank->steps->len;

  if (n_steps == 0 && rank->all.duration > 0)
    add_round (rank, &rank->all, g_strdup (""), rows);
  for (guint i = 0; i < n_steps; i++) {
    const Round *step = &g_array_index (rank->steps, Round, i);

    add_round (rank, step, g_strdup_printf ("%" G_GINT64_FORMAT, step->id), rows);
  }
}

/* `index` is a stage's ranks, or NULL for a rank's row. Ranks count tensor shards first. */
static void
append_row (const Exchange *self, GString *out, const Row *row, const char *index)
{
  profpipe_append_csv_cell (out, row->step, -1);
  if (index != NULL)
    profpipe_append_csv_cell (g_string_append (out, ",stage,"), index, -1);
  else
    profpipe_append_integer (g_string_append (out, ",rank,"), row->rank);
  for (gsize i = 0; i < N_COLUMNS; i++)
    profpipe_append_double (g_string_append_c (out, ','), row->microseconds[i]);
  if (self->tensor_size > 0 && index != NULL)
    g_string_append (out, ",NA,NA,NA");
  else if (self->tensor_size > 0)
    g_string_append_printf (out, ",%d,%d,%d",
                            (int) (row->rank / self->tensor_size % self->data_size),
                            (int) (row->rank / self->tensor_size / self->data_size),
                            (int) (row->rank % self->tensor_size));
  g_string_append (out, "\r\n");
}

/* A stage's row holds the greatest of its ranks' values. */
static void
append_stage (const Exchange *self, GString *out, GArray *rows, GArray *stage)
{
  g_autoptr (GPtrArray) maxima = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) by_step = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GString) index = g_string_new (NULL);

  for (guint i = 0; i < rows->len; i++) {
    const Row *row = &g_array_index (rows, Row, i);
    Row *maximum = g_hash_table_lookup (by_step, row->step);

    if (!g_array_binary_search (stage, &row->rank, compare_integers, NULL))
      continue;
    if (maximum == NULL) {
      maximum = g_memdup2 (row, sizeof *row);
      g_ptr_array_add (maxima, maximum);
      g_hash_table_insert (by_step, row->step, maximum);
    }
    for (gsize j = 0; j < N_COLUMNS; j++)
      maximum->microseconds[j] = fmax (maximum->microseconds[j], row->microseconds[j]);
  }
  append_ranks (index, stage, TRUE);
  for (guint i = 0; i < maxima->len; i++)
    append_row (self, out, maxima->pdata[i], index->str);
}

gboolean
exchange_write_step_times (const Exchange *self, GError **error)
{
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (Row));
  g_autoptr (GPtrArray) stages = exchange_list_stages (self);
  g_autoptr (GString) text = g_string_new ("Step,Type,Index");
  Writer writer = { text, profpipe_context_create_output (self->context, STEP_TIMES_FILE, error) };

  if (writer.output == NULL)
    return FALSE;
  g_array_set_clear_func (rows, row_clear);
  for (guint i = 0; i < self->cluster->ranks->len; i++) {
    const Rank *rank = self->cluster->ranks->pdata[i];

    if (!read_report (self->context, rank, rows) && rank->has_device)
      read_digest (rank, rows);
  }

  for (gsize i = 0; i < N_COLUMNS; i++)
    g_string_append_printf (text, ",%s", columns[i]);
  g_string_append (text, self->tensor_size > 0 ? ",DP Index,PP Index,TP Index\r\n" : "\r\n");
  for (guint i = 0; i < rows->len; i++) {
    append_row (self, text, &g_array_index (rows, Row, i), NULL);
    writer_flush (&writer);
  }
  for (guint i = 0; i < stages->len; i++)
    append_stage (self, text, rows, stages->pdata[i]);
  profpipe_output_print (writer.output, text->str);
  return TRUE;
}
