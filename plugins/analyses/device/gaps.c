/* SPDX-License-Identifier: Apache-2.0 */
#include "gaps.h"

static Gap
make_gap (const Analysis *analysis, gint64 start, gsize next)
{
  ProfpipeTimeline *timeline = analysis->timeline;
  ProfpipeEvent work = analysis->device->work[next];
  Gap gap = { .span = { start, profpipe_event_get_start (work) }, .next = next };
  ProfpipeEvent call =
      profpipe_timeline_follow (timeline, PROFPIPE_LINK_LAUNCH, work, &gap.call.start);

  if (profpipe_event_exists (call)) {
    gap.call.end = profpipe_event_get_end (call);
    gap.call_waits = profpipe_event_get_role (call) == PROFPIPE_ROLE_WAIT;
    gap.call_loads = span_length (gap.call) >= STALL &&
                     host_kind_find (profpipe_event_get_role (call),
                                     profpipe_event_get_name (call)) == HOST_KIND_PLAIN;
    gap.launched = TRUE;
  } else if (profpipe_event_exists (profpipe_timeline_follow (timeline, PROFPIPE_LINK_OPERATOR,
                                                              work, &gap.call.start))) {
    gap.call.end = gap.call.start;
    gap.launched = TRUE;
  }
  gap.doubtful = profpipe_intervals_measure (analysis->device->doubtful, start, gap.span.end) > 0;
  return gap;
}

/* A launch that outlasts a pause was itself the delay, as when it loads the kernel's code. But a
 * call that waits for its own work gave it away at once, and so did one that the device keeps up
 * with, such as the launch of a graph. */
static gint64
find_split (const Gap *gap)
{
  gint64 delivered = gap->call.end;

  if (!gap->launched || gap->doubtful)
    return gap->span.start;
  if (gap->call.end > gap->span.end && (gap->call_waits || span_length (gap->span) < KERNEL_GAP))
    delivered = gap->call.start;
  return CLAMP (delivered, gap->span.start, gap->span.end);
}

/* Returns the place of the first launched work from `place` on, and when it was launched. */
static gsize
find_launched (const Analysis *analysis, gsize place, gint64 *time)
{
  while (place < analysis->device->n_work &&
         !profpipe_event_exists (profpipe_timeline_find_launch (
             analysis->timeline, analysis->device->work[place], time)))
    place++;
  return place;
}

/* Some tracers link kernels to their launches, but not copies. Once launches are on record, an idle
 * device had no such copy yet if the host had not come to the next kernel either. */
static void
date_copies (const Analysis *analysis, Gaps *self)
{
  gint64 time = 0;
  gsize first = find_launched (analysis, 0, &time), next = first;

  for (Gap *gap = self->all + 1; gap < self->all + self->length; gap++) {
    if (gap->launched || gap->next < first || span_length (gap->span) < KERNEL_GAP ||
        profpipe_event_get_role (analysis->device->work[gap->next]) != PROFPIPE_ROLE_COPY)
      continue;
    if (next < gap->next)
      next = find_launched (analysis, gap->next, &time);
    if (next == analysis->device->n_work || time - self->skew < gap->span.end)
      continue;
    gap->call = (Span){ gap->span.end + self->skew, gap->span.end + self->skew };
    gap->launched = TRUE;
  }
}

/* Where the first round's preparation began, on the host's clock. */
static gint64
find_beginning (const Analysis *analysis)
{
  gsize n_bounds = 0;
  const gint64 *fetches = profpipe_intervals_get_bounds (analysis->facts->fetches, &n_bounds);
  gint64 start = n_bounds > 0 ? fetches[0] : G_MAXINT64;

  if (analysis->rounds.marked)
    profpipe_steps_get (analysis->steps, 0, NULL, NULL, &start, NULL);
  return start;
}

Gaps
gaps_find (const Analysis *analysis)
{
  const Device *device = analysis->device;
  gint64 busy_until = device->start;
  Gaps self = { 0 };

  profpipe_storage_append (self.all, self.length, make_gap (analysis, device->start, 0));
  for (gsize i = 0; i < device->n_work; i++) {
    gint64 start = profpipe_event_get_start (device->work[i]);

    if (start > busy_until &&
        profpipe_intervals_measure (device->unrecorded, busy_until, start) == 0)
      profpipe_storage_append (self.all, self.length, make_gap (analysis, busy_until, i));
    busy_until = MAX (busy_until, profpipe_event_get_end (device->work[i]));
  }

  self.skew = clocks_compare (analysis, &self);
  date_copies (analysis, &self);
  self.all->span.start = MIN (find_beginning (analysis), device->start + self.skew) - self.skew;
  for (Gap *gap = self.all; gap < self.all + self.length; gap++) {
    gap->call = (Span){ gap->call.start - self.skew, gap->call.end - self.skew };
    gap->split = find_split (gap);
  }
  return self;
}

void
gaps_clear (Gaps *self)
{
  profpipe_storage_free (self->all);
}

void
gaps_describe_by_launch (const Analysis *analysis, JsonObject *object)
{
  ProfpipeTimeline *timeline = analysis->timeline;
  gint64 host = 0, kernel = 0, other = 0, no_launch = 0, until = G_MAXINT64;

  for (gsize i = 0; i < analysis->device->n_work; i++) {
    ProfpipeEvent work = analysis->device->work[i];
    gint64 start = profpipe_event_get_start (work), begun = 0;

    if (profpipe_event_get_role (work) == PROFPIPE_ROLE_COPY ||
        profpipe_event_get_duration (work) == 0)
      continue;
    if (start > until) {
      gint64 gap =
          start - until - profpipe_intervals_measure (analysis->device->unrecorded, until, start);

      if (!profpipe_event_exists (
              profpipe_timeline_follow (timeline, PROFPIPE_LINK_OPERATOR, work, &begun)) &&
          !profpipe_event_exists (
              profpipe_timeline_follow (timeline, PROFPIPE_LINK_LAUNCH, work, &begun)))
        no_launch += gap;
      else if (begun > until)
        host += gap;
      else
        *(gap < KERNEL_GAP ? &kernel : &other) += gap;
    }
    until = until == G_MAXINT64 ? profpipe_event_get_end (work)
                                : MAX (until, profpipe_event_get_end (work));
  }
  json_object_set_int_member (object, "host_ns", host);
  json_object_set_int_member (object, "kernel_gap_ns", kernel);
  json_object_set_int_member (object, "other_ns", other);
  json_object_set_int_member (object, "unknown_ns", no_launch);
}
