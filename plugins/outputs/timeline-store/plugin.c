/* SPDX-License-Identifier: Apache-2.0 */
#include "timeline-store.h"

PROFPIPE_PLUGIN (registry)
{
  profpipe_registry_add_stage (registry, "timeline-store", profpipe_timeline_store_get_type ());
}
