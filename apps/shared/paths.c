/* SPDX-License-Identifier: Apache-2.0 */
#include "paths.h"

#include <string.h>

gboolean
app_path_lies_in (const char *path, const char *folder)
{
  gsize length = strlen (folder);

  return strncmp (path, folder, length) == 0 &&
         (path[length] == '/' || path[length] == '\0' || length == 1);
}

char *
app_path_name_results (const char *name)
{
  g_autofree char *path = g_strconcat ("./", name, ".profpipe", NULL);

  return g_canonicalize_filename (path, NULL);
}
