/* SPDX-License-Identifier: Apache-2.0 */
#include "study.h"

PROFPIPE_PLUGIN (registry)
{
  profpipe_registry_add_stage (registry, "operators", profpipe_operators_get_type ());
}
