/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "io/reporter-private.h"

/* What stays of a gzipped trace while it is inflated. */
typedef enum {
  PROFPIPE_KEEP_EVENTS,
  PROFPIPE_KEEP_TEXT, /* its text too, in a scratch file */
  PROFPIPE_KEEP_NO_FLOWS,
} ProfpipeKeeping;

/* profpipe_context_load_trace(), for a file's bytes. A `piece_size` of 0 is the usual one. */
gboolean profpipe_trace_load_stored (ProfpipeSegment *segment, const char *path, GBytes *stored,
                                     ProfpipeKeeping keeping, ProfpipeReporter *reporter,
                                     gsize piece_size, char **header, GError **error);
