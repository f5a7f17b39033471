/* SPDX-License-Identifier: Apache-2.0 */
#include "kineto.h"

PROFPIPE_PLUGIN (registry)
{
  profpipe_registry_add_stage (registry, "kineto", profpipe_kineto_get_type ());
}
