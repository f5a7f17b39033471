/* SPDX-License-Identifier: Apache-2.0 */
/* The parser `msprof`: picks the reader of the device's data, and checks and publishes its work. */
#include "database/database.h"
#include "export/export.h"
#include "export/msprof.h"
#include "raw/raw.h"
#include "reader.h"
#include "summaries/summaries.h"

#include <string.h>

typedef struct {
  GObject parent_instance;

  AscendSource source;
  char *profile;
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
  gboolean has_database = capture->databases[0] != NULL || capture->summaries_only;

  if (capture->single_file != NULL)
    return has_database || msprof_identify_file (capture->single_file) != FILE_UNKNOWN
               ? PROFPIPE_CONFIDENCE_CERTAIN
               : PROFPIPE_CONFIDENCE_NONE;
  if (!has_database && ((capture->profiles[0] == NULL && capture->results == NULL) ||
                        holds_foreign_results (capture)))
    return PROFPIPE_CONFIDENCE_NONE;
  ascend_capture_suggest_output (capture, context);
  return PROFPIPE_CONFIDENCE_CERTAIN;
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
publish (const AscendReading *reading)
{
  const char *const handovers[] = { "async_task_queue", "async_mindspore" };
  const AscendCapture *capture = reading->capture;
  ProfpipeContext *context = reading->context;
  ProfpipeSegment *segment = reading->tasks->segment;

  ascend_capture_describe_segment (capture, segment);
  /* Only a framework's events have call stacks, and looking for one reads every event's text. */
  if (!ascend_has_layer (segment, ASCEND_LAYER_TORCH) &&
      !ascend_has_layer (segment, ASCEND_LAYER_MINDSPORE) && capture->results == NULL &&
      capture->single_file == NULL)
    profpipe_segment_tie_text (segment, PROFPIPE_FIELD_CALL_STACK, "");
  ascend_complete_collectives (capture, context, segment);
  apply_framework_shape (capture, segment);
  profpipe_context_add (context, PROFPIPE_PRODUCT_TIMELINE, segment);
  profpipe_context_add (context, PROFPIPE_PRODUCT_TIMELINE, reading->launches);
  if (reading->marks != NULL)
    profpipe_context_add (context, PROFPIPE_PRODUCT_TIMELINE, reading->marks);
  profpipe_context_add (context, ASCEND_PRODUCT_DEVICE, segment);
  profpipe_context_add (context, ASCEND_PRODUCT_TASKS, reading->tasks);
  profpipe_context_add (context, ASCEND_PRODUCT_ALL_TASKS, reading->tasks);
  if (reading->tasks->table != NULL) {
    profpipe_context_add (context, ASCEND_PRODUCT_OPERATORS, reading->tasks->table);
    profpipe_context_add (context, PROFPIPE_PRODUCT_TABLES, reading->tasks->table);
  }

  /* Only a vendor's results hold the framework's own flows. */
  if (capture->results == NULL && capture->single_file == NULL)
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (handovers); i++) {
    g_autoptr (ProfpipeLinks) links = profpipe_links_new_from_flows (
        PROFPIPE_LINK_HANDOVER, segment, handovers[i], "correlation_id", NULL);
    profpipe_context_add (context, PROFPIPE_PRODUCT_TIMELINE, links);
  }
}

/* The one place where a source of device data gets its reader. */
static AscendReadFunc
choose_reader (const MsprofParser *self, const AscendCapture *capture, GError **error)
{
  const char *lack = NULL;

  if (capture->source == ASCEND_SOURCE_DATABASE && capture->databases[0] != NULL)
    return ascend_read_database;
  if (capture->source == ASCEND_SOURCE_RAW && capture->results == NULL &&
      capture->profiles[0] != NULL)
    return ascend_read_raw;
  if (self->source == ASCEND_SOURCE_DATABASE)
    lack = "the capture holds no database of msprof, torch_npu or MindSpore";
  else if (self->source == ASCEND_SOURCE_RAW)
    lack = "the capture holds no PROF_* folder";
  else if (self->source == ASCEND_SOURCE_RESULTS && capture->results == NULL)
    lack = "the capture holds no vendor's trace_view.json or kernel_details.csv";
  else if (self->source == ASCEND_SOURCE_EXPORT && capture->profiles[0] == NULL &&
           (capture->single_file == NULL || capture->databases[0] != NULL))
    lack = "the capture holds no PROF_* folder or export";
  if (lack == NULL)
    return ascend_read_export;
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
               "%s: the option `source` cannot be followed: %s", capture->root, lack);
  return NULL;
}

