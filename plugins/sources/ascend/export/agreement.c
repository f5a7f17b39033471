/* SPDX-License-Identifier: Apache-2.0 */
/* The timeline and the operator table list the same work. A task that the table describes is a
 * kernel, whatever its type is called. Where the two still differ, one has lost a slice or was cut
 * between two rows, which neither shows by itself. */
#include "device/lanes.h"
#include "device/tasks.h"
#include "msprof.h"

/* More than this share of a task must lie in a lane for the lane to speak of it. */
#define COVERED 0.9

typedef struct {
  guint32 count;
  gint64 time;
  const char *example;
} Tally;

static void
count (Tally *tally, const char *name, gint64 duration)
{
  tally->count++;
  tally->time = MIN (tally->time + CLAMP (duration, 0, PROFPIPE_TIME_LIMIT), PROFPIPE_TIME_LIMIT);
  if (tally->example == NULL)
    tally->example = name;
}

/* A few tables also list collectives' helpers, or tasks that are only named for their type. */
static gboolean
describes_kernel (ProfpipeSegment *segment, guint32 task, const char *core)
{
  const char *name = NULL;
  gsize length = 0;
  const char *value = profpipe_segment_find_argument (segment, task, "Task Type", &length);
  g_autofree char *type = profpipe_json_dup_text (value, length);

  profpipe_segment_get_event (segment, task, &name, NULL, NULL, NULL, NULL, NULL);

  AscendTaskClass class = ascend_classify_task (core, name);
  if (class == ASCEND_TASK_CONTROL)
    return !g_str_equal (name, "hcomAicpuInit") &&
           (type == NULL || !g_str_has_prefix (type, name)) &&
           ascend_classify_task (core, "any") == ASCEND_TASK_PRESUMED;
  return class == ASCEND_TASK_UNKNOWN || ascend_role_of_task (class) == PROFPIPE_ROLE_COMPUTE;
}

/* Marks the tasks that the table describes. Returns the start of its last row. */
static gint64
apply_table (ProfpipeContext *context, AscendTasks *tasks, guint8 *listed)
{
  ProfpipeSegment *segment = tasks->segment;
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (tasks->table);
  AscendOperatorColumns columns = ascend_find_operator_columns (tasks->table);
  AscendEvents events = ascend_peek_events (segment);
  gint64 last = G_MININT64;
  Tally unshown = { 0 };

  for (guint32 row = 0; row < tasks->n_operators; row++) {
    const AscendOperator *described = &tasks->operators[row];
    guint32 task = described->event;
    gint64 duration = 0;

    /* The hook that copies the row reports its time. */
    if (!described->has_start) {
      last = G_MAXINT64;
      continue;
    }
    last = MAX (last, described->start);
    if (task == PROFPIPE_NONE) {
      profpipe_cursor_seek (cursor, row);
      profpipe_cursor_get_decimal (cursor, columns.duration, 3, &duration, NULL);
      if (profpipe_is_unstamped (described->start, duration))
        continue;
      count (&unshown, NULL, duration);
      profpipe_segment_add_unrecorded (segment, described->start, described->start + 1);
      continue;
    }
    listed[task] = TRUE;
    if (events.roles[task] == PROFPIPE_ROLE_COMPUTE ||
        events.roles[task] == PROFPIPE_ROLE_COMMUNICATION)
      continue;
    profpipe_cursor_seek (cursor, row);
    if (describes_kernel (segment, task, profpipe_cursor_get_text (cursor, columns.core)))
      profpipe_segment_set_role (segment, task, PROFPIPE_ROLE_COMPUTE);
  }
  if (unshown.count > 0)
    profpipe_context_report (context, PROFPIPE_SEVERITY_DAMAGE, NULL,
                             "%u of the operator table's %u rows have no task in the timeline; it "
                             "may lack a slice, and the device's times leave out their %.3f ms",
                             unshown.count, tasks->n_operators, (double) unshown.time / 1e6);
  return last;
}

