/* SPDX-License-Identifier: Apache-2.0 */
#include "capture/layers.h"
#include "report.h"

#include <string.h>

#define FILE_NAME "step_trace_time.csv"
#define HEADER                                                                                     \
  "Step,Computing,Communication(Not Overlapped),Overlapped,Communication,Free,Stage,Bubble,"       \
  "Communication(Not Overlapped and Exclude Receive)"

typedef struct {
  GObject parent_instance;
} StepTraceTime;

/* The rows of ascend_overlap_rows, and the receives of the communication layer. */
typedef enum {
  COMPUTING,
  COMMUNICATION,
  NOT_OVERLAPPED,
  FREE,
  BUBBLE,
  N_LANES
} Lane;

typedef struct {
  gint64 sums[N_LANES];
  gint64 work_start, work_end; /* of Computing and Communication */
  gint64 start, end;           /* of every lane */
} Row;

typedef struct {
  int id;
  Row rows[];
} Device;

typedef struct {
  const AscendCapture *capture;
  gboolean is_torch;
  ProfpipeSteps *steps; /* NULL if one row covers everything */
  guint32 n_rows;
  gint64 host_start; /* of the framework's earliest range, or G_MAXINT64 */
  GPtrArray *devices;
  gboolean has_overlap; /* receives alone would give rows of false zeros */
} Report;

static Lane
find_lane (AscendLayer layer, const char *name)
{

  const char *slash = strrchr (name, '/');

  for (Lane lane = 0; layer == ASCEND_LAYER_OVERLAP && lane < BUBBLE; lane++)
    if (g_str_equal (name, ascend_overlap_rows[lane]))
      return lane;
  name = slash != NULL ? slash + 1 : name;
  if (layer == ASCEND_LAYER_COMMUNICATION && (g_ascii_strncasecmp (name, "hcom_receive", 12) == 0 ||
                                              g_ascii_strncasecmp (name, "Receive-op", 10) == 0))
    return BUBBLE;
  return N_LANES;
}

static Device *
get_device (Report *report, int id)
{
  guint place = 0;

  for (; place < report->devices->len; place++) {
    Device *device = report->devices->pdata[place];
    if (device->id == id)
      return device;
    if (device->id > id)
      break;
  }

  Device *device = g_malloc (sizeof *device + report->n_rows * sizeof (Row));
  device->id = id;
  for (guint32 i = 0; i < report->n_rows; i++)
    device->rows[i] = (Row){ { 0 }, G_MAXINT64, G_MININT64, G_MAXINT64, G_MININT64 };
  g_ptr_array_insert (report->devices, (int) place, device);
  return device;
}

static void
count (Row *row, Lane lane, gint64 start, gint64 end)
{
  row->sums[lane] = MIN (row->sums[lane] + (end - start), PROFPIPE_TIME_LIMIT);
  row->start = MIN (row->start, start);
  row->end = MAX (row->end, end);
  if (lane == COMPUTING || lane == COMMUNICATION) {
    row->work_start = MIN (row->work_start, start);
    row->work_end = MAX (row->work_end, end);
  }
}

static void
clip_to_windows (const Report *report, Device *device, gint64 start, gint64 end)
{
  guint32 first = profpipe_steps_find (report->steps, start);

  for (guint32 step = first != PROFPIPE_NONE ? first : 0; step < report->n_rows; step++) {
    gint64 from = 0;
    gint64 to = 0;
    profpipe_steps_get (report->steps, step, NULL, NULL, &from, &to);
    if (from >= end)
      return;
    if (to > start)
      count (&device->rows[step], FREE, MAX (start, from), MIN (end, to));
  }
}

/* An event counts whole in the window that holds its start. MindSpore's Free is clipped instead,
 * and torch_npu's windows leave out their end. */
static void
add_event (const Report *report, Device *device, Lane lane, gint64 start, gint64 end)
{
  gint64 window_end = 0;

  if (report->steps == NULL) {
    count (&device->rows[0], lane, start, end);
    return;
  }
  if (lane == FREE && !report->is_torch) {
    clip_to_windows (report, device, start, end);
    return;
  }

  guint32 step = profpipe_steps_find (report->steps, start);
  if (step == PROFPIPE_NONE)
    return;
  profpipe_steps_get (report->steps, step, NULL, NULL, NULL, &window_end);
  if (!report->is_torch || start < window_end)
    count (&device->rows[step], lane, start, end);
}

static void
add_segment (Report *report, ProfpipeSegment *segment)
{
  g_autofree AscendLayer *layers = ascend_list_track_layers (segment);
  const gint64 *starts = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_START);
  const gint64 *durations = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_DURATION);
  const guint32 *names = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_NAME);
  const guint32 *tracks = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_TRACK);
  const guint8 *kinds = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_KIND);
  const guint8 *roles = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_ROLE);
  guint32 n_events = profpipe_segment_get_n_events (segment);

  for (guint32 row = 0; row < n_events; row++) {
    AscendLayer layer = layers[tracks[row]];
    if (kinds[row] != PROFPIPE_KIND_SLICE || profpipe_is_unstamped (starts[row], durations[row]))
      continue;
    if (layer == ASCEND_LAYER_MINDSPORE ||
        (layer == ASCEND_LAYER_TORCH && roles[row] != PROFPIPE_ROLE_FRAME))
      report->host_start = MIN (report->host_start, starts[row]);
    if (layer != ASCEND_LAYER_OVERLAP && layer != ASCEND_LAYER_COMMUNICATION)
      continue;

    Lane lane = find_lane (layer, profpipe_segment_get_string (segment, names[row]));
    report->has_overlap |= lane < BUBBLE;
    if (lane != N_LANES)
      add_event (report,
                 get_device (report, profpipe_segment_get_track_device (segment, tracks[row])),
                 lane, starts[row], starts[row] + durations[row]);
  }
}

