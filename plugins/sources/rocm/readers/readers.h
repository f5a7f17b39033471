/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "capture/format.h"
#include "rows.h"

/* A reader fails if nothing of its input is usable, and reports any lesser loss. */

/* One for each kind of row. */
gboolean rocm_read_kernel_rows (RocmRows *rows, GError **error);
gboolean rocm_read_result_rows (RocmRows *rows, GError **error);
gboolean rocm_read_call_rows (RocmRows *rows, GError **error);
gboolean rocm_read_copy_rows (RocmRows *rows, GError **error);
gboolean rocm_read_memory_rows (RocmRows *rows, GError **error);
gboolean rocm_read_agent_rows (RocmRows *rows, GError **error);
gboolean rocm_read_process_rows (RocmRows *rows, GError **error);
gboolean rocm_read_system_rows (RocmRows *rows, GError **error);

/* One for each format that is not CSV. */
gboolean rocm_read_rocpd (RocmRecording *recording, ProfpipeInput *input, GError **error);
gboolean rocm_read_v1_database (RocmRecording *recording, ProfpipeInput *input, GError **error);
gboolean rocm_read_v3_json (RocmRecording *recording, ProfpipeInput *input, GError **error);
gboolean rocm_read_v1_json (RocmRecording *recording, ProfpipeInput *input, GError **error);
gboolean rocm_read_results_text (RocmRecording *recording, ProfpipeInput *input, GError **error);
gboolean rocm_read_rocminfo (RocmRecording *recording, ProfpipeInput *input, GError **error);
gboolean rocm_read_log (RocmRecording *recording, ProfpipeInput *input, GError **error);
gboolean rocm_read_ring (RocmRecording *recording, ProfpipeInput *input, GError **error);
gboolean rocm_read_kernel_names (RocmRecording *recording, ProfpipeInput *input, GError **error);

/* Whether @other lies outside the run that @whole holds, although both have one prefix. */
gboolean rocm_files_are_of_two_runs (const RocmFile *whole, const RocmFile *other);

/* Reads the runs of a RocmLayout. A bad file costs only its own records; this fails if all are bad.
 */
gboolean rocm_read_runs (RocmRecording *recording, GPtrArray *runs, GError **error);
