/* SPDX-License-Identifier: Apache-2.0 */
/* Makes a timeline of op_summary or kernel_details.csv, when that is all there is. */
#include "device/lanes.h"
#include "device/tasks.h"
#include "msprof.h"

typedef struct {
  gint64 id, start, end;
  int device;
} Step;

typedef struct {
  ProfpipeSegment *segment;
  ProfpipeCursor *cursor;
  AscendOperatorColumns columns;
  int fallback_device;
  GArray *steps;
  GArray *counts; /* of the operators on each track */
  GString *text;
} Maker;

/* The ids follow msprof's own scheme, with the layer as the sort index. */
static guint32
get_track (Maker *maker, const char *process_name, int order, int device, const char *stream,
           const char *name)
{
  g_autofree char *id = g_strdup_printf ("%" G_GINT64_FORMAT,
                                         ((gint64) device + 1) << 10 | order << 5 | (device & 31));
  guint32 process = profpipe_segment_add_process (maker->segment, id, process_name);
  guint32 track = profpipe_segment_add_track (maker->segment, process, stream, name);

  profpipe_segment_describe_process (maker->segment, process, "NPU", order);
  profpipe_segment_set_track_device (maker->segment, track, device);
  g_array_set_size (maker->counts, profpipe_segment_get_n_tracks (maker->segment));
  return track;
}

static void
note_step (Maker *maker, int device, gint64 start, gint64 end)
{
  Step step = { .start = start, .end = end, .device = device };

  if (!profpipe_parse_decimal (profpipe_cursor_get_text (maker->cursor, maker->columns.step), -1, 0,
                               &step.id))
    return;
  for (guint i = maker->steps->len; i > 0; i--) {
    Step *known = &g_array_index (maker->steps, Step, i - 1);
    if (known->id == step.id) {
      known->start = MIN (known->start, start);
      known->end = MAX (known->end, end);
      return;
    }
  }
  g_array_append_val (maker->steps, step);
}

static void
set_arguments (Maker *maker, guint32 row)
{
  g_string_assign (maker->text, "{\"Task Type\":");
  profpipe_append_json_string (maker->text,
                               profpipe_cursor_get_text (maker->cursor, maker->columns.core), -1);
  g_string_append (maker->text, ",\"OP Type\":");
  profpipe_append_json_string (maker->text,
                               profpipe_cursor_get_text (maker->cursor, maker->columns.type), -1);
  g_string_append_c (maker->text, '}');
  profpipe_segment_set_arguments (maker->segment, row, maker->text->str, (gssize) maker->text->len);
}

static gboolean
add_row (Maker *maker, GError **error)
{
  ProfpipeCursor *cursor = maker->cursor;
  const AscendOperatorColumns *columns = &maker->columns;
  gint64 start = 0;
  gint64 duration = 0;
  gint64 device = 0;
  gint64 stream = 0;

  if (!profpipe_cursor_get_decimal (cursor, columns->start, 3, &start, error) ||
      !profpipe_cursor_get_decimal (cursor, columns->duration, 3, &duration, error))
    return FALSE;
  if (!profpipe_parse_decimal (profpipe_cursor_get_text (cursor, columns->device), -1, 0,
                               &device) ||
      device < 0 || device > G_MAXINT)
    device = maker->fallback_device;
  profpipe_parse_decimal (profpipe_cursor_get_text (cursor, columns->stream), -1, 0, &stream);

  /* Every row is an operator, also at Level0, where the table does not say of which type. */
  const char *name = profpipe_cursor_get_text (cursor, columns->name);
  AscendTaskClass class =
      ascend_classify_task (profpipe_cursor_get_text (cursor, columns->core), name);
  gboolean on_cores = g_str_has_suffix (name, "AivKernel");
  gboolean communicates = class == ASCEND_TASK_COLLECTIVE && !on_cores;
  ProfpipeRole role = class == ASCEND_TASK_COLLECTIVE || class == ASCEND_TASK_HELPER
                          ? ascend_role_of_task (class)
                          : PROFPIPE_ROLE_COMPUTE;
  g_autofree char *stream_id = g_strdup_printf ("%" G_GINT64_FORMAT, stream);
  g_autofree char *stream_name = g_strconcat ("Stream ", stream_id, NULL);
  guint32 track = communicates
                      ? get_track (maker, ascend_layer_get_name (ASCEND_LAYER_COMMUNICATION), 15,
                                   (int) device, "0", "Communication")
                      : get_track (maker, ascend_layer_get_name (ASCEND_LAYER_HARDWARE), 13,
                                   (int) device, stream_id, stream_name);
  guint32 row = profpipe_segment_add_event (maker->segment, PROFPIPE_KIND_SLICE, role, track,
                                            profpipe_segment_intern (maker->segment, name, -1),
                                            start, duration);
  if (row == PROFPIPE_NONE) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
                 "operator %s has an impossible start or duration", name);
    return FALSE;
  }
  set_arguments (maker, row);
  if (communicates)
    msprof_describe_communication (maker->segment, row, &g_array_index (maker->counts, guint32, 0));
  if (!profpipe_is_unstamped (start, duration))
    note_step (maker, (int) device, start, start + duration);
  return TRUE;
}

static void
add_steps (Maker *maker)
{
  for (guint i = 0; i < maker->steps->len; i++) {
    const Step *step = &g_array_index (maker->steps, Step, i);
    guint32 track = get_track (maker, "Steps", 12, step->device, "0", "Steps");
    g_string_printf (maker->text, "ProfilerStep#%" G_GINT64_FORMAT, step->id);
    profpipe_segment_add_event (maker->segment, PROFPIPE_KIND_SLICE, PROFPIPE_ROLE_STEP, track,
                                profpipe_segment_intern (maker->segment, maker->text->str, -1),
                                step->start, step->end - step->start);
  }
}

gboolean
msprof_add_table_events (ProfpipeSegment *segment, ProfpipeTable *table, ProfpipeContext *context,
                         int fallback_device, GError **error)
{
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (Step));
  g_autoptr (GArray) counts = g_array_new (FALSE, TRUE, sizeof (guint32));
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GError) first_failure = NULL;
  Maker maker = { segment, cursor, ascend_find_operator_columns (table), fallback_device, steps,
                  counts,  text };

  if (maker.columns.start < 0 || maker.columns.duration < 0) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
                 "%s: the operator table's header lacks `Start Time(us)` or `Duration(us)`",
                 profpipe_context_get_capture (context));
    return FALSE;
  }
  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++) {
    g_autoptr (GError) failure = NULL;
    if (add_row (&maker, &failure))
      continue;
    profpipe_context_report (context, PROFPIPE_SEVERITY_DAMAGE, NULL,
                             "%s; the operator is missing from the timeline", failure->message);
    if (first_failure == NULL)
      first_failure = g_steal_pointer (&failure);
  }
  if (profpipe_segment_get_n_events (segment) == 0 && first_failure != NULL) {
    g_propagate_error (error, g_steal_pointer (&first_failure));
    return FALSE;
  }
  add_steps (&maker);

  g_autoptr (AscendLanes) lanes = ascend_lanes_new (segment);
  ascend_lanes_drop_doubles (lanes);
  return TRUE;
}
