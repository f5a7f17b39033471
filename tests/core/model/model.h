/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "support.h"

#include <profpipe/profpipe.h>

void add_segment_tests (void);
void add_storage_tests (void);
void add_time_tests (void);
void add_timeline_tests (void);

/* Makes a segment with track 0 on the host and track 1 on device 0. */
ProfpipeSegment *make_segment (const char *name);
guint32 add_slice (ProfpipeSegment *segment, ProfpipeRole role, guint32 track, const char *name,
                   gint64 start, gint64 end);
