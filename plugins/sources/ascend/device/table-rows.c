/* SPDX-License-Identifier: Apache-2.0 */
/* Typed operators from op_summary or kernel_details.csv. */
#include "tasks.h"

#include "append.h"
#include "capture/hash.h"

#include <string.h>

#define RATIO_SHIFT 6
#define N_RECENT 4096

enum {
  STATE,
  HF32,
  INPUTS,
  OUTPUTS = INPUTS + 3,
  N_TEXTS = OUTPUTS + 3
};

/* The cells that a kernel was read from. */
typedef struct {
  GString *cells;
  const AscendKernel *kernel;
} Recent;

typedef struct {
  ProfpipeCursor *cursor;
  AscendOperatorColumns columns;
  int texts[N_TEXTS], blocks, mix_blocks;
  GString *shapes[2];
  GArray *described; /* the columns of a kernel, in order */
  GString *cells;
  Recent *recent;
} Reader;

static int
find_either (ProfpipeTable *table, const char *name, const char *other)
{
  int column = profpipe_table_find_column (table, name);

  return column >= 0 ? column : profpipe_table_find_column (table, other);
}

AscendOperatorColumns
ascend_find_operator_columns (ProfpipeTable *table)
{
  return (AscendOperatorColumns){
    .step = profpipe_table_find_column (table, "Step ID"),
    .device = profpipe_table_find_column (table, "Device_id"),
    .stream = profpipe_table_find_column (table, "Stream ID"),
    .name = find_either (table, "Op Name", "Name"),
    .type = find_either (table, "OP Type", "Type"),
    .core = find_either (table, "Task Type", "Accelerator Core"),
    .start = find_either (table, "Task Start Time(us)", "Start Time(us)"),
    .duration = find_either (table, "Task Duration(us)", "Duration(us)"),
    .wait = find_either (table, "Task Wait Time(us)", "Wait Time(us)"),
  };
}

static const char *
get_text (const Reader *self, int column)
{
  return column >= 0 ? profpipe_cursor_get_text (self->cursor, column) : NULL;
}

static gint32
get_count (const Reader *self, int column)
{
  gint64 value = 0;

  return column >= 0 && profpipe_cursor_get_decimal (self->cursor, column, 0, &value, NULL) &&
                 value >= 0 && value <= G_MAXINT32
             ? (gint32) value
             : -1;
}

/* msprof puts a pair of quotes of its own round the shapes. */
static AscendTensors
get_tensors (const Reader *self, int first, GString *room)
{
  const char *shapes = get_text (self, self->texts[first]);

  if (shapes != NULL)
    shapes = g_strstrip (g_strdelimit (g_string_assign (room, shapes)->str, "\"", ' '));
  return (AscendTensors){ shapes, get_text (self, self->texts[first + 1]),
                          get_text (self, self->texts[first + 2]) };
}

static const AscendKernel *
read_kernel (const Reader *self, AscendTasks *tasks)
{
  const AscendKernel kernel = {
    .name = profpipe_cursor_get_text (self->cursor, self->columns.name),
    .type = get_text (self, self->columns.type),
    .core = get_text (self, self->columns.core),
    .state = get_text (self, self->texts[STATE]),
    .hf32 = get_text (self, self->texts[HF32]),
    .inputs = get_tensors (self, INPUTS, self->shapes[0]),
    .outputs = get_tensors (self, OUTPUTS, self->shapes[1]),
    .blocks = get_count (self, self->blocks),
    .mix_blocks = get_count (self, self->mix_blocks),
  };

  return ascend_tasks_intern (tasks, &kernel);
}

/* Most rows repeat a kernel, and copying its cells is much quicker than decoding each. */
static const AscendKernel *
find_kernel (const Reader *self, AscendTasks *tasks)
{
  profpipe_cursor_append_csv (self->cursor, start_anew (self->cells),
                              &g_array_index (self->described, int, 0), self->described->len);

  /* A cell that a spreadsheet would run has got an apostrophe, and may now equal another. */
  if (memchr (self->cells->str, '\'', self->cells->len) != NULL)
    return read_kernel (self, tasks);

  Recent *recent = &self->recent[ascend_hash_bytes (self->cells->str, self->cells->len) % N_RECENT];
  if (recent->cells == NULL)
    recent->cells = g_string_new (NULL);
  if (recent->kernel == NULL || strcmp (recent->cells->str, self->cells->str) != 0) {
    append_bytes (start_anew (recent->cells), self->cells->str, self->cells->len);
    recent->kernel = read_kernel (self, tasks);
  }
  return recent->kernel;
}

