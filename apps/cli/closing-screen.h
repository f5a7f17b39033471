/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "plan.h"

/* Tells on standard output how the tasks went and where their results are. */
void cli_show_closing_screen (const AppPlan *plan);
