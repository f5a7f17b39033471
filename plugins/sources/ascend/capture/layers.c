/* SPDX-License-Identifier: Apache-2.0 */
#include "layers.h"

#include <string.h>

static const struct {
  const char *name;
  AscendLayer layer;
} layers[] = {
  { "MindSpore", ASCEND_LAYER_MINDSPORE },
  { "Python", ASCEND_LAYER_TORCH },
  { "CPU OP", ASCEND_LAYER_CPU_KERNELS },
  { "Scope Layer", ASCEND_LAYER_SCOPES },
  { "CANN", ASCEND_LAYER_CANN },
  { "Ascend Hardware", ASCEND_LAYER_HARDWARE },
  { "HCCL", ASCEND_LAYER_COMMUNICATION },
  { "Communication", ASCEND_LAYER_COMMUNICATION },
  { "Overlap Analysis", ASCEND_LAYER_OVERLAP },
};

const char *const ascend_overlap_rows[] = { "Computing", "Communication",
                                            "Communication(Not Overlapped)", "Free", NULL };

AscendLayer
ascend_layer_from_name (const char *process_name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (layers); i++)
    if (g_str_equal (process_name, layers[i].name))
      return layers[i].layer;
  return ASCEND_LAYER_OTHER;
}

const char *
ascend_layer_get_name (AscendLayer layer)
{
  for (gsize i = 0; i < G_N_ELEMENTS (layers); i++)
    if (layers[i].layer == layer)
      return layers[i].name;
  return "";
}

AscendLayer *
ascend_list_track_layers (ProfpipeSegment *segment)
{
  guint32 n_tracks = profpipe_segment_get_n_tracks (segment);
  AscendLayer *result = g_new0 (AscendLayer, (gsize) n_tracks + 1);

  for (guint32 track = 0; track < n_tracks; track++) {
    guint32 process = 0;
    profpipe_segment_get_track (segment, track, NULL, &process);
    result[track] =
        ascend_layer_from_name (profpipe_segment_get_process (segment, process, NULL, NULL, NULL));
  }
  return result;
}

gboolean
ascend_has_layer (ProfpipeSegment *segment, AscendLayer layer)
{
  g_autofree AscendLayer *found = ascend_list_track_layers (segment);

  for (guint32 track = 0; track < profpipe_segment_get_n_tracks (segment); track++)
    if (found[track] == layer)
      return TRUE;
  return FALSE;
}

static gboolean
contains_any (const char *text, const char *const *words)
{
  for (gsize i = 0; words[i] != NULL; i++)
    if (strstr (text, words[i]) != NULL)
      return TRUE;
  return FALSE;
}

#define CONTAINS(text, ...) contains_any (text, (const char *const[]){ __VA_ARGS__, NULL })

ProfpipeRole
ascend_role_of_mindspore_range (const char *name)
{
  if (CONTAINS (name, "ProfilerStep#"))
    return PROFPIPE_ROLE_STEP;
  if (CONTAINS (name, "Mstx"))
    return PROFPIPE_ROLE_ANNOTATION;
  /* The pipeline's workers run beside the training; only an iterator makes it wait. */
  if (g_str_has_prefix (name, "Dataset::"))
    return CONTAINS (name, "Iterator") ? PROFPIPE_ROLE_DATA : PROFPIPE_ROLE_OTHER;
  if (g_str_equal (name, "SyncStream") || CONTAINS (name, "::StreamSync::"))
    return PROFPIPE_ROLE_WAIT;
  if (CONTAINS (name, ".py("))
    return PROFPIPE_ROLE_FRAME;
  return g_str_equal (name, "Profiler_SaveDate") ? PROFPIPE_ROLE_OTHER : PROFPIPE_ROLE_OPERATOR;
}

ProfpipeRole
ascend_role_of_torch_operator (const char *name)
{
  if (CONTAINS (name, "ProfilerStep#"))
    return PROFPIPE_ROLE_STEP;
  return g_str_has_prefix (name, "enumerate(DataLoader)") ? PROFPIPE_ROLE_DATA
                                                          : PROFPIPE_ROLE_OPERATOR;
}

ProfpipeRole
ascend_role_of_call (const char *name)
{
  return name != NULL && CONTAINS (name, "Synchronize") ? PROFPIPE_ROLE_WAIT
                                                        : PROFPIPE_ROLE_RUNTIME;
}

AscendEvents
ascend_peek_events (ProfpipeSegment *segment)
{
  return (AscendEvents){
    .length = profpipe_segment_get_n_events (segment),
    .starts = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_START),
    .durations = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_DURATION),
    .names = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_NAME),
    .tracks = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_TRACK),
    .kinds = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_KIND),
    .roles = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_ROLE),
  };
}
