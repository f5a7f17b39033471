/* SPDX-License-Identifier: Apache-2.0 */
#include "builder.h"
#include "torch-fields.h"

#define CPU_KERNELS "cpu_op_execute_timestamp_.*\\.txt"

typedef struct {
  GObject parent_instance;
} FrameworkParser;

static void
describe (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_set_summary (
      description,
      "Reads the host records of MindSpore and torch_npu from FRAMEWORK/ or a database");
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_TIMELINE);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, ASCEND_PRODUCT_HOST);
  ascend_capture_want (description);
}

static ProfpipeConfidence
probe (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (AscendCapture) capture = ascend_capture_new (context);

  if (capture->host_database == NULL &&
      !ascend_folder_holds (capture->framework_folder, "op_range_.*|mindspore\\..*|torch\\..*") &&
      !ascend_folder_holds (capture->side_folder, CPU_KERNELS "(\\.gz)?"))
    return PROFPIPE_CONFIDENCE_NONE;
  ascend_capture_suggest_output (capture, context);
  return PROFPIPE_CONFIDENCE_CERTAIN;
}

static gboolean
read_mindspore (Builder *builder, GError **error)
{
  g_autoptr (ProfpipeInput) input = builder_open (builder, ASCEND_MINDSPORE_RANGES);

  return input == NULL || read_mindspore_ranges (builder, input, error);
}

static void
read_torch (Builder *builder)
{
  static const struct {
    const char *pattern;
    void (*read) (Builder *builder, ProfpipeInput *input);
  } files[] = {
    { ASCEND_TORCH_RANGES, read_torch_operators },
    { "torch\\.op_mark.*", read_torch_queue },
    { "torch\\.gc_record.*", read_torch_collections },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++) {
    g_autoptr (ProfpipeInput) input = builder_open (builder, files[i].pattern);
    if (input != NULL)
      files[i].read (builder, input);
  }
  read_torch_python (builder);
}

/* Returns whether the host's side is taken from the database. */
static gboolean
read_database (Builder *builder)
{
  const AscendCapture *capture = builder->capture;
  g_autoptr (GError) error = NULL;

  if (capture->host_database == NULL ||
      (!(capture->source == ASCEND_SOURCE_DATABASE &&
         (capture->source_is_chosen || capture->profiles[0] == NULL)) &&
       ascend_folder_holds (capture->framework_folder, ASCEND_TORCH_RANGES)))
    return FALSE;
  if (read_torch_database (builder, capture->host_database, &error))
    return TRUE;
  ascend_tell_loss (builder->context, capture->host_database, error,
                    "the framework's events are lost");
  return FALSE;
}

static void
publish (const Builder *builder)
{
  torch_name_modules (builder->segment);
  profpipe_context_add (builder->context, PROFPIPE_PRODUCT_TIMELINE, builder->segment);
  profpipe_context_add (builder->context, ASCEND_PRODUCT_HOST, builder->segment);
  for (guint i = 0; i < builder->links->len; i++)
    profpipe_context_add (builder->context, PROFPIPE_PRODUCT_TIMELINE, builder->links->pdata[i]);
}

/* Returns whether the capture has that file. */
static gboolean
add_cpu_kernels (const Builder *ranges)
{
  const char *const keys[] = { "selected-start", "selected-end" };
  g_autoptr (ProfpipeInput) input =
      ascend_capture_open (ranges->capture, ranges->context, ranges->capture->side_folder,
                           CPU_KERNELS, PROFPIPE_INPUT_TEXT);
  gint64 bounds[] = { G_MININT64, G_MAXINT64 };

  if (input == NULL)
    return FALSE;

  g_autoptr (Builder) builder = builder_new (ranges->capture, ranges->context, ranges->cancellable,
                                             ASCEND_SEGMENT_CPU_KERNELS);
  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++) {
    const char *bound = profpipe_segment_get_attribute (ranges->segment, keys[i]);
    if (bound != NULL && profpipe_parse_decimal (bound, -1, 0, &bounds[i]))
      profpipe_segment_set_attribute (builder->segment, keys[i], bound);
  }
  read_cpu_kernels (builder, input, bounds[0], bounds[1]);
  publish (builder);
  return TRUE;
}

/* One stage of a run has to tell this, and the options matter most here. */
static void
report_on_info (const AscendCapture *capture, ProfpipeContext *context)
{
  if (capture->info_error != NULL)
    ascend_tell_loss (context, capture->info_path, capture->info_error,
                      "the recorded options are lost, so files may lack their version's shape");
}

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (AscendCapture) capture = ascend_capture_obtain (context);
  g_autofree char *analysed = ascend_capture_find_result (capture, "trace_view.json");

  if (!ascend_capture_check_one_rank (capture, error))
    return FALSE;
  report_on_info (capture, context);
  ascend_check_folder (context, capture->framework_folder);
  if (analysed != NULL)
    return ascend_skip (error, "the framework's events are taken from trace_view.json");
  if (capture->summaries_only)
    return ascend_skip (error, "only the summaries were kept");
  if (capture->summaries_only)
    return ascend_skip (error, "only the summaries were kept");
  if (!capture->has_cpu)
    return ascend_skip (error, "the CPU activity was not recorded");

  g_autoptr (Builder) builder =
      builder_new (capture, context, cancellable, ASCEND_SEGMENT_FRAMEWORK);
  gboolean is_torch = capture->framework == ASCEND_FRAMEWORK_TORCH;
  gboolean has_database = read_database (builder);
  if (is_torch && !has_database)
    read_torch (builder);
  else if (!is_torch && !read_mindspore (builder, error))
    return FALSE;
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;

  gboolean has_records = has_database || builder->clock != NULL;
  if (has_records)
    publish (builder);
  else if (ascend_capture_get_option (capture, "activities") != NULL)
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, NULL,
                             "the CPU activity was recorded, but FRAMEWORK/ holds no op_range "
                             "file; there are no framework operators or steps");
  if (add_cpu_kernels (builder))
    return TRUE;
  if (builder->expects_events && profpipe_segment_get_n_events (builder->segment) == 0 &&
      capture->profiles[0] == NULL && !profpipe_context_get_step_range (context, NULL, NULL)) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT, "%s: no record could be read",
                 capture->framework_folder);
    return FALSE;
  }
  return has_records || ascend_skip (error, "no op_range file in FRAMEWORK/");
}

PROFPIPE_DEFINE_PARSER (FrameworkParser, framework_parser, NULL, describe, probe, parse)
