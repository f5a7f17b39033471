/* SPDX-License-Identifier: Apache-2.0 */
#include "toylog.h"

PROFPIPE_PLUGIN (registry)
{
  profpipe_registry_add_stage (registry, "toylog", toylog_parser_get_type ());
  profpipe_registry_add_stage (registry, "slowest", toylog_slowest_get_type ());
}
