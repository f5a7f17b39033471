/* SPDX-License-Identifier: Apache-2.0 */
/* Chooses which files of a run to read, and how, so that no record is counted twice. */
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

static gboolean
try_file (RocmRecording *recording, const RocmFile *file, GPtrArray *failures)
{
  GError *error = NULL;
  gboolean is_read = read_file (recording, file, &error);

  rocm_counters_end_pass (recording->counters);
  if (!is_read)
    g_ptr_array_add (failures, error);
  return is_read;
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

gboolean
rocm_read_run (RocmRecording *recording, GPtrArray *files, gboolean is_later_pass,
               GPtrArray *failures)
{
  guint n_passes = recording->counters->n_passes;
  gboolean has_whole_run = FALSE, has_any = FALSE;

  for (guint i = 0; i < files->len; i++) {
    const RocmFile *file = files->pdata[i];

    if (rocm_format_is_machine (file->format) && recording->agents.all->len == 0)
      try_file (recording, file, failures);
  }

  for (guint i = 0; i < files->len; i++) {
    const RocmFile *file = files->pdata[i];
    gboolean has_counters = recording->counters->n_passes > n_passes;
    gboolean is_covered = is_later_pass || has_whole_run;

    if (!rocm_format_has_records (file->format))
      continue;
    recording->counters_only = is_later_pass || recording->n_kernels > 0;
    if (holds_whole_run (file->format) && has_any)
      continue;
    if (may_hold_counters (file->format) ? has_counters && recording->counters_only : is_covered)
      continue;

    recording->n_untimed = 0;
    if (try_file (recording, file, failures)) {
      has_any = TRUE;
      has_whole_run |= holds_whole_run (file->format);
    }
  }
  return has_any;
}
