/* SPDX-License-Identifier: Apache-2.0 */

/* The tables that the analyses know by name. */

#include "model/table-private.h"

#define MOST_COLUMNS 18

typedef enum {
  NEEDED,
  OPTIONAL,
  FLAG, /* optional; as text it may be a word, such as `true` */
} Use;

typedef struct {
  const char *name;
  ProfpipeColumnType type;
  Use use;
} Column;

typedef struct {
  const char *name;
  Column columns[MOST_COLUMNS + 1];
} Schema;

static const Schema schemas[] = {
  { PROFPIPE_TABLE_RANK_GROUPS,
    { { "group", PROFPIPE_COLUMN_TEXT, NEEDED },
      { "size", PROFPIPE_COLUMN_INTEGER, OPTIONAL },
      { "purpose", PROFPIPE_COLUMN_TEXT, OPTIONAL },
      { "members", PROFPIPE_COLUMN_TEXT, OPTIONAL } } },
  { PROFPIPE_TABLE_STEP_TIMES,
    { { "rank", PROFPIPE_COLUMN_INTEGER, OPTIONAL },
      { "device", PROFPIPE_COLUMN_INTEGER, OPTIONAL },
      { "step", PROFPIPE_COLUMN_INTEGER, OPTIONAL },
      { "compute_ns", PROFPIPE_COLUMN_NANOSECONDS, NEEDED },
      { "communication_ns", PROFPIPE_COLUMN_NANOSECONDS, NEEDED },
      { "exposed_communication_ns", PROFPIPE_COLUMN_NANOSECONDS, NEEDED },
      { "idle_ns", PROFPIPE_COLUMN_NANOSECONDS, NEEDED },
      { "preparing_ns", PROFPIPE_COLUMN_NANOSECONDS, OPTIONAL } } },
  { PROFPIPE_TABLE_COLLECTIVE_CALLS,
    { { "name", PROFPIPE_COLUMN_TEXT, NEEDED },
      { "group", PROFPIPE_COLUMN_TEXT, OPTIONAL },
      { "sequence", PROFPIPE_COLUMN_INTEGER, OPTIONAL },
      { "step", PROFPIPE_COLUMN_INTEGER, OPTIONAL },
      { "start_ns", PROFPIPE_COLUMN_NANOSECONDS, NEEDED },
      { "duration_ns", PROFPIPE_COLUMN_NANOSECONDS, NEEDED } } },
  { PROFPIPE_TABLE_MEMORY_SAMPLES,
    { { "device", PROFPIPE_COLUMN_INTEGER, OPTIONAL },
      { "time_ns", PROFPIPE_COLUMN_NANOSECONDS, NEEDED },
      { "allocated_bytes", PROFPIPE_COLUMN_INTEGER, NEEDED },
      { "reserved_bytes", PROFPIPE_COLUMN_INTEGER, OPTIONAL } } },
  { PROFPIPE_TABLE_ALLOCATIONS,
    { { "name", PROFPIPE_COLUMN_TEXT, OPTIONAL },
      { "device", PROFPIPE_COLUMN_INTEGER, OPTIONAL },
      { "bytes", PROFPIPE_COLUMN_INTEGER, NEEDED },
      { "start_ns", PROFPIPE_COLUMN_NANOSECONDS, NEEDED },
      { "end_ns", PROFPIPE_COLUMN_NANOSECONDS, OPTIONAL } } },
  { PROFPIPE_TABLE_INPUT_STAGES,
    { { "name", PROFPIPE_COLUMN_TEXT, NEEDED },
      { "workers", PROFPIPE_COLUMN_INTEGER, OPTIONAL },
      { "cpu_percent_per_worker", PROFPIPE_COLUMN_REAL, OPTIONAL },
      { "queue_fill_percent", PROFPIPE_COLUMN_REAL, OPTIONAL },
      { "bottleneck", PROFPIPE_COLUMN_INTEGER, FLAG },
      { "advice", PROFPIPE_COLUMN_TEXT, OPTIONAL } } },
  { PROFPIPE_TABLE_CLOCK_SAMPLES,
    { { "device", PROFPIPE_COLUMN_INTEGER, NEEDED },
      { "time_ns", PROFPIPE_COLUMN_NANOSECONDS, NEEDED },
      { "hertz", PROFPIPE_COLUMN_INTEGER, NEEDED } } },
  { PROFPIPE_TABLE_OPERATOR_STATS,
    { { "name", PROFPIPE_COLUMN_TEXT, NEEDED },
      { "input_shapes", PROFPIPE_COLUMN_TEXT, NEEDED },
      { "input_types", PROFPIPE_COLUMN_TEXT, NEEDED },
      { "calls", PROFPIPE_COLUMN_INTEGER, NEEDED },
      { "total_duration_ns", PROFPIPE_COLUMN_NANOSECONDS, NEEDED },
      { "flops_per_call", PROFPIPE_COLUMN_INTEGER, NEEDED },
      { "bytes_per_call", PROFPIPE_COLUMN_INTEGER, NEEDED },
      { "tflops_per_second", PROFPIPE_COLUMN_REAL, NEEDED },
      { "terabytes_per_second", PROFPIPE_COLUMN_REAL, NEEDED },
      { "bound", PROFPIPE_COLUMN_TEXT, NEEDED },
      { "efficiency", PROFPIPE_COLUMN_REAL, NEEDED },
      { "category", PROFPIPE_COLUMN_TEXT, NEEDED },
      { "estimated", PROFPIPE_COLUMN_INTEGER, NEEDED },
      { "arguments", PROFPIPE_COLUMN_TEXT, NEEDED },
      { "precision", PROFPIPE_COLUMN_TEXT, NEEDED },
      { "device_model", PROFPIPE_COLUMN_TEXT, NEEDED },
      { "kernel", PROFPIPE_COLUMN_TEXT, NEEDED },
      { "longest_start_ns", PROFPIPE_COLUMN_NANOSECONDS, NEEDED } } },
  { PROFPIPE_TABLE_MODULE_STATS,
    { { "path", PROFPIPE_COLUMN_TEXT, NEEDED },
      { "class", PROFPIPE_COLUMN_TEXT, NEEDED },
      { "pass", PROFPIPE_COLUMN_TEXT, NEEDED },
      { "calls", PROFPIPE_COLUMN_INTEGER, NEEDED },
      { "self_duration_ns", PROFPIPE_COLUMN_NANOSECONDS, NEEDED },
      { "total_duration_ns", PROFPIPE_COLUMN_NANOSECONDS, NEEDED },
      { "recomputed_calls", PROFPIPE_COLUMN_INTEGER, NEEDED },
      { "recomputed_self_duration_ns", PROFPIPE_COLUMN_NANOSECONDS, NEEDED },
      { "recomputed_total_duration_ns", PROFPIPE_COLUMN_NANOSECONDS, NEEDED },
      { "longest_start_ns", PROFPIPE_COLUMN_NANOSECONDS, NEEDED } } },
  { PROFPIPE_TABLE_CATEGORY_STATS,
    { { "category", PROFPIPE_COLUMN_TEXT, NEEDED },
      { "kernels", PROFPIPE_COLUMN_INTEGER, NEEDED },
      { "total_duration_ns", PROFPIPE_COLUMN_NANOSECONDS, NEEDED },
      { "share", PROFPIPE_COLUMN_REAL, NEEDED } } },
  { PROFPIPE_TABLE_ANNOTATION_STATS,
    { { "name", PROFPIPE_COLUMN_TEXT, NEEDED },
      { "calls", PROFPIPE_COLUMN_INTEGER, NEEDED },
      { "self_duration_ns", PROFPIPE_COLUMN_NANOSECONDS, NEEDED },
      { "total_duration_ns", PROFPIPE_COLUMN_NANOSECONDS, NEEDED } } },
  { PROFPIPE_TABLE_STEP_RATES,
    { { "rank", PROFPIPE_COLUMN_INTEGER, NEEDED },
      { "device", PROFPIPE_COLUMN_INTEGER, NEEDED },
      { "step", PROFPIPE_COLUMN_INTEGER, NEEDED },
      { "phase", PROFPIPE_COLUMN_TEXT, NEEDED },
      { "duration_ns", PROFPIPE_COLUMN_NANOSECONDS, NEEDED },
      { "matrix_flops", PROFPIPE_COLUMN_REAL, NEEDED },
      { "covered", PROFPIPE_COLUMN_REAL, NEEDED },
      { "flop_utilisation", PROFPIPE_COLUMN_REAL, NEEDED },
      { "tokens", PROFPIPE_COLUMN_INTEGER, NEEDED },
      { "tokens_per_second", PROFPIPE_COLUMN_REAL, NEEDED } } },
  { PROFPIPE_TABLE_PHASE_RATES,
    { { "phase", PROFPIPE_COLUMN_TEXT, NEEDED },
      { "steps", PROFPIPE_COLUMN_INTEGER, NEEDED },
      { "tokens", PROFPIPE_COLUMN_INTEGER, NEEDED },
      { "duration_ns", PROFPIPE_COLUMN_NANOSECONDS, NEEDED },
      { "tokens_per_second", PROFPIPE_COLUMN_REAL, NEEDED } } },
  { PROFPIPE_TABLE_DEVICE_PEAKS,
    { { "device_model", PROFPIPE_COLUMN_TEXT, NEEDED },
      { "precision", PROFPIPE_COLUMN_TEXT, NEEDED },
      { "peak_tflops_per_second", PROFPIPE_COLUMN_REAL, NEEDED },
      { "reachable_tflops_per_second", PROFPIPE_COLUMN_REAL, NEEDED },
      { "terabytes_per_second", PROFPIPE_COLUMN_REAL, NEEDED },
      { "source", PROFPIPE_COLUMN_TEXT, NEEDED },
      { "link_gigabytes_per_second", PROFPIPE_COLUMN_REAL, OPTIONAL } } },
  { PROFPIPE_TABLE_UNIT_USE,
    { { "name", PROFPIPE_COLUMN_TEXT, NEEDED },
      { "shapes", PROFPIPE_COLUMN_TEXT, OPTIONAL },
      { "calls", PROFPIPE_COLUMN_INTEGER, NEEDED },
      { "duration_ns", PROFPIPE_COLUMN_NANOSECONDS, NEEDED },
      { "unit", PROFPIPE_COLUMN_TEXT, NEEDED },
      { "ratio", PROFPIPE_COLUMN_REAL, NEEDED } } },
};

