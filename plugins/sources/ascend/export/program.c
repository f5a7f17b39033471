/* SPDX-License-Identifier: Apache-2.0 */
/* Finds CANN's msprof, in the places where MindSpore looks for it. */
#include "export.h"

#include <string.h>

static char *
find_program_in (const char *folder, const char *below)
{
  g_autofree char *path = g_build_filename (folder, below, "msprof", NULL);

  /* A relative entry would start at the working directory, which may be an untrusted capture. */
  if (!g_path_is_absolute (folder) || !g_file_test (path, G_FILE_TEST_IS_EXECUTABLE) ||
      g_file_test (path, G_FILE_TEST_IS_DIR))
    return NULL;
  return g_steal_pointer (&path);
}

char *
ascend_find_msprof (void)
{
  const char *search_path = g_getenv ("PATH");
  const char *toolkit = g_getenv ("ASCEND_TOOLKIT_HOME");
  g_auto (GStrv) folders = g_strsplit (search_path != NULL ? search_path : "", ":", -1);
  char *program = NULL;

  for (gsize i = 0; program == NULL && folders[i] != NULL; i++)
    program = find_program_in (folders[i], "");
  if (program == NULL && toolkit != NULL)
    program = find_program_in (toolkit, "bin");
  for (gsize i = 0; program == NULL && folders[i] != NULL; i++) {
    char *mark = strstr (folders[i], "Ascend");
    if (mark == NULL)
      continue;
    mark[strlen ("Ascend")] = '\0';
    program = find_program_in (folders[i], "latest/tools/profiler/bin");
  }
  return program;
}
