/* SPDX-License-Identifier: Apache-2.0 */
#include "pipeline/mirror-private.h"

#include <string.h>

#include "pipeline/plan-private.h"
#include "pipeline/record-private.h"

static void
add_if_wanted (GStrvBuilder *sources, GPtrArray *patterns, const char *path)
{
  for (guint i = 0; i < patterns->len; i++) {
    if (g_pattern_match_simple (patterns->pdata[i], strrchr (path, '/') + 1) &&
        g_file_test (path, G_FILE_TEST_IS_REGULAR)) {
      g_strv_builder_add (sources, path);
      return;
    }
  }
}

ProfpipeMirror *
profpipe_mirror_new (GPtrArray *plan, const char *capture)
{
  g_autoptr (GPtrArray) patterns = g_ptr_array_new ();
  g_autoptr (ProfpipeMirror) self = g_new0 (ProfpipeMirror, 1);

  for (guint i = 0; i < plan->len; i++) {
    const ProfpipeNode *node = plan->pdata[i];
    const char *const *name = profpipe_description_list (node->description, PROFPIPE_TRAIT_MIRRORS);

    for (; *name != NULL; name++) {
      if (!g_str_has_suffix (*name, "/"))
        g_ptr_array_add (patterns, (gpointer) *name);
      else if (self->inner == NULL && strchr ("./", **name) == NULL)
        self->inner = g_strndup (*name, strcspn (*name, "/"));
    }
  }
  if (self->inner == NULL)
    return NULL;

  g_auto (GStrv) paths = profpipe_list_folder (capture, ".*");
  g_autoptr (GStrvBuilder) sources = g_strv_builder_new ();
  add_if_wanted (sources, patterns, capture);
  for (char **path = paths; *path != NULL; path++)
    add_if_wanted (sources, patterns, *path);
  self->sources = g_strv_builder_end (sources);
  return self->sources[0] != NULL ? g_steal_pointer (&self) : NULL;
}

void
profpipe_mirror_free (ProfpipeMirror *self)
{
  g_strfreev (self->sources);
  g_free (self->inner);
  g_free (self);
}

/* A link would let an edit of the results change the capture. */
static gboolean
copy (ProfpipeFolder *folder, const char *path, GError **error)
{
  g_autofree char *data = NULL;
  gsize size = 0;

  if (!g_file_get_contents (path, &data, &size, error))
    return FALSE;

  g_autoptr (GString) text = g_string_new_len (data, (gssize) size);
  return profpipe_folder_write (folder, strrchr (path, '/') + 1, text, error);
}

gboolean
profpipe_mirror_write (const ProfpipeMirror *self, ProfpipeFolder *folder, GPtrArray *records,
                       GError **error)
{
  for (guint i = 0; i < records->len; i++) {
    const GArray *files = ((ProfpipeRecord *) records->pdata[i])->files;

    for (guint j = 0; j < files->len; j++)
      if (!profpipe_folder_link (folder, g_array_index (files, ProfpipeFile, j).name, self->inner,
                                 error))
        return FALSE;
  }
  for (char **path = self->sources; *path != NULL; path++)
    if (!copy (folder, *path, error))
      return FALSE;
  return TRUE;
}
