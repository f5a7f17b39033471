/* SPDX-License-Identifier: Apache-2.0 */
#include "strays.h"

#define SECOND ((gint64) 1000000000)
#define HOUR (3600 * SECOND)

WorkExtent
work_extent_find (ProfpipeTimeline *timeline)
{
  GPtrArray *segments = profpipe_timeline_get_segments (timeline);
  WorkExtent extent = { G_MAXINT64, G_MININT64 };
  gint64 latest = -PROFPIPE_TIME_LIMIT;

  for (guint i = 0; i < segments->len; i++) {
    ProfpipeSegment *segment = segments->pdata[i];
    const gint64 *starts = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_START);
    const gint64 *durations = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_DURATION);
    const guint8 *roles = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_ROLE);
    guint32 n_events = profpipe_segment_get_n_events (segment);

    for (guint32 row = 0; row < n_events; row++) {
      if ((PROFPIPE_ROLE_BIT (roles[row]) & DEVICE_WORK_ROLES) == 0)
        continue;
      latest = MAX (latest, starts[row]);
      if (starts[row] == 0 || durations[row] == 0)
        continue;
      extent.start = MIN (extent.start, starts[row]);
      extent.end = MAX (extent.end, starts[row] + durations[row]);
    }
  }
  return extent.start <= extent.end ? extent : (WorkExtent){ latest, latest };
}

gboolean
work_extent_excludes (const WorkExtent *self, ProfpipeRole role, gint64 start, gint64 duration)
{
  gint64 span = self->end - self->start;

  /* On a clock that starts with the capture, something does begin at 0, so that takes more proof.
   */
  if (start == 0 && self->start > MAX (span, HOUR))
    return TRUE;
  return duration == 0 && (PROFPIPE_ROLE_BIT (role) & DEVICE_WORK_ROLES) != 0 &&
         MAX (self->start - start, start - self->end) > MAX (span, SECOND);
}
