/* SPDX-License-Identifier: Apache-2.0 */
#include "pipeline/pipeline-private.h"

#include <string.h>

#include "pipeline/ini-private.h"
#include "pipeline/plan-private.h"
#include "pipeline/stage-private.h"
#include "pipeline/values-private.h"

G_DEFINE_FINAL_TYPE (ProfpipePipeline, profpipe_pipeline, G_TYPE_OBJECT)

static void
entry_free (gpointer data)
{
  ProfpipeEntry *entry = data;

  g_free (entry->name);
  g_free (entry->flow);
  g_tree_unref (entry->options);
  g_free (entry);
}

static void
profpipe_pipeline_finalize (GObject *object)
{
  ProfpipePipeline *self = PROFPIPE_PIPELINE (object);

  g_ptr_array_unref (self->entries);
  g_clear_object (&self->registry);
  g_strfreev (self->inputs);
  g_free (self->output);
  g_free (self->origin);
  G_OBJECT_CLASS (profpipe_pipeline_parent_class)->finalize (object);
}

static void
profpipe_pipeline_class_init (ProfpipePipelineClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_pipeline_finalize;
}

static void
profpipe_pipeline_init (ProfpipePipeline *self)
{
  self->entries = g_ptr_array_new_with_free_func (entry_free);
  self->inputs = g_new0 (char *, 1);
}

ProfpipePipeline *
profpipe_pipeline_new (ProfpipeRegistry *registry, const char *origin)
{
  ProfpipePipeline *self = g_object_new (PROFPIPE_TYPE_PIPELINE, NULL);

  self->registry = g_object_ref (registry);
  self->origin = g_strdup (origin);
  return self;
}

ProfpipeEntry *
profpipe_pipeline_find (ProfpipePipeline *self, const char *name)
{
  for (guint i = 0; i < self->entries->len; i++) {
    ProfpipeEntry *entry = self->entries->pdata[i];

    if (strcmp (entry->name, name) == 0)
      return entry;
  }
  return NULL;
}

static gboolean
is_in_flow (gconstpointer entry, gconstpointer flow)
{
  return g_strcmp0 (((const ProfpipeEntry *) entry)->flow, flow) == 0;
}

static char *
name_flow (ProfpipePipeline *self, const char *parser)
{
  char *flow = g_strdup (parser);

  for (guint n = 2; g_ptr_array_find_with_equal_func (self->entries, flow, is_in_flow, NULL); n++) {
    g_free (flow);
    flow = g_strdup_printf ("%s-%u", parser, n);
  }
  return flow;
}

ProfpipeEntry *
profpipe_pipeline_add (ProfpipePipeline *self, const char *name, ProfpipeStageKind *kind,
                       const char *flow)
{
  ProfpipeEntry *entry = g_new0 (ProfpipeEntry, 1);

  entry->name = g_strdup (name);
  entry->kind = kind;
  entry->is_hook = profpipe_stage_type_is_hook (kind->type);
  entry->options = profpipe_text_tree_new ();
  if (!entry->is_hook)
    entry->flow = flow != NULL ? g_strdup (flow) : name_flow (self, name);
  g_ptr_array_add (self->entries, entry);
  return entry;
}

gboolean
profpipe_entry_set (ProfpipeEntry *entry, const char *key, const char *raw, const char *base,
                    GError **error)
{
  g_autofree char *text = profpipe_ini_unquote (raw);

  if (strcmp (key, "timeout") == 0)
    return profpipe_parse_timeout (text, &entry->timeout, error);
  if (strcmp (key, "hooks") == 0 && entry->is_hook)
    return profpipe_refuse (error, "'%s' is a hook; only a parser carries hooks", entry->name);
  if (strcmp (key, "hooks") == 0 || strcmp (key, "type") == 0)
    return profpipe_refuse (error, "'%s' can be set only in a pipeline file", key);
  return profpipe_options_set (entry->options, entry->kind->type, entry->name, key, text, base,
                               error);
}

static char **
resolve_inputs (const char *raw, const char *base)
{
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  g_autofree char *whole = profpipe_resolve_path (raw, base);
  g_auto (GStrv) items = profpipe_ini_split (raw);

  if (raw[0] != '\0' && g_file_test (whole, G_FILE_TEST_EXISTS)) {
    g_strv_builder_add (paths, whole);
    return g_strv_builder_end (paths);
  }
  for (gsize i = 0; items[i] != NULL; i++) {
    g_autofree char *path = profpipe_resolve_path (items[i], base);

    g_strv_builder_add (paths, path);
  }
  return g_strv_builder_end (paths);
}

