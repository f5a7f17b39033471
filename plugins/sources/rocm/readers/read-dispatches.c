/* SPDX-License-Identifier: Apache-2.0 */
/* Rows that describe a kernel dispatch, with or without counters, from every tool's tables. */
#include <math.h>

#include "readers.h"

static const struct {
  const char *names;
  gsize offset;
} numbers[] = {
  { "Dispatch_Id|Index", offsetof (RocmKernel, dispatch) },
  { "Queue_Id|queue-id", offsetof (RocmKernel, queue) },
  { "Stream_Id", offsetof (RocmKernel, stream) },
  { "Grid_Size_X|Grid_Size|grd", offsetof (RocmKernel, grid[0]) },
  { "Grid_Size_Y", offsetof (RocmKernel, grid[1]) },
  { "Grid_Size_Z", offsetof (RocmKernel, grid[2]) },
  { "Workgroup_Size_X|Workgroup_Size|wgr", offsetof (RocmKernel, workgroup[0]) },
  { "Workgroup_Size_Y", offsetof (RocmKernel, workgroup[1]) },
  { "Workgroup_Size_Z", offsetof (RocmKernel, workgroup[2]) },
  { "LDS_Block_Size|Group_Segment_Size|LDS_Per_Workgroup|lds", offsetof (RocmKernel, lds) },
  { "Scratch_Size|Private_Segment_Size|Scratch_Per_Workitem|scr", offsetof (RocmKernel, scratch) },
  { "VGPR_Count|arch_vgpr|vgpr", offsetof (RocmKernel, vgprs) },
  { "Accum_VGPR_Count|accum_vgpr", offsetof (RocmKernel, accum_vgprs) },
  { "SGPR_Count|sgpr", offsetof (RocmKernel, sgprs) },
  { "wave_size", offsetof (RocmKernel, wave_size) },
};

/* The columns of rocprof v1 and v2 that are neither read nor counters. */
static const char *const passed_over[] = {
  "queue-index", "Queue_Index", "fbar",      "sig",       "obj",    "DispatchNs",
  "CompleteNs",  "DurationNs",  "Kernel_Id", "__section", "__lane", "Unnamed: 0",
};

typedef struct {
  int column;
  int counter; /* -1 until the column has shown a number; users add columns of notes */
  guint64 first_bad_row, n_bad_rows;
  gboolean has_lost_numbers; /* digits with marks that fit no way of grouping */
} CounterColumn;

typedef struct {
  RocmRows *rows;
  RocmSpanColumns span;
  int name, device, counter_name, counter_value, dispatch_time;
  int numbers[G_N_ELEMENTS (numbers)];
  GArray *counters; /* of CounterColumn */
} Reader;

static gboolean
find_columns (Reader *reader, GError **error)
{
  RocmRows *rows = reader->rows;

  reader->device = rocm_rows_find (rows, "Agent_Id|gpu-id|GPU_ID");
  reader->counter_name = rocm_rows_find (rows, "Counter_Name");
  reader->counter_value = -1;
  reader->dispatch_time = rocm_rows_find (rows, "DispatchNs");
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    reader->numbers[i] = rocm_rows_find (rows, numbers[i].names);
  return rocm_rows_require (rows, "Kernel_Name|KernelName|kernel-name", &reader->name, error);
}

static void
find_counter_columns (Reader *reader)
{
  RocmRows *rows = reader->rows;
  int n_columns = (int) g_strv_length ((char **) rows->columns);
  g_autofree gboolean *storage = g_new0 (gboolean, n_columns + 1);
  gboolean *is_taken = storage + 1; /* so that -1 is an index too */
  const RocmSpanColumns *span = &reader->span;
  const int known[] = { reader->name, reader->device,    span->start,   span->end,
                        span->scope,  span->correlation, span->process, span->thread };

  for (gsize i = 0; i < G_N_ELEMENTS (known); i++)
    is_taken[known[i]] = TRUE;
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    is_taken[reader->numbers[i]] = TRUE;
  for (gsize i = 0; i < G_N_ELEMENTS (passed_over); i++)
    is_taken[rocm_rows_find (rows, passed_over[i])] = TRUE;

  for (int i = 0; i < n_columns; i++) {
    if (is_taken[i] || *rows->columns[i] == '\0')
      continue;
    CounterColumn column = { .column = i, .counter = -1 };
    g_array_append_val (reader->counters, column);
  }
}

/* An empty cell is a counter that was not recorded, and gives NaN. */
static gboolean
get_value (RocmRows *rows, int column, double *value)
{
  const char *text = rocm_rows_get_text (rows, column);
  char *end;

  *value = g_ascii_strtod (text, &end);
  if (end == text)
    *value = NAN;
  return end[strspn (end, " \t")] == '\0';
}

static void
add_named_counter (Reader *reader, RocmDispatch *dispatch)
{
  RocmRows *rows = reader->rows;
  const char *name = rocm_rows_get_text (rows, reader->counter_name);
  double value;

  if (!get_value (rows, reader->counter_value, &value))
    rocm_rows_lose (rows, "Counter_Value is no number");
  else if (*name != '\0' && isfinite (value))
    rocm_dispatch_add_value (dispatch, rocm_counters_intern (rows->recording->counters, name),
                             value);
}

