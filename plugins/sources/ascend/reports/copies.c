/* SPDX-License-Identifier: Apache-2.0 */
/* The tables of msprof that the frameworks hand on as they are. */
#include "append.h"
#include "capture/layers.h"
#include "device/tasks.h"
#include "export/headers.h"
#include "tables.h"

#include <string.h>

#define NEVER G_MAXINT
#define N_HEADS 128

typedef struct {
  GObject parent;
} AscendCopies;

typedef struct {
  const char *file, *kind;
  int mindspore_since;
  int torch_since, torch_level;
  const char *torch_switch;
} Copy;

static const Copy copies[] = {
  { "op_statistic.csv", "op_statistic", 0, 0, 1, NULL },
  { "api_statistic.csv", "api_statistic", 0, 0, 1, NULL },
  { "l2_cache.csv", "l2_cache", 0, 0, ASCEND_LEVEL_NONE, "_l2_cache" },
  { "data_preprocess.csv", "aicpu", 0, 0, 2, NULL },
  { "static_op_mem.csv", "static_op_mem", 0, NEVER, 0, NULL },
  { "hbm.csv", "hbm", MINDSPORE_2_7, NEVER, 0, NULL },
  { "nic.csv", "nic", MINDSPORE_2_7, TORCH_NPU_7_1, ASCEND_LEVEL_NONE, "_sys_io" },
  { "roce.csv", "roce", MINDSPORE_2_7, TORCH_NPU_7_1, ASCEND_LEVEL_NONE, "_sys_io" },
  { "pcie.csv", "pcie", MINDSPORE_2_7, TORCH_NPU_7_1, ASCEND_LEVEL_NONE, "_sys_interconnection" },
  { "hccs.csv", "hccs", MINDSPORE_2_7, TORCH_NPU_7_1, ASCEND_LEVEL_NONE, "_sys_interconnection" },
  { "task_time.csv", "task_time", NEVER, TORCH_NPU_26_1, 0, NULL },
  { "soc_pmu.csv", "soc_pmu", NEVER, TORCH_NPU_26_1, ASCEND_LEVEL_NONE, "_l2_cache" },
};

static gboolean
is_wanted (const Copy *copy, const AscendCapture *capture)
{
  if (capture->framework == ASCEND_FRAMEWORK_MINDSPORE)
    return capture->has_npu && capture->version >= copy->mindspore_since;
  if (capture->framework == ASCEND_FRAMEWORK_TORCH)
    return capture->version >= copy->torch_since && capture->level >= copy->torch_level &&
           (copy->torch_switch == NULL ||
            ascend_capture_get_switch (capture, copy->torch_switch, capture->info_path == NULL));
  return TRUE;
}

/* Whether a file is as msprof writes it: plain ASCII, whole rows, and nothing that a spreadsheet
 * would run or has rounded. Only the commas, the line ends and the rare bytes among them are looked
 * at. */
static gboolean
is_plain (ProfpipeInput *input)
{
  static const char unsafe_starts[] = "=+-@\t ";
  gsize size = 0, offset = 0, length = 0;
  const char *data = profpipe_input_get_data (input, &size);
  guint n_expected = 0;

  if (!g_str_has_prefix (data, "Device_id,") || data[size - 1] != '\n')
    return FALSE;
  for (const char *line; (line = profpipe_input_next_line (input, &offset, &length)) != NULL;) {
    guint n_commas = 0;

    if (!g_ascii_isalnum (*line) ||
        (line == data && (line[length - 1] == ',' || ascend_header_is_one_case (line, length))))
      return FALSE;
    for (gsize i = 0; i < length; i++) {
      if ((signed char) line[i] > ',' || line[i] == ' ' || line[i] == '\t')
        continue;
      if (line[i] == ',' ? memchr (unsafe_starts, line[i + 1], sizeof unsafe_starts - 1) != NULL
                         : line[i] == '"' || line[i] == '+' || !g_ascii_isprint (line[i]))
        return FALSE;
      n_commas += line[i] == ',' ? 1 : 0;
    }
    if (line == data)
      n_expected = n_commas;
    if (n_commas != n_expected)
      return FALSE;
  }
  return TRUE;
}

static GStrv
list_sources (const Copy *copy, const AscendCapture *capture, ProfpipeContext *context)
{
  GStrv paths = g_new0 (char *, 2);

  paths[0] = ascend_capture_find_result (capture, copy->file);
  if (paths[0] != NULL || !is_wanted (copy, capture))
    return paths;
  g_free (paths);
  return ascend_export_list (capture, context, copy->kind, "csv");
}

/* The cells of a run before its numbers. */
typedef struct {
  guint32 track, kernel, type;
  GString *text;
} Head;

static void
append_word (GString *out, ProfpipeSegment *segment, guint32 word)
{
  profpipe_append_csv_cell (out, word != 0 ? profpipe_segment_get_string (segment, word) : "N/A",
                            -1);
  g_string_append_c (out, ',');
}

