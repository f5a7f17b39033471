/* SPDX-License-Identifier: Apache-2.0 */
/* From Kineto's categories, arguments and names to roles and devices. */
#include <string.h>

#include "kineto.h"

typedef enum {
  ACTIVITY_UNSEEN,
  ACTIVITY_UNKNOWN,
  ACTIVITY_NO_WORK,
  ACTIVITY_OPERATOR,
  ACTIVITY_ANNOTATION,
  ACTIVITY_FRAME,
  ACTIVITY_CALL,
  ACTIVITY_COLLECTIVE, /* on the host or on a stream, as the backend likes */
  /* The rest lie on a device. */
  ACTIVITY_KERNEL,
  ACTIVITY_COMMUNICATION,
  ACTIVITY_COPY,
  ACTIVITY_FILL,
  ACTIVITY_MTIA,
  ACTIVITY_XLA,
  ACTIVITY_MIRROR,
} Activity;

/* All of libkineto's ActivityType.h. The capitalised categories are those of 2021. */
static const struct {
  const char *category;
  Activity activity;
} activities[] = {
  { "cpu_op", ACTIVITY_OPERATOR },
  { "Operator", ACTIVITY_OPERATOR },
  { "user_annotation", ACTIVITY_ANNOTATION },
  { "python_function", ACTIVITY_FRAME },
  { "cuda_runtime", ACTIVITY_CALL },
  { "cuda_driver", ACTIVITY_CALL },
  { "glow_runtime", ACTIVITY_CALL },
  { "hpu_op", ACTIVITY_CALL },
  { "mtia_runtime", ACTIVITY_CALL },
  { "xpu_runtime", ACTIVITY_CALL },
  { "xpu_driver", ACTIVITY_CALL },
  { "privateuse1_runtime", ACTIVITY_CALL },
  { "privateuse1_driver", ACTIVITY_CALL },
  { "Runtime", ACTIVITY_CALL },
  { "collective_comm", ACTIVITY_COLLECTIVE },
  { "kernel", ACTIVITY_KERNEL },
  { "Kernel", ACTIVITY_KERNEL },
  { "cuda_profiler_range", ACTIVITY_KERNEL },
  { "gpu_memcpy", ACTIVITY_COPY },
  { "Memcpy", ACTIVITY_COPY },
  { "gpu_memset", ACTIVITY_FILL },
  { "Memset", ACTIVITY_FILL },
  { "mtia_ccp_events", ACTIVITY_MTIA },
  { "gpu_user_annotation", ACTIVITY_MIRROR },
  { "cuda_sync", ACTIVITY_MIRROR },
  { "cuda_event", ACTIVITY_MIRROR },
  { "xpu_sync", ACTIVITY_NO_WORK },
  { "xpu_scope_profiler", ACTIVITY_NO_WORK },
  { "mtia_insight", ACTIVITY_NO_WORK },
  { "mtia_counters", ACTIVITY_NO_WORK },
  { "external_correlation", ACTIVITY_NO_WORK },
  { "cpu_instant_event", ACTIVITY_NO_WORK },
  { "overhead", ACTIVITY_NO_WORK },
  { "Trace", ACTIVITY_NO_WORK },
};

/* What is known of one interned string, as a category and as a name. */
typedef struct {
  guint8 activity;
  guint8 role, role_activity; /* its role as a name, in the activity in which it was last seen */
} Meaning;

static Activity
activity_of (const char *category)
{
  for (gsize i = 0; i < G_N_ELEMENTS (activities); i++)
    if (g_str_equal (category, activities[i].category))
      return activities[i].activity;
  return ACTIVITY_UNKNOWN;
}

static ProfpipeRole
role_of_range (const char *name, ProfpipeRole otherwise)
{
  if (g_str_has_prefix (name, "ProfilerStep#"))
    return PROFPIPE_ROLE_STEP;
  return g_str_has_prefix (name, "enumerate(DataLoader)") ? PROFPIPE_ROLE_DATA : otherwise;
}

