/* SPDX-License-Identifier: Apache-2.0 */
#include "memory/memory.h"
#include "minddata/minddata.h"
#include "reports/tables.h"

GType capture_parser_get_type (void);
GType framework_parser_get_type (void);
GType kernel_details_get_type (void);
GType msprof_parser_get_type (void);
GType pipe_use_parser_get_type (void);
GType relation_parser_get_type (void);
GType step_trace_time_get_type (void);

PROFPIPE_PLUGIN (registry)
{
  profpipe_registry_add_stage (registry, "ascend-capture", capture_parser_get_type ());
  profpipe_registry_add_stage (registry, "msprof", msprof_parser_get_type ());
  profpipe_registry_add_stage (registry, "pipe-use", pipe_use_parser_get_type ());
  profpipe_registry_add_stage (registry, "framework", framework_parser_get_type ());
  profpipe_registry_add_stage (registry, "relation", relation_parser_get_type ());
  profpipe_registry_add_stage (registry, "ascend-memory", memory_parser_get_type ());
  profpipe_registry_add_stage (registry, "memory-tables", memory_tables_get_type ());
  profpipe_registry_add_stage (registry, "memory-record", memory_record_get_type ());
  profpipe_registry_add_stage (registry, "operator-memory", operator_memory_get_type ());
  profpipe_registry_add_stage (registry, "module-memory", module_memory_get_type ());
  profpipe_registry_add_stage (registry, "minddata", minddata_parser_get_type ());
  profpipe_registry_add_stage (registry, "minddata-raw", minddata_raw_get_type ());
  profpipe_registry_add_stage (registry, "minddata-summary", minddata_summary_get_type ());
  profpipe_registry_add_stage (registry, "kernel-details", kernel_details_get_type ());
  profpipe_registry_add_stage (registry, "step-trace-time", step_trace_time_get_type ());
  profpipe_registry_add_stage (registry, "communication", ascend_communication_get_type ());
  profpipe_registry_add_stage (registry, "dataset", ascend_dataset_get_type ());
  profpipe_registry_add_stage (registry, "msprof-tables", ascend_copies_get_type ());
  profpipe_registry_add_stage (registry, "operator-details", ascend_operator_details_get_type ());
}
