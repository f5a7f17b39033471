/* SPDX-License-Identifier: Apache-2.0 */
#include "metrics.h"

#include <string.h>

#define MOST_TERMS 5

/* On a chip with both kinds of core, what only one of them has. */
typedef enum {
  BOTH,
  CUBE,
  VECTOR
} Owner;

typedef struct {
  const char *group, *name;
  RawMetricKind kind;
  Owner owner;
  struct {
    guint16 event;
    double weight;
  } terms[MOST_TERMS];
} Formula;

/* clang-format off */
#define PIPE(group, name, owner, ...) { group, name, RAW_METRIC_PIPE, owner, { __VA_ARGS__ } }
#define RATIO(group, name, owner, ...) { group, name "_ratio", RAW_METRIC_RATIO, owner, { __VA_ARGS__ } }
#define MISSES(group) { group, "icache_miss_rate", RAW_METRIC_MISS_RATE, BOTH, { { 0x55, 1 }, { 0x54, 0 } } }
#define AMOUNT(group, name, owner, ...) { group, name, RAW_METRIC_AMOUNT, owner, { __VA_ARGS__ } }
#define FLOW(group, name, owner, event, bits) { group, name "(GB/s)", RAW_METRIC_BANDWIDTH, owner, { { event, bits } } }

static const Formula formulas[] = {
  PIPE ("PipeUtilizationExct", "mac", CUBE, { 0x416, 1 }, { 0x417, 1 }),
  PIPE ("PipeUtilizationExct", "scalar", BOTH, { 0x9, 1 }),
  PIPE ("PipeUtilizationExct", "mte1", CUBE, { 0x302, 1 }),
  PIPE ("PipeUtilizationExct", "mte2", BOTH, { 0xc, 1 }),
  PIPE ("PipeUtilizationExct", "fixpipe", CUBE, { 0x303, 1 }),
  MISSES ("PipeUtilizationExct"),

  PIPE ("PipeUtilization", "vec", VECTOR, { 0x8, 1 }),
  PIPE ("PipeUtilization", "mac", CUBE, { 0xa, 1 }),
  PIPE ("PipeUtilization", "scalar", BOTH, { 0x9, 1 }),
  PIPE ("PipeUtilization", "mte1", CUBE, { 0xb, 1 }),
  PIPE ("PipeUtilization", "mte2", BOTH, { 0xc, 1 }),
  PIPE ("PipeUtilization", "mte3", BOTH, { 0xd, 1 }),
  MISSES ("PipeUtilization"),

  PIPE ("PipelineExecuteUtilization", "vec_exe", BOTH, { 0x12c, 1 }),
  PIPE ("PipelineExecuteUtilization", "mac_exe", BOTH, { 0x49, 1 }, { 0x4a, 1 }),
  PIPE ("PipelineExecuteUtilization", "scalar_exe", BOTH, { 0x9, 1 }),
  PIPE ("PipelineExecuteUtilization", "mte1_exe", BOTH, { 0x302, 1 }),
  PIPE ("PipelineExecuteUtilization", "mte2_exe", BOTH, { 0xc, 1 }),
  PIPE ("PipelineExecuteUtilization", "mte3_exe", BOTH, { 0xd, 1 }),
  PIPE ("PipelineExecuteUtilization", "fixpipe_exe", BOTH, { 0x303, 1 }),

  RATIO ("ArithmeticUtilization", "mac_fp16", CUBE, { 0x49, 1 }),
  RATIO ("ArithmeticUtilization", "mac_int8", CUBE, { 0x4a, 1 }),
  RATIO ("ArithmeticUtilization", "vec_fp32", VECTOR, { 0x4b, 1 }),
  RATIO ("ArithmeticUtilization", "vec_fp16", VECTOR, { 0x4c, 1 }, { 0x4d, 1 }),
  RATIO ("ArithmeticUtilization", "vec_int32", VECTOR, { 0x4e, 1 }),
  RATIO ("ArithmeticUtilization", "vec_misc", VECTOR, { 0x4f, 1 }),
  AMOUNT ("ArithmeticUtilization", "cube_fops", CUBE, { 0x49, 8192 }, { 0x4a, 16384 }),
  AMOUNT ("ArithmeticUtilization", "vector_fops", VECTOR,
          { 0x4c, 128 }, { 0x4d, 64 }, { 0x4b, 64 }, { 0x4e, 64 }, { 0x4f, 32 }),

  RATIO ("ResourceConflictRatio", "vec_bankgroup_cflt", VECTOR, { 0x64, 1 }),
  RATIO ("ResourceConflictRatio", "vec_bank_cflt", VECTOR, { 0x65, 1 }),
  RATIO ("ResourceConflictRatio", "vec_resc_cflt", VECTOR, { 0x66, 1 }),

  AMOUNT ("L2Cache", "write_cache_hit", BOTH, { 0x500, 1 }),
  AMOUNT ("L2Cache", "write_cache_miss_allocate", BOTH, { 0x502, 1 }),
  AMOUNT ("L2Cache", "r0_read_cache_hit", BOTH, { 0x504, 1 }),
  AMOUNT ("L2Cache", "r0_read_cache_miss_allocate", BOTH, { 0x506, 1 }),
  AMOUNT ("L2Cache", "r1_read_cache_hit", BOTH, { 0x508, 1 }),
  AMOUNT ("L2Cache", "r1_read_cache_miss_allocate", BOTH, { 0x50a, 1 }),

  AMOUNT ("MemoryAccess", "read_main_memory_datas(KB)", BOTH, { 0x50d, 0.125 }, { 0x50e, 0.125 }),
  AMOUNT ("MemoryAccess", "write_main_memory_datas(KB)", BOTH, { 0x50c, 0.125 }),
  AMOUNT ("MemoryAccess", "GM_to_L1_datas(KB)", BOTH, { 0x32, 0.25 }, { 0x206, -0.25 }),
  AMOUNT ("MemoryAccess", "L0C_to_L1_datas(KB)", BOTH, { 0x206, 0.125 }),
  AMOUNT ("MemoryAccess", "L0C_to_GM_datas(KB)", BOTH, { 0x20c, 0.125 }, { 0x206, -0.125 }),
  AMOUNT ("MemoryAccess", "GM_to_UB_datas(KB)", BOTH, { 0x3e, 0.125 }),
  AMOUNT ("MemoryAccess", "UB_to_GM_datas(KB)", BOTH, { 0x3d, 0.125 }),

  FLOW ("Memory", "ub_read_bw", VECTOR, 0x15, 1024),
  FLOW ("Memory", "ub_write_bw", VECTOR, 0x16, 1024),
  FLOW ("Memory", "l1_read_bw", CUBE, 0x31, 4096),
  FLOW ("Memory", "l1_write_bw", CUBE, 0x32, 1024),
  FLOW ("Memory", "main_mem_read_bw", BOTH, 0x12, 64),
  FLOW ("Memory", "main_mem_write_bw", BOTH, 0x13, 64),
  FLOW ("Memory", "l2_read_bw", BOTH, 0xf, 2048),
  FLOW ("Memory", "l2_write_bw", BOTH, 0x10, 2048),

  FLOW ("MemoryL0", "l0a_read_bw", CUBE, 0x1b, 4096),
  FLOW ("MemoryL0", "l0a_write_bw", CUBE, 0x1c, 4096),
  FLOW ("MemoryL0", "l0b_read_bw", CUBE, 0x21, 4096),
  FLOW ("MemoryL0", "l0b_write_bw", CUBE, 0x22, 2048),
  FLOW ("MemoryL0", "l0c_read_bw", VECTOR, 0x27, 2048),
  FLOW ("MemoryL0", "l0c_write_bw", VECTOR, 0x29, 2048),
  FLOW ("MemoryL0", "l0c_read_bw_cube", CUBE, 0x28, 8192),
  FLOW ("MemoryL0", "l0c_write_bw_cube", CUBE, 0x2a, 8192),

  FLOW ("MemoryUB", "ub_read_bw_vector", VECTOR, 0x43, 256),
  FLOW ("MemoryUB", "ub_write_bw_vector", VECTOR, 0x44, 256),
  FLOW ("MemoryUB", "ub_read_bw_scalar", BOTH, 0x37, 128),
  FLOW ("MemoryUB", "ub_write_bw_scalar", BOTH, 0x38, 128),
};
/* clang-format on */

