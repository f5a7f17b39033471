/* SPDX-License-Identifier: Apache-2.0 */
#include "stacks.h"

PROFPIPE_PLUGIN (registry)
{
  profpipe_registry_add_stage (registry, "stacks", profpipe_stacks_parser_get_type ());
  profpipe_registry_add_stage (registry, "call-stacks", profpipe_call_stacks_get_type ());
  profpipe_registry_add_stage (registry, "flamegraph", profpipe_flamegraph_get_type ());
}
