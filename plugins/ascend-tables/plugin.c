/* SPDX-License-Identifier: Apache-2.0 */
#include "tables.h"

PROFPIPE_PLUGIN (registry)
{
  profpipe_registry_add_stage (registry, "communication", ascend_communication_get_type ());
  profpipe_registry_add_stage (registry, "dataset", ascend_dataset_get_type ());
  profpipe_registry_add_stage (registry, "msprof-tables", ascend_copies_get_type ());
  profpipe_registry_add_stage (registry, "operator-details", ascend_operator_details_get_type ());
}
