/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "analysis.h"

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
  gint64 n_stalls;            /* gaps in which the host alone took STALL */
  ProfpipeTally *host_places; /* by operator and source line */
} IdleLosses;

/* An entry of a tally by operator and source line. */
typedef struct {
  const char *name, *line;
  gint64 gaps, total;
} IdlePlace;

static inline IdlePlace
idle_get_place (ProfpipeTally *places, guint32 position)
{
  IdlePlace place = { 0 };

  place.total = profpipe_tally_get (places, position, &place.name, &place.line, &place.gaps);
  return place;
}

/* Adds the findings on all causes but input. */
void judge_idle (Analysis *analysis, const IdleLosses *losses);
