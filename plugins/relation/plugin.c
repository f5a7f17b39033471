/* SPDX-License-Identifier: Apache-2.0 */
#include <profpipe/profpipe.h>

GType relation_parser_get_type (void);

PROFPIPE_PLUGIN (registry)
{
  profpipe_registry_add_stage (registry, "relation", relation_parser_get_type ());
}
