/* SPDX-License-Identifier: Apache-2.0 */
/* The files that a stage reads and writes. */
#include "pipeline/context-private.h"

#include <string.h>

#include "io/content-private.h"
#include "io/json-private.h"
#include "io/output-private.h"
#include "io/trace-file-private.h"
#include "model/segment-private.h"

char *
profpipe_context_resolve (ProfpipeContext *self, const char *path)
{
  g_autofree char *parent = NULL;

  if (g_path_is_absolute (path))
    return g_strdup (path);
  if (g_file_test (self->capture, G_FILE_TEST_IS_DIR))
    return g_build_filename (self->capture, path, NULL);
  parent = g_path_get_dirname (self->capture);
  return g_build_filename (parent, path, NULL);
}

ProfpipeInput *
profpipe_context_open_input (ProfpipeContext *self, const char *path, ProfpipeInputMode mode,
                             GError **error)
{
  g_autofree char *full = NULL;

  g_return_val_if_fail (PROFPIPE_IS_CONTEXT (self), NULL);
  g_return_val_if_fail (path != NULL, NULL);

  full = profpipe_context_resolve (self, path);
  if (self->folder != NULL)
    profpipe_folder_protect (self->folder, full);
  return profpipe_input_new (full, mode, self->record->reporter, error);
}

void
profpipe_context_keep_text (ProfpipeContext *self)
{
  g_return_if_fail (PROFPIPE_IS_CONTEXT (self));

  self->demand.source_keeps_text = TRUE;
}

gboolean
profpipe_context_load_trace (ProfpipeContext *self, ProfpipeSegment *segment, const char *path,
                             char **header, GError **error)
{
  g_return_val_if_fail (PROFPIPE_IS_CONTEXT (self) && path != NULL, FALSE);
  g_return_val_if_fail (PROFPIPE_IS_SEGMENT (segment) && !segment->frozen, FALSE);

  g_autofree char *full = profpipe_context_resolve (self, path);
  ProfpipeReporter *reporter = self->record->reporter;
  gboolean keeps_text = self->demand.source_keeps_text || self->demand.keepers != NULL;
  ProfpipeKeeping keeping = keeps_text            ? PROFPIPE_KEEP_TEXT
                            : self->forgoes_flows ? PROFPIPE_KEEP_NO_FLOWS
                                                  : PROFPIPE_KEEP_EVENTS;

  if (header != NULL)
    *header = NULL;
  if (self->folder != NULL)
    profpipe_folder_protect (self->folder, full);

  g_autoptr (GBytes) stored = profpipe_content_map_path (full, error);
  if (stored != NULL &&
      profpipe_context_check_room_for_stored (self, full, &stored, 1, FALSE, error))
    return profpipe_trace_load_stored (segment, full, stored, keeping, reporter, 0, header, error);
  profpipe_prefix_path (error, full);
  return FALSE;
}

JsonNode *
profpipe_context_read_json (ProfpipeContext *self, const char *path, GError **error)
{
  g_autoptr (ProfpipeInput) input =
      profpipe_context_open_input (self, path, PROFPIPE_INPUT_TEXT, error);

  return input != NULL ? profpipe_json_parse_input (input, error) : NULL;
}

static gboolean
writes (ProfpipeContext *self, const char *name)
{
  const char *const *pattern = profpipe_description_list (self->description, PROFPIPE_TRAIT_WRITES);

  while (*pattern != NULL && !g_pattern_match_simple (*pattern, name))
    pattern++;
  return *pattern != NULL;
}

static ProfpipeOutput *
add_output (ProfpipeContext *self, const char *name, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const char *obstacle = self->concluded ? "the stage has ended" : NULL;
  ProfpipeOutput *output;

  for (guint i = 0; i < self->outputs->len; i++)
    if (strcmp (profpipe_output_get_name (self->outputs->pdata[i]), name) == 0)
      obstacle = "the stage has already begun it";
  if (obstacle != NULL) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FAILED, "cannot create %s: %s", name,
                 obstacle);
    return NULL;
  }
  output = profpipe_folder_create (self->folder, self->record->name, name, self->record->reporter,
                                   error);
  if (output != NULL)
    g_ptr_array_add (self->outputs, output);
  return output;
}

ProfpipeOutput *
profpipe_context_create_output (ProfpipeContext *self, const char *name, GError **error)
{
  g_return_val_if_fail (PROFPIPE_IS_CONTEXT (self), NULL);
  g_return_val_if_fail (name != NULL, NULL);

  if (self->description != NULL && self->folder != NULL && writes (self, name))
    return add_output (self, name, error);
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FAILED,
               "cannot create %s: only a stage whose description writes that file may", name);
  return NULL;
}

void
profpipe_context_suggest_output (ProfpipeContext *self, const char *folder)
{
  g_return_if_fail (PROFPIPE_IS_CONTEXT (self));
  g_return_if_fail (folder != NULL);

  g_mutex_lock (&self->lock);
  g_free (self->suggestion);
  self->suggestion = profpipe_context_resolve (self, folder);
  g_mutex_unlock (&self->lock);
}
