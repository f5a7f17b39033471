/* SPDX-License-Identifier: Apache-2.0 */
/* memory_record.csv: each sample of a pool, and beside it the sum of both pools. */
#include "row.h"

typedef struct {
  GObject parent;
} MemoryRecord;

typedef struct {
  const MemoryProfile *profile;
  GString *out;
  Memo time, in_use, reserved, summed_in_use, summed_reserved, stream;
} Writer;

#define CELLS_IN_TWO_ROWS 14

/* The tab keeps a spreadsheet from rounding the time. MindSpore has it only where msprof has. */
static inline char *
put_sample_time (Writer *self, char *to, const Sample *sample, gboolean is_sum)
{
  gboolean for_torch = self->profile->for_torch;
  guint decimals = for_torch || sample->component != COMPONENT_FRAMEWORK ? 3 : 0;

  if (!is_sum)
    self->time.length = 0;
  if (!memo_repeat (&self->time, self->out, &to, sample->time))
    to = memo_keep (&self->time, self->out, put_time (to, sample->time, decimals));
  if (for_torch || (sample->component == COMPONENT_ENGINE && !is_sum))
    *to++ = '\t';
  return to;
}

static char *
put_own_row (Writer *self, char *to, const Sample *sample)
{
  static const char *const components[] = { "PTA,", "GE,", "WORKSPACE,", "APP," };
  gboolean for_torch = self->profile->for_torch;

  if (sample->component == COMPONENT_FRAMEWORK && !for_torch)
    to = put_word (to, "MindSpore,");
  else
    to = put_word (to, components[sample->component]);
  to = put_sample_time (self, to, sample, FALSE);
  for (Amount amount = 0; amount < N_AMOUNTS; amount++) {
    double bytes = sample->amounts[amount];
    to = put_megabytes (to, self->out, amount == RESERVED ? &self->reserved : &self->in_use,
                        bytes == NO_AMOUNT && !for_torch ? 0 : bytes);
  }
  if (for_torch)
    to = put_stream (to, self->out, &self->stream, sample->has_stream, sample->stream);
  return put_device (to, sample->device);
}

static char *
put_sum_row (Writer *self, char *to, const Sample *sample)
{
  const MemoryProfile *profile = self->profile;
  const Sample *other = memory_get_sample (profile, sample->other);
  const Sample *streaming = sample->has_stream || other == NULL ? sample : other;

  to = profile->for_torch ? put_word (to, "PTA+GE,") : put_word (to, "MindSpore+GE,");
  to = put_sample_time (self, to, sample, TRUE);
  to = put_megabytes (to, self->out, other != NULL ? &self->summed_in_use : &self->in_use,
                      memory_sum_pools (profile, sample, ALLOCATED));
  to = put_megabytes (to, self->out, &self->summed_reserved,
                      memory_sum_pools (profile, sample, RESERVED));
  to = put_megabytes (to, self->out, &self->in_use, memory_sum_pools (profile, sample, ACTIVE));
  if (profile->for_torch)
    to = put_stream (to, self->out, &self->stream, streaming->has_stream, streaming->stream);
  return put_device (to, sample->device);
}

static void
format_samples (GString *out, gsize first, gsize end, gpointer user_data)
{
  Writer writer = { .profile = user_data, .out = out };

  for (gsize i = first; i < end; i++) {
    const Sample *sample = memory_get_sample (writer.profile, writer.profile->order[i]);
    char *to = put_own_row (&writer, row_begin (out, CELLS_IN_TWO_ROWS), sample);

    row_end (out, sample_is_pooled (sample) ? put_sum_row (&writer, to, sample) : to);
  }
}

static gboolean
write_samples (const AscendCapture *capture, ProfpipeContext *context, GError **error)
{
  g_autoptr (MemoryProfile) profile = memory_profile_obtain (capture, context);

  if (profile->n_samples == 0)
    return ascend_skip (error, "the capture has no memory totals");
  return ascend_report_write_rows (context, MEMORY_RECORD_FILE,
                                   profile->for_torch ? TORCH_MEMORY_RECORD_HEADER
                                                      : MEMORY_RECORD_START "Device Type",
                                   profile->n_samples, format_samples, profile, error);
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
