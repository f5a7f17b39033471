/* SPDX-License-Identifier: Apache-2.0 */
/* msprof's tables l2_cache and aicpu, which the frameworks' reports copy. */
#include "device.h"

#define CACHE_SIZE 72
#define CACHE_COUNTERS 8
#define TYPE_AI_CPU_KERNEL 0

static void
add_row (RawDevice *self, const char *kind, const char *header, const char *cells,
         guint name_column, const RawRun *run)
{
  ProfpipeSegment *segment = ascend_builder_get_segment (self->builder);
  g_auto (GStrv) row = g_strsplit (cells, ",", -1);

  g_free (row[name_column]);
  row[name_column] = g_strdup (
      run != NULL && run->row != PROFPIPE_NONE
          ? profpipe_segment_get_string (segment, ascend_peek_events (segment).names[run->row])
          : "N/A");
  profpipe_table_add_row (ascend_builder_obtain_table (self->builder, kind, header),
                          (const char *const *) row);
}

static double
sum_events (const char *record, GStrv events, guint64 one, guint64 other)
{
  double sum = 0;

  for (gsize i = 0; i < CACHE_COUNTERS && events[i] != NULL; i++) {
    guint64 event = g_ascii_strtoull (events[i], NULL, 16);
    if (event == one || event == other)
      sum += (double) U64 (record, 8 + 8 * i);
  }
  return sum;
}

static void
append_rate (GString *cells, double part, double whole)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append_printf (
      cells, "%s,", g_ascii_formatd (text, sizeof text, "%.3f", whole > 0 ? part / whole : 0));
}

/* The records have no stamp. The n-th of some ids is of their n-th run. */
static const RawRun *
take_run (const RawDevice *self, RawMap *cursors, const RawPlace *place)
{
  guint32 context = raw_map_get (&self->first_runs, raw_place_key (place, 0)) != PROFPIPE_NONE
                        ? 0
                        : PROFPIPE_NONE;
  guint32 *cursor = raw_map_at (cursors, raw_place_key (place, context));

  if (*cursor == PROFPIPE_NONE)
    *cursor = raw_map_get (&self->first_runs, raw_place_key (place, context));
  else if (self->runs[*cursor].next != PROFPIPE_NONE)
    *cursor = self->runs[*cursor].next;
  return *cursor != PROFPIPE_NONE ? &self->runs[*cursor] : NULL;
}

static void
add_cache_rates (RawDevice *self)
{
  /* Two events of requests, two of hits, and that of victims. */
  static const guint16 events_of_chip[][5] = { [RAW_CHIP_910] = { 0x59, 0x59, 0x5b, 0x5b, 0x5c },
                                               [RAW_CHIP_310P] = { 0x78, 0x79, 0x6a, 0x6a, 0x71 },
                                               [RAW_CHIP_910B] = { 0xfb, 0xfc, 0x90, 0x91, 0x9c },
                                               [RAW_CHIP_310B] = { 0xfb, 0xfc, 0x90, 0x91, 0x9c } };
  const guint16 *wanted = events_of_chip[self->chip];
  const char *list = ascend_json_get_text (self->folder->sample, "l2CacheTaskProfilingEvents");
  g_auto (GStrv) events = g_strsplit (list != NULL ? list : "", ",", -1);
  g_auto (RawRecords) records =
      raw_folder_load (self->folder, "l2_cache.data", CACHE_SIZE, RAW_MAGIC_NONE);
  g_autoptr (GString) cells = g_string_new (NULL);
  g_auto (RawMap) cursors = { 0 };

  if (events[0] == NULL) {
    raw_folder_report_faults (self->folder, "l2_cache", records.length,
                              "count events that no sample.json lists");
    return;
  }
  for (guint32 i = 0; i < records.length; i++) {
    const char *record = records.items[i];
    RawPlace place = { .stream = raw_device_mask_stream (self, U16 (record, 2)),
                       .task = U16 (record, 4) };
    double requests = sum_events (record, events, wanted[0], wanted[1]);

    g_string_printf (cells, "%d,%u,%u,", self->folder->device, place.stream, place.task);
    /* msprof withholds the hit rate on the newer chips. */
    if (self->chip <= RAW_CHIP_310P)
      append_rate (cells, sum_events (record, events, wanted[2], wanted[3]), requests);
    else
      g_string_append (cells, "N/A,");
    append_rate (cells, sum_events (record, events, wanted[4], wanted[4]), requests);
    add_row (self, "l2_cache", "Device_id,Stream Id,Task Id,Hit Rate,Victim Rate,Op Name",
             cells->str, 5, take_run (self, &cursors, &place));
  }
}

static void
append_span (GString *cells, gint64 nanoseconds)
{
  profpipe_append_microseconds (cells, nanoseconds);
  g_string_append_c (cells, ',');
}

/* The phases of a kernel are noted in microseconds, and its bounds in ticks. */
static void
add_ai_cpu_phases (RawDevice *self)
{
  RawFolder *folder = self->folder;
  g_autoptr (GString) cells = g_string_new (NULL);
  g_auto (RawMap) cursors = { 0 };

  for (guint32 i = 0; i < self->ai_cpu.length; i++) {
    const char *record = self->ai_cpu.items[i];
    guint16 stream = U16 (record, 24), task = U16 (record, 26);
    gint64 start = 0, end = 0, submitted = 0, done = 0;

    if (HEAD_TYPE (record) != TYPE_AI_CPU_KERNEL || U64 (record, 40) == 0 ||
        U64 (record, 80) == 0 || !raw_folder_convert (folder, U64 (record, 40), &start) ||
        !raw_folder_convert (folder, U64 (record, 80), &end) || end < folder->begin)
      continue;
    if (!profpipe_clock_convert (folder->clock, U64 (record, 96), &submitted) ||
        !profpipe_clock_convert (folder->clock, U64 (record, 120), &done))
      submitted = done = 0;
    raw_stars_decode_ids (self, 0, &stream, &task);
    g_string_printf (cells, "%d,", folder->device);
    profpipe_append_microseconds (cells, start);
    g_string_append (cells, "\t,,");
    append_span (cells, (gint64) (guint32) (U64 (record, 56) - U64 (record, 48)) * 1000);
    append_span (cells, (gint64) (guint32) (U64 (record, 64) - U64 (record, 56)) * 1000);
    append_span (cells, end - start);
    append_span (cells, (gint64) U32 (record, 132) * 1000);
    append_span (cells, done - submitted);
    g_string_append_printf (cells, "%u,%u", stream, task);
    add_row (self, "aicpu",
             "Device_id,Timestamp(us),Node,Compute_time(us),Memcpy_time(us),Task_time(us),"
             "Dispatch_time(us),Total_time(us),Stream ID,Task ID",
             cells->str, 2,
             raw_device_find_run (self, &cursors, stream, task, PROFPIPE_NONE, U64 (record, 40)));
  }
}

void
raw_device_add_side_tables (RawDevice *self)
{
  add_cache_rates (self);
  add_ai_cpu_phases (self);
}
