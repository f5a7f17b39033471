/* SPDX-License-Identifier: Apache-2.0 */
/* What a framework's small files tell of a rank. Of most ranks, large jobs keep nothing else. */
#pragma once

#include "capture/capture.h"
#include "device/exchanges.h"

/* files.c. Each returns NULL if the capture's results lack it. */

/* The rows of step_trace_time.csv. */
ProfpipeTable *ascend_summaries_load_steps (const AscendCapture *capture, ProfpipeContext *context);

/* The text of communication.json or communication_matrix.json. */
GBytes *ascend_summaries_load_document (const AscendCapture *capture, ProfpipeContext *context,
                                        const char *name);

/* groups.c */

/* The table PROFPIPE_TABLE_RANK_GROUPS, from profiler_metadata.json. It may have no rows. */
ProfpipeTable *ascend_read_groups (const AscendCapture *capture, ProfpipeContext *context);

/* Gives each collective its group and its place there, if its reader has not. HCCL counts one
 * rank's share of what is gathered or scattered; this makes it the whole. */
void ascend_complete_collectives (const AscendCapture *capture, ProfpipeContext *context,
                                  ProfpipeSegment *segment);

/* tables.c */

/* Adds the neutral tables of a capture that holds only summaries. */
gboolean ascend_read_summaries (const AscendCapture *capture, ProfpipeContext *context,
                                GError **error);
