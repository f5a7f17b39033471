/* SPDX-License-Identifier: Apache-2.0 */
/* op_summary, from the operators that a reader of records gives. Its rows are spelt when they are
 * read, which is mostly once. */
#include "summary.h"

#include "append.h"

#include <math.h>
#include <string.h>

/* What a row has beside its AscendOperator. */
typedef struct {
  gint64 model, id, context;
  gsize counters; /* where their text begins; it ends where the next row's begins */
} Row;

/* A kernel's cells: its name, the others before the times, and those after. */
typedef struct {
  char *text;
  gsize named, middle, length;
  gboolean is_harmless; /* to a spreadsheet */
} Cells;

/* It is reference-counted, with g_atomic_rc_box. */
struct _AscendSummary {
  AscendTasks *tasks; /* until it is finished */
  GStrv headers;
  gsize n_counters;
  guint8 *is_count; /* for each counter */
  int *ratio_places;
  GString *no_counters;

  /* In the order in which they were added. */
  AscendOperator *operators;
  Row *rows;
  gint32 *ratios;
  char *counters;
  gsize counters_length;
  guint32 n_rows;

  guint32 *order; /* the table's */
  KeyedList *kernels;
  Cells *cells; /* for each of those */
};

AscendSummary *
ascend_summary_new (AscendTasks *tasks, const char *const *counters)
{
  AscendSummary *self = g_atomic_rc_box_new0 (AscendSummary);

  self->tasks = tasks;
  self->headers = counters != NULL ? g_strdupv ((char **) counters) : g_new0 (char *, 1);
  self->n_counters = g_strv_length (self->headers);
  self->is_count = g_new0 (guint8, self->n_counters + 1);
  self->ratio_places = ascend_tasks_choose_ratios (tasks, (const char *const *) self->headers);
  self->no_counters = g_string_new (NULL);
  for (gsize i = 0; i < self->n_counters; i++) {
    self->is_count[i] = g_str_has_suffix (self->headers[i], "total_cycles");
    ascend_append_cell (self->no_counters, NULL);
  }
  return self;
}

static void
clear (gpointer data)
{
  AscendSummary *self = data;
  gpointer blocks[] = { self->operators, self->rows,  self->ratios,
                        self->counters,  self->order, self->cells };

  for (guint i = 0; self->cells != NULL && i < self->kernels->length; i++)
    profpipe_storage_free (self->cells[i].text);
  g_clear_pointer (&self->kernels, ascend_kernels_release);
  for (gsize i = 0; i < G_N_ELEMENTS (blocks); i++)
    profpipe_storage_free (blocks[i]);
  g_strfreev (self->headers);
  g_free (self->is_count);
  g_free (self->ratio_places);
  g_string_free (self->no_counters, TRUE);
}

