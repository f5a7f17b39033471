/* SPDX-License-Identifier: Apache-2.0 */
#include "kernel-stats.h"
#include "table-stats.h"

PROFPIPE_PLUGIN (registry)
{
  profpipe_registry_add_stage (registry, "kernel-stats", profpipe_kernel_stats_get_type ());
  profpipe_registry_add_stage (registry, "operator-stats", profpipe_operator_stats_get_type ());
  profpipe_registry_add_stage (registry, "module-stats", profpipe_module_stats_get_type ());
}