gboolean
profpipe_pipeline_set_key (ProfpipePipeline *self, const char *key, const char *raw,
                           const char *base, GError **error)
{
  g_autofree char *text = profpipe_ini_unquote (raw);

  if (strcmp (key, "steps") == 0)
    return profpipe_parse_steps (text, &self->first_step, &self->last_step, error);
  if (strcmp (key, "step-marker") == 0)
    return profpipe_parse_step_marker (text, &self->step_marker, error);
  if (strcmp (key, "input") != 0 && strcmp (key, "output") != 0)
    return profpipe_refuse (
        error, "of [pipeline], only input, output, steps and step-marker can be set, not '%s'",
        key);
  if (text[0] == '\0')
    return profpipe_refuse (error, "'%s' is empty", key);

  if (strcmp (key, "input") == 0) {
    g_strfreev (self->inputs);
    self->inputs = resolve_inputs (raw, base);
  } else {
    g_free (self->output);
    self->output = profpipe_resolve_path (text, base);
  }
  return TRUE;
}

static gboolean
set_on_all (ProfpipePipeline *self, const char *key, const char *value, GError **error)
{
  for (guint i = 0; i < self->entries->len; i++) {
    ProfpipeEntry *entry = self->entries->pdata[i];

    if ((strcmp (key, "timeout") == 0 || profpipe_options_find (entry->kind->type, key) != NULL) &&
        !profpipe_entry_set (entry, key, value, NULL, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
refuse_stage (ProfpipePipeline *self, const char *stage, GError **error)
{
  g_autofree const char **names = g_new0 (const char *, self->entries->len + 1);
  g_autofree char *hint = NULL;

  if (profpipe_registry_find_kind (self->registry, stage, NULL) != NULL)
    return profpipe_refuse (error, "'%s' is installed, but is not part of this pipeline", stage);
  for (guint i = 0; i < self->entries->len; i++)
    names[i] = ((ProfpipeEntry *) self->entries->pdata[i])->name;
  hint = profpipe_hint (stage, names, TRUE);
  return profpipe_refuse (error, "the pipeline has no stage '%s'%s", stage, hint);
}

gboolean
profpipe_pipeline_set_option (ProfpipePipeline *self, const char *stage, const char *key,
                              const char *value, GError **error)
{
  ProfpipeEntry *entry;

  g_return_val_if_fail (PROFPIPE_IS_PIPELINE (self), FALSE);
  g_return_val_if_fail (key != NULL && value != NULL, FALSE);

  if (stage == NULL)
    return set_on_all (self, key, value, error);
  if (strcmp (stage, "pipeline") == 0)
    return profpipe_pipeline_set_key (self, key, value, NULL, error);
  entry = profpipe_pipeline_find (self, stage);
  if (entry == NULL && g_str_equal (stage, CLUSTER_PARSER))
    entry = profpipe_pipeline_find (self, RANK_PARSER);
  if (entry == NULL && g_str_has_prefix (stage, JOB_HOOK_PREFIX) &&
      profpipe_registry_find_kind (self->registry, stage, NULL) != NULL)
    entry = profpipe_pipeline_find (self, stage + strlen (JOB_HOOK_PREFIX));
  if (entry == NULL)
    return refuse_stage (self, stage, error);
  return profpipe_entry_set (entry, key, value, NULL, error);
}

gboolean
profpipe_pipeline_check (ProfpipePipeline *self, GError **error)
{
  g_autoptr (GPtrArray) plan = NULL;

  g_return_val_if_fail (PROFPIPE_IS_PIPELINE (self), FALSE);

  plan = profpipe_plan_new (self);
  return profpipe_plan_link (plan, self, error);
}

const char *const *
profpipe_pipeline_get_inputs (ProfpipePipeline *self)
{
  g_return_val_if_fail (PROFPIPE_IS_PIPELINE (self), NULL);

  return (const char *const *) self->inputs;
}

const char *
profpipe_pipeline_get_output (ProfpipePipeline *self)
{
  g_return_val_if_fail (PROFPIPE_IS_PIPELINE (self), NULL);

  return self->output;
}

GStrv
profpipe_pipeline_list_option_paths (ProfpipePipeline *self)
{
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();

  for (guint i = 0; i < self->entries->len; i++) {
    const ProfpipeEntry *entry = self->entries->pdata[i];
    g_autoptr (GTypeClass) klass = g_type_class_ref (entry->kind->type);

    for (GTreeNode *node = g_tree_node_first (entry->options); node != NULL;
         node = g_tree_node_next (node)) {
      GParamSpec *spec =
          g_object_class_find_property (G_OBJECT_CLASS (klass), g_tree_node_key (node));
      const char *value = g_tree_node_value (node);

      if ((spec->flags & PROFPIPE_OPTION_PATH) != 0 && *value != '\0')
        g_strv_builder_add (paths, value);
    }
  }
  return g_strv_builder_end (paths);
}
