/* SPDX-License-Identifier: Apache-2.0 */
#include "timeline-store.h"

PROFPIPE_PLUGIN (registry)
{
  profpipe_registry_add_stage (registry, "job-table-store", profpipe_job_table_store_get_type ());
  profpipe_registry_add_stage (registry, "table-store", profpipe_table_store_get_type ());
  profpipe_registry_add_stage (registry, "timeline-store", profpipe_timeline_store_get_type ());
}
