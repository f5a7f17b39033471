/* SPDX-License-Identifier: Apache-2.0 */
/* Walks rocprofv3's JSON, record by record and past any faults. */
#include "aql/status.h"
#include "readers.h"
#include "v3-process.h"

/* The members of a process that must be known before its records can be read. */
static const char *const tables[] = { "metadata", "agents", "strings", "kernel_symbols" };

typedef struct {
  RocmProcess process;
  ProfpipeInput *input;
  guint tables_seen;                     /* bit N for tables[N] */
  ProfpipeJsonWalk *buffers, *callbacks; /* where the lists of records begin */
  gboolean has_read_buffers;
  gboolean is_repeat; /* the text has been walked once, and its faults have been reported */
} Reader;

typedef RocmRecordReader (*FindReader) (RocmJson key);

static void
report_garbage (Reader *reader, ProfpipeJsonWalk *walk)
{
  gsize offset = 0;
  const char *cause = profpipe_json_walk_take_loss (walk, &offset);

  if (cause != NULL && !reader->is_repeat)
    rocm_recording_lose (reader->process.recording, profpipe_input_get_path (reader->input),
                         "byte %" G_GSIZE_FORMAT
                         ": this is not JSON (%s); what holds it is left out",
                         offset, cause);
}

static gboolean
next_record (Reader *reader, ProfpipeJsonWalk *walk, RocmJson *record)
{
  record->data = profpipe_json_walk_next_record (walk, &record->length);
  report_garbage (reader, walk);
  return record->data != NULL;
}

static void
keep_place (ProfpipeJsonWalk **place, ProfpipeJsonWalk *walk)
{
  g_clear_pointer (place, profpipe_json_walk_free);
  *place = profpipe_json_walk_copy (walk);
}

/* Without @read_record, the list is only checked. */
static void
walk_list (Reader *reader, ProfpipeJsonWalk *walk, RocmRecordReader read_record)
{
  RocmRecording *recording = reader->process.recording;
  gsize size, count = 0;
  const char *data = profpipe_input_get_data (reader->input, &size);
  RocmJson record = { 0 };
  RocmSpan span;

  if (!profpipe_json_walk_enter (walk, '[')) {
    profpipe_json_walk_take (walk, NULL);
    return;
  }
  while (next_record (reader, walk, &record)) {
    if (read_record != NULL && !read_record (&reader->process, record, &span)) {
      g_autofree char *fault = rocm_span_dup_fault (&span);
      rocm_recording_lose (recording, profpipe_input_get_path (reader->input),
                           "byte %td: %s; the record is left out", record.data - data, fault);
    }
    if (read_record == NULL || ++count % 4096 != 0)
      continue;
    profpipe_context_set_progress (recording->context,
                                   (double) profpipe_json_walk_get_offset (walk) / (double) size);
    if (g_cancellable_is_cancelled (recording->cancellable))
      profpipe_json_walk_stop (walk);
  }
}

static void
walk_lists (Reader *reader, ProfpipeJsonWalk *walk, FindReader find_reader)
{
  RocmJson key;

  if (!profpipe_json_walk_enter (walk, '{')) {
    walk_list (reader, walk, NULL);
    return;
  }
  while (profpipe_json_walk_next (walk, &key.data, &key.length))
    walk_list (reader, walk, find_reader != NULL ? find_reader (key) : NULL);
}

/* rocprofv3 writes the tables first, and then one walk is enough. A tool that sorts the keys puts
 * the records before their names. */
static void
meet_buffers (Reader *reader, ProfpipeJsonWalk *walk)
{
  keep_place (&reader->buffers, walk);
  reader->has_read_buffers = reader->tables_seen == (1U << G_N_ELEMENTS (tables)) - 1 &&
                             !reader->process.recording->counters_only;
  walk_lists (reader, walk, reader->has_read_buffers ? rocm_find_buffer_reader : NULL);
}

static void
read_members (Reader *reader, ProfpipeJsonWalk *walk)
{
  RocmJson key, value;

  while (profpipe_json_walk_next (walk, &key.data, &key.length)) {
    for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
      reader->tables_seen |= (guint) rocm_json_is_key (key, tables[i]) << i;

    if (rocm_json_is_key (key, "buffer_records")) {
      meet_buffers (reader, walk);
    } else if (rocm_json_is_key (key, "callback_records")) {
      keep_place (&reader->callbacks, walk);
      walk_lists (reader, walk, NULL);
    } else if (rocm_json_is_key (key, "kernel_symbols") && profpipe_json_walk_enter (walk, '[')) {
      for (gint64 place = 0; next_record (reader, walk, &value); place++)
        rocm_process_add_symbol (&reader->process, place, value);
    } else if ((value.data = profpipe_json_walk_take (walk, &value.length)) != NULL) {
      rocm_process_learn (&reader->process, key, value);
    }
  }
}

