/* SPDX-License-Identifier: Apache-2.0 */
#include "kernel-stats.h"

PROFPIPE_PLUGIN (registry)
{
  profpipe_registry_add_stage (registry, "kernel-stats", profpipe_kernel_stats_get_type ());
}
