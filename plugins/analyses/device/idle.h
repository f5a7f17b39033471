/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "analysis.h"
#include "tally.h"

/* A gap too long for the launch of any one operator. */
#define STALL (2 * MILLISECOND)

typedef enum {
  HOST,
  INPUT,
  SYNCHRONISATION,
  BETWEEN_KERNELS,
  OTHER,
  UNKNOWN,
  N_CAUSES
} Cause;

typedef struct {
  Loss causes[N_CAUSES];
  gint64 n_stalls;    /* gaps in which the host alone took STALL */
  Tally *host_places; /* by operator and source line */
} IdleLosses;

/* Adds the findings on all causes but input. */
void judge_idle (Analysis *analysis, const IdleLosses *losses);
