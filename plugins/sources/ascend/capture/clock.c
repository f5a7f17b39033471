/* SPDX-License-Identifier: Apache-2.0 */
#include "clock.h"

#include <string.h>

/* Rates are stated in MHz with six decimals. They are held as ticks in 1,000 seconds. */
#define RATE_SHIFT 9
#define RATE_NANOSECONDS ((gint64) 1000000000000LL)
#define USUAL_RATE ((gint64) 100000000000LL)

typedef struct {
  const AscendCapture *capture;
  ProfpipeContext *context;
  const char *profile; /* may be NULL */
  gboolean report;
} Sources;

static gboolean
is_plausible (gint64 value)
{
  return value > 0 && value <= PROFPIPE_TIME_LIMIT;
}

static gboolean
get_positive (JsonObject *object, const char *path, int shift, gint64 *value)
{
  return ascend_json_get_decimal (object, path, shift, value) && is_plausible (*value);
}

void
ascend_read_start_log (ProfpipeContext *context, const char *path, AscendStartLog *log)
{
  g_autoptr (ProfpipeInput) input =
      path != NULL ? profpipe_context_open_input (context, path, PROFPIPE_INPUT_TEXT, NULL) : NULL;
  const char *line = NULL;
  gsize offset = 0;
  gsize length = 0;

  *log = (AscendStartLog){ -1, -1, 0 };
  while (input != NULL && (line = profpipe_input_next_line (input, &offset, &length)) != NULL) {
    g_autofree char *text = g_strndup (line, length);
    char *value = strpbrk (text, ":=");
    gint64 number = 0;

    /* A number without its line end may have lost digits, which would move every event. */
    if (value == NULL || line[length] == '\0' ||
        !profpipe_parse_decimal (value + 1, -1, 0, &number) || number < -PROFPIPE_TIME_LIMIT ||
        number > PROFPIPE_TIME_LIMIT)
      continue;
    *value = '\0';
    if (g_str_equal (g_strstrip (text), "cntvct"))
      log->ticks = number;
    else if (g_str_equal (text, "clock_monotonic_raw"))
      log->monotonic = number;
    else if (g_str_equal (text, "cntvct_diff"))
      log->lag = number;
  }
}

static gboolean
read_start_log (const Sources *sources, const char *path, AscendStartLog *reading)
{
  ascend_read_start_log (sources->context, path, reading);
  return is_plausible (reading->ticks) && is_plausible (reading->monotonic);
}

static char *
find_in_profile (const Sources *sources, const char *folder_pattern, const char *name_pattern)
{
  g_auto (GStrv) folders = profpipe_list_folder (sources->profile, folder_pattern);
  g_auto (GStrv) paths = profpipe_list_folder (folders[0], name_pattern);

  return g_strdup (paths[0]);
}

static JsonObject *
read_in_profile (const Sources *sources, const char *folder_pattern, const char *name_pattern)
{
  g_autofree char *path = find_in_profile (sources, folder_pattern, name_pattern);

  return path != NULL ? ascend_json_read (sources->context, path, NULL, sources->report) : NULL;
}

static gboolean
find_host_reading (const Sources *sources, AscendStartLog *reading)
{
  g_autofree char *path = find_in_profile (sources, "host", "host_start\\.log");

  return read_start_log (sources, path, reading);
}

/* The host's and a device's start logs are two readings of one counter, some 0.2 s apart. */
static gboolean
measure_rate (const Sources *sources, gint64 *ticks, gint64 *nanoseconds)
{
  g_autofree char *path = find_in_profile (sources, "device_\\d+", "host_start\\.log\\.\\d+");
  AscendStartLog first;
  AscendStartLog second;

  if (!find_host_reading (sources, &first) || !read_start_log (sources, path, &second))
    return FALSE;
  *ticks = ABS (second.ticks - first.ticks);
  *nanoseconds = ABS (second.monotonic - first.monotonic);
  return *ticks > 0 && *nanoseconds > 1000000;
}

static void
find_rate (const Sources *sources, gint64 *ticks, gint64 *nanoseconds)
{
  g_autoptr (JsonObject) info = read_in_profile (sources, "host", "info\\.json");

  *nanoseconds = RATE_NANOSECONDS;
  if (get_positive (info, "CPU.0.Frequency", RATE_SHIFT, ticks) ||
      get_positive (sources->capture->info, "start_info.freq", RATE_SHIFT, ticks))
    return;

  gboolean measured = measure_rate (sources, ticks, nanoseconds);
  if (!measured) {
    *ticks = USUAL_RATE;
    *nanoseconds = RATE_NANOSECONDS;
  }
  if (sources->report)
    profpipe_context_report (
        sources->context, PROFPIPE_SEVERITY_GAP, sources->profile,
        "the frequency of the host's counter is not recorded, so %s",
        measured ? "it was measured from the two start logs; framework times may be off by some "
                   "parts in a million"
                 : "100 MHz is a guess; framework times are wrong if it was another");
}

