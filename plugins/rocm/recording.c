/* SPDX-License-Identifier: Apache-2.0 */
/* Puts records on the timeline, with their vendor-neutral roles. */
#include "recording.h"

#include "lanes.h"
#include "packet.h"

/* Above any Linux process id, so that no viewer takes a GPU for a process. */
#define FIRST_DEVICE_PROCESS 10000000

enum {
  ROLE_UNKNOWN = 0xff
};

typedef enum {
  TRACK_QUEUE,
  TRACK_COPIES,
  TRACK_THREAD,
  TRACK_NAMED, /* on the host, for records that name no thread */
} TrackKind;

/* A queue or a thread, and the tracks that show it. */
typedef struct {
  GArray *tracks;   /* one for each lane */
  RocmLanes *lanes; /* NULL for a thread, whose calls nest */
} Strand;

static void
strand_free (Strand *strand)
{
  g_array_unref (strand->tracks);
  g_clear_pointer (&strand->lanes, rocm_lanes_free);
  g_free (strand);
}

RocmRecording *
rocm_recording_new (ProfpipeContext *context, GCancellable *cancellable)
{
  RocmRecording *self = g_new0 (RocmRecording, 1);

  self->context = context;
  self->cancellable = cancellable;
  self->segment = profpipe_segment_new ("rocm");
  rocm_agents_init (&self->agents);
  self->counters = rocm_counters_new ();
  self->launches = rocm_launches_new ();
  self->packets = g_array_new (FALSE, FALSE, sizeof (RocmPacket));
  self->kernel_names = rocm_key_table_new (NULL);
  self->errors = profpipe_table_new (
      "hsa_errors", (const char *[]){ "line", "status", "code", "function", "detail", NULL });
  self->strands = rocm_key_table_new ((GDestroyNotify) strand_free);
  self->kernel_roles = g_byte_array_new ();
  self->call_roles = g_byte_array_new ();
  self->arguments = g_string_new (NULL);
  return self;
}

void
rocm_recording_free (RocmRecording *self)
{
  g_object_unref (self->segment);
  rocm_agents_clear (&self->agents);
  rocm_counters_free (self->counters);
  rocm_launches_free (self->launches);
  g_array_unref (self->packets);
  g_hash_table_unref (self->kernel_names);
  g_object_unref (self->errors);
  g_hash_table_unref (self->strands);
  g_byte_array_unref (self->kernel_roles);
  g_byte_array_unref (self->call_roles);
  g_string_free (self->arguments, TRUE);
  g_free (self->first_loss);
  g_free (self->first_loss_path);
  g_free (self);
}

void
rocm_recording_lose (RocmRecording *self, const char *path, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  profpipe_context_report_literal (self->context, PROFPIPE_SEVERITY_DAMAGE, path, text);
  if (self->first_loss == NULL) {
    self->first_loss = g_steal_pointer (&text);
    self->first_loss_path = g_strdup (path);
  }
}

static const char *
text_of (RocmRecording *self, guint32 id)
{
  return profpipe_segment_get_string (self->segment, id);
}

static guint32
add_process (RocmRecording *self, gint64 owner, gboolean is_device)
{
  g_autofree char *id =
      g_strdup_printf ("%" G_GINT64_FORMAT, is_device ? FIRST_DEVICE_PROCESS + owner : owner);
  g_autofree char *name =
      is_device ? g_strdup_printf ("GPU agent %" G_GINT64_FORMAT, owner) : g_strdup ("Host");

  return profpipe_segment_add_process (self->segment, id, name);
}

