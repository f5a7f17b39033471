/* SPDX-License-Identifier: Apache-2.0 */
/* op_summary, from the operators that a reader of records gives. */
#include "summary.h"

#include "append.h"

#include <math.h>
#include <string.h>

#define MOST_COUNTER_LENGTH 32

typedef struct {
  AscendOperator described;
  gint64 model, id, context;
  gboolean has_counters;
} Row;

struct _AscendSummary {
  AscendTasks *tasks;
  GStrv headers;
  gsize n_counters;
  guint8 *is_count; /* for each counter */
  Row *rows;
  double *counters;
  guint32 n_rows;
};

/* The cells of a kernel that stand before the times, and those after. */
typedef struct {
  char *text;
  gsize middle, length;
} Cells;

AscendSummary *
ascend_summary_new (AscendTasks *tasks, const char *const *counters)
{
  AscendSummary *self = g_new0 (AscendSummary, 1);

  self->tasks = tasks;
  self->headers = counters != NULL ? g_strdupv ((char **) counters) : g_new0 (char *, 1);
  self->n_counters = g_strv_length (self->headers);
  self->is_count = g_new0 (guint8, self->n_counters + 1);
  for (gsize i = 0; i < self->n_counters; i++)
    self->is_count[i] = g_str_has_suffix (self->headers[i], "total_cycles");
  return self;
}

void
ascend_summary_free (AscendSummary *self)
{
  g_strfreev (self->headers);
  g_free (self->is_count);
  profpipe_storage_free (self->rows);
  profpipe_storage_free (self->counters);
  g_free (self);
}

void
ascend_summary_add (AscendSummary *self, const AscendTask *task, guint32 event)
{
  const AscendOperatorInfo *info = task->info;
  const AscendKernel kernel = { task->name,    info->type,   info->core,
                                info->state,   info->hf32,   info->inputs,
                                info->outputs, info->blocks, .mix_blocks = info->mix_blocks };
  Row row = { { task->start, task->end - task->start, event, TRUE,
                ascend_tasks_intern (self->tasks, &kernel), task->device,
                task->stream >= 0 && task->stream <= G_MAXINT32 ? (gint32) task->stream : -1 },
              task->model,
              task->id,
              task->context != G_MAXUINT32 ? task->context : -1,
              info->counters != NULL && self->n_counters > 0 };

  if (row.has_counters) {
    self->counters = profpipe_storage_reserve (
        self->counters, ((gsize) self->n_rows + 1) * self->n_counters, sizeof (double));
    memcpy (self->counters + self->n_rows * self->n_counters, info->counters,
            self->n_counters * sizeof (double));
  }
  profpipe_storage_append (self->rows, self->n_rows, row);
}

#define TEN(a, b)                                                                                  \
  a b "0", a b "1", a b "2", a b "3", a b "4", a b "5", a b "6", a b "7", a b "8", a b "9"
#define HUNDRED(a)                                                                                 \
  TEN (a, "0"), TEN (a, "1"), TEN (a, "2"), TEN (a, "3"), TEN (a, "4"), TEN (a, "5"),              \
      TEN (a, "6"), TEN (a, "7"), TEN (a, "8"), TEN (a, "9")

/* Each can be copied as four bytes from any of its digits. */
static const char triples[1000][8] = {
  HUNDRED ("0"), HUNDRED ("1"), HUNDRED ("2"), HUNDRED ("3"), HUNDRED ("4"),
  HUNDRED ("5"), HUNDRED ("6"), HUNDRED ("7"), HUNDRED ("8"), HUNDRED ("9"),
};

/* The lengths of counters cannot be foreseen, so they decide as few branches as can be. */
static inline char *
put_whole (char *to, guint64 number)
{
  guint groups[6], n_groups = 0;

  for (; number >= 1000; number /= 1000)
    groups[n_groups++] = number % 1000;

  guint n_zeros = (number < 100) + (number < 10);
  to = (char *) memcpy (to, triples[number] + n_zeros, 4) + 3 - n_zeros;
  while (n_groups > 0)
    to = (char *) memcpy (to, triples[groups[--n_groups]], 4) + 3;
  return to;
}

/* It writes at most MOST_COUNTER_LENGTH bytes. */
static inline char *
put_thousandths (char *to, double value, gboolean is_count)
{
  if (!(fabs (value) < 1e15))
    return to + strlen (g_ascii_formatd (to, MOST_COUNTER_LENGTH, "%.15g", value));

  guint64 number = (guint64) (gint64) (fabs (value) * 1000 + 0.5);
  const char *part = triples[number % 1000];
  if (value < 0 && number > 0)
    *to++ = '-';
  to = put_whole (to, number / 1000);
  if (is_count && number % 1000 == 0)
    return to;
  *to = '.';
  memcpy (to + 1, part, 4);
  return to + 2 + (part[2] != '0') + ((part[1] != '0') | (part[2] != '0'));
}

void
ascend_append_thousandths (GString *out, double value)
{
  char text[MOST_COUNTER_LENGTH];

  g_string_append_len (out, text, put_thousandths (text, value, FALSE) - text);
}

void
ascend_append_cell (GString *line, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text != NULL ? text : "N/A", -1);
  gboolean is_quoted = strpbrk (valid, ",\"\r\n") != NULL;

  g_string_append (line, is_quoted ? ",\"" : ",");
  for (const char *at = valid; *at != '\0'; at++)
    g_string_append_len (line, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
  if (is_quoted)
    g_string_append_c (line, '"');
}

