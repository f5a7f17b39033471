/* SPDX-License-Identifier: Apache-2.0 */
/* The few facts taken from a trace's header. The rest can identify people and machines. */
#include <string.h>

#include "hardware.h"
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

typedef struct {
  const char *text;
  gsize length;
} Entry;

static char *
dup_member (Entry entry, const char *key)
{
  gsize length = 0;
  const char *value = profpipe_json_find (entry.text, entry.length, key, &length);

  return profpipe_json_dup_text (value, length);
}

static gint64
get_member (Entry entry, const char *key)
{
  gsize length = 0;
  gint64 number = 0;
  const char *value = profpipe_json_find (entry.text, entry.length, key, &length);

  return profpipe_json_get_decimal (value, length, 0, &number) ? number : -1;
}

/* On ROCm the events count the CPUs among the devices and the properties do not, so an id may be
 * missing. The first entry then serves, if all are alike. */
static Entry
find_entry (const char *properties, gsize length, int device)
{
  g_autofree char *shared = NULL;
  Entry first = { NULL, 0 }, entry = first;
  gboolean all_equal = TRUE;
  gsize position = 0;

  while ((entry.text =
              profpipe_json_next (properties, length, &position, NULL, NULL, &entry.length))) {
    g_autofree char *name = dup_member (entry, "name");

    if (get_member (entry, "id") == device)
      return entry;
    if (first.text == NULL) {
      first = entry;
      shared = g_steal_pointer (&name);
    } else {
      all_equal &= g_strcmp0 (shared, name) == 0 &&
                   get_member (first, "numSms") == get_member (entry, "numSms");
    }
  }
  return all_equal ? first : entry;
}

static void
describe_device (ProfpipeSegment *segment, int device, Entry entry)
{
  g_autofree char *name = dup_member (entry, "name");
  gint64 major = get_member (entry, "computeMajor"), minor = get_member (entry, "computeMinor");

  if (name != NULL && name[0] != '\0')
    profpipe_segment_set_device_fact (segment, NULL, device, PROFPIPE_DEVICE_FACT_NAME, name);
  hardware_set_count (segment, device, PROFPIPE_DEVICE_FACT_UNITS, get_member (entry, "numSms"));
  hardware_set_count (segment, device, PROFPIPE_DEVICE_FACT_MEMORY,
                      get_member (entry, "totalGlobalMem"));
  if (major < 0 || minor < 0)
    return;

  /* AMD's versions lack the last digit: 9.4 stands for gfx940 to gfx942. */
  gboolean is_amd =
      get_member (entry, "warpSize") == 64 ||
      (name != NULL && (strstr (name, "AMD") != NULL || strstr (name, "Radeon") != NULL));
  g_autofree char *architecture =
      g_strdup_printf ("%s%" G_GINT64_FORMAT "%" G_GINT64_FORMAT "%s", is_amd ? "gfx" : "sm_",
                       major, minor, is_amd ? "x" : "");
  profpipe_segment_set_device_fact (segment, NULL, device, PROFPIPE_DEVICE_FACT_ARCHITECTURE,
                                    architecture);
}

static void
describe_devices (ProfpipeSegment *segment, const char *properties, gsize length)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (guint32 track = 0; track < profpipe_segment_get_n_tracks (segment); track++) {
    int device = profpipe_segment_get_track_device (segment, track);

    if (device >= 0 && g_hash_table_add (seen, GINT_TO_POINTER (device)))
      describe_device (segment, device, find_entry (properties, length, device));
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
  describe_devices (trace->segment, value, length);
}