/* Epoch time minus monotonic time. */
static gboolean
find_epoch_offset (const Sources *sources, gint64 *offset)
{
  g_autoptr (JsonObject) start = read_in_profile (sources, "host", "start_info");
  JsonObject *info = sources->capture->info;
  gint64 epoch = 0;
  gint64 monotonic = 0;

  if (start == NULL)
    start = read_in_profile (sources, "device_\\d+", "start_info\\.\\d+");
  /* CANN's wall clock is in microseconds, and torch_npu's in nanoseconds. */
  if (!(get_positive (start, "collectionTimeBegin", 3, &epoch) &&
        get_positive (start, "clockMonotonicRaw", 0, &monotonic)) &&
      !(get_positive (info, "end_info.collectionTimeEnd", 0, &epoch) &&
        get_positive (info, "end_info.MonotonicTimeEnd", 0, &monotonic)))
    return FALSE;
  *offset = epoch - monotonic;
  return TRUE;
}

static gboolean
find_anchor (const Sources *sources, gint64 *ticks, gint64 *time)
{
  const AscendCapture *capture = sources->capture;
  gboolean own = get_positive (capture->info, "system_cnt", 0, ticks) &&
                 get_positive (capture->info, "system_time", 0, time);
  AscendStartLog reading;
  gint64 offset = 0;

  if (own && capture->version <= MINDSPORE_2_3)
    return TRUE;
  if (!find_host_reading (sources, &reading) &&
      !(get_positive (capture->info, "start_info.start_cnt", 0, &reading.ticks) &&
        get_positive (capture->info, "start_info.start_monotonic", 0, &reading.monotonic)))
    return own;
  if (!find_epoch_offset (sources, &offset))
    return own;
  *ticks = reading.ticks;
  *time = reading.monotonic + offset;
  return TRUE;
}

/* The end of the framework's first range, or 0. From 2.6 on, MindSpore's records have the tag 0. */
static gint64
peek_first_tick (const AscendCapture *capture)
{
  const gsize header_size = 6, wanted_size = 64;
  g_autofree char *path = ascend_capture_find_file (
      capture, NULL, capture->framework_folder, ASCEND_MINDSPORE_RANGES "|" ASCEND_TORCH_RANGES);
  g_autoptr (GBytes) head =
      path != NULL ? profpipe_peek_file (path, PROFPIPE_INPUT_BINARY, wanted_size) : NULL;

  if (head == NULL || g_bytes_get_size (head) < wanted_size)
    return 0;

  const char *data = g_bytes_get_data (head, NULL);
  gint64 tick = (gint64) profpipe_read_le (data + header_size + (data[0] == 0 ? 32 : 8), 8);
  return is_plausible (tick) ? tick : 0;
}

/* Runs that reuse a folder leave a PROF_* each. The framework's records are of the nearest. */
static const char *
choose_profile (const AscendCapture *capture, ProfpipeContext *context)
{
  const char *best = capture->profiles[0];
  gint64 least = G_MAXINT64;

  if (best == NULL || capture->profiles[1] == NULL)
    return best;

  gint64 tick = peek_first_tick (capture);
  for (gsize i = 0; capture->profiles[i] != NULL; i++) {
    AscendStartLog reading;
    if (find_host_reading (&(Sources){ capture, context, capture->profiles[i], FALSE }, &reading) &&
        ABS (tick - reading.ticks) < least) {
      least = ABS (tick - reading.ticks);
      best = capture->profiles[i];
    }
  }
  return best;
}

static ProfpipeClock *
make_clock (const AscendCapture *capture, ProfpipeContext *context, gboolean report)
{
  Sources sources = { capture, context, choose_profile (capture, context), report };
  JsonNode *counts = ascend_json_find (capture->info, "start_info.syscnt_enable");
  gint64 ticks = 1;
  gint64 nanoseconds = 1;
  gint64 anchor_ticks = 0;
  gint64 anchor_time = 0;
  gboolean anchored = FALSE;

  if (counts != NULL && json_node_get_value_type (counts) == G_TYPE_BOOLEAN &&
      !json_node_get_boolean (counts)) {
    anchored = find_epoch_offset (&sources, &anchor_time);
  } else {
    find_rate (&sources, &ticks, &nanoseconds);
    anchored = find_anchor (&sources, &anchor_ticks, &anchor_time);
  }

  if (!anchored) {
    anchor_ticks = anchor_time = 0;
    if (report && sources.profile != NULL)
      profpipe_context_report (
          context, PROFPIPE_SEVERITY_DAMAGE, sources.profile,
          "host/host_start.log or host/start_info is missing or unusable, so the framework's "
          "events are not aligned with the device's and no kernel is linked to its operator");
    else if (report)
      profpipe_context_report (
          context, PROFPIPE_SEVERITY_GAP, NULL,
          "the capture has no clock reference: the framework's events count from the host's boot, "
          "and are not aligned with CPU kernels or other records in epoch time");
  }
  return profpipe_clock_new (ticks, nanoseconds, anchor_ticks, anchor_time,
                             capture->framework == ASCEND_FRAMEWORK_TORCH
                                 ? PROFPIPE_ROUND_TOWARD_ANCHOR
                                 : PROFPIPE_ROUND_NEAREST);
}

ProfpipeClock *
ascend_clock_new (const AscendCapture *capture, ProfpipeContext *context)
{
  return make_clock (capture, context, FALSE);
}

ProfpipeClock *
ascend_clock_new_reporting (const AscendCapture *capture, ProfpipeContext *context)
{
  return make_clock (capture, context, TRUE);
}
