/* SPDX-License-Identifier: Apache-2.0 */
/* `findings` and `not_analysed`, which have one form for a capture and for a cluster. */
#pragma once

#include "members.h"

/* Adds a finding to `findings`, and returns its evidence. */
JsonObject *verdict_add_finding (GPtrArray *findings, const char *id, gint64 recoverable,
                                 double share, const char *title, const char *advice);

/* Such as "1.25 ms (7.5% of the time)". */
char *verdict_format_loss (gint64 loss, double share);

/* Appends the findings to the member `findings`, the greatest first. */
void verdict_list_findings (JsonObject *members, GPtrArray *findings);

/* Says in the member `not_analysed` why an analysis gave nothing. */
void verdict_skip (JsonObject *members, const char *analysis, const char *reason);
