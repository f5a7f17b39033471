/* SPDX-License-Identifier: Apache-2.0 */
/* The databases of msprof, torch_npu and MindSpore. */
#pragma once

#include "device/reader.h"

/* What a file is. One that cannot be opened is known by its name, if it has the vendor's. */
typedef struct {
  gboolean has_device, has_torch, has_summaries;
  gboolean is_open, is_whole;
  int rank, device;     /* -1 if unknown */
  JsonObject *metadata; /* the members of profiler_metadata.json that it repeats, or NULL */
} AscendDatabaseFacts;

AscendDatabaseFacts ascend_database_identify (const char *path);

static inline void
ascend_database_facts_clear (AscendDatabaseFacts *self)
{
  g_clear_pointer (&self->metadata, json_object_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AscendDatabaseFacts, ascend_database_facts_clear)

/* Adds the kernels of a file, in silence. */
void ascend_database_list_kernels (const char *path, AscendStarts *starts);

/* Reads the device's side from the capture's databases. */
gboolean ascend_read_database (AscendReading *reading, GCancellable *cancellable, GError **error);

/* From analysis.db: step_trace_time.csv, and communication.json or its matrix. Or NULL. */
ProfpipeTable *ascend_database_load_steps (ProfpipeContext *context, const char *path);
GBytes *ascend_database_load_document (ProfpipeContext *context, const char *path,
                                       gboolean is_matrix);
