/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "counters.h"

/* The families of GPU whose counters or limits differ. */
typedef enum {
  ROCM_CHIP_GFX9 = 1 << 0, /* gfx900 and gfx908, or one of gfx9 that is not named */
  ROCM_CHIP_GFX906 = 1 << 1,
  ROCM_CHIP_GFX90A = 1 << 2,
  ROCM_CHIP_GFX94 = 1 << 3, /* gfx950 too */
  ROCM_CHIP_GFX10 = 1 << 4, /* gfx11 too */
  ROCM_CHIP_GFX12 = 1 << 5,
} RocmFamily;

/* What formulas need to know of a GPU. A number that is not known is NaN. */
typedef struct {
  RocmFamily family;
  const char *isa; /* nullable */
  double compute_units, simds, wave_size, dies;
  gboolean are_units_inferred;
} RocmChip;

/* What @agent lacks is told from the counters where they allow. @compute_units is the user's word,
 * or 0. */
RocmChip rocm_chip_describe (const RocmAgent *agent, RocmCounters *counters, guint compute_units);

/* The most waves of a kernel that a SIMD has registers for, or NaN. */
double rocm_chip_get_wave_limit (const RocmChip *chip, const RocmKernel *kernel);
