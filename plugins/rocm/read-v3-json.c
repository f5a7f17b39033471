/* SPDX-License-Identifier: Apache-2.0 */
/* rocprofv3's JSON. Records are streamed; the tables that they refer to stay spans of the file. */
#include <math.h>

#include "json-walk.h"
#include "readers.h"
#include "status.h"

typedef struct {
  RocmJson json;
  gboolean is_read;
  guint32 name;
  gint64 vgprs, accum_vgprs, sgprs;
} Symbol;

/* One profiled process. The hash tables have a RocmKey. */
typedef struct {
  RocmRecording *recording;
  ProfpipeInput *input;
  gint64 scope, pid;
  GHashTable *symbols;       /* by kernel id */
  GHashTable *operations;    /* names by kind and operation; the kind's own has operation -1 */
  GHashTable *marker_texts;  /* names by correlation id */
  GHashTable *counter_names; /* names by counter id */
  gsize n_nameless;
} Process;

/* clang-format off */
enum { START, END, CORRELATION, THREAD, KIND, OPERATION, STREAM, DISPATCH_INFO, SOURCE,
       DESTINATION, BYTES, AGENT, ALLOCATION_SIZE, N_MEMBERS };
static const char *const record_keys[] = {
  "start_timestamp", "end_timestamp", "correlation_id", "thread_id", "kind", "operation",
  "stream_id", "dispatch_info", "src_agent_id", "dst_agent_id", "bytes", "agent_id",
  "allocation_size", NULL };
/* clang-format on */

/* Sets @span, and returns whether its times are possible. */
typedef gboolean (*RecordReader) (Process *process, RocmJson record, RocmSpan *span);

static guint32
intern (Process *process, RocmJson value)
{
  g_autofree char *text = profpipe_json_dup_text (value.data, value.length);

  return text != NULL ? rocm_recording_intern (process->recording, text) : 0;
}

static gint64
number_at (RocmJson object, const char *path)
{
  return rocm_json_get_number (rocm_json_find (object, path));
}

static gint64
id_at (RocmJson object, const char *path)
{
  RocmJson value = rocm_json_find (object, path);
  gint64 number = rocm_json_get_number (value);

  if (number >= 0 || value.data == NULL || !g_ascii_isdigit (*value.data))
    return number;
  return rocm_hash_id (value.data, value.length);
}

static void
set_name (GHashTable *names, gint64 first, gint64 second, guint32 name)
{
  rocm_key_table_insert (names, &(RocmKey){ { first, second } }, GUINT_TO_POINTER (name));
}

static guint32
get_name (GHashTable *names, gint64 first, gint64 second)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (names, &(RocmKey){ { first, second } }));
}

static void
read_agents (Process *process, RocmJson agents)
{
  RocmJson element;

  for (gsize position = 0; rocm_json_next (agents, &position, &element);) {
    RocmAgent *agent = rocm_agents_add (&process->recording->agents);

    agent->handle = number_at (element, "id");
    rocm_agent_learn_json (agent, element.data, element.length);
  }
}

static void
report_garbage (Process *process, const RocmWalk *walk, const char *fault)
{
  gsize size;
  const char *data = profpipe_input_get_data (process->input, &size);

  rocm_recording_lose (process->recording, profpipe_input_get_path (process->input),
                       "byte %td: this is not JSON (%s); what holds it is left out", fault - data,
                       walk->cause);
}

/* Steps to a list's next whole record. @record holds the last one. Without @process, what is passed
 * over goes untold. */
static gboolean
next_record (Process *process, RocmWalk *walk, RocmJson *record)
{
  for (RocmJson model = *record; walk->fault == NULL;) {
    const char *from = walk->at;

    if (rocm_walk_next (walk, NULL) && rocm_walk_take (walk, record))
      return TRUE;

    const char *fault = walk->fault;
    if (fault == NULL || fault == walk->end || !rocm_walk_resume_list (walk, from, model))
      break;
    if (process != NULL)
      report_garbage (process, walk, fault);
  }
  return FALSE;
}

static void
read_symbols (Process *process, RocmWalk *walk)
{
  RocmJson element = { 0 };

  for (gint64 place = 0; next_record (process, walk, &element); place++) {
    Symbol *symbol = g_new0 (Symbol, 1);
    gint64 id = number_at (element, "kernel_id");

    /* An unused place holds a blank whose id is 0. */
    symbol->json = element;
    rocm_key_table_insert (process->symbols, &(RocmKey){ { id > 0 ? id : place } }, symbol);
  }
}

