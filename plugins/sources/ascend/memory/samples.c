/* SPDX-License-Identifier: Apache-2.0 */
/* Reads the totals of each pool over time, and merges them. */
#include "cells.h"

#define KILOBYTE 1024.0

typedef struct {
  MemoryProfile *profile;
  const AscendCapture *capture;
  ProfpipeContext *context;
} Reader;

static void
read_torch_pool (const Reader *self, const GPtrArray *records)
{
  for (guint i = 0; i < records->len; i++) {
    Record record;

    memory_decode (self->profile, records->pdata[i], &record);
    Sample sample = {
      .time = record.time,
      .amounts = { record.amounts[ALLOCATED], record.amounts[RESERVED], record.amounts[ACTIVE] },
      .stream = record.stream,
      .device = (gint16) record.device,
      .component = record.is_workspace ? COMPONENT_WORKSPACE : COMPONENT_FRAMEWORK,
      .has_stream = record.has_stream,
    };
    profpipe_storage_append (self->profile->samples, self->profile->n_samples, sample);
  }
}

/* One of msprof's tables of totals. Rows whose `filter` column has another word are not wanted. */
typedef struct {
  const char *kind;
  Component component;
  const char *filter, *word;
  const char *allocated, *reserved, *device;
} Source;

static const Source sources[] = {
  { "(ge_)?memory_record", COMPONENT_ENGINE, "Component", "GE", "Total Allocated(KB)",
    "Total Reserved(KB)", "Device" },
  { "npu_mem", COMPONENT_PROCESS, "event", "APP", NULL, "memory(KB)", "Device_id" },
};

static void
read_source (const Reader *self, const Source *source)
{
  g_autoptr (ProfpipeTable) table =
      ascend_csv_load_kind (self->capture, self->context, source->kind, source->reserved);
  g_autoptr (GError) error = NULL;

  if (table == NULL)
    return;
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  int filter = profpipe_table_find_column (table, source->filter);
  int time = profpipe_table_find_column (table, "Timestamp(us)");
  int allocated =
      source->allocated != NULL ? profpipe_table_find_column (table, source->allocated) : -1;
  int reserved = profpipe_table_find_column (table, source->reserved);
  int device = profpipe_table_find_column (table, source->device);

  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++) {
    if (g_ascii_strcasecmp (profpipe_cursor_get_text (cursor, filter), source->word) != 0)
      continue;

    Sample sample = {
      .amounts[ACTIVE] = NO_AMOUNT,
      .device = (gint16) cell_get_device (cursor, device, MAX (self->capture->device, 0)),
      .component = source->component,
    };
    if (cell_get_time (cursor, time, &sample.time, &error) &&
        cell_get_bytes (cursor, allocated, KILOBYTE, &sample.amounts[ALLOCATED], &error) &&
        cell_get_bytes (cursor, reserved, KILOBYTE, &sample.amounts[RESERVED], &error))
      profpipe_storage_append (self->profile->samples, self->profile->n_samples, sample);
    else
      report_lost_row (self->context, &error);
  }
}

/* MindSpore's text file names no device. */
static int
find_mindspore_device (const Reader *self, const GPtrArray *records)
{
  Record record = { .device = 0 };

  if (self->capture->device >= 0)
    return self->capture->device;
  if (self->profile->n_samples > 0)
    return memory_get_sample (self->profile, 0)->device;
  if (records->len > 0)
    memory_decode (self->profile, records->pdata[0], &record);
  return record.device;
}

/* Fills the order from `next` on, and returns where that ends. */
static guint
list_places (MemoryProfile *self, guint next, gboolean of_process)
{
  for (guint32 place = 0; place < self->n_samples; place++)
    if ((memory_get_sample (self, place)->component == COMPONENT_PROCESS) == of_process)
      self->order[next++] = place;
  return next;
}

/* The sort is stable, so at equal times the pool that was read first stays first. */
static void
put_in_order (MemoryProfile *self)
{
  profpipe_autostorage gint64 *times = profpipe_storage_new (gint64, self->n_samples);

  self->order = profpipe_storage_new (guint32, self->n_samples);
  guint first = self->for_torch ? list_places (self, 0, TRUE) : 0;
  guint end = list_places (self, first, FALSE);
  if (!self->for_torch)
    list_places (self, end, TRUE);
  for (guint32 place = 0; place < self->n_samples; place++)
    times[place] = memory_get_sample (self, place)->time;
  if (end > first)
    profpipe_sort_rows (&self->order[first], end - first, times);
}

/* The framework and msprof can number one device differently, so devices are told apart only if a
 * pool has several. */
static gboolean
has_several_devices (const MemoryProfile *self)
{
  int devices[] = { [COMPONENT_FRAMEWORK] = -1, [COMPONENT_ENGINE] = -1 };

  for (guint32 place = 0; place < self->n_samples; place++) {
    const Sample *sample = memory_get_sample (self, place);
    if (!sample_is_pooled (sample))
      continue;
    if (devices[sample->component] >= 0 && devices[sample->component] != sample->device)
      return TRUE;
    devices[sample->component] = sample->device;
  }
  return FALSE;
}

static void
link_pools (MemoryProfile *self)
{
  guint32 latest[G_MAXUINT8 + 1][2];
  gboolean apart = has_several_devices (self);

  memset (latest, 0xff, sizeof latest);
  for (guint i = 0; i < self->n_samples; i++) {
    guint32 place = self->order[i];
    Sample *sample = &self->samples[place];
    guint32 *pools = latest[apart ? (guint8) sample->device : 0];

    sample->other = PROFPIPE_NONE;
    if (!sample_is_pooled (sample))
      continue;
    sample->other =
        pools[sample->component == COMPONENT_ENGINE ? COMPONENT_FRAMEWORK : COMPONENT_ENGINE];
    pools[sample->component] = place;
  }
}

void
memory_read_samples (MemoryProfile *self, const AscendCapture *capture, ProfpipeContext *context,
                     const GPtrArray *records)
{
  Reader reader = { self, capture, context };

  if (self->for_torch)
    read_torch_pool (&reader, records);
  for (gsize i = 0; i < G_N_ELEMENTS (sources); i++)
    read_source (&reader, &sources[i]);
  if (!self->for_torch)
    memory_read_pool (self, capture, context, find_mindspore_device (&reader, records));
  put_in_order (self);
  link_pools (self);
}
