/* SPDX-License-Identifier: Apache-2.0 */
/* The logs and counters of the 910B, the A3 and the 310B, whose scheduler is called STARS. */
#include "device.h"

#define LOG_SIZE 64
#define READING_VALUES 48
#define READING_START(record) U64 (record, 112)
#define READING_END(record) U64 (record, 120)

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

typedef struct {
  RawDevice *device;
  gsize n_unknown;
  gboolean is_unsorted;
  guint64 blocks_end; /* the latest among those of the last reading */
} Load;

static void
take_logs (gpointer data, const RawRecords *records)
{
  Load *load = data;
  RawDevice *self = load->device;

  self->logs = profpipe_storage_reserve (self->logs, (gsize) self->n_logs + records->length,
                                         sizeof (RawLog));
  for (guint32 i = 0; i < records->length && self->n_logs < RAW_MOST_RECORDS; i++) {
    const char *record = records->items[i];
    guint function = FUNCTION (record);
    gboolean is_subtask = function == SUBTASK_START || function == SUBTASK_END;
    RawLog *log = &self->logs[self->n_logs];

    if (!is_subtask && function != TASK_START && function != TASK_END) {
      load->n_unknown += !is_no_task (function);
      continue;
    }
    *log = (RawLog){ .stamp = U64 (record, 8),
                     .context = is_subtask ? U16 (record, 18) : PROFPIPE_NONE,
                     .stream = U16 (record, 4),
                     .task = U16 (record, 6),
                     .type = is_subtask ? U8 (record, 16) : ENTRY_TYPE (record),
                     .is_end = function & 1 };
    raw_stars_decode_ids (self, is_subtask ? 0 : log->type, &log->stream, &log->task);
    self->n_logs++;
  }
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

/* Two runs of the same ids do not overlap. So a block that does overlap those before it is of the
 * same run, and their sum needs only one reading. */
static inline gboolean
extend_blocks (Load *load, const char *record)
{
  RawDevice *self = load->device;
  RawReading *last = self->n_readings > 0 ? &self->readings[self->n_readings - 1] : NULL;

  if (last == NULL || last->n_blocks == 0 || last->n_blocks == G_MAXUINT16 ||
      record != last->values - READING_VALUES + (gsize) last->n_blocks * RAW_READING_SIZE)
    return FALSE;

  const char *before = record - RAW_READING_SIZE;
  if (U32 (record, 4) != U32 (before, 4) || U16 (record, 18) != U16 (before, 18) ||
      (U8 (record, 20) & 1) != last->core || READING_START (record) == 0 ||
      READING_START (record) >= load->blocks_end || READING_END (record) <= READING_START (before))
    return FALSE;
  if (last->n_blocks++ == 1) {
    last->sum = self->n_sums;
    profpipe_storage_append (self->sums, self->n_sums, (RawSum){ 0 });
    raw_sum_add (&self->sums[last->sum], last->cycles, last->values);
  }
  raw_sum_add (&self->sums[last->sum], U64 (record, 32), record + READING_VALUES);
  load->blocks_end = MAX (load->blocks_end, READING_END (record));
  return TRUE;
}

static void
take_readings (gpointer data, const RawRecords *records)
{
  Load *load = data;
  RawDevice *self = load->device;

  self->readings = profpipe_storage_reserve (
      self->readings, (gsize) self->n_readings + records->length, sizeof (RawReading));
  for (guint32 i = 0; i < records->length && self->n_readings < RAW_MOST_RECORDS; i++) {
    const char *record = records->items[i];
    gboolean is_block = FUNCTION (record) == BLOCK_READING && self->chip == RAW_CHIP_910B;

    if (is_block ? extend_blocks (load, record) : FUNCTION (record) != TASK_READING)
      continue;

    guint ffts_type = U8 (record, 21) >> 5;
    RawReading *reading = &self->readings[self->n_readings++];
    *reading = (RawReading){
      .values = record + READING_VALUES,
      .cycles = U64 (record, 32),
      .stamp = self->chip == RAW_CHIP_910B ? READING_END (record) : 0,
      .context = is_block || ffts_type == FFTS_BY_SUBTASK ? U16 (record, 18) : PROFPIPE_NONE,
      .stream = U16 (record, 4),
      .task = U16 (record, 6),
      .core = find_core (self, record, ffts_type),
      .n_blocks = (guint16) is_block,
    };
    raw_stars_decode_ids (self, 0, &reading->stream, &reading->task);
    load->blocks_end = reading->stamp;
    load->is_unsorted |=
        self->n_readings > 1 && (gint64) reading[-1].stamp > (gint64) reading->stamp;
  }
}

void
raw_stars_load_logs (RawDevice *self)
{
  Load load = { .device = self };

  raw_folder_visit (self->folder, "stars_soc.data", LOG_SIZE, take_logs, &load);
  raw_folder_report_faults (self->folder, "stars_soc", load.n_unknown,
                            "have a function that this version does not know, and may be tasks");
}

void
raw_stars_load (RawDevice *self)
{
  Load load = { .device = self };

  raw_stars_load_logs (self);
  raw_folder_visit (self->folder, "ffts_profile.data", RAW_READING_SIZE, take_readings, &load);
  if (load.is_unsorted)
    sort_readings (self);
}
