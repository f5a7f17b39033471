/* SPDX-License-Identifier: Apache-2.0 */
/* The `rocm` parser. */
#include "aql/packet-table.h"
#include "aql/packet.h"
#include "aql/status.h"
#include "capture/layout.h"
#include "capture/names.h"
#include "counters/metrics.h"
#include "hardware.h"
#include "readers/readers.h"
#include "readers/statistics.h"
#include "stages.h"

typedef struct {
  GObject parent;
  guint compute_units;
  char *step_marker;
  char *kernel_names;
  char *kernel_classes;
} RocmParser;

static void
add_options (GObjectClass *object_class)
{
  profpipe_add_option (object_class, offsetof (RocmParser, compute_units),
                       g_param_spec_uint ("compute-units", NULL,
                                          "The GPU's compute units, for counters that come without "
                                          "an agent list; 0 takes them from the capture",
                                          0, G_MAXUINT16, 0, G_PARAM_READWRITE));
  profpipe_add_option (
      object_class, offsetof (RocmParser, step_marker),
      g_param_spec_string ("step-marker", NULL,
                           "A regular expression, letter case aside, for the roctx ranges that are "
                           "training steps; empty for none",
                           "^(Profiler|train(ing)?[ _-]?)?(step|iter(ation)?)[ _#:=-]*[0-9]*$",
                           G_PARAM_READWRITE));
  profpipe_add_option (object_class, offsetof (RocmParser, kernel_names),
                       g_param_spec_string ("kernel-names", NULL,
                                            "A file that names the kernels of a queue dump: a HIP "
                                            "log, or lines of `ADDRESS NAME`",
                                            NULL, G_PARAM_READWRITE | PROFPIPE_OPTION_PATH));
  kernel_classes_add_option (object_class, offsetof (RocmParser, kernel_classes));
}

static void
describe (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_set_summary (
      description, "Reads AMD GPU traces and counters, HIP runtime logs and AQL queue dumps");
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_TIMELINE);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_TABLES);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, ROCM_PRODUCT_PACKETS);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, ROCM_PRODUCT_COUNTERS);
}

static const RocmFile *
leader_of (const RocmLayout *layout)
{
  return ((GPtrArray *) layout->runs->pdata[0])->pdata[0];
}

static ProfpipeConfidence
probe (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  const char *capture = profpipe_context_get_capture (context);
  g_autoptr (RocmLayout) layout = rocm_layout_new (capture, error);

  if (layout == NULL)
    return PROFPIPE_CONFIDENCE_NONE;

  RocmFormat format = leader_of (layout)->format;
  if (g_file_test (capture, G_FILE_TEST_IS_DIR))
    return format == ROCM_FORMAT_RING ? PROFPIPE_CONFIDENCE_FALLBACK : PROFPIPE_CONFIDENCE_LIKELY;
  if (layout->rival != NULL && !layout->is_alone &&
      rocm_files_are_of_two_runs (layout->rival, leader_of (layout)))
    return PROFPIPE_CONFIDENCE_CERTAIN;
  /* A log without packets is an excerpt, or the output of a run whose results lie beside it. */
  if (layout->is_part || format == ROCM_FORMAT_LOG_WITHOUT_PACKETS)
    return PROFPIPE_CONFIDENCE_PART;
  return format == ROCM_FORMAT_RING ? PROFPIPE_CONFIDENCE_FALLBACK : PROFPIPE_CONFIDENCE_CERTAIN;
}

static void
report_layout (ProfpipeContext *context, const RocmLayout *layout)
{
  const char *leader = leader_of (layout)->path;

  if (layout->is_alone)
    profpipe_context_report (context, PROFPIPE_SEVERITY_NOTICE, leader,
                             "only this file of its run is read; name the folder for all of it");
  for (guint i = 0; i < layout->broken->len; i++)
    if (!layout->is_alone ||
        strstr (rocm_path_get_name (layout->broken->pdata[i]), "info.") != NULL)
      profpipe_context_report (context, PROFPIPE_SEVERITY_DAMAGE, layout->broken->pdata[i], "%s",
                               rocm_format_get_refusal (ROCM_FORMAT_BROKEN));
  if (layout->is_guessed)
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, NULL,
                             "the CSV files share no prefix; they are read as one run, since each "
                             "holds another kind of record");
  if (layout->n_other_files > 0)
    profpipe_context_report (context, PROFPIPE_SEVERITY_NOTICE, NULL,
                             "reading the run of %s; %u other files are not of it", leader,
                             layout->n_other_files);
  if (layout->runs->len > 1)
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, NULL,
                             "the counters of %u runs are merged; the timeline is that of %s",
                             layout->runs->len, leader);
}

static gboolean
check_not_empty (RocmRecording *recording, const RocmLayout *layout, GError **error)
{
  const char *path = leader_of (layout)->path;

  if (profpipe_segment_get_n_events (recording->segment) > 0 || recording->n_packets > 0 ||
      recording->counters->names->len > 0 || profpipe_table_get_n_rows (recording->errors) > 0)
    return TRUE;
  if (recording->first_loss != NULL)
    return rocm_refuse (error, recording->first_loss_path, "no record is usable: %s",
                        recording->first_loss);
  if (recording->n_untimed > 0)
    return rocm_refuse (error, path,
                        "the dispatches have neither times nor counters; run rocprof "
                        "with --timestamp on");
  return rocm_refuse (
      error, path,
      "looked for kernels, API calls, copies, counters and packets; it holds no whole one");
}

