/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "ascend-export.h"
#include "ascend-layers.h"

/* Runs CANN's msprof on a PROF_* folder that has no export. `timeout` is in seconds, per command.
 */
gboolean msprof_export (const AscendCapture *capture, ProfpipeContext *context, const char *profile,
                        double timeout, GCancellable *cancellable, GError **error);

/* Names the processes whose metadata is lost, as it is when the end of a file is cut off. */
void msprof_name_layers (ProfpipeSegment *segment);

/* Puts the tracks from `first_track` on onto their devices. `fallback` serves if nothing tells. */
void msprof_place_tracks (ProfpipeSegment *segment, guint32 first_track, int fallback);

/* Gives the events their roles and numbers. `program` names the process that holds the markers. */
void msprof_assign_roles (ProfpipeSegment *segment, const char *program);

/* Describes one event of the communication layer. `counts` has a counter for each track. */
void msprof_describe_communication (ProfpipeSegment *segment, guint32 row, guint32 *counts);

/* Makes events of the operator table's rows, for a capture that has no timeline. */
gboolean msprof_add_table_events (ProfpipeSegment *segment, ProfpipeTable *table,
                                  ProfpipeContext *context, int fallback_device, GError **error);
