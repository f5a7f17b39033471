/* SPDX-License-Identifier: Apache-2.0 */
#include "stages.h"

PROFPIPE_PLUGIN (registry)
{
  profpipe_registry_add_stage (registry, "rocm", rocm_parser_get_type ());
  profpipe_registry_add_stage (registry, "aql-packets", rocm_packets_hook_get_type ());
  profpipe_registry_add_stage (registry, "kernel-counters", rocm_counters_hook_get_type ());
}