/* What one kind of core was told to count. */
typedef struct {
  const char *group, *prefix;
  guint64 events[RAW_N_COUNTERS];
  int n_events;
  RawChip chip;
} Setting;

static Setting
read_setting (const RawFolder *folder, RawCore core)
{
  gboolean is_vector = core == RAW_CORE_VECTOR;
  const char *events = ascend_json_get_text (
      folder->sample, is_vector ? "aiv_profiling_events" : "ai_core_profiling_events");
  g_auto (GStrv) words = g_strsplit (events != NULL ? events : "", ",", -1);
  Setting setting = {
    .group = ascend_json_get_text (folder->sample, is_vector ? "aiv_metrics" : "ai_core_metrics"),
    .prefix = "",
    .chip = raw_chip_of_folder (folder),
  };

  if (setting.chip == RAW_CHIP_910B)
    setting.prefix = is_vector ? "aiv_" : "aic_";
  for (char **word = words; *word != NULL && setting.n_events < RAW_N_COUNTERS; word++)
    setting.events[setting.n_events++] = g_ascii_strtoull (*word, NULL, 16);
  return setting;
}

static RawMetric
make_metric (const Formula *formula, const Setting *setting)
{
  RawMetric metric = { .kind = formula->kind, .first = RAW_N_COUNTERS, .is_known = TRUE };

  for (gsize term = 0; term < MOST_TERMS && formula->terms[term].event != 0; term++) {
    guint16 event = formula->terms[term].event;
    int place = 0;

    while (place < setting->n_events && setting->events[place] != event)
      place++;
    if (place == setting->n_events)
      return (RawMetric){ .kind = formula->kind };
    metric.divisor = place;
    metric.first = MIN (metric.first, place);
    metric.end = MAX (metric.end, place + 1);
    metric.weights[place] = formula->terms[term].weight;
    if (setting->chip == RAW_CHIP_310P && formula->kind == RAW_METRIC_AMOUNT &&
        (event == 0x4e || event == 0x4f))
      metric.weights[place] = 16;
  }
  return metric;
}

