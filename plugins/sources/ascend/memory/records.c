/* SPDX-License-Identifier: Apache-2.0 */
/* mindspore.memory_usage and torch.memory_usage. */
#include "framework/records.h"
#include "capture/clock.h"
#include "memory.h"

#define MINDSPORE_FIXED_SIZE 100
#define MINDSPORE_FREE G_MAXUINT64
#define TORCH_DEVICE_NPU 20

/* torch_npu's records have no fields, so their length tells the release. 0 marks a missing part. */
typedef struct {
  guint8 length, active, stream, device_type, component, kind, allocator, thread;
} TorchLayout;

static const TorchLayout torch_layouts[] = {
  { 77, 40, 48, 56, 58, 59, 60, 61 }, /* from 7.1 */
  { 76, 40, 48, 56, 0, 58, 59, 60 },  /* 6.0.rc2 to 7.0 */
  { 75, 40, 48, 56, 0, 58, 0, 59 },   /* 6.0.rc1 */
  { 58, 0, 0, 40, 0, 0, 0, 42 },      /* 5.0.0 */
};

/* The header of a TLV record ends with the length of its value. */
static gsize
get_length (const char *value)
{
  return profpipe_read_le (value - 4, 4);
}

static gint64
get_i64 (const char *value, gsize offset)
{
  return (gint64) profpipe_read_le (value + offset, 8);
}

static gboolean
decode_mindspore (const char *value, Record *record)
{
  if (get_length (value) < MINDSPORE_FIXED_SIZE)
    return FALSE;

  double in_use = (double) get_i64 (value, 44);
  *record = (Record){
    .device = (gint32) profpipe_read_le (value, 4),
    .time = get_i64 (value, 20),
    .address = get_i64 (value, 28),
    .size = get_i64 (value, 36),
    .amounts = { in_use, (double) get_i64 (value, 60), in_use },
    .stream = get_i64 (value, 84),
    .kind = (guint64) get_i64 (value, 36) == MINDSPORE_FREE ? RECORD_FREE : RECORD_ALLOCATE,
    .on_device = TRUE,
    .has_stream = TRUE,
    .is_internal = TRUE,
  };
  return record->time >= 0 && record->time <= PROFPIPE_TIME_LIMIT;
}

static gboolean
decode_torch (const MemoryProfile *self, const char *value, Record *record)
{
  const TorchLayout *layout = torch_layouts;

  while (layout->length != get_length (value))
    if (++layout == torch_layouts + G_N_ELEMENTS (torch_layouts))
      return FALSE;

  *record = (Record){
    .address = get_i64 (value, 0),
    .size = get_i64 (value, 16),
    .amounts = { (double) get_i64 (value, 24), (double) get_i64 (value, 32),
                 layout->active != 0 ? (double) get_i64 (value, layout->active) : NO_AMOUNT },
    .stream = layout->stream != 0 ? get_i64 (value, layout->stream) : 0,
    .thread = get_i64 (value, layout->thread),
    .device = self->physical_device >= 0 ? self->physical_device
                                         : (guint8) value[layout->device_type + 1],
    .on_device = value[layout->device_type] == TORCH_DEVICE_NPU,
    .has_stream = layout->stream != 0,
    .is_internal = layout->allocator == 0 || value[layout->allocator] == 0,
    .is_workspace = layout->component != 0 && value[layout->component] == 1,
  };
  if (layout->kind != 0)
    record->kind = (guint8) value[layout->kind];
  else if (record->size < 0)
    record->kind = RECORD_FREE;
  return profpipe_clock_convert (self->clock, get_i64 (value, 8), &record->time);
}

gboolean
memory_decode (const MemoryProfile *self, const char *value, Record *record)
{
  return self->for_torch ? decode_torch (self, value, record) : decode_mindspore (value, record);
}

const char *
memory_get_owner (const char *value, gsize *length)
{
  gsize offset = MINDSPORE_FIXED_SIZE;
  guint16 tag = 0;
  const char *owner = profpipe_tlv_next (value, get_length (value), &offset, &tag, length);

  if (owner == NULL)
    *length = 0;
  return owner != NULL ? owner : "";
}

static gboolean
open_records (MemoryProfile *self, const AscendCapture *capture, ProfpipeContext *context)
{
  /* The owner's field has the tag 3 in MindSpore 2.5, and 13 later. */
  static const AscendLayout layouts[] = { { MINDSPORE_FIXED_SIZE, 3 },
                                          { MINDSPORE_FIXED_SIZE, 13 } };

  self->input =
      ascend_capture_open (capture, context, capture->framework_folder,
                           self->for_torch ? "torch\\.memory_usage.*" : "mindspore\\.memory_usage",
                           PROFPIPE_INPUT_BINARY);
  return self->input != NULL &&
         (self->for_torch || ASCEND_RECORDS_DETECT (self->input, layouts) != NULL);
}

static void
sort_by_time (const MemoryProfile *self, GPtrArray *values)
{
  profpipe_autostorage gint64 *times = profpipe_storage_new (gint64, values->len);
  profpipe_autostorage guint32 *order = profpipe_storage_new (guint32, values->len);
  g_autofree gpointer *unsorted = g_memdup2 (values->pdata, values->len * sizeof (gpointer));

  for (guint32 i = 0; i < values->len; i++) {
    Record record = { .time = 0 };

    memory_decode (self, values->pdata[i], &record);
    times[i] = record.time;
    order[i] = i;
  }
  profpipe_sort_rows (order, values->len, times);
  for (guint i = 0; i < values->len; i++)
    values->pdata[i] = unsorted[order[i]];
}

GPtrArray *
memory_list_records (MemoryProfile *self, const AscendCapture *capture, ProfpipeContext *context)
{
  GPtrArray *values = g_ptr_array_new ();
  gsize size = 0, offset = 0, length = 0;
  gint64 latest = G_MININT64;
  gboolean sorted = TRUE;
  guint16 tag = 0;

  if (!open_records (self, capture, context))
    return values;
  if (self->for_torch)
    self->clock = ascend_clock_new (capture, context);

  const char *data = profpipe_input_get_data (self->input, &size);
  for (gsize begin = 0; offset < size; begin = offset) {
    const char *value = profpipe_tlv_next (data, size, &offset, &tag, &length);
    Record record;

    if (value == NULL) {
      profpipe_input_report_damage (self->input, begin,
                                    "the file is cut short inside a record; the rest is lost");
      break;
    }
    if (!memory_decode (self, value, &record)) {
      profpipe_input_report_damage (self->input, begin,
                                    "the record has an unknown length or an impossible time and is "
                                    "left out");
    } else if (record.on_device) {
      g_ptr_array_add (values, (gpointer) value);
      sorted = sorted && record.time >= latest;
      latest = record.time;
    }
  }
  if (!sorted)
    sort_by_time (self, values);
  return values;
}
