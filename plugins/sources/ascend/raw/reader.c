/* SPDX-License-Identifier: Apache-2.0 */
/* Decodes the PROF_* folders of a capture, or leaves them to msprof if it cannot. */
#include "export/export.h"
#include "metrics.h"
#include "raw.h"
#include "survey.h"

#include <string.h>

typedef struct {
  const char *path;
  GPtrArray *folders; /* the host's, and then each device's */
  char *obstacle;
} Profile;

gboolean
ascend_raw_exists (const char *profile)
{
  g_auto (GStrv) folders = profpipe_list_folder (profile, "host|" RAW_DEVICE_PATTERN);

  for (char **folder = folders; *folder != NULL; folder++)
    if (raw_survey_has_slices (*folder))
      return TRUE;
  return FALSE;
}

static void
profile_free (gpointer data)
{
  Profile *profile = data;

  g_ptr_array_unref (profile->folders);
  g_free (profile->obstacle);
  g_free (profile);
}

static Profile *
profile_new (ProfpipeContext *context, const char *path)
{
  Profile *profile = g_new0 (Profile, 1);
  g_autofree char *host_path = g_build_filename (path, "host", NULL);
  g_auto (GStrv) devices = profpipe_list_folder (path, RAW_DEVICE_PATTERN);
  RawFolder *host = raw_folder_new (context, host_path, NULL);

  profile->path = path;
  profile->folders = g_ptr_array_new_with_free_func ((GDestroyNotify) raw_folder_free);
  g_ptr_array_add (profile->folders, host);
  for (char **device = devices; *device != NULL; device++)
    g_ptr_array_add (profile->folders, raw_folder_new (context, *device, host));
  for (guint i = 0; profile->obstacle == NULL && i < profile->folders->len; i++)
    profile->obstacle = raw_survey_find_obstacle (profile->folders->pdata[i]);
  if (!ascend_raw_exists (path))
    profile->obstacle = g_strdup ("it holds no slices in host/data or device_N/data");
  return profile;
}

static gboolean
check_clock (const RawFolder *folder, const char *files, const char *lost)
{
  if (folder->clock == NULL && raw_survey_has_slices (folder->path))
    profpipe_context_report (
        folder->context, PROFPIPE_SEVERITY_DAMAGE, folder->path,
        "one of %s is missing or unusable, so there is no clock, and %s are lost", files, lost);
  return folder->clock != NULL;
}

static void
report_absent_devices (const RawHost *host, const Profile *profile)
{
  g_auto (RawMap) told = { 0 };

  for (guint i = 1; i < profile->folders->len; i++)
    *raw_map_at (&told, ((const RawFolder *) profile->folders->pdata[i])->device) = TRUE;
  for (guint32 i = 0; i < host->tracks.length; i++) {
    const char *record = host->tracks.items[i];

    /* The high bits of the number tell a DPU. */
    if (raw_map_get (&told, TRACK_DEVICE (record)) == PROFPIPE_NONE &&
        TRACK_DEVICE (record) < 1 << 12 &&
        g_str_has_prefix (raw_names_get_type (host->names, RAW_LEVEL_RUNTIME, TRACK_TYPE (record)),
                          "KERNEL")) {
      *raw_map_at (&told, TRACK_DEVICE (record)) = TRUE;
      profpipe_context_report (host->folder->context, PROFPIPE_SEVERITY_DAMAGE, profile->path,
                               "the host launched kernels on device %u, but there is no folder "
                               "device_%u; no total has them",
                               TRACK_DEVICE (record), TRACK_DEVICE (record));
    }
  }
}

static void
decode (const Profile *profile, AscendBuilder *builder, const char *const *columns,
        GCancellable *cancellable)
{
  RawFolder *folder = profile->folders->pdata[0];
  g_autoptr (RawHost) host = raw_host_new (folder);

  check_clock (folder, "info.json, start_info and host_start.log", "the host's calls");
  raw_calls_add_events (&host->calls, folder, host->names, builder);
  raw_host_add_memory (host, builder);

  g_auto (RawMap) markers = raw_host_add_markers (host, builder);
  for (guint i = 1; i < profile->folders->len && !g_cancellable_is_cancelled (cancellable); i++) {
    RawFolder *device = profile->folders->pdata[i];

    profpipe_context_set_progress (folder->context, (double) i / profile->folders->len);
    if (check_clock (device, "info.json, start_info, host_start.log and dev_start.log",
                     "the device's tasks") ||
        !raw_survey_has_slices (device->path))
      raw_device_decode (device, host, builder, columns, &markers, cancellable);
    raw_survey_report_skipped (device);
  }
  report_absent_devices (host, profile);
  raw_survey_report_skipped (folder);
  raw_folder_report_stamps (folder);
  if (host->names->n_unknown > 0)
    profpipe_context_report (
        folder->context, host->names->has_hashes ? PROFPIPE_SEVERITY_GAP : PROFPIPE_SEVERITY_DAMAGE,
        folder->path, "%" G_GSIZE_FORMAT " names are in no hash_dic slice; numbers stand for them",
        host->names->n_unknown);
}

