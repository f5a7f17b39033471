/* SPDX-License-Identifier: Apache-2.0 */
/* The host and each device tie their counters to the host's monotonic clock, and that to epoch
 * time, in files of their own. */
#include "capture/clock.h"
#include "folder.h"

#define SECOND ((gint64) 1000000000)
#define MOST_HERTZ (100 * SECOND)

/* Work goes on for a while after the recording's end has been noted. */
#define MOST_OVERRUN (3600 * SECOND)

static char *
find_file (const RawFolder *self, const char *name)
{
  g_autofree char *pattern = g_strconcat (name, "(\\.\\d+)?", NULL);
  g_auto (GStrv) paths = profpipe_list_folder (self->path, pattern);

  return g_strdup (paths[0]);
}

static gboolean
read_log (const RawFolder *self, const char *name, AscendStartLog *log)
{
  g_autofree char *path = find_file (self, name);

  ascend_read_start_log (self->context, path, log);
  return log->ticks >= 0 && log->monotonic >= 0;
}

static gint64
read_time (const RawFolder *self, const char *name, const char *member, int shift)
{
  g_autofree char *path = find_file (self, name);
  g_autoptr (JsonObject) object =
      path != NULL ? ascend_json_read (self->context, path, NULL, FALSE) : NULL;
  gint64 time = 0;

  return ascend_json_get_decimal (object, member, shift, &time) && time > 0 &&
                 time <= PROFPIPE_TIME_LIMIT
             ? time
             : 0;
}

/* The anchor moves back by whole seconds, which is exact, so that all stamps are rounded down. */
static ProfpipeClock *
make_clock (gint64 hertz, gint64 ticks, gint64 time)
{
  if (hertz <= 0 || hertz > MOST_HERTZ || time <= 0 || time > PROFPIPE_TIME_LIMIT)
    return NULL;

  gint64 seconds = MIN (ticks / hertz, time / SECOND);
  return profpipe_clock_new (hertz, SECOND, ticks - seconds * hertz, time - seconds * SECOND,
                             PROFPIPE_ROUND_TOWARD_ANCHOR);
}

void
raw_folder_set_clock (RawFolder *self, const RawFolder *host)
{
  const RawFolder *counting = host != NULL && host->info != NULL ? host : self;
  gint64 host_hertz = raw_folder_get_fact (counting, "CPU.0.Frequency", 6);
  gint64 monotonic = read_time (self, "start_info", "clockMonotonicRaw", 0);
  AscendStartLog on_host, on_device;

  self->begin = read_time (self, "start_info", "collectionTimeBegin", 3);
  self->end = read_time (self, "end_info", "collectionTimeEnd", 3);
  if (self->end < self->begin)
    self->end = 0;
  if (self->begin == 0 || monotonic == 0 || self->info == NULL)
    return;

  /* A host without a frequency stamps with its monotonic clock. */
  if (host == NULL && host_hertz == 0) {
    self->clock = make_clock (SECOND, monotonic, self->begin);
    return;
  }
  if (!read_log (self, "host_start\\.log", &on_host) || on_host.monotonic == 0 ||
      ABS (on_host.lag) > SECOND)
    return;
  self->anchor = self->begin - monotonic + on_host.monotonic;
  if (host == NULL) {
    self->clock = make_clock (host_hertz, on_host.ticks, self->anchor);
  } else if (read_log (self, "dev_start\\.log", &on_device)) {
    self->anchor += host_hertz > 0 ? on_host.lag * SECOND / host_hertz : on_host.lag;
    self->clock = make_clock (raw_folder_get_fact (self, "DeviceInfo.0.hwts_frequency", 6),
                              on_device.ticks, self->anchor);
  }
}

gboolean
raw_folder_convert (RawFolder *self, guint64 ticks, gint64 *time)
{
  if (self->clock == NULL)
    return FALSE;
  if (ticks <= PROFPIPE_TIME_LIMIT && profpipe_clock_convert (self->clock, ticks, time) &&
      *time >= 0 && (self->end == 0 || *time - self->end <= MOST_OVERRUN))
    return TRUE;
  self->n_impossible++;
  return FALSE;
}

gboolean
raw_folder_convert_sampled (const RawFolder *self, guint64 microseconds, gint64 *time)
{
  if (self->clock == NULL || self->anchor > PROFPIPE_TIME_LIMIT ||
      microseconds > (guint64) (PROFPIPE_TIME_LIMIT - self->anchor) / 1000)
    return FALSE;
  *time = self->anchor + (gint64) microseconds * 1000;
  return TRUE;
}

void
raw_folder_report_stamps (const RawFolder *self)
{
  raw_folder_report_faults (self, self->device < 0 ? "host's" : "device's", self->n_impossible,
                            "have times that cannot be of this recording");
}
