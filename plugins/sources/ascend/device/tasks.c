/* SPDX-License-Identifier: Apache-2.0 */
#include "tasks.h"

#include "capture/layers.h"

/* msprof rounds the same start differently in its timeline and in its tables. */
#define TOLERANCE_NS 5
#define MOST_CANDIDATES 256

/* The tasks and communication operators, in order of time. */
typedef struct {
  ProfpipeSegment *segment;
  const guint32 *names, *tracks;
  const guint8 *roles;
  gsize length;
  guint32 *rows;
  gint64 *starts;
} Finder;

G_DEFINE_FINAL_TYPE (AscendTasks, ascend_tasks, G_TYPE_OBJECT)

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

static void
finder_init (Finder *self, ProfpipeSegment *segment)
{
  g_autofree AscendLayer *layers = ascend_list_track_layers (segment);
  const gint64 *starts = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_START);
  const guint8 *kinds = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_KIND);
  guint32 n_events = profpipe_segment_get_n_events (segment);

  self->segment = segment;
  self->names = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_NAME);
  self->tracks = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_TRACK);
  self->roles = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_ROLE);
  self->rows = g_new (guint32, n_events);
  for (guint32 row = 0; row < n_events; row++)
    if (kinds[row] == PROFPIPE_KIND_SLICE && (layers[self->tracks[row]] == ASCEND_LAYER_HARDWARE ||
                                              self->roles[row] == PROFPIPE_ROLE_COMMUNICATION))
      self->rows[self->length++] = row;
  profpipe_sort_rows (self->rows, self->length, starts);

  self->starts = g_new (gint64, self->length);
  for (gsize i = 0; i < self->length; i++)
    self->starts[i] = starts[self->rows[i]];
}

/* 0 if the event cannot be the row's. The name counts most, then the device, then the stream. */
static int
score (const Finder *self, ProfpipeCursor *cursor, const AscendOperatorColumns *columns,
       guint32 row)
{
  gboolean is_work =
      self->roles[row] == PROFPIPE_ROLE_COMPUTE || self->roles[row] == PROFPIPE_ROLE_COMMUNICATION;
  gboolean same_name = g_str_equal (profpipe_cursor_get_text (cursor, columns->name),
                                    profpipe_segment_get_string (self->segment, self->names[row]));
  const char *stream = NULL;
  gint64 device = -1;

  if (!same_name && !is_work)
    return 0;
  profpipe_segment_get_track (self->segment, self->tracks[row], &stream, NULL);
  profpipe_parse_decimal (profpipe_cursor_get_text (cursor, columns->device), -1, 0, &device);
  return 1 + 4 * same_name +
         2 * (device == profpipe_segment_get_track_device (self->segment, self->tracks[row])) +
         g_str_equal (stream, profpipe_cursor_get_text (cursor, columns->stream));
}

static guint32
find_event (const Finder *self, ProfpipeCursor *cursor, const AscendOperatorColumns *columns,
            gint64 start)
{
  guint32 best = PROFPIPE_NONE;
  int best_score = 0;
  gsize first = 0;

  for (gsize high = self->length; first < high;) {
    gsize middle = first + (high - first) / 2;
    if (self->starts[middle] + TOLERANCE_NS < start)
      first = middle + 1;
    else
      high = middle;
  }
  /* Nearly always one piece of work starts there, and nothing needs comparing. */
  if (first < self->length && self->starts[first] - TOLERANCE_NS <= start &&
      (first + 1 == self->length || self->starts[first + 1] - TOLERANCE_NS > start) &&
      self->roles[self->rows[first]] == PROFPIPE_ROLE_COMPUTE)
    return self->rows[first];
  for (gsize i = first;
       i < MIN (self->length, first + MOST_CANDIDATES) && self->starts[i] - TOLERANCE_NS <= start;
       i++) {
    int value = 2 * score (self, cursor, columns, self->rows[i]);
    if (value > 0 && value + (self->starts[i] == start) > best_score) {
      best_score = value + (self->starts[i] == start);
      best = self->rows[i];
    }
  }
  return best;
}

static void
join_operators (AscendTasks *self)
{
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (self->table);
  AscendOperatorColumns columns = ascend_find_operator_columns (self->table);
  Finder finder = { 0 };

  finder_init (&finder, self->segment);
  self->n_operators = profpipe_table_get_n_rows (self->table);
  self->operators = g_new0 (AscendOperator, self->n_operators);
  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++) {
    AscendOperator *described = &self->operators[row];

    described->has_start =
        profpipe_cursor_get_decimal (cursor, columns.start, 3, &described->start, NULL);
    if (!profpipe_cursor_get_decimal (cursor, columns.duration, 3, &described->duration, NULL) ||
        described->duration > PROFPIPE_TIME_LIMIT)
      described->duration = -1;
    described->event = described->has_start
                           ? find_event (&finder, cursor, &columns, described->start)
                           : PROFPIPE_NONE;
  }
  g_free (finder.rows);
  g_free (finder.starts);
}

AscendTasks *
ascend_tasks_new (ProfpipeSegment *segment, ProfpipeTable *table)
{
  AscendTasks *self = g_object_new (ASCEND_TYPE_TASKS, NULL);

  self->segment = g_object_ref (segment);
  if (g_set_object (&self->table, table))
    join_operators (self);
  return self;
}

AscendTasks *
ascend_tasks_get (ProfpipeContext *context)
{
  g_autoptr (GPtrArray) all = profpipe_context_list (context, ASCEND_PRODUCT_TASKS);

  return all->len > 0 && ASCEND_IS_TASKS (all->pdata[all->len - 1]) ? all->pdata[all->len - 1]
                                                                    : NULL;
}

static void
ascend_tasks_finalize (GObject *object)
{
  AscendTasks *self = ASCEND_TASKS (object);

  g_clear_object (&self->segment);
  g_clear_object (&self->table);
  g_free (self->operators);
  G_OBJECT_CLASS (ascend_tasks_parent_class)->finalize (object);
}

static void
ascend_tasks_class_init (AscendTasksClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ascend_tasks_finalize;
}

static void
ascend_tasks_init (AscendTasks *self)
{
}
