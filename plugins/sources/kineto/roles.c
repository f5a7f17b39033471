/* SPDX-License-Identifier: Apache-2.0 */
/* From Kineto's categories and names to roles and devices. */
#include "kineto.h"

typedef enum {
  ACTIVITY_UNSEEN,
  ACTIVITY_OTHER,
  ACTIVITY_OPERATOR,
  ACTIVITY_ANNOTATION,
  ACTIVITY_FRAME,
  ACTIVITY_CALL,
  /* The rest lie on a device. */
  ACTIVITY_KERNEL,
  ACTIVITY_COPY,
  ACTIVITY_FILL,
  ACTIVITY_MTIA,
  ACTIVITY_MIRROR,
} Activity;

/* The capitalised categories are those of 2021. */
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
  { "mtia_runtime", ACTIVITY_CALL },
  { "xpu_runtime", ACTIVITY_CALL },
  { "xpu_driver", ACTIVITY_CALL },
  { "privateuse1_runtime", ACTIVITY_CALL },
  { "privateuse1_driver", ACTIVITY_CALL },
  { "Runtime", ACTIVITY_CALL },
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
  return ACTIVITY_OTHER;
}

static ProfpipeRole
role_of_range (const char *name, ProfpipeRole otherwise)
{
  if (g_str_has_prefix (name, "ProfilerStep#"))
    return PROFPIPE_ROLE_STEP;
  return g_str_has_prefix (name, "enumerate(DataLoader)") ? PROFPIPE_ROLE_DATA : otherwise;
}

static ProfpipeRole
role_of_call (const char *name)
{
  gboolean is_blocking_copy = strstr (name, "Memcpy") != NULL && strstr (name, "Async") == NULL &&
                              strstr (name, "Graph") == NULL;

  return is_blocking_copy || strstr (name, "Synchronize") != NULL ? PROFPIPE_ROLE_WAIT
                                                                  : PROFPIPE_ROLE_RUNTIME;
}

static ProfpipeRole
role_of_kernel (const char *name)
{
  /* Letter case tells the libraries from words that meet, as in `FuncClass` or `SrcClamp`. */
  static const char *const libraries[] = { "nccl", "Nccl",  "NCCL",  "rccl", "Rccl",
                                           "RCCL", "msccl", "Msccl", "MSCCL" };

  /* ROCm 7.1 files copies under `kernel`. */
  if (g_str_has_prefix (name, "MEMORY_COPY_"))
    return PROFPIPE_ROLE_COPY;
  for (gsize i = 0; i < G_N_ELEMENTS (libraries); i++)
    if (strstr (name, libraries[i]) != NULL)
      return PROFPIPE_ROLE_COMMUNICATION;

  g_autofree char *lower = g_ascii_strdown (name, -1);
  return strstr (lower, "cross_device_reduce") != NULL || g_str_has_prefix (lower, "hccl")
             ? PROFPIPE_ROLE_COMMUNICATION
             : PROFPIPE_ROLE_COMPUTE;
}

/* MTIA has one category for kernels, copies and the ranges around them. */
static ProfpipeRole
role_of_mtia_event (const char *name)
{
  if (g_str_has_prefix (name, "dma"))
    return PROFPIPE_ROLE_COPY;
  if (g_regex_match_simple ("^(Stream Wait Event|runFunction|job_exe|packet|pe_exe|"
                            "cpum_exe_subgraph|collective_subgraph_execution)|Sync",
                            name, 0, 0))
    return PROFPIPE_ROLE_DERIVED;
  return role_of_kernel (name);
}

static ProfpipeRole
role_of (Activity activity, const char *name)
{
  switch (activity) {
  case ACTIVITY_OPERATOR:
    return role_of_range (name, PROFPIPE_ROLE_OPERATOR);
  case ACTIVITY_ANNOTATION:
    return role_of_range (name, PROFPIPE_ROLE_ANNOTATION);
  case ACTIVITY_FRAME:
    return PROFPIPE_ROLE_FRAME;
  case ACTIVITY_CALL:
    return role_of_call (name);
  case ACTIVITY_KERNEL:
    return role_of_kernel (name);
  case ACTIVITY_COPY:
    return PROFPIPE_ROLE_COPY;
  case ACTIVITY_FILL:
    /* A fill occupies the compute units, and TraceLens counts it so. */
    return PROFPIPE_ROLE_COMPUTE;
  case ACTIVITY_MTIA:
    return role_of_mtia_event (name);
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
  guint32 process = 0;
  const char *pid = NULL;

  if (kineto_get_number (trace, row, "device", &number) && is_device_number (number))
    return (int) number;
  profpipe_segment_get_track (trace->segment, trace->tracks[row], NULL, &process);
  profpipe_segment_get_process (trace->segment, process, &pid, NULL, NULL);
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
  g_array_append_val (trace->work, row);
  if (trace->roles[row] == PROFPIPE_ROLE_COPY && kineto_get_number (trace, row, "bytes", &bytes) &&
      bytes >= 0)
    profpipe_segment_set_field (trace->segment, row, PROFPIPE_FIELD_BYTES, bytes);
}

void
kineto_assign_roles (KinetoTrace *trace)
{
  ProfpipeSegment *segment = trace->segment;
  const guint32 *categories = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_CATEGORY);
  const guint8 *kinds = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_KIND);
  guint32 memory = profpipe_segment_intern (segment, "[memory]", -1);
  g_autofree Meaning *meanings = g_new0 (Meaning, profpipe_segment_get_n_strings (segment));
  g_autoptr (GArray) mirrors = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GArray) unknown = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint32 n_events = profpipe_segment_get_n_events (segment);

  for (guint32 row = 0; row < n_events; row++) {
    if (kinds[row] == PROFPIPE_KIND_INSTANT && trace->names[row] == memory)
      g_array_append_val (trace->memory, row);
    if (kinds[row] != PROFPIPE_KIND_SLICE)
      continue;

    Meaning *category = &meanings[categories[row]], *name = &meanings[trace->names[row]];
    if (category->activity == ACTIVITY_UNSEEN)
      category->activity = activity_of (profpipe_segment_get_string (segment, categories[row]));
    if (name->role_activity != category->activity) {
      name->role_activity = category->activity;
      name->role = role_of (category->activity, kineto_name (trace, row));
    }
    profpipe_segment_set_role (segment, row, name->role);
    if (category->activity == ACTIVITY_CALL)
      g_array_append_val (trace->calls, row);
    else if (name->role == PROFPIPE_ROLE_DERIVED)
      g_array_append_val (mirrors, row);
    else if (category->activity >= ACTIVITY_KERNEL)
      note_work (trace, row);
    else if (category->activity == ACTIVITY_OTHER)
      g_array_append_val (unknown, row);
  }

  /* A mirrored range does not name its device, so real work decides first. */
  for (guint i = 0; i < mirrors->len; i++)
    place_on_device (trace, kineto_row (mirrors, i));
  kineto_report_unknown (trace, unknown);
}
