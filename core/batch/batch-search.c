/* SPDX-License-Identifier: Apache-2.0 */
/* Finds the captures of a batch: in folders, in archives, and by the gaps that lost ones leave. */
#include "batch/batch-private.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "batch/lookalikes-private.h"
#include "pipeline/registry-private.h"

typedef struct {
  ProfpipeBatch *batch;
  ProfpipeRegistry *registry;
  gboolean has_pipeline;
  GHashTable *seen, *sources;
  ProfpipeArchive *archive; /* that is being searched, or NULL */
} Search;

static ProfpipeTask *
add_task (Search *search, const char *capture)
{
  ProfpipeTask *task = profpipe_task_new (capture, search->archive);

  task->source = g_hash_table_lookup (search->sources, capture);
  g_ptr_array_add (search->batch->tasks, task);
  return task;
}

/* What is named like the captures beside it, and holds none, is a capture that was lost. */
static void
add_lost (Search *search, const char *folder, char **found)
{
  g_auto (GStrv) paths = profpipe_list_lookalikes (folder, (const char *const *) found);

  for (char **path = paths; *path != NULL; path++) {
    if (g_strcmp0 (*path, search->batch->output) == 0 || profpipe_archive_detect (*path))
      continue;

    g_autoptr (GError) error = NULL;
    g_auto (GStrv) inner = profpipe_registry_find_captures (search->registry, *path, &error);
    if (inner != NULL || !g_hash_table_add (search->seen, g_strdup (*path)))
      continue;

    /* A longer message lists what each source looked for. */
    gboolean has_cause = strchr (error->message, '\n') == NULL;
    ProfpipeTask *task = add_task (search, *path);
    task->exit = PROFPIPE_EXIT_DAMAGED;
    task->message = g_strconcat (has_cause ? error->message : *path,
                                 has_cause ? "" : ": it is cut short, or holds nothing readable",
                                 "; it is named like the captures beside it, so one is lost", NULL);
  }
}

/* Adds what was found at a real path; or else a task that tells why nothing was. */
static void
add_found (Search *search, const char *place, char **found, const GError *error)
{
  if (found == NULL && !search->has_pipeline) {
    add_task (search, place)->message = g_strdup (error->message);
    return;
  }

  /* A parser needs no probe to be named in a pipeline file. */
  char *itself[] = { (char *) place, NULL };
  for (char **capture = found != NULL ? found : itself; *capture != NULL; capture++) {
    search->batch->searched |= !g_str_equal (*capture, place);
    if (g_hash_table_add (search->seen, g_strdup (*capture)))
      add_task (search, *capture);
  }
  if (found != NULL)
    add_lost (search, place, found);
}

static void
add_archive (Search *search, const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ProfpipeArchive) archive = profpipe_archive_open (path, &error);

  if (archive == NULL) {
    add_task (search, path)->message = g_strdup (error->message);
    return;
  }

  /* The one folder in an archive may also be the only part of a capture. */
  g_auto (GStrv) found = profpipe_registry_find_captures (
      search->registry, profpipe_archive_get_top (archive), &error);
  if (found == NULL)
    found = profpipe_registry_find_captures (search->registry, profpipe_archive_get_root (archive),
                                             NULL);
  if (found == NULL && profpipe_archive_get_damage (archive) != NULL)
    g_prefix_error (&error, "%s: %s\n", profpipe_archive_get_path (archive),
                    profpipe_archive_get_damage (archive));
  search->archive = archive;
  add_found (search, profpipe_archive_get_top (archive), found, error);
  search->archive = NULL;
}

/* Returns whether the folder holds any. */
static gboolean
add_archives_in (Search *search, const char *folder)
{
  g_auto (GStrv) paths = profpipe_list_folder (folder, "(?s).*");
  gboolean any = FALSE;

  for (char **path = paths; *path != NULL; path++) {
    if (profpipe_archive_detect (*path)) {
      add_archive (search, *path);
      any = search->batch->searched = TRUE;
    }
  }
  return any;
}

/* Beside a folder's captures, these could be more of them, and must not be left out in silence. */
static void
note_passed_over (Search *search, const char *folder)
{
  g_auto (GStrv) paths = profpipe_list_folder (folder, "(?s).*");

  for (char **path = paths; *path != NULL; path++) {
    const char *cause = NULL;

    if (g_hash_table_contains (search->seen, *path))
      continue;
    if (access (*path, R_OK) < 0)
      cause = g_strerror (errno);
    else if (profpipe_archive_detect (*path))
      cause = "it is packed; name it as a capture to have it read";
    if (cause != NULL)
      profpipe_texts_take (search->batch->warnings,
                           g_strdup_printf ("%s: passed over: %s", *path, cause));
  }
}

static void
add_captures (Search *search, const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *real = realpath (path, NULL);

  if (real == NULL) {
    const char *cause = g_strerror (errno);

    add_task (search, path)->message = g_strdup_printf ("%s: %s", path, cause);
    return;
  }
  if (profpipe_archive_detect (real)) {
    add_archive (search, real);
    return;
  }

  g_autoptr (GPtrArray) closed = g_ptr_array_new_with_free_func (g_free);
  g_auto (GStrv) found =
      profpipe_registry_search (search->registry, real, closed, search->sources, &error);
  if (found != NULL || search->has_pipeline || !add_archives_in (search, real))
    add_found (search, real, found, error);
  for (guint i = 0; found != NULL && i < closed->len; i++)
    if (g_hash_table_add (search->seen, g_strdup (closed->pdata[i])))
      profpipe_texts_take (search->batch->closed, g_strdup (closed->pdata[i]));
  if (found != NULL && !g_str_equal (found[0], real))
    note_passed_over (search, real);
}

void
profpipe_batch_search (ProfpipeBatch *self, const char *const *paths, gboolean has_pipeline)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) sources = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Search search = { self, self->registry, has_pipeline, seen, sources, NULL };

  for (; *paths != NULL; paths++)
    add_captures (&search, *paths);
}
