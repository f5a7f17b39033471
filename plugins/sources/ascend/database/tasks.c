/* SPDX-License-Identifier: Apache-2.0 */
/* TASK, and the tables that make a task a kernel. */
#include "reader.h"

#include "capture/layers.h"

#include <string.h>

#define MOST_EXPECTED (1 << 18)

static gboolean
take_task (gpointer data, const Cell *cells)
{
  Reader *self = data;
  Task task = { cells[0].number,
                cells[1].number,
                cells[2].number,
                cells[3].number,
                cells[4].text != NULL ? cells[4].text : "N/A",
                (guint32) cells[5].number,
                (guint32) cells[6].number,
                (guint32) cells[7].number,
                (guint32) cells[8].number,
                .device = cell_get_device_id (cells[9]) };

  if (task.start < 0 || task.end < task.start || task.end > PROFPIPE_TIME_LIMIT)
    return FALSE;
  if (cells[10].number > 0)
    self->process_id = (guint32) cells[10].number;
  profpipe_storage_append (self->tasks, self->n_tasks, task);
  return TRUE;
}

static void
add_kernel (Reader *self, gint64 id, const Kernel *kernel)
{
  id_map_set (&self->kernel_of, id, self->n_kernels);
  profpipe_storage_append (self->kernels, self->n_kernels, *kernel);
}

static gboolean
take_kernel (gpointer data, const Cell *cells)
{
  add_kernel (
      data, cells[0].number,
      &(Kernel){ cells[1].text,
                 { cells[2].text, cells[3].text, cells[4].text, cells[5].text, cells[6].number,
                   cells[7].number, .inputs = { cells[8].text, cells[9].text, cells[10].text },
                   .outputs = { cells[11].text, cells[12].text, cells[13].text } } });
  return TRUE;
}

/* The AI CPU's kernels that drive a collective. */
static gboolean
take_driver (gpointer data, const Cell *cells)
{
  add_kernel (data, cells[0].number,
              &(Kernel){ cells[1].text, { cells[2].text, "HCCL_AI_CPU", .mix_blocks = -1 } });
  return TRUE;
}

static gboolean
take_copy (gpointer data, const Cell *cells)
{
  Reader *self = data;

  id_map_set (&self->copy_of, cells[0].number, self->n_copies);
  profpipe_storage_append (self->copies, self->n_copies,
                           (Copy){ cells[1].number, cells[2].number });
  return TRUE;
}

static void
sort_tasks (Reader *self)
{
  profpipe_autostorage guint32 *order = profpipe_storage_new (guint32, self->n_tasks);
  profpipe_autostorage gint64 *starts = profpipe_storage_new (gint64, self->n_tasks);
  gboolean is_sorted = TRUE;

  for (guint32 i = 0; i < self->n_tasks; i++) {
    order[i] = i;
    starts[i] = self->tasks[i].start;
    is_sorted = is_sorted && (i == 0 || starts[i - 1] <= starts[i]);
  }
  if (is_sorted)
    return;

  profpipe_autostorage Task *unsorted = self->tasks;
  profpipe_sort_rows (order, self->n_tasks, starts);
  self->tasks = profpipe_storage_new (Task, self->n_tasks);
  for (guint32 i = 0; i < self->n_tasks; i++)
    self->tasks[i] = unsorted[order[i]];
}

static gint64
make_key (const Task *task)
{
  return (gint64) ((guint64) task->device << 48 ^ (guint64) task->stream << 32 ^ task->id);
}

/* A wrapper only encloses the real work, which has its ids and a context. Ids recur, so the two
 * must also meet in time. */
static void
find_wrappers (Reader *self)
{
  g_auto (IdMap) latest = { 0 };

  for (guint32 i = 0; i < self->n_tasks; i++) {
    Task *task = &self->tasks[i];

    if (task->context == NO_ID && id_map_get (&self->kernel_of, task->global_id) != PROFPIPE_NONE)
      continue;

    guint32 place = id_map_get (&latest, make_key (task));
    Task *earlier = place != PROFPIPE_NONE ? &self->tasks[place] : NULL;
    if (earlier != NULL && (earlier->context == NO_ID) != (task->context == NO_ID) &&
        task->start <= earlier->end)
      (task->context == NO_ID ? task : earlier)->is_wrapper = TRUE;
    id_map_set (&latest, make_key (task), i);
  }
}

