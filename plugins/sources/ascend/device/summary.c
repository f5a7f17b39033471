/* SPDX-License-Identifier: Apache-2.0 */
#include "summary.h"

#include <math.h>
#include <string.h>

#define UNKNOWN "N/A"

typedef struct {
  const char *name, *type, *state, *core, *hf32, *tensors[6];
  gint64 model, id, stream, context, blocks, mix_blocks, start, duration;
  int device;
  guint32 event, place; /* the place is that of its counters */
} Row;

struct _AscendSummary {
  GStringChunk *texts;
  GStrv headers;
  guint n_counters;
  GArray *rows, *counters;
};

/* The kernels of one device, type and core. */
typedef struct {
  const Row *first;
  gint64 count, total, least, most;
} Group;

AscendSummary *
ascend_summary_new (const char *const *counters)
{
  AscendSummary *self = g_new0 (AscendSummary, 1);

  self->texts = g_string_chunk_new (1 << 16);
  self->headers = counters != NULL ? g_strdupv ((char **) counters) : g_new0 (char *, 1);
  self->n_counters = g_strv_length (self->headers);
  self->rows = g_array_new (FALSE, FALSE, sizeof (Row));
  self->counters = g_array_new (FALSE, FALSE, sizeof (double));
  return self;
}

void
ascend_summary_free (AscendSummary *self)
{
  g_string_chunk_free (self->texts);
  g_strfreev (self->headers);
  g_array_unref (self->rows);
  g_array_unref (self->counters);
  g_free (self);
}

/* Equal texts get equal addresses. */
static const char *
keep (AscendSummary *self, const char *text)
{
  return g_string_chunk_insert_const (self->texts, text != NULL ? text : UNKNOWN);
}

void
ascend_summary_add (AscendSummary *self, const AscendTask *task, guint32 event)
{
  const AscendOperatorInfo *info = task->info;
  Row row = {
    keep (self, task->name),
    keep (self, info->type),
    keep (self, info->state),
    keep (self, info->core),
    keep (self, info->hf32),
    { keep (self, info->inputs.shapes), keep (self, info->inputs.data_types),
      keep (self, info->inputs.formats), keep (self, info->outputs.shapes),
      keep (self, info->outputs.data_types), keep (self, info->outputs.formats) },
    task->model,
    task->id,
    task->stream,
    task->context,
    info->blocks,
    info->mix_blocks,
    task->start,
    task->end - task->start,
    task->device,
    event,
    self->rows->len,
  };

  g_array_append_val (self->rows, row);
  for (guint i = 0; i < self->n_counters; i++) {
    double value = info->counters != NULL ? info->counters[i] : NAN;
    g_array_append_val (self->counters, value);
  }
}

/* The cells of one row, each ended by a NUL. */
static void
put_text (GString *cells, const char *text)
{
  g_string_append_c (g_string_append (cells, text), '\0');
}

static void
put_number (GString *cells, gint64 number)
{
  if (number >= 0)
    profpipe_append_integer (cells, number);
  put_text (cells, number >= 0 ? "" : UNKNOWN);
}

static void
put_time (GString *cells, gint64 time)
{
  profpipe_append_microseconds (cells, time);
  put_text (cells, "");
}

static void
put_real (GString *cells, double value)
{
  if (isfinite (value))
    profpipe_append_double (cells, round (value * 1000) / 1000);
  put_text (cells, isfinite (value) ? "" : UNKNOWN);
}

static void
end_row (ProfpipeTable *table, GString *cells)
{
  g_autoptr (GPtrArray) texts = g_ptr_array_sized_new (64);

  for (const char *cell = cells->str; cell < cells->str + cells->len; cell += strlen (cell) + 1)
    g_ptr_array_add (texts, (gpointer) cell);
  g_ptr_array_add (texts, NULL);
  profpipe_table_add_row (table, (const char *const *) texts->pdata);
  g_string_truncate (cells, 0);
}

static void
put_row (const AscendSummary *self, GString *cells, const Row *row, gint64 wait)
{
  put_number (cells, row->device);
  put_number (cells, row->model >= 0 ? row->model : G_MAXUINT32);
  put_number (cells, row->id);
  put_number (cells, row->stream);
  put_text (cells, row->name);
  put_text (cells, row->type);
  put_text (cells, row->state);
  put_text (cells, row->core);
  put_time (cells, row->start);
  put_time (cells, row->duration);
  put_time (cells, wait);
  put_number (cells, row->blocks);
  put_number (cells, row->mix_blocks);
  put_text (cells, row->hf32);
  for (gsize i = 0; i < G_N_ELEMENTS (row->tensors); i++) {
    /* msprof has quotes within the cells of shapes. */
    gboolean quoted = i % 3 == 0 && !g_str_equal (row->tensors[i], UNKNOWN);
    g_string_append (g_string_append (cells, quoted ? "\"" : ""), row->tensors[i]);
    put_text (cells, quoted ? "\"" : "");
  }
  put_number (cells, row->context);
  for (guint i = 0; i < self->n_counters; i++)
    put_real (cells,
              g_array_index (self->counters, double, (gsize) row->place * self->n_counters + i));
}

