/* SPDX-License-Identifier: Apache-2.0 */
#include "msprof.h"
#include "tasks.h"

#include <string.h>

typedef struct {
  GObject parent_instance;

  gboolean may_export;
  double export_timeout;
} MsprofParser;

/* Other tools write a trace_view.json too, as does profpipe for any source. */
static gboolean
holds_foreign_results (const AscendCapture *capture)
{
  g_autofree char *trace = ascend_capture_find_result (capture, "trace_view.json");
  g_autofree char *table = ascend_capture_find_result (capture, "kernel_details.csv");

  return g_strcmp0 (capture->results, capture->root) == 0 && capture->info_path == NULL &&
         table == NULL && msprof_identify_file (trace) == FILE_UNKNOWN;
}

static ProfpipeConfidence
probe (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (AscendCapture) capture = ascend_capture_new (context);

  if (capture->single_file != NULL)
    return msprof_identify_file (capture->single_file) != FILE_UNKNOWN ? PROFPIPE_CONFIDENCE_CERTAIN
                                                                       : PROFPIPE_CONFIDENCE_NONE;
  if ((capture->profiles[0] == NULL && capture->results == NULL) || holds_foreign_results (capture))
    return PROFPIPE_CONFIDENCE_NONE;
  ascend_capture_suggest_output (capture, context);
  return PROFPIPE_CONFIDENCE_CERTAIN;
}

/* Of several PROF_* folders, one that cannot be exported costs only itself. */
static gboolean
ensure_exports (const MsprofParser *self, const AscendCapture *capture, ProfpipeContext *context,
                GCancellable *cancellable, GError **error)
{
  for (gsize i = 0; capture->profiles[i] != NULL; i++) {
    const char *profile = capture->profiles[i];
    g_autoptr (GError) failure = NULL;

    if (ascend_export_exists (profile))
      continue;
    if (!self->may_export)
      g_set_error (&failure, PROFPIPE_ERROR, PROFPIPE_ERROR_TOOL,
                   "%s: the export is missing, and the option `export` forbids running msprof",
                   profile);
    else if (msprof_export (capture, context, profile, self->export_timeout, cancellable, &failure))
      continue;
    if (capture->profiles[1] == NULL || g_cancellable_is_cancelled (cancellable)) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
    ascend_tell_loss (context, profile, failure, "its device events are missing from the results");
  }
  return TRUE;
}

/* The exports of 2023 lie in device_N/timeline/, and say nowhere else which device they are of. */
static int
device_of_path (const char *path, int fallback)
{
  const char *folder = g_strrstr (path, "/device_");
  char *end = NULL;
  guint64 number = folder != NULL ? g_ascii_strtoull (folder + strlen ("/device_"), &end, 10) : 0;

  return end != NULL && g_str_has_prefix (end, "/timeline/") && number <= G_MAXINT ? (int) number
                                                                                   : fallback;
}

/* Returns FALSE if the file is whole but has no event. msprof writes no such slice. */
static gboolean
load_timeline (ProfpipeSegment *segment, const char *path, ProfpipeContext *context, int device)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ProfpipeInput) input =
      profpipe_context_open_input (context, path, PROFPIPE_INPUT_TEXT, &error);
  guint32 first_track = profpipe_segment_get_n_tracks (segment);
  guint32 first_row = profpipe_segment_get_n_events (segment);
  gboolean loaded = input != NULL && profpipe_segment_load_trace (segment, input, NULL, &error);

  if (!loaded && !g_error_matches (error, PROFPIPE_ERROR, PROFPIPE_ERROR_CANCELLED))
    ascend_tell_loss (context, path, error, "its events are lost, so the results are partial");
  msprof_name_layers (segment);
  msprof_place_tracks (segment, first_track, device_of_path (path, device));
  if (!loaded || profpipe_segment_get_n_events (segment) > first_row)
    return TRUE;
  profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, path, "the file holds no event");
  return FALSE;
}

/* msprof writes no slice that has only a header. */
static gboolean
has_rowless_slice (char **paths)
{
  for (char **path = paths; *path != NULL && paths[1] != NULL; path++) {
    g_autoptr (GBytes) head = profpipe_peek_file (*path, PROFPIPE_INPUT_TEXT, 1 << 16);
    const char *rest = head != NULL ? strpbrk (g_bytes_get_data (head, NULL), "\r\n") : NULL;

    if (rest != NULL && rest[strspn (rest, "\r\n")] == '\0')
      return TRUE;
  }
  return FALSE;
}

