/* SPDX-License-Identifier: Apache-2.0 */
/* What the table `unit_use` says of each kernel. */
#pragma once

#include "judge.h"

typedef enum {
  FAULT_FALLBACK,
  FAULT_SCALAR,
  FAULT_CONFLICT,
  FAULT_DIVERGENCE,
  FAULT_IDLE_UNITS,
  N_FAULTS
} Fault;

/* The kernels of one name, whatever their shapes. */
typedef struct {
  const char *name;
  double total, multiplying, gains[N_FAULTS]; /* nanoseconds */
  struct {
    double gain, ratio;
    const char *shapes;
  } worst[N_FAULTS];
} Verdict;

/* NULL if no kernel of this name was measured. */
const Verdict *counters_find (const Counters *self, const char *name);

gboolean counters_show (const Counters *self, Fault fault);