static int
compare_rows (gconstpointer a, gconstpointer b)
{
  const Row *first = a, *second = b;

  if (first->device != second->device)
    return first->device < second->device ? -1 : 1;
  return (first->start > second->start) - (first->start < second->start);
}

static ProfpipeTable *
make_table (const AscendSummary *self)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  g_strv_builder_add_many (
      builder, "Device_id", "Model ID", "Task ID", "Stream ID", "Op Name", "OP Type", "OP State",
      "Task Type", "Task Start Time(us)", "Task Duration(us)", "Task Wait Time(us)", "Block Num",
      "Mix Block Num", "HF32 Eligible", "Input Shapes", "Input Data Types", "Input Formats",
      "Output Shapes", "Output Data Types", "Output Formats", "Context ID", NULL);
  g_strv_builder_addv (builder, (const char **) self->headers);

  g_auto (GStrv) headers = g_strv_builder_end (builder);
  return profpipe_table_new ("op_summary", (const char *const *) headers);
}

AscendTasks *
ascend_summary_make_tasks (AscendSummary *self, ProfpipeSegment *segment)
{
  AscendTasks *tasks = ascend_tasks_new (segment, NULL);
  g_autoptr (GString) cells = g_string_new (NULL);

  if (self->rows->len == 0)
    return tasks;
  g_array_sort (self->rows, compare_rows);
  tasks->table = make_table (self);
  tasks->n_operators = self->rows->len;
  tasks->operators = g_new (AscendOperator, self->rows->len);
  for (guint i = 0; i < self->rows->len; i++) {
    const Row *row = &g_array_index (self->rows, Row, i);
    gboolean follows = i > 0 && row[-1].device == row->device;

    put_row (self, cells, row,
             follows ? MAX (row->start - (row[-1].start + row[-1].duration), 0) : 0);
    end_row (tasks->table, cells);
    tasks->operators[i] = (AscendOperator){ row->start, row->duration, row->event, TRUE };
  }
  return tasks;
}

static guint
hash_kind (gconstpointer key)
{
  const Row *row = key;

  return g_direct_hash (row->type) * 31 + g_direct_hash (row->core) + (guint) row->device;
}

static gboolean
is_same_kind (gconstpointer a, gconstpointer b)
{
  const Row *first = a, *second = b;

  return first->device == second->device && first->type == second->type &&
         first->core == second->core;
}

static int
compare_totals (gconstpointer a, gconstpointer b)
{
  const Group *first = *(Group *const *) a, *second = *(Group *const *) b;

  if (first->first->device != second->first->device)
    return first->first->device < second->first->device ? -1 : 1;
  return (first->total < second->total) - (first->total > second->total);
}

static GPtrArray *
group_rows (const AscendSummary *self)
{
  GPtrArray *groups = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) by_kind = g_hash_table_new (hash_kind, is_same_kind);

  for (guint i = 0; i < self->rows->len; i++) {
    Row *row = &g_array_index (self->rows, Row, i);
    Group *group = g_hash_table_lookup (by_kind, row);

    if (g_str_equal (row->type, UNKNOWN) || g_str_equal (row->core, "COMMUNICATION"))
      continue;
    if (group == NULL) {
      group = g_memdup2 (&(Group){ row, .least = row->duration }, sizeof (Group));
      g_ptr_array_add (groups, group);
      g_hash_table_insert (by_kind, row, group);
    }
    group->count++;
    group->total = MIN (group->total + row->duration, PROFPIPE_TIME_LIMIT);
    group->least = MIN (group->least, row->duration);
    group->most = MAX (group->most, row->duration);
  }
  g_ptr_array_sort (groups, compare_totals);
  return groups;
}

ProfpipeTable *
ascend_summary_make_statistic (AscendSummary *self)
{
  g_autoptr (GPtrArray) groups = group_rows (self);
  g_autoptr (GString) cells = g_string_new (NULL);
  Group **all = (Group **) groups->pdata;
  double device_total = 0;

  if (groups->len == 0)
    return NULL;

  ProfpipeTable *table = profpipe_table_new (
      "op_statistic",
      (const char *[]){ "Device_id", "OP Type", "Core Type", "Count", "Total Time(us)",
                        "Min Time(us)", "Avg Time(us)", "Max Time(us)", "Ratio(%)", NULL });
  for (guint i = 0, summed = 0; i < groups->len; i++) {
    if (i == summed)
      for (device_total = 0;
           summed < groups->len && all[summed]->first->device == all[i]->first->device; summed++)
        device_total += (double) all[summed]->total;
    put_number (cells, all[i]->first->device);
    put_text (cells, all[i]->first->type);
    put_text (cells, all[i]->first->core);
    put_number (cells, all[i]->count);
    put_time (cells, all[i]->total);
    put_time (cells, all[i]->least);
    put_time (cells, (all[i]->total + all[i]->count / 2) / all[i]->count);
    put_time (cells, all[i]->most);
    put_real (cells, 100 * (double) all[i]->total / device_total);
    end_row (table, cells);
  }
  return table;
}
