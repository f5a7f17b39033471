/* SPDX-License-Identifier: Apache-2.0 */
/* The chips' names, as a database has them, for the sources that do not. */
#include "reader.h"

#include <string.h>

static const char *
find_name (gint64 platform)
{
  static const struct {
    gint64 platform;
    const char *name;
  } chips[] = {
    { 0, "Ascend310" },  { 1, "Ascend910A" }, { 4, "Ascend310P" }, { 5, "Ascend910B" },
    { 7, "Ascend310B" }, { 15, "Ascend950" }, { 16, "Ascend950" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (chips); i++)
    if (chips[i].platform == platform)
      return chips[i].name;
  return NULL;
}

static void
name_chip (const AscendReading *reading, const char *folder)
{
  g_auto (GStrv) paths = profpipe_list_folder (folder, "info\\.json\\.\\d+");
  g_autoptr (JsonObject) info =
      paths[0] != NULL ? ascend_json_read (reading->context, paths[0], NULL, FALSE) : NULL;
  int device = (int) g_ascii_strtoll (strrchr (folder, '_') + 1, NULL, 10);
  gint64 platform = -1;

  if (ascend_json_get_decimal (info, "platform_version", 0, &platform) &&
      find_name (platform) != NULL)
    profpipe_segment_set_device_fact (reading->tasks->segment, NULL, device,
                                      PROFPIPE_DEVICE_FACT_NAME, find_name (platform));
}

void
ascend_name_chips (const AscendReading *reading)
{
  for (char **profile = reading->capture->profiles; *profile != NULL; profile++) {
    g_auto (GStrv) folders = profpipe_list_folder (*profile, "device_\\d{1,4}");

    for (char **folder = folders; *folder != NULL; folder++)
      name_chip (reading, *folder);
  }
}
