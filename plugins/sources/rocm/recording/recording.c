/* SPDX-License-Identifier: Apache-2.0 */
/* Puts records on the timeline, with their vendor-neutral roles. */
#include "recording.h"

#include "aql/packet.h"

#define HOUR ((gint64) 3600 * 1000 * 1000 * 1000)

enum {
  ROLE_UNKNOWN = 0xff,
  SAMPLE_SIZE = 256,
};

RocmRecording *
rocm_recording_new (ProfpipeContext *context, const KernelClasses *classes,
                    GCancellable *cancellable)
{
  RocmRecording *self = g_new0 (RocmRecording, 1);

  self->context = context;
  self->classes = classes;
  rocm_footprint_init (&self->footprint);
  self->cancellable = cancellable;
  self->segment = profpipe_segment_new ("rocm");
  rocm_agents_init (&self->agents);
  self->counters = rocm_counters_new ();
  self->launches = rocm_launches_new (self->segment);
  self->kernel_names = rocm_key_list_make ();
  self->errors = profpipe_table_new (
      "hsa_errors", (const char *[]){ "line", "status", "code", "function", "detail", NULL });
  self->tracks = rocm_tracks_new (self->segment);
  self->kernel_roles = g_byte_array_new ();
  self->call_roles = g_byte_array_new ();
  self->arguments = rocm_arguments_new ();
  return self;
}

