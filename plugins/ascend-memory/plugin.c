/* SPDX-License-Identifier: Apache-2.0 */
#include "memory.h"

PROFPIPE_PLUGIN (registry)
{
  profpipe_registry_add_stage (registry, "ascend-memory", memory_parser_get_type ());
  profpipe_registry_add_stage (registry, "memory-tables", memory_tables_get_type ());
  profpipe_registry_add_stage (registry, "memory-record", memory_record_get_type ());
  profpipe_registry_add_stage (registry, "operator-memory", operator_memory_get_type ());
  profpipe_registry_add_stage (registry, "module-memory", module_memory_get_type ());
}