/* No file records the rank, so users put it into the name of a file or folder. */
static void
set_rank (ProfpipeSegment *segment, const char *path)
{
  g_autoptr (GRegex) pattern =
      g_regex_new (".*(?<![a-z])rank[-_.]?0*([0-9]{1,6})(?![0-9])[^/]*(/[^/]+){0,2}$",
                   G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  if (g_regex_match (pattern, path, 0, &match)) {
    g_autofree char *rank = g_match_info_fetch (match, 1);
    profpipe_segment_set_attribute (segment, "rank", rank);
  }
}

static void
describe_devices (RocmParser *self, RocmRecording *recording)
{
  ProfpipeSegment *segment = recording->segment;

  for (guint32 track = 0; track < profpipe_segment_get_n_tracks (segment); track++) {
    int device = profpipe_segment_get_track_device (segment, track);
    if (device < 0)
      continue;

    const RocmAgent *agent = rocm_agents_find_device (&recording->agents, device);
    const char *model = agent->product != NULL ? agent->product : agent->isa;
    guint32 process;

    hardware_set_count (segment, device, PROFPIPE_DEVICE_FACT_UNITS,
                        self->compute_units > 0 ? self->compute_units : agent->compute_units);
    hardware_set_count (segment, device, PROFPIPE_DEVICE_FACT_CLOCK, agent->megahertz * 1000000);
    if (agent->isa != NULL)
      profpipe_segment_set_device_fact (segment, NULL, device, PROFPIPE_DEVICE_FACT_ARCHITECTURE,
                                        agent->isa);
    if (model == NULL)
      continue;
    profpipe_segment_set_device_fact (segment, NULL, device, PROFPIPE_DEVICE_FACT_NAME, model);
    profpipe_segment_get_track (segment, track, NULL, &process);
    profpipe_segment_describe_process (segment, process, model, -1);
  }
}

static void
add_counters (RocmParser *self, RocmRecording *recording)
{
  RocmCounters *counters = recording->counters;

  if (counters->n_mismatches > 0)
    profpipe_context_report (recording->context, PROFPIPE_SEVERITY_GAP, NULL,
                             "the passes did not run the same kernels: %" G_GSIZE_FORMAT
                             " dispatches are missing from one or have another grid",
                             counters->n_mismatches);
  if (recording->n_untimed > 0)
    profpipe_context_report (recording->context, PROFPIPE_SEVERITY_GAP, NULL,
                             "%" G_GSIZE_FORMAT " dispatches were recorded without times, so they "
                             "have counters but no place on the timeline",
                             recording->n_untimed);
  rocm_derive_metrics (recording, self->compute_units);
  rocm_add_counter_tables (recording);
}

static void
add_products (RocmParser *self, RocmRecording *recording)
{
  ProfpipeContext *context = recording->context;
  g_autoptr (ProfpipeTable) agents = rocm_agents_to_table (&recording->agents);

  if (recording->n_packets > 0)
    rocm_add_packets (recording);
  if (recording->counters->names->len > 0)
    add_counters (self, recording);
  if (agents != NULL)
    profpipe_context_add (context, PROFPIPE_PRODUCT_TABLES, agents);
  if (profpipe_table_get_n_rows (recording->errors) > 0)
    profpipe_context_add (context, PROFPIPE_PRODUCT_TABLES, recording->errors);
  rocm_tracks_spread (recording->tracks);
  describe_devices (self, recording);

  g_autoptr (ProfpipeLinks) links =
      rocm_launches_link (recording->launches, recording->segment, context);
  profpipe_context_add (context, PROFPIPE_PRODUCT_TIMELINE, recording->segment);
  profpipe_context_add (context, PROFPIPE_PRODUCT_TIMELINE, links);
}

static gboolean
read_kernel_names (RocmParser *self, RocmRecording *recording, GError **error)
{
  if (self->kernel_names == NULL || *self->kernel_names == '\0')
    return TRUE;

  g_autoptr (ProfpipeInput) input = profpipe_context_open_input (
      recording->context, self->kernel_names, PROFPIPE_INPUT_TEXT, error);
  return input != NULL && rocm_read_kernel_names (recording, input, error);
}

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  RocmParser *self = (RocmParser *) parser;
  g_autoptr (RocmLayout) layout = rocm_layout_new (profpipe_context_get_capture (context), error);
  g_autoptr (GRegex) step_pattern = NULL;
  g_autoptr (GError) fault = NULL;

  if (layout == NULL)
    return FALSE;
  if (self->step_marker != NULL && *self->step_marker != '\0' &&
      (step_pattern = g_regex_new (self->step_marker, G_REGEX_CASELESS, 0, &fault)) == NULL)
    return rocm_fail (error, PROFPIPE_ERROR_USAGE, ROCM_STATUS_INVALID_ARGUMENT, "step-marker",
                      "%s", fault->message);

  g_autoptr (KernelClasses) classes = kernel_classes_load (context, self->kernel_classes, error);
  if (classes == NULL)
    return FALSE;

  g_autoptr (RocmRecording) recording = rocm_recording_new (context, classes, cancellable);
  recording->step_pattern = step_pattern;
  report_layout (context, layout);
  if (!read_kernel_names (self, recording, error) ||
      !rocm_read_runs (recording, layout->runs, error) ||
      !check_not_empty (recording, layout, error))
    return FALSE;
  rocm_check_statistics (recording, leader_of (layout)->path, layout->is_part);
  if (recording->n_moved > 0)
    profpipe_context_report_coded (
        context, PROFPIPE_SEVERITY_GAP, PROFPIPE_HEALTH_IMPOSSIBLE_TIMES, leader_of (layout)->path,
        "%" G_GSIZE_FORMAT " kernels have an impossible start, over a second "
        "before their own dispatch; they are placed at the dispatch",
        recording->n_moved);
  set_rank (recording->segment, leader_of (layout)->path);
  add_products (self, recording);
  return TRUE;
}

PROFPIPE_DEFINE_PARSER (RocmParser, rocm_parser, add_options, describe, probe, parse)
