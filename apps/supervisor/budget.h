/* SPDX-License-Identifier: Apache-2.0 */
/* How much private memory the workers may hold. */
#pragma once

#include <glib.h>

/* The least with which a run can work, and the supervisor's own part of any budget. */
#define APP_LEAST_MEMORY_MIB 32
#define APP_SUPERVISOR_MEMORY ((guint64) 4 << 20)
#define APP_LEAST_WORKER_MEMORY (((guint64) APP_LEAST_MEMORY_MIB << 20) - APP_SUPERVISOR_MEMORY)

/* The memory for all workers of a machine. `wish` is the value of --memory, or 0. */
guint64 app_budget_choose (guint64 wish, guint64 free_memory);

/* Makes this process keep to `memory` bytes, or to its own limits if they are lower. Returns how
 * many of `jobs` threads that leaves room for; 0 stands for one per processor. */
guint app_budget_apply (guint64 memory, guint jobs);