static void
add_header (RawMetrics *self, const Setting *setting, const char *name, const char *suffix)
{
  g_ptr_array_add (self->headers, g_strconcat (setting->prefix, name, suffix, NULL));
}

static void
add_core (RawMetrics *self, const Setting *setting, RawCore core)
{
  GArray *metrics = self->metrics[core] = g_array_new (FALSE, FALSE, sizeof (RawMetric));
  Owner other = core == RAW_CORE_CUBE ? VECTOR : CUBE;
  gboolean is_known = FALSE;

  g_ptr_array_add (self->headers,
                   g_strdup (core == RAW_CORE_CUBE ? "aicore_time(us)" : "aiv_time(us)"));
  add_header (self, setting, "total_cycles", NULL);
  for (const Formula *formula = formulas; formula < formulas + G_N_ELEMENTS (formulas); formula++) {
    if (g_strcmp0 (formula->group, setting->group) != 0)
      continue;
    is_known = TRUE;
    if (setting->chip == RAW_CHIP_910B && formula->owner == other)
      continue;

    RawMetric metric = make_metric (formula, setting);
    g_array_append_val (metrics, metric);
    if (formula->kind == RAW_METRIC_PIPE)
      add_header (self, setting, formula->name, "_time(us)");
    add_header (self, setting, formula->name, formula->kind == RAW_METRIC_PIPE ? "_ratio" : NULL);
  }

  /* Events of the user's own choice, or of a newer group, are given as they were counted. */
  for (int i = 0; !is_known && i < setting->n_events; i++) {
    g_autofree char *name = g_strdup_printf ("r%" G_GINT64_MODIFIER "x", setting->events[i]);
    RawMetric metric = { .kind = RAW_METRIC_AMOUNT, .first = i, .end = i + 1, .is_known = TRUE };

    metric.weights[i] = 1;
    g_array_append_val (metrics, metric);
    add_header (self, setting, name, NULL);
  }
}

static int
find_header (const RawMetrics *self, const char *name, const char *other)
{
  for (guint i = 0; i < self->headers->len; i++)
    if (g_str_equal (self->headers->pdata[i], name) || g_str_equal (self->headers->pdata[i], other))
      return (int) i;
  return -1;
}

static int
add_derived (RawMetrics *self, gboolean is_possible, const char *name)
{
  if (!is_possible)
    return -1;
  g_ptr_array_add (self->headers, g_strdup (name));
  return (int) self->headers->len - 1;
}

RawMetrics *
raw_metrics_new (const RawFolder *folder)
{
  g_autofree char *data = g_build_filename (folder->path, "data", NULL);
  Setting cube = read_setting (folder, RAW_CORE_CUBE);

  if (cube.n_events == 0 ||
      g_strcmp0 (ascend_json_get_text (folder->sample, "ai_core_profiling_mode"), "sample-based") ==
          0 ||
      !ascend_folder_holds (data, "(ffts_profile|aicore|aiVectorCore)\\.data.*" RAW_SLICE_PATTERN))
    return NULL;

  RawMetrics *self = g_new0 (RawMetrics, 1);
  self->headers = g_ptr_array_new_with_free_func (g_free);
  add_core (self, &cube, RAW_CORE_CUBE);
  if (cube.chip == RAW_CHIP_910B) {
    Setting vector = read_setting (folder, RAW_CORE_VECTOR);
    add_core (self, &vector, RAW_CORE_VECTOR);
  }

  self->load_ratio = find_header (self, "mte2_ratio", "mte2_exe_ratio");
  self->mac_ratio = find_header (self, "mac_ratio", "mac_exe_ratio");
  self->vector_ratio = find_header (self, "vec_ratio", "vec_exe_ratio");
  self->memory_bound =
      add_derived (self, self->load_ratio >= 0 && self->mac_ratio >= 0 && self->vector_ratio >= 0,
                   "memory_bound");
  self->cube_use = add_derived (self, find_header (self, "mac_ratio", "aic_mac_ratio") >= 0,
                                "cube_utilization(%)");
  g_ptr_array_add (self->headers, NULL);
  return self;
}

void
raw_metrics_free (RawMetrics *self)
{
  g_ptr_array_unref (self->headers);
  g_clear_pointer (&self->metrics[RAW_CORE_CUBE], g_array_unref);
  g_clear_pointer (&self->metrics[RAW_CORE_VECTOR], g_array_unref);
  g_free (self);
}
