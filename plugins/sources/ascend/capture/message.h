/* SPDX-License-Identifier: Apache-2.0 */
/* The two things that every Ascend stage has to say: that input is absent, or that it is lost. */
#pragma once

#include <profpipe/profpipe.h>

/* Sets PROFPIPE_ERROR_ABSENT and returns FALSE. */
gboolean ascend_skip (GError **error, const char *reason);

/* Reports as damage that `path` could not be used, and what follows from that. */
void ascend_tell_loss (ProfpipeContext *context, const char *path, const GError *cause,
                       const char *consequence);
