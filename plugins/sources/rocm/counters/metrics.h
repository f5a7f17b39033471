/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "recording/recording.h"

/* Adds each metric that a dispatch has the counters for, as if it were a counter. A value that the
 * profiler itself derived stays. @compute_units is the user's word, or 0. */
void rocm_derive_metrics (RocmRecording *recording, guint compute_units);

gboolean rocm_is_metric (const char *name);

/* Gives `kernel_counters`, `dispatch_counters` and `unit_use`. */
void rocm_add_counter_tables (RocmRecording *recording);
