/* SPDX-License-Identifier: Apache-2.0 */
#include "data-files.h"

#include <dlfcn.h>

static void
add_folder (GStrvBuilder *paths, const char *folder, const char *pattern)
{
  g_autofree char *absolute = g_canonicalize_filename (folder, NULL);
  g_auto (GStrv) found = profpipe_list_folder (absolute, pattern);

  g_strv_builder_addv (paths, (const char **) found);
}

/* Each module has a copy of this code, and the bundled ones lie in the installation's folder. */
static char *
dup_module_folder (void)
{
  static const char anchor = 1;
  Dl_info info = { .dli_fname = "" };

  dladdr (&anchor, &info);
  g_autofree char *module = g_canonicalize_filename (info.dli_fname, NULL);
  return g_path_get_dirname (module);
}

char **
data_files_list (const char *option, const char *pattern, const char *bundled)
{
  const char *variable = g_getenv ("PROFPIPE_PLUGIN_PATH");
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  g_auto (GStrv) given = g_strsplit (variable != NULL ? variable : "", ":", -1);
  g_autofree char *user = g_build_filename (g_get_user_data_dir (), PLUGIN_SUBDIR, NULL);
  g_autofree char *installed = dup_module_folder ();
  g_autofree char *last = g_build_filename (installed, "common", bundled, NULL);

  if (option != NULL && *option != '\0')
    g_strv_builder_add (paths, option);
  for (char **folder = given; *folder != NULL; folder++)
    if (**folder != '\0')
      add_folder (paths, *folder, pattern);
  if (g_path_is_absolute (user))
    add_folder (paths, user, pattern);
  add_folder (paths, installed, pattern);
  g_strv_builder_add (paths, last);
  return g_strv_builder_end (paths);
}
