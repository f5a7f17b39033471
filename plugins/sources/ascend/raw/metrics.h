/* SPDX-License-Identifier: Apache-2.0 */
/* The columns of op_summary that each group of counters gives, and how they are worked out. */
#pragma once

#include "device.h"

typedef enum {
  RAW_METRIC_PIPE,      /* two columns: a time, and its share of the cycles */
  RAW_METRIC_RATIO,     /* a share of the cycles */
  RAW_METRIC_MISS_RATE, /* the first event divided by the second */
  RAW_METRIC_AMOUNT,    /* the weighted sum as it is */
  RAW_METRIC_BANDWIDTH, /* that sum in bits, over the cycles' time */
} RawMetricKind;

typedef struct {
  RawMetricKind kind;
  double weights[RAW_N_COUNTERS]; /* for each counter of a reading */
  int first, end;                 /* of those that have a weight */
  int divisor;                    /* the counter that a miss rate is divided by */
  gboolean is_known;              /* all its events were counted */
} RawMetric;

typedef struct {
  GPtrArray *headers; /* it ends with NULL */
  GArray *metrics[2]; /* for each RawCore; NULL for a kind that the chip lacks */

  /* Columns that follow from others, or -1, and those others. */
  int memory_bound, cube_use;
  int load_ratio, mac_ratio, vector_ratio;
} RawMetrics;

/* Returns NULL if the device counted nothing for each task. */
RawMetrics *raw_metrics_new (const RawFolder *folder);
void raw_metrics_free (RawMetrics *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (RawMetrics, raw_metrics_free)

typedef struct {
  RawDevice *device;
  RawMetrics *metrics;
  double *values;
  double megahertz, cores[2];
  gsize n_blockless, n_excessive;
  guint32 n_prefetched; /* of the readings */
} RawCounters;

/* Gives each run its readings. Returns NULL if they do not give the builder's `columns`. */
RawCounters *raw_counters_new (RawDevice *device, const char *const *columns);

/* Also reports the readings that could not be used in full. */
void raw_counters_free (RawCounters *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (RawCounters, raw_counters_free)

/* A value for each column, until the next call; or NULL if the run has no reading. */
const double *raw_counters_compute (RawCounters *self, const RawRun *run,
                                    const AscendOperatorInfo *info);