void
rocm_recording_free (RocmRecording *self)
{
  g_object_unref (self->segment);
  rocm_agents_clear (&self->agents);
  rocm_counters_free (self->counters);
  rocm_launches_free (self->launches);
  profpipe_storage_free (self->packets);
  keyed_list_clear (&self->kernel_names);
  g_object_unref (self->errors);
  rocm_tracks_free (self->tracks);
  g_byte_array_unref (self->kernel_roles);
  g_byte_array_unref (self->call_roles);
  rocm_arguments_free (self->arguments);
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

static gint64
process_of (RocmRecording *self, const RocmSpan *span)
{
  if (span->process >= 0)
    self->host_process = span->process;
  return self->host_process;
}

static ProfpipeRole
role_of (RocmRecording *self, GByteArray *known, guint32 name)
{
  static const guint8 unknown = ROLE_UNKNOWN;

  while (known->len <= name)
    g_byte_array_append (known, &unknown, 1);
  if (known->data[name] == ROLE_UNKNOWN)
    known->data[name] = known == self->kernel_roles
                            ? kernel_classes_find_role (self->classes, text_of (self, name))
                            : runtime_call_find_role (text_of (self, name));
  return known->data[name];
}

static gboolean
is_possible (const RocmSpan *span)
{
  return span->start >= 0 && span->end >= span->start && span->end <= PROFPIPE_TIME_LIMIT;
}

/* A start that was never recorded is 0, and would make the work as old as the machine's clock. */
static gboolean
is_possible_on_device (const RocmSpan *span)
{
  return is_possible (span) && (span->start > 0 || span->end < HOUR);
}

char *
rocm_span_dup_fault (const RocmSpan *span)
{
  if (span->start < 0 || span->end < 0)
    return g_strdup ("a time is missing or out of range");
  return g_strdup_printf ("the times %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT " are impossible",
                          span->start, span->end);
}

/* Takes the arguments that have been put together. */
static guint32
add_event (RocmRecording *self, ProfpipeRole role, guint32 track, guint32 name, guint32 category,
           const RocmSpan *span)
{
  gboolean is_mark = role == PROFPIPE_ROLE_ANNOTATION && span->end == span->start;
  guint32 row = profpipe_segment_add_event (
      self->segment, is_mark ? PROFPIPE_KIND_INSTANT : PROFPIPE_KIND_SLICE, role, track, name,
      span->start, span->end - span->start);

  rocm_footprint_add (&self->footprint, span);
  if (self->is_sample && row == SAMPLE_SIZE)
    g_cancellable_cancel (self->cancellable);
  profpipe_segment_set_category (self->segment, row, category);
  if (span->correlation > 0)
    profpipe_segment_set_field (self->segment, row, PROFPIPE_FIELD_CORRELATION, span->correlation);
  rocm_arguments_finish (self->arguments, self->segment, row);
  return row;
}

gboolean
rocm_recording_add_kernel (RocmRecording *self, const RocmKernel *kernel)
{
  if (!is_possible_on_device (&kernel->span))
    return FALSE;

  if (self->kernel_category == 0)
    self->kernel_category = rocm_recording_intern (self, "kernel");

  guint32 row =
      add_event (self, role_of (self, self->kernel_roles, kernel->name),
                 rocm_tracks_find (self->tracks, ROCM_TRACK_QUEUE, MAX (kernel->device, 0),
                                   MAX (kernel->queue, 0), &kernel->span),
                 kernel->name, self->kernel_category, &kernel->span);
  rocm_arguments_set_kernel (self->arguments, self->segment, row, kernel);
  rocm_launches_add_work (self->launches, row, &kernel->span, FALSE);
  self->n_kernels++;
  return TRUE;
}

gboolean
rocm_recording_add_copy (RocmRecording *self, const RocmCopy *copy)
{
  if (!is_possible_on_device (&copy->span))
    return FALSE;

  const char *direction = text_of (self, copy->name);
  gboolean from_host =
      strstr (direction, "HOST_TO") != NULL || strstr (direction, "HostTo") != NULL;
  gboolean on_host = strstr (direction, "HOST_TO_HOST") || strstr (direction, "HostToHost");
  int device = from_host || copy->source < 0 ? copy->destination : copy->source;

  rocm_arguments_put_number (self->arguments, "source_agent", copy->source);
  rocm_arguments_put_number (self->arguments, "destination_agent", copy->destination);
  rocm_arguments_put_number (self->arguments, "stream", copy->stream);
  rocm_arguments_put_number (self->arguments, "bytes", copy->bytes);

  guint32 track = on_host
                      ? rocm_tracks_find (self->tracks, ROCM_TRACK_NAMED,
                                          process_of (self, &copy->span), copy->name, &copy->span)
                      : rocm_tracks_find (self->tracks, ROCM_TRACK_COPIES, MAX (device, 0),
                                          copy->name, &copy->span);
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
  guint32 track = call->span.thread > 0 ? rocm_tracks_find (self->tracks, ROCM_TRACK_THREAD,
                                                            process, call->span.thread, &call->span)
                                        : rocm_tracks_find (self->tracks, ROCM_TRACK_NAMED, process,
                                                            call->domain, &call->span);

  add_event (self, is_step ? PROFPIPE_ROLE_STEP : PROFPIPE_ROLE_ANNOTATION, track, call->name,
             call->domain, &call->span);
}

/* rocprof v1 has the size of a copy only among the arguments of its call. */
static gint64
bytes_in (const char *arguments)
{
  const char *size =
      arguments != NULL && *arguments != '\0' ? strstr (arguments, "sizeBytes(") : NULL;

  return size != NULL ? g_ascii_strtoll (size + strlen ("sizeBytes("), NULL, 10) : -1;
}

static gboolean
is_marker_domain (RocmRecording *self, guint32 domain)
{
  if (domain == self->api_domain)
    return FALSE;
  if (strstr (text_of (self, domain), "MARKER") != NULL ||
      strstr (text_of (self, domain), "ROCTX") != NULL)
    return TRUE;
  self->api_domain = domain;
  return FALSE;
}

gboolean
rocm_recording_add_call (RocmRecording *self, const RocmCall *call)
{
  if (!is_possible (&call->span))
    return FALSE;

  if (is_marker_domain (self, call->domain)) {
    add_marker (self, call);
    return TRUE;
  }

  rocm_arguments_put_text (self->arguments, "arguments", call->arguments);
  rocm_arguments_put_text (self->arguments, "result", call->result);

  gboolean is_hip = g_str_has_prefix (text_of (self, call->name), "hip");
  guint32 track = rocm_tracks_find (self->tracks, ROCM_TRACK_THREAD, process_of (self, &call->span),
                                    MAX (call->span.thread, 0), &call->span);
  guint32 row = add_event (self, role_of (self, self->call_roles, call->name), track, call->name,
                           call->domain, &call->span);
  rocm_launches_add_call (self->launches, row, &call->span, is_hip, bytes_in (call->arguments));
  return TRUE;
}

gboolean
rocm_recording_add_memory (RocmRecording *self, const RocmMemory *memory)
{
  if (!is_possible (&memory->span))
    return FALSE;

  rocm_arguments_put_number (self->arguments, "agent", memory->agent);
  rocm_arguments_put_number (self->arguments, "bytes", memory->bytes);
  rocm_arguments_put_text (self->arguments, "address", memory->address);
  add_event (self, PROFPIPE_ROLE_OTHER,
             rocm_tracks_find (self->tracks, ROCM_TRACK_NAMED, process_of (self, &memory->span),
                               memory->kind, &memory->span),
             memory->name, memory->kind, &memory->span);
  return TRUE;
}

gboolean
rocm_recording_check_room_by_marks (RocmRecording *self, ProfpipeInput *input,
                                    const char *const *marks, GError **error)
{
  const char *path = profpipe_input_get_path (input);
  gsize size = 0, count = 0;
  const char *data = profpipe_input_get_data (input, &size);

  if (self->counters_only || self->is_sample ||
      rocm_recording_has_ample_room (self, size / (2 * strlen (*marks))))
    return TRUE;
  for (; *marks != NULL; marks++)
    for (const char *at = data;
         (at = memmem (at, (gsize) (data + size - at), *marks, strlen (*marks))) != NULL; at++)
      count++;
  return rocm_recording_check_room (self, path, count, error);
}
