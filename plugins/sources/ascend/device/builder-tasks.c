/* SPDX-License-Identifier: Apache-2.0 */
/* The builder's tasks on the device's streams. */
#include "builder-private.h"

static AscendTaskClass
classify (AscendBuilder *self, const AscendTask *task, guint32 *name)
{
  BuilderName *known = builder_get_name (self, task->name != NULL ? task->name : task->type, name);
  const char *word = task->info == NULL ? task->type : task->info->core;

  if (task->type == NULL)
    return ASCEND_TASK_MARKER;
  if (known->word == NULL || g_strcmp0 (known->word, word != NULL ? word : "") != 0) {
    known->word = builder_keep (self, word);
    known->class = ascend_classify_task (word, profpipe_segment_get_string (self->segment, *name));
  }
  return task->info == NULL || known->class == ASCEND_TASK_COLLECTIVE ||
                 known->class == ASCEND_TASK_HELPER
             ? known->class
             : ASCEND_TASK_KERNEL;
}

static void
extend_reach (AscendBuilder *self, guint32 track, const AscendTask *task)
{
  BuilderReach *reach = &g_array_index (self->reaches, BuilderReach, track);

  if ((task->context >= 0 && task->context != G_MAXUINT32) ||
      g_str_has_prefix (task->type, "PROFILING_") ||
      profpipe_is_unstamped (task->start, task->end - task->start))
    return;
  reach->start = reach->end > 0 ? MIN (reach->start, task->start) : task->start;
  reach->end = MAX (reach->end, task->end);
}

const char *
ascend_name_direction (gint64 number)
{
  static const char *const names[] = {
    "host to host",   "host to device",        "device to host",    "device to device",
    "managed memory", "addr device to device", "host to device ex", "device to host ex",
  };

  return (guint64) number < G_N_ELEMENTS (names) ? names[number] : "other";
}

guint32
ascend_builder_add_task (AscendBuilder *self, const AscendTask *task)
{
  gint64 stream = task->has_logical_stream ? task->logical_stream : task->stream;
  guint32 track = builder_get_track (self, (BuilderPlace){ ORDER_HARDWARE, task->device, stream },
                                     "Ascend Hardware", "Stream", stream);
  guint32 name = 0;
  AscendTaskClass class = classify (self, task, &name);
  const char *type =
      task->info != NULL && task->info->core != NULL && !g_str_equal (task->info->core, "N/A")
          ? task->info->core
          : task->type;

  BUILDER_PUT_NUMBER (self, "Model Id", task->model);
  BUILDER_PUT_TEXT (self, "Task Type", type);
  BUILDER_PUT_NUMBER (self, "Physic Stream Id", task->stream);
  BUILDER_PUT_NUMBER (self, "Task Id", task->id);
  BUILDER_PUT_NUMBER (self, "Batch Id", task->batch);
  BUILDER_PUT_NUMBER (self, "Subtask Id", task->context);
  BUILDER_PUT_NUMBER (self, "connection_id", task->connection);
  if (task->direction != NULL) {
    BUILDER_PUT_NUMBER (self, "size(B)", task->bytes);
    builder_put_bandwidth (self, task->bytes, task->start, task->end);
    BUILDER_PUT_TEXT (self, "operation", task->direction);
  }

  guint32 row =
      builder_add_slice (self, ascend_role_of_task (class), track, name, task->start, task->end);
  if (row == PROFPIPE_NONE || class == ASCEND_TASK_MARKER)
    return row;
  if (task->info == NULL && ascend_role_of_task (class) == PROFPIPE_ROLE_COMPUTE)
    profpipe_storage_append (self->undescribed, self->n_undescribed, row);
  /* Of the tasks that serve a collective, op_summary lists only those on the vector cores, and the
   * AI CPU kernels that have a node of their own. */
  if (task->info != NULL && (class == ASCEND_TASK_KERNEL ||
                             (class == ASCEND_TASK_HELPER && !g_str_equal (type, "HCCL_AI_CPU")) ||
                             (task->name != NULL && g_str_has_suffix (task->name, "AivKernel"))))
    ascend_summary_add (self->summary, task, row);
  else
    extend_reach (self, track, task);
  if (task->context <= 0 || task->context == G_MAXUINT32)
    profpipe_storage_append (
        self->tasks->runs, self->tasks->n_runs,
        (AscendRun){ row, profpipe_segment_intern (self->segment, task->kernel, -1),
                     profpipe_segment_intern (self->segment, type, -1), task->stream, task->id });
  return row;
}