static guint32
add_track (RocmRecording *self, TrackKind kind, gint64 owner, gint64 which, guint lane)
{
  gboolean on_device = kind == TRACK_QUEUE || kind == TRACK_COPIES;
  /* A queue's id may be an address, which viewers cannot take for a thread id. */
  gint64 number = kind == TRACK_THREAD
                      ? which
                      : FIRST_DEVICE_PROCESS + profpipe_segment_get_n_tracks (self->segment);
  g_autofree char *id = g_strdup_printf ("%" G_GINT64_FORMAT, number);
  g_autoptr (GString) name = g_string_new (NULL);

  if (kind == TRACK_COPIES || kind == TRACK_NAMED)
    g_string_append (name, text_of (self, (guint32) which));
  else
    g_string_printf (name, "%s %" G_GINT64_FORMAT, on_device ? "Queue" : "Thread", which);
  if (lane > 0)
    g_string_append_printf (name, " (overlap %u)", lane);

  guint32 track = profpipe_segment_add_track (self->segment, add_process (self, owner, on_device),
                                              id, name->str);
  if (on_device)
    profpipe_segment_set_track_device (self->segment, track, (int) owner);
  return track;
}

/* @owner is a device or a process; @which is a queue, a thread or a name. */
static guint32
find_track (RocmRecording *self, TrackKind kind, gint64 owner, gint64 which, const RocmSpan *span)
{
  RocmKey key = { { kind, owner, which } };
  Strand *strand = g_hash_table_lookup (self->strands, &key);

  if (strand == NULL) {
    strand = g_new (Strand, 1);
    strand->tracks = g_array_new (FALSE, FALSE, sizeof (guint32));
    strand->lanes = kind != TRACK_THREAD ? rocm_lanes_new () : NULL;
    rocm_key_table_insert (self->strands, &key, strand);
  }

  guint lane = strand->lanes != NULL ? rocm_lanes_place (strand->lanes, span->start, span->end) : 0;
  if (lane == strand->tracks->len) {
    guint32 track = add_track (self, kind, owner, which, lane);
    g_array_append_val (strand->tracks, track);
  }
  return g_array_index (strand->tracks, guint32, lane);
}

static gint64
process_of (RocmRecording *self, const RocmSpan *span)
{
  if (span->process >= 0)
    self->host_process = span->process;
  return self->host_process;
}

static ProfpipeRole
classify_kernel (const char *name)
{
  /* Only the function counts: a compute kernel may well take an nccl type as an argument. */
  const char *unnamed = strstr (name, "(anonymous namespace)::");
  const char *from = unnamed != NULL && unnamed - name <= 5 ? unnamed + 1 : name;
  g_autofree char *function = g_ascii_strdown (from, (gssize) strcspn (from, "(<"));

  return strstr (function, "nccl") != NULL || strstr (function, "rccl") != NULL ||
                 strstr (function, "msccl") != NULL ||
                 strstr (function, "cross_device_reduce") != NULL
             ? PROFPIPE_ROLE_COMMUNICATION
             : PROFPIPE_ROLE_COMPUTE;
}

static ProfpipeRole
classify_call (const char *name)
{
  /* A copy that is not asynchronous waits for all the work before it. */
  gboolean is_blocking_copy =
      g_str_has_prefix (name, "hipMemcpy") && strstr (name, "Async") == NULL;

  return is_blocking_copy || strstr (name, "Synchronize") != NULL ||
                 strstr (name, "_signal_wait") != NULL
             ? PROFPIPE_ROLE_WAIT
             : PROFPIPE_ROLE_RUNTIME;
}

static ProfpipeRole
role_of (RocmRecording *self, GByteArray *known, guint32 name,
         ProfpipeRole (*classify) (const char *))
{
  static const guint8 unknown = ROLE_UNKNOWN;

  while (known->len <= name)
    g_byte_array_append (known, &unknown, 1);
  if (known->data[name] == ROLE_UNKNOWN)
    known->data[name] = classify (text_of (self, name));
  return known->data[name];
}

static void
put_key (GString *out, const char *key)
{
  g_string_append (out, out->len == 0 ? "{\"" : ",\"");
  g_string_append (out, key);
  g_string_append (out, "\":");
}

static void
put_number (GString *out, const char *key, gint64 value)
{
  if (value < 0)
    return;
  put_key (out, key);
  profpipe_append_integer (out, value);
}

