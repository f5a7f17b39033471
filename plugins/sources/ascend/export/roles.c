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

  /* An event's role follows from its name and layer, so each name keeps its last answer. */
  struct {
    guint8 layer, role;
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

/* For a timeline whose arguments were stripped to make it smaller. Tasks that are no kernels are
 * named for their type: EVENT_WAIT, Notify Wait. The rows of the step trace have a category. */
static const char *
guess_task_type (const Roles *roles, guint32 row, const char *name)
{
  gboolean is_type =
      strchr (name, ' ') != NULL || g_str_equal (name, "SDMA") ||
      (strchr (name, '_') != NULL && strpbrk (name, "abcdefghijklmnopqrstuvwxyz") == NULL);

  return is_type || roles->categories[row] != 0 ? name : "AI_CORE";
}

static ProfpipeRole
role_by_name (const Roles *roles, guint32 row, AscendLayer layer)
{
  const char *name = profpipe_segment_get_string (roles->segment, roles->names[row]);
  gsize length = 0;

  switch (layer) {
  case ASCEND_LAYER_HARDWARE: {
    const char *value = profpipe_segment_find_argument (roles->segment, row, "Task Type", &length);
    g_autofree char *type = profpipe_json_dup_text (value, length);
    return ascend_role_of_task (type != NULL ? type : guess_task_type (roles, row, name), name);
  }
  case ASCEND_LAYER_CANN:
    return strstr (name, "Synchronize") != NULL ? PROFPIPE_ROLE_WAIT : PROFPIPE_ROLE_RUNTIME;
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

  if (roles->known[name].layer != layer) {
    roles->known[name].layer = layer;
    roles->known[name].role = role_by_name (roles, row, layer);
  }
  return roles->known[name].role;
}

void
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
}