void
ascend_add_figures (ProfpipeTable *table, int device, const char *name, const double *figures,
                    gsize n_figures)
{
  g_autoptr (GString) line = g_string_new (NULL);

  profpipe_append_integer (line, device);
  ascend_append_cell (line, name);
  for (gsize i = 0; i < n_figures; i++) {
    if (isfinite (figures[i]))
      ascend_append_thousandths (g_string_append_c (line, ','), figures[i]);
    else
      ascend_append_cell (line, NULL);
  }
  profpipe_table_add_line (table, line->str, line->len);
}

static void
append_number (GString *line, gint64 number)
{
  if (number >= 0)
    profpipe_append_integer (g_string_append_c (line, ','), number);
  else
    APPEND_LITERAL (line, ",N/A");
}

/* msprof has quotes within the cells of shapes. */
static void
append_tensors (GString *line, const AscendTensors *tensors)
{
  g_autofree char *shapes =
      tensors->shapes != NULL ? g_strconcat ("\"", tensors->shapes, "\"", NULL) : NULL;

  ascend_append_cell (line, shapes);
  ascend_append_cell (line, tensors->data_types);
  ascend_append_cell (line, tensors->formats);
}

static Cells
make_cells (const AscendKernel *kernel)
{
  GString *line = g_string_new (NULL);
  Cells cells;

  ascend_append_cell (line, kernel->name);
  ascend_append_cell (line, kernel->type);
  ascend_append_cell (line, kernel->state);
  ascend_append_cell (line, kernel->core);
  cells.middle = line->len;
  append_number (line, kernel->blocks);
  append_number (line, kernel->mix_blocks);
  ascend_append_cell (line, kernel->hf32);
  append_tensors (line, &kernel->inputs);
  append_tensors (line, &kernel->outputs);
  cells.length = line->len;
  cells.text = g_string_free (line, FALSE);
  return cells;
}

static void
append_row (GString *line, const Row *row, const Cells *cells, gint64 wait)
{
  profpipe_append_integer (line, row->described.device);
  append_number (line, row->model >= 0 ? row->model : G_MAXUINT32);
  append_number (line, row->id);
  append_number (line, row->described.stream);
  append_bytes (line, cells->text, cells->middle);
  profpipe_append_microseconds (g_string_append_c (line, ','), row->described.start);
  profpipe_append_microseconds (APPEND_LITERAL (line, "\t,"), row->described.duration);
  profpipe_append_microseconds (g_string_append_c (line, ','), wait);
  append_bytes (line, cells->text + cells->middle, cells->length - cells->middle);
  append_number (line, row->context);
}

static void
append_counters (const AscendSummary *self, GString *line, const double *counters)
{
  gsize length = line->len;
  char *to =
      g_string_set_size (line, length + self->n_counters * (MOST_COUNTER_LENGTH + 1))->str + length;

  for (gsize i = 0; i < self->n_counters; i++) {
    *to++ = ',';
    to = counters != NULL && isfinite (counters[i])
             ? put_thousandths (to, counters[i], self->is_count[i])
             : stpcpy (to, "N/A");
  }
  g_string_truncate (line, (gsize) (to - line->str));
}

/* They are rounded as the table has them, so that every source gives the same. */
static void
set_ratios (gint32 *ratios, const int *places, const double *counters)
{
  for (gsize i = 0; places[i] >= 0; i++) {
    double ratio = counters != NULL ? counters[places[i]] : NAN;
    ratios[i] =
        ratio >= 0 ? (gint32) (MIN (ratio, 1000) * 1000 + 0.5) * (ASCEND_RATIO_SCALE / 1000) : -1;
  }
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

static guint32 *
sort_rows (const AscendSummary *self)
{
  guint32 *order = profpipe_storage_new (guint32, self->n_rows);
  profpipe_autostorage gint64 *keys = profpipe_storage_new (gint64, self->n_rows);

  for (guint32 i = 0; i < self->n_rows; i++) {
    order[i] = i;
    keys[i] = self->rows[i].described.start;
  }
  profpipe_sort_rows (order, self->n_rows, keys);
  for (guint32 i = 0; i < self->n_rows; i++)
    keys[i] = self->rows[i].described.device;
  profpipe_sort_rows (order, self->n_rows, keys);
  return order;
}

void
ascend_summary_finish (AscendSummary *self)
{
  AscendTasks *tasks = self->tasks;

  if (self->n_rows == 0)
    return;

  profpipe_autostorage guint32 *order = sort_rows (self);
  profpipe_autostorage Cells *cells = profpipe_storage_new (Cells, tasks->kernels->len);
  g_autofree int *ratios = ascend_tasks_choose_ratios (tasks, (const char *const *) self->headers);
  g_autoptr (GString) line = g_string_new (NULL);

  tasks->table = make_table (self);
  tasks->n_operators = self->n_rows;
  tasks->operators = profpipe_storage_new (AscendOperator, self->n_rows);
  tasks->ratios = profpipe_storage_new (gint32, self->n_rows * tasks->n_ratios);
  for (guint i = 0; i < tasks->kernels->len; i++)
    cells[i] = make_cells (tasks->kernels->pdata[i]);
  for (guint32 i = 0; i < self->n_rows; i++) {
    const Row *row = &self->rows[order[i]];
    const double *counters =
        row->has_counters ? self->counters + order[i] * self->n_counters : NULL;
    AscendOperator *own = &tasks->operators[i];

    *own = row->described;
    append_row (g_string_truncate (line, 0), row, &cells[own->kernel->index],
                i > 0 && own[-1].device == own->device
                    ? MAX (own->start - (own[-1].start + own[-1].duration), 0)
                    : 0);
    append_counters (self, line, counters);
    profpipe_table_add_line (tasks->table, line->str, line->len);
    set_ratios (ascend_tasks_get_ratios (tasks, i), ratios, counters);
  }
  for (guint i = 0; i < tasks->kernels->len; i++)
    g_free (cells[i].text);
}