static ProfpipeTable *
load_operators (ProfpipeContext *context, const char *const *paths)
{
  g_autoptr (ProfpipeTable) table = ascend_csv_load (context, ASCEND_TABLE_OPERATORS, paths, NULL);

  if (table == NULL)
    return NULL;
  if (ascend_find_operator_columns (table).name >= 0)
    return g_steal_pointer (&table);
  profpipe_context_report (
      context, PROFPIPE_SEVERITY_DAMAGE, paths[0],
      "no header with the column `Op Name` or `Name` was found; its rows are lost");
  return NULL;
}

/* MindSpore 2.4 and earlier put msprof's layers among their own by giving them new places. */
static void
reorder_layers (ProfpipeSegment *segment)
{
  const gint64 places[] = { [ASCEND_LAYER_CANN] = 3,
                            [ASCEND_LAYER_HARDWARE] = 5,
                            [ASCEND_LAYER_COMMUNICATION] = 6,
                            [ASCEND_LAYER_OVERLAP] = 7 };
  const gint64 last_place = 8;

  for (guint32 process = 0; process < profpipe_segment_get_n_processes (segment); process++) {
    gint64 place = places[ascend_layer_from_name (
        profpipe_segment_get_process (segment, process, NULL, NULL, NULL))];
    profpipe_segment_describe_process (segment, process, NULL, place != 0 ? place : last_place);
  }
}

static void
apply_framework_shape (const AscendCapture *capture, ProfpipeSegment *segment)
{
  if (capture->results != NULL)
    return;
  if (ascend_capture_is_mindspore (capture, 0, MINDSPORE_2_5))
    reorder_layers (segment);
  if (capture->framework == ASCEND_FRAMEWORK_TORCH && capture->level == 0) {
    profpipe_segment_set_attribute (segment, "hidden-process",
                                    ascend_layer_get_name (ASCEND_LAYER_CANN));
    profpipe_segment_set_attribute (segment, "hidden-flows", "HostToDevice");
  }
}

static void
publish_segment (const AscendCapture *capture, ProfpipeContext *context, ProfpipeSegment *segment)
{
  const char *const handovers[] = { "async_task_queue", "async_mindspore" };
  gsize n_unmatched = 0;

  ascend_capture_describe_segment (capture, segment);
  apply_framework_shape (capture, segment);
  profpipe_context_add (context, PROFPIPE_PRODUCT_TIMELINE, segment);
  profpipe_context_add (context, ASCEND_PRODUCT_DEVICE, segment);

  g_autoptr (ProfpipeLinks) launches = profpipe_links_new_from_flows (
      PROFPIPE_LINK_LAUNCH, segment, "HostToDevice", "connection_id", &n_unmatched);
  profpipe_context_add (context, PROFPIPE_PRODUCT_TIMELINE, launches);
  if (n_unmatched > 0)
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, NULL,
                             "%" G_GSIZE_FORMAT
                             " HostToDevice flows lack their call or their task; %u are whole",
                             n_unmatched, profpipe_links_get_length (launches));

  /* Only a vendor's results hold the framework's own flows. */
  if (capture->results == NULL && capture->single_file == NULL)
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (handovers); i++) {
    g_autoptr (ProfpipeLinks) links = profpipe_links_new_from_flows (
        PROFPIPE_LINK_HANDOVER, segment, handovers[i], "correlation_id", NULL);
    profpipe_context_add (context, PROFPIPE_PRODUCT_TIMELINE, links);
  }
}

