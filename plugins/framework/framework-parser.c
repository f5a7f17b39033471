/* SPDX-License-Identifier: Apache-2.0 */
#include "ascend-clock.h"
#include "builder.h"

#define MINDSPORE_RANGES "op_range_\\d+|mindspore\\.op_range"
#define CPU_KERNELS "cpu_op_execute_timestamp_.*\\.txt(\\.gz)?"

typedef struct {
  GObject parent_instance;
} FrameworkParser;

static void
describe (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_set_summary (
      description, "Reads the host records of MindSpore and torch_npu from FRAMEWORK/");
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_TIMELINE);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, ASCEND_PRODUCT_HOST);
}

static ProfpipeConfidence
probe (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (AscendCapture) capture = ascend_capture_new (context);
  g_auto (GStrv) records =
      profpipe_list_folder (capture->framework_folder, "op_range_.*|mindspore\\..*|torch\\..*");
  g_auto (GStrv) kernels = profpipe_list_folder (capture->side_folder, CPU_KERNELS);

  if (records[0] == NULL && kernels[0] == NULL)
    return PROFPIPE_CONFIDENCE_NONE;
  ascend_capture_suggest_output (capture, context);
  return PROFPIPE_CONFIDENCE_CERTAIN;
}

typedef gboolean (*ReadFunc) (Builder *builder, ProfpipeInput *input, GError **error);

static gboolean
read_file (Builder *builder, const char *pattern, ReadFunc read, gboolean *found, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (ProfpipeInput) input = builder_open (builder, pattern, &failure);
  gsize size = 0;

  if (failure != NULL) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  if (input == NULL)
    return TRUE;

  *found = TRUE;
  profpipe_input_get_data (input, &size);
  if (size == 0)
    profpipe_context_report (builder->context, PROFPIPE_SEVERITY_GAP,
                             profpipe_input_get_path (input), "the file is empty");
  if (builder->clock == NULL)
    builder->clock = ascend_clock_new_reporting (builder->capture, builder->context);
  return read (builder, input, error) &&
         !g_cancellable_set_error_if_cancelled (builder->cancellable, error);
}

static gboolean
read_torch (Builder *builder, gboolean *found, GError **error)
{
  if (!read_file (builder, "torch\\.op_range.*", read_torch_operators, found, error) ||
      !read_file (builder, "torch\\.op_mark.*", read_torch_queue, found, error) ||
      !read_file (builder, "torch\\.gc_record.*", read_torch_collections, found, error))
    return FALSE;
  if (builder->clock == NULL)
    builder->clock = ascend_clock_new (builder->capture, builder->context);
  if (!read_torch_python (builder, error))
    return FALSE;
  *found |= profpipe_segment_get_n_events (builder->segment) > 0;
  return TRUE;
}

static void
publish (const Builder *builder)
{
  profpipe_context_add (builder->context, PROFPIPE_PRODUCT_TIMELINE, builder->segment);
  profpipe_context_add (builder->context, ASCEND_PRODUCT_HOST, builder->segment);
  for (guint i = 0; i < builder->links->len; i++)
    profpipe_context_add (builder->context, PROFPIPE_PRODUCT_TIMELINE, builder->links->pdata[i]);
}

static gboolean
add_cpu_kernels (const Builder *ranges, gboolean *found, GError **error)
{
  const char *const keys[] = { "selected-start", "selected-end" };
  g_autofree char *path =
      ascend_capture_find_file (ranges->capture, ranges->capture->side_folder, CPU_KERNELS);
  gint64 bounds[] = { G_MININT64, G_MAXINT64 };

  if (path == NULL)
    return TRUE;

  g_autoptr (ProfpipeInput) input =
      profpipe_context_open_input (ranges->context, path, PROFPIPE_INPUT_TEXT, error);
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
  *found = TRUE;
  return TRUE;
}

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (AscendCapture) capture = ascend_capture_new (context);
  g_autofree char *analysed = ascend_capture_find_result (capture, "trace_view.json");
  gboolean found = FALSE;

  if (capture->info_error != NULL)
    profpipe_context_report (
        context, PROFPIPE_SEVERITY_DAMAGE, capture->info_path,
        "the recorded options are lost, so files may lack their version's shape: %s",
        capture->info_error->message);
  for (gsize i = 0; capture->other_infos[i] != NULL; i++)
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, capture->other_infos[i],
                             "this rank shares the folder and was not analysed; give this file as "
                             "the capture to analyse it");

  if (analysed != NULL || !capture->has_cpu) {
    g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT,
                         analysed != NULL ? "the framework's events are taken from trace_view.json"
                                          : "the CPU activity was not recorded");
    return FALSE;
  }

  g_autoptr (Builder) builder =
      builder_new (capture, context, cancellable, ASCEND_SEGMENT_FRAMEWORK);
  if (capture->framework == ASCEND_FRAMEWORK_TORCH
          ? !read_torch (builder, &found, error)
          : !read_file (builder, MINDSPORE_RANGES, read_mindspore_ranges, &found, error))
    return FALSE;
  if (found)
    publish (builder);
  else if (capture->info_path != NULL && ascend_capture_get_option (capture, "activities") != NULL)
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, NULL,
                             "the CPU activity was recorded, but FRAMEWORK/ holds no op_range "
                             "file; there are no framework operators or steps");
  if (!add_cpu_kernels (builder, &found, error))
    return FALSE;
  if (!found)
    g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT,
                         "no op_range file in FRAMEWORK/");
  return found;
}

PROFPIPE_DEFINE_PARSER (FrameworkParser, framework_parser, NULL, describe, probe, parse)
