/* SPDX-License-Identifier: Apache-2.0 */
#include "stages.h"

PROFPIPE_PLUGIN (registry)
{
  profpipe_registry_add_stage (registry, "notes", notes_parser_get_type ());
  profpipe_registry_add_stage (registry, "copy-notes", notes_hook_get_type ());
  profpipe_registry_add_stage (registry, "faulty-parser", faulty_parser_get_type ());
  profpipe_registry_add_stage (registry, "faulty-hook", faulty_hook_get_type ());
}
