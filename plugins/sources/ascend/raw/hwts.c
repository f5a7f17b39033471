/* SPDX-License-Identifier: Apache-2.0 */
/* The logs and counters of the 910 and the 310P, whose scheduler is called HWTS. */
#include "device.h"

#define LOG_SIZE 64
#define STREAM_MASK 0x7ff

#define TYPE_AI_CPU 1

enum {
  STATE_STARTED = 1,
  STATE_ENDED = 2
};

static void
load_logs (RawDevice *self, const char *kind)
{
  g_auto (RawRecords) records = raw_folder_load (self->folder, kind, LOG_SIZE, RAW_MAGIC_HWTS);

  for (guint32 i = 0; i < records.length; i++) {
    const char *record = records.items[i];
    RawLog log = { .stamp = U64 (record, 8),
                   .context = PROFPIPE_NONE,
                   .stream = U32 (record, 16) & STREAM_MASK,
                   .task = U16 (record, 6),
                   .type = U8 (record, 1),
                   .is_end = U8 (record, 0) & 7 };

    if (log.is_end <= 1)
      profpipe_storage_append (self->logs, self->n_logs, log);
  }
}

/* Some of the 310P's relatives log their AI CPU kernels only as states in ts_track. */
static void
add_ai_cpu_logs (RawDevice *self)
{
  g_auto (RawMap) logged = { 0 };
  guint32 n_logged = self->n_logs;

  for (guint32 i = 0; i < self->scheduler.length; i++) {
    const char *record = self->scheduler.items[i];
    RawLog log = { .stamp = SCHEDULER_STAMP (record),
                   .context = PROFPIPE_NONE,
                   .stream = U16 (record, 16) & STREAM_MASK,
                   .task = U16 (record, 18),
                   .type = TYPE_AI_CPU,
                   .is_end = U8 (record, 22) == STATE_ENDED };

    if (SCHEDULER_KIND (record) != RAW_SCHEDULER_STATE || U16 (record, 20) != TYPE_AI_CPU ||
        (U8 (record, 22) != STATE_STARTED && !log.is_end))
      continue;
    for (; n_logged > 0; n_logged--)
      *raw_map_at (&logged, raw_pair (self->logs[n_logged - 1].stream,
                                      self->logs[n_logged - 1].task)) = TRUE;
    if (raw_folder_get_fact (self->folder, "platform_version", 0) == 2 ||
        raw_map_get (&logged, raw_pair (log.stream, log.task)) == PROFPIPE_NONE)
      profpipe_storage_append (self->logs, self->n_logs, log);
  }
}

static void
load_readings (RawDevice *self, const char *kind)
{
  g_auto (RawRecords) records =
      raw_folder_load (self->folder, kind, RAW_READING_SIZE, RAW_MAGIC_HWTS);

  for (guint32 i = 0; i < records.length; i++) {
    const char *record = records.items[i];

    profpipe_storage_append (self->readings, self->n_readings,
                             (RawReading){ .values = record + 32,
                                           .cycles = U64 (record, 16),
                                           .context = PROFPIPE_NONE,
                                           .stream = U32 (record, 96) & STREAM_MASK,
                                           .task = U16 (record, 6) });
  }
}

void
raw_hwts_load_logs (RawDevice *self)
{
  load_logs (self, "hwts.data");
  load_logs (self, "hwts.aiv_data");
  if (self->chip == RAW_CHIP_310P)
    add_ai_cpu_logs (self);
}

void
raw_hwts_load (RawDevice *self)
{
  raw_hwts_load_logs (self);
  load_readings (self, "aicore.data");
  load_readings (self, "aiVectorCore.data");
}
