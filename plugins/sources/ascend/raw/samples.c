/* SPDX-License-Identifier: Apache-2.0 */
/* What the driver samples of the device's memory, its last-level cache and its links. */
#include "device.h"

#include "device/bandwidths.h"
#include "device/summary.h"

#include <string.h>

#define MEGABYTE 0x1p20
#define HBM_BYTES_PER_COUNT 32
#define LLC_BYTES_PER_COUNT 4096 /* as msprof reckons */
#define MOST_CACHES 16
#define PCIE_SIZE 96
#define PCIE_FIGURES 21
#define PCIE_NO_MINIMUM 0xfffff
#define IMPOSSIBLE "hold an impossible time or unit"

/* What one unit counted of one event since its sample before. */
typedef struct {
  gint64 time;
  guint64 count;
  guint32 event, unit;
} Count;

typedef struct {
  Count *items;
  guint32 length;
} Counts;

static gboolean
is_second_version (const RawFolder *folder)
{
  return g_strcmp0 (ascend_json_get_text (folder->info, "version"), "2.0") == 0;
}

/* In order of time. The second version stamps in epoch nanoseconds. */
static Counts
load_counts (RawFolder *folder, const char *kind, gsize second_size, guint32 n_units)
{
  gboolean is_second = is_second_version (folder);
  g_auto (RawRecords) records =
      raw_folder_load (folder, kind, is_second ? second_size : 24, RAW_MAGIC_NONE);
  profpipe_autostorage gint64 *times = profpipe_storage_new (gint64, records.length);
  Counts counts = { .items = profpipe_storage_new (Count, records.length) };

  for (guint32 i = 0; i < records.length; i++) {
    const char *record = records.items[i];
    Count count = { -1, U64 (record, 8), U32 (record, 16), U32 (record, 20) };

    if (is_second)
      count = (Count){ (gint64) U64 (record, second_size - 8),
                       second_size == 24 ? U32 (record, 4) : U64 (record, 16), U32 (record, 8),
                       U32 (record, 12) };
    else
      raw_folder_convert_sampled (folder, U64 (record, 0), &count.time);
    if (count.time <= 0 || count.time > PROFPIPE_TIME_LIMIT || count.unit >= n_units)
      continue;
    times[counts.length] = count.time;
    counts.items[counts.length++] = count;
  }
  raw_folder_report_faults (folder, kind, records.length - counts.length, IMPOSSIBLE);
  raw_sort_items ((gpointer) counts.items, counts.length, sizeof (Count), times);
  return counts;
}

/* In MB/s. The first sample of a series has no span, and msprof gives it the rate 0. */
static double
take_rate (double bytes, gint64 time, gint64 *before)
{
  double rate = *before > 0 ? bytes / MEGABYTE * 1e9 / (double) (time - *before) : 0;

  *before = time;
  return rate;
}

static void
add_hbm (RawDevice *self)
{
  Counts counts = load_counts (self->folder, "hbm.data", 32, ASCEND_HBM_STACKS);
  gint64 latest[ASCEND_HBM_STACKS][2] = { 0 };

  for (const Count *each = counts.items; each < counts.items + counts.length; each++) {
    gint64 *before = &latest[each->unit][each->event != 0];

    if (each->time > *before)
      ascend_bandwidths_add_hbm (
          ascend_builder_get_bandwidths (self->builder), self->folder->device, each->unit,
          each->event != 0, each->time,
          take_rate ((double) each->count * HBM_BYTES_PER_COUNT, each->time, before));
  }
  profpipe_storage_free (counts.items);
}

typedef struct {
  double transfers, hits, requests;
  gint64 before;
  gboolean is_sampled;
} Cache;

static void
count_cache_event (Cache *cache, const Count *count, gboolean is_write)
{
  /* Each event of writing is one above its like of reading. */
  guint32 event = count->event - (is_write ? 1 : 0);

  cache->is_sampled = TRUE;
  if (count->event <= 1)
    cache->transfers += (double) count->count;
  else if (event == 0x02 || event == 0x13 || event == 0x22 || event == 0x36)
    cache->hits += (double) count->count;
  else if (event == 0x20 || event == 0x34)
    cache->requests += (double) count->count;
}

static void
add_cache_sample (RawDevice *self, guint unit, const char *mode, gint64 time, Cache *cache)
{
  g_autofree char *throughput = g_strdup_printf ("LLC %u %s/Throughput", unit, mode);
  g_autofree char *hit_rate = g_strdup_printf ("LLC %u %s/Hit Rate", unit, mode);
  int device = self->folder->device;

  ascend_builder_add_sample (
      self->builder, device, "LLC", throughput, "Throughput(MB/s)", time,
      take_rate (cache->transfers * LLC_BYTES_PER_COUNT, time, &cache->before));
  ascend_builder_add_sample (self->builder, device, "LLC", hit_rate, "Hit Rate(%)", time,
                             cache->requests > 0 ? 100 * cache->hits / cache->requests : 0);
  *cache = (Cache){ .before = time };
}

static void
add_llc (RawDevice *self)
{
  Counts counts = load_counts (self->folder, "llc.data", 24, MOST_CACHES);
  gboolean is_write =
      g_strcmp0 (ascend_json_get_text (self->folder->sample, "llc_profiling"), "write") == 0;
  Cache caches[MOST_CACHES] = { 0 };

  for (guint32 i = 0; i < counts.length; i++) {
    const Count *count = &counts.items[i];

    count_cache_event (&caches[count->unit], count, is_write);
    if (i + 1 < counts.length && count[1].time == count->time)
      continue;
    for (guint unit = 0; unit < MOST_CACHES; unit++)
      if (caches[unit].is_sampled)
        add_cache_sample (self, unit, is_write ? "Write" : "Read", count->time, &caches[unit]);
  }
  profpipe_storage_free (counts.items);
}

