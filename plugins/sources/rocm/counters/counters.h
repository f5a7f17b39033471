/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "recording/agents.h"
#include "recording/records.h"

/* The product that holds the two tables of counters. */
#define ROCM_PRODUCT_COUNTERS "rocm-counters"

/* A counter over its hardware instances; sum is NaN if it was not recorded. */
typedef struct {
  double sum, peak;
} RocmValue;

typedef struct {
  RocmKey key;       /* in the list that holds it */
  RocmKernel kernel; /* as the first pass that has it saw it */
  RocmValue *values; /* by counter number */
  guint n_values;
} RocmDispatch;

/* The counters of each dispatch. Only a few fit into one run of the program, so it is run once for
 * each pass, and the passes are merged. */
typedef struct {
  GPtrArray *names;     /* by counter number */
  KeyedList dispatches; /* merged; by name, device and occurrence */
  guint n_passes;
  gsize n_mismatches; /* dispatches that a later pass lacks, adds, or has with another grid */

  /* private */
  GHashTable *numbers;
  KeyedList pass; /* by id */
} RocmCounters;

RocmCounters *rocm_counters_new (void);
void rocm_counters_free (RocmCounters *self);

/* The number of a counter. Instances, `NAME[3]`, all get that of NAME. */
guint rocm_counters_intern (RocmCounters *self, const char *name);

/* The number of a counter, letter case aside, or -1. */
int rocm_counters_find (RocmCounters *self, const char *name);

/* Finds or makes a dispatch of the current pass. */
RocmDispatch *rocm_counters_find_dispatch (RocmCounters *self, const RocmKernel *kernel,
                                           gboolean *is_new);
void rocm_counters_end_pass (RocmCounters *self);

void rocm_dispatch_add_value (RocmDispatch *dispatch, guint counter, double value);
RocmValue rocm_dispatch_get_value (const RocmDispatch *dispatch, guint counter);

/* In nanoseconds, or -1. */
gint64 rocm_dispatch_get_duration (const RocmDispatch *dispatch);
