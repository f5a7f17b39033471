/* SPDX-License-Identifier: Apache-2.0 */
#include "pipeline/registry-private.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "pipeline/diagnosis-private.h"
#include "pipeline/manifest-private.h"
#include "pipeline/stage-private.h"
#include "pipeline/values-private.h"

enum {
  DEEPEST_SEARCH = 6,
  MOST_NEIGHBOURS = 256, /* a probe may list the folder anew for each */
  MOST_DIAGNOSED = 32,
  MOST_CAUSES = 5,
};

static ProfpipeStageKind *
probe_all (ProfpipeRegistry *self, const char *capture, gboolean *is_part, GError **error)
{
  GPtrArray *kinds = profpipe_registry_get_kinds (self);
  g_autoptr (GString) asked = g_string_new (NULL);
  ProfpipeConfidence surest = PROFPIPE_CONFIDENCE_NONE;
  ProfpipeStageKind *best = NULL;

  for (guint i = 0; i < kinds->len && surest < PROFPIPE_CONFIDENCE_CERTAIN; i++) {
    ProfpipeStageKind *kind = kinds->pdata[i];
    g_autoptr (GObject) stage = NULL;
    g_autoptr (GError) failure = NULL;
    ProfpipeConfidence confidence;

    if (profpipe_stage_type_is_hook (kind->type))
      continue;
    stage = profpipe_options_instantiate (NULL, kind->type);
    if (!profpipe_stage_can_probe (stage))
      continue;
    confidence = profpipe_stage_probe (stage, capture, NULL, &failure);
    if (confidence > surest) {
      surest = confidence;
      best = kind;
    }
    g_string_append_printf (
        asked, "\n  %s: %s", kind->name,
        failure != NULL ? failure->message
                        : profpipe_description_get_summary (profpipe_stage_kind_describe (kind)));
  }
  if (best == NULL)
    g_set_error (
        error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT, "%s: no capture found; %s%s", capture,
        asked->len > 0 ? "these sources looked for theirs:" : "no source is installed", asked->str);
  *is_part = surest == PROFPIPE_CONFIDENCE_PART;
  return best;
}

ProfpipeStageKind *
profpipe_registry_probe (ProfpipeRegistry *self, const char *capture, GError **error)
{
  gboolean is_part;

  return probe_all (self, capture, &is_part, error);
}

typedef struct {
  ProfpipeRegistry *registry;
  GHashTable *visited; /* real paths, so that links make neither loops nor doubles */
  GPtrArray *found;
  GPtrArray *passed;   /* the first of the paths that no parser took */
  GPtrArray *closed;   /* the folders that could not be searched; may be NULL */
  GHashTable *sources; /* may be NULL */
} Search;

static void
add_found (Search *search, const char *real, ProfpipeStageKind *source)
{
  g_ptr_array_add (search->found, g_strdup (real));
  if (search->sources != NULL)
    g_hash_table_insert (search->sources, g_strdup (real), source);
}

static gboolean
is_result_folder (const char *path)
{
  g_autoptr (ProfpipeManifest) manifest = profpipe_manifest_read (path);

  return g_str_has_suffix (path, ".profpipe") || profpipe_manifest_exists (manifest);
}

/* `manifest` is that of the path's folder. */
static gboolean
may_be_capture (const char *path, ProfpipeManifest *manifest)
{
  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    return !is_result_folder (path);
  return g_file_test (path, G_FILE_TEST_IS_REGULAR) &&
         !profpipe_manifest_resembles (manifest, strrchr (path, '/') + 1);
}

static void
search_below (Search *search, const char *folder, guint depth)
{
  g_autoptr (ProfpipeManifest) manifest = profpipe_manifest_read (folder);
  g_auto (GStrv) paths = profpipe_list_folder (folder, "(?s).*");

  for (char **path = paths; *path != NULL; path++) {
    gboolean is_folder = g_file_test (*path, G_FILE_TEST_IS_DIR);
    gboolean is_part;

    if (!may_be_capture (*path, manifest))
      continue;

    g_autofree char *real = profpipe_real_path (*path);
    if (!g_hash_table_add (search->visited, g_strdup (real)))
      continue;

    ProfpipeStageKind *source = probe_all (search->registry, real, &is_part, NULL);
    if (source != NULL && !is_part) {
      add_found (search, real, source);
      continue;
    }
    if (search->passed->len < MOST_DIAGNOSED)
      g_ptr_array_add (search->passed, g_strdup (real));
    if (is_folder && search->closed != NULL && access (real, R_OK | X_OK) < 0 &&
        !g_str_has_suffix (real, "/lost+found"))
      g_ptr_array_add (search->closed, g_strdup (real));
    if (is_folder && depth < DEEPEST_SEARCH)
      search_below (search, real, depth + 1);
  }
}