static GArray *
list_described (const Reader *self, ProfpipeTable *table)
{
  GArray *described = g_array_new (FALSE, FALSE, sizeof (int));

  for (int column = 0; profpipe_table_get_columns (table)[column] != NULL; column++) {
    gboolean is_wanted = column == self->columns.name || column == self->columns.type ||
                         column == self->columns.core || column == self->blocks ||
                         column == self->mix_blocks;

    for (gsize i = 0; i < N_TEXTS; i++)
      is_wanted |= column == self->texts[i];
    if (is_wanted)
      g_array_append_val (described, column);
  }
  return described;
}

static AscendOperator
read_operator (const Reader *self, AscendTasks *tasks)
{
  AscendOperator described = { .kernel = find_kernel (self, tasks),
                               .device = get_count (self, self->columns.device),
                               .stream = get_count (self, self->columns.stream) };

  described.has_start =
      profpipe_cursor_get_decimal (self->cursor, self->columns.start, 3, &described.start, NULL);
  if (!profpipe_cursor_get_decimal (self->cursor, self->columns.duration, 3, &described.duration,
                                    NULL) ||
      described.duration > PROFPIPE_TIME_LIMIT)
    described.duration = -1;
  return described;
}

void
ascend_tasks_read_table (AscendTasks *self)
{
  static const char *const headers[N_TEXTS] = {
    "OP State",      "HF32 Eligible", "Input Shapes",      "Input Data Types",
    "Input Formats", "Output Shapes", "Output Data Types", "Output Formats",
  };
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (self->table);
  g_autoptr (GString) inputs = g_string_new (NULL);
  g_autoptr (GString) outputs = g_string_new (NULL);
  g_autoptr (GString) cells = g_string_new (NULL);
  g_autofree Recent *recent = g_new0 (Recent, N_RECENT);
  Reader reader = { cursor,
                    ascend_find_operator_columns (self->table),
                    .blocks = find_either (self->table, "Block Num", "Block Dim"),
                    .mix_blocks = find_either (self->table, "Mix Block Num", "Mix Block Dim"),
                    .shapes = { inputs, outputs },
                    .cells = cells,
                    .recent = recent };

  for (gsize i = 0; i < N_TEXTS; i++)
    reader.texts[i] = profpipe_table_find_column (self->table, headers[i]);

  g_autoptr (GArray) described = list_described (&reader, self->table);
  reader.described = described;
  self->ratio_columns = ascend_tasks_choose_ratios (self, profpipe_table_get_columns (self->table));
  self->n_operators = profpipe_table_get_n_rows (self->table);
  self->operators = profpipe_storage_new (AscendOperator, self->n_operators);
  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++)
    self->operators[row] = read_operator (&reader, self);
  for (gsize i = 0; i < N_RECENT; i++)
    if (recent[i].cells != NULL)
      g_string_free (recent[i].cells, TRUE);
}

void
ascend_tasks_read_ratios (const AscendTasks *self, ProfpipeCursor *cursor, guint32 row,
                          gint32 *ratios)
{
  if (self->ratios != NULL) {
    memcpy (ratios, ascend_tasks_get_ratios (self, row), self->n_ratios * sizeof *ratios);
    return;
  }
  profpipe_cursor_seek (cursor, row);
  /* From the last on, the row is split in one go. */
  for (gsize i = self->n_ratios; i-- > 0;) {
    gint64 ratio = 0;

    ratios[i] =
        profpipe_cursor_get_decimal (cursor, self->ratio_columns[i], RATIO_SHIFT, &ratio, NULL)
            ? (gint32) CLAMP (ratio, -1, G_MAXINT32)
            : -1;
  }
}
