/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "capture/layers.h"
#include "csv.h"
#include "device/builder.h"

typedef enum {
  FILE_UNKNOWN,
  FILE_TIMELINE,
  FILE_TABLE
} MsprofFile;

/* Tells a file's kind by its beginning. `path` may be NULL. */
MsprofFile msprof_identify_file (const char *path);

/* The capture's timelines or operator tables, in order. */
GStrv msprof_list_files (const AscendCapture *capture, ProfpipeContext *context, MsprofFile kind);

/* Tells what was taken where the capture left a choice. `timeline` is its first, or NULL. */
void msprof_report_choices (const AscendCapture *capture, ProfpipeContext *context,
                            const char *timeline);

/* A task whose type and name do not settle its role. */
typedef struct {
  guint32 row;
  AscendTaskClass class;
} MsprofDoubt;

/* Settles the tasks' roles by the operator table and the vendor's lanes, and reports the work that
 * only the table or the timeline has: kernels without a row with at least `severity`. */
void msprof_weigh_evidence (ProfpipeContext *context, AscendTasks *tasks, const GArray *doubtful,
                            ProfpipeSeverity severity);

/* Reports each of the vendor's totals that the counted work does not agree with. */
void msprof_check_totals (const AscendCapture *capture, ProfpipeContext *context,
                          const AscendTasks *tasks);

typedef struct {
  ProfpipeLinks *launches;
  gsize n_unmatched;
} MsprofArrows;

/* The first links by the timeline's arrows. Once the roles are settled, the second links by
 * `connection_id` where an arrow is missing. */
MsprofArrows msprof_follow_arrows (ProfpipeSegment *segment);
void msprof_complete_launches (ProfpipeContext *context, ProfpipeSegment *segment,
                               const MsprofArrows *arrows);

/* Runs CANN's msprof on a PROF_* folder without an export. Each command gets `timeout` seconds. */
gboolean msprof_export (const AscendCapture *capture, ProfpipeContext *context, const char *profile,
                        double timeout, GCancellable *cancellable, GError **error);

/* Names the processes whose metadata is lost, as it is when the end of a file is cut off. */
void msprof_name_layers (ProfpipeSegment *segment);

/* Puts the tracks from `first_track` on onto their devices. `fallback` serves if nothing tells. */
void msprof_place_tracks (ProfpipeSegment *segment, guint32 first_track, int fallback);

/* Gives the events their roles and numbers. `program` names the process that holds the markers.
 * Returns the MsprofDoubts. */
GArray *msprof_assign_roles (ProfpipeSegment *segment, const char *program);

/* Describes one event of the communication layer. `counts` has a counter for each track. */
void msprof_describe_communication (ProfpipeSegment *segment, guint32 row, guint32 *counts);
void msprof_describe_transfer (ProfpipeSegment *segment, guint32 row,
                               const AscendTransfer *transfer);

/* Makes events of the operator table's rows, for a capture that has no timeline. */
gboolean msprof_add_table_events (ProfpipeSegment *segment, ProfpipeTable *table,
                                  ProfpipeContext *context, int fallback_device, GError **error);
