/* SPDX-License-Identifier: Apache-2.0 */
/* The few facts taken from a trace's header. The rest can identify people and machines. */
#include "kineto.h"

static void
copy_integer (ProfpipeSegment *segment, const char *attribute, const char *object, gsize length,
              const char *key)
{
  gint64 number = 0;
  const char *value = profpipe_json_find (object, length, key, &length);

  if (!profpipe_json_get_decimal (value, length, 0, &number) || number < 0)
    return;
  g_autofree char *text = g_strdup_printf ("%" G_GINT64_FORMAT, number);
  profpipe_segment_set_attribute (segment, attribute, text);
}

/* On ROCm the events count the CPUs among the devices and the properties do not, so an id may be
 * missing. The name is still known if all listed devices share it. */
static char *
dup_device_name (const char *properties, gsize length, int device)
{
  g_autofree char *shared = NULL;
  gboolean all_equal = TRUE;
  gsize position = 0, entry_length = 0, size = 0;
  const char *entry = NULL;

  while ((entry = profpipe_json_next (properties, length, &position, NULL, NULL, &entry_length))) {
    const char *value = profpipe_json_find (entry, entry_length, "name", &size);
    g_autofree char *name = profpipe_json_dup_text (value, size);
    gint64 id = -1;

    value = profpipe_json_find (entry, entry_length, "id", &size);
    if (profpipe_json_get_decimal (value, size, 0, &id) && id == device)
      return g_steal_pointer (&name);
    if (shared == NULL)
      shared = g_steal_pointer (&name);
    else
      all_equal &= g_strcmp0 (shared, name) == 0;
  }
  return all_equal ? g_steal_pointer (&shared) : NULL;
}

static void
name_devices (ProfpipeSegment *segment, const char *properties, gsize length)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (guint32 track = 0; track < profpipe_segment_get_n_tracks (segment); track++) {
    int device = profpipe_segment_get_track_device (segment, track);
    if (device < 0 || !g_hash_table_add (seen, GINT_TO_POINTER (device)))
      continue;
    g_autofree char *key = g_strdup_printf ("device-name.%d", device);
    g_autofree char *name = dup_device_name (properties, length, device);
    if (name != NULL && name[0] != '\0')
      profpipe_segment_set_attribute (segment, key, name);
  }
}

void
kineto_read_header (KinetoTrace *trace, const char *header)
{
  gsize header_length = header != NULL ? strlen (header) : 0;
  gsize length = 0;
  const char *value = profpipe_json_find (header, header_length, "distributedInfo", &length);

  copy_integer (trace->segment, "rank", value, length, "rank");
  copy_integer (trace->segment, "world-size", value, length, "world_size");
  copy_integer (trace->segment, "time-base", header, header_length, "baseTimeNanoseconds");
  value = profpipe_json_find (header, header_length, "deviceProperties", &length);
  name_devices (trace->segment, value, length);
}