static gint64
distance (gint64 from, gint64 to)
{
  return from < to ? to - from : 0;
}

static gint64
find_preparing (const Report *report, const Row *row, guint32 place)
{
  gint64 host_start = report->host_start;
  gint64 start = report->host_start;

  if (report->steps != NULL)
    profpipe_steps_get (report->steps, place, &host_start, NULL, &start, NULL);
  return row->work_start != G_MAXINT64
             ? distance (report->is_torch ? host_start : start, row->work_start)
             : 0;
}

static void
append_row (const Report *report, GString *out, const Row *row, guint32 place)
{
  gboolean is_old = ascend_capture_is_mindspore (report->capture, 0, MINDSPORE_2_5);
  const gint64 *sums = row->sums;
  gint64 span = report->is_torch ? distance (row->start, row->end)
                                 : distance (row->work_start, row->work_end);
  const gint64 cells[] = {
    sums[COMPUTING],
    sums[NOT_OVERLAPPED],
    distance (sums[NOT_OVERLAPPED], sums[COMMUNICATION]),
    sums[COMMUNICATION],
    sums[FREE],
    distance (sums[BUBBLE], span),
    sums[BUBBLE],
    distance (sums[BUBBLE], sums[NOT_OVERLAPPED]),
    find_preparing (report, row, place),
  };

  if (report->steps != NULL)
    profpipe_append_integer (out,
                             profpipe_steps_get (report->steps, place, NULL, NULL, NULL, NULL));
  else if (!report->is_torch && !is_old)
    g_string_append_c (out, '0');
  for (gsize i = 0; i < G_N_ELEMENTS (cells) - is_old; i++) {
    g_string_append_c (out, ',');
    profpipe_append_microseconds (out, cells[i]);
  }
  g_string_append (out, "\r\n");
}

static void
write_report (const Report *report, ProfpipeOutput *output)
{
  gboolean names_devices =
      report->devices->len > 1 || (report->is_torch && report->capture->version >= TORCH_NPU_7_1);
  g_autoptr (GString) out = g_string_new (names_devices ? "Device_id," : "");

  g_string_append (out, HEADER);
  g_string_append (out, ascend_capture_is_mindspore (report->capture, 0, MINDSPORE_2_5)
                            ? "\r\n"
                            : ",Preparing\r\n");
  for (guint i = 0; i < report->devices->len; i++) {
    const Device *device = report->devices->pdata[i];
    for (guint32 place = 0; place < report->n_rows; place++) {
      if (names_devices)
        g_string_append_printf (out, "%d,", device->id);
      append_row (report, out, &device->rows[place], place);
    }
  }
  profpipe_output_write (output, out->str, out->len);
}

static gboolean
holds_layer (GPtrArray *segments, AscendLayer layer)
{
  for (guint i = 0; i < segments->len; i++)
    if (ascend_has_layer (segments->pdata[i], layer))
      return TRUE;
  return FALSE;
}

/* Results are often copied without profiler_info. Then only their layers tell the framework, and
 * nothing asks for the single row of MindSpore 2.5. */
static gboolean
has_row_per_step (const Report *report, GPtrArray *segments)
{
  const AscendCapture *capture = report->capture;

  return report->is_torch || ascend_capture_is_mindspore (capture, MINDSPORE_2_6, G_MAXINT) ||
         (capture->info_path == NULL && capture->framework_folder == NULL &&
          holds_layer (segments, ASCEND_LAYER_MINDSPORE));
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (AscendCapture) capture = ascend_capture_obtain (context);
  g_autoptr (ProfpipeTable) result =
      profpipe_context_get_step_range (context, NULL, NULL) && !capture->summaries_only
          ? NULL
          : ascend_report_load_result (capture, context, FILE_NAME, NULL);

  if (result != NULL)
    return ascend_report_write_table (context, FILE_NAME, result, error);

  g_autoptr (ProfpipeTimeline) timeline = profpipe_context_get_timeline (context);
  g_autoptr (GPtrArray) devices = g_ptr_array_new_with_free_func (g_free);
  GPtrArray *segments = profpipe_timeline_get_segments (timeline);
  ProfpipeSteps *steps = profpipe_timeline_get_source_steps (timeline);
  gboolean is_torch = capture->framework == ASCEND_FRAMEWORK_NONE
                          ? holds_layer (segments, ASCEND_LAYER_TORCH)
                          : capture->framework == ASCEND_FRAMEWORK_TORCH;
  Report report = { capture, is_torch, .n_rows = 1, .host_start = G_MAXINT64, .devices = devices };

  if (profpipe_steps_get_length (steps) > 0 && has_row_per_step (&report, segments)) {
    report.steps = steps;
    report.n_rows = profpipe_steps_get_length (steps);
  }
  for (guint i = 0; capture->level != ASCEND_LEVEL_NONE && i < segments->len; i++)
    add_segment (&report, segments->pdata[i]);
  if (!report.has_overlap)
    return ascend_skip (error, "the timeline has no Overlap Analysis");

  ProfpipeOutput *output = profpipe_context_create_output (context, FILE_NAME, error);
  if (output != NULL)
    write_report (&report, output);
  return output != NULL;
}

static void
describe (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  ascend_report_describe (
      description, "Writes how long an Ascend device computed, communicated and idled in each step",
      FILE_NAME);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, ASCEND_PRODUCT_DEVICE);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PROFPIPE_PRODUCT_TIMELINE);
}

PROFPIPE_DEFINE_POST_HOOK (StepTraceTime, step_trace_time, NULL, describe, run)
