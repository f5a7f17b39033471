/* SPDX-License-Identifier: Apache-2.0 */
/* The records of rocprofv3's JSON. */
#include <math.h>

#include "v3-process.h"

/* clang-format off */
enum { START, END, CORRELATION, THREAD, KIND, OPERATION, STREAM, DISPATCH_INFO, SOURCE,
       DESTINATION, BYTES, AGENT, ALLOCATION_SIZE, N_MEMBERS };
static const char *const record_keys[] = {
  "start_timestamp", "end_timestamp", "correlation_id", "thread_id", "kind", "operation",
  "stream_id", "dispatch_info", "src_agent_id", "dst_agent_id", "bytes", "agent_id",
  "allocation_size", NULL };
/* clang-format on */

static RocmSpan
pick_members (RocmProcess *process, RocmJson record, RocmJson members[N_MEMBERS])
{
  ProfpipeSegment *segment = process->recording->segment;

  rocm_json_pick (record, record_keys, members);
  return (RocmSpan){
    .start = rocm_json_get_number (members[START]),
    .end = rocm_json_get_number (members[END]),
    .scope = process->scope,
    .correlation = rocm_json_get_id (rocm_json_find (members[CORRELATION], "internal"), segment),
    .process = process->pid,
    .thread = rocm_json_get_id (members[THREAD], segment),
  };
}

static int
device_of (RocmProcess *process, RocmJson agent)
{
  gint64 handle = rocm_json_get_number (agent);

  return handle >= 0 ? rocm_agents_find_handle (&process->recording->agents, handle) : -1;
}

static void
read_size (RocmJson object, gint64 size[3])
{
  RocmJson values[3];

  rocm_json_pick (object, (const char *[]){ "x", "y", "z", NULL }, values);
  for (int i = 0; i < 3; i++)
    size[i] = rocm_json_get_number (values[i]);
}

static void
describe_kernel (RocmProcess *process, RocmJson record, RocmKernel *kernel)
{
  /* clang-format off */
  enum { AGENT_ID, QUEUE_ID, KERNEL_ID, DISPATCH_ID, PRIVATE, GROUP, WORKGROUP, GRID, N_FACTS };
  static const char *const keys[] = {
    "agent_id", "queue_id", "kernel_id", "dispatch_id", "private_segment_size",
    "group_segment_size", "workgroup_size", "grid_size", NULL };
  /* clang-format on */
  RocmJson members[N_MEMBERS], facts[N_FACTS];

  rocm_kernel_init (kernel);
  kernel->span = pick_members (process, record, members);
  kernel->stream = rocm_json_get_number (members[STREAM]);
  rocm_json_pick (members[DISPATCH_INFO], keys, facts);
  kernel->device = device_of (process, facts[AGENT_ID]);
  kernel->queue = rocm_json_get_number (facts[QUEUE_ID]);
  kernel->dispatch = rocm_json_get_number (facts[DISPATCH_ID]);
  kernel->scratch = rocm_json_get_number (facts[PRIVATE]);
  kernel->lds = rocm_json_get_number (facts[GROUP]);
  read_size (facts[WORKGROUP], kernel->workgroup);
  read_size (facts[GRID], kernel->grid);
  rocm_process_apply_symbol (process, rocm_json_get_number (facts[KERNEL_ID]), kernel);
}

static gboolean
read_kernel (RocmProcess *process, RocmJson record, RocmSpan *span)
{
  RocmKernel kernel;

  describe_kernel (process, record, &kernel);
  *span = kernel.span;
  return rocm_recording_add_kernel (process->recording, &kernel);
}