static void
put_text (GString *out, const char *key, const char *text)
{
  if (text == NULL || *text == '\0')
    return;
  put_key (out, key);
  profpipe_append_json_string (out, text, -1);
}

static void
put_size (GString *out, const char *key, const gint64 size[3])
{
  if (size[0] < 0 || size[1] < 0 || size[2] < 0) {
    put_number (out, key, size[0]);
    return;
  }
  put_key (out, key);
  for (int i = 0; i < 3; i++) {
    g_string_append_c (out, i == 0 ? '[' : ',');
    profpipe_append_integer (out, size[i]);
  }
  g_string_append_c (out, ']');
}

static gboolean
is_possible (const RocmSpan *span)
{
  return span->start >= 0 && span->end >= span->start && span->end <= PROFPIPE_TIME_LIMIT;
}

gint64
rocm_hash_id (const char *text, gsize length)
{
  guint64 hash = 0xcbf29ce484222325U;

  /* Rounded by a spreadsheet, different ids would look equal. */
  if (length == 0 || *text == '-' || memchr (text, '+', length) != NULL)
    return -1;
  for (gsize i = 0; i < length; i++)
    hash = (hash ^ (guint8) text[i]) * 0x100000001b3U;
  return (gint64) (hash >> 2 | 1ULL << 62);
}

char *
rocm_span_dup_fault (const RocmSpan *span)
{
  if (span->start < 0 || span->end < 0)
    return g_strdup ("a time is missing or out of range");
  return g_strdup_printf ("the times %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT " are impossible",
                          span->start, span->end);
}

/* Takes the arguments that have been put together. They leave out what is unique to one event, so
 * that the repeats of a kernel share one text. */
static guint32
add_event (RocmRecording *self, ProfpipeRole role, guint32 track, guint32 name, guint32 category,
           const RocmSpan *span)
{
  gboolean is_mark = role == PROFPIPE_ROLE_ANNOTATION && span->end == span->start;
  guint32 row = profpipe_segment_add_event (
      self->segment, is_mark ? PROFPIPE_KIND_INSTANT : PROFPIPE_KIND_SLICE, role, track, name,
      span->start, span->end - span->start);

  profpipe_segment_set_category (self->segment, row, category);
  if (span->correlation > 0)
    profpipe_segment_set_field (self->segment, row, PROFPIPE_FIELD_CORRELATION, span->correlation);
  if (self->arguments->len > 0) {
    g_string_append_c (self->arguments, '}');
    profpipe_segment_set_arguments (self->segment, row, self->arguments->str,
                                    (gssize) self->arguments->len);
    g_string_truncate (self->arguments, 0);
  }
  return row;
}

gboolean
rocm_recording_add_kernel (RocmRecording *self, const RocmKernel *kernel)
{
  if (!is_possible (&kernel->span))
    return FALSE;

  put_size (self->arguments, "grid", kernel->grid);
  put_size (self->arguments, "workgroup", kernel->workgroup);
  put_number (self->arguments, "stream", kernel->stream);
  put_number (self->arguments, "lds", kernel->lds);
  put_number (self->arguments, "scratch", kernel->scratch);
  put_number (self->arguments, "vgprs", kernel->vgprs);
  put_number (self->arguments, "accum_vgprs", kernel->accum_vgprs);
  put_number (self->arguments, "sgprs", kernel->sgprs);

  guint32 row = add_event (self, role_of (self, self->kernel_roles, kernel->name, classify_kernel),
                           find_track (self, TRACK_QUEUE, MAX (kernel->device, 0),
                                       MAX (kernel->queue, 0), &kernel->span),
                           kernel->name, rocm_recording_intern (self, "kernel"), &kernel->span);
  rocm_launches_add_work (self->launches, row, &kernel->span, FALSE);
  self->n_kernels++;
  return TRUE;
}

