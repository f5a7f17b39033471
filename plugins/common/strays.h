/* SPDX-License-Identifier: Apache-2.0 */
/* A tracer that lost the times of an event writes zeros for them. Such a stray would
 * stretch a span or a picture over days or decades. */
#pragma once

#include <profpipe/profpipe.h>

#define DEVICE_WORK_ROLES                                                                          \
  (PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_COMPUTE) | PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_COMMUNICATION) |   \
   PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_COPY))

/* From the first to the last device work whose times are beyond doubt. */
typedef struct {
  gint64 start, end;
} WorkExtent;

WorkExtent work_extent_find (ProfpipeTimeline *timeline);

/* The whole test; is_stray() spares most events the call. */
gboolean work_extent_excludes (const WorkExtent *self, ProfpipeRole role, gint64 start,
                               gint64 duration);

static inline gboolean
is_stray (const WorkExtent *extent, ProfpipeRole role, gint64 start, gint64 duration)
{
  return (start == 0 || duration == 0) && work_extent_excludes (extent, role, start, duration);
}
