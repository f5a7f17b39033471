/* SPDX-License-Identifier: Apache-2.0 */
/* What the page shows of a chosen device, as the summary details only the busiest.
 *
 * `devices` is in the order of the summary's. Each has its tracks, its longest gaps as start,
 * length and the slice that ends them, and its steps as id, start, length, compute, exposed
 * communication and exposed copies. */
#include "overview.h"

#include <string.h>

#define MOST_DEVICES 128
#define N_GAPS 10
#define N_FOCUSED_GAPS 3
#define STEP_BYTES 60

typedef struct {
  gint64 start, length;
} Gap;

static void
find_gaps (ProfpipeDevice *device, Gap gaps[N_GAPS])
{
  ProfpipeIntervals *unrecorded =
      profpipe_device_get_intervals (device, PROFPIPE_ACTIVITY_UNRECORDED);
  gsize n_bounds = 0;
  const gint64 *bounds = profpipe_intervals_get_bounds (
      profpipe_device_get_intervals (device, PROFPIPE_ACTIVITY_BUSY), &n_bounds);

  memset (gaps, 0, N_GAPS * sizeof *gaps);
  for (gsize i = 1; i + 1 < n_bounds; i += 2) {
    Gap gap = { bounds[i], bounds[i + 1] - bounds[i] };
    guint place = N_GAPS - 1;

    if (gap.length <= gaps[place].length ||
        profpipe_intervals_measure (unrecorded, bounds[i], bounds[i + 1]) > 0)
      continue;
    for (; place > 0 && gaps[place - 1].length < gap.length; place--)
      gaps[place] = gaps[place - 1];
    gaps[place] = gap;
  }
}

static guint
count_devices (const Overview *self)
{
  guint count = self->devices != NULL ? profpipe_devices_list (self->devices)->len : 0;

  return count > 1 ? MIN (count, MOST_DEVICES) : 0;
}

void
overview_focus_gaps (Overview *self)
{
  for (guint i = 0; i < count_devices (self); i++) {
    Gap gaps[N_GAPS];

    find_gaps (profpipe_devices_list (self->devices)->pdata[i], gaps);
    for (const Gap *gap = gaps; gap < gaps + N_FOCUSED_GAPS && gap->length > 0; gap++)
      overview_focus (self, gap->start, gap->start + gap->length, 1);
  }
}

static void
append_tracks (Overview *self, ProfpipeDevice *device)
{
  g_string_append (self->out, "\"tracks\":[");
  for (guint i = 0; i < self->n_tracks; i++) {
    const Track *track = overview_get_track (self, i);

    if (profpipe_device_has_track (device, track->source->segment, track->number))
      append_number (self->out, i);
  }
  append_closing (self->out, "],");
}

static void
append_gaps (Overview *self, ProfpipeDevice *device, gsize end)
{
  Gap gaps[N_GAPS];

  find_gaps (device, gaps);
  g_string_append (self->out, "\"gaps\":[");
  for (const Gap *gap = gaps;
       gap < gaps + N_GAPS && gap->length > 0 && overview_get_size (self) < end; gap++) {
    append_number (self->out, gap->start - self->origin);
    append_number (self->out, gap->length);
    append_number (self->out,
                   overview_link (self, find_work_from (device, gap->start + gap->length)));
  }
  append_closing (self->out, "],");
}

static gint64
measure (ProfpipeDevice *device, ProfpipeActivity activity, gint64 start, gint64 end)
{
  return profpipe_intervals_measure (profpipe_device_get_intervals (device, activity), start, end);
}

/* Of each few steps it keeps the longest. */
static void
append_steps (Overview *self, ProfpipeDevice *device, gsize most)
{
  ProfpipeSteps *steps = profpipe_device_get_steps (device);
  guint32 n_steps = profpipe_steps_get_length (steps);
  guint32 group = MAX ((n_steps + most - 1) / most, 1);
  GString *out = self->out;

  g_string_append_printf (out, "\"step_count\":%u,\"steps_per_bar\":%u,\"steps\":[", n_steps,
                          group);
  for (guint32 first = 0; first < n_steps; first += group) {
    gint64 id = 0, start = 0, end = -1;

    for (guint32 i = first; i < MIN (first + group, n_steps); i++) {
      gint64 from = 0, to = 0, other = profpipe_steps_get (steps, i, NULL, NULL, &from, &to);

      if (to - from > end - start) {
        id = other;
        start = from;
        end = to;
      }
    }

    gint64 compute = measure (device, PROFPIPE_ACTIVITY_COMPUTE, start, end);
    gint64 exposed = measure (device, PROFPIPE_ACTIVITY_EXPOSED, start, end);
    append_number (out, id);
    append_number (out, start - self->origin);
    append_number (out, end - start);
    append_number (out, compute);
    append_number (out, exposed);
    append_number (out, measure (device, PROFPIPE_ACTIVITY_BUSY, start, end) - compute - exposed);
  }
  append_closing (out, "],");
}

void
overview_append_devices (Overview *self, gsize end)
{
  guint n_devices = count_devices (self);

  g_string_append (self->out, "\"devices\":[");
  for (guint i = 0; i < n_devices && overview_get_size (self) < end; i++) {
    ProfpipeDevice *device = profpipe_devices_list (self->devices)->pdata[i];
    gsize size = overview_get_size (self), share = (end - size) / (n_devices - i);

    g_string_append_c (self->out, '{');
    append_tracks (self, device);
    append_steps (self, device, CLAMP (share / 3 / STEP_BYTES, 1, MOST_STEPS));
    append_gaps (self, device, size + share);
    overview_append_costs (self, &device, 1, size + share);
    append_closing (self->out, "},");
  }
  append_closing (self->out, "],");
}
