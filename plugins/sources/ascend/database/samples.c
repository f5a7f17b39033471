/* SPDX-License-Identifier: Apache-2.0 */
/* The tables of samples, as the timeline's counters. */
#include "reader.h"

#include "device/bandwidths.h"

#include <math.h>

#define PER_MB 0x1p-20

/* In a name, `#` stands for the number in
 * the column `part`, and `$` for the word in the column `mode`. */
typedef struct {
  const char *table, *column, *layer, *name, *unit;
  double scale;
  const char *part, *mode;
} Series;

static const Series all_series[] = {
  { "AICORE_FREQ", "freq", "AI Core Freq", "AI Core Freq", "MHz", 1, NULL, NULL },
  { "DDR", "read", "DDR", "DDR/Read", "Read(MB/s)", PER_MB, NULL, NULL },
  { "DDR", "write", "DDR", "DDR/Write", "Write(MB/s)", PER_MB, NULL, NULL },
  { "LLC", "throughput", "LLC", "LLC # $/Throughput", "Throughput(MB/s)", PER_MB, "llcId", "mode" },
  { "LLC", "hitRate", "LLC", "LLC # $/Hit Rate", "Hit Rate(%)", 1, "llcId", "mode" },
  { "SOC_BANDWIDTH_LEVEL", "l2BufferBwLevel", "Stars Soc Info", "L2 Buffer Bw Level",
    "L2 Buffer Bw Level", 1, NULL, NULL },
  { "SOC_BANDWIDTH_LEVEL", "mataBwLevel", "Stars Soc Info", "Mata Bw Level", "Mata Bw Level", 1,
    NULL, NULL },
  { "QOS", "bandwidth", "QoS", "$", "MB/s", PER_MB, NULL, "eventName" },
  { "NIC", "txByteRate", "NIC", "Port #/Tx", "MB/s", PER_MB, "funcId", NULL },
  { "NIC", "rxByteRate", "NIC", "Port #/Rx", "MB/s", PER_MB, "funcId", NULL },
  { "ROCE", "txByteRate", "RoCE", "Port #/Tx", "MB/s", PER_MB, "funcId", NULL },
  { "ROCE", "rxByteRate", "RoCE", "Port #/Rx", "MB/s", PER_MB, "funcId", NULL },
  { "CPU_USAGE", "usage", "CPU Usage", "CPU #", "Usage(%)", 1, "cpuId", NULL },
  { "HOST_MEM_USAGE", "usage", "Memory Usage", "Memory Usage", "Usage(%)", 1, NULL, NULL },
  { "HOST_DISK_USAGE", "usage", "Disk Usage", "Disk Usage", "Usage(%)", 1, NULL, NULL },
  { "HOST_NETWORK_USAGE", "usage", "Network Usage", "Network Usage", "Usage(%)", 1, NULL, NULL },
};

typedef struct {
  const Series *series;
  AscendBuilder *builder;
  GString *name;
} Sampler;

static gboolean
take_sample (gpointer data, const Cell *cells)
{
  Sampler *self = data;
  const Series *series = self->series;
  const char *mode = cells[4].text;

  if (!isfinite (cells[2].real))
    return TRUE;
  g_string_truncate (self->name, 0);
  for (const char *at = series->name; *at != '\0'; at++) {
    if (*at == '#')
      profpipe_append_integer (self->name, cells[3].number);
    else if (*at != '$')
      g_string_append_c (self->name, *at);
    else if (mode != NULL && *mode != '\0')
      g_string_append (g_string_append_c (self->name, g_ascii_toupper (*mode)), mode + 1);
  }
  return ascend_builder_add_sample (self->builder,
                                    cells[1].number >= 0 ? cell_get_device_id (cells[1]) : -1,
                                    series->layer, self->name->str, series->unit, cells[0].number,
                                    cells[2].real * series->scale) != PROFPIPE_NONE;
}

static gboolean
take_hbm (gpointer data, const Cell *cells)
{
  return !isfinite (cells[2].real) ||
         ascend_bandwidths_add_hbm (data, cell_get_device_id (cells[1]), MAX (cells[3].number, 0),
                                    g_strcmp0 (cells[4].text, "write") == 0, cells[0].number,
                                    cells[2].real * PER_MB);
}

static gboolean
take_hccs (gpointer data, const Cell *cells)
{
  return !isfinite (cells[2].real) || !isfinite (cells[3].real) ||
         ascend_bandwidths_add_hccs (data, cell_get_device_id (cells[1]), cells[0].number,
                                     cells[2].real * PER_MB, cells[3].real * PER_MB);
}

static gboolean
take_frequency (gpointer data, const Cell *cells)
{
  const gint64 most_megahertz = 100000;
  ProfpipeSegment *segment = data;
  int device = cell_get_device_id (cells[0]);
  const char *known =
      profpipe_segment_get_device_fact (segment, NULL, device, PROFPIPE_DEVICE_FACT_CLOCK);
  gint64 hertz = CLAMP (cells[1].number, 0, most_megahertz) * 1000000;

  if (hertz > (known != NULL ? g_ascii_strtoll (known, NULL, 10) : 0)) {
    g_autofree char *text = g_strdup_printf ("%" G_GINT64_FORMAT, hertz);
    profpipe_segment_set_device_fact (segment, NULL, device, PROFPIPE_DEVICE_FACT_CLOCK, text);
  }
  return TRUE;
}

void
database_add_samples (Reader *self)
{
  g_autoptr (GString) name = g_string_new (NULL);
  AscendBandwidths *bandwidths = ascend_builder_get_bandwidths (self->builder);

  database_scan (self->database, "HBM",
                 "#timestampNs|timestamp #deviceId? ~bandwidth? #hbmId? $type?", take_hbm,
                 bandwidths);
  database_scan (self->database, "HCCS",
                 "#timestampNs|timestamp #deviceId? ~txThroughput? ~rxThroughput?", take_hccs,
                 bandwidths);
  for (const Series *series = all_series; series < all_series + G_N_ELEMENTS (all_series);
       series++) {
    /* No analysis reads these, so a column that a release lacks is no loss. */
    g_autofree char *columns = g_strdup_printf (
        "#timestampNs|timestamp #deviceId? ~%s? #%s? $%s?", series->column,
        series->part != NULL ? series->part : "", series->mode != NULL ? series->mode : "");

    database_scan (self->database, series->table, columns, take_sample,
                   &(Sampler){ series, self->builder, name });
  }
  database_scan (self->database, "AICORE_FREQ", "#deviceId? #freq?", take_frequency,
                 ascend_builder_get_segment (self->builder));
}
