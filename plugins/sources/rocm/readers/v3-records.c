/* SPDX-License-Identifier: Apache-2.0 */
/* The records of rocprofv3's JSON. */
#include <math.h>

#include "v3-process.h"

/* clang-format off */
enum { START, END, CORRELATION, THREAD, KIND, OPERATION, STREAM, SOURCE, DESTINATION, BYTES, AGENT,
       ALLOCATION_SIZE, DISPATCH_INFO,
       KERNEL_AGENT, QUEUE, KERNEL, DISPATCH, PRIVATE, GROUP, WORKGROUP_SIZE, GRID_SIZE,
       WORKGROUP, GRID = WORKGROUP + 3, N_MEMBERS = GRID + 3 };
static const char *const record_keys[] = {
  "start_timestamp", "end_timestamp", "correlation_id", "thread_id", "kind", "operation",
  "stream_id", "src_agent_id", "dst_agent_id", "bytes", "agent_id", "allocation_size",
  "dispatch_info", NULL };
static const char *const dispatch_keys[] = {
  "agent_id", "queue_id", "kernel_id", "dispatch_id", "private_segment_size", "group_segment_size",
  "workgroup_size", "grid_size", NULL };
static const char *const size_keys[] = { "x", "y", "z", NULL };
/* clang-format on */

static void
search_members (RocmProcess *process, RocmJson record, gint64 members[N_MEMBERS])
{
  RocmJson values[N_MEMBERS];

  rocm_json_pick (record, record_keys, values);
  rocm_json_pick (values[DISPATCH_INFO], dispatch_keys, values + KERNEL_AGENT);
  rocm_json_pick (values[WORKGROUP_SIZE], size_keys, values + WORKGROUP);
  rocm_json_pick (values[GRID_SIZE], size_keys, values + GRID);
  values[DISPATCH_INFO] = values[WORKGROUP_SIZE] = values[GRID_SIZE] = (RocmJson){ 0 };
  values[CORRELATION] = rocm_json_find (values[CORRELATION], "internal");
  for (int i = 0; i < N_MEMBERS; i++) {
    members[i] = i == CORRELATION || i == THREAD
                     ? rocm_json_get_id (values[i], process->recording->segment)
                     : rocm_json_get_number (values[i]);
    values[i] = rocm_json_open_handle (values[i]);
  }
  if (record.data != NULL)
    rocm_json_layout_learn (process->layout, record, values, N_MEMBERS);
}

static RocmSpan
pick_members (RocmProcess *process, RocmJson record, gint64 members[N_MEMBERS])
{
  if (record.data == NULL || !rocm_json_layout_read (process->layout, record, members))
    search_members (process, record, members);
  return (RocmSpan){
    .start = members[START],
    .end = members[END],
    .scope = process->scope,
    .correlation = members[CORRELATION],
    .process = process->pid,
    .thread = members[THREAD],
  };
}

static int
device_of (RocmProcess *process, gint64 handle)
{
  return handle >= 0 ? rocm_agents_find_handle (&process->recording->agents, handle) : -1;
}

static void
describe_kernel (RocmProcess *process, RocmJson record, RocmKernel *kernel)
{
  gint64 members[N_MEMBERS];

  rocm_kernel_init (kernel);
  kernel->span = pick_members (process, record, members);
  kernel->stream = members[STREAM];
  kernel->device = device_of (process, members[KERNEL_AGENT]);
  kernel->queue = members[QUEUE];
  kernel->dispatch = members[DISPATCH];
  kernel->scratch = members[PRIVATE];
  kernel->lds = members[GROUP];
  memcpy (kernel->workgroup, members + WORKGROUP, sizeof kernel->workgroup);
  memcpy (kernel->grid, members + GRID, sizeof kernel->grid);
  rocm_process_apply_symbol (process, members[KERNEL], kernel);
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
operation_of (RocmProcess *process, const gint64 members[N_MEMBERS], guint32 *kind_name)
{
  gint64 kind = members[KIND];

  *kind_name = rocm_process_name_kind (process, kind);
  return rocm_process_name_operation (process, kind, members[OPERATION]);
}

static gboolean
read_call (RocmProcess *process, RocmJson record, RocmSpan *span)
{
  gint64 members[N_MEMBERS];
  RocmCall call = { .span = pick_members (process, record, members) };

  call.name = operation_of (process, members, &call.domain);
  *span = call.span;
  return rocm_recording_add_call (process->recording, &call);
}

static gboolean
read_marker (RocmProcess *process, RocmJson record, RocmSpan *span)
{
  gint64 members[N_MEMBERS];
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
  gint64 members[N_MEMBERS];
  RocmCopy copy = { .span = pick_members (process, record, members) };
  guint32 kind;

  copy.name = operation_of (process, members, &kind);
  copy.source = device_of (process, members[SOURCE]);
  copy.destination = device_of (process, members[DESTINATION]);
  copy.stream = members[STREAM];
  copy.bytes = members[BYTES];
  *span = copy.span;
  return rocm_recording_add_copy (process->recording, &copy);
}

static gboolean
read_memory (RocmProcess *process, RocmJson record, RocmSpan *span)
{
  gint64 members[N_MEMBERS];
  RocmMemory memory = { .span = pick_members (process, record, members) };

  memory.name = operation_of (process, members, &memory.kind);
  /* A release names agent 0, which is none. */
  memory.agent = members[AGENT] > 0 ? device_of (process, members[AGENT]) : -1;
  memory.bytes = members[ALLOCATION_SIZE];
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
