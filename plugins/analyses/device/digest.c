/* SPDX-License-Identifier: Apache-2.0 */
/* The `rank-digest` hook: all that the cluster step needs of one rank, in a file of bounded size.
 */
#include "devices.h"
#include "members.h"
#include "stages.h"

#include <string.h>

#define FILE_NAME "rank_digest.json"

#define MAX_STEPS 1000
#define MAX_COLLECTIVES 5000
#define MAX_LINKS 256
#define MAX_NAME_BYTES 80
/* Under this size, latency and not bandwidth sets a transfer's time. */
#define LARGE_BYTES (256 << 10)
/* How many collectives may be under way at once, for the search of a transfer's own. */
#define MAX_OVERLAP 8

typedef struct {
  GObject parent;
} ProfpipeDigest;

typedef struct {
  ProfpipeTimeline *timeline;
  const Device *device; /* may be NULL */
  ProfpipeSteps *steps;
  ProfpipeIntervals *starved;       /* the device is idle while the host fetches a batch */
  ProfpipeIntervals *blocked;       /* it is idle while the host waits for a device */
  const ProfpipeEvent *collectives; /* by start */
  gsize n_collectives;
  JsonObject *root;
} Digest;

/* The number of events that start before a moment. */
static guint
count_before (const ProfpipeEvent *events, gsize n_events, gint64 time)
{
  guint low = 0, high = n_events;

  while (low < high) {
    guint middle = low + (high - low) / 2;

    if (profpipe_event_get_start (events[middle]) < time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static ProfpipeIntervals *
find_idle_during (const Digest *self, guint32 roles)
{
  g_autoptr (ProfpipeIntervals) times = profpipe_intervals_new ();

  for (ProfpipeEvent event = { 0 }; device_next (self->device, self->timeline, roles, &event);)
    if (profpipe_event_get_device (event) < 0)
      profpipe_intervals_add (times, profpipe_event_get_start (event),
                              profpipe_event_get_end (event));
  if (self->device == NULL)
    return g_steal_pointer (&times);
  return profpipe_intervals_combine (times, PROFPIPE_SET_DIFFERENCE, self->device->busy);
}

static void
describe_round (const Digest *self, JsonObject *round, gint64 start, gint64 end)
{
  const Device *device = self->device;

  json_object_set_int_member (round, "duration_ns", end - start);
  json_object_set_int_member (round, "input_ns",
                              profpipe_intervals_measure (self->starved, start, end));
  if (device == NULL)
    return;

  guint first = count_before (device->work, device->n_work, start),
        last = count_before (device->work, device->n_work, end);
  gint64 n_kernels = 0;
  for (guint i = first; i < last; i++)
    n_kernels += profpipe_event_get_role (device->work[i]) == PROFPIPE_ROLE_COMPUTE;
  device_set_buckets (device, round, start, end);
  json_object_set_int_member (round, "blocked_ns",
                              profpipe_intervals_measure (self->blocked, start, end));
  json_object_set_int_member (round, "preparing_ns",
                              first < last ? profpipe_event_get_start (device->work[first]) - start
                                           : 0);
  json_object_set_int_member (round, "kernels", n_kernels);
  json_object_set_int_member (round, "collectives",
                              count_before (self->collectives, self->n_collectives, end) -
                                  count_before (self->collectives, self->n_collectives, start));
}

/* A rank may lose its time between two steps, so that counts to the second. */
static void
add_steps (const Digest *self)
{
  JsonArray *array = member_add_array (self->root, "steps");
  guint32 count = profpipe_steps_get_length (self->steps);
  gint64 previous_id = 0, previous_end = 0;

  for (guint32 i = 0; i < MIN (count, MAX_STEPS); i++) {
    JsonObject *round = member_append_object (array);
    gint64 start = 0, end = 0;
    gint64 id = profpipe_steps_get (self->steps, i, NULL, NULL, &start, &end);

    if (i > 0 && id > previous_id && id - 1 == previous_id)
      start = MIN (start, previous_end);
    json_object_set_int_member (round, "id", id);
    describe_round (self, round, start, end);
    previous_id = id;
    previous_end = end;
  }
  json_object_set_int_member (self->root, "omitted_steps", count - MIN (count, MAX_STEPS));
}

static void
add_collectives (const Digest *self)
{
  JsonArray *array = member_add_array (self->root, "collectives");
  guint count = MIN (self->n_collectives, MAX_COLLECTIVES);

  for (guint i = 0; i < count; i++) {
    ProfpipeEvent event = self->collectives[i];
    const char *name = profpipe_event_get_name (event);
    g_autofree char *short_name =
        g_utf8_make_valid (name, (gssize) MIN (strcspn (name, "("), MAX_NAME_BYTES));
    guint32 step = profpipe_steps_find (self->steps, profpipe_event_get_start (event));
    JsonArray *row = json_array_new ();
    gint64 sequence = -1;

    json_array_add_string_element (row, short_name);
    json_array_add_string_element (row, profpipe_event_get_text (event, PROFPIPE_FIELD_GROUP));
    json_array_add_int_element (
        row, profpipe_event_get_field (event, PROFPIPE_FIELD_SEQUENCE, &sequence) ? sequence : -1);
    json_array_add_int_element (
        row, step != PROFPIPE_NONE ? profpipe_steps_get (self->steps, step, NULL, NULL, NULL, NULL)
                                   : -1);
    json_array_add_int_element (row, profpipe_event_get_start (event));
    json_array_add_int_element (row, profpipe_event_get_duration (event));
    json_array_add_array_element (array, row);
  }
  json_object_set_int_member (self->root, "omitted_collectives", self->n_collectives - count);
}

/* A peer's number is local to the group of the collective that a transfer is part of. */
static const char *
find_group (const Digest *self, ProfpipeEvent transfer)
{
  guint count = count_before (self->collectives, self->n_collectives,
                              profpipe_event_get_start (transfer) + 1);

  for (guint back = 1; back <= MIN (count, MAX_OVERLAP); back++) {
    ProfpipeEvent collective = self->collectives[count - back];

    if (profpipe_event_get_end (collective) > profpipe_event_get_start (transfer))
      return profpipe_event_get_text (collective, PROFPIPE_FIELD_GROUP);
  }
  return "";
}

static void
add_to_member (JsonObject *object, const char *key, gint64 amount)
{
  json_object_set_int_member (
      object, key, add_capped (json_object_get_int_member_with_default (object, key, 0), amount));
}

static void
add_links (const Digest *self)
{
  g_autoptr (GHashTable) links = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  JsonArray *array = member_add_array (self->root, "links");

  for (Transfer transfer = { 0 }; device_next_transfer (self->device, self->timeline, &transfer);) {
    const char *group = find_group (self, transfer.event);
    gint64 bytes = transfer.bytes, duration = profpipe_event_get_duration (transfer.event);
    g_autofree char *key =
        g_strdup_printf ("%" G_GINT64_FORMAT "\n%s\n%s", transfer.peer, group, transfer.transport);
    JsonObject *link = g_hash_table_lookup (links, key);
    if (link == NULL && g_hash_table_size (links) == MAX_LINKS)
      continue;
    if (link == NULL) {
      link = member_append_object (array);
      json_object_set_int_member (link, "peer", transfer.peer);
      member_set_text (link, "group", group);
      member_set_text (link, "transport", transfer.transport);
      g_hash_table_insert (links, g_steal_pointer (&key), link);
    }
    add_to_member (link, "bytes", bytes);
    add_to_member (link, "total_ns", duration);
    add_to_member (link, "large_bytes", bytes >= LARGE_BYTES ? bytes : 0);
    add_to_member (link, "large_ns", bytes >= LARGE_BYTES ? duration : 0);
  }
}

static void
copy_from_summary (JsonObject *root, ProfpipeContext *context)
{
  static const char *const keys[] = {
    "rank", "world_size", "device", "devices", "findings", "waits"
  };
  g_autoptr (JsonNode) summary = profpipe_context_dup_summary (context);

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++) {
    JsonNode *value = json_object_get_member (json_node_get_object (summary), keys[i]);

    if (value != NULL)
      json_object_set_member (root, keys[i], json_node_copy (value));
  }
}

static void
fill (JsonObject *root, ProfpipeDevices *devices)
{
  profpipe_autostorage ProfpipeEvent *collectives = NULL;
  Device busiest;
  const Device *device = device_init (&busiest, profpipe_devices_get_busiest (devices));
  Digest self = { .timeline = profpipe_devices_get_timeline (devices),
                  .device = device,
                  .steps = device != NULL ? profpipe_device_get_recorded_steps (device->object)
                                          : profpipe_timeline_get_steps (
                                                profpipe_devices_get_timeline (devices)),
                  .root = root };
  g_autoptr (ProfpipeIntervals) starved = find_idle_during (&self, ROLE (DATA));
  g_autoptr (ProfpipeIntervals) waiting = find_idle_during (&self, ROLE (WAIT));
  g_autoptr (ProfpipeIntervals) blocked =
      profpipe_intervals_combine (waiting, PROFPIPE_SET_DIFFERENCE, starved);

  self.starved = starved;
  self.blocked = blocked;
  for (guint i = 0; device != NULL && i < device->n_work; i++)
    if (profpipe_event_get_role (device->work[i]) == PROFPIPE_ROLE_COMMUNICATION)
      profpipe_storage_append (collectives, self.n_collectives, device->work[i]);
  self.collectives = collectives;
  add_steps (&self);
  if (device == NULL)
    return;
  describe_round (&self, member_add_object (root, "whole"), device->start, device->end);
  add_links (&self);
  add_collectives (&self);
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  ProfpipeDevices *devices = profpipe_context_get_devices (context);
  g_autoptr (JsonObject) root = json_object_new ();

  if (devices == NULL) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT, "there is no breakdown to digest");
    return FALSE;
  }

  ProfpipeOutput *output = profpipe_context_create_output (context, FILE_NAME, error);
  if (output == NULL)
    return FALSE;
  json_object_set_int_member (root, "format", 1);
  copy_from_summary (root, context);
  fill (root, devices);

  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), root);
  g_autoptr (GString) text = g_string_new (NULL);
  profpipe_append_json_node (text, node);
  profpipe_output_print (output, g_string_append_c (text, '\n')->str);
  return TRUE;
}

static void
describe (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description, "Writes what the cluster step reads of this rank");
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, PROFPIPE_PRODUCT_BREAKDOWN);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PROFPIPE_PRODUCT_FINDINGS);
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, FILE_NAME);
}

PROFPIPE_DEFINE_POST_HOOK (ProfpipeDigest, profpipe_digest, NULL, describe, run)
