/* SPDX-License-Identifier: Apache-2.0 */
/* Finds the steps of a timeline, and the time in which each one's device work ran. */
#include "model/segment-private.h"
#include "model/timeline-private.h"

#include <string.h>

typedef struct {
  gint64 start, end;
  gint64 work_end;
  const char *name;
} Range;

static int
compare_ranges (gconstpointer a, gconstpointer b)
{
  const Range *first = a;
  const Range *second = b;

  return (first->start > second->start) - (first->start < second->start);
}

static GArray *
collect_ranges (GPtrArray *segments, gboolean on_device)
{
  GArray *ranges = g_array_new (FALSE, FALSE, sizeof (Range));

  for (guint i = 0; i < segments->len; i++) {
    ProfpipeSegment *segment = segments->pdata[i];
    for (guint32 row = 0; row < segment->n_events; row++) {
      if (segment->roles[row] != PROFPIPE_ROLE_STEP || segment->kinds[row] != PROFPIPE_KIND_SLICE ||
          (profpipe_segment_device_of (segment, row) >= 0) != on_device)
        continue;
      gint64 end = segment->starts[row] + segment->durations[row];
      Range range = { segment->starts[row], end, end,
                      profpipe_segment_get_string (segment, segment->names[row]) };
      g_array_append_val (ranges, range);
    }
  }
  g_array_sort (ranges, compare_ranges);
  return ranges;
}

static void
extend_to_work (ProfpipeTimeline *timeline, GArray *ranges)
{
  GPtrArray *segments = profpipe_timeline_get_segments (timeline);
  g_autoptr (ProfpipeSteps) host = profpipe_steps_new ();

  for (guint i = 0; i < ranges->len; i++) {
    const Range *range = &g_array_index (ranges, Range, i);
    profpipe_steps_add (host, i, range->start, range->end, range->start, range->end);
  }
  for (guint i = 0; i < segments->len; i++) {
    ProfpipeSegment *segment = segments->pdata[i];
    for (guint32 row = 0; row < segment->n_events; row++) {
      gint64 launch = 0;
      if (segment->kinds[row] != PROFPIPE_KIND_SLICE ||
          profpipe_segment_device_of (segment, row) < 0 ||
          !profpipe_timeline_find_launch_time (timeline, segment, row, &launch))
        continue;
      guint32 place = profpipe_steps_find (host, launch);
      if (place == PROFPIPE_NONE)
        continue;
      Range *range = &g_array_index (ranges, Range, place);
      range->work_end = MAX (range->work_end, segment->starts[row] + segment->durations[row]);
    }
  }
}

static gint64
id_from_name (const char *name, gint64 fallback)
{
  const char *digits = name + strlen (name);
  gint64 id = 0;

  while (digits > name && g_ascii_isdigit (digits[-1]))
    digits--;
  return profpipe_parse_decimal (digits, -1, 0, &id) ? id : fallback;
}

ProfpipeSteps *
profpipe_timeline_derive_steps (ProfpipeTimeline *self)
{
  GPtrArray *segments = profpipe_timeline_get_segments (self);
  g_autoptr (GArray) ranges = collect_ranges (segments, FALSE);
  ProfpipeSteps *steps = profpipe_steps_new ();
  gint64 previous_end = G_MININT64;

  if (ranges->len > 0) {
    extend_to_work (self, ranges);
  } else {
    /* Steps that the device itself marked are their own windows. */
    g_array_unref (ranges);
    ranges = collect_ranges (segments, TRUE);
  }
  for (guint i = 0; i < ranges->len; i++) {
    const Range *range = &g_array_index (ranges, Range, i);
    gint64 start = MAX (range->start, previous_end);
    previous_end = MAX (start, range->work_end);
    profpipe_steps_add (steps, id_from_name (range->name, (gint64) i + 1), range->start, range->end,
                        start, previous_end);
  }
  return steps;
}
