/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

/* Whether the disks have room for what reading a file will put on them. */

#include "io/reporter-private.h"

/* What a run will write of a trace's events. */
typedef struct {
  const char *folder;
  const char *hooks; /* the names of those that write every event */
  double ratio;      /* the least size of their files, to that of the trace's text */
} ProfpipeResults;

typedef struct {
  gboolean is_trace, keeps_text;
  ProfpipeResults results;
} ProfpipeDemand;

/* `stored` is the file as it is on the disk. The error leaves its name to the caller. */
gboolean profpipe_room_check (GBytes *stored, const ProfpipeDemand *demand,
                              ProfpipeReporter *reporter, GError **error);

/* The same for an input whose events can be counted. */
gboolean profpipe_room_check_events (guint64 n_events, const ProfpipeResults *results,
                                     GError **error);
