/* SPDX-License-Identifier: Apache-2.0 */
#include <profpipe/profpipe.h>

GType kernel_details_get_type (void);
GType step_trace_time_get_type (void);

PROFPIPE_PLUGIN (registry)
{
  profpipe_registry_add_stage (registry, "kernel-details", kernel_details_get_type ());
  profpipe_registry_add_stage (registry, "step-trace-time", step_trace_time_get_type ());
}