/* MTIA has one category for kernels, copies and the ranges around them. */
static ProfpipeRole
role_of_mtia_event (const KinetoTrace *trace, const char *name)
{
  if (g_str_has_prefix (name, "dma"))
    return PROFPIPE_ROLE_COPY;
  if (g_regex_match_simple ("^(Stream Wait Event|runFunction|job_exe|packet|pe_exe|"
                            "cpum_exe_subgraph|collective_subgraph_execution)|Sync",
                            name, 0, 0))
    return PROFPIPE_ROLE_DERIVED;
  return kernel_classes_find_role (trace->classes, name);
}

static ProfpipeRole
role_of (const KinetoTrace *trace, Activity activity, const char *name)
{
  switch (activity) {
  case ACTIVITY_OPERATOR:
    return role_of_range (name, PROFPIPE_ROLE_OPERATOR);
  case ACTIVITY_ANNOTATION:
    return role_of_range (name, PROFPIPE_ROLE_ANNOTATION);
  case ACTIVITY_FRAME:
    return PROFPIPE_ROLE_FRAME;
  case ACTIVITY_CALL:
    return runtime_call_find_role (name);
  case ACTIVITY_KERNEL:
    return kernel_classes_find_role (trace->classes, name);
  case ACTIVITY_COMMUNICATION:
    return PROFPIPE_ROLE_COMMUNICATION;
  case ACTIVITY_COPY:
    return PROFPIPE_ROLE_COPY;
  case ACTIVITY_FILL:
    /* A fill occupies the compute units, and TraceLens counts it so. */
    return PROFPIPE_ROLE_COMPUTE;
  case ACTIVITY_MTIA:
    return role_of_mtia_event (trace, name);
  case ACTIVITY_XLA:
    return g_str_has_prefix (name, "Memcpy") ? PROFPIPE_ROLE_COPY
                                             : kernel_classes_find_role (trace->classes, name);
  case ACTIVITY_MIRROR:
    return PROFPIPE_ROLE_DERIVED;
  default:
    return PROFPIPE_ROLE_OTHER;
  }
}

static gboolean
is_device_number (gint64 number)
{
  return number >= 0 && number <= G_MAXINT;
}

/* Kineto uses the device's number as the pid; merged and hand-made traces may not. */
static int
device_of (const KinetoTrace *trace, guint32 row)
{
  gint64 number = -1;
  guint32 process = kineto_process (trace, trace->tracks[row]);
  const char *pid = NULL;

  if ((kineto_get_number (trace, row, "device", &number) ||
       kineto_get_number (trace, row, "pid_raw", &number)) &&
      is_device_number (number))
    return (int) number;
  profpipe_segment_get_process (trace->segment, process, &pid, NULL, NULL);
  /* SGLang's merger writes `[TP01] 1`. */
  if (strchr (pid, ']') != NULL)
    pid = strchr (pid, ']') + 1;
  if (profpipe_parse_decimal (pid, -1, 0, &number) && is_device_number (number))
    return (int) number;
  return (int) process;
}

static void
place_on_device (KinetoTrace *trace, guint32 row)
{
  if (profpipe_segment_get_track_device (trace->segment, trace->tracks[row]) < 0)
    profpipe_segment_set_track_device (trace->segment, trace->tracks[row], device_of (trace, row));
}

static void
note_work (KinetoTrace *trace, guint32 row)
{
  gint64 bytes = 0;

  place_on_device (trace, row);
  kineto_rows_add (trace->work, row);
  if (trace->roles[row] == PROFPIPE_ROLE_COMPUTE && kineto_has (trace, row, "Collective name"))
    profpipe_segment_set_role (trace->segment, row, PROFPIPE_ROLE_COMMUNICATION);
  if (trace->roles[row] == PROFPIPE_ROLE_COPY && kineto_get_number (trace, row, "bytes", &bytes) &&
      bytes >= 0)
    profpipe_segment_set_field (trace->segment, row, PROFPIPE_FIELD_BYTES, bytes);
}

/* JAX and TensorFlow give no categories. Work lies on the tracks `Stream #N` of a process
 * `/device:GPU:N`, whose other tracks restate it. Returns each track's activity, or NULL. */
