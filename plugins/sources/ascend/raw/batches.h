/* SPDX-License-Identifier: Apache-2.0 */
/* Task ids have 16 bits, and stream ids are used again. A flip marks a wrap or a stream's end, and
 * a task's batch is the number of its stream's flips before it. Host and device count alike. */
#pragma once

#include "map.h"

#define RAW_FLIP_DESTROYED 65535

/* What a task, or a flip, begins with. A flip has its flip number for a batch. */
typedef struct {
  gint64 stamp;
  guint32 batch;
  guint16 stream, task;
} RawPlace;

static inline guint64
raw_place_key (const RawPlace *place, guint32 high)
{
  return raw_pair (high, (guint32) place->stream << 16 | place->task);
}

/* `tasks` are `size` bytes apart. They and the flips are in order of their stamps. */
void raw_assign_batches (gpointer tasks, guint32 n_tasks, gsize size, const RawPlace *flips,
                         guint32 n_flips);