static void
report_unlisted (ProfpipeContext *context, AscendTasks *tasks, const guint8 *listed, gint64 last,
                 ProfpipeSeverity severity)
{
  AscendEvents events = ascend_peek_events (tasks->segment);
  guint32 n_kernels = 0, n_unlisted = 0, n_after = 0;

  for (guint32 row = 0; row < events.length; row++)
    if (events.roles[row] == PROFPIPE_ROLE_COMPUTE) {
      n_kernels++;
      n_unlisted += !listed[row];
      n_after += !listed[row] && events.starts[row] > last;
    }
  if (n_unlisted == 0 || last == G_MAXINT64)
    return;
  /* A table that just stops has lost its end, unless it was exported for one iteration. */
  if (n_after == n_unlisted && profpipe_table_find_column (tasks->table, "Infer ID") < 0)
    severity = PROFPIPE_SEVERITY_DAMAGE;
  profpipe_context_report (context, severity, NULL,
                           "%u of the timeline's %u kernels have no row in the operator table; "
                           "it may lack its end, and kernel_details.csv leaves them out",
                           n_unlisted, n_kernels);
}

/* Asks the vendor's lanes about the tasks that nothing else has explained. */
static void
settle_doubtful (ProfpipeContext *context, ProfpipeSegment *segment, const GArray *doubtful,
                 const guint8 *listed)
{
  g_autoptr (AscendLanes) lanes = ascend_lanes_new (segment);
  AscendEvents events = ascend_peek_events (segment);
  Tally unknown = { 0 };

  ascend_lanes_drop_doubles (lanes);
  for (guint i = 0; i < doubtful->len; i++) {
    const MsprofDoubt *doubt = &g_array_index (doubtful, MsprofDoubt, i);
    guint32 row = doubt->row;
    const AscendDeviceLanes *device = lanes->of_track[events.tracks[row]];

    if (doubt->class == ASCEND_TASK_PRESUMED && !listed[row] && device != NULL &&
        ascend_lanes_measure (device, ASCEND_LANE_COMPUTING) > 0 &&
        ascend_lanes_cover (lanes, ASCEND_LANE_COMPUTING, row) < 1 - COVERED)
      profpipe_segment_set_role (segment, row, PROFPIPE_ROLE_OTHER);
    if (events.roles[row] != PROFPIPE_ROLE_OTHER || doubt->class == ASCEND_TASK_COLLECTIVE ||
        events.durations[row] == 0 || ascend_lanes_cover (lanes, ASCEND_LANE_OPERATORS, row) > 0)
      continue;
    if (doubt->class == ASCEND_TASK_UNKNOWN &&
        ascend_lanes_cover (lanes, ASCEND_LANE_COMPUTING, row) > COVERED &&
        ascend_lanes_cover (lanes, ASCEND_LANE_KERNELS, row) < COVERED)
      profpipe_segment_set_role (segment, row, PROFPIPE_ROLE_COMPUTE);
    else
      count (&unknown, profpipe_segment_get_string (segment, events.names[row]),
             events.durations[row]);
  }
  if (unknown.count > 0)
    profpipe_context_report_coded (
        context, PROFPIPE_SEVERITY_GAP, PROFPIPE_HEALTH_UNKNOWN_WORK, NULL,
        "%u device tasks of %.3f ms in all, such as `%s`, are neither a known "
        "kind of task nor described by an operator; they count as no work",
        unknown.count, (double) unknown.time / 1e6, unknown.example);
}

void
msprof_weigh_evidence (ProfpipeContext *context, AscendTasks *tasks, const GArray *doubtful,
                       ProfpipeSeverity severity)
{
  profpipe_autostorage guint8 *listed =
      profpipe_storage_new (guint8, profpipe_segment_get_n_events (tasks->segment));
  gint64 last = tasks->table != NULL ? apply_table (context, tasks, listed) : 0;

  if (doubtful->len > 0)
    settle_doubtful (context, tasks->segment, doubtful, listed);
  if (tasks->table != NULL)
    report_unlisted (context, tasks, listed, last, severity);
}
