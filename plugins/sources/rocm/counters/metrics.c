/* SPDX-License-Identifier: Apache-2.0 */
/* The metrics that rocprofiler and rocprofiler-compute derive from counters. */
#include "metrics.h"

#include <math.h>

#include "chip.h"
#include "formula.h"

enum {
  CDNA2_ON = ROCM_CHIP_GFX90A | ROCM_CHIP_GFX94,
  ONE_CHANNEL = ROCM_CHIP_GFX9 | ROCM_CHIP_GFX90A,
  GFX9 = ROCM_CHIP_GFX9 | ROCM_CHIP_GFX906 | CDNA2_ON,
  RDNA = ROCM_CHIP_GFX10 | ROCM_CHIP_GFX12,
};

#define READ_BYTES(ea) "32 * " ea "_RDREQ_32B + 64 * (" ea "_RDREQ - " ea "_RDREQ_32B)"
#define WRITE_BYTES(ea) "32 * (" ea "_WRREQ - " ea "_WRREQ_64B) + 64 * " ea "_WRREQ_64B"
#define OPERATIONS(type)                                                                           \
  "SQ_INSTS_VALU_ADD_" type " + SQ_INSTS_VALU_MUL_" type " + SQ_INSTS_VALU_TRANS_" type            \
  " + 2 * SQ_INSTS_VALU_FMA_" type
#define HIT_RATE(hits, misses) "100 * " hits " / (" hits " + " misses ")"

/* A counter stands for its sum over instances. Of formulas with one name, the first that a
 * dispatch has the values for wins. */
