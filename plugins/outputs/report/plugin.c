/* SPDX-License-Identifier: Apache-2.0 */
#include "report.h"

PROFPIPE_PLUGIN (registry)
{
  profpipe_registry_add_stage (registry, "report", report_hook_get_type ());
}
