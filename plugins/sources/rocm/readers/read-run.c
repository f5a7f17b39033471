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
  const RocmFile *first;     /* of the current run, that gave anything */
  GError *refusal;           /* why the whole capture is not read */
} Reader;

static void
failure_clear (Failure *failure)
{
  g_clear_error (&failure->error);
}

static gboolean
holds_kernels (RocmFormat format)
{
  return format >= ROCM_FORMAT_KERNELS && format <= ROCM_FORMAT_RESULTS_TEXT;
}

/* A folder does not say which run is meant. A file does, so the others are left out. */
static gboolean
is_of_other_run (Reader *reader, const RocmFile *file, const RocmFootprint *footprint)
{
  RocmRecording *recording = reader->recording;
  const RocmFile *first = reader->first;
  gboolean is_covered = recording->first_loss == NULL &&
                        (rocm_format_holds_whole_run (first->format) ||
                         (holds_kernels (first->format) && holds_kernels (file->format)));
  gint64 rift = rocm_footprint_find_rift (&recording->footprint, footprint, is_covered);

  if (rift == 0)
    return FALSE;

  g_autofree char *time = profpipe_format_duration (rift, 3);
  g_autofree char *text = g_strdup_printf (
      "it is of another run than %s: its records lie %s %s", rocm_path_get_name (first->path), time,
      footprint->times.low > recording->footprint.times.low ? "later" : "earlier");
  if (!g_file_test (profpipe_context_get_capture (recording->context), G_FILE_TEST_IS_DIR)) {
    for (ProfpipeSeverity to = PROFPIPE_SEVERITY_NOTICE; to <= PROFPIPE_SEVERITY_GAP; to++)
      profpipe_context_report_coded (recording->context, to, PROFPIPE_HEALTH_NOT_READ, file->path,
                                     "%s; it is not read, so name it to analyse that run", text);
  } else if (reader->refusal == NULL) {
    g_set_error (&reader->refusal, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
                 "%s: %s. Name one of the two files in place of the folder", file->path, text);
  }
  return TRUE;
}

/* The files of a workload are passes, each with times of its own. */
static gboolean
needs_proof (const Reader *reader, const RocmFile *file)
{
  g_autofree char *run = rocm_name_dup_run (file->path);

  return reader->first != NULL && rocm_format_has_records (file->format) &&
         strcmp (run, ROCM_WORKLOAD) != 0;
}

/* One dispatch may have many rows of counters. */
static guint32
count_dispatches (ProfpipeTable *table)
{
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  int column = profpipe_table_find_column (table, "Dispatch_Id");
  gint64 greatest = -1, id = 0;
  guint32 count = 0;

  for (guint32 row = 0; column >= 0 && profpipe_cursor_seek (cursor, row); row++)
    if (profpipe_cursor_get_integer (cursor, column, &id) && id > greatest) {
      greatest = id;
      count++;
    }
  return count;
}

static gboolean
check_room (RocmRecording *recording, const RocmFile *file, ProfpipeTable *table, GError **error)
{
  guint32 n_rows = profpipe_table_get_n_rows (table);

  if (holds_kernels (file->format)
          ? recording->counters_only
          : file->format != ROCM_FORMAT_CALLS && file->format != ROCM_FORMAT_COPIES)
    return TRUE;
  if (file->format != ROCM_FORMAT_COUNTERS)
    return rocm_recording_check_room (recording, file->path, n_rows, error);
  return rocm_recording_has_ample_room (recording, n_rows) ||
         rocm_recording_check_room (recording, file->path, count_dispatches (table), error);
}

static gboolean
read_table (Reader *reader, const RocmFile *file, ProfpipeInput *input, GError **error)
{
  g_autoptr (ProfpipeTable) table = profpipe_table_new ("rows", NULL);
  RocmFootprint footprint;

  if (!profpipe_table_load_csv (table, input, file->known_column, error))
    return FALSE;
  /* The tools write no file for a kind without records. */
  if (profpipe_table_get_n_rows (table) == 0 && rocm_name_promises_records (file->path))
    rocm_recording_lose (reader->recording, file->path, "it has a header, but no whole row");
  if (needs_proof (reader, file)) {
    rocm_sample_table (table, &footprint);
    if (is_of_other_run (reader, file, &footprint))
      return TRUE;
  }
  if (!check_room (reader->recording, file, table, error))
    return FALSE;
  return rocm_read_table (reader->recording, file->path, table, readers[file->format].read_rows,
                          error);
}

static ProfpipeInput *
open_file (ProfpipeContext *context, const RocmFile *file, GError **error)
{
  return profpipe_context_open_input (
      context, file->path,
      readers[file->format].is_binary ? PROFPIPE_INPUT_BINARY : PROFPIPE_INPUT_TEXT, error);
}

static gboolean
read_file (Reader *reader, const RocmFile *file, GError **error)
{
  RocmRecording *recording = reader->recording;
  g_autoptr (ProfpipeInput) input = open_file (recording->context, file, error);

  if (input == NULL)
    return FALSE;
  profpipe_context_report (recording->context, PROFPIPE_SEVERITY_LOG, file->path, "reading it");
  if (readers[file->format].read != NULL)
    return readers[file->format].read (recording, input, error);
  return read_table (reader, file, input, error);
}