gboolean
rocm_recording_add_copy (RocmRecording *self, const RocmCopy *copy)
{
  if (!is_possible (&copy->span))
    return FALSE;

  const char *direction = text_of (self, copy->name);
  gboolean from_host =
      strstr (direction, "HOST_TO") != NULL || strstr (direction, "HostTo") != NULL;
  gboolean on_host = strstr (direction, "HOST_TO_HOST") || strstr (direction, "HostToHost");
  int device = from_host || copy->source < 0 ? copy->destination : copy->source;

  put_number (self->arguments, "source_agent", copy->source);
  put_number (self->arguments, "destination_agent", copy->destination);
  put_number (self->arguments, "stream", copy->stream);
  put_number (self->arguments, "bytes", copy->bytes);

  guint32 track =
      on_host
          ? find_track (self, TRACK_NAMED, process_of (self, &copy->span), copy->name, &copy->span)
          : find_track (self, TRACK_COPIES, MAX (device, 0), copy->name, &copy->span);
  guint32 row = add_event (self, on_host ? PROFPIPE_ROLE_OTHER : PROFPIPE_ROLE_COPY, track,
                           copy->name, rocm_recording_intern (self, "memory_copy"), &copy->span);
  if (copy->bytes >= 0)
    profpipe_segment_set_field (self->segment, row, PROFPIPE_FIELD_BYTES, copy->bytes);
  rocm_launches_add_work (self->launches, row, &copy->span, copy->bytes < 0);
  return TRUE;
}

static void
add_marker (RocmRecording *self, const RocmCall *call)
{
  gboolean is_step = self->step_pattern != NULL && call->span.end > call->span.start &&
                     g_regex_match (self->step_pattern, text_of (self, call->name), 0, NULL);
  gint64 process = process_of (self, &call->span);
  /* A range that any thread may end has thread 0. */
  guint32 track = call->span.thread > 0
                      ? find_track (self, TRACK_THREAD, process, call->span.thread, &call->span)
                      : find_track (self, TRACK_NAMED, process, call->domain, &call->span);

  add_event (self, is_step ? PROFPIPE_ROLE_STEP : PROFPIPE_ROLE_ANNOTATION, track, call->name,
             call->domain, &call->span);
}

/* rocprof v1 has the size of a copy only among the arguments of its call. */
static gint64
bytes_in (const char *arguments)
{
  const char *size = arguments != NULL ? strstr (arguments, "sizeBytes(") : NULL;

  return size != NULL ? g_ascii_strtoll (size + strlen ("sizeBytes("), NULL, 10) : -1;
}

gboolean
rocm_recording_add_call (RocmRecording *self, const RocmCall *call)
{
  if (!is_possible (&call->span))
    return FALSE;

  const char *domain = text_of (self, call->domain);
  if (strstr (domain, "MARKER") != NULL || strstr (domain, "ROCTX") != NULL) {
    add_marker (self, call);
    return TRUE;
  }

  put_text (self->arguments, "arguments", call->arguments);
  put_text (self->arguments, "result", call->result);

  gboolean is_hip = g_str_has_prefix (text_of (self, call->name), "hip");
  guint32 track = find_track (self, TRACK_THREAD, process_of (self, &call->span),
                              MAX (call->span.thread, 0), &call->span);
  guint32 row = add_event (self, role_of (self, self->call_roles, call->name, classify_call), track,
                           call->name, call->domain, &call->span);
  rocm_launches_add_call (self->launches, row, &call->span, is_hip, bytes_in (call->arguments));
  return TRUE;
}

gboolean
rocm_recording_add_memory (RocmRecording *self, const RocmMemory *memory)
{
  if (!is_possible (&memory->span))
    return FALSE;

  put_number (self->arguments, "agent", memory->agent);
  put_number (self->arguments, "bytes", memory->bytes);
  put_text (self->arguments, "address", memory->address);
  add_event (
      self, PROFPIPE_ROLE_OTHER,
      find_track (self, TRACK_NAMED, process_of (self, &memory->span), memory->kind, &memory->span),
      memory->name, memory->kind, &memory->span);
  return TRUE;
}
