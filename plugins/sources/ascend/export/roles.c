/* SPDX-License-Identifier: Apache-2.0 */
/* Gives each event of an Ascend timeline its vendor-neutral role. */
#include "msprof.h"

#include <string.h>

typedef enum {
  TRACK_PLAIN,
  TRACK_MARKERS,
  TRACK_STEP_TRACE
} TrackKind;

typedef struct {
  ProfpipeSegment *segment;
  const guint32 *names, *categories, *tracks;
  AscendLayer *layers;
  guint8 *track_kinds;
  guint32 *operator_counts;
  GArray *doubtful;

  /* An event's role follows from its name and layer, so each name keeps its last answer. */
  struct {
    guint8 layer, role; /* for a task, its class */
  } * known;
} Roles;

static TrackKind
find_track_kind (ProfpipeSegment *segment, guint32 track, const char *program)
{
  guint32 process = 0;
  const char *name = profpipe_segment_get_track (segment, track, NULL, &process);
  const char *process_name = profpipe_segment_get_process (segment, process, NULL, NULL, NULL);

  if (g_str_has_prefix (name, "Step Trace"))
    return TRACK_STEP_TRACE;
  /* Markers lie in a process that is named for the profiled program. */
  if (g_strcmp0 (process_name, program) == 0 || g_str_has_prefix (process_name, "python") ||
      g_str_equal (process_name, "Python GC"))
    return TRACK_MARKERS;
  return TRACK_PLAIN;
}

/* An mstx range has a task's ids, but no type. A timeline that was stripped to make it smaller has
 * neither, and there only a category tells the rows of the step trace. */
static AscendTaskClass
classify_task (const Roles *roles, guint32 row)
{
  gsize length = 0;
  const char *value = profpipe_segment_find_argument (roles->segment, row, "Task Type", &length);
  g_autofree char *type = profpipe_json_dup_text (value, length);

  if (type == NULL && roles->categories[row] != 0)
    return ASCEND_TASK_CONTROL;
  if (type == NULL &&
      profpipe_segment_find_argument (roles->segment, row, "Task Id", &length) != NULL)
    return ASCEND_TASK_MARKER;
  return ascend_classify_task (type,
                               profpipe_segment_get_string (roles->segment, roles->names[row]));
}

static ProfpipeRole
find_task_role (Roles *roles, guint32 row)
{
  guint32 name = roles->names[row];

  /* A marker may bear a kernel's name, so its answer is not kept. */
  if (roles->known[name].layer != ASCEND_LAYER_HARDWARE ||
      roles->known[name].role == ASCEND_TASK_MARKER) {
    roles->known[name].layer = ASCEND_LAYER_HARDWARE;
    roles->known[name].role = classify_task (roles, row);
  }

  MsprofDoubt doubt = { row, roles->known[name].role };
  if (doubt.class == ASCEND_TASK_UNKNOWN || doubt.class == ASCEND_TASK_COLLECTIVE ||
      doubt.class == ASCEND_TASK_PRESUMED || doubt.class == ASCEND_TASK_HELPER)
    g_array_append_val (roles->doubtful, doubt);
  return ascend_role_of_task (doubt.class);
}

static ProfpipeRole
role_by_name (const Roles *roles, guint32 row, AscendLayer layer)
{
  const char *name = profpipe_segment_get_string (roles->segment, roles->names[row]);

  switch (layer) {
  case ASCEND_LAYER_CANN:
    return ascend_role_of_call (name);
  case ASCEND_LAYER_MINDSPORE:
    return ascend_role_of_mindspore_range (name);
  case ASCEND_LAYER_TORCH:
    return ascend_role_of_torch_operator (name);
  case ASCEND_LAYER_CPU_KERNELS:
    return PROFPIPE_ROLE_OPERATOR;
  default:
    return PROFPIPE_ROLE_DERIVED;
  }
}

static ProfpipeRole
find_role (Roles *roles, guint32 row)
{
  guint32 track = roles->tracks[row];
  guint32 name = roles->names[row];
  AscendLayer layer = roles->layers[track];

  if (roles->categories[row] != 0) {
    const char *category = profpipe_segment_get_string (roles->segment, roles->categories[row]);
    if (g_str_equal (category, "python_function"))
      return PROFPIPE_ROLE_FRAME;
    if (g_str_equal (category, "Iteration Time"))
      return PROFPIPE_ROLE_STEP;
    if (g_str_equal (category, "enqueue") || g_str_equal (category, "dequeue"))
      return PROFPIPE_ROLE_OTHER;
  }
  if (roles->track_kinds[track] == TRACK_STEP_TRACE)
    return PROFPIPE_ROLE_DERIVED;
  if (layer == ASCEND_LAYER_OTHER)
    return roles->track_kinds[track] == TRACK_MARKERS ? PROFPIPE_ROLE_ANNOTATION
                                                      : PROFPIPE_ROLE_OTHER;
  if (layer == ASCEND_LAYER_HARDWARE)
    return find_task_role (roles, row);

  if (roles->known[name].layer != layer) {
    roles->known[name].layer = layer;
    roles->known[name].role = role_by_name (roles, row, layer);
  }
  return roles->known[name].role;
}

GArray *
msprof_assign_roles (ProfpipeSegment *segment, const char *program)
{
  guint32 n_tracks = profpipe_segment_get_n_tracks (segment);
  guint32 n_events = profpipe_segment_get_n_events (segment);
  const guint8 *kinds = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_KIND);
  Roles roles = {
    .segment = segment,
    .names = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_NAME),
    .categories = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_CATEGORY),
    .tracks = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_TRACK),
    .layers = ascend_list_track_layers (segment),
    .track_kinds = g_new (guint8, n_tracks),
    .operator_counts = g_new0 (guint32, n_tracks),
    .doubtful = g_array_new (FALSE, FALSE, sizeof (MsprofDoubt)),
    .known = g_malloc0_n (profpipe_segment_get_n_strings (segment), sizeof *roles.known),
  };

  for (guint32 track = 0; track < n_tracks; track++)
    roles.track_kinds[track] = find_track_kind (segment, track, program);
  for (guint32 row = 0; row < n_events; row++) {
    if (kinds[row] != PROFPIPE_KIND_SLICE)
      continue;
    if (roles.layers[roles.tracks[row]] == ASCEND_LAYER_COMMUNICATION)
      msprof_describe_communication (segment, row, roles.operator_counts);
    else
      profpipe_segment_set_role (segment, row, find_role (&roles, row));
  }
  g_free (roles.layers);
  g_free (roles.track_kinds);
  g_free (roles.operator_counts);
  g_free (roles.known);
  return roles.doubtful;
}
