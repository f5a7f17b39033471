/* SPDX-License-Identifier: Apache-2.0 */
/* Steps that the framework recorded and the export lacks. Nothing is known of the device in them,
 * so they must not count as idle. */
#include "relation.h"

#include "raw/raw.h"

#include <string.h>

static gboolean
tells_of_launch (const char *name)
{
  return g_str_has_prefix (name, "Dequeue@") || strstr (name, "KernelLaunch") != NULL ||
         strstr (name, "LaunchKernel") != NULL || strstr (name, "LaunchTask") != NULL ||
         strstr (name, "GraphLaunch") != NULL;
}

/* Marks the steps in which a CANN call or a device task starts. Returns whether all are. */
static gboolean
mark_exported (ProfpipeSteps *steps, ProfpipeSegment *device, guint8 *exported)
{
  /* A step has so many events that a sample mostly meets each. */
  static const gsize strides[] = { 61, 1 };
  g_autofree AscendLayer *layers = ascend_list_track_layers (device);
  AscendEvents events = ascend_peek_events (device);
  guint32 n_left = profpipe_steps_get_length (steps);

  for (gsize pass = 0; pass < G_N_ELEMENTS (strides); pass++) {
    for (gsize row = 0; n_left > 0 && row < events.length; row += strides[pass]) {
      AscendLayer layer = layers[events.tracks[row]];
      guint32 step = events.kinds[row] == PROFPIPE_KIND_SLICE &&
                             (layer == ASCEND_LAYER_CANN || layer == ASCEND_LAYER_HARDWARE)
                         ? profpipe_steps_find (steps, events.starts[row])
                         : PROFPIPE_NONE;

      if (step != PROFPIPE_NONE && !exported[step]) {
        exported[step] = TRUE;
        n_left--;
      }
    }
  }
  return n_left == 0;
}

static const char *
suggest_source (const AscendCapture *capture)
{
  if (capture->source != ASCEND_SOURCE_EXPORT)
    return "";
  if (capture->databases[0] != NULL)
    return ", or try `--set msprof.source=database`";
  return capture->profiles[0] != NULL && ascend_raw_exists (capture->profiles[0])
             ? ", or try `--set msprof.source=raw`"
             : "";
}

ProfpipeSteps *
relation_keep_exported_steps (const AscendCapture *capture, ProfpipeContext *context,
                              ProfpipeTimeline *timeline)
{
  ProfpipeSteps *steps = profpipe_timeline_get_source_steps (timeline);
  ProfpipeSegment *host = profpipe_timeline_find_segment (timeline, ASCEND_SEGMENT_FRAMEWORK);
  ProfpipeSegment *device = profpipe_timeline_find_segment (timeline, ASCEND_SEGMENT_DEVICE);
  guint32 n_steps = profpipe_steps_get_length (steps), n_lost = 0;
  g_autofree guint8 *exported = g_new0 (guint8, n_steps);
  g_autofree guint8 *lost = g_new0 (guint8, n_steps);
  gint64 first_lost = 0;

  if (host == NULL || device == NULL || capture->level == ASCEND_LEVEL_NONE ||
      mark_exported (steps, device, exported))
    return g_object_ref (steps);

  AscendEvents events = ascend_peek_events (host);
  for (guint32 row = 0; row < events.length; row++) {
    guint32 step = profpipe_steps_find (steps, events.starts[row]);
    if (step != PROFPIPE_NONE && !exported[step] && !lost[step])
      lost[step] = tells_of_launch (profpipe_segment_get_string (host, events.names[row]));
  }

  ProfpipeSteps *kept = profpipe_steps_new ();
  g_autoptr (ProfpipeSegment) holes = profpipe_segment_new ("unexported");
  for (guint32 step = 0; step < n_steps; step++) {
    gint64 start = 0, end = 0, from = 0, to = 0;
    gint64 id = profpipe_steps_get (steps, step, &start, &end, &from, &to);

    if (!lost[step]) {
      profpipe_steps_add (kept, id, start, end, from, to);
      continue;
    }
    /* No task starts in the step, so this touches only the pause that it lies in. */
    profpipe_segment_add_unrecorded (holes, start, end);
    if (n_lost++ == 0)
      first_lost = id;
  }
  if (n_lost == 0)
    return kept;
  profpipe_context_add (context, PROFPIPE_PRODUCT_TIMELINE, holes);
  profpipe_context_report (context, PROFPIPE_SEVERITY_DAMAGE, NULL,
                           "the framework launched kernels in %u of %u steps of which the export "
                           "has nothing, first in step %" G_GINT64_FORMAT
                           "; these steps are left out, and their time is not counted as idle. "
                           "Export the whole capture again%s",
                           n_lost, n_steps, first_lost, suggest_source (capture));
  return kept;
}