/* Reads a file, or its first records, on the side: its faults cost nothing. */
static void
find_footprint (const KernelClasses *classes, const RocmFile *file, gboolean is_sample,
                RocmFootprint *footprint)
{
  g_autoptr (ProfpipeContext) context = profpipe_context_new_for_reading (file->path);
  g_autoptr (GCancellable) enough = g_cancellable_new ();
  g_autoptr (RocmRecording) sample = rocm_recording_new (context, classes, enough);
  g_autoptr (ProfpipeInput) input = open_file (context, file, NULL);
  g_autoptr (ProfpipeTable) table = profpipe_table_new ("rows", NULL);

  sample->is_sample = is_sample;
  if (input != NULL && readers[file->format].read != NULL)
    readers[file->format].read (sample, input, NULL);
  else if (input != NULL && profpipe_table_load_csv (table, input, file->known_column, NULL))
    rocm_sample_table (table, &sample->footprint);
  *footprint = sample->footprint;
}

gboolean
rocm_files_are_of_two_runs (const RocmFile *whole, const RocmFile *other)
{
  g_autoptr (KernelClasses) classes = kernel_classes_new ();
  RocmFootprint ours, theirs;

  find_footprint (classes, whole, TRUE, &ours);
  find_footprint (classes, other, TRUE, &theirs);
  if (rocm_footprint_find_rift (&ours, &theirs, FALSE) == 0)
    return FALSE;
  /* Samples of two kinds of record can lie far apart in one run. */
  find_footprint (classes, whole, FALSE, &ours);
  return rocm_footprint_find_rift (&ours, &theirs, TRUE) != 0;
}

static void
pass_over (Reader *reader, const RocmFile *file)
{
  RocmFootprint footprint;

  if (!needs_proof (reader, file))
    return;
  find_footprint (reader->recording->classes, file, TRUE, &footprint);
  if (is_of_other_run (reader, file, &footprint))
    return;
  if (file->format == reader->first->format)
    profpipe_context_report_coded (
        reader->recording->context, PROFPIPE_SEVERITY_GAP, PROFPIPE_HEALTH_NOT_READ, file->path,
        "it is not read, since %s has the kernels of this run", reader->first->path);
  else
    profpipe_context_report (reader->recording->context, PROFPIPE_SEVERITY_LOG, file->path,
                             "it is another form of %s, and is not read", reader->first->path);
}

/* Returns whether the file gave events or counters. */
static gboolean
try_file (Reader *reader, const RocmFile *file)
{
  RocmRecording *recording = reader->recording;
  guint32 n_events = profpipe_segment_get_n_events (recording->segment);
  guint n_passes = recording->counters->n_passes;
  Failure failure = { file->path, NULL };

  if (read_file (reader, file, &failure.error))
    reader->has_read_records |= rocm_format_has_records (file->format);
  else if (g_error_matches (failure.error, PROFPIPE_ERROR, PROFPIPE_ERROR_NO_ROOM) &&
           reader->refusal == NULL)
    reader->refusal = failure.error;
  else
    g_array_append_val (reader->failures, failure);
  rocm_counters_end_pass (recording->counters);
  return profpipe_segment_get_n_events (recording->segment) > n_events ||
         recording->counters->n_passes > n_passes;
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

  reader->first = NULL;
  rocm_footprint_init (&recording->footprint);
  for (guint i = 0; i < files->len; i++) {
    const RocmFile *file = files->pdata[i];

    if (rocm_format_is_machine (file->format) && recording->agents.all->len == 0)
      try_file (reader, file);
  }

  for (guint i = 0; i < files->len && reader->refusal == NULL; i++) {
    const RocmFile *file = files->pdata[i];
    const RocmFile *first = reader->first;
    gboolean has_counters = recording->counters->n_passes > n_passes;
    gboolean is_covered =
        is_later_pass || (first != NULL && rocm_format_holds_whole_run (first->format));

    if (!rocm_format_has_records (file->format))
      continue;
    recording->counters_only = is_later_pass || recording->n_kernels > 0;
    if ((first != NULL &&
         (rocm_format_holds_whole_run (file->format) ||
          (file->format == ROCM_FORMAT_KERNELS && first->format == file->format))) ||
        (may_hold_counters (file->format) ? has_counters && recording->counters_only
                                          : is_covered)) {
      pass_over (reader, file);
      continue;
    }

    recording->n_untimed = 0;
    if (try_file (reader, file) && first == NULL)
      reader->first = file;
  }
}

gboolean
rocm_read_runs (RocmRecording *recording, GPtrArray *runs, GError **error)
{
  g_autoptr (GArray) failures = g_array_new (FALSE, FALSE, sizeof (Failure));
  Reader reader = { .recording = recording, .failures = failures };

  g_array_set_clear_func (failures, (GDestroyNotify) failure_clear);
  for (guint i = 0; i < runs->len; i++) {
    read_run (&reader, runs->pdata[i]);
    if (reader.refusal != NULL) {
      g_propagate_error (error, reader.refusal);
      return FALSE;
    }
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