static const Schema *
find_schema (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (schemas); i++)
    if (strcmp (schemas[i].name, name) == 0)
      return &schemas[i];
  return NULL;
}

ProfpipeTable *
profpipe_table_new_known (const char *name)
{
  g_return_val_if_fail (name != NULL, NULL);

  const Schema *schema = find_schema (name);
  if (schema == NULL)
    return NULL;

  ProfpipeTable *self = profpipe_table_new_typed (name, NULL);
  for (const Column *column = schema->columns; column->name != NULL; column++)
    profpipe_table_add_column (self, column->name, column->type);
  return self;
}

/* Returns the name of a column that the schema lacks, or NULL. */
static const char *
find_stranger (ProfpipeTable *self, const Schema *schema)
{
  for (guint i = 0; i < self->columns->len; i++) {
    const Column *column = schema->columns;

    while (column->name != NULL && profpipe_table_find_column (self, column->name) != (int) i)
      column++;
    if (column->name == NULL)
      return self->columns->pdata[i];
  }
  return NULL;
}

static char *
find_fault_in_text (ProfpipeTable *self, const Column *column, int number)
{
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (self);

  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++) {
    const char *text = profpipe_cursor_get_text (cursor, number);

    if (*text != '\0' && !profpipe_is_decimal (text, strlen (text))) {
      g_autofree char *start = g_utf8_substring (text, 0, MIN (g_utf8_strlen (text, -1), 60));
      return g_strdup_printf ("the column '%s' holds %s, but row %u gives it \"%s\"", column->name,
                              profpipe_column_type_describe (column->type), row + 1, start);
    }
  }
  return NULL;
}

