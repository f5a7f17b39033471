/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <glib.h>

/* Spreads the work of one queue over lanes in which nothing overlaps. A queue runs kernels side by
 * side unless a barrier forbids it, and trace viewers hide or misplace a slice that only partly
 * overlaps another of its track. */
typedef struct RocmLanes RocmLanes;

RocmLanes *rocm_lanes_new (void);
void rocm_lanes_free (RocmLanes *self);

/* Takes intervals in any order, and returns the first lane, from 0, that has room. */
guint rocm_lanes_place (RocmLanes *self, gint64 start, gint64 end);
