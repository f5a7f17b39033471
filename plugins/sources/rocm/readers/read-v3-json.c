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
  guint tables_seen;           /* bit N for tables[N] */
  RocmWalk buffers, callbacks; /* where the lists of records begin */
  gboolean has_read_buffers;
  gboolean is_repeat; /* the text has been walked once, and its faults have been reported */
} Reader;

typedef RocmRecordReader (*FindReader) (RocmJson key);

static void
report_garbage (Reader *reader, const RocmWalk *walk, const char *fault)
{
  gsize size;
  const char *data = profpipe_input_get_data (reader->input, &size);

  if (!reader->is_repeat)
    rocm_recording_lose (reader->process.recording, profpipe_input_get_path (reader->input),
                         "byte %td: this is not JSON (%s); what holds it is left out", fault - data,
                         walk->cause);
}

/* Steps to a list's next whole record. @record holds the last one. */
static gboolean
next_record (Reader *reader, RocmWalk *walk, RocmJson *record)
{
  for (RocmJson model = *record; walk->fault == NULL;) {
    const char *from = walk->at;

    if (rocm_walk_next (walk, NULL) && rocm_walk_take (walk, record))
      return TRUE;

    const char *fault = walk->fault;
    if (fault == NULL || fault == walk->end || !rocm_walk_resume_list (walk, from, model))
      break;
    report_garbage (reader, walk, fault);
  }
  return FALSE;
}

/* Without @read_record, the list is only checked. */
static void
walk_list (Reader *reader, RocmWalk *walk, RocmRecordReader read_record)
{
  RocmRecording *recording = reader->process.recording;
  gsize size, count = 0;
  const char *data = profpipe_input_get_data (reader->input, &size);
  RocmJson record = { 0 };
  RocmSpan span;

  if (!rocm_walk_enter (walk, '[')) {
    rocm_walk_take (walk, &record);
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
    profpipe_context_set_progress (recording->context, (double) (walk->at - data) / (double) size);
    if (g_cancellable_is_cancelled (recording->cancellable))
      walk->fault = walk->end;
  }
}

static void
walk_lists (Reader *reader, RocmWalk *walk, FindReader find_reader)
{
  RocmJson key;

  if (!rocm_walk_enter (walk, '{')) {
    walk_list (reader, walk, NULL);
    return;
  }
  while (rocm_walk_next (walk, &key))
    walk_list (reader, walk, find_reader != NULL ? find_reader (key) : NULL);
}

/* rocprofv3 writes the tables first, and then one walk is enough. A tool that sorts the keys puts
 * the records before their names. */
static void
meet_buffers (Reader *reader, RocmWalk *walk)
{
  reader->buffers = *walk;
  reader->has_read_buffers = reader->tables_seen == (1U << G_N_ELEMENTS (tables)) - 1 &&
                             !reader->process.recording->counters_only;
  walk_lists (reader, walk, reader->has_read_buffers ? rocm_find_buffer_reader : NULL);
}

static void
read_members (Reader *reader, RocmWalk *walk)
{
  RocmJson key, value;

  while (rocm_walk_next (walk, &key)) {
    for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
      reader->tables_seen |= (guint) rocm_json_is_key (key, tables[i]) << i;

    if (rocm_json_is_key (key, "buffer_records")) {
      meet_buffers (reader, walk);
    } else if (rocm_json_is_key (key, "callback_records")) {
      reader->callbacks = *walk;
      walk_lists (reader, walk, NULL);
    } else if (rocm_json_is_key (key, "kernel_symbols") && rocm_walk_enter (walk, '[')) {
      value = (RocmJson){ 0 };
      for (gint64 place = 0; next_record (reader, walk, &value); place++)
        rocm_process_add_symbol (&reader->process, place, value);
    } else if (rocm_walk_take (walk, &value)) {
      rocm_process_learn (&reader->process, key, value);
    }
  }
}

static gboolean
resume_members (Reader *reader, RocmWalk *walk)
{
  static const char *const openings[] = { "\"strings\":{", "\"kernel_symbols\":[",
                                          "\"callback_records\":{", "\"buffer_records\":{", NULL };
  const char *fault = walk->fault;

  if (fault == NULL || !rocm_walk_resume_object (walk, openings))
    return FALSE;
  report_garbage (reader, walk, fault);
  return TRUE;
}

static void
read_process (RocmRecording *recording, ProfpipeInput *input, RocmWalk *walk, gint64 scope)
{
  Reader reader = { .input = input };
  gboolean counters_only = recording->counters_only;
  gsize n_kernels = recording->n_kernels;

  rocm_process_init (&reader.process, recording, scope);
  do
    read_members (&reader, walk);
  while (reader.buffers.at == NULL && resume_members (&reader, walk));

  reader.is_repeat = TRUE;
  if (reader.buffers.at != NULL && !reader.has_read_buffers && !counters_only)
    walk_lists (&reader, &reader.buffers, rocm_find_buffer_reader);
  recording->counters_only = counters_only || recording->n_kernels > n_kernels;
  if (reader.callbacks.at != NULL)
    walk_lists (&reader, &reader.callbacks, rocm_find_callback_reader);
  recording->counters_only = counters_only;

  if (reader.process.n_nameless > 0)
    profpipe_context_report (recording->context, PROFPIPE_SEVERITY_GAP,
                             profpipe_input_get_path (input),
                             "%" G_GSIZE_FORMAT " records have a number where the file lacks their "
                             "name",
                             reader.process.n_nameless);
  rocm_process_clear (&reader.process);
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

  if (g_cancellable_set_error_if_cancelled (recording->cancellable, error))
    return FALSE;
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