/* A table may lack an optional column or have further ones. With both, one is likely misnamed. */
static char *
find_fault (ProfpipeTable *self, const Schema *schema, const Column *column)
{
  int number = profpipe_table_find_column (self, column->name);
  ProfpipeColumnType type = profpipe_table_get_column_type (self, number);

  if (number < 0) {
    const char *stranger = find_stranger (self, schema);

    if (stranger != NULL)
      return g_strdup_printf ("it lacks the column '%s', and has the unknown column '%s'",
                              column->name, stranger);
    return column->use == NEEDED ? g_strdup_printf ("it lacks the column '%s'", column->name)
                                 : NULL;
  }
  if (type == PROFPIPE_COLUMN_UNTYPED)
    return column->type == PROFPIPE_COLUMN_TEXT || column->use == FLAG
               ? NULL
               : find_fault_in_text (self, column, number);
  if (type == column->type)
    return NULL;
  return g_strdup_printf ("the column '%s' must hold %s, not %s", column->name,
                          profpipe_column_type_describe (column->type),
                          profpipe_column_type_describe (type));
}

gboolean
profpipe_table_check (ProfpipeTable *self, GError **error)
{
  g_return_val_if_fail (PROFPIPE_IS_TABLE (self), FALSE);

  const Schema *schema = find_schema (self->name);
  g_autofree char *fault = g_strdup (self->misfit);

  for (gsize i = 0; fault == NULL && schema != NULL && schema->columns[i].name != NULL; i++)
    fault = find_fault (self, schema, &schema->columns[i]);
  if (fault != NULL)
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT, "the table '%s' is refused: %s",
                 self->name, fault);
  return fault == NULL;
}
