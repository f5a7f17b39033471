/* SPDX-License-Identifier: Apache-2.0 */
/* The state of one pass over a device's gaps. */
#pragma once

#include "idle.h"

#define N_GAPS 20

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
  const Gap *gap;
  gint64 parts[N_CAUSES];
  const Entry *place; /* with most of it */
} Verdict;

typedef struct {
  Analysis *analysis;
  Idle idle;
  Cursor fetches, refills, garbage, collectives, capturing, compiling;
  gboolean capture_recurs, compilation_recurs;
  gint64 ran_since; /* the end of the last wait for the host, on its clock */
  gint64 causes[N_CAUSES];
  Ledger places; /* by operator and line alone */
  Verdict longest[N_GAPS];
  guint n_longest;
} Sweep;

void sweep_describe (Sweep *self, JsonObject *object);
void sweep_offer_stacks (const Sweep *self);
