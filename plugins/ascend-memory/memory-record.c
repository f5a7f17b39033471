/* SPDX-License-Identifier: Apache-2.0 */
/* memory_record.csv: each sample of a pool, and beside it the sum of both pools. */
#include "cells.h"

#define HEADER_START                                                                               \
  "Component,Timestamp(us),Total Allocated(MB),Total Reserved(MB),Total Active(MB),"

typedef struct {
  GObject parent;
} MemoryRecord;

typedef struct {
  const MemoryProfile *profile;
  GString *out;
  Memo time, in_use, reserved, summed_in_use, summed_reserved, stream;
} Writer;

/* The tab keeps a spreadsheet from rounding the time. MindSpore has it only where msprof has. */
static void
append_time (Writer *self, const Sample *sample, gboolean is_sum)
{
  gboolean for_torch = self->profile->for_torch;

  if (!is_sum)
    self->time.length = 0;
  if (!memo_repeat (&self->time, self->out, sample->time)) {
    append_short_time (self->out, sample->time,
                       for_torch || sample->component != COMPONENT_FRAMEWORK ? 3 : 0);
    memo_end (&self->time, self->out);
  }
  if (for_torch || (sample->component == COMPONENT_ENGINE && !is_sum))
    put_text (self->out, "\t");
}

static void
append_own_row (Writer *self, const Sample *sample)
{
  gboolean for_torch = self->profile->for_torch;

  if (sample->component == COMPONENT_FRAMEWORK && !for_torch)
    put_text (self->out, "MindSpore,");
  else
    put_text (self->out,
              (const char *[]){ "PTA,", "GE,", "WORKSPACE,", "APP," }[sample->component]);
  append_time (self, sample, FALSE);
  for (Amount amount = 0; amount < N_AMOUNTS; amount++) {
    double bytes = sample->amounts[amount];
    append_megabytes (self->out, amount == RESERVED ? &self->reserved : &self->in_use,
                      bytes == NO_AMOUNT && !for_torch ? 0 : bytes);
  }
  if (for_torch)
    append_stream (self->out, &self->stream, sample->has_stream, sample->stream);
  append_device (self->out, sample->device);
}

static void
append_sum_row (Writer *self, const Sample *sample)
{
  const MemoryProfile *profile = self->profile;
  const Sample *other = memory_get_sample (profile, sample->other);
  const Sample *streaming = sample->has_stream || other == NULL ? sample : other;

  if (profile->for_torch)
    put_text (self->out, "PTA+GE,");
  else
    put_text (self->out, "MindSpore+GE,");
  append_time (self, sample, TRUE);
  append_megabytes (self->out, other != NULL ? &self->summed_in_use : &self->in_use,
                    memory_sum_pools (profile, sample, ALLOCATED));
  append_megabytes (self->out, &self->summed_reserved,
                    memory_sum_pools (profile, sample, RESERVED));
  append_megabytes (self->out, &self->in_use, memory_sum_pools (profile, sample, ACTIVE));
  if (profile->for_torch)
    append_stream (self->out, &self->stream, streaming->has_stream, streaming->stream);
  append_device (self->out, sample->device);
}

static void
format_samples (GString *out, gsize first, gsize end, gpointer user_data)
{
  Writer writer = { .profile = user_data, .out = out };

  for (gsize i = first; i < end; i++) {
    const Sample *sample =
        memory_get_sample (writer.profile, g_array_index (writer.profile->order, guint32, i));

    append_own_row (&writer, sample);
    if (sample_is_pooled (sample))
      append_sum_row (&writer, sample);
  }
}

static gboolean
write_samples (const AscendCapture *capture, ProfpipeContext *context, GError **error)
{
  g_autoptr (MemoryProfile) profile = memory_profile_obtain (capture, context);

  if (profile->order->len == 0)
    return ascend_skip (error, "the capture has no memory totals");
  return ascend_report_write_rows (context, MEMORY_RECORD_FILE,
                                   profile->for_torch ? HEADER_START "Stream Ptr,Device Type"
                                                      : HEADER_START "Device Type",
                                   profile->order->len, format_samples, profile, error);
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  return ascend_report_run (context, MEMORY_RECORD_FILE, write_samples, error);
}

static void
describe (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  ascend_report_describe (description, "Lists the totals of device memory over time",
                          MEMORY_RECORD_FILE);
  memory_profile_want (description);
}

PROFPIPE_DEFINE_POST_HOOK (MemoryRecord, memory_record, NULL, describe, run)
