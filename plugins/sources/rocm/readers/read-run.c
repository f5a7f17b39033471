/* SPDX-License-Identifier: Apache-2.0 */
/* Chooses which files of a run to read, and how, so that no record is counted twice. */
#include "aql/status.h"
#include "capture/names.h"
#include "readers.h"

static const struct {
  RocmRowsReader read_rows;
  gboolean (*read) (RocmRecording *recording, ProfpipeInput *input, GError **error);
  gboolean is_binary;
} readers[] = {
  [ROCM_FORMAT_ROCPD] = { .read = rocm_read_rocpd, .is_binary = TRUE },
  [ROCM_FORMAT_V3_JSON] = { .read = rocm_read_v3_json },
  [ROCM_FORMAT_V1_DATABASE] = { .read = rocm_read_v1_database, .is_binary = TRUE },
  [ROCM_FORMAT_V1_JSON] = { .read = rocm_read_v1_json },
  [ROCM_FORMAT_KERNELS] = { .read_rows = rocm_read_kernel_rows },
  [ROCM_FORMAT_RESULTS] = { .read_rows = rocm_read_result_rows },
  [ROCM_FORMAT_COUNTERS] = { .read_rows = rocm_read_kernel_rows },
  [ROCM_FORMAT_RESULTS_TEXT] = { .read = rocm_read_results_text },
  [ROCM_FORMAT_CALLS] = { .read_rows = rocm_read_call_rows },
  [ROCM_FORMAT_COPIES] = { .read_rows = rocm_read_copy_rows },
  [ROCM_FORMAT_MEMORY] = { .read_rows = rocm_read_memory_rows },
  [ROCM_FORMAT_LOG] = { .read = rocm_read_log },
  [ROCM_FORMAT_RING] = { .read = rocm_read_ring, .is_binary = TRUE },
  [ROCM_FORMAT_LOG_WITHOUT_PACKETS] = { .read = rocm_read_log },
  [ROCM_FORMAT_AGENTS] = { .read_rows = rocm_read_agent_rows },
  [ROCM_FORMAT_SYSTEM] = { .read_rows = rocm_read_system_rows },
  [ROCM_FORMAT_ROCMINFO] = { .read = rocm_read_rocminfo },
};

typedef struct {
  const char *path;
  GError *error;
} Failure;

typedef struct {
  RocmRecording *recording;
  GArray *failures;
  gboolean has_read_records; /* some file of records was readable, if perhaps empty */
} Reader;

static void
failure_clear (Failure *failure)
{
  g_clear_error (&failure->error);
}

static gboolean
read_file (RocmRecording *recording, const RocmFile *file, GError **error)
{
  g_autoptr (ProfpipeInput) input = profpipe_context_open_input (
      recording->context, file->path,
      readers[file->format].is_binary ? PROFPIPE_INPUT_BINARY : PROFPIPE_INPUT_TEXT, error);

  if (input == NULL)
    return FALSE;
  profpipe_context_report (recording->context, PROFPIPE_SEVERITY_LOG, file->path, "reading it");
  if (readers[file->format].read != NULL)
    return readers[file->format].read (recording, input, error);

  g_autoptr (ProfpipeTable) table = profpipe_table_new ("rows", NULL);
  return profpipe_table_load_csv (table, input, file->known_column, error) &&
         rocm_read_table (recording, file->path, table, readers[file->format].read_rows, error);
}

/* Returns whether the file gave events or counters. */
static gboolean
try_file (Reader *reader, const RocmFile *file)
{
  RocmRecording *recording = reader->recording;
  guint32 n_events = profpipe_segment_get_n_events (recording->segment);
  guint n_passes = recording->counters->n_passes;
  Failure failure = { file->path, NULL };

  if (read_file (recording, file, &failure.error))
    reader->has_read_records |= rocm_format_has_records (file->format);
  else
    g_array_append_val (reader->failures, failure);
  rocm_counters_end_pass (recording->counters);
  return profpipe_segment_get_n_events (recording->segment) > n_events ||
         recording->counters->n_passes > n_passes;
}

static gboolean
holds_whole_run (RocmFormat format)
{
  return format <= ROCM_FORMAT_V1_JSON;
}

static gboolean
may_hold_counters (RocmFormat format)
{
  return format != ROCM_FORMAT_V1_JSON && format != ROCM_FORMAT_KERNELS &&
         format <= ROCM_FORMAT_RESULTS_TEXT;
}

/* The files come in the order of their formats. A form that gives nothing, being empty or cut
 * before its first record, leaves the run to the next. */
static void
read_run (Reader *reader, GPtrArray *files)
{
  RocmRecording *recording = reader->recording;
  guint n_passes = recording->counters->n_passes;
  /* Each pass is a run with times of its own, so only one can be on the timeline. */
  gboolean is_later_pass = profpipe_segment_get_n_events (recording->segment) > 0;
  const RocmFile *first = NULL; /* that gave anything */

  for (guint i = 0; i < files->len; i++) {
    const RocmFile *file = files->pdata[i];

    if (rocm_format_is_machine (file->format) && recording->agents.all->len == 0)
      try_file (reader, file);
  }

  for (guint i = 0; i < files->len; i++) {
    const RocmFile *file = files->pdata[i];
    gboolean has_counters = recording->counters->n_passes > n_passes;
    gboolean is_covered = is_later_pass || (first != NULL && holds_whole_run (first->format));

    recording->counters_only = is_later_pass || recording->n_kernels > 0;
    /* Nothing proves that two forms with one prefix are of one run. */
    if (first != NULL && holds_whole_run (first->format) && file->format <= ROCM_FORMAT_KERNELS)
      profpipe_context_report (recording->context, PROFPIPE_SEVERITY_NOTICE, file->path,
                               "it is taken for another form of %s, and is not read",
                               rocm_path_get_name (first->path));
    if (!rocm_format_has_records (file->format) ||
        (holds_whole_run (file->format) && first != NULL))
      continue;
    if (may_hold_counters (file->format) ? has_counters && recording->counters_only : is_covered)
      continue;
    if (first != NULL && first->format == ROCM_FORMAT_KERNELS && file->format == first->format) {
      profpipe_context_report (recording->context, PROFPIPE_SEVERITY_GAP, file->path,
                               "it is not read, since %s has the kernels of this run", first->path);
      continue;
    }

    recording->n_untimed = 0;
    if (try_file (reader, file) && first == NULL)
      first = file;
  }
}

gboolean
rocm_read_runs (RocmRecording *recording, GPtrArray *runs, GError **error)
{
  g_autoptr (GArray) failures = g_array_new (FALSE, FALSE, sizeof (Failure));
  Reader reader = { recording, failures, FALSE };

  g_array_set_clear_func (failures, (GDestroyNotify) failure_clear);
  for (guint i = 0; i < runs->len; i++) {
    read_run (&reader, runs->pdata[i]);
    if (g_cancellable_set_error_if_cancelled (recording->cancellable, error))
      return FALSE;
  }
  for (guint i = 0; i < failures->len; i++) {
    Failure *failure = &g_array_index (failures, Failure, i);

    if (!reader.has_read_records && i == failures->len - 1)
      g_propagate_error (error, g_steal_pointer (&failure->error));
    else
      rocm_recording_lose (recording, failure->path, "%s; the file is left out",
                           rocm_error_get_cause (failure->error, failure->path));
  }
  return reader.has_read_records;
}
