/* SPDX-License-Identifier: Apache-2.0 */
/* Where a run's results go, and what has to be true of that folder first. */
#include "pipeline/run-private.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "pipeline/earlier-private.h"
#include "pipeline/plan-private.h"
#include "pipeline/stage-private.h"
#include "pipeline/values-private.h"

static char *
find_suggestion (ProfpipeRun *self)
{
  ProfpipeConfidence surest = PROFPIPE_CONFIDENCE_NONE;
  char *best = NULL;

  for (guint i = 0; i < self->pipeline->entries->len; i++) {
    const ProfpipeEntry *entry = self->pipeline->entries->pdata[i];
    g_autoptr (GObject) stage = profpipe_options_instantiate (entry->options, entry->kind->type);
    g_autofree char *suggestion = NULL;
    ProfpipeConfidence confidence = profpipe_stage_probe (stage, self->capture, &suggestion, NULL);

    if (suggestion != NULL && confidence > surest) {
      surest = confidence;
      g_free (best);
      best = g_canonicalize_filename (suggestion, NULL);
    }
  }
  return best;
}

const char *
profpipe_run_get_output (ProfpipeRun *self)
{
  g_autofree char *suggestion = NULL, *name = NULL;

  g_return_val_if_fail (PROFPIPE_IS_RUN (self), NULL);

  if (self->output != NULL)
    return self->output;
  suggestion = find_suggestion (self);
  if (suggestion != NULL && profpipe_folder_is_free (suggestion))
    return self->output = g_steal_pointer (&suggestion);
  name = g_path_get_basename (self->capture);
  return self->output = profpipe_path_name_results (name);
}

static ProfpipeMirror *
plan_mirror (ProfpipeRun *self, GPtrArray *plan)
{
  g_autofree char *output = profpipe_real_path (profpipe_run_get_output (self));

  /* Results that lie in their capture are where the viewer looks already, or by the user's wish. */
  if (!self->mirrored || profpipe_path_lies_in (output, self->capture))
    return NULL;
  return profpipe_mirror_new (plan, self->capture);
}

static gboolean
check (ProfpipeRun *self, GPtrArray *plan, const ProfpipeMirror *mirror, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  g_strv_builder_add_many (builder, PROFPIPE_SUMMARY_NAME, PROFPIPE_LOG_NAME, NULL);
  for (guint i = 0; i < plan->len; i++) {
    const ProfpipeNode *node = plan->pdata[i];
    const char *const *name = profpipe_description_list (node->description, PROFPIPE_TRAIT_WRITES);

    for (; *name != NULL; name++) {
      g_autofree char *second =
          mirror != NULL ? g_build_filename (mirror->inner, *name, NULL) : NULL;

      g_strv_builder_add_many (builder, *name, second, NULL);
    }
  }
  for (guint i = 0; mirror != NULL && mirror->sources[i] != NULL; i++) {
    g_autofree char *name = g_path_get_basename (mirror->sources[i]);

    g_strv_builder_add (builder, name);
  }

  g_auto (GStrv) patterns = g_strv_builder_end (builder);
  return profpipe_earlier_check (self->output, self->capture, (const char *const *) patterns,
                                 error);
}

gboolean
profpipe_run_check_output (ProfpipeRun *self, GPtrArray *plan, GError **error)
{
  int fd = open (profpipe_run_get_output (self), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

  if (fd < 0)
    return TRUE;

  g_autoptr (ProfpipeMirror) mirror = plan_mirror (self, plan);
  /* While another run writes there, the check has to wait for this run's turn. */
  gboolean is_busy = flock (fd, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK;
  gboolean is_free = is_busy || check (self, plan, mirror, error);
  close (fd);
  return is_free;
}

/* Files may have to outlast the start: those of an earlier attempt at this same run, and those that
 * are read because the result folder is the capture. */
static gboolean
must_defer (ProfpipeRun *self)
{
  g_autofree char *output = profpipe_real_path (self->output);

  return g_hash_table_size (self->restored) > 0 || g_str_equal (output, self->capture);
}

gboolean
profpipe_run_open_output (ProfpipeRun *self, GPtrArray *plan, ProfpipeReporter *reporter,
                          GError **error)
{
  g_autoptr (GHashTable) spared = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_auto (GStrv) named = profpipe_pipeline_list_option_paths (self->pipeline);

  self->mirror = plan_mirror (self, plan);
  self->setting.folder = profpipe_folder_open (self->output, self->capture, reporter, error);
  if (self->setting.folder == NULL || !check (self, plan, self->mirror, error))
    return FALSE;

  g_hash_table_add (spared, g_strdup (self->capture));
  for (char **path = named; *path != NULL; path++)
    g_hash_table_add (spared, profpipe_real_path (*path));
  if (!must_defer (self))
    return profpipe_folder_clear (self->setting.folder, spared, error);

  g_autofree char *summary = g_build_filename (self->output, PROFPIPE_SUMMARY_NAME, NULL);
  unlink (summary);
  return TRUE;
}

void
profpipe_run_sweep_output (ProfpipeRun *self, GPtrArray *records)
{
  g_autoptr (GHashTable) written = g_hash_table_new (g_str_hash, g_str_equal);

  if (!must_defer (self))
    return;
  for (guint i = 0; i < records->len; i++) {
    const GArray *files = ((ProfpipeRecord *) records->pdata[i])->files;

    for (guint j = 0; j < files->len; j++)
      g_hash_table_add (written, g_array_index (files, ProfpipeFile, j).name);
  }
  profpipe_folder_sweep (self->setting.folder, written);
}
