/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "capture.h"

/* The clock that turns the framework's counter readings into the export's epoch time. What is not
 * recorded is guessed. */
ProfpipeClock *ascend_clock_new (const AscendCapture *capture, ProfpipeContext *context);

/* The same, but each guess is reported. One stage of a run should use it. */
ProfpipeClock *ascend_clock_new_reporting (const AscendCapture *capture, ProfpipeContext *context);

/* A counter and the monotonic clock, read at one moment. Each is -1 if it is missing. */
typedef struct {
  gint64 ticks, monotonic;
  gint64 lag; /* the host's ticks until the device read its own counter */
} AscendStartLog;

/* Reads a host_start.log or dev_start.log. `path` may be NULL. */
void ascend_read_start_log (ProfpipeContext *context, const char *path, AscendStartLog *log);
