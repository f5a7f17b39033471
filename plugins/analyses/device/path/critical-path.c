/* SPDX-License-Identifier: Apache-2.0 */
/* The chain of dependent work that makes one step as long as it is: `critical_path`. */
#include "../tally.h"
#include "walk.h"

#define N_KERNELS 10

/* Of the steps with device work, that of median length in the phase that takes most time. */
static guint32
choose_step (const Analysis *self)
{
  guint32 length = profpipe_steps_get_length (self->steps), count = 0;
  guint32 median = profpipe_steps_find_median (self->steps, NULL);
  const char *phase = profpipe_steps_get_batch (self->steps, median, NULL, NULL);
  profpipe_autostorage gint64 *durations = profpipe_storage_new (gint64, length);
  profpipe_autostorage guint32 *order = profpipe_storage_new (guint32, length);

  for (gboolean any_phase = FALSE; any_phase <= TRUE && count == 0; any_phase++) {
    for (guint32 i = 0; i < length; i++) {
      Span window = { 0 };

      profpipe_steps_get (self->steps, i, NULL, NULL, &window.start, &window.end);
      durations[i] = window.end - window.start;
      if (profpipe_intervals_measure (self->device->busy, window.start, window.end) > 0 &&
          (any_phase || profpipe_steps_get_batch (self->steps, i, NULL, NULL) == phase))
        order[count++] = i;
    }
  }
  profpipe_sort_rows (order, count, durations);
  return count > 0 ? order[(count - 1) / 2] : median;
}

static void
describe_path (const Path *path, JsonObject *object)
{
  static const char *const keys[] = { "host_ns", "compute_ns",      "communication_ns",
                                      "copy_ns", "launch_delay_ns", "kernel_gap_ns" };
  gint64 total = 0;

  for (PathPart part = 0; part < PATH_N_PARTS; part++)
    total += path->parts[part];
  json_object_set_int_member (object, "total_ns", total);
  for (PathPart part = 0; part < PATH_N_PARTS; part++)
    json_object_set_int_member (object, keys[part], path->parts[part]);
  json_object_set_int_member (object, "between_operators_ns", path->between_operators);
  tally_describe (path->kernels, object, N_KERNELS);
}

void
analyse_critical_path (Analysis *self, guint step)
{
  guint32 n_steps = profpipe_steps_get_length (self->steps);

  if (!analysis_needs_device (self, "critical_path"))
    return;
  if (step > MAX (n_steps, 1)) {
    analysis_skip (self, "critical_path",
                   "the capture has fewer steps than critical-path-step asks for");
    return;
  }

  g_autoptr (ProfpipeTally) kernels = profpipe_tally_new ();
  JsonObject *object = member_add_object (self->members, "critical_path");
  Span window = self->window, range = { 0 };
  Path path = { .kernels = kernels };

  if (n_steps > 0) {
    guint32 place = step > 0 ? step - 1 : choose_step (self);
    const char *phase = profpipe_steps_get_batch (self->steps, place, NULL, NULL);

    json_object_set_int_member (object, "step",
                                profpipe_steps_get (self->steps, place, &range.start, &range.end,
                                                    &window.start, &window.end));
    if (phase != NULL)
      json_object_set_string_member (object, "phase", phase);
  }
  json_object_set_int_member (object, "start_ns", window.start);
  json_object_set_int_member (object, "end_ns", window.end);
  path_walk (&path, self, window, n_steps > 0 ? &range : NULL);
  describe_path (&path, object);
}
