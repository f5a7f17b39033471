/* SPDX-License-Identifier: Apache-2.0 */
#include "append.h"
#include "device/summary.h"
#include "export/headers.h"
#include "report.h"

#include <string.h>

#define FILE_NAME "kernel_details.csv"

typedef struct {
  GObject parent_instance;
} KernelDetails;

typedef struct {
  const AscendCapture *capture;
  ProfpipeTimeline *timeline;
  ProfpipeTable *table;
  AscendOperatorColumns known;

  GArray *columns;
  guint name_place;        /* of the name among `columns` */
  const char *step_header; /* NULL without a step column */
  gboolean names_launches;

  ProfpipeSegment *device;
  const AscendOperator *operators;
  const AscendSummary *summary; /* NULL unless it can write the rows */
  ProfpipeSteps *steps;
} Report;

static const char *const level_0_lacks[] = {
  "Mix Block Dim", "Mix Block Num", "HF32 Eligible",     "Input Shapes",   "Input Data Types",
  "Input Formats", "Output Shapes", "Output Data Types", "Output Formats", "Context ID",
};

static const char *
find_new_header (const AscendOperatorColumns *known, int column)
{
  const struct {
    int column;
    const char *header;
  } renamed[] = {
    { known->name, "Name" },
    { known->type, "Type" },
    { known->core, "Accelerator Core" },
    { known->start, "Start Time(us)" },
    { known->duration, "Duration(us)" },
    { known->wait, "Wait Time(us)" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (renamed); i++)
    if (renamed[i].column == column)
      return renamed[i].header;
  return NULL;
}

static gboolean
has_several_devices (const Report *report)
{
  int first = -1;

  for (guint32 track = 0; track < profpipe_segment_get_n_tracks (report->device); track++) {
    int device = profpipe_segment_get_track_device (report->device, track);
    if (device >= 0 && first >= 0 && device != first)
      return TRUE;
    first = MAX (first, device);
  }
  return FALSE;
}

static gboolean
mindspore_keeps (const Report *report, int column)
{
  if (column == report->known.device)
    return has_several_devices (report);
  for (gsize i = 0; report->capture->level == 0 && i < G_N_ELEMENTS (level_0_lacks); i++)
    if (profpipe_table_find_column (report->table, level_0_lacks[i]) == column)
      return FALSE;
  return TRUE;
}

/* torch_npu cuts the table down when no metrics were asked for; the releases that say `Block Num`
 * do so at Level0 instead. */
static gboolean
torch_keeps (const Report *report, int column)
{
  JsonNode *metrics = ascend_capture_get_option (report->capture, "_aic_metrics");
  int block_num = profpipe_table_find_column (report->table, "Block Num");
  gboolean reduced = block_num >= 0
                         ? report->capture->level == 0
                         : metrics != NULL && json_node_get_value_type (metrics) == G_TYPE_STRING &&
                               strcasestr (json_node_get_string (metrics), "none") != NULL;

  if (!reduced || find_new_header (&report->known, column) != NULL)
    return TRUE;
  if (column == report->known.device)
    return report->capture->version >= TORCH_NPU_7_1 || has_several_devices (report);
  /* Those releases keep the shapes, which Level0 has only if they were asked for. */
  const char *header = profpipe_table_get_columns (report->table)[column];
  if (g_str_has_prefix (header, "Input ") || g_str_has_prefix (header, "Output "))
    return block_num >= 0 && ascend_capture_get_switch (report->capture, "record_shapes", FALSE);
  return column == block_num || column == profpipe_table_find_column (report->table, "Block Dim");
}

static void
choose_shape (Report *report)
{
  const AscendCapture *capture = report->capture;
  const char *const *headers = profpipe_table_get_columns (report->table);
  gboolean has_steps = profpipe_steps_get_length (report->steps) > 0;
  /* A table that a vendor has already made passes through. MindSpore 2.4 only renames headers. */
  gboolean is_raw = profpipe_table_find_column (report->table, "Op Name") >= 0;
  gboolean is_mindspore = is_raw && ascend_capture_is_mindspore (capture, MINDSPORE_2_5, G_MAXINT);
  gboolean is_torch = is_raw && capture->framework == ASCEND_FRAMEWORK_TORCH;

  for (int column = 0; headers[column] != NULL; column++) {
    if ((is_mindspore && !mindspore_keeps (report, column)) ||
        (is_torch && !torch_keeps (report, column)))
      continue;
    if (column == report->known.name)
      report->name_place = report->columns->len;
    g_array_append_val (report->columns, column);
  }
  if (report->columns->len + g_array_index (report->columns, int, 0) <
          g_strv_length ((char **) headers) ||
      g_array_index (report->columns, int, 0) > 1)
    report->summary = NULL;
  report->names_launches = is_mindspore;
  if (is_mindspore && ascend_capture_has_schedule (capture, has_steps) &&
      (has_steps || capture->version < MINDSPORE_2_6))
    report->step_header = "Step ID";
  if (is_torch && has_steps)
    report->step_header = "Step Id";
}

static void
write_header (const Report *report, ProfpipeOutput *output)
{
  const char *const *headers = profpipe_table_get_columns (report->table);
  g_autoptr (GString) line = g_string_new (report->step_header);
  gboolean case_changed = strstr (headers[report->known.name], "Name") == NULL;

  for (guint i = 0; i < report->columns->len; i++) {
    int column = g_array_index (report->columns, int, i);
    const char *header = find_new_header (&report->known, column);
    g_autofree char *restored = NULL;
    if (header == NULL && case_changed)
      header = restored = ascend_header_dup_spelling (headers[column]);
    if (i > 0 || report->step_header != NULL)
      g_string_append_c (line, ',');
    profpipe_append_csv_cell (line, header != NULL ? header : headers[column], -1);
  }
  profpipe_output_print (output, g_string_append (line, "\r\n")->str);
}

static void
append_step (const Report *report, GString *out, gint64 start)
{
  guint32 step = profpipe_steps_find (report->steps, start);

  if (step != PROFPIPE_NONE)
    profpipe_append_integer (out, profpipe_steps_get (report->steps, step, NULL, NULL, NULL, NULL));
}

/* Returns NULL if the operator keeps its name. */
static const GString *
name_by_launch (const Report *report, GString *room, guint32 row)
{
  const AscendOperator *described = &report->operators[row];
  ProfpipeSegment *host = NULL;
  guint32 launch =
      report->names_launches && described->event != PROFPIPE_NONE
          ? profpipe_timeline_find_source (report->timeline, PROFPIPE_LINK_OPERATOR, report->device,
                                           described->event, &host, NULL)
          : PROFPIPE_NONE;

  if (launch == PROFPIPE_NONE)
    return NULL;

  const char *names[] = { profpipe_segment_get_string (
                              host, profpipe_segment_peek_columns (host)->names[launch]),
                          described->kernel->name };
  APPEND_LITERAL (append_bytes (start_anew (room), names[0], strlen (names[0])), "/");
  return append_bytes (room, names[1], strlen (names[1]));
}

static void
append_cells (const Report *report, GString *out, ProfpipeCursor *cursor, guint32 row,
              const GString *name)
{
  const int *columns = &g_array_index (report->columns, int, 0);
  guint after = report->name_place + 1;

  if (report->summary != NULL &&
      ascend_summary_append_csv (report->summary, out, row, columns[0] == 0, name))
    return;
  profpipe_cursor_seek (cursor, row);
  if (name == NULL) {
    profpipe_cursor_append_csv (cursor, out, columns, report->columns->len);
    return;
  }
  profpipe_cursor_append_csv (cursor, out, columns, report->name_place);
  if (report->name_place > 0)
    APPEND_LITERAL (out, ",");
  profpipe_append_csv_cell (out, name->str, (gssize) name->len);
  if (after < report->columns->len)
    APPEND_LITERAL (out, ",");
  profpipe_cursor_append_csv (cursor, out, columns + after, report->columns->len - after);
}

static void
format_rows (GString *out, gsize first, gsize end, gpointer data)
{
  const Report *report = data;
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (report->table);
  g_autoptr (GString) scratch = g_string_new (NULL);
  const gint64 *starts = profpipe_segment_peek_column (report->device, PROFPIPE_COLUMN_START);

  for (gsize row = first; row < end; row++) {
    const AscendOperator *described = &report->operators[row];
    guint32 task = described->event;

    if (report->step_header != NULL) {
      /* The table's own start can be off by enough to cross the edge of a step. */
      if (described->has_start)
        append_step (report, out, task != PROFPIPE_NONE ? starts[task] : described->start);
      APPEND_LITERAL (out, ",");
    }
    append_cells (report, out, cursor, row, name_by_launch (report, scratch, row));
    APPEND_LITERAL (out, "\r\n");
  }
}

static void
report_bad_times (const Report *report, ProfpipeContext *context)
{
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (report->table);
  guint32 n_rows = profpipe_table_get_n_rows (report->table);

  for (guint32 row = 0; row < n_rows; row++) {
    g_autoptr (GError) error = NULL;
    gint64 start = 0;
    if (!report->operators[row].has_start && report->known.start >= 0 &&
        profpipe_cursor_seek (cursor, row) &&
        !profpipe_cursor_get_decimal (cursor, report->known.start, 3, &start, &error))
      profpipe_context_report (context, PROFPIPE_SEVERITY_DAMAGE, NULL,
                               "%s; the row is copied without a step or an operator",
                               error->message);
  }
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (AscendCapture) capture = ascend_capture_obtain (context);
  g_autoptr (ProfpipeTimeline) timeline = profpipe_context_get_timeline (context);
  const AscendTasks *tasks = ascend_tasks_get (context);
  guint32 n_rows = tasks != NULL ? tasks->n_operators : 0;

  if (n_rows == 0)
    return ascend_skip (error, "the operator table has no rows");

  ProfpipeOutput *output = profpipe_context_create_output (context, FILE_NAME, error);
  if (output == NULL)
    return FALSE;

  g_autoptr (GArray) columns = g_array_new (FALSE, FALSE, sizeof (int));
  Report report = { capture,
                    timeline,
                    tasks->table,
                    ascend_find_operator_columns (tasks->table),
                    columns,
                    .device = tasks->segment,
                    .operators = tasks->operators,
                    .summary = tasks->summary,
                    .steps = profpipe_timeline_get_source_steps (timeline) };
  choose_shape (&report);
  write_header (&report, output);
  profpipe_output_write_items (output, n_rows, format_rows, &report);
  report_bad_times (&report, context);
  return TRUE;
}

static void
describe (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  ascend_report_describe (
      description,
      "Writes a row for each Ascend operator, with its step and its launching operator", FILE_NAME);
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, ASCEND_PRODUCT_OPERATORS);
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, PROFPIPE_PRODUCT_TIMELINE);
}

PROFPIPE_DEFINE_POST_HOOK (KernelDetails, kernel_details, NULL, describe, run)