static gboolean
check_capture (const AscendCapture *capture, ProfpipeContext *context, const char *profile,
               GError **error)
{
  if (!ascend_capture_check_one_rank (capture, error))
    return FALSE;
  if (profile != NULL && capture->profiles[0] == NULL) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
                 "%s: it holds no folder `%s`, which the option `profile` names", capture->root,
                 profile);
    return FALSE;
  }
  if (capture->results != NULL || capture->single_file != NULL)
    return TRUE;
  if (!capture->has_npu)
    return ascend_skip (error, "the NPU activity was not recorded");
  ascend_capture_check_device_folders (capture, context);
  if (capture->source == ASCEND_SOURCE_DATABASE && capture->host_database != NULL)
    return TRUE;
  if (capture->profiles[0] == NULL && capture->databases[0] == NULL &&
      ascend_capture_get_option (capture, "activities") != NULL)
    profpipe_context_report (context, PROFPIPE_SEVERITY_DAMAGE, NULL,
                             "the NPU activity was recorded, but the capture has no PROF_* folder; "
                             "all device events are missing");
  return ascend_capture_check_one_run (capture, context, error);
}

static const char *
get_profile (const MsprofParser *self)
{
  return self->profile != NULL && *self->profile != '\0' ? self->profile : NULL;
}

static gboolean
has_choices (const MsprofParser *self)
{
  return self->source != ASCEND_SOURCE_AUTO || get_profile (self) != NULL;
}

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  const MsprofParser *self = (const MsprofParser *) parser;
  const char *profile = get_profile (self);
  g_autoptr (AscendCapture) capture =
      has_choices (self) ? ascend_capture_new_choosing (context, self->source, profile)
                         : ascend_capture_obtain_as_found (context);
  g_auto (AscendReading) reading = { capture, context, .may_export = self->may_export,
                                     .export_timeout = self->export_timeout };

  if (has_choices (self))
    profpipe_context_add (context, ASCEND_PRODUCT_CHOICE, capture);
  if (capture->summaries_only) {
    if (capture->databases[0] != NULL)
      profpipe_context_report_literal (context, PROFPIPE_SEVERITY_DAMAGE, capture->databases[0],
                                       "it is no readable database; all its events are lost");
    return ascend_read_summaries (capture, context, error);
  }

  AscendReadFunc read = choose_reader (self, capture, error);
  if (read == NULL || !check_capture (capture, context, profile, error) ||
      !read (&reading, cancellable, error))
    return FALSE;
  if (capture->n_unexported > 0 && reading.tasks->exchanges != NULL)
    profpipe_context_report_coded (
        context, PROFPIPE_SEVERITY_GAP, PROFPIPE_HEALTH_NOT_READ, capture->profiles[0],
        "the export lacks %" G_GSIZE_FORMAT
        " kernels before or after it, as one of only some steps does; the %s was read in its place",
        capture->n_unexported, capture->source == ASCEND_SOURCE_RAW ? "raw data" : "database");
  msprof_check_totals (capture, context, reading.tasks);
  ascend_name_chips (&reading);
  ascend_fill_fields (&reading);
  reading.tasks->tables = g_steal_pointer (&reading.tables);
  publish (&reading);
  return TRUE;
}

static void
describe (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_set_summary (
      description,
      "Reads an Ascend device's data from msprof's export, a database, results or the raw data");
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_TIMELINE);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_TABLES);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, ASCEND_PRODUCT_DEVICE);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, ASCEND_PRODUCT_OPERATORS);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, ASCEND_PRODUCT_CAPTURE);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, ASCEND_PRODUCT_TASKS);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, ASCEND_PRODUCT_ALL_TASKS);
  profpipe_description_add (description, PROFPIPE_TRAIT_MIRRORS, ASCEND_RESULT_FOLDER "/");
  profpipe_description_add (description, PROFPIPE_TRAIT_MIRRORS, "profiler_info*.json");
  profpipe_description_add (description, PROFPIPE_TRAIT_MIRRORS, "profiler_metadata.json");
  /* Otherwise the framework's parser need not wait. */
  if (has_choices ((const MsprofParser *) parser))
    profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, ASCEND_PRODUCT_CHOICE);
}

static GType
get_source_type (void)
{
  static const GEnumValue values[] = {
    { ASCEND_SOURCE_AUTO, "ASCEND_SOURCE_AUTO", "auto" },
    { ASCEND_SOURCE_EXPORT, "ASCEND_SOURCE_EXPORT", "export" },
    { ASCEND_SOURCE_DATABASE, "ASCEND_SOURCE_DATABASE", "database" },
    { ASCEND_SOURCE_RESULTS, "ASCEND_SOURCE_RESULTS", "results" },
    { ASCEND_SOURCE_RAW, "ASCEND_SOURCE_RAW", "raw" },
    { 0, NULL, NULL },
  };

  /* Only the class's initialisation calls this, and so only once. */
  return g_enum_register_static ("AscendSource", values);
}

static void
add_options (GObjectClass *klass)
{
  const double ten_hours = 36000;

  profpipe_add_option (klass, G_STRUCT_OFFSET (MsprofParser, source),
                       g_param_spec_enum ("source", NULL, "Where the device's data is read from",
                                          get_source_type (), ASCEND_SOURCE_AUTO,
                                          G_PARAM_READWRITE));
  profpipe_add_option (klass, G_STRUCT_OFFSET (MsprofParser, profile),
                       g_param_spec_string ("profile", NULL,
                                            "The name of the one PROF_* folder to read", NULL,
                                            G_PARAM_READWRITE));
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
