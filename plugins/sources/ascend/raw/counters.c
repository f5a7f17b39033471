/* SPDX-License-Identifier: Apache-2.0 */
/* Gives the readings of the cores' counters to their runs, and works out the metrics. */
#include "metrics.h"

#include <math.h>

/* The cores count for a little longer than the scheduler's log shows. */
#define CYCLE_SLACK 1.05

#define PREFETCHED_READINGS 16
#define BITS_PER_GIBIBYTE 8589934592.0

typedef struct {
  double cycles, counts[RAW_N_COUNTERS];
} Sum;

static RawRun *
find_by_order (const RawDevice *device, RawMap *cursors, const RawReading *reading)
{
  guint64 key = raw_place_key (&(RawPlace){ .stream = reading->stream, .task = reading->task },
                               reading->context);
  guint32 *cursor = raw_map_at (cursors, key);
  guint32 place = *cursor == PROFPIPE_NONE ? raw_map_get (&device->first_runs, key)
                                           : device->runs[*cursor].next;

  /* After a wrap, the same ids may be those of a task that runs on no core. */
  for (; place != PROFPIPE_NONE; place = device->runs[place].next) {
    guint32 track = device->runs[place].track;
    RawType type = track != PROFPIPE_NONE ? device->tracks.items[track].type : RAW_TYPE_AICORE;

    *cursor = place;
    if (type <= RAW_TYPE_FFTS && type != RAW_TYPE_AICPU)
      return &device->runs[place];
  }
  return NULL;
}

static void
assign_readings (RawDevice *device)
{
  g_auto (RawMap) cursors = { 0 };
  profpipe_autostorage guint32 *lasts = profpipe_storage_new (guint32, device->n_runs);
  RawRun *run = NULL;

  for (guint32 i = 0; i < device->n_readings; i++) {
    RawReading *reading = &device->readings[i];

    /* A kernel's blocks follow each other, and end within its run. */
    if (device->chip != RAW_CHIP_910B)
      run = find_by_order (device, &cursors, reading);
    else if (run == NULL || reading->stamp > run->end_stamp || reading->task != run->place.task ||
             reading->stream != run->place.stream || reading->context != run->context)
      run = raw_device_find_run (device, &cursors, reading->stream, reading->task, reading->context,
                                 reading->stamp);
    reading->next = PROFPIPE_NONE;
    if (run == NULL)
      continue;
    if (run->readings == PROFPIPE_NONE)
      run->readings = i;
    else
      device->readings[lasts[run - device->runs]].next = i;
    lasts[run - device->runs] = i;
  }
}

RawCounters *
raw_counters_new (RawDevice *device, const char *const *columns)
{
  const RawFolder *folder = device->folder;
  g_autoptr (RawMetrics) metrics = raw_metrics_new (folder);

  if (metrics == NULL || columns == NULL ||
      !g_strv_equal (columns, (const char *const *) metrics->headers->pdata)) {
    if (device->n_readings > 0)
      profpipe_context_report (
          folder->context,
          folder->sample == NULL ? PROFPIPE_SEVERITY_DAMAGE : PROFPIPE_SEVERITY_GAP, folder->path,
          "the cores' counters are left out, since %s",
          metrics == NULL ? "no sample.json lists events that were counted for each task"
                          : "they are of another group than the first device's");
    return NULL;
  }

  RawCounters *self = g_new0 (RawCounters, 1);
  self->device = device;
  self->values = g_new (double, metrics->headers->len);
  self->metrics = g_steal_pointer (&metrics);
  self->megahertz = (double) raw_folder_get_fact (folder, "DeviceInfo.0.aic_frequency", 6) / 1e6;
  self->cores[RAW_CORE_CUBE] = (double) raw_folder_get_fact (folder, "DeviceInfo.0.ai_core_num", 0);
  self->cores[RAW_CORE_VECTOR] = (double) raw_folder_get_fact (folder, "DeviceInfo.0.aiv_num", 0);
  assign_readings (device);
  return self;
}

void
raw_counters_free (RawCounters *self)
{
  const RawFolder *folder = self->device->folder;

  if (self->n_blockless > 0)
    profpipe_context_report (
        folder->context, PROFPIPE_SEVERITY_GAP, folder->path,
        "the block count of %" G_GSIZE_FORMAT " kernels is unknown, as at "
        "profiler level 0, so their counters give cycles and ratios but no times",
        self->n_blockless);
  if (self->n_excessive > 0)
    profpipe_context_report (folder->context, PROFPIPE_SEVERITY_GAP, folder->path,
                             "the counters of %" G_GSIZE_FORMAT
                             " kernels hold more cycles than all "
                             "cores run in the kernel's time; do not trust their metrics",
                             self->n_excessive);
  raw_metrics_free (self->metrics);
  g_free (self->values);
  g_free (self);
}

/* A reading of blocks may have more of them than the kernel. */
static void
add_reading (const RawDevice *device, Sum *sum, const RawReading *reading, gsize n_records)
{
  gboolean is_summed = n_records > 1 && n_records == reading->n_blocks;
  RawSum own = is_summed ? device->sums[reading->sum] : (RawSum){ 0 };

  for (gsize i = 0; !is_summed && i < n_records; i++) {
    const char *values = reading->values + i * RAW_READING_SIZE;

    raw_sum_add (&own, i == 0 ? reading->cycles : RAW_BLOCK_CYCLES (values), values);
  }
  sum->cycles += own.cycles;
  for (gsize k = 0; k < RAW_N_COUNTERS; k++)
    sum->counts[k] += (double) own.counts[k];
}

