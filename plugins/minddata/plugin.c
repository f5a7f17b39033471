/* SPDX-License-Identifier: Apache-2.0 */
#include "minddata.h"

PROFPIPE_PLUGIN (registry)
{
  profpipe_registry_add_stage (registry, "minddata", minddata_parser_get_type ());
  profpipe_registry_add_stage (registry, "minddata-raw", minddata_raw_get_type ());
  profpipe_registry_add_stage (registry, "minddata-summary", minddata_summary_get_type ());
}
