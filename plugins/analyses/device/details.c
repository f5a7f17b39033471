/* SPDX-License-Identifier: Apache-2.0 */
#include "details.h"

#include "members.h"
#include "steps.h"

#define SET_UP_KERNELS 20
#define MOST_DEVICES 128
#define MOST_STEPS 1000

/* The devices share these. The rows are those of each kind of list. */
#define STEPS_IN_ALL 2000
#define ROWS_IN_ALL 256

gboolean
device_is_in_use (ProfpipeDevices *devices, ProfpipeDevice *device)
{
  gint64 most = profpipe_device_count_kernels (profpipe_devices_get_busiest (devices), NULL);

  return profpipe_device_count_kernels (device, NULL) > MIN (most / 100, SET_UP_KERNELS);
}

static gint64
get_busy (ProfpipeDevice *device)
{
  return intervals_total (profpipe_device_get_intervals (device, PROFPIPE_ACTIVITY_BUSY));
}

static int
compare_devices (gconstpointer a, gconstpointer b, gpointer devices)
{
  ProfpipeDevice *first = *(ProfpipeDevice *const *) a, *second = *(ProfpipeDevice *const *) b;
  int order = COMPARE (device_is_in_use (devices, second), device_is_in_use (devices, first));

  return order != 0 ? order : COMPARE (get_busy (first), get_busy (second));
}

static guint32
find_longest_step (ProfpipeSteps *steps, guint32 first, guint32 end)
{
  guint32 longest = first;
  gint64 most = 0;

  for (guint32 i = first; i < end; i++) {
    gint64 from = 0, to = 0;

    profpipe_steps_get (steps, i, NULL, NULL, &from, &to);
    if (to - from > most)
      longest = i;
    most = MAX (most, to - from);
  }
  return longest;
}

static void
describe (JsonObject *entry, const Device *device, guint32 most_steps)
{
  ProfpipeSteps *steps = profpipe_device_get_steps (device->object);
  guint32 n_steps = profpipe_steps_get_length (steps);
  guint32 stride = MAX ((n_steps + most_steps - 1) / most_steps, 1);

  json_object_set_int_member (entry, "id", device->id);
  device_set_origin (device, entry);
  steps_summarise (entry, steps);
  json_object_set_int_member (entry, "step_count", n_steps);
  json_object_set_int_member (entry, "step_stride", stride);

  JsonArray *list = member_add_array (entry, "steps");
  for (guint32 first = 0; first < n_steps; first += stride)
    step_describe (member_append_object (list), steps,
                   find_longest_step (steps, first, MIN (first + stride, n_steps)), device);
}

void
details_init (Details *self, ProfpipeDevices *devices)
{
  g_autoptr (GPtrArray) others = g_ptr_array_new ();

  *self = (Details){ json_array_new (), g_hash_table_new (NULL, NULL) };
  g_ptr_array_extend (others, profpipe_devices_list (devices), NULL, NULL);
  g_ptr_array_remove (others, profpipe_devices_get_busiest (devices));
  g_ptr_array_sort_with_data (others, compare_devices, devices);

  guint count = MIN (others->len, MOST_DEVICES);
  for (guint i = 0; i < count; i++) {
    JsonObject *entry = member_append_object (self->entries);
    Device device;

    describe (entry, device_init (&device, others->pdata[i]),
              MIN (STEPS_IN_ALL / count, MOST_STEPS));
    g_hash_table_insert (self->by_device, others->pdata[i], entry);
  }
}

void
details_clear (Details *self)
{
  g_clear_pointer (&self->entries, json_array_unref);
  g_clear_pointer (&self->by_device, g_hash_table_unref);
}

gboolean
details_has (const Details *self, ProfpipeDevice *device)
{
  return g_hash_table_contains (self->by_device, device);
}

/* A path's kernels that are cut off join its `rest`. */
static void
drop_last_row (JsonArray *list, JsonNode *rest)
{
  static const char *const keys[] = { "names", "calls", "total_ns" };
  guint last = json_array_get_length (list) - 1;

  for (gsize i = 0; rest != NULL && i < G_N_ELEMENTS (keys); i++)
    json_object_set_int_member (
        json_node_get_object (rest), keys[i],
        add_capped (node_get_integer (rest, keys[i], 0),
                    node_get_integer (json_array_get_element (list, last), keys[i], 1)));
  json_array_remove_element (list, last);
}

static void
shorten (JsonNode *list, JsonNode *rest, guint most)
{
  while (node_get_length (list) > most)
    drop_last_row (json_node_get_array (list), rest);
}

void
details_add (Details *self, ProfpipeDevice *device, JsonObject *members)
{
  static const char *const keys[] = { "idle", "critical_path", "input", "waits", "links" };
  static const char *const lists[] = { "top", "top_gaps", "top_places" };
  JsonObject *entry = g_hash_table_lookup (self->by_device, device);
  guint most = ROWS_IN_ALL / json_array_get_length (self->entries);

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++) {
    JsonNode *member = json_object_get_member (members, keys[i]);

    if (member == NULL)
      continue;
    shorten (member, NULL, most);
    for (gsize j = 0; j < G_N_ELEMENTS (lists); j++)
      shorten (node_get_member (member, lists[j]), node_get_member (member, "rest"), most);
    /* The loader's stages are the same for all devices. */
    if (node_get_member (member, "stages") != NULL)
      json_object_remove_member (json_node_get_object (member), "stages");
    json_object_set_member (entry, keys[i], json_node_copy (member));
  }
}

void
details_publish (const Details *self, ProfpipeContext *context)
{
  g_autoptr (JsonNode) node = json_node_init_array (json_node_alloc (), self->entries);

  if (json_array_get_length (self->entries) > 0)
    profpipe_context_set_summary (context, "device_details", node);
}