static gboolean
is_grouped_number (const char *text)
{
  return g_ascii_isdigit (*text) && text[strspn (text, G_CSET_DIGITS ".,' \u00a0\u202f")] == '\0';
}

static void
add_counter_columns (Reader *reader, RocmDispatch *dispatch)
{
  RocmRows *rows = reader->rows;

  for (guint i = 0; i < reader->counters->len; i++) {
    CounterColumn *column = &g_array_index (reader->counters, CounterColumn, i);
    double value;

    if (!get_value (rows, column->column, &value)) {
      if (column->n_bad_rows++ == 0)
        column->first_bad_row = rows->position;
      column->has_lost_numbers |= is_grouped_number (rocm_rows_get_text (rows, column->column));
    } else if (isfinite (value)) {
      if (column->counter < 0)
        column->counter =
            (int) rocm_counters_intern (rows->recording->counters, rows->columns[column->column]);
      rocm_dispatch_add_value (dispatch, (guint) column->counter, value);
    }
  }
}

static void
report_bad_columns (Reader *reader)
{
  RocmRows *rows = reader->rows;

  for (guint i = 0; i < reader->counters->len; i++) {
    const CounterColumn *column = &g_array_index (reader->counters, CounterColumn, i);

    if (column->n_bad_rows > 0)
      profpipe_context_report (
          rows->recording->context,
          column->counter >= 0 || column->has_lost_numbers ? PROFPIPE_SEVERITY_DAMAGE
                                                           : PROFPIPE_SEVERITY_GAP,
          rows->path,
          "row %" G_GUINT64_FORMAT ": column %s has text that is no number; %" G_GUINT64_FORMAT
          " such cells are left out",
          column->first_bad_row, rows->columns[column->column], column->n_bad_rows);
  }
}

/* rocprof can stamp a kernel hours before its own dispatch. Drift between the clocks is far less.
 */
static void
move_to_dispatch (Reader *reader, RocmSpan *span)
{
  static const gint64 most_drift = 1000000000;
  gint64 dispatch = rocm_rows_get_optional (reader->rows, reader->dispatch_time);

  if (span->start <= 0 || span->end < span->start || dispatch > PROFPIPE_TIME_LIMIT ||
      dispatch - span->start <= most_drift)
    return;
  if (span->end < dispatch)
    span->end = dispatch + (span->end - span->start);
  span->start = dispatch;
  reader->rows->recording->n_moved += !reader->rows->recording->counters_only;
}

static void
read_row (Reader *reader, gboolean has_counters)
{
  RocmRows *rows = reader->rows;
  RocmRecording *recording = rows->recording;
  gboolean is_new = TRUE;
  RocmKernel kernel;

  rocm_kernel_init (&kernel);
  gboolean is_timed = rocm_rows_get_span (rows, &reader->span, &kernel.span);
  move_to_dispatch (reader, &kernel.span);
  rocm_footprint_add (&recording->footprint, &kernel.span);
  kernel.name = rocm_rows_get_name (rows, reader->name);
  kernel.device = rocm_rows_get_device (rows, reader->device);
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    G_STRUCT_MEMBER (gint64, &kernel, numbers[i].offset) =
        rocm_rows_get_optional (rows, reader->numbers[i]);

  if (has_counters) {
    if (kernel.dispatch < 0)
      kernel.dispatch = reader->counter_name >= 0 && kernel.span.correlation > 0
                            ? kernel.span.correlation
                            : (gint64) rows->position;
    RocmDispatch *dispatch = rocm_counters_find_dispatch (recording->counters, &kernel, &is_new);
    add_named_counter (reader, dispatch);
    add_counter_columns (reader, dispatch);
  }
  if (!is_new || recording->counters_only)
    return;
  if (reader->span.end < 0)
    recording->n_untimed++;
  else if (is_timed && !rocm_recording_add_kernel (recording, &kernel))
    rocm_rows_lose_span (rows, &kernel.span);
}

static gboolean
read_dispatches (RocmRows *rows, gboolean is_results, GError **error)
{
  g_autoptr (GArray) counters = g_array_new (FALSE, FALSE, sizeof (CounterColumn));
  Reader reader = { .rows = rows, .counters = counters };

  if (!find_columns (&reader, error))
    return FALSE;

  /* Counters were often recorded without times. */
  gboolean needs_times = !is_results && reader.counter_name < 0;
  if (!rocm_rows_find_span (rows, &reader.span, needs_times ? error : NULL) && needs_times)
    return FALSE;
  if (reader.counter_name >= 0 &&
      !rocm_rows_require (rows, "Counter_Value", &reader.counter_value, error))
    return FALSE;
  if (is_results && reader.counter_name < 0)
    find_counter_columns (&reader);

  gboolean has_counters = reader.counter_name >= 0 || counters->len > 0;
  if (!has_counters && !rows->recording->counters_only)
    profpipe_segment_expect_events (rows->recording->segment, rows->n_rows);
  while ((has_counters || !rows->recording->counters_only) && rocm_rows_next (rows))
    read_row (&reader, has_counters);
  report_bad_columns (&reader);
  return TRUE;
}

gboolean
rocm_read_kernel_rows (RocmRows *rows, GError **error)
{
  return read_dispatches (rows, FALSE, error);
}

gboolean
rocm_read_result_rows (RocmRows *rows, GError **error)
{
  return read_dispatches (rows, TRUE, error);
}