static gboolean
read_events (const AscendCapture *capture, ProfpipeContext *context, ProfpipeSegment *segment,
             const char *const *timelines, ProfpipeTable *table, gboolean has_empty_file,
             GCancellable *cancellable, GError **error)
{
  g_autoptr (JsonObject) host =
      capture->profiles[0] != NULL
          ? ascend_json_read (context, capture->profiles[0], "host/info.json", FALSE)
          : NULL;
  int device = MAX (capture->device, 0);

  for (gsize i = 0; timelines[i] != NULL; i++) {
    has_empty_file |= !load_timeline (segment, timelines[i], context, device);
    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;
  }

  ProfpipeSeverity severity = has_empty_file ? PROFPIPE_SEVERITY_DAMAGE : PROFPIPE_SEVERITY_GAP;
  if (profpipe_segment_get_n_events (segment) > 0 || table == NULL) {
    msprof_assign_roles (segment, ascend_json_get_text (host, "pid_name"));
    if (table != NULL)
      msprof_check_agreement (context, segment, table, severity);
    return TRUE;
  }
  if (profpipe_table_get_n_rows (table) == 0)
    return TRUE;
  profpipe_context_report (context, severity, NULL,
                           "there is no timeline, so the device's events are made from the "
                           "operator table; launches, waits and copies are unknown");
  return msprof_add_table_events (segment, table, context, device, error);
}

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (AscendCapture) capture = ascend_capture_new (context);
  gboolean is_raw = capture->results == NULL && capture->single_file == NULL;

  if (is_raw && !capture->has_npu)
    return ascend_skip (error, "the NPU activity was not recorded");
  if (is_raw && capture->profiles[0] == NULL &&
      ascend_capture_get_option (capture, "activities") != NULL)
    profpipe_context_report (context, PROFPIPE_SEVERITY_DAMAGE, NULL,
                             "the NPU activity was recorded, but the capture has no PROF_* folder; "
                             "all device events are missing");
  if (is_raw &&
      !ensure_exports ((const MsprofParser *) parser, capture, context, cancellable, error))
    return FALSE;

  g_auto (GStrv) timelines = msprof_list_files (capture, context, FILE_TIMELINE);
  g_auto (GStrv) tables = msprof_list_files (capture, context, FILE_TABLE);
  if (timelines[0] == NULL && tables[0] == NULL)
    return ascend_skip (
        error,
        "no PROF_* folder, msprof_*.json, op_summary_*.csv, trace_view.json or kernel_details.csv");
  msprof_report_choices (capture, context, timelines[0]);

  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new (ASCEND_SEGMENT_DEVICE);
  g_autoptr (ProfpipeTable) table = capture->level != ASCEND_LEVEL_NONE
                                        ? load_operators (context, (const char *const *) tables)
                                        : NULL;
  if (!read_events (capture, context, segment, (const char *const *) timelines, table,
                    has_rowless_slice (tables), cancellable, error))
    return FALSE;
  if (profpipe_segment_get_n_events (segment) == 0 && table == NULL) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT, "%s: no event could be read",
                 timelines[0] != NULL ? timelines[0] : tables[0]);
    return FALSE;
  }

  publish_segment (capture, context, segment);
  if (table != NULL) {
    profpipe_context_add (context, ASCEND_PRODUCT_OPERATORS, table);
    profpipe_context_add (context, PROFPIPE_PRODUCT_TABLES, table);
  } else if (tables[0] == NULL && capture->single_file == NULL &&
             capture->level != ASCEND_LEVEL_NONE) {
    profpipe_context_report (
        context, PROFPIPE_SEVERITY_GAP, NULL,
        "there is no op_summary table, so kernel_details.csv cannot be written");
  }
  return TRUE;
}

static void
describe (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_set_summary (
      description,
      "Reads the export of Ascend's msprof, or what a vendor's analysis has left of it");
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_TIMELINE);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_TABLES);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, ASCEND_PRODUCT_DEVICE);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, ASCEND_PRODUCT_OPERATORS);
}

static void
add_options (GObjectClass *klass)
{
  const double ten_hours = 36000;

  profpipe_add_option (klass, G_STRUCT_OFFSET (MsprofParser, may_export),
                       g_param_spec_boolean ("export", NULL,
                                             "Run CANN's msprof if the export is missing", TRUE,
                                             G_PARAM_READWRITE));
  profpipe_add_option (klass, G_STRUCT_OFFSET (MsprofParser, export_timeout),
                       g_param_spec_double ("export-timeout", NULL,
                                            "The seconds that each msprof command may take", 0.001,
                                            1e6, ten_hours, G_PARAM_READWRITE));
}

PROFPIPE_DEFINE_PARSER (MsprofParser, msprof_parser, add_options, describe, probe, parse)
