/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "capture.h"

/* The clock that turns the framework's counter readings into the export's epoch time. What is not
 * recorded is guessed. */
ProfpipeClock *ascend_clock_new (const AscendCapture *capture, ProfpipeContext *context);

/* The same, but each guess is reported. One stage of a run should use it. */
ProfpipeClock *ascend_clock_new_reporting (const AscendCapture *capture, ProfpipeContext *context);
