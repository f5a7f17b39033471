/* SPDX-License-Identifier: Apache-2.0 */
#include <profpipe/profpipe.h>

GType step_filter_get_type (void);
GType trace_view_get_type (void);

PROFPIPE_PLUGIN (registry)
{
  profpipe_registry_add_stage (registry, "step-filter", step_filter_get_type ());
  profpipe_registry_add_stage (registry, "trace-view", trace_view_get_type ());
}
