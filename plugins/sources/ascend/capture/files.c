/* SPDX-License-Identifier: Apache-2.0 */
/* Picks and opens the files of a capture. */
#include "capture.h"

#include <string.h>

char *
ascend_capture_find_file (const AscendCapture *self, ProfpipeContext *context, const char *folder,
                          const char *pattern)
{
  g_autofree char *whole = g_strdup_printf ("(%s)(\\.gz)?", pattern);
  g_autofree char *own = g_strdup_printf ("_%d(\\.[a-z]+)*$", self->rank);
  g_auto (GStrv) paths = profpipe_list_folder (folder, whole);
  const char *chosen = NULL;

  for (gsize i = 0; chosen == NULL && paths[i] != NULL; i++)
    if (g_regex_match_simple (own, paths[i], G_REGEX_RAW, 0))
      chosen = paths[i];
  if (self->other_infos[0] != NULL)
    return g_strdup (chosen);

  /* Unless ranks share the folder, the writer's number need not be the rank. */
  chosen = chosen != NULL ? chosen : paths[0];
  for (gsize i = 0; context != NULL && paths[i] != NULL; i++)
    if (paths[i] != chosen)
      profpipe_context_report_coded (context, PROFPIPE_SEVERITY_GAP, PROFPIPE_HEALTH_NOT_READ,
                                     paths[i],
                                     "not read, since a capture has one such file and %s was taken",
                                     strrchr (chosen, '/') + 1);
  return g_strdup (chosen);
}

ProfpipeInput *
ascend_capture_open (const AscendCapture *self, ProfpipeContext *context, const char *folder,
                     const char *pattern, ProfpipeInputMode mode)
{
  g_autofree char *path = ascend_capture_find_file (self, context, folder, pattern);
  g_autoptr (GError) error = NULL;
  gsize size = 0;

  if (path == NULL)
    return NULL;

  ProfpipeInput *input = profpipe_context_open_input (context, path, mode, &error);
  if (input == NULL) {
    ascend_tell_loss (context, path, error, "its records are lost");
    return NULL;
  }
  profpipe_input_get_data (input, &size);
  /* The frameworks make a binary file when they have its first record. */
  if (size == 0)
    profpipe_context_report (
        context, mode == PROFPIPE_INPUT_BINARY ? PROFPIPE_SEVERITY_DAMAGE : PROFPIPE_SEVERITY_GAP,
        path, "the file is empty");
  return input;
}

char *
ascend_capture_find_result (const AscendCapture *self, const char *name)
{
  g_autofree char *escaped = g_regex_escape_string (name, -1);
  g_autofree char *pattern = g_strconcat (escaped, "(\\.gz)?", NULL);
  g_auto (GStrv) paths = profpipe_list_folder (self->results, pattern);

  return g_strdup (paths[0]);
}
