/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "model/segment-private.h"

/* The record of a row that this thread is formatting in profpipe_output_write_events(), or NULL. */
const char *profpipe_replay_find_record (const ProfpipeSegment *segment, guint32 row,
                                         ProfpipeEventText text);
