/* SPDX-License-Identifier: Apache-2.0 */
#include "hook.h"

PROFPIPE_PLUGIN (registry)
{
  profpipe_registry_add_stage (registry, "sqlite", profpipe_sqlite_hook_get_type ());
  profpipe_registry_add_stage (registry, "columns", columns_hook_get_type ());
  profpipe_registry_add_stage (registry, "job-columns", job_columns_hook_get_type ());
}
