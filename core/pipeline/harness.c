/* SPDX-License-Identifier: Apache-2.0 */
#include <ftw.h>
#include <stdio.h>
#include <string.h>

#include "pipeline/context-private.h"
#include "pipeline/registry-private.h"
#include "pipeline/stage-private.h"
#include "pipeline/values-private.h"

struct _ProfpipeHarness {
  GObject parent_instance;

  ProfpipeRegistry *registry;
  char *scratch;
  char *capture;
  char *output;
  GError *fault; /* why there is no result folder */
  ProfpipeSetting setting;
  GCancellable *cancellable;
  GPtrArray *records; /* of the stages, and of what the test did in between, in order */
  ProfpipeContext *context;
};

G_DEFINE_FINAL_TYPE (ProfpipeHarness, profpipe_harness, G_TYPE_OBJECT)

static int
remove_entry (const char *path, const struct stat *status, int type, struct FTW *place)
{
  return remove (path);
}

static void
profpipe_harness_finalize (GObject *object)
{
  ProfpipeHarness *self = PROFPIPE_HARNESS (object);

  g_clear_object (&self->context);
  g_ptr_array_unref (self->records);
  g_clear_object (&self->setting.folder);
  g_clear_object (&self->cancellable);
  g_clear_object (&self->registry);
  g_clear_error (&self->fault);
  if (self->scratch != NULL)
    nftw (self->scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
  g_free (self->scratch);
  g_free (self->capture);
  g_free (self->output);
  G_OBJECT_CLASS (profpipe_harness_parent_class)->finalize (object);
}

static void
profpipe_harness_class_init (ProfpipeHarnessClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_harness_finalize;
}

static void
profpipe_harness_init (ProfpipeHarness *self)
{
  self->cancellable = g_cancellable_new ();
  self->records = g_ptr_array_new_with_free_func (g_object_unref);
}

static ProfpipeRecord *
add_record (ProfpipeHarness *self, const char *name)
{
  guint position = self->records->len;
  ProfpipeRecord *record =
      profpipe_record_new (name, position, position, &self->setting, self->cancellable);

  g_ptr_array_add (self->records, record);
  return record;
}

static void
make_folders (ProfpipeHarness *self, const char *capture)
{
  g_autoptr (ProfpipeReporter) reporter = profpipe_reporter_new (NULL, NULL, 1, NULL);
  g_autofree char *real = NULL;

  self->scratch = g_dir_make_tmp ("profpipe-harness-XXXXXX", &self->fault);
  real = profpipe_real_path (self->scratch != NULL ? self->scratch : "/nonexistent");
  self->output = g_build_filename (real, "output", NULL);
  self->capture =
      capture != NULL ? profpipe_real_path (capture) : g_build_filename (real, "capture", NULL);
  if (self->scratch == NULL)
    return;
  if (capture == NULL)
    g_mkdir_with_parents (self->capture, 0700);
  self->setting.folder = profpipe_folder_open (self->output, self->capture, reporter, &self->fault);
}

ProfpipeHarness *
profpipe_harness_new (ProfpipeRegistry *registry, const char *capture)
{
  ProfpipeHarness *self;

  g_return_val_if_fail (registry == NULL || PROFPIPE_IS_REGISTRY (registry), NULL);

  self = g_object_new (PROFPIPE_TYPE_HARNESS, NULL);
  self->registry = registry != NULL ? g_object_ref (registry) : profpipe_registry_new ();
  make_folders (self, capture);
  self->setting.capture = self->capture;
  self->context = profpipe_context_new (&self->setting, add_record (self, "harness"), NULL);
  return self;
}

ProfpipeContext *
profpipe_harness_get_context (ProfpipeHarness *self)
{
  g_return_val_if_fail (PROFPIPE_IS_HARNESS (self), NULL);

  return self->context;
}

ProfpipeConfidence
profpipe_harness_probe (ProfpipeHarness *self, const char *parser, GError **error)
{
  g_autoptr (GObject) stage = NULL;
  const ProfpipeStageKind *kind;

  g_return_val_if_fail (PROFPIPE_IS_HARNESS (self), PROFPIPE_CONFIDENCE_NONE);
  g_return_val_if_fail (parser != NULL, PROFPIPE_CONFIDENCE_NONE);

  kind = profpipe_registry_find_kind (self->registry, parser, error);
  if (kind == NULL)
    return PROFPIPE_CONFIDENCE_NONE;
  stage = profpipe_options_instantiate (NULL, kind->type);
  return profpipe_stage_probe (stage, self->capture, NULL, error);
}

static gboolean
set_option (ProfpipeHarness *self, const ProfpipeStageKind *kind, GTree *options,
            const char *option, GError **error)
{
  g_auto (GStrv) sides = g_strsplit (option, "=", 2);

  if (g_strv_length (sides) != 2)
    return profpipe_refuse (error, "expected key=value, not '%s'", option);
  if (strcmp (sides[0], "steps") == 0)
    return profpipe_parse_steps (sides[1], &self->setting.first_step, &self->setting.last_step,
                                 error);
  return profpipe_options_set (options, kind->type, kind->name, sides[0], sides[1], NULL, error);
}

static gboolean
run_stage (ProfpipeHarness *self, const char *name, GObject *stage, GError **error)
{
  g_autoptr (ProfpipeDescription) description = profpipe_stage_describe (stage);
  ProfpipeRecord *record = add_record (self, name);
  g_autoptr (ProfpipeContext) context = profpipe_context_new (&self->setting, record, description);
  g_autoptr (GError) failure = NULL;
  const char *lack;

  for (guint i = 0; i < record->position; i++)
    profpipe_context_follow (context, self->records->pdata[i], TRUE);
  lack = profpipe_context_find_lack (context);
  if (lack != NULL)
    g_set_error (&failure, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT, "needs '%s', which is absent",
                 lack);
  else
    profpipe_context_call (context, stage, self->cancellable, &failure);
  profpipe_context_conclude (context, &failure);

  profpipe_context_follow (self->context, record, TRUE);
  profpipe_context_turn_record (self->context, add_record (self, "harness"));
  if (failure == NULL)
    return TRUE;
  g_propagate_prefixed_error (error, g_steal_pointer (&failure), "%s: ", name);
  return FALSE;
}

gboolean
profpipe_harness_run (ProfpipeHarness *self, const char *stage, const char *const *options,
                      GError **error)
{
  g_autoptr (GTree) values = profpipe_text_tree_new ();
  g_autoptr (GObject) instance = NULL;
  const ProfpipeStageKind *kind;

  g_return_val_if_fail (PROFPIPE_IS_HARNESS (self), FALSE);
  g_return_val_if_fail (stage != NULL, FALSE);

  if (self->fault != NULL) {
    g_propagate_error (error, g_error_copy (self->fault));
    return FALSE;
  }
  kind = profpipe_registry_find_kind (self->registry, stage, error);
  if (kind == NULL)
    return FALSE;
  for (; options != NULL && *options != NULL; options++)
    if (!set_option (self, kind, values, *options, error))
      return FALSE;
  instance = profpipe_options_instantiate (values, kind->type);
  return run_stage (self, stage, instance, error);
}

gboolean
profpipe_harness_is_damaged (ProfpipeHarness *self)
{
  g_return_val_if_fail (PROFPIPE_IS_HARNESS (self), FALSE);

  for (guint i = 0; i < self->records->len; i++)
    if (profpipe_record_is_damaged (self->records->pdata[i]))
      return TRUE;
  return FALSE;
}

const char *
profpipe_harness_get_output (ProfpipeHarness *self)
{
  g_return_val_if_fail (PROFPIPE_IS_HARNESS (self), NULL);

  return self->output;
}