/* clang-format off */
static const struct {
  const char *name;
  guint families;
  const char *formula;
} metrics[] = {
  { "GPUBusy", GFX9 | RDNA, "100 * $cycles / $all_cycles" },
  { "VALUBusy", GFX9, "100 * SQ_ACTIVE_INST_VALU / ($cycles * $units)" },
  { "SALUBusy", GFX9, "100 * SQ_INST_CYCLES_SALU / ($cycles * $units)" },
  { "VALUUtilization", GFX9, "100 * SQ_THREAD_CYCLES_VALU / (SQ_ACTIVE_INST_VALU * $wave_size)" },
  { "MfmaUtil", GFX9, "100 * SQ_VALU_MFMA_BUSY_CYCLES / ($cycles * $simds)" },
  { "L2CacheHit", GFX9, HIT_RATE ("TCC_HIT", "TCC_MISS") },
  { "L2CacheHit", RDNA, HIT_RATE ("GL2C_HIT", "GL2C_MISS") },
  { "FETCH_SIZE", ONE_CHANNEL, "(" READ_BYTES ("TCC_EA") ") / 1024" },
  { "FETCH_SIZE", ROCM_CHIP_GFX906, "(" READ_BYTES ("TCC_EA") " + " READ_BYTES ("TCC_EA1") ") / 1024" },
  { "FETCH_SIZE", ROCM_CHIP_GFX906, "(" READ_BYTES ("TCC_EA") " + RDATA1_SIZE) / 1024" },
  { "FETCH_SIZE", ROCM_CHIP_GFX94, "(" READ_BYTES ("TCC_EA0") " + 64 * TCC_BUBBLE) / 1024" },
  { "FETCH_SIZE", ROCM_CHIP_GFX10, "(32 * GL2C_EA_RDREQ_32B + 64 * GL2C_EA_RDREQ_64B + "
                                   "96 * GL2C_EA_RDREQ_96B + 128 * GL2C_EA_RDREQ_128B) / 1024" },
  { "FETCH_SIZE", ROCM_CHIP_GFX12, "(32 * GL2C_EA_RDREQ_32B + 64 * GL2C_EA_RDREQ_64B + "
                                   "128 * GL2C_EA_RDREQ_128B) / 1024" },
  { "WRITE_SIZE", ONE_CHANNEL, "(" WRITE_BYTES ("TCC_EA") ") / 1024" },
  { "WRITE_SIZE", ROCM_CHIP_GFX906, "(" WRITE_BYTES ("TCC_EA") " + " WRITE_BYTES ("TCC_EA1") ") / 1024" },
  { "WRITE_SIZE", ROCM_CHIP_GFX906, "(" WRITE_BYTES ("TCC_EA") " + WDATA1_SIZE) / 1024" },
  { "WRITE_SIZE", ROCM_CHIP_GFX94, "(" WRITE_BYTES ("TCC_EA0") ") / 1024" },
  { "WRITE_SIZE", ROCM_CHIP_GFX10,
    "(32 * (GL2C_MC_WRREQ - GL2C_EA_WRREQ_64B) + 64 * GL2C_EA_WRREQ_64B) / 1024" },
  { "LDSBankConflict", GFX9, "100 * SQ_LDS_BANK_CONFLICT / ($cycles * $units)" },
  { "LDSBankConflict", RDNA, "100 * SQC_LDS_BANK_CONFLICT / SQC_LDS_IDX_ACTIVE" },
  { "OccupancyPercent", CDNA2_ON, "400 * SQ_WAVE_CYCLES / $cycles / $units / 32" },
  { "OccupancyPercent", ROCM_CHIP_GFX10, "100 * SQ_WAVE_CYCLES / $cycles / $units / 32" },
  { "MaxWavesPerSimd", GFX9 | RDNA, "$wave_limit" },

  /* From rocprofiler-compute's speed-of-light and L2 panels. Bytes per nanosecond are GB/s. */
  { "VALUActiveThreads", GFX9, "SQ_THREAD_CYCLES_VALU / SQ_ACTIVE_INST_VALU" },
  { "SALUUtil", GFX9, "100 * SQ_ACTIVE_INST_SCA / ($cycles * $units)" },
  { "VALUGflops", GFX9, "64 * (" OPERATIONS ("F16") " + " OPERATIONS ("F32") " + "
                        OPERATIONS ("F64") ") / $nanoseconds" },
  { "VALUGiops", GFX9, "64 * (SQ_INSTS_VALU_INT32 + SQ_INSTS_VALU_INT64) / $nanoseconds" },
  { "InstructionCacheHit", GFX9, HIT_RATE ("SQC_ICACHE_HITS", "SQC_ICACHE_MISSES") },
  { "InstructionCacheGBps", GFX9, "SQC_ICACHE_REQ / $nanoseconds * 64" },
  { "ScalarL1CacheHit", GFX9, HIT_RATE ("SQC_DCACHE_HITS", "SQC_DCACHE_MISSES") },
  { "ScalarL1CacheGBps", GFX9, "SQC_DCACHE_REQ / $nanoseconds * 64" },
  { "VectorL1CacheHit", GFX9, "100 - 100 * (TCP_TCC_READ_REQ + TCP_TCC_WRITE_REQ + "
    "TCP_TCC_ATOMIC_WITH_RET_REQ + TCP_TCC_ATOMIC_WITHOUT_RET_REQ) / TCP_TOTAL_CACHE_ACCESSES" },
  { "VectorL1CacheGBps", ONE_CHANNEL, "64 * TCP_TOTAL_CACHE_ACCESSES / $nanoseconds" },
  { "L2Util", GFX9, "100 * TCC_BUSY / TCC_CYCLE" },
  { "L2FabricReadGBps", GFX9 | RDNA, "1024 * FETCH_SIZE / $nanoseconds" },
  { "L2FabricWriteGBps", GFX9 | RDNA, "1024 * WRITE_SIZE / $nanoseconds" },
  { "L2FabricReadLatency", ONE_CHANNEL, "TCC_EA_RDREQ_LEVEL / TCC_EA_RDREQ" },
  { "L2FabricWriteLatency", ONE_CHANNEL, "TCC_EA_WRREQ_LEVEL / TCC_EA_WRREQ" },
  { "L2FabricReadBytesPerWave", GFX9 | RDNA, "1024 * FETCH_SIZE / SQ_WAVES" },
  { "L2FabricWriteBytesPerWave", GFX9 | RDNA, "1024 * WRITE_SIZE / SQ_WAVES" },
};

/* In a formula, the numbers of the counters come after these. */
enum { CYCLES, ALL_CYCLES, UNITS, SIMDS, WAVE_SIZE, NANOSECONDS, WAVE_LIMIT, N_FACTS };
static const char *const fact_names[N_FACTS] = {
  "$cycles", "$all_cycles", "$units", "$simds", "$wave_size", "$nanoseconds", "$wave_limit" };
/* clang-format on */

typedef struct {
  RocmDispatch *dispatch;
  const RocmChip *chip;
  int active_cycles, all_cycles; /* counter numbers, or -1 */
} Subject;

gboolean
rocm_is_metric (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (metrics); i++)
    if (g_ascii_strcasecmp (metrics[i].name, name) == 0)
      return TRUE;
  return FALSE;
}

