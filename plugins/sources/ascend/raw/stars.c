/* SPDX-License-Identifier: Apache-2.0 */
/* The logs and counters of the 910B, the A3 and the 310B, whose scheduler is called STARS. */
#include "device.h"

#define LOG_SIZE 64
#define READING_SIZE 128

#define FUNCTION(record) (U16 (record, 0) & 0x3f)
#define ENTRY_TYPE(record) (U16 (record, 0) >> 10)

enum {
  TASK_START = 0,
  TASK_END = 1,
  SUBTASK_START = 34,
  SUBTASK_END = 35,
  TASK_READING = 40,
  BLOCK_READING = 41,
};

enum {
  FFTS_CUBE = 0,
  FFTS_BY_SUBTASK = 4
};

enum {
  SUBTASK_CUBE = 0,
  SUBTASK_CUBE_LEADS = 6
};

void
raw_stars_decode_ids (const RawDevice *self, guint entry, guint16 *stream, guint16 *task)
{
  guint16 first = *stream, second = *task;

  if (self->host->has_wide_ids && (first & 0x8000) != 0 && entry != RAW_ENTRY_PLACE_HOLDER &&
      entry != RAW_ENTRY_EVENT_RECORD) {
    *stream = second & 0x7fff;
    *task = (second & 0x8000) | (first & 0x7fff);
  } else if (self->host->has_wide_ids) {
    *stream = first & 0x7fff;
  } else if ((first & 0x1000) != 0) {
    *stream = first & 0x7ff;
    *task = (second & 0x1fff) | (first & 0xe000);
  } else if ((first & 0x2000) != 0) {
    *stream = second & 0x7ff;
    *task = (first & 0xfff) | (second & 0xf000);
  } else {
    *stream = first & 0x7ff;
  }
}

/* Samples of links, accelerators and power, and the logs of single blocks. */
static gboolean
is_no_task (guint function)
{
  return (function >= 22 && function <= 29) || function == 36 || function == 37;
}

static void
load_logs (RawDevice *self)
{
  g_auto (RawRecords) records =
      raw_folder_load (self->folder, "stars_soc.data", LOG_SIZE, RAW_MAGIC_STARS);
  gsize n_unknown = 0;

  self->logs = profpipe_storage_new (RawLog, records.length);
  for (guint32 i = 0; i < records.length; i++) {
    const char *record = raw_records_get_next (&records, i, 0);
    guint function = FUNCTION (record);
    gboolean is_subtask = function == SUBTASK_START || function == SUBTASK_END;
    RawLog log = { .stamp = U64 (record, 8),
                   .context = is_subtask ? U16 (record, 18) : PROFPIPE_NONE,
                   .stream = U16 (record, 4),
                   .task = U16 (record, 6),
                   .type = is_subtask ? U8 (record, 16) : ENTRY_TYPE (record),
                   .is_end = function & 1 };

    if (!is_subtask && function != TASK_START && function != TASK_END) {
      n_unknown += !is_no_task (function);
      continue;
    }
    raw_stars_decode_ids (self, is_subtask ? 0 : log.type, &log.stream, &log.task);
    self->logs[self->n_logs++] = log;
  }
  raw_folder_report_faults (self->folder, "stars_soc", n_unknown,
                            "have a function that this version does not know, and may be tasks");
}

static RawCore
find_core (const RawDevice *self, const char *record, guint ffts_type)
{
  if (self->chip != RAW_CHIP_910B)
    return RAW_CORE_CUBE;
  if (FUNCTION (record) == BLOCK_READING)
    return U8 (record, 20) & 1;
  if (ffts_type == FFTS_BY_SUBTASK)
    return U8 (record, 16) == SUBTASK_CUBE || U8 (record, 16) == SUBTASK_CUBE_LEADS
               ? RAW_CORE_CUBE
               : RAW_CORE_VECTOR;
  return ffts_type == FFTS_CUBE ? RAW_CORE_CUBE : RAW_CORE_VECTOR;
}

static void
sort_readings (RawDevice *self)
{
  profpipe_autostorage gint64 *keys = profpipe_storage_new (gint64, self->n_readings);

  for (guint32 i = 0; i < self->n_readings; i++)
    keys[i] = (gint64) self->readings[i].stamp;
  raw_sort_items ((gpointer) self->readings, self->n_readings, sizeof (RawReading), keys);
}

static void
load_readings (RawDevice *self)
{
  g_auto (RawRecords) records =
      raw_folder_load (self->folder, "ffts_profile.data", READING_SIZE, RAW_MAGIC_STARS);
  gboolean is_sorted = TRUE;
  gint64 latest = 0;

  self->readings = profpipe_storage_new (RawReading, records.length);
  for (guint32 i = 0; i < records.length; i++) {
    const char *record = raw_records_get_next (&records, i, 120);
    guint ffts_type = U8 (record, 21) >> 5;
    gboolean is_block = FUNCTION (record) == BLOCK_READING;
    RawReading reading = {
      .values = record + 48,
      .cycles = U64 (record, 32),
      .stamp = self->chip == RAW_CHIP_910B ? U64 (record, 120) : 0,
      .context = is_block || ffts_type == FFTS_BY_SUBTASK ? U16 (record, 18) : PROFPIPE_NONE,
      .stream = U16 (record, 4),
      .task = U16 (record, 6),
      .core = find_core (self, record, ffts_type),
      .is_block = (guint8) is_block,
    };

    raw_stars_decode_ids (self, 0, &reading.stream, &reading.task);
    if (FUNCTION (record) == TASK_READING || (is_block && self->chip == RAW_CHIP_910B))
      self->readings[self->n_readings++] = reading;
    is_sorted = is_sorted && (i == 0 || latest <= (gint64) reading.stamp);
    latest = (gint64) reading.stamp;
  }
  raw_records_clear (&records);
  if (!is_sorted)
    sort_readings (self);
}

void
raw_stars_load (RawDevice *self)
{
  load_logs (self);
  load_readings (self);
}