static void
read_strings (Process *process, RocmJson strings)
{
  RocmJson kinds = rocm_json_find (strings, "buffer_records");
  RocmJson markers = rocm_json_find (strings, "marker_api");
  RocmJson element, name;
  gint64 kind = 0;

  for (gsize position = 0; rocm_json_next (kinds, &position, &element); kind++) {
    RocmJson operations = rocm_json_find (element, "operations");
    gint64 operation = 0;

    set_name (process->operations, kind, -1, intern (process, rocm_json_find (element, "kind")));
    for (gsize inner = 0; rocm_json_next (operations, &inner, &name); operation++)
      set_name (process->operations, kind, operation, intern (process, name));
  }
  for (gsize position = 0; rocm_json_next (markers, &position, &element);)
    set_name (process->marker_texts, id_at (element, "key"), 0,
              intern (process, rocm_json_find (element, "value")));
}

static void
read_counter_names (Process *process, RocmJson counters)
{
  RocmJson element;

  for (gsize position = 0; rocm_json_next (counters, &position, &element);)
    set_name (process->counter_names, number_at (element, "id"), 0,
              intern (process, rocm_json_find (element, "name")));
}

static guint32
make_up_name (Process *process, const char *what, gint64 id)
{
  g_autofree char *name = g_strdup_printf ("%s %" G_GINT64_FORMAT, what, id);

  process->n_nameless++;
  return rocm_recording_intern (process->recording, name);
}

/* Most symbols are never dispatched, so each is read on first use. */
static void
apply_symbol (Process *process, gint64 id, RocmKernel *kernel)
{
  static const char *const names[] = { "formatted_kernel_name", "demangled_kernel_name",
                                       "kernel_name" };
  Symbol *symbol = g_hash_table_lookup (process->symbols, &(RocmKey){ { id } });

  if (symbol != NULL && !symbol->is_read) {
    for (gsize i = 0; i < G_N_ELEMENTS (names) && symbol->name == 0; i++)
      symbol->name = intern (process, rocm_json_find (symbol->json, names[i]));
    symbol->vgprs = number_at (symbol->json, "arch_vgpr_count");
    symbol->accum_vgprs = number_at (symbol->json, "accum_vgpr_count");
    symbol->sgprs = number_at (symbol->json, "sgpr_count");
    symbol->is_read = TRUE;
  }
  if (symbol == NULL || symbol->name == 0) {
    kernel->name = make_up_name (process, "kernel", id);
    return;
  }
  kernel->name = symbol->name;
  kernel->vgprs = symbol->vgprs;
  kernel->accum_vgprs = symbol->accum_vgprs;
  kernel->sgprs = symbol->sgprs;
}

static RocmSpan
pick_members (Process *process, RocmJson record, RocmJson members[N_MEMBERS])
{
  rocm_json_pick (record, record_keys, members);
  return (RocmSpan){
    .start = rocm_json_get_number (members[START]),
    .end = rocm_json_get_number (members[END]),
    .scope = process->scope,
    .correlation = id_at (members[CORRELATION], "internal"),
    .process = process->pid,
    .thread = rocm_json_get_number (members[THREAD]),
  };
}

static int
device_of (Process *process, RocmJson agent)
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
describe_kernel (Process *process, RocmJson record, RocmKernel *kernel)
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
  apply_symbol (process, rocm_json_get_number (facts[KERNEL_ID]), kernel);
}

static gboolean
read_kernel (Process *process, RocmJson record, RocmSpan *span)
{
  RocmKernel kernel;

  describe_kernel (process, record, &kernel);
  *span = kernel.span;
  return rocm_recording_add_kernel (process->recording, &kernel);
}

