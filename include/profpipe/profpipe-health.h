/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-context.h>

G_BEGIN_DECLS

/**
 * PROFPIPE_HEALTH_GAP:
 *
 * The code of a normal gap or a guess that has no code of its own.
 */
#define PROFPIPE_HEALTH_GAP "gap"

/**
 * PROFPIPE_HEALTH_DAMAGED_INPUT:
 *
 * The code of lost input that has no code of its own.
 */
#define PROFPIPE_HEALTH_DAMAGED_INPUT "damaged-input"

/**
 * PROFPIPE_HEALTH_STAGE_FAILED:
 *
 * The code of a stage that failed, crashed or timed out.
 */
#define PROFPIPE_HEALTH_STAGE_FAILED "stage-failed"

/**
 * PROFPIPE_HEALTH_NO_LAUNCH:
 *
 * Device work has no launch call. If a source tells so, the `breakdown` parser does not again.
 */
#define PROFPIPE_HEALTH_NO_LAUNCH "no-launch"

/**
 * PROFPIPE_HEALTH_NO_KERNEL:
 *
 * Launch calls have no device work.
 */
#define PROFPIPE_HEALTH_NO_KERNEL "no-kernel"

/**
 * PROFPIPE_HEALTH_UNKNOWN_WORK:
 *
 * Events that may be device work are of an unknown kind, and enter no figure.
 */
#define PROFPIPE_HEALTH_UNKNOWN_WORK "unknown-work"

/**
 * PROFPIPE_HEALTH_IMPOSSIBLE_TIMES:
 *
 * Events or steps have times that cannot be true.
 */
#define PROFPIPE_HEALTH_IMPOSSIBLE_TIMES "impossible-times"

/**
 * PROFPIPE_HEALTH_TOTALS_DIFFER:
 *
 * What was counted differs from the totals that the capture states.
 */
#define PROFPIPE_HEALTH_TOTALS_DIFFER "totals-differ"

/**
 * PROFPIPE_HEALTH_NOT_READ:
 *
 * A file in the capture's folder was left unread.
 */
#define PROFPIPE_HEALTH_NOT_READ "not-read"

/**
 * PROFPIPE_HEALTH_MISSING_RANKS:
 *
 * Some ranks of the job have no capture.
 */
#define PROFPIPE_HEALTH_MISSING_RANKS "missing-ranks"

/**
 * profpipe_context_report_coded: (skip)
 * @self: a context
 * @severity: how much it matters
 * @code: a `PROFPIPE_HEALTH_` code, or a name of the plugin's own, such as `toy-clock-reset`
 * @path: (type filename) (nullable): the file concerned
 * @format: a printf() format for the place, the cause and the consequence
 * @...: its values
 *
 * Reports, with a `code` in `health` by which programs know the problem whatever its wording.
 */
PROFPIPE_API void profpipe_context_report_coded (ProfpipeContext *self, ProfpipeSeverity severity,
                                                 const char *code, const char *path,
                                                 const char *format, ...) G_GNUC_PRINTF (5, 6);

/**
 * profpipe_context_report_coded_literal: (rename-to profpipe_context_report_coded)
 * @self: a context
 * @severity: how much it matters
 * @code: a `PROFPIPE_HEALTH_` code, or a name of the plugin's own
 * @path: (type filename) (nullable): the file concerned
 * @text: the place, the cause and the consequence
 *
 * Reports with a code. Reports of one stage, severity and code are thinned together.
 */
PROFPIPE_API void profpipe_context_report_coded_literal (ProfpipeContext *self,
                                                         ProfpipeSeverity severity,
                                                         const char *code, const char *path,
                                                         const char *text);

/**
 * profpipe_context_has_health:
 * @self: a context
 * @code: a code
 *
 * Looks through what this stage, and those that it waited for, have put into `health`.
 *
 * Returns: whether an entry has the code
 */
PROFPIPE_API gboolean profpipe_context_has_health (ProfpipeContext *self, const char *code);

G_END_DECLS