void
ascend_summary_unref (AscendSummary *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

void
ascend_summary_expect (AscendSummary *self, gsize n_rows)
{
  self->operators = profpipe_storage_reserve (self->operators, n_rows, sizeof *self->operators);
  self->rows = profpipe_storage_reserve (self->rows, n_rows, sizeof *self->rows);
  self->ratios =
      profpipe_storage_reserve (self->ratios, n_rows * self->tasks->n_ratios, sizeof *self->ratios);
  self->counters = profpipe_storage_reserve (self->counters, n_rows, self->n_counters);
}

/* In a database, a list of shapes has a pair of quotes of its own. */
static char *
unquote (const char *shapes)
{
  gsize length = shapes != NULL ? strlen (shapes) : 0;

  return length >= 2 && *shapes == '"' && shapes[length - 1] == '"'
             ? g_strndup (shapes + 1, length - 2)
             : NULL;
}

const AscendKernel *
ascend_summary_find_kernel (AscendSummary *self, const AscendTask *task)
{
  const AscendOperatorInfo *info = task->info;
  g_autofree char *inputs = unquote (info->inputs.shapes);
  g_autofree char *outputs = unquote (info->outputs.shapes);
  AscendKernel kernel = { task->name,    info->type,   info->core,
                          info->state,   info->hf32,   info->inputs,
                          info->outputs, info->blocks, .mix_blocks = info->mix_blocks };

  kernel.inputs.shapes = inputs != NULL ? inputs : kernel.inputs.shapes;
  kernel.outputs.shapes = outputs != NULL ? outputs : kernel.outputs.shapes;
  return ascend_tasks_intern (self->tasks, &kernel);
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

void
ascend_summary_add (AscendSummary *self, const AscendTask *task, const AscendKernel *kernel,
                    guint32 event)
{
  const double *counters = task->info->counters;
  gsize n_ratios = self->tasks->n_ratios, place = self->n_rows;

  profpipe_storage_append (
      self->operators, place,
      (AscendOperator){ task->start, task->end - task->start, event, TRUE, kernel, task->device,
                        task->stream >= 0 && task->stream <= G_MAXINT32 ? (gint32) task->stream
                                                                        : -1 });
  self->ratios = profpipe_storage_ensure (self->ratios, place * n_ratios, sizeof (gint32));
  set_ratios (self->ratios + self->n_rows * n_ratios, self->ratio_places, counters);
  profpipe_storage_append (self->rows, self->n_rows,
                           (Row){ task->model >= 0 ? task->model : G_MAXUINT32, task->id,
                                  task->context != G_MAXUINT32 ? task->context : -1,
                                  self->counters_length });
  if (counters == NULL)
    return;
  self->counters = profpipe_storage_ensure (
      self->counters, self->counters_length + self->n_counters * ASCEND_MOST_FIGURE_LENGTH, 1);
  self->counters_length = ascend_put_figures (self->counters + self->counters_length, counters,
                                              self->is_count, self->n_counters) -
                          self->counters;
}

static inline void
append_number (GString *line, gint64 number)
{
  if (number >= 0)
    profpipe_append_integer (APPEND_LITERAL (line, ","), number);
  else
    APPEND_LITERAL (line, ",N/A");
}

static void
append_text (GString *line, Cells *cells, const char *text)
{
  g_autoptr (GString) safe = g_string_new (",");
  gsize start = line->len;

  ascend_append_cell (line, text);
  profpipe_append_csv_cell (safe, text != NULL ? text : "N/A", -1);
  cells->is_harmless &= g_str_equal (safe->str, line->str + start);
}

/* msprof has quotes within the cells of shapes. */
static void
append_tensors (GString *line, Cells *cells, const AscendTensors *tensors)
{
  g_autofree char *shapes =
      tensors->shapes != NULL ? g_strconcat ("\"", tensors->shapes, "\"", NULL) : NULL;

  append_text (line, cells, shapes);
  append_text (line, cells, tensors->data_types);
  append_text (line, cells, tensors->formats);
}

static Cells
make_cells (const AscendKernel *kernel)
{
  g_autoptr (GString) line = g_string_new (NULL);
  Cells cells = { .is_harmless = TRUE };

  append_text (line, &cells, kernel->name);
  cells.named = line->len;
  append_text (line, &cells, kernel->type);
  append_text (line, &cells, kernel->state);
  append_text (line, &cells, kernel->core);
  cells.middle = line->len;
  append_number (line, kernel->blocks);
  append_number (line, kernel->mix_blocks);
  append_text (line, &cells, kernel->hf32);
  append_tensors (line, &cells, &kernel->inputs);
  append_tensors (line, &cells, &kernel->outputs);
  cells.length = line->len;
  cells.text = memcpy (profpipe_storage_new (char, line->len), line->str, line->len);
  return cells;
}

static gint64
find_wait (const AscendSummary *self, guint32 row)
{
  const AscendOperator *own = &self->operators[self->order[row]];
  const AscendOperator *before = row > 0 ? &self->operators[self->order[row - 1]] : NULL;

  return before != NULL && before->device == own->device
             ? MAX (own->start - (before->start + before->duration), 0)
             : 0;
}

static void
append_counters (const AscendSummary *self, GString *line, guint32 place)
{
  gsize start = self->rows[place].counters;
  gsize end = place + 1 < self->n_rows ? self->rows[place + 1].counters : self->counters_length;

  if (end > start)
    append_bytes (line, self->counters + start, end - start);
  else
    append_bytes (line, self->no_counters->str, self->no_counters->len);
}

static void
append_row (const AscendSummary *self, GString *line, guint32 row, gboolean with_device,
            const GString *name)
{
  guint32 place = self->order[row];
  const AscendOperator *described = &self->operators[place];
  const Cells *cells = &self->cells[described->kernel->index];
  gsize kept = name != NULL ? cells->named : 0;

  if (with_device) {
    profpipe_append_integer (line, described->device);
    APPEND_LITERAL (line, ",");
  }
  profpipe_append_integer (line, self->rows[place].model);
  append_number (line, self->rows[place].id);
  append_number (line, described->stream);
  if (name != NULL)
    profpipe_append_csv_cell (APPEND_LITERAL (line, ","), name->str, (gssize) name->len);
  append_bytes (line, cells->text + kept, cells->middle - kept);
  profpipe_append_microseconds (APPEND_LITERAL (line, ","), described->start);
  profpipe_append_microseconds (APPEND_LITERAL (line, "\t,"), described->duration);
  profpipe_append_microseconds (APPEND_LITERAL (line, ","), find_wait (self, row));
  append_bytes (line, cells->text + cells->middle, cells->length - cells->middle);
  append_number (line, self->rows[place].context);
  append_counters (self, line, place);
}

static void
format_line (GString *out, gsize row, gsize end, gpointer self)
{
  append_row (self, out, (guint32) row, TRUE, NULL);
}

gboolean
ascend_summary_append_csv (const AscendSummary *self, GString *out, guint32 row,
                           gboolean with_device, const GString *name)
{
  gboolean is_harmless = self->cells[self->operators[self->order[row]].kernel->index].is_harmless;

  if (is_harmless)
    append_row (self, out, row, with_device, name);
  return is_harmless;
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
    keys[i] = self->operators[i].start;
  }
  profpipe_sort_rows (order, self->n_rows, keys);
  for (guint32 i = 0; i < self->n_rows; i++)
    keys[i] = self->operators[i].device;
  profpipe_sort_rows (order, self->n_rows, keys);
  return order;
}

void
ascend_summary_finish (AscendSummary *self)
{
  AscendTasks *tasks = g_steal_pointer (&self->tasks);

  if (self->n_rows == 0)
    return;

  profpipe_autostorage gint32 *ratios = g_steal_pointer (&self->ratios);
  self->order = sort_rows (self);
  self->kernels = g_atomic_rc_box_acquire (tasks->kernels);
  self->cells = profpipe_storage_new (Cells, self->kernels->length);
  for (guint i = 0; i < self->kernels->length; i++)
    self->cells[i] = make_cells (self->kernels->items[i]);

  tasks->n_operators = self->n_rows;
  tasks->operators = profpipe_storage_new (AscendOperator, self->n_rows);
  tasks->ratios = profpipe_storage_new (gint32, self->n_rows * tasks->n_ratios);
  for (guint32 i = 0; i < self->n_rows; i++) {
    tasks->operators[i] = self->operators[self->order[i]];
    memcpy (ascend_tasks_get_ratios (tasks, i), ratios + self->order[i] * tasks->n_ratios,
            tasks->n_ratios * sizeof *ratios);
  }
  tasks->summary = self;
  tasks->table = make_table (self);
  profpipe_table_promise_lines (tasks->table, self->n_rows, format_line,
                                g_atomic_rc_box_acquire (self),
                                (GDestroyNotify) ascend_summary_unref);
}
