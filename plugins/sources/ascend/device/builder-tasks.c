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

/* What tasks share. */
typedef struct {
  const ProfpipeForm *form;   /* with blanks for the id and the connection */
  const AscendKernel *kernel; /* NULL unless op_summary lists them */
  guint32 track, name, kernel_name, type;
  AscendTaskClass class;
} TaskKind;

/* Of the tasks that serve a collective, op_summary lists only those on the vector cores, and the AI
 * CPU kernels that have a node of their own. */
static gboolean
is_listed (const AscendTask *task, AscendTaskClass class, const char *type)
{
  return task->info != NULL && class != ASCEND_TASK_MARKER &&
         (class == ASCEND_TASK_KERNEL ||
          (class == ASCEND_TASK_HELPER && !g_str_equal (type, "HCCL_AI_CPU")) ||
          (task->name != NULL && g_str_has_suffix (task->name, "AivKernel")));
}

static void
describe_task (AscendBuilder *self, const AscendTask *task, gint64 stream, TaskKind *kind)
{
  const char *type =
      task->info != NULL && task->info->core != NULL && !g_str_equal (task->info->core, "N/A")
          ? task->info->core
          : task->type;

  kind->track = builder_get_track (self, (BuilderPlace){ ORDER_HARDWARE, task->device, stream },
                                   "Ascend Hardware", "Stream", stream);
  kind->class = classify (self, task, &kind->name);
  kind->kernel_name = profpipe_segment_intern (self->segment, task->kernel, -1);
  kind->type = profpipe_segment_intern (self->segment, type, -1);
  if (is_listed (task, kind->class, type))
    kind->kernel = ascend_summary_find_kernel (self->summary, task);
  BUILDER_PUT_NUMBER (self, "Model Id", task->model);
  BUILDER_PUT_TEXT (self, "Task Type", type);
  BUILDER_PUT_NUMBER (self, "Physic Stream Id", task->stream);
  BUILDER_PUT_BLANK (self, "Task Id", task->id);
  BUILDER_PUT_NUMBER (self, "Batch Id", task->batch);
  BUILDER_PUT_NUMBER (self, "Subtask Id", task->context);
  BUILDER_PUT_BLANK (self, "connection_id", task->connection);
  if (task->direction != NULL) {
    BUILDER_PUT_NUMBER (self, "size(B)", task->bytes);
    builder_put_bandwidth (self, task->bytes, task->start, task->end);
    BUILDER_PUT_TEXT (self, "operation", task->direction);
  }
  kind->form = builder_take_form (self);
}

static inline const TaskKind *
find_kind (AscendBuilder *self, const AscendTask *task, TaskKind *spare)
{
  gint64 stream = task->has_logical_stream ? task->logical_stream : task->stream;
  struct {
    const char *texts[3];
    gint64 numbers[7];
    AscendOperatorInfo info;
  } key = { { task->name, task->type, task->kernel },
            { task->device, task->model, task->stream, stream, task->batch, task->context,
              (task->id >= 0) + 2 * (task->connection >= 0) + 4 * (task->info != NULL) },
            task->info != NULL ? *task->info : (AscendOperatorInfo){ 0 } };

  key.info.counters = NULL;
  /* A copy's arguments have its speed. */
  TaskKind *kind = ascend_memo_find (task->direction == NULL ? task->memo : NULL, &key, sizeof key,
                                     spare, sizeof *spare);
  if (kind->form == NULL)
    describe_task (self, task, stream, kind);
  return kind;
}

guint32
ascend_builder_add_task (AscendBuilder *self, const AscendTask *task)
{
  TaskKind spare;
  const TaskKind *kind = find_kind (self, task, &spare);
  ProfpipeRole role = ascend_role_of_task (kind->class);
  guint32 row = builder_add_slice (self, role, kind->track, kind->name, task->start, task->end);
  const gint64 blanks[] = { task->id >= 0 ? task->id : task->connection, task->connection };

  profpipe_segment_fill_form (self->segment, row, kind->form, blanks,
                              (task->id >= 0) + (task->connection >= 0));
  if (row == PROFPIPE_NONE || kind->class == ASCEND_TASK_MARKER)
    return row;
  if (task->info == NULL && role == PROFPIPE_ROLE_COMPUTE)
    profpipe_storage_append (self->undescribed, self->n_undescribed, row);
  if (kind->kernel != NULL)
    ascend_summary_add (self->summary, task, kind->kernel, row);
  else
    extend_reach (self, kind->track, task);
  if (task->context <= 0 || task->context == G_MAXUINT32)
    profpipe_storage_append (
        self->tasks->runs, self->tasks->n_runs,
        (AscendRun){ row, kind->kernel_name, kind->type, task->stream, task->id });
  return row;
}
