/* SPDX-License-Identifier: Apache-2.0 */
/* The safety net: compares the counted work with each of the vendor's own totals. */
#include "database/database.h"
#include "export/msprof.h"
#include "lanes.h"
#include "tasks.h"

/* The vendor rounds each event, and sums in doubles. */
#define SLACK_NS 1000
#define SLACK_PARTS 1000

static gboolean
exceeds (gint64 time, gint64 other)
{
  return time - other > SLACK_NS + other / SLACK_PARTS;
}

static void
tell (ProfpipeContext *context, ProfpipeSeverity severity, const char *what, gint64 counted,
      const char *witness, gint64 stated)
{
  g_autofree char *text = g_strdup_printf (
      "%s is %.3f ms here, but %.3f ms in the vendor's %s: %.3f ms %s", what,
      (double) counted / 1e6, (double) stated / 1e6, witness, (double) ABS (stated - counted) / 1e6,
      counted < stated ? "are missing" : "more are counted");

  profpipe_context_report_coded_literal (context, severity, PROFPIPE_HEALTH_TOTALS_DIFFER, NULL,
                                         text);
  if (severity != PROFPIPE_SEVERITY_DAMAGE)
    profpipe_context_report_literal (context, PROFPIPE_SEVERITY_NOTICE, NULL, text);
}

/* Returns the counted time of all devices. */
static gint64
check_lane (ProfpipeContext *context, const AscendLanes *lanes, const char *word, AscendLane ours,
            AscendLane theirs)
{
  gint64 total = 0;

  for (guint i = 0; i < lanes->devices->len; i++) {
    const AscendDeviceLanes *device = lanes->devices->pdata[i];
    gint64 counted = ascend_lanes_measure (device, ours);
    gint64 stated = ascend_lanes_measure (device, theirs);
    g_autofree char *what = g_strdup_printf ("the %s of device %d", word, device->device);

    if (stated > 0 && (exceeds (stated, counted) || exceeds (counted, stated)))
      tell (context, PROFPIPE_SEVERITY_GAP, what, counted, "Overlap Analysis", stated);
    total = MIN (total + MIN (counted, PROFPIPE_TIME_LIMIT), PROFPIPE_TIME_LIMIT);
  }
  return total;
}

/* What is wrong with the file is told by the hook that copies it, so it is read in silence. */
static ProfpipeTable *
load_witness (const AscendCapture *capture, const char *kind)
{
  g_autoptr (ProfpipeContext) quiet = profpipe_context_new_for_reading (capture->root);
  g_autofree char *name = g_strconcat (kind, ".csv", NULL);
  g_autofree char *path = ascend_capture_find_result (capture, name);

  return capture->results != NULL
             ? ascend_csv_load (quiet, kind, (const char *[]){ path, NULL }, NULL)
             : ascend_csv_load_kind (capture, quiet, kind, NULL);
}

static ProfpipeTable *
load_steps (const AscendCapture *capture, ProfpipeContext *context)
{
  g_autoptr (ProfpipeContext) quiet = profpipe_context_new_for_reading (capture->root);
  g_auto (GStrv) paths = profpipe_list_folder (capture->analysed, "step_trace_time\\.csv(\\.gz)?");

  if (capture->source == ASCEND_SOURCE_DATABASE && (capture->summaries != NULL || *paths == NULL))
    return ascend_database_load_steps (context, capture->summaries);
  return *paths != NULL
             ? ascend_csv_load (quiet, "step_trace_time", (const char *[]){ *paths, NULL }, NULL)
             : load_witness (capture, "step_trace_time");
}

/* Returns -1 without the column. Of a table of operators, only the kernels count. */
static gint64
sum_column (ProfpipeTable *table, const char *header)
{
  int column = table != NULL ? profpipe_table_find_column (table, header) : -1;
  gint64 sum = 0;

  if (column < 0)
    return -1;

  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  int core = profpipe_table_find_column (table, "Core Type");
  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++) {
    AscendTaskClass class = ascend_classify_task (profpipe_cursor_get_text (cursor, core), "any");
    gint64 time = 0;

    if (ascend_role_of_task (class) == PROFPIPE_ROLE_COMPUTE &&
        profpipe_cursor_get_decimal (cursor, column, 3, &time, NULL))
      sum = MIN (sum + CLAMP (time, 0, PROFPIPE_TIME_LIMIT), PROFPIPE_TIME_LIMIT);
  }
  return sum;
}