/* The vendor's tables have three decimals, and its derived columns start from those. */
static double
shorten (double value)
{
  return fabs (value) < 1e15 ? (double) (gint64) (value * 1000 + copysign (0.5, value)) / 1000
                             : value;
}

static double *
put_core (const RawCounters *self, RawCore core, const Sum *sum, double time, double *value)
{
  const GArray *metrics = self->metrics->metrics[core];
  double per_cycle = sum->cycles > 0 ? 1 / sum->cycles : 0;

  *value++ = time;
  *value++ = sum->cycles;
  for (guint i = 0; i < metrics->len; i++) {
    const RawMetric *metric = &g_array_index (metrics, RawMetric, i);
    double amount = metric->is_known ? 0 : NAN;

    for (int k = metric->first; sum->cycles > 0 && k < metric->end; k++)
      amount += metric->weights[k] * sum->counts[k];
    if (metric->kind == RAW_METRIC_PIPE)
      *value++ = time * (amount * per_cycle);
    if (metric->kind == RAW_METRIC_MISS_RATE)
      amount *= sum->counts[metric->divisor] > 0 ? 1 / sum->counts[metric->divisor] : 0;
    else if (metric->kind == RAW_METRIC_BANDWIDTH)
      amount *= per_cycle * self->megahertz * 1e6 / BITS_PER_GIBIBYTE;
    else if (metric->kind != RAW_METRIC_AMOUNT)
      amount *= per_cycle;
    *value++ = amount;
  }
  return value;
}

/* Cycles are summed over the blocks, which run in waves of as many as there are cores. */
static double
find_time (double cycles, double megahertz, double blocks, double cores)
{
  if (cycles == 0)
    return 0;
  return blocks > 0 && megahertz > 0 && cores > 0
             ? cycles / megahertz / blocks * ceil (blocks / cores)
             : NAN;
}

static void
put_derived (RawCounters *self, double cube_cycles, double microseconds)
{
  const RawMetrics *metrics = self->metrics;
  double capacity = self->megahertz * self->cores[RAW_CORE_CUBE] * microseconds;

  if (metrics->memory_bound >= 0) {
    double busiest =
        shorten (MAX (self->values[metrics->mac_ratio], self->values[metrics->vector_ratio]));
    self->values[metrics->memory_bound] =
        busiest > 0 ? shorten (self->values[metrics->load_ratio]) / busiest : NAN;
  }
  if (metrics->cube_use >= 0)
    self->values[metrics->cube_use] = capacity > 0 ? 100 * cube_cycles / capacity : NAN;
}

const double *
raw_counters_compute (RawCounters *self, const RawRun *run, const AscendOperatorInfo *info)
{
  const RawReading *readings = self->device->readings, *leading = NULL;
  double microseconds = (double) (run->end - run->start) / 1000, *value = self->values;
  Sum sums[2] = { 0 };
  gint64 n_blocks = 0;
  gboolean is_excessive = FALSE;

  for (guint32 i = run->readings; leading == NULL && i != PROFPIPE_NONE; i = readings[i].next)
    if (readings[i].n_blocks == 0)
      leading = &readings[i];
  if (leading == NULL)
    return NULL;

  /* The runs come nearly in the order of their readings. */
  for (guint32 end = MIN (run->readings + PREFETCHED_READINGS, self->device->n_readings);
       self->n_prefetched < end; self->n_prefetched++) {
    __builtin_prefetch (readings[self->n_prefetched].values);
    __builtin_prefetch (readings[self->n_prefetched].values + 8 * RAW_N_COUNTERS - 1);
  }

  /* The second core of a mixed kernel is counted block by block. */
  add_reading (self->device, &sums[leading->core], leading, 1);
  for (guint32 i = run->readings; n_blocks < info->mix_blocks && i != PROFPIPE_NONE;
       i = readings[i].next)
    if (readings[i].core != leading->core) {
      add_reading (self->device, &sums[readings[i].core], &readings[i],
                   MIN (readings[i].n_blocks, info->mix_blocks - n_blocks));
      n_blocks += readings[i].n_blocks;
    }

  double megahertz = raw_device_get_megahertz (self->device, run->end_stamp);
  if (megahertz == 0 || self->device->chip != RAW_CHIP_910B)
    megahertz = self->megahertz;
  for (RawCore core = 0; core <= RAW_CORE_VECTOR && self->metrics->metrics[core] != NULL; core++) {
    double blocks = (double) (core == leading->core ? info->blocks : info->mix_blocks);
    double capacity = MAX (megahertz, self->megahertz) * self->cores[core] * (microseconds + 1);

    is_excessive |= capacity > 0 && sums[core].cycles > capacity * CYCLE_SLACK;
    value = put_core (self, core, &sums[core],
                      find_time (sums[core].cycles, megahertz, blocks, self->cores[core]), value);
  }
  put_derived (self, sums[RAW_CORE_CUBE].cycles, microseconds);
  self->n_blockless += info->blocks <= 0;
  self->n_excessive += is_excessive;
  return self->values;
}