/* Larger arrays grow without being copied, and a damaged file's count may be absurd. */
static gsize
count_expected (const Reader *self, const char *table)
{
  return MIN (database_count_rows (self->database, table), MOST_EXPECTED);
}

void
database_load_tasks (Reader *self)
{
  self->tasks = profpipe_storage_reserve (NULL, count_expected (self, "TASK"), sizeof (Task));
  self->kernels =
      profpipe_storage_reserve (NULL, count_expected (self, "COMPUTE_TASK_INFO"), sizeof (Kernel));
  database_scan (self->database, "TASK",
                 "#startNs #endNs #connectionId #globalTaskId $taskType #contextId? #streamId "
                 "#taskId #modelId? #deviceId #globalPid?",
                 take_task, self);
  /* Where there is a blockNum, blockDim is something else. */
  database_scan (self->database, "COMPUTE_TASK_INFO",
                 "#globalTaskId $name $opType? $taskType? $opState? $hf32Eligible? "
                 "#blockNum|blockDim|block_dim? #mixBlockNum|mixBlockDim? $inputShapes? "
                 "$inputDataTypes? $inputFormats? $outputShapes? $outputDataTypes? $outputFormats?",
                 take_kernel, self);
  database_scan (self->database, "COMMUNICATION_SCHEDULE_TASK_INFO", "#globalTaskId $name $opType?",
                 take_driver, self);
  database_scan (self->database, "MEMCPY_INFO", "#globalTaskId #size? #memcpyOperation?", take_copy,
                 self);
  sort_tasks (self);
  find_wrappers (self);
}

static const char *
get_name (const Reader *self, guint32 row)
{
  const char *name = NULL;

  profpipe_segment_get_event (ascend_builder_get_segment (self->builder), row, &name, NULL, NULL,
                              NULL, NULL, NULL);
  return name;
}

/* Besides kernels, msprof draws the launches of copies and of the user's events. */
static gboolean
has_arrow (const Reader *self, const Task *task, guint32 call)
{
  return g_str_equal (task->type, "MEMCPY_ASYNC") ||
         g_str_equal (get_name (self, call), "AscendCL@aclrtRecordEvent") ||
         g_str_equal (get_name (self, call), "AscendCL@aclrtStreamWaitEvent");
}

typedef struct {
  AscendMemo *memo;
  double *counters;
} Room;

static void
add_task (Reader *self, const Task *task, const Room *room)
{
  guint32 kernel = id_map_get (&self->kernel_of, task->global_id);
  guint32 call = id_map_get (&self->call_of, task->connection);
  guint32 copy = id_map_get (&self->copy_of, task->global_id);
  gboolean is_move = database_add_transfer (self, task);
  guint32 marker = kernel == PROFPIPE_NONE && call == PROFPIPE_NONE && !is_move
                       ? id_map_get (&self->marker_of, task->connection)
                       : PROFPIPE_NONE;
  AscendOperatorInfo info;
  AscendTask record = { marker != PROFPIPE_NONE ? get_name (self, marker) : NULL,
                        marker != PROFPIPE_NONE ? NULL : task->type,
                        task->device,
                        task->model,
                        task->stream,
                        task->id,
                        .batch = -1,
                        task->context,
                        task->connection,
                        task->start,
                        task->end,
                        .memo = room->memo };

  if (copy != PROFPIPE_NONE) {
    record.direction = ascend_name_direction (self->copies[copy].direction);
    record.bytes = self->copies[copy].bytes;
  }
  if (kernel != PROFPIPE_NONE) {
    info = self->kernels[kernel].info;
    if (database_get_counters (self, kernel, task->end - task->start, room->counters))
      info.counters = room->counters;
    record.name = record.kernel = self->kernels[kernel].name;
    record.info = &info;
  }

  guint32 row = ascend_builder_add_task (self->builder, &record);
  ascend_builder_link_marker (self->builder, marker, row);
  if (call != PROFPIPE_NONE && (kernel != PROFPIPE_NONE || has_arrow (self, task, call)))
    ascend_builder_add_launch (self->builder, call, row);
}

void
database_add_tasks (Reader *self)
{
  g_auto (AscendMemo) memo = { 0 };
  g_autofree double *counters = g_new (double, self->headers->len + 1);
  Room room = { &memo, counters };

  for (guint32 i = 0; i < self->n_tasks; i++)
    if (!self->tasks[i].is_wrapper)
      add_task (self, &self->tasks[i], &room);
}