static guint8 *
find_xla_tracks (const KinetoTrace *trace)
{
  static const char mark[] = "/device:GPU:";
  guint32 n_tracks = profpipe_segment_get_n_tracks (trace->segment);
  g_autofree guint8 *found = g_new0 (guint8, n_tracks);
  gboolean has_streams = FALSE;

  for (guint32 track = 0; track < n_tracks; track++) {
    guint32 process = 0;
    const char *name = profpipe_segment_get_track (trace->segment, track, NULL, &process);
    const char *device =
        strstr (profpipe_segment_get_process (trace->segment, process, NULL, NULL, NULL), mark);

    if (device == NULL)
      continue;
    found[track] = g_str_has_prefix (name, "Stream") ? ACTIVITY_XLA : ACTIVITY_MIRROR;
    has_streams |= found[track] == ACTIVITY_XLA;
    profpipe_segment_set_track_device (
        trace->segment, track,
        (int) MIN (g_ascii_strtoull (device + strlen (mark), NULL, 10), G_MAXINT));
  }
  return has_streams ? g_steal_pointer (&found) : NULL;
}

/* For the events whose category does not tell it all. */
static Activity
refine (const KinetoTrace *trace, guint32 row, Activity activity, const guint8 *xla_tracks)
{
  if (activity == ACTIVITY_COLLECTIVE)
    return kineto_has (trace, row, "stream") ? ACTIVITY_COMMUNICATION : ACTIVITY_ANNOTATION;
  if (activity != ACTIVITY_UNKNOWN || xla_tracks == NULL)
    return activity;
  if (xla_tracks[trace->tracks[row]] != ACTIVITY_UNSEEN)
    return xla_tracks[trace->tracks[row]];
  return kineto_has (trace, row, "correlation_id") ? ACTIVITY_CALL : activity;
}

void
kineto_assign_roles (KinetoTrace *trace)
{
  ProfpipeSegment *segment = trace->segment;
  const guint32 *categories = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_CATEGORY);
  const guint8 *kinds = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_KIND);
  guint32 memory = profpipe_segment_intern (segment, "[memory]", -1);
  profpipe_autostorage Meaning *meanings =
      profpipe_storage_new (Meaning, profpipe_segment_get_n_strings (segment));
  g_autofree guint8 *xla_tracks = find_xla_tracks (trace);
  g_autoptr (KinetoRows) mirrors = g_new0 (KinetoRows, 1);
  g_autoptr (KinetoRows) unknown = g_new0 (KinetoRows, 1);
  guint32 n_events = profpipe_segment_get_n_events (segment);

  trace->correlation_key = xla_tracks != NULL ? "correlation_id" : "correlation";
  for (guint32 row = 0; row < n_events; row++) {
    if (kinds[row] == PROFPIPE_KIND_INSTANT && trace->names[row] == memory)
      kineto_rows_add (trace->memory, row);
    if (kinds[row] != PROFPIPE_KIND_SLICE)
      continue;

    Meaning *category = &meanings[categories[row]], *name = &meanings[trace->names[row]];
    if (category->activity == ACTIVITY_UNSEEN)
      category->activity = activity_of (profpipe_segment_get_string (segment, categories[row]));

    Activity activity = refine (trace, row, category->activity, xla_tracks);
    if (name->role_activity != activity) {
      name->role_activity = activity;
      name->role = role_of (trace, activity, kineto_name (trace, row));
    }
    profpipe_segment_set_role (segment, row, name->role);
    if (activity == ACTIVITY_CALL)
      kineto_rows_add (trace->calls, row);
    else if (name->role == PROFPIPE_ROLE_DERIVED)
      kineto_rows_add (mirrors, row);
    else if (activity >= ACTIVITY_KERNEL)
      note_work (trace, row);
    else if (activity == ACTIVITY_UNKNOWN)
      kineto_rows_add (unknown, row);
  }

  /* A mirrored range does not name its device, so real work decides first. */
  for (guint i = 0; i < mirrors->len; i++)
    place_on_device (trace, kineto_row (mirrors, i));
  kineto_report_unknown (trace, unknown);
}
