/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "pipeline/plan-private.h"
#include "pipeline/record-private.h"

/* What the stages' records say of a run as a whole. */

/* Fails, saying what each source looked for, if none of them has read anything. */
gboolean profpipe_verdict_check_sources (GPtrArray *plan, GPtrArray *records, const char *capture,
                                         GError **error);

ProfpipeExit profpipe_verdict_get_exit (GPtrArray *records);
