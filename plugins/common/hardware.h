/* SPDX-License-Identifier: Apache-2.0 */
/* What sources tell of the hardware. */
#pragma once

#include <profpipe/profpipe.h>

/* Sets a fact that is a number. One below 1 is unknown, and is left out. */
void hardware_set_count (ProfpipeSegment *segment, int device, ProfpipeDeviceFact fact,
                         gint64 count);

/* A row of the known table `unit_use`. `shapes` may be NULL. */
typedef struct {
  const char *name, *shapes, *unit;
  gint64 calls, duration;
  double ratio;
} UnitUse;

void hardware_add_unit_use (ProfpipeTable *table, const UnitUse *use);
