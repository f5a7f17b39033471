/* SPDX-License-Identifier: Apache-2.0 */
/* The order in which a device's records are decoded and joined. */
#include "device.h"

#define SCHEDULER_SIZE 40

/* From this driver on, the host and the device both note their flips. */
#define FIRST_DRIVER_WITH_BATCHES 467473

RawChip
raw_chip_of_folder (const RawFolder *folder)
{
  switch (raw_folder_get_fact (folder, "platform_version", 0)) {
  case 1:
    return RAW_CHIP_910;
  case 2:
  case 3:
  case 4:
    return RAW_CHIP_310P;
  case 5:
    return RAW_CHIP_910B;
  case 7:
  case 8:
  case 11:
    return RAW_CHIP_310B;
  default:
    return RAW_CHIP_UNKNOWN;
  }
}

static gboolean
is_detailed (const RawFolder *folder)
{
  return g_strcmp0 (ascend_json_get_text (folder->sample, "profLevel"), "l0") != 0 &&
         g_strcmp0 (ascend_json_get_text (folder->sample, "prof_level"), "level0") != 0;
}

static gboolean
has_batches (const RawFolder *folder)
{
  gint64 platform = raw_folder_get_fact (folder, "platform_version", 0);

  return raw_folder_get_fact (folder, "drvVersion", 0) >= FIRST_DRIVER_WITH_BATCHES &&
         platform != 2 && platform != 11;
}

static void
load_scheduler (RawDevice *self)
{
  g_auto (RawRecords) of_vector_cores =
      raw_folder_load (self->folder, "ts_track.aiv_data", SCHEDULER_SIZE, RAW_MAGIC_SIZE);

  self->scheduler = raw_folder_load (self->folder, "ts_track.data", SCHEDULER_SIZE, RAW_MAGIC_SIZE);
  for (guint32 i = 0; i < of_vector_cores.length; i++)
    profpipe_storage_append (self->scheduler.items, self->scheduler.length,
                             of_vector_cores.items[i]);
  raw_records_sort (&self->scheduler, 8);
}

static void
device_clear (RawDevice *self)
{
  profpipe_storage_free (self->logs);
  profpipe_storage_free (self->readings);
  profpipe_storage_free (self->sums);
  profpipe_storage_free (self->runs);
  profpipe_storage_free (self->frequencies);
  profpipe_storage_free (self->tracks.items);
  raw_map_clear (&self->first_runs);
  raw_records_clear (&self->scheduler);
  raw_records_clear (&self->ai_cpu);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (RawDevice, device_clear)

void
raw_device_decode (RawFolder *folder, RawHost *host, AscendBuilder *builder,
                   const char *const *columns, const RawMap *markers, GCancellable *cancellable)
{
  g_auto (RawDevice) self = { .folder = folder,
                              .host = host,
                              .builder = builder,
                              .chip = raw_chip_of_folder (folder),
                              .is_detailed = is_detailed (folder),
                              .has_batches = has_batches (folder) };

  /* Keep to the meaning that `Free` has in the exports of the capture's own time. */
  if (raw_folder_get_fact (folder, "drvVersion", 0) < FIRST_DRIVER_WITH_BATCHES)
    ascend_builder_bound_by_work (builder);
  load_scheduler (&self);
  self.ai_cpu = raw_folder_load (folder, "aicpu.data", 256, RAW_MAGIC_HOST);
  raw_records_sort (&self.ai_cpu, 16);
  if (self.chip == RAW_CHIP_910B || self.chip == RAW_CHIP_310B)
    raw_stars_load (&self);
  else
    raw_hwts_load (&self);
  raw_device_pair_logs (&self);
  if (g_cancellable_is_cancelled (cancellable))
    return;
  self.tracks = raw_host_list_tracks (host, folder->device);
  raw_device_join (&self);
  raw_device_add_frequency (&self);
  raw_device_add_tasks (&self, columns);
  if (g_cancellable_is_cancelled (cancellable))
    return;
  raw_device_add_communication (&self);
  raw_device_add_marks (&self, markers);
  raw_device_add_iterations (&self);
  raw_device_add_memory (&self);
  raw_device_add_samples (&self);
  raw_device_add_side_tables (&self);
  raw_folder_report_stamps (folder);
}
