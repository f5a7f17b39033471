/* SPDX-License-Identifier: Apache-2.0 */
/* Facts about the GPU that recorded some counters. */
#include "chip.h"

#include <math.h>

static RocmFamily
family_of (const char *isa)
{
  if (g_str_has_prefix (isa, "gfx12"))
    return ROCM_CHIP_GFX12;
  if (g_str_has_prefix (isa, "gfx1"))
    return ROCM_CHIP_GFX10;
  if (g_str_has_prefix (isa, "gfx94") || g_str_has_prefix (isa, "gfx95"))
    return ROCM_CHIP_GFX94;
  if (g_str_has_prefix (isa, "gfx90a"))
    return ROCM_CHIP_GFX90A;
  return g_str_has_prefix (isa, "gfx906") ? ROCM_CHIP_GFX906 : ROCM_CHIP_GFX9;
}

static gboolean
has_counter (RocmCounters *counters, const char *prefix)
{
  for (guint i = 0; i < counters->names->len; i++)
    if (g_ascii_strncasecmp (counters->names->pdata[i], prefix, strlen (prefix)) == 0)
      return TRUE;
  return FALSE;
}

static RocmFamily
infer_family (RocmCounters *counters)
{
  if (has_counter (counters, "GL2C_") || has_counter (counters, "SQC_LDS_"))
    return ROCM_CHIP_GFX10;
  if (has_counter (counters, "TCC_EA0_"))
    return ROCM_CHIP_GFX94;
  if (has_counter (counters, "TCC_EA1_"))
    return ROCM_CHIP_GFX906;
  /* The matrix counters came with gfx90a, and TCC_EA_ was renamed after it. */
  if (has_counter (counters, "SQ_INSTS_VALU_MFMA_") && has_counter (counters, "TCC_EA_"))
    return ROCM_CHIP_GFX90A;
  return ROCM_CHIP_GFX9;
}

/* A gfx90a has 104 compute units (MI210, MI250) or 110 (MI250X). A kernel that kept more than 104
 * busy on average settles which; nothing settles the opposite. */
static double
infer_gfx90a_units (RocmCounters *counters)
{
  int busy = rocm_counters_find (counters, "SQ_BUSY_CU_CYCLES");
  int active = rocm_counters_find (counters, "GRBM_GUI_ACTIVE");
  double most = 0;

  for (guint i = 0; busy >= 0 && active >= 0 && i < counters->dispatches.length; i++) {
    const RocmDispatch *dispatch = counters->dispatches.items[i];

    most = fmax (most, rocm_dispatch_get_value (dispatch, busy).sum /
                           rocm_dispatch_get_value (dispatch, active).peak);
  }
  return most > 104 && most <= 110 ? 110 : NAN;
}

static double
known_or (gint64 number, double otherwise)
{
  return number > 0 ? (double) number : otherwise;
}

RocmChip
rocm_chip_describe (const RocmAgent *agent, RocmCounters *counters, guint compute_units)
{
  RocmChip chip = {
    .family = agent->isa != NULL ? family_of (agent->isa) : infer_family (counters),
    .isa = agent->isa,
  };
  gboolean is_gfx9 = chip.family < ROCM_CHIP_GFX10;
  double simds_per_unit = known_or (agent->simds_per_unit, is_gfx9 ? 4 : 2);

  chip.compute_units =
      known_or (compute_units,
                known_or (agent->simds, known_or (agent->compute_units, NAN) * simds_per_unit) /
                    simds_per_unit);
  if (isnan (chip.compute_units) && chip.family == ROCM_CHIP_GFX90A) {
    chip.compute_units = infer_gfx90a_units (counters);
    chip.are_units_inferred = !isnan (chip.compute_units);
  }
  chip.simds = chip.compute_units * simds_per_unit;
  chip.wave_size = known_or (agent->wave_size, is_gfx9 ? 64 : 32);
  chip.dies = known_or (agent->dies, chip.family == ROCM_CHIP_GFX94 ? NAN : 1);
  return chip;
}

static double
round_up (double number, double granule)
{
  return ceil (number / granule) * granule;
}

double
rocm_chip_get_wave_limit (const RocmChip *chip, const RocmKernel *kernel)
{
  /* The first match wins. The limits of gfx950 and gfx12 are not known. */
  static const struct {
    const char *isa;
    double most_waves, vgprs, granule;
  } limits[] = {
    { "gfx90a", 8, 512, 8 },     { "gfx94", 8, 512, 8 },      { "gfx90", 8, 256, 4 },
    { "gfx8", 8, 256, 4 },       { "gfx101", 16, 1024, 8 },   { "gfx103", 16, 1024, 16 },
    { "gfx1100", 16, 1536, 24 }, { "gfx1101", 16, 1536, 24 }, { "gfx1151", 16, 1536, 24 },
    { "gfx11", 16, 1024, 16 },
  };

  for (gsize i = 0; chip->isa != NULL && kernel->vgprs > 0 && i < G_N_ELEMENTS (limits); i++) {
    if (!g_str_has_prefix (chip->isa, limits[i].isa))
      continue;

    gboolean is_gfx9 = chip->family < ROCM_CHIP_GFX10;
    double share = !is_gfx9 && kernel->wave_size == 64 ? 0.5 : 1;
    /* Before gfx90a the accumulators have a register file of their own. */
    double vgprs = (double) kernel->vgprs +
                   (limits[i].vgprs == 512 ? (double) MAX (kernel->accum_vgprs, 0) : 0);
    double waves = fmin (limits[i].most_waves, floor (limits[i].vgprs * share /
                                                      round_up (vgprs, limits[i].granule * share)));

    if (is_gfx9 && kernel->sgprs > 0)
      waves = fmin (waves, floor (800 / round_up ((double) kernel->sgprs, 16)));
    return waves;
  }
  return NAN;
}
