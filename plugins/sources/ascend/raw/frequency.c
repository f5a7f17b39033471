/* SPDX-License-Identifier: Apache-2.0 */
/* The cores' frequency, which the device notes whenever it changes. */
#include "device.h"

#define RECORD_SIZE 888
#define MOST_ENTRIES 55
#define KIND_FREQUENCY 0
#define LAYER "AI Core Freq"

/* Returns FALSE if a frequency is 0, as it is when the device cannot tell. */
static gboolean
load (RawDevice *self, const char *kind, gboolean has_kinds)
{
  g_auto (RawRecords) records = raw_folder_load (self->folder, kind, RECORD_SIZE, RAW_MAGIC_NONE);
  gboolean is_valid = TRUE;
  gsize n_faulty = 0;

  for (guint32 i = 0; i < records.length; i++) {
    const char *record = records.items[i];
    guint32 count = U32 (record, 0);

    n_faulty += count > MOST_ENTRIES;
    if (count > MOST_ENTRIES || (has_kinds && U32 (record, 4) != KIND_FREQUENCY))
      continue;
    for (const char *entry = record + 8; count > 0; count--, entry += 16) {
      is_valid = is_valid && U32 (entry, 8) != 0;
      profpipe_storage_append (self->frequencies, self->n_frequencies,
                               (RawFrequency){ (gint64) U64 (entry, 0), U32 (entry, 8) });
    }
  }
  raw_folder_report_faults (self->folder, kind, n_faulty, "hold a count that is past its limit");
  return is_valid;
}

static void
add_sample (RawDevice *self, gint64 time, double megahertz)
{
  if (megahertz > 0)
    ascend_builder_add_sample (self->builder, self->folder->device, LAYER, LAYER, "MHz", time,
                               megahertz);
}

void
raw_device_add_frequency (RawDevice *self)
{
  RawFolder *folder = self->folder;
  double megahertz = (double) raw_folder_get_fact (folder, "DeviceInfo.0.aic_frequency", 6) / 1e6;
  gboolean is_valid = load (self, "lpmFreqConv.data", FALSE);
  gboolean has_begun = FALSE;

  if (!load (self, "lpmInfoConv.data", TRUE) || !is_valid)
    self->n_frequencies = 0;
  if (self->chip != RAW_CHIP_910B && self->n_frequencies == 0)
    return;

  profpipe_autostorage gint64 *keys = profpipe_storage_new (gint64, self->n_frequencies);
  for (guint32 i = 0; i < self->n_frequencies; i++)
    keys[i] = self->frequencies[i].stamp;
  raw_sort_items ((gpointer) self->frequencies, self->n_frequencies, sizeof (RawFrequency), keys);

  /* Changes from before the recording only set the first value. */
  for (guint32 i = 0; i < self->n_frequencies; i++) {
    gint64 time = 0;

    if (!raw_folder_convert (folder, self->frequencies[i].stamp, &time))
      continue;
    if (time >= folder->anchor && !has_begun)
      add_sample (self, folder->begin, megahertz);
    has_begun = time >= folder->anchor;
    megahertz = self->frequencies[i].megahertz;
    if (has_begun)
      add_sample (self, time, megahertz);
  }
  if (!has_begun)
    add_sample (self, folder->begin, megahertz);
  if (folder->end > 0)
    add_sample (self, folder->end, megahertz);
}

double
raw_device_get_megahertz (const RawDevice *self, guint64 stamp)
{
  guint32 low = 0;

  for (guint32 high = self->n_frequencies; low < high;) {
    guint32 middle = low + (high - low) / 2;
    if (self->frequencies[middle].stamp <= (gint64) stamp)
      low = middle + 1;
    else
      high = middle;
  }
  return low > 0 ? self->frequencies[low - 1].megahertz : 0;
}
