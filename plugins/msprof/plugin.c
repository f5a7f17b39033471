/* SPDX-License-Identifier: Apache-2.0 */
#include <profpipe/profpipe.h>

GType msprof_parser_get_type (void);
GType pipe_use_parser_get_type (void);

PROFPIPE_PLUGIN (registry)
{
  profpipe_registry_add_stage (registry, "msprof", msprof_parser_get_type ());
  profpipe_registry_add_stage (registry, "pipe-use", pipe_use_parser_get_type ());
}
