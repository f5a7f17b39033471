/* SPDX-License-Identifier: Apache-2.0 */
#include "stages.h"

PROFPIPE_PLUGIN (registry)
{
  profpipe_registry_add_stage (registry, "breakdown", profpipe_breakdown_get_type ());
  profpipe_registry_add_stage (registry, "analysis", profpipe_analysis_get_type ());
}
