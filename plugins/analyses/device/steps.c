/* SPDX-License-Identifier: Apache-2.0 */
#include "steps.h"

#include "members.h"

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
set_batch (JsonObject *object, ProfpipeSteps *steps, guint32 position)
{
  gint64 requests = 0, tokens = 0;
  const char *phase = profpipe_steps_get_batch (steps, position, &requests, &tokens);

  if (phase != NULL)
    json_object_set_string_member (object, "phase", phase);
  if (requests > 0)
    json_object_set_int_member (object, "requests", requests);
  if (tokens > 0)
    json_object_set_int_member (object, "tokens", tokens);
}

static void
describe_median (JsonArray *array, ProfpipeSteps *steps, guint32 median)
{
  const char *phase = profpipe_steps_get_batch (steps, median, NULL, NULL);
  JsonObject *object = member_append_object (array);
  gint64 start = 0, end = 0, count = 0;

  for (guint32 i = 0; i < profpipe_steps_get_length (steps); i++)
    count += profpipe_steps_get_batch (steps, i, NULL, NULL) == phase;
  json_object_set_int_member (object, "id",
                              profpipe_steps_get (steps, median, NULL, NULL, &start, &end));
  json_object_set_int_member (object, "duration_ns", end - start);
  json_object_set_int_member (object, "steps", count);
  set_batch (object, steps, median);
}

/* One for each phase, that which takes most time first. */
static void
describe_medians (JsonArray *array, ProfpipeSteps *steps)
{
  static const char *const phases[] = { "prefill", "decode", "mixed" };
  guint32 first = profpipe_steps_find_median (steps, NULL);

  describe_median (array, steps, first);
  for (gsize i = 0; i < G_N_ELEMENTS (phases); i++) {
    guint32 median = profpipe_steps_find_median (steps, phases[i]);

    if (median != PROFPIPE_NONE && median != first)
      describe_median (array, steps, median);
  }
}

void
steps_summarise (JsonObject *members, ProfpipeSteps *steps)
{
  if (profpipe_steps_get_length (steps) == 0)
    return;
  json_object_set_string_member (members, "steps_from",
                                 profpipe_steps_are_inferred (steps) ? "inferred" : "marked");
  if (profpipe_steps_get_basis (steps) != NULL)
    json_object_set_string_member (members, "steps_basis", profpipe_steps_get_basis (steps));
  describe_medians (member_add_array (members, "median_steps"), steps);
}

void
step_describe (JsonObject *object, ProfpipeSteps *steps, guint32 position, const Device *device)
{
  gint64 host_start = 0, host_end = 0, start = 0, end = 0;
  gint64 id = profpipe_steps_get (steps, position, &host_start, &host_end, &start, &end);

  json_object_set_int_member (object, "id", id);
  json_object_set_int_member (object, "start_ns", start);
  json_object_set_int_member (object, "duration_ns", end - start);
  json_object_set_int_member (object, "host_ns", host_end - host_start);
  set_batch (object, steps, position);
  if (device != NULL) {
    device_set_buckets (device, object, start, end);
    set_margins (object, device, start, end);
  }
}
