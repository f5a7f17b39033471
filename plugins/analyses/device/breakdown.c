/* SPDX-License-Identifier: Apache-2.0 */
/* Where the time of each device and each step went: `device`, `devices` and `steps`. */
#include "members.h"
#include "stages.h"

#include <string.h>

typedef struct {
  GObject parent;
} ProfpipeBreakdown;

/* The vendors' own breakdowns ignore copies; these figures can be held against theirs. */
static void
set_kernel_span (JsonObject *object, const Device *device)
{
  gsize n_bounds = 0;
  const gint64 *bounds = profpipe_intervals_get_bounds (device->running, &n_bounds);

  if (n_bounds == 0)
    return;

  gint64 span = bounds[n_bounds - 1] - bounds[0];
  json_object_set_int_member (object, "kernel_start_ns", bounds[0]);
  json_object_set_int_member (object, "kernel_span_ns", span);
  json_object_set_int_member (object, "kernel_free_ns", span - intervals_total (device->running));
}

static void
describe_device (JsonObject *object, const Sources *sources, const Device *device)
{
  g_autofree char *key = g_strdup_printf ("device-name.%d", device->id);

  json_object_set_int_member (object, "id", device->id);
  member_set_text (object, "name", sources_get_attribute (sources, key));
  json_object_set_int_member (object, "start_ns", device->start);
  json_object_set_int_member (object, "span_ns", device->end - device->start);
  device_set_buckets (device, object, device->start, device->end);
  json_object_set_int_member (object, "kernels", device->kernels);
  json_object_set_int_member (object, "launchless_kernels", device->launchless);
  set_kernel_span (object, device);
}

/* The idle time before the first work of a window, and after its last. */
static void
set_margins (JsonObject *object, const Device *device, gint64 start, gint64 end)
{
  gsize n_bounds = 0;
  const gint64 *bounds = profpipe_intervals_get_bounds (device->busy, &n_bounds);
  gint64 preparing = end - start, finishing = 0;

  if (profpipe_intervals_measure (device->busy, start, end) > 0) {
    gsize first = intervals_search (device->busy, start);
    gsize last = intervals_search (device->busy, end - 1);

    preparing = first % 2 == 1 ? 0 : bounds[first] - start;
    finishing = last % 2 == 1 ? 0 : end - bounds[last - 1];
  }
  json_object_set_int_member (object, "preparing_ns", preparing);
  json_object_set_int_member (object, "finishing_ns", finishing);
}

static void
describe_steps (JsonArray *array, ProfpipeSteps *steps, const Device *device)
{
  for (guint32 i = 0; i < profpipe_steps_get_length (steps); i++) {
    JsonObject *object = member_append_object (array);
    gint64 host_start = 0, host_end = 0, start = 0, end = 0;
    gint64 id = profpipe_steps_get (steps, i, &host_start, &host_end, &start, &end);

    json_object_set_int_member (object, "id", id);
    json_object_set_int_member (object, "start_ns", start);
    json_object_set_int_member (object, "duration_ns", end - start);
    json_object_set_int_member (object, "host_ns", host_end - host_start);
    if (device == NULL)
      continue;
    device_set_buckets (device, object, start, end);
    set_margins (object, device, start, end);
  }
}

static void
copy_attribute (JsonObject *members, const char *key, const Sources *sources, const char *attribute)
{
  const char *text = sources_get_attribute (sources, attribute);
  gint64 value = 0;

  if (text != NULL && profpipe_parse_decimal (text, -1, 0, &value))
    json_object_set_int_member (members, key, value);
}

/* A source knows more of its launches than the timeline shows, so its own word is enough. */
static gboolean
health_tells_of_launches (ProfpipeContext *context)
{
  g_autoptr (JsonNode) summary = profpipe_context_dup_summary (context);
  JsonArray *health = json_object_get_array_member (json_node_get_object (summary), "health");

  for (guint i = 0; i < json_array_get_length (health); i++)
    if (strstr (
            json_object_get_string_member (json_array_get_object_element (health, i), "problem"),
            "no launch") != NULL)
      return TRUE;
  return FALSE;
}

static void
report_launchless (ProfpipeContext *context, const Device *device)
{
  if (device->launchless > 0)
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, NULL,
                             "device %d: %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT
                             " kernels have no launch in the capture; they are counted, but the "
                             "idle time before them has no known cause",
                             device->id, device->launchless, device->kernels);
}

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (ProfpipeTimeline) timeline = profpipe_context_get_timeline (context);
  g_autoptr (ProfpipeDevices) devices = profpipe_devices_new (timeline);
  g_autoptr (JsonObject) members = json_object_new ();
  gboolean launches_told = health_tells_of_launches (context);

  if (devices->strays > 0)
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, NULL,
                             "device events that lack a start or a duration, and lie far from all "
                             "others, are left out of the span: %" G_GINT64_FORMAT,
                             devices->strays);
  copy_attribute (members, "rank", &devices->sources, "rank");
  copy_attribute (members, "world_size", &devices->sources, "world-size");
  if (devices->busiest != NULL)
    describe_device (member_add_object (members, "device"), &devices->sources, devices->busiest);

  JsonArray *all = member_add_array (members, "devices");
  for (guint i = 0; i < devices->all->len; i++) {
    describe_device (member_append_object (all), &devices->sources, devices->all->pdata[i]);
    if (!launches_told)
      report_launchless (context, devices->all->pdata[i]);
  }
  describe_steps (member_add_array (members, "steps"), devices->steps, devices->busiest);
  member_publish_all (context, members);
  profpipe_context_add (context, PRODUCT_BREAKDOWN, devices);
  return TRUE;
}

ProfpipeDevices *
breakdown_get_devices (ProfpipeContext *context)
{
  g_autoptr (GPtrArray) products = profpipe_context_list (context, PRODUCT_BREAKDOWN);
  gpointer last = products->len > 0 ? products->pdata[products->len - 1] : NULL;

  return PROFPIPE_IS_DEVICES (last) ? last : NULL;
}

static void
describe (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_set_summary (
      description, "Splits each device's and step's time into compute, communication and idle");
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, PROFPIPE_PRODUCT_TIMELINE);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PRODUCT_BREAKDOWN);
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "standard");
}

PROFPIPE_DEFINE_PARSER (ProfpipeBreakdown, profpipe_breakdown, NULL, describe, NULL, parse)
