/* SPDX-License-Identifier: Apache-2.0 */
/* The time that each device computed and communicated: by the roles, and by the vendor's word. */
#pragma once

#include "capture/layers.h"

/* The first four are the rows of the Overlap Analysis, in the order of ascend_overlap_rows. */
typedef enum {
  ASCEND_LANE_COMPUTING,
  ASCEND_LANE_COMMUNICATION,
  ASCEND_LANE_NOT_OVERLAPPED,
  ASCEND_LANE_FREE,
  ASCEND_LANE_KERNELS,     /* the events whose role is compute */
  ASCEND_LANE_COLLECTIVES, /* those whose role is communication */
  ASCEND_LANE_OPERATORS,   /* those of them that lie in the communication layer */
  ASCEND_N_LANES
} AscendLane;

typedef struct {
  int device;
  ProfpipeIntervals *lanes[ASCEND_N_LANES];
} AscendDeviceLanes;

typedef struct {
  ProfpipeSegment *segment;
  GPtrArray *devices;           /* of AscendDeviceLanes */
  AscendDeviceLanes **of_track; /* NULL for a host's track */
  gint64 kernel_time;           /* the sum, in which concurrent kernels each count */
} AscendLanes;

AscendLanes *ascend_lanes_new (ProfpipeSegment *segment);
void ascend_lanes_free (AscendLanes *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (AscendLanes, ascend_lanes_free)

/* The length of one lane of one device. */
gint64 ascend_lanes_measure (const AscendDeviceLanes *device, AscendLane lane);

/* The share of an event, from 0 to 1, that a lane of its device covers. */
double ascend_lanes_cover (const AscendLanes *self, AscendLane lane, guint32 row);

/* A collective that runs on the cores is also an operator of the communication layer. This takes
 * the role from each such task, so that it counts once. */
void ascend_lanes_drop_doubles (const AscendLanes *self);