static int
resolve (const char *name, gpointer counters)
{
  for (int i = 0; i < N_FACTS; i++)
    if (strcmp (name, fact_names[i]) == 0)
      return i;

  g_autofree char *summed = g_strconcat (name, "_sum", NULL);
  int number = rocm_counters_find (counters, summed);
  if (number < 0)
    number = rocm_counters_find (counters, name);
  return number >= 0 ? N_FACTS + number : -1;
}

/* Each die counts the same cycles. If only their sum is left, it is shared out again. */
static double
cycles_of (const Subject *subject, int counter)
{
  RocmValue value = rocm_dispatch_get_value (subject->dispatch, (guint) counter);

  return value.peak < value.sum ? value.peak : value.sum / subject->chip->dies;
}

static double
value_of (int number, gpointer data)
{
  const Subject *subject = data;
  const RocmKernel *kernel = &subject->dispatch->kernel;
  gint64 duration = rocm_dispatch_get_duration (subject->dispatch);

  switch (number) {
  case CYCLES:
    return cycles_of (subject, subject->active_cycles);
  case ALL_CYCLES:
    return cycles_of (subject, subject->all_cycles);
  case UNITS:
    return subject->chip->compute_units;
  case SIMDS:
    return subject->chip->simds;
  case WAVE_SIZE:
    return kernel->wave_size > 0 ? (double) kernel->wave_size : subject->chip->wave_size;
  case NANOSECONDS:
    return duration > 0 ? (double) duration : NAN;
  case WAVE_LIMIT:
    return rocm_chip_get_wave_limit (subject->chip, kernel);
  default:
    return rocm_dispatch_get_value (subject->dispatch, (guint) (number - N_FACTS)).sum;
  }
}

static void
report_chip (RocmRecording *recording, int device, const RocmChip *chip)
{
  if (chip->are_units_inferred)
    profpipe_context_report (recording->context, PROFPIPE_SEVERITY_GAP, NULL,
                             "no file describes agent %d; its counters show a gfx90a with more "
                             "than 104 busy compute units, so an MI250X's 110 are assumed. "
                             "--set rocm.compute-units=N overrides that",
                             device);
  else if (isnan (chip->compute_units) &&
           rocm_counters_find (recording->counters, "GRBM_GUI_ACTIVE") >= 0)
    profpipe_context_report (recording->context, PROFPIPE_SEVERITY_GAP, NULL,
                             "no file describes agent %d, so VALUBusy and the like are left out; "
                             "keep the agent list beside the counters, or give "
                             "--set rocm.compute-units=N",
                             device);
}

static GHashTable *
describe_chips (RocmRecording *recording, guint compute_units)
{
  GHashTable *chips = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  RocmCounters *counters = recording->counters;

  for (guint i = 0; i < counters->dispatches.length; i++) {
    const RocmDispatch *dispatch = counters->dispatches.items[i];
    int device = dispatch->kernel.device;
    if (g_hash_table_contains (chips, GINT_TO_POINTER (device)))
      continue;

    RocmChip chip = rocm_chip_describe (rocm_agents_find_device (&recording->agents, device),
                                        counters, compute_units);
    report_chip (recording, device, &chip);
    g_hash_table_insert (chips, GINT_TO_POINTER (device), g_memdup2 (&chip, sizeof chip));
  }
  return chips;
}

void
rocm_derive_metrics (RocmRecording *recording, guint compute_units)
{
  RocmCounters *counters = recording->counters;
  g_autoptr (GHashTable) chips = describe_chips (recording, compute_units);
  Subject subject = {
    .active_cycles = rocm_counters_find (counters, "GRBM_GUI_ACTIVE"),
    .all_cycles = rocm_counters_find (counters, "GRBM_COUNT"),
  };

  for (gsize i = 0; i < G_N_ELEMENTS (metrics); i++) {
    g_autoptr (RocmFormula) formula = rocm_formula_new (metrics[i].formula, resolve, counters);

    for (guint j = 0; formula != NULL && j < counters->dispatches.length; j++) {
      subject.dispatch = counters->dispatches.items[j];
      subject.chip = g_hash_table_lookup (chips, GINT_TO_POINTER (subject.dispatch->kernel.device));
      if ((subject.chip->family & metrics[i].families) == 0)
        continue;

      double value = rocm_formula_evaluate (formula, value_of, &subject);
      if (!isfinite (value))
        continue;
      guint metric = rocm_counters_intern (counters, metrics[i].name);
      if (isnan (rocm_dispatch_get_value (subject.dispatch, metric).sum))
        rocm_dispatch_add_value (subject.dispatch, metric, value);
    }
  }
}