static const GString *
find_head (Head *recent, ProfpipeSegment *segment, guint32 track, const AscendRun *run)
{
  Head *head = &recent[(run->kernel * 7 + run->type * 3 + track) % N_HEADS];

  if (head->text != NULL && head->track == track && head->kernel == run->kernel &&
      head->type == run->type)
    return head->text;
  *head = (Head){ track, run->kernel, run->type,
                  head->text != NULL ? head->text : new_padded_string () };
  profpipe_append_integer (start_anew (head->text),
                           profpipe_segment_get_track_device (segment, track));
  append_word (g_string_append_c (head->text, ','), segment, run->kernel);
  append_word (head->text, segment, run->type);
  return head->text;
}

static void
format_runs (GString *out, gsize first, gsize end, gpointer data)
{
  const AscendTasks *tasks = data;
  AscendEvents events = ascend_peek_events (tasks->segment);
  Head recent[N_HEADS] = { { 0 } };

  for (const AscendRun *run = tasks->runs + first; run < tasks->runs + end; run++) {
    gint64 start = events.starts[run->event], duration = events.durations[run->event];
    const GString *head = find_head (recent, tasks->segment, events.tracks[run->event], run);
    char *to = begin_putting (out, head->len + PUT_STRIDE + (gsize) 6 * PROFPIPE_NUMBER_ROOM);

    to = profpipe_put_integer (put_padded (to, head), run->stream);
    to = profpipe_put_integer (PUT_LITERAL (to, ","), run->id);
    to = profpipe_put_microseconds (PUT_LITERAL (to, ","), duration);
    to = profpipe_put_microseconds (PUT_LITERAL (to, ","), start);
    to = profpipe_put_microseconds (PUT_LITERAL (to, "\t,"), start + duration);
    finish_putting (out, PUT_LITERAL (to, "\t\r\n"));
  }
  for (gsize i = 0; i < N_HEADS; i++)
    if (recent[i].text != NULL)
      g_string_free (recent[i].text, TRUE);
}

/* MindSpore copies a file, and torch_npu writes its rows anew. */
static gboolean
hand_on (const Copy *copy, const AscendCapture *capture, ProfpipeContext *context, gboolean *wrote,
         GError **error)
{
  gboolean for_torch = capture->framework == ASCEND_FRAMEWORK_TORCH;
  ProfpipeTable *given = ascend_tasks_find_table (context, copy->kind);
  AscendTasks *tasks = ascend_tasks_get_all (context);

  if (g_str_equal (copy->kind, "task_time") && tasks != NULL && tasks->n_runs > 0 &&
      is_wanted (copy, capture)) {
    *wrote = TRUE;
    return ascend_report_write_rows (context, copy->file,
                                     "Device_id,kernel_name,kernel_type,stream_id,task_id,"
                                     "task_time(us),task_start(us),task_stop(us)",
                                     tasks->n_runs, format_runs, tasks, error);
  }
  if (given != NULL && is_wanted (copy, capture)) {
    *wrote = TRUE;
    return ascend_report_write_table (context, copy->file, given, error);
  }

  g_auto (GStrv) paths = list_sources (copy, capture, context);
  g_autoptr (ProfpipeInput) input =
      g_strv_length (paths) == 1 && !for_torch
          ? profpipe_context_open_input (context, paths[0], PROFPIPE_INPUT_TEXT, NULL)
          : NULL;
  gsize size = 0;

  if (input == NULL || !is_plain (input)) {
    g_autoptr (ProfpipeTable) table =
        ascend_csv_load (context, copy->kind, (const char *const *) paths, NULL);
    if (table == NULL || (for_torch && profpipe_table_get_n_rows (table) == 0))
      return TRUE;
    *wrote = TRUE;
    return ascend_report_write_table (context, copy->file, table, error);
  }

  ProfpipeOutput *output = profpipe_context_create_output (context, copy->file, error);
  const char *data = profpipe_input_get_data (input, &size);
  if (output == NULL)
    return FALSE;
  profpipe_output_write (output, data, size);
  *wrote = TRUE;
  return TRUE;
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (AscendCapture) capture = ascend_capture_obtain (context);
  gboolean wrote = FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (copies); i++)
    if (!hand_on (&copies[i], capture, context, &wrote, error))
      return FALSE;
  return wrote || ascend_skip (error, "msprof's export has no table to hand on");
}

static void
describe (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  ascend_report_describe (description, "Hands on msprof's tables of statistics and hardware",
                          copies[0].file);
  for (gsize i = 1; i < G_N_ELEMENTS (copies); i++)
    profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, copies[i].file);
  /* The parser of the device's side runs msprof if the export is missing. */
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, ASCEND_PRODUCT_DEVICE);
}

PROFPIPE_DEFINE_POST_HOOK (AscendCopies, ascend_copies, NULL, describe, run)
