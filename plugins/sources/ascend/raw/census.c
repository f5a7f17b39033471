/* SPDX-License-Identifier: Apache-2.0 */
/* When the kernels in the devices' logs began, without the joins that would name them. */
#include "device.h"
#include "raw.h"

/* Only STARS tells a task's type in its log. */
static gboolean
is_kernel (const RawDevice *device, const RawLog *log, guint8 verdicts[2][256])
{
  gboolean is_subtask = log->context != PROFPIPE_NONE;
  guint8 *verdict = &verdicts[is_subtask][log->type];

  if (*verdict == 0) {
    g_autofree char *word =
        raw_enum_dup_word (is_subtask ? RAW_ENUM_SUBTASK : RAW_ENUM_ENTRY, log->type);

    *verdict = 1 + (device->chip <= RAW_CHIP_310P ||
                    ascend_classify_task (word, "any") == ASCEND_TASK_KERNEL);
  }
  return *verdict == 2;
}

static void
add_device (RawFolder *folder, AscendStarts *starts)
{
  g_autofree RawHost *no_host = g_new0 (RawHost, 1);
  RawDevice device = { .folder = folder, .host = no_host, .chip = raw_chip_of_folder (folder) };
  guint8 verdicts[2][256] = { { 0 } };
  gint64 time = 0;

  if (device.chip >= RAW_CHIP_910B)
    raw_stars_load_logs (&device);
  else if (device.chip != RAW_CHIP_UNKNOWN)
    raw_hwts_load_logs (&device);
  for (guint32 i = 0; i < device.n_logs; i++)
    if (!device.logs[i].is_end && is_kernel (&device, &device.logs[i], verdicts) &&
        raw_folder_convert (folder, device.logs[i].stamp, &time) && time >= folder->begin)
      profpipe_storage_append (starts->times, starts->length, time);
  profpipe_storage_free (device.logs);
}

void
ascend_raw_list_kernels (const char *profile, AscendStarts *starts)
{
  g_autoptr (ProfpipeContext) quiet = profpipe_context_new_for_reading (profile);
  g_autofree char *host_path = g_build_filename (profile, "host", NULL);
  g_autoptr (RawFolder) host = raw_folder_new (quiet, host_path, NULL);
  g_auto (GStrv) devices = profpipe_list_folder (profile, RAW_DEVICE_PATTERN);

  for (char **path = devices; *path != NULL; path++) {
    g_autoptr (RawFolder) folder = raw_folder_new (quiet, *path, host);

    add_device (folder, starts);
  }
}