static RawMetrics *
find_metrics (const GPtrArray *profiles)
{
  RawMetrics *metrics = NULL;

  for (guint i = 0; i < profiles->len; i++) {
    const Profile *profile = profiles->pdata[i];

    for (guint k = 1; metrics == NULL && profile->obstacle == NULL && k < profile->folders->len;
         k++)
      metrics = raw_metrics_new (profile->folders->pdata[k]);
  }
  return metrics;
}

static gboolean
has_slices (ProfpipeSegment *segment)
{
  AscendEvents events = ascend_peek_events (segment);

  return events.length > 0 && memchr (events.kinds, PROFPIPE_KIND_SLICE, events.length) != NULL;
}

static guint64
count_events (const GPtrArray *profiles)
{
  guint64 n_events = 0;

  for (guint i = 0; i < profiles->len; i++) {
    const Profile *profile = profiles->pdata[i];

    for (guint j = 0; profile->obstacle == NULL && j < profile->folders->len; j++)
      n_events += raw_survey_count_events (profile->folders->pdata[j]);
  }
  return n_events;
}

static gboolean
decode_all (AscendReading *reading, const GPtrArray *profiles, guint64 n_events,
            GCancellable *cancellable, GError **error)
{
  const RawFolder *host = ((const Profile *) profiles->pdata[0])->folders->pdata[0];
  g_autoptr (RawMetrics) metrics = find_metrics (profiles);
  const char *const *columns =
      metrics != NULL ? (const char *const *) metrics->headers->pdata : NULL;
  g_autoptr (AscendBuilder) builder =
      ascend_builder_new ((guint32) raw_folder_get_fact (host, "pid", 0), columns);

  ascend_builder_expect (builder, n_events);
  for (guint i = 0; i < profiles->len; i++) {
    const Profile *profile = profiles->pdata[i];

    if (profile->obstacle != NULL)
      profpipe_context_report (reading->context, PROFPIPE_SEVERITY_DAMAGE, profile->path,
                               "%s; its events are missing from the results", profile->obstacle);
    else
      decode (profile, builder, columns, cancellable);
    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;
  }

  if (!has_slices (ascend_builder_get_segment (builder))) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
                 "%s: no call or task could be read from the raw data",
                 reading->capture->profiles[0]);
    return FALSE;
  }
  ascend_builder_finish (builder, reading);
  return TRUE;
}

static gboolean
can_run_msprof (const AscendReading *reading)
{
  g_autofree char *program = ascend_find_msprof ();

  return reading->may_export && program != NULL;
}

static gboolean
leave_to_msprof (AscendReading *reading, const Profile *profile, GCancellable *cancellable,
                 GError **error)
{
  /* The user who asks for the raw data is not given an export that lay there before. */
  if (reading->capture->source_is_chosen && reading->capture->profiles[1] == NULL &&
      ascend_export_exists (profile->path)) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
                 "%s: the option `source` cannot be followed: %s", profile->path,
                 profile->obstacle);
    return FALSE;
  }
  profpipe_context_report (reading->context, PROFPIPE_SEVERITY_LOG, profile->path, "%s",
                           profile->obstacle);
  if (ascend_read_export (reading, cancellable, error))
    return TRUE;
  if (error != NULL && g_error_matches (*error, PROFPIPE_ERROR, PROFPIPE_ERROR_TOOL))
    g_prefix_error (error, "the raw data is not decoded, since %s. ", profile->obstacle);
  return FALSE;
}

gboolean
ascend_read_raw (AscendReading *reading, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) profiles = g_ptr_array_new_with_free_func (profile_free);
  const Profile *hindered = NULL;
  gboolean can_decode = FALSE;

  for (char **path = reading->capture->profiles; *path != NULL; path++) {
    Profile *profile = profile_new (reading->context, *path);

    g_ptr_array_add (profiles, profile);
    can_decode |= profile->obstacle == NULL;
    if (hindered == NULL && profile->obstacle != NULL)
      hindered = profile;
  }
  if (profiles->len == 0)
    return ascend_read_export (reading, cancellable, error);
  if (hindered != NULL && (!can_decode || can_run_msprof (reading)))
    return leave_to_msprof (reading, hindered, cancellable, error);

  guint64 n_events = count_events (profiles);
  return profpipe_context_check_room (reading->context, reading->capture->root, n_events, error) &&
         decode_all (reading, profiles, n_events, cancellable, error);
}
