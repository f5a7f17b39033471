/* SPDX-License-Identifier: Apache-2.0 */
/* What the processes and the framework's names mean in an Ascend timeline. */
#pragma once

#include <profpipe/profpipe.h>

typedef enum {
  ASCEND_LAYER_OTHER,
  ASCEND_LAYER_MINDSPORE,
  ASCEND_LAYER_TORCH,
  ASCEND_LAYER_CPU_KERNELS,
  ASCEND_LAYER_SCOPES,
  ASCEND_LAYER_CANN,
  ASCEND_LAYER_HARDWARE,
  ASCEND_LAYER_COMMUNICATION,
  ASCEND_LAYER_OVERLAP,
} AscendLayer;

AscendLayer ascend_layer_from_name (const char *process_name);
const char *ascend_layer_get_name (AscendLayer layer);

/* The layer of each track, as an array to free. */
AscendLayer *ascend_list_track_layers (ProfpipeSegment *segment);

gboolean ascend_has_layer (ProfpipeSegment *segment, AscendLayer layer);

/* The rows of the Overlap Analysis: computing, communication, the part of that which is not
 * overlapped, and free time. It ends with NULL. */
extern const char *const ascend_overlap_rows[];

/* The role of a framework's range, by its name. */
ProfpipeRole ascend_role_of_mindspore_range (const char *name);
ProfpipeRole ascend_role_of_torch_operator (const char *name);

/* The role of one of CANN's calls. */
ProfpipeRole ascend_role_of_call (const char *name);

typedef enum {
  ASCEND_TASK_UNKNOWN,
  ASCEND_TASK_KERNEL,
  ASCEND_TASK_PRESUMED, /* named like an operator, under a type that says nothing */
  ASCEND_TASK_COLLECTIVE,
  ASCEND_TASK_HELPER, /* the AI CPU kernel that unfolds a collective */
  ASCEND_TASK_WAIT,
  ASCEND_TASK_COPY,
  ASCEND_TASK_CONTROL,
  ASCEND_TASK_MARKER, /* an mstx range */
} AscendTaskClass;

/* Classifies a device task by its name and by the timeline's or op_summary's word for its type,
 * which may be NULL. */
AscendTaskClass ascend_classify_task (const char *type, const char *name);
ProfpipeRole ascend_role_of_task (AscendTaskClass class);

/* A segment's columns. They last until the next event is added. */
typedef struct {
  guint32 length;
  const gint64 *starts, *durations;
  const guint32 *names, *tracks;
  const guint8 *kinds, *roles;
} AscendEvents;

AscendEvents ascend_peek_events (ProfpipeSegment *segment);