static gboolean
read_counters (Process *process, RocmJson record, RocmSpan *span)
{
  RocmRecording *recording = process->recording;
  RocmJson values = rocm_json_find (record, "records"), element;
  RocmKernel kernel;
  gboolean is_new;

  describe_kernel (process, rocm_json_find (record, "dispatch_data"), &kernel);
  RocmDispatch *dispatch = rocm_counters_find_dispatch (recording->counters, &kernel, &is_new);
  for (gsize position = 0; rocm_json_next (values, &position, &element);) {
    gint64 id = number_at (element, "counter_id");
    guint32 name = get_name (process->counter_names, id, 0);
    RocmJson value = rocm_json_find (element, "value");
    char *end = NULL;
    double number = value.data != NULL ? g_ascii_strtod (value.data, &end) : NAN;

    if (name == 0)
      name = make_up_name (process, "counter", id);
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
operation_of (Process *process, const RocmJson members[N_MEMBERS], guint32 *kind_name)
{
  gint64 kind = rocm_json_get_number (members[KIND]);
  gint64 operation = rocm_json_get_number (members[OPERATION]);
  guint32 name = operation >= 0 ? get_name (process->operations, kind, operation) : 0;

  *kind_name = get_name (process->operations, kind, -1);
  return name != 0 ? name : make_up_name (process, "operation", operation);
}

static gboolean
read_call (Process *process, RocmJson record, RocmSpan *span)
{
  RocmJson members[N_MEMBERS];
  RocmCall call = { .span = pick_members (process, record, members) };

  call.name = operation_of (process, members, &call.domain);
  *span = call.span;
  return rocm_recording_add_call (process->recording, &call);
}

static gboolean
read_marker (Process *process, RocmJson record, RocmSpan *span)
{
  RocmJson members[N_MEMBERS];
  RocmCall call = { .span = pick_members (process, record, members) };

  call.name = get_name (process->marker_texts, call.span.correlation, 0);
  if (call.name == 0)
    call.name = operation_of (process, members, &call.domain);
  call.domain = rocm_recording_intern (process->recording, "MARKER_CORE_API");
  *span = call.span;
  return rocm_recording_add_call (process->recording, &call);
}

static gboolean
read_copy (Process *process, RocmJson record, RocmSpan *span)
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
read_memory (Process *process, RocmJson record, RocmSpan *span)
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

static RecordReader
find_reader (RocmJson key, gboolean wants_counters)
{
  if (wants_counters)
    return rocm_json_is_key (key, "counter_collection") ? read_counters : NULL;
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

static void
read_list (Process *process, RocmWalk *walk, RecordReader reader)
{
  RocmRecording *recording = process->recording;
  gsize size, count = 0;
  const char *data = profpipe_input_get_data (process->input, &size);
  RocmJson record = { 0 };
  RocmSpan span;

  while (next_record (NULL, walk, &record)) {
    if (!reader (process, record, &span)) {
      g_autofree char *fault = rocm_span_dup_fault (&span);
      rocm_recording_lose (recording, profpipe_input_get_path (process->input),
                           "byte %td: %s; the record is left out", record.data - data, fault);
    }
    if (++count % 4096 != 0)
      continue;
    profpipe_context_set_progress (recording->context, (double) (walk->at - data) / (double) size);
    if (g_cancellable_is_cancelled (recording->cancellable))
      walk->fault = walk->at;
  }
}

static void
check_list (Process *process, RocmWalk *walk)
{
  RocmJson value = { 0 };

  if (!rocm_walk_enter (walk, '[')) {
    rocm_walk_take (walk, &value);
    return;
  }
  while (next_record (process, walk, &value))
    continue;
}

/* A fault in here was met, and is reported, by the walk that found @walk's place. */
static void
read_lists (Process *process, RocmWalk walk, gboolean wants_counters)
{
  RocmJson key;

  if (walk.at == NULL || !rocm_walk_enter (&walk, '{'))
    return;
  while (rocm_walk_next (&walk, &key)) {
    RecordReader reader = find_reader (key, wants_counters);

    if (reader != NULL && rocm_walk_enter (&walk, '['))
      read_list (process, &walk, reader);
    else
      check_list (NULL, &walk);
  }
}

static void
check_lists (Process *process, RocmWalk *walk)
{
  RocmJson key;

  if (!rocm_walk_enter (walk, '{')) {
    check_list (process, walk);
    return;
  }
  while (rocm_walk_next (walk, &key))
    check_list (process, walk);
}

static void
read_member (Process *process, RocmJson key, RocmJson value)
{
  if (rocm_json_is_key (key, "metadata"))
    process->pid = number_at (value, "pid");
  else if (rocm_json_is_key (key, "agents") && process->recording->agents.all->len == 0)
    read_agents (process, value);
  else if (rocm_json_is_key (key, "strings"))
    read_strings (process, value);
  else if (rocm_json_is_key (key, "counters"))
    read_counter_names (process, value);
}

/* Notes where the records are, and reads the rest. */
static void
read_members (Process *process, RocmWalk *walk, RocmWalk *buffers, RocmWalk *callbacks)
{
  RocmJson key, value;

  while (rocm_walk_next (walk, &key)) {
    RocmWalk *place = rocm_json_is_key (key, "buffer_records")     ? buffers
                      : rocm_json_is_key (key, "callback_records") ? callbacks
                                                                   : NULL;

    if (place != NULL) {
      *place = *walk;
      check_lists (process, walk);
    } else if (rocm_json_is_key (key, "kernel_symbols") && rocm_walk_enter (walk, '[')) {
      read_symbols (process, walk);
    } else if (rocm_walk_take (walk, &value)) {
      read_member (process, key, value);
    }
  }
}

static gboolean
resume_members (Process *process, RocmWalk *walk)
{
  static const char *const openings[] = { "\"strings\":{", "\"kernel_symbols\":[",
                                          "\"callback_records\":{", "\"buffer_records\":{", NULL };
  const char *fault = walk->fault;

  if (fault == NULL || !rocm_walk_resume_object (walk, openings))
    return FALSE;
  report_garbage (process, walk, fault);
  return TRUE;
}

/* The records are read last, since a tool that sorts keys puts them before their names. */
static void
read_process (RocmRecording *recording, ProfpipeInput *input, RocmWalk *walk, gint64 scope)
{
  g_autoptr (GHashTable) symbols = rocm_key_table_new (g_free);
  g_autoptr (GHashTable) operations = rocm_key_table_new (NULL);
  g_autoptr (GHashTable) marker_texts = rocm_key_table_new (NULL);
  g_autoptr (GHashTable) counter_names = rocm_key_table_new (NULL);
  Process process = { recording,  input,        scope,         -1, symbols,
                      operations, marker_texts, counter_names, 0 };
  RocmWalk buffers = { 0 }, callbacks = { 0 };
  gboolean counters_only = recording->counters_only;
  gsize n_kernels = recording->n_kernels;

  do
    read_members (&process, walk, &buffers, &callbacks);
  while (buffers.at == NULL && resume_members (&process, walk));

  if (!counters_only)
    read_lists (&process, buffers, FALSE);
  recording->counters_only = counters_only || recording->n_kernels > n_kernels;
  read_lists (&process, callbacks, TRUE);
  recording->counters_only = counters_only;
  if (process.n_nameless > 0)
    profpipe_context_report (recording->context, PROFPIPE_SEVERITY_GAP,
                             profpipe_input_get_path (input),
                             "%" G_GSIZE_FORMAT " records have a number where the file lacks their "
                             "name",
                             process.n_nameless);
}

static void
read_processes (RocmRecording *recording, ProfpipeInput *input, RocmWalk *walk)
{
  RocmJson skipped;

  if (rocm_walk_enter (walk, '{')) {
    read_process (recording, input, walk, 0);
  } else if (!rocm_walk_enter (walk, '[')) {
    rocm_walk_take (walk, &skipped);
  } else {
    for (gint64 scope = 0; rocm_walk_next (walk, NULL); scope++)
      if (rocm_walk_enter (walk, '{'))
        read_process (recording, input, walk, scope);
      else
        rocm_walk_take (walk, &skipped);
  }
}

gboolean
rocm_read_v3_json (RocmRecording *recording, ProfpipeInput *input, GError **error)
{
  const char *path = profpipe_input_get_path (input);
  gsize size;
  const char *data = profpipe_input_get_data (input, &size);
  RocmWalk walk = { .at = data, .end = data + size };
  RocmJson key, skipped;

  if (!rocm_walk_enter (&walk, '{'))
    return rocm_refuse (error, path, "byte %td: the document is not an object", walk.at - data);
  while (rocm_walk_next (&walk, &key))
    if (rocm_json_is_key (key, "rocprofiler-sdk-tool"))
      read_processes (recording, input, &walk);
    else
      rocm_walk_take (&walk, &skipped);

  if (walk.fault == NULL && walk.at[strspn (walk.at, " \t\r\n")] != '\0')
    rocm_recording_lose (recording, path, "byte %td: this is not JSON; what follows is lost",
                         walk.at - data);
  else if (walk.fault == walk.end)
    rocm_recording_lose (recording, path, "byte %td: the file is cut short; what follows is lost",
                         walk.fault - data);
  else if (walk.fault != NULL)
    rocm_recording_lose (recording, path, "byte %td: this is not JSON (%s); what follows is lost",
                         walk.fault - data, walk.cause);
  return TRUE;
}