static gboolean
read_counters (RocmProcess *process, RocmJson record, RocmSpan *span)
{
  RocmRecording *recording = process->recording;
  RocmJson values = rocm_json_find (record, "records"), element;
  RocmKernel kernel;
  gboolean is_new;

  describe_kernel (process, rocm_json_find (record, "dispatch_data"), &kernel);
  RocmDispatch *dispatch = rocm_counters_find_dispatch (recording->counters, &kernel, &is_new);
  for (gsize position = 0; rocm_json_next (values, &position, &element);) {
    guint32 name =
        rocm_process_name_counter (process, rocm_json_find_number (element, "counter_id"));
    RocmJson value = rocm_json_find (element, "value");
    char *end = NULL;
    double number = value.data != NULL ? g_ascii_strtod (value.data, &end) : NAN;

    if (end != value.data && isfinite (number))
      rocm_dispatch_add_value (
          dispatch,
          rocm_counters_intern (recording->counters,
                                profpipe_segment_get_string (recording->segment, name)),
          number);
  }

  *span = kernel.span;
  if (!is_new || recording->counters_only)
    return TRUE;
  if (span->start >= 0 || span->end >= 0)
    return rocm_recording_add_kernel (recording, &kernel);
  recording->n_untimed++;
  return TRUE;
}

static guint32
operation_of (RocmProcess *process, const RocmJson members[N_MEMBERS], guint32 *kind_name)
{
  gint64 kind = rocm_json_get_number (members[KIND]);

  *kind_name = rocm_process_name_kind (process, kind);
  return rocm_process_name_operation (process, kind, rocm_json_get_number (members[OPERATION]));
}

static gboolean
read_call (RocmProcess *process, RocmJson record, RocmSpan *span)
{
  RocmJson members[N_MEMBERS];
  RocmCall call = { .span = pick_members (process, record, members) };

  call.name = operation_of (process, members, &call.domain);
  *span = call.span;
  return rocm_recording_add_call (process->recording, &call);
}

static gboolean
read_marker (RocmProcess *process, RocmJson record, RocmSpan *span)
{
  RocmJson members[N_MEMBERS];
  RocmCall call = { .span = pick_members (process, record, members) };

  call.name = rocm_process_name_marker (process, call.span.correlation);
  if (call.name == 0)
    call.name = operation_of (process, members, &call.domain);
  call.domain = rocm_recording_intern (process->recording, "MARKER_CORE_API");
  *span = call.span;
  return rocm_recording_add_call (process->recording, &call);
}

static gboolean
read_copy (RocmProcess *process, RocmJson record, RocmSpan *span)
{
  RocmJson members[N_MEMBERS];
  RocmCopy copy = { .span = pick_members (process, record, members) };
  guint32 kind;

  copy.name = operation_of (process, members, &kind);
  copy.source = device_of (process, members[SOURCE]);
  copy.destination = device_of (process, members[DESTINATION]);
  copy.stream = rocm_json_get_number (members[STREAM]);
  copy.bytes = rocm_json_get_number (members[BYTES]);
  *span = copy.span;
  return rocm_recording_add_copy (process->recording, &copy);
}

static gboolean
read_memory (RocmProcess *process, RocmJson record, RocmSpan *span)
{
  RocmJson members[N_MEMBERS];
  RocmMemory memory = { .span = pick_members (process, record, members) };

  memory.name = operation_of (process, members, &memory.kind);
  /* A release names agent 0, which is none. */
  memory.agent =
      rocm_json_get_number (members[AGENT]) > 0 ? device_of (process, members[AGENT]) : -1;
  memory.bytes = rocm_json_get_number (members[ALLOCATION_SIZE]);
  *span = memory.span;
  return rocm_recording_add_memory (process->recording, &memory);
}

RocmRecordReader
rocm_find_buffer_reader (RocmJson key)
{
  if (rocm_json_is_key (key, "kernel_dispatch"))
    return read_kernel;
  if (rocm_json_is_key (key, "marker_api"))
    return read_marker;
  if (rocm_json_is_key (key, "memory_copy"))
    return read_copy;
  if (rocm_json_is_key (key, "memory_allocation") || rocm_json_is_key (key, "scratch_memory"))
    return read_memory;
  return g_strrstr_len (key.data, (gssize) key.length, "_api\"") != NULL ? read_call : NULL;
}

RocmRecordReader
rocm_find_callback_reader (RocmJson key)
{
  return rocm_json_is_key (key, "counter_collection") ? read_counters : NULL;
}
