/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "agents.h"
#include "aql/packet.h"
#include "arguments.h"
#include "counters/counters.h"
#include "footprint.h"
#include "kernel-classes.h"
#include "launches.h"
#include "tracks.h"

/* What has been read of a capture so far. The readers of all formats add to it. */
typedef struct {
  ProfpipeContext *context;
  GCancellable *cancellable;
  const KernelClasses *classes;
  GRegex *step_pattern; /* nullable */

  ProfpipeSegment *segment;
  RocmTracks *tracks;
  RocmAgents agents;
  RocmCounters *counters;
  RocmLaunches *launches;
  RocmPacket *packets;
  guint n_packets;
  KeyedList kernel_names; /* the id of each kernel object's name */
  ProfpipeTable *errors;  /* those that a log tells of */

  gboolean is_sample;     /* it cancels itself after a few records */
  gboolean counters_only; /* the kernels of this file are on the timeline already */
  gsize n_kernels, n_untimed, n_moved;
  RocmFootprint footprint; /* of the current run */
  char *first_loss, *first_loss_path;

  /* private */
  guint32 api_domain;      /* the last that was no marker's */
  guint32 kernel_category; /* 0 before the first kernel */
  GByteArray *kernel_roles, *call_roles;
  RocmArguments *arguments;
  gint64 host_process;
} RocmRecording;

RocmRecording *rocm_recording_new (ProfpipeContext *context, const KernelClasses *classes,
                                   GCancellable *cancellable);
void rocm_recording_free (RocmRecording *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (RocmRecording, rocm_recording_free)

static inline guint32
rocm_recording_intern (RocmRecording *self, const char *text)
{
  return profpipe_segment_intern (self->segment, text, -1);
}

/* Fails if the disks have no room for so many events more. */
static inline gboolean
rocm_recording_check_room (RocmRecording *self, const char *path, guint64 n_events, GError **error)
{
  return profpipe_context_check_room (
      self->context, path, profpipe_segment_get_n_events (self->segment) + n_events, error);
}

/* Whether so many events more would fit with ease. */
static inline gboolean
rocm_recording_has_ample_room (RocmRecording *self, guint64 n_events)
{
  return profpipe_context_has_ample_room (self->context,
                                          profpipe_segment_get_n_events (self->segment) + n_events);
}

/* Checks for an input in which each event has one of the texts `marks`, and is at least twice as
 * long as the first. They are counted only if the most that it can hold would not fit. */
gboolean rocm_recording_check_room_by_marks (RocmRecording *self, ProfpipeInput *input,
                                             const char *const *marks, GError **error);

/* These return FALSE, and add nothing, if the record's times are impossible. */
gboolean rocm_recording_add_kernel (RocmRecording *self, const RocmKernel *kernel);
gboolean rocm_recording_add_copy (RocmRecording *self, const RocmCopy *copy);
gboolean rocm_recording_add_call (RocmRecording *self, const RocmCall *call);
gboolean rocm_recording_add_memory (RocmRecording *self, const RocmMemory *memory);

/* Says why one of those returned FALSE. */
char *rocm_span_dup_fault (const RocmSpan *span);

/* Reports damage, and keeps the first as the cause of failure if nothing can be read. */
void rocm_recording_lose (RocmRecording *self, const char *path, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