static gboolean
are_one_source (ProfpipeRegistry *self, ProfpipeStageKind *first, ProfpipeStageKind *second)
{
  const char *stock = profpipe_registry_find_stock (self, first->name);

  return first == second ||
         (stock != NULL &&
          g_strcmp0 (stock, profpipe_registry_find_stock (self, second->name)) == 0);
}

char **
profpipe_registry_list_neighbours (ProfpipeRegistry *self, const char *capture,
                                   ProfpipeFolder *results)
{
  g_autoptr (ProfpipeManifest) manifest = profpipe_manifest_read (capture);
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  g_auto (GStrv) paths = profpipe_list_folder (capture, "(?s).*");
  ProfpipeStageKind *owner = NULL;

  for (guint i = 0; paths[i] != NULL && i < MOST_NEIGHBOURS; i++) {
    gboolean is_part;

    if (!may_be_capture (paths[i], manifest) || profpipe_folder_is_input (results, paths[i]) ||
        profpipe_folder_has_input_below (results, paths[i]))
      continue;

    ProfpipeStageKind *kind = probe_all (self, paths[i], &is_part, NULL);
    if (kind == NULL || is_part)
      continue;
    if (owner == NULL && (owner = profpipe_registry_probe (self, capture, NULL)) == NULL)
      break;
    if (!are_one_source (self, kind, owner))
      g_strv_builder_add (names, strrchr (paths[i], '/') + 1);
  }
  return g_strv_builder_end (names);
}

/* `unknown` says what the sources looked for. A fault of the files themselves tells more. */
static void
explain_absence (const char *path, GPtrArray *passed, const GError *unknown, GError **error)
{
  g_autofree char *own = profpipe_diagnose (path);
  g_autoptr (GString) causes = g_string_new (NULL);

  if (own != NULL) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT, "%s: %s", path, own);
    return;
  }
  for (guint i = 0, n_causes = 0; i < passed->len && n_causes < MOST_CAUSES; i++) {
    g_autofree char *cause = profpipe_diagnose (passed->pdata[i]);

    if (cause != NULL)
      g_string_append_printf (causes, "%s\n  %s: %s",
                              n_causes++ == 0 ? "\nThese could not be read:" : "",
                              (const char *) passed->pdata[i], cause);
  }
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT, "%s%s", unknown->message, causes->str);
}

char **
profpipe_registry_search (ProfpipeRegistry *self, const char *path, GPtrArray *closed,
                          GHashTable *sources, GError **error)
{
  g_autoptr (GHashTable) visited = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) found = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) passed = g_ptr_array_new_with_free_func (g_free);
  Search search = { self, visited, found, passed, closed, sources };
  g_autoptr (GError) unknown = NULL;
  g_autofree char *real = NULL;

  if (access (path, R_OK) < 0) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_IO, "%s: %s", path, g_strerror (errno));
    return NULL;
  }
  real = profpipe_real_path (path);
  g_hash_table_add (visited, g_strdup (real));

  ProfpipeStageKind *source = profpipe_registry_probe (self, real, &unknown);
  if (source != NULL)
    add_found (&search, real, source);
  else
    search_below (&search, real, 1);

  if (found->len == 0) {
    explain_absence (real, passed, unknown, error);
    return NULL;
  }
  g_ptr_array_add (found, NULL);
  return (char **) g_ptr_array_free (g_steal_pointer (&found), FALSE);
}

char **
profpipe_registry_find_captures (ProfpipeRegistry *self, const char *path, GError **error)
{
  g_return_val_if_fail (PROFPIPE_IS_REGISTRY (self), NULL);
  g_return_val_if_fail (path != NULL, NULL);

  return profpipe_registry_search (self, path, NULL, NULL, error);
}
