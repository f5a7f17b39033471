/* SPDX-License-Identifier: Apache-2.0 */
/* What a source's results depend on. The command and the program make the cache's key. Files are
 * surveyed before a run reads them, so that one which changes meanwhile spoils the entry. */
#include "source-cache.h"

#include "survey.h"

#include <stdlib.h>

#define KEY_DIGITS 32

/* A source of this group reads nothing beside a file that it is given. */
#define SELF_CONTAINED "self-contained"

/* These parts of an Ascend capture stand for their folder, and any part takes its rank from files
 * in the two folders above. */
#define STANDS_FOR_PARENT "/(FRAMEWORK|profiler_info[^/]*\\.json)$"
#define OUTER_FILES "profiler_.*\\.json"

char *
cli_source_make_key (const CliSource *self)
{
  const AppSettings *flags = &self->flags->settings;
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA256);
  g_autofree char *real = realpath (self->name, NULL);
  g_autofree char *working = flags->assignments != NULL ? g_get_current_dir () : NULL;

  if (real == NULL || self->flags->cache_limit == 0)
    return NULL;
  cli_checksum_add_text (sum, cli_survey_program ());
  cli_checksum_add_text (sum, real);
  cli_checksum_add_text (sum, working);
  cli_checksum_add_text (sum, flags->steps);
  cli_checksum_add_text (sum, flags->step_marker);
  for (char **text = flags->assignments; text != NULL && *text != NULL; text++)
    cli_checksum_add_text (sum, *text);
  return g_strndup (g_checksum_get_string (sum), KEY_DIGITS);
}

static void
add_place (CliSource *self, const char *path, const char *pattern)
{
  g_ptr_array_add (self->origin.places, g_variant_ref_sink (cli_place_survey (path, pattern)));
}

void
cli_source_survey_input (CliSource *self)
{
  g_autofree char *path = self->key != NULL ? realpath (self->name, NULL) : NULL;

  g_ptr_array_set_size (self->origin.places, 0);
  if (path == NULL)
    return;

  /* cli_source_keep() may drop this first place. */
  g_autofree char *parent = g_path_get_dirname (path);
  g_autofree char *grandparent = g_path_get_dirname (parent);
  gboolean is_file = !g_file_test (path, G_FILE_TEST_IS_DIR);
  add_place (self, parent, is_file && self->archive == NULL ? "(?s).+" : OUTER_FILES);
  add_place (self, g_regex_match_simple (STANDS_FOR_PARENT, path, G_REGEX_RAW, 0) ? parent : path,
             "");
  add_place (self, grandparent, OUTER_FILES);
}

void
cli_source_survey_companions (CliSource *self)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; self->key != NULL && i < self->plan->tasks->len; i++) {
    const AppTask *task = self->plan->tasks->pdata[i];
    const char *unpacked = task->archive != NULL ? profpipe_archive_get_root (task->archive) : NULL;

    for (const char *const *path = profpipe_task_list_companions (task->planned); *path != NULL;
         path++)
      if (g_hash_table_add (seen, (gpointer) *path) &&
          (unpacked == NULL || !g_str_has_prefix (*path, unpacked)))
        add_place (self, *path, "");
  }
}

static gboolean
is_self_contained (const CliSource *self, const AppTask *task)
{
  for (guint i = 0; i < task->stages->len; i++) {
    const AppStage *stage = task->stages->pdata[i];
    g_autoptr (ProfpipeDescription) description =
        profpipe_registry_describe (self->registry, stage->name, NULL, NULL, NULL);

    if (g_strcmp0 (stage->kind, "hook") == 0)
      continue;
    if (description == NULL)
      return FALSE;

    const char *const *groups = profpipe_description_list (description, PROFPIPE_TRAIT_GROUP);
    if (!g_strv_contains (groups, SELF_CONTAINED) && !g_strv_contains (groups, "standard"))
      return FALSE;
  }
  return TRUE;
}

void
cli_source_keep (CliSource *self)
{
  if (self->key == NULL || self->origin.places->len == 0)
    return;
  if (!self->origin.is_job && is_self_contained (self, self->plan->tasks->pdata[0]))
    g_ptr_array_remove_index (self->origin.places, 0);
  cli_cache_store (self->key, self->results, &self->origin, self->flags->cache_limit);
}
