/* SPDX-License-Identifier: Apache-2.0 */
/* Where the time of each device and each step went: `device`, `devices` and `steps`. */
#include "members.h"
#include "stages.h"
#include "steps.h"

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

  gint64 span = bounds[n_bounds - 1] - bounds[0] -
                profpipe_intervals_measure (device->unrecorded, bounds[0], bounds[n_bounds - 1]);
  json_object_set_int_member (object, "kernel_start_ns", bounds[0]);
  json_object_set_int_member (object, "kernel_span_ns", span);
  json_object_set_int_member (object, "kernel_free_ns", span - intervals_total (device->running));
}

static void
describe_device (JsonObject *object, const Device *device)
{
  gint64 launchless = 0, kernels = profpipe_device_count_kernels (device->object, &launchless);
  gint64 unrecorded = intervals_total (device->unrecorded);

  json_object_set_int_member (object, "id", device->id);
  member_set_text (object, "name",
                   profpipe_device_get_fact (device->object, PROFPIPE_DEVICE_FACT_NAME));
  device_set_origin (device, object);
  json_object_set_int_member (object, "start_ns", device->start);
  json_object_set_int_member (object, "span_ns", device->end - device->start - unrecorded);
  device_set_buckets (device, object, device->start, device->end);
  if (unrecorded > 0) {
    json_object_set_int_member (object, "idle_ns",
                                json_object_get_int_member (object, "idle_ns") - unrecorded);
    json_object_set_int_member (object, "unrecorded_ns", unrecorded);
  }
  json_object_set_int_member (object, "kernels", kernels);
  json_object_set_int_member (object, "launchless_kernels", launchless);
  set_kernel_span (object, device);
}

static void
list_steps (ProfpipeContext *context, ProfpipeSteps *steps, const Device *device)
{
  for (guint32 i = 0; i < profpipe_steps_get_length (steps); i++) {
    g_autoptr (JsonObject) object = json_object_new ();
    g_autoptr (JsonNode) entry = json_node_init_object (json_node_alloc (), object);

    step_describe (object, steps, i, device);
    profpipe_context_append_summary (context, "steps", entry);
  }
}

static void
copy_attribute (JsonObject *members, const char *key, ProfpipeTimeline *timeline,
                const char *attribute)
{
  const char *text = profpipe_timeline_get_attribute (timeline, attribute);
  gint64 value = 0;

  if (text != NULL && profpipe_parse_decimal (text, -1, 0, &value))
    json_object_set_int_member (members, key, value);
}

static void
report_launchless (ProfpipeContext *context, const Device *device)
{
  gint64 launchless = 0, kernels = profpipe_device_count_kernels (device->object, &launchless);

  if (launchless > 0)
    profpipe_context_report_coded (
        context, PROFPIPE_SEVERITY_GAP, PROFPIPE_HEALTH_NO_LAUNCH, NULL,
        "device %d: %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT
        " kernels have no launch in the capture; they are counted, but the "
        "idle time before them has no known cause",
        device->id, launchless, kernels);
}

static void
report_strays (ProfpipeContext *context, ProfpipeTimeline *timeline)
{
  static const char *const faults[] = {
    [PROFPIPE_STRAY_LOST] = "lack a start or a duration, and lie far from all others",
    [PROFPIPE_STRAY_EARLY] = "start impossibly long before their launch",
    [PROFPIPE_STRAY_OVERRUN] = "have an impossible duration, as their queue goes on meanwhile",
    [PROFPIPE_STRAY_LATE] = "start impossibly long after their launch",
  };
  gint64 counts[G_N_ELEMENTS (faults)] = { 0 }, n_steps = 0;

  for (ProfpipeEvent event = { 0 }; profpipe_timeline_next (
           timeline, PROFPIPE_WORK_ROLES | ROLE (STEP), PROFPIPE_WALK_STRAYS, &event);) {
    ProfpipeStray stray =
        profpipe_timeline_get_stray (timeline, profpipe_event_get_segment (event), event.row);

    if (profpipe_event_get_role (event) == PROFPIPE_ROLE_STEP)
      n_steps += stray != PROFPIPE_STRAY_NONE;
    else if (stray < G_N_ELEMENTS (faults))
      counts[stray]++;
  }
  for (gsize stray = PROFPIPE_STRAY_LOST; stray < G_N_ELEMENTS (faults); stray++)
    if (counts[stray] > 0)
      profpipe_context_report_coded (
          context, PROFPIPE_SEVERITY_GAP, PROFPIPE_HEALTH_IMPOSSIBLE_TIMES, NULL,
          "device events that %s, are left out of the span: %" G_GINT64_FORMAT, faults[stray],
          counts[stray]);
  if (n_steps > 0)
    profpipe_context_report_coded (
        context, PROFPIPE_SEVERITY_GAP, PROFPIPE_HEALTH_IMPOSSIBLE_TIMES, NULL,
        "steps whose times are lost are not listed: %" G_GINT64_FORMAT, n_steps);
}

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (ProfpipeTimeline) timeline = profpipe_context_get_timeline (context);
  g_autoptr (ProfpipeDevices) devices = profpipe_devices_new (timeline);
  g_autoptr (JsonObject) members = json_object_new ();
  /* A source knows more of its launches than the timeline shows, so its own word is enough. */
  gboolean launches_told = profpipe_context_has_health (context, PROFPIPE_HEALTH_NO_LAUNCH);
  GPtrArray *list = profpipe_devices_list (devices);
  Device chosen, device;
  const Device *busiest = device_init (&chosen, profpipe_devices_get_busiest (devices));

  report_strays (context, timeline);
  copy_attribute (members, "rank", timeline, "rank");
  copy_attribute (members, "world_size", timeline, "world-size");
  if (busiest != NULL)
    describe_device (member_add_object (members, "device"), busiest);

  JsonArray *all = member_add_array (members, "devices");
  for (guint i = 0; i < list->len && device_init (&device, list->pdata[i]) != NULL; i++) {
    describe_device (member_append_object (all), &device);
    if (!launches_told)
      report_launchless (context, &device);
  }
  steps_summarise (members, profpipe_devices_get_steps (devices));
  member_add_array (members, "steps");
  member_publish_all (context, members);
  list_steps (context, profpipe_devices_get_steps (devices), busiest);
  profpipe_context_add (context, PROFPIPE_PRODUCT_BREAKDOWN, devices);
  return TRUE;
}

static void
describe (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_set_summary (
      description, "Splits each device's and step's time into compute, communication and idle");
  profpipe_description_forgo_flows (description);
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, PROFPIPE_PRODUCT_TIMELINE);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_BREAKDOWN);
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "standard");
}

PROFPIPE_DEFINE_PARSER (ProfpipeBreakdown, profpipe_breakdown, NULL, describe, NULL, parse)
