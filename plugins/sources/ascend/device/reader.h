/* SPDX-License-Identifier: Apache-2.0 */
/* What a reader of the device's data is given, and what it hands back. */
#pragma once

#include "capture/capture.h"
#include "tasks.h"

typedef struct {
  const AscendCapture *capture;
  ProfpipeContext *context;
  gboolean may_export;
  double export_timeout;

  /* A reader that succeeds has set these. */
  AscendTasks *tasks;
  ProfpipeLinks *launches;
  GPtrArray *tables;    /* that stand for files of the export; may be NULL */
  ProfpipeLinks *marks; /* from the host's markers to the device's; may be NULL */
} AscendReading;

static inline void
ascend_reading_clear (AscendReading *self)
{
  g_clear_object (&self->tasks);
  g_clear_object (&self->launches);
  g_clear_object (&self->marks);
  g_clear_pointer (&self->tables, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AscendReading, ascend_reading_clear)

/* When some kernels began, in a block of the column allocator. */
typedef struct {
  gint64 *times;
  gsize length;
} AscendStarts;

typedef gboolean (*AscendReadFunc) (AscendReading *reading, GCancellable *cancellable,
                                    GError **error);

/* Reads the vendor's results if the capture has chosen them, and else the text export. */
gboolean ascend_read_export (AscendReading *reading, GCancellable *cancellable, GError **error);

/* Gives the kernels their neutral fields and the devices their facts, and adds `clock_samples`. */
void ascend_fill_fields (const AscendReading *reading);

/* Gives each device its model's name, if the PROF_* folder tells it. */
void ascend_name_chips (const AscendReading *reading);