static gboolean
resume_members (Reader *reader, ProfpipeJsonWalk *walk)
{
  static const char *const openings[] = { "\"strings\":{", "\"kernel_symbols\":[",
                                          "\"callback_records\":{", "\"buffer_records\":{", NULL };

  if (!profpipe_json_walk_resume (walk, openings))
    return FALSE;
  report_garbage (reader, walk);
  return TRUE;
}

static void
read_process (RocmRecording *recording, ProfpipeInput *input, ProfpipeJsonWalk *walk, gint64 scope)
{
  Reader reader = { .input = input };
  gboolean counters_only = recording->counters_only;
  gsize n_kernels = recording->n_kernels;

  rocm_process_init (&reader.process, recording, scope);
  do
    read_members (&reader, walk);
  while (reader.buffers == NULL && resume_members (&reader, walk));

  reader.is_repeat = TRUE;
  if (reader.buffers != NULL && !reader.has_read_buffers && !counters_only)
    walk_lists (&reader, reader.buffers, rocm_find_buffer_reader);
  recording->counters_only = counters_only || recording->n_kernels > n_kernels;
  if (reader.callbacks != NULL)
    walk_lists (&reader, reader.callbacks, rocm_find_callback_reader);
  recording->counters_only = counters_only;

  if (reader.process.n_nameless > 0)
    profpipe_context_report (recording->context, PROFPIPE_SEVERITY_GAP,
                             profpipe_input_get_path (input),
                             "%" G_GSIZE_FORMAT " records have a number where the file lacks their "
                             "name",
                             reader.process.n_nameless);
  g_clear_pointer (&reader.buffers, profpipe_json_walk_free);
  g_clear_pointer (&reader.callbacks, profpipe_json_walk_free);
  rocm_process_clear (&reader.process);
}

static void
read_processes (RocmRecording *recording, ProfpipeInput *input, ProfpipeJsonWalk *walk)
{
  if (profpipe_json_walk_enter (walk, '{')) {
    read_process (recording, input, walk, 0);
  } else if (!profpipe_json_walk_enter (walk, '[')) {
    profpipe_json_walk_take (walk, NULL);
  } else {
    for (gint64 scope = 0; profpipe_json_walk_next (walk, NULL, NULL); scope++)
      if (profpipe_json_walk_enter (walk, '{'))
        read_process (recording, input, walk, scope);
      else
        profpipe_json_walk_take (walk, NULL);
  }
}

gboolean
rocm_read_v3_json (RocmRecording *recording, ProfpipeInput *input, GError **error)
{
  static const char *const marks[] = { "\"start_timestamp\"", NULL };
  const char *path = profpipe_input_get_path (input);
  g_autoptr (ProfpipeJsonWalk) walk = profpipe_json_walk_new (input);
  gsize size = 0, offset = 0;
  RocmJson key;

  if (!rocm_recording_check_room_by_marks (recording, input, marks, error))
    return FALSE;
  if (!profpipe_json_walk_enter (walk, '{'))
    return rocm_refuse (error, path, "byte %" G_GSIZE_FORMAT ": the document is not an object",
                        profpipe_json_walk_get_offset (walk));
  while (profpipe_json_walk_next (walk, &key.data, &key.length))
    if (rocm_json_is_key (key, "rocprofiler-sdk-tool"))
      read_processes (recording, input, walk);
    else
      profpipe_json_walk_take (walk, NULL);

  if (g_cancellable_set_error_if_cancelled (recording->cancellable, error))
    return FALSE;

  const char *cause = profpipe_json_walk_finish (walk, &offset);
  profpipe_input_get_data (input, &size);
  if (cause != NULL && offset == size)
    rocm_recording_lose (recording, path,
                         "byte %" G_GSIZE_FORMAT ": the file is cut short; what follows is lost",
                         offset);
  else if (cause != NULL)
    rocm_recording_lose (recording, path,
                         "byte %" G_GSIZE_FORMAT ": this is not JSON (%s); what follows is lost",
                         offset, cause);
  return TRUE;
}