/* These tables may leave work out: operators without a type, and what ran outside the steps. Unless
 * one `is_complete`, only a greater total is a disagreement. */
static void
check_sum (ProfpipeContext *context, ProfpipeSeverity severity, ProfpipeTable *table,
           gboolean is_complete, const char *header, const char *what, gint64 counted)
{
  gint64 stated = sum_column (table, header);

  if (stated >= 0 && (exceeds (stated, counted) || (is_complete && exceeds (counted, stated))))
    tell (context, severity, what, counted, profpipe_table_get_name (table), stated);
}

/* Whether the steps are as long as the devices' work, from its first start to its last end. */
static gboolean
cover_all_work (ProfpipeTable *steps, const AscendLanes *lanes)
{
  gint64 stage = sum_column (steps, "Stage"), bubble = sum_column (steps, "Bubble"), spans = 0;

  for (guint i = 0; stage > 0 && i < lanes->devices->len; i++) {
    const AscendDeviceLanes *device = lanes->devices->pdata[i];
    g_autoptr (ProfpipeIntervals) work =
        profpipe_intervals_combine (device->lanes[ASCEND_LANE_KERNELS], PROFPIPE_SET_UNION,
                                    device->lanes[ASCEND_LANE_COLLECTIVES]);
    gsize n_bounds = 0;
    const gint64 *bounds = profpipe_intervals_get_bounds (work, &n_bounds);

    if (n_bounds > 0)
      spans = MIN (spans + MIN (bounds[n_bounds - 1] - bounds[0], PROFPIPE_TIME_LIMIT),
                   PROFPIPE_TIME_LIMIT);
  }
  return stage > 0 && ABS (spans - stage - MAX (bubble, 0)) <= SLACK_NS;
}

static void
check_operators (ProfpipeContext *context, const AscendTasks *tasks)
{
  const gint64 *durations = ascend_peek_events (tasks->segment).durations;
  gint64 counted = 0, stated = 0;

  for (guint32 row = 0; row < tasks->n_operators; row++) {
    const AscendOperator *described = &tasks->operators[row];

    if (described->event == PROFPIPE_NONE || described->duration < 0)
      continue;
    counted = MIN (counted + durations[described->event], PROFPIPE_TIME_LIMIT);
    stated = MIN (stated + described->duration, PROFPIPE_TIME_LIMIT);
  }
  if (exceeds (stated, counted) || exceeds (counted, stated))
    tell (context, PROFPIPE_SEVERITY_GAP, "the operators' time", counted, "operator table", stated);
}

/* The vendor's op_statistic also has the kernels that only serve a collective. */
static gint64
sum_task_time (const AscendTasks *tasks, const AscendLanes *lanes)
{
  AscendEvents events = ascend_peek_events (tasks->segment);
  gint64 time = lanes->kernel_time;

  for (guint32 row = 0; row < tasks->n_operators; row++) {
    guint32 event = tasks->operators[row].event;
    if (event != PROFPIPE_NONE && events.roles[event] == PROFPIPE_ROLE_OTHER)
      time = MIN (time + events.durations[event], PROFPIPE_TIME_LIMIT);
  }
  return time;
}

void
msprof_check_totals (const AscendCapture *capture, ProfpipeContext *context,
                     const AscendTasks *tasks)
{
  g_autoptr (ProfpipeTable) statistic = load_witness (capture, "op_statistic");
  g_autoptr (ProfpipeTable) steps = load_steps (capture, context);

  if (tasks->is_own_witness && statistic == NULL && steps == NULL)
    return;

  g_autoptr (AscendLanes) lanes = ascend_lanes_new (tasks->segment);
  gint64 compute =
      check_lane (context, lanes, "compute", ASCEND_LANE_KERNELS, ASCEND_LANE_COMPUTING);
  gint64 communication = check_lane (context, lanes, "communication", ASCEND_LANE_COLLECTIVES,
                                     ASCEND_LANE_COMMUNICATION);
  gboolean has_all_steps = cover_all_work (steps, lanes);

  check_operators (context, tasks);
  check_sum (context, PROFPIPE_SEVERITY_DAMAGE, statistic, FALSE, "Total Time(us)",
             "the kernels' time", sum_task_time (tasks, lanes));
  check_sum (context, PROFPIPE_SEVERITY_GAP, steps, has_all_steps, "Computing", "compute", compute);
  check_sum (context, PROFPIPE_SEVERITY_GAP, steps, has_all_steps, "Communication", "communication",
             communication);
}
