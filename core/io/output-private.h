/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

#include "io/reporter-private.h"

/* The name of every unfinished file begins with this. */
#define PROFPIPE_TEMPORARY_PREFIX ".profpipe-tmp-"

/* Begins `folder`/`name`. The name is one visible path component. */
ProfpipeOutput *profpipe_output_new (const char *folder, const char *name,
                                     ProfpipeReporter *reporter, GError **error);

const char *profpipe_output_get_name (ProfpipeOutput *self);

/* Ends the writing, and tells the first write error or else the size. It may be called again. */
gboolean profpipe_output_finish (ProfpipeOutput *self, guint64 *size, GError **error);

/* Of a file that is finished and not yet committed. NULL if it cannot be read. */
char *profpipe_output_dup_checksum (ProfpipeOutput *self);

/* Finishes the file and gives it its final name. Without this call it is discarded. */
gboolean profpipe_output_commit (ProfpipeOutput *self, GError **error);

/* Removes the unfinished file. Another thread may still be writing to it. */
void profpipe_output_discard (ProfpipeOutput *self);
