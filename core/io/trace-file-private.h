/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "io/reporter-private.h"

/* profpipe_context_load_trace(), for a file's bytes. A `piece_size` of 0 is the usual one. */
gboolean profpipe_trace_load_stored (ProfpipeSegment *segment, const char *path, GBytes *stored,
                                     gboolean keeps_text, ProfpipeReporter *reporter,
                                     gsize piece_size, char **header, GError **error);
