/* SPDX-License-Identifier: Apache-2.0 */
#include "judge.h"

#define LEAST_GAIN (500 * MICROSECOND)
#define LEAST_SHARE_OF_SPAN 0.005
#define NAMES_BEYOND_CHANCE 8

void
loss_clear (Loss *self)
{
  profpipe_storage_free (self->items);
}

void
loss_add (Loss *self, const Judge *judge, gsize item, double share)
{
  profpipe_storage_append (self->items, self->length, (guint32) item);
  self->gain += (double) judge->alone[item] * CLAMP (share, 0, 1);
  self->total += (double) get_duration (judge, item);
}

gboolean
gain_matters (const Judge *judge, double gain, double share)
{
  return gain >= LEAST_GAIN && gain >= share * judge->compute &&
         gain >= LEAST_SHARE_OF_SPAN * judge->span;
}

gboolean
shares_device (const Judge *judge, gsize item)
{
  ProfpipeEvent event = judge->device->events[item];
  ProfpipeIntervals *communication =
      profpipe_device_get_intervals (judge->device->object, PROFPIPE_ACTIVITY_COMMUNICATION);

  return profpipe_intervals_measure (communication, profpipe_event_get_start (event),
                                     profpipe_event_get_end (event)) >
         profpipe_event_get_duration (event) / 2;
}

ProfpipeFinding *
loss_report (const Loss *self, const Judge *judge, const char *id, const char *subject,
             const char *advice)
{
  g_autoptr (ProfpipeIntervals) times = profpipe_intervals_new ();
  g_autofree char *title = g_strconcat (subject, ", which costs {time}", NULL);

  for (gsize i = 0; i < self->length; i++) {
    ProfpipeEvent event = judge->device->events[self->items[i]];

    judge->device->work[self->items[i]].is_claimed = TRUE;
    profpipe_intervals_add (times, profpipe_event_get_start (event),
                            profpipe_event_get_end (event));
  }

  gint64 claimed = profpipe_intervals_measure (times, G_MININT64, G_MAXINT64);
  g_autoptr (ProfpipeFinding) finding = profpipe_finding_new (
      id, self->gain < (double) claimed ? (gint64) self->gain : claimed, title, advice);
  profpipe_finding_set_device (finding, judge->device->object);
  profpipe_finding_claim (finding, times);
  profpipe_finding_set_integer (finding, "kernels", (gint64) self->length);
  profpipe_finding_set_integer (finding, "kernel_ns", claimed);
  profpipe_findings_add (judge->study->findings, finding);
  return finding;
}

/* The work is in order of start. Only the piece that ends last so far can be running alone. */
static gint64 *
measure_alone (const Device *device)
{
  gint64 *alone = profpipe_storage_new (gint64, device->n_work);
  gint64 settled = G_MININT64, last_end = G_MININT64;
  gsize last = 0;

  for (gsize i = 0; i < device->n_work; i++) {
    gint64 start = profpipe_event_get_start (device->events[i]);
    gint64 end = profpipe_event_get_end (device->events[i]);

    if (profpipe_event_get_role (device->events[i]) != PROFPIPE_ROLE_COMPUTE)
      continue;
    if (MIN (start, last_end) > settled)
      alone[last] += MIN (start, last_end) - settled;
    settled = MAX (MAX (settled, start), MIN (end, last_end));
    if (end > last_end) {
      last_end = end;
      last = i;
    }
  }
  if (last_end > settled)
    alone[last] += last_end - settled;
  return alone;
}

/* A profiler that only counts, such as CUPTI's of ranges, shares the capture's length out evenly.
 */
static gboolean
has_made_up_times (const Device *device)
{
  g_autoptr (GHashTable) names = g_hash_table_new (NULL, NULL);

  for (gsize i = 1; i < device->n_work; i++) {
    ProfpipeEvent event = device->events[i], before = device->events[i - 1];

    if (profpipe_event_get_duration (event) != profpipe_event_get_duration (before) ||
        profpipe_event_get_start (event) != profpipe_event_get_end (before))
      return FALSE;
    g_hash_table_add (names, (gpointer) profpipe_event_get_name (event));
  }
  return g_hash_table_size (names) >= NAMES_BEYOND_CHANCE;
}

void
judge_devices (Study *self)
{
  static void (*const rules[]) (const Judge *) = {
    judge_attention, judge_wrong_units, judge_layout,     judge_blocks,
    judge_roofline,  judge_precision,   judge_idle_units, judge_clock,
  };
  Counters *counters = counters_read (self);

  for (guint number = 0; number < self->n_devices; number++) {
    const Device *device = &self->devices[number];

    if (has_made_up_times (device)) {
      profpipe_context_report_coded (
          self->context, PROFPIPE_SEVERITY_GAP, "even-durations", NULL,
          "device %d: all kernels are equally long, as when a profiler only counts, so their times "
          "are not judged; record again without counters to measure them",
          profpipe_device_get_number (device->object));
      continue;
    }

    profpipe_autostorage gint64 *alone = measure_alone (device);
    ProfpipeIntervals *compute =
        profpipe_device_get_intervals (device->object, PROFPIPE_ACTIVITY_COMPUTE);
    gint64 start = 0, end = 0;

    profpipe_device_get_span (device->object, &start, &end);
    Judge judge = { self,
                    device,
                    counters,
                    alone,
                    (double) profpipe_intervals_measure (compute, G_MININT64, G_MAXINT64),
                    (double) (end - start) };
    for (gsize i = 0; i < G_N_ELEMENTS (rules); i++)
      rules[i](&judge);
  }
  counters_free (counters);
}