/* A line is a time with a colon, and the thousands of bytes sent and received so far. */
static gboolean
read_hccs_line (const char *line, guint64 *numbers)
{
  for (gsize i = 0; i < 3; i++) {
    char *end = NULL;

    line += strspn (line, ": \t");
    if (!g_ascii_isdigit (*line))
      return FALSE;
    numbers[i] = g_ascii_strtoull (line, &end, 10);
    line = end;
  }
  return TRUE;
}

static void
add_hccs (RawDevice *self)
{
  RawFolder *folder = self->folder;
  g_autoptr (GString) text = raw_folder_load_text (folder, "hccs.data");
  guint64 earlier[3] = { 0 }, numbers[3] = { 0 };
  gint64 before = 0, time = 0;
  gsize n_faulty = 0;

  for (const char *line = text->str, *end = NULL;
       (end = memchr (line, '\n', text->str + text->len - line)) != NULL; line = end + 1) {
    if (!read_hccs_line (line, numbers) ||
        !raw_folder_convert_sampled (folder, numbers[0], &time) || time <= before) {
      /* A slice may begin with a header. */
      n_faulty += line < end && !g_ascii_isalpha (line[strspn (line, " \t")]);
      continue;
    }

    /* A count that falls has wrapped. */
    double scale = 1000 / MEGABYTE * 1e9 / (double) (time - before);
    if (before > 0 && numbers[1] >= earlier[1] && numbers[2] >= earlier[2])
      ascend_bandwidths_add_hccs (ascend_builder_get_bandwidths (self->builder), folder->device,
                                  time, (double) (numbers[1] - earlier[1]) * scale,
                                  (double) (numbers[2] - earlier[2]) * scale);
    memcpy (earlier, numbers, sizeof earlier);
    before = time;
  }
  raw_folder_report_faults (folder, "hccs.data", n_faulty, "are no sample");
}

/* A record has the least, the most and the mean of each, in bytes per microsecond or nanoseconds.
 */
static const struct {
  const char *row, *counter, *unit;
  double scale;
} pcie_kinds[PCIE_FIGURES / 3] = {
  { "Tx_p_avg(MB/s)", "PCIe_post", "Tx", 1e6 / MEGABYTE },
  { "Tx_np_avg(MB/s)", "PCIe_nonpost", "Tx", 1e6 / MEGABYTE },
  { "Tx_cpl_avg(MB/s)", "PCIe_cpl", "Tx", 1e6 / MEGABYTE },
  { "Tx_latency_avg(us)", "PCIe_nonpost_latency", "Tx", 1e-3 },
  { "Rx_p_avg(MB/s)", "PCIe_post", "Rx", 1e6 / MEGABYTE },
  { "Rx_np_avg(MB/s)", "PCIe_nonpost", "Rx", 1e6 / MEGABYTE },
  { "Rx_cpl_avg(MB/s)", "PCIe_cpl", "Rx", 1e6 / MEGABYTE },
};

static double
get_pcie_figure (const char *record, gsize place)
{
  guint32 value = U32 (record, 12 + 4 * place);

  return place % 3 == 0 && value == PCIE_NO_MINIMUM ? 0 : value * pcie_kinds[place / 3].scale;
}

/* The 910B's last record sums up the recording. Of the other chips, msprof averages the records. */
static void
add_pcie (RawDevice *self)
{
  RawFolder *folder = self->folder;
  g_auto (RawRecords) records = raw_folder_load (folder, "pcie.data", PCIE_SIZE, RAW_MAGIC_NONE);
  gboolean takes_last = self->chip == RAW_CHIP_910B;
  double sums[PCIE_FIGURES] = { 0 };
  gsize n_faulty = 0, n_summed = 0;

  raw_records_sort (&records, 0);
  for (guint32 i = 0; i < records.length; i++) {
    const char *record = records.items[i];
    gboolean has_traffic = U32 (record, 16) >= U32 (record, 12);
    gint64 time = 0;

    if (!raw_folder_convert_sampled (folder, U64 (record, 0), &time)) {
      n_faulty++;
      continue;
    }
    for (gsize kind = 0; has_traffic && kind < G_N_ELEMENTS (pcie_kinds); kind++)
      ascend_builder_add_sample (self->builder, folder->device, "PCIe", pcie_kinds[kind].counter,
                                 pcie_kinds[kind].unit, time,
                                 get_pcie_figure (record, 3 * kind + 2));
    for (gsize place = 0; (takes_last || has_traffic) && place < PCIE_FIGURES; place++)
      sums[place] = (takes_last ? 0 : sums[place]) + get_pcie_figure (record, place);
    n_summed = takes_last ? 1 : n_summed + (has_traffic ? 1 : 0);
  }
  for (gsize place = 0; n_summed > 0 && place < PCIE_FIGURES; place++)
    sums[place] /= (double) n_summed;
  for (gsize kind = 0; n_summed > 0 && kind < G_N_ELEMENTS (pcie_kinds); kind++)
    ascend_add_figures (
        ascend_builder_obtain_table (self->builder, "pcie", "Device_id,Mode,Min,Max,Avg"),
        folder->device, pcie_kinds[kind].row, sums + 3 * kind, 3);
  raw_folder_report_faults (folder, "pcie.data", n_faulty, IMPOSSIBLE);
}

void
raw_device_add_samples (RawDevice *self)
{
  add_hbm (self);
  add_llc (self);
  add_hccs (self);
  add_pcie (self);
}
