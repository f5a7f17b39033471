/* SPDX-License-Identifier: Apache-2.0 */
/* The Chrome trace of rocprof v1. Its `ts` and `dur` are cut to microseconds, so each event is made
 * anew from the exact times among its arguments. */
#include "json-values.h"
#include "readers.h"

/* What the `pid` of an event stands for. */
enum {
  SECTION_MARKERS = 0,
  SECTION_COPIES = 1,
  SECTION_HIP = 2,
  SECTION_FIRST_GPU = 6,
};

/* clang-format off */
enum { BEGIN, END, PID, TID, DEVICE, QUEUE, STREAM, ARGUMENTS, GRID, WORKGROUP, N_ARGUMENTS };
static const char *const argument_keys[] = {
  "BeginNs", "EndNs", "pid", "tid", "dev-id", "queue-id", "stream-id", "args", "grd", "wgr", NULL };
/* clang-format on */

typedef struct {
  RocmRecording *recording;
  ProfpipeSegment *trace;
  guint32 *correlations; /* for each row of the trace */
} Reader;

static guint32 *
correlate (ProfpipeSegment *trace)
{
  guint32 *correlations = g_new0 (guint32, profpipe_segment_get_n_events (trace));
  g_autoptr (ProfpipeLinks) links =
      profpipe_links_new_from_flows (PROFPIPE_LINK_LAUNCH, trace, "DataFlow", NULL, NULL);

  for (guint32 i = 0; i < profpipe_links_get_length (links); i++) {
    guint32 source, target;

    profpipe_links_get (links, i, &source, &target);
    correlations[source] = correlations[target] = source + 1;
  }
  return correlations;
}

static gint64
section_of (ProfpipeSegment *trace, guint32 row, gint64 *lane)
{
  const guint32 *tracks = profpipe_segment_peek_column (trace, PROFPIPE_COLUMN_TRACK);
  const char *id;
  guint32 process;

  profpipe_segment_get_track (trace, tracks[row], &id, &process);
  *lane = g_ascii_strtoll (id, NULL, 10);
  profpipe_segment_get_process (trace, process, &id, NULL, NULL);
  return g_ascii_strtoll (id, NULL, 10);
}

static RocmSpan
span_of (Reader *reader, guint32 row, const RocmJson *values)
{
  const gint64 *starts = profpipe_segment_peek_column (reader->trace, PROFPIPE_COLUMN_START);
  const gint64 *durations = profpipe_segment_peek_column (reader->trace, PROFPIPE_COLUMN_DURATION);
  gboolean is_exact = values[BEGIN].data != NULL;

  return (RocmSpan){
    .start = is_exact ? rocm_json_get_number (values[BEGIN]) : starts[row],
    .end = is_exact ? rocm_json_get_number (values[END]) : starts[row] + durations[row],
    .correlation = reader->correlations[row],
    .process = rocm_json_get_id (values[PID], reader->recording->segment),
    .thread = rocm_json_get_id (values[TID], reader->recording->segment),
  };
}

static gboolean
convert (Reader *reader, guint32 row, RocmSpan *span)
{
  RocmRecording *recording = reader->recording;
  const guint32 *names = profpipe_segment_peek_column (reader->trace, PROFPIPE_COLUMN_NAME);
  guint32 name =
      rocm_recording_intern (recording, profpipe_segment_get_string (reader->trace, names[row]));
  gint64 lane, section = section_of (reader->trace, row, &lane);
  RocmJson arguments, values[N_ARGUMENTS];

  arguments.data = profpipe_segment_get_arguments (reader->trace, row, &arguments.length);
  rocm_json_pick (arguments, argument_keys, values);
  *span = span_of (reader, row, values);

  if (section >= SECTION_FIRST_GPU) {
    RocmKernel kernel;

    rocm_kernel_init (&kernel);
    kernel.span = *span;
    kernel.name = name;
    kernel.device = (int) MIN (section - SECTION_FIRST_GPU, G_MAXUINT16);
    kernel.queue = rocm_json_get_number (values[QUEUE]);
    kernel.stream = rocm_json_get_number (values[STREAM]);
    kernel.grid[0] = rocm_json_get_number (values[GRID]);
    kernel.workgroup[0] = rocm_json_get_number (values[WORKGROUP]);
    return rocm_recording_add_kernel (recording, &kernel);
  }
  if (section == SECTION_COPIES) {
    int device = (int) MIN (rocm_json_get_number (values[DEVICE]), G_MAXUINT16);
    RocmCopy copy = { *span, name, -1, device, rocm_json_get_number (values[STREAM]), -1 };

    return rocm_recording_add_copy (recording, &copy);
  }

  g_autofree char *text = profpipe_json_dup_text (values[ARGUMENTS].data, values[ARGUMENTS].length);
  const char *domain = section == SECTION_MARKERS ? "ROCTX"
                       : section == SECTION_HIP   ? "HIP_API"
                                                  : "HSA_API";
  RocmCall call = { *span, name, rocm_recording_intern (recording, domain), text, NULL };
  if (call.span.thread < 0)
    call.span.thread = lane;
  return rocm_recording_add_call (recording, &call);
}

/* `otherData` is rocminfo's report, with keys such as `Agent3.MarketingName`. */
static void
read_agents (RocmAgents *agents, const char *header)
{
  RocmJson facts = rocm_json_find ((RocmJson){ header, strlen (header) }, "otherData");
  RocmAgent *agent = NULL;
  guint64 current = 0;
  gsize position = 0;
  RocmJson key, value;

  while ((value.data = profpipe_json_next (facts.data, facts.length, &position, &key.data,
                                           &key.length, &value.length)) != NULL) {
    g_autofree char *name = profpipe_json_dup_text (key.data, key.length);
    g_autofree char *text = profpipe_json_dup_text (value.data, value.length);
    char *fact;

    if (name == NULL || !g_str_has_prefix (name, "Agent"))
      continue;
    guint64 number = g_ascii_strtoull (name + strlen ("Agent"), &fact, 10);
    if (agent == NULL || number != current)
      agent = rocm_agents_add (agents);
    current = number;
    rocm_agent_learn (agent, fact, text);
  }
}

gboolean
rocm_read_v1_json (RocmRecording *recording, ProfpipeInput *input, GError **error)
{
  g_autoptr (ProfpipeSegment) trace = profpipe_segment_new ("rocprof");
  g_autofree char *header = NULL;

  if (!profpipe_segment_load_trace (trace, input, &header, error))
    return FALSE;
  if (header != NULL && recording->agents.all->len == 0)
    read_agents (&recording->agents, header);

  g_autofree guint32 *correlations = correlate (trace);
  const guint8 *kinds = profpipe_segment_peek_column (trace, PROFPIPE_COLUMN_KIND);
  Reader reader = { recording, trace, correlations };

  for (guint32 row = 0; row < profpipe_segment_get_n_events (trace); row++) {
    RocmSpan span;

    if ((kinds[row] != PROFPIPE_KIND_SLICE && kinds[row] != PROFPIPE_KIND_INSTANT) ||
        convert (&reader, row, &span))
      continue;
    g_autofree char *fault = rocm_span_dup_fault (&span);
    rocm_recording_lose (recording, profpipe_input_get_path (input), "event %u: %s; it is left out",
                         row + 1, fault);
  }
  return TRUE;
}
