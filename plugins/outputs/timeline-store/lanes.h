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

/* A lane's events, row by row and in order of time within each. */
typedef struct {
  guint32 *events; /* a block of storage */
  guint32 n_rows;
  guint32 firsts[MAX_ROWS + 1];
} Rows;

void lane_deal_rows (const Lane *lane, Rows *rows, guint64 *n_left_out);
