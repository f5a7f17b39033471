/* SPDX-License-Identifier: Apache-2.0 */
#include "rewriting.h"

GType perfetto_hook_get_type (void);

PROFPIPE_PLUGIN (registry)
{
  profpipe_registry_add_stage (registry, "perfetto", perfetto_hook_get_type ());
  profpipe_registry_add_stage (registry, "job-perfetto", job_perfetto_hook_get_type ());
}
