/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* More slices at one moment on one track are left out. */
#define MAX_ROWS 1024

/* A track with something to draw. */
typedef struct {
  ProfpipeSegment *segment;
  guint source; /* the segment's place in the timeline */
  guint32 track, process;
  guint group_rank;
  ProfpipeIndex *index;
  const guint32 *events; /* in it, by start */
  gsize n_events;
} Lane;

/* Lists the lanes in the order in which they are shown: devices' kernels first, the host last. */
GPtrArray *lanes_list (ProfpipeTimeline *timeline);

/* Deals a lane's events into rows, each a GArray of guint32 in order of time. */
GPtrArray *lane_deal_rows (const Lane *lane, guint64 *n_left_out);
