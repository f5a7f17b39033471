/* SPDX-License-Identifier: Apache-2.0 */
#include <profpipe/profpipe.h>

#if defined(MODULE_OLD_ABI)
#undef PROFPIPE_PLUGIN_ABI
#define PROFPIPE_PLUGIN_ABI 0
#endif

#if defined(MODULE_GOOD)
#define TYPE_NAME "GoodModuleHook"
#else
#define TYPE_NAME "OtherModuleHook"
#endif

#if defined(MODULE_NO_ENTRY)
PROFPIPE_API const int unrelated;
const int unrelated = 1;
#else
PROFPIPE_PLUGIN (registry)
{
  static const GInterfaceInfo no_functions = { NULL, NULL, NULL };
  GType type = g_type_register_static_simple (G_TYPE_OBJECT, TYPE_NAME, sizeof (GObjectClass), NULL,
                                              sizeof (GObject), NULL, 0);

  g_type_add_interface_static (type, PROFPIPE_TYPE_POST_HOOK, &no_functions);
  profpipe_registry_add_stage (registry, "from-module", type);
}
#endif
