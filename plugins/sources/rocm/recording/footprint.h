/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "records.h"

/* Empty while `low` is above `high`. */
typedef struct {
  gint64 low, high;
} RocmRange;

/* The times and ids that some records cover. It tells whether two files are of one run. */
typedef struct {
  RocmRange times, correlations, processes;
} RocmFootprint;

void rocm_footprint_init (RocmFootprint *self);
void rocm_footprint_add (RocmFootprint *self, const RocmSpan *span);

/* Returns the time between the two if they cannot be of one run, or else 0. With @is_covered, @self
 * would hold the very records of @other. */
gint64 rocm_footprint_find_rift (const RocmFootprint *self, const RocmFootprint *other,
                                 gboolean is_covered);
