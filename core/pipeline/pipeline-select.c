/* SPDX-License-Identifier: Apache-2.0 */
#include "pipeline/pipeline-private.h"

#include <string.h>

#include "pipeline/stage-private.h"
#include "pipeline/values-private.h"

static gboolean
stands_for (gconstpointer data, gconstpointer kind)
{
  const ProfpipeEntry *entry = data;

  return entry->kind == kind || strcmp (entry->name, ((const ProfpipeStageKind *) kind)->name) == 0;
}

static gboolean
is_fed_by_any (ProfpipeStageKind *kind, GPtrArray *kinds)
{
  for (guint i = 0; i < kinds->len; i++)
    if (kinds->pdata[i] != kind &&
        profpipe_description_find_feed (profpipe_stage_kind_describe (kinds->pdata[i]),
                                        profpipe_stage_kind_describe (kind), TRUE) != NULL)
      return TRUE;
  return FALSE;
}

/* The order is by name, except that a parser follows those that it must wait for in any order. */
GPtrArray *
profpipe_pipeline_list_missing (ProfpipePipeline *self, const char *group, gboolean hooks)
{
  g_auto (GStrv) names = profpipe_registry_list_stages (self->registry);
  g_autoptr (GPtrArray) left = g_ptr_array_new ();
  GPtrArray *ordered = g_ptr_array_new ();

  for (gsize i = 0; names[i] != NULL; i++) {
    ProfpipeStageKind *kind = profpipe_registry_find_kind (self->registry, names[i], NULL);

    if (profpipe_stage_type_is_hook (kind->type) == hooks &&
        profpipe_description_has (profpipe_stage_kind_describe (kind), PROFPIPE_TRAIT_GROUP,
                                  group) &&
        !g_ptr_array_find_with_equal_func (self->entries, kind, stands_for, NULL))
      g_ptr_array_add (left, kind);
  }
  while (left->len > 0) {
    guint next = 0;

    while (next < left->len && is_fed_by_any (left->pdata[next], left))
      next++;
    g_ptr_array_add (ordered, g_ptr_array_remove_index (left, next < left->len ? next : 0));
  }
  return ordered;
}

/* `readers` holds the hooks that were added. It gains the standard parsers that they draw on. */
static void
add_parsers_for (ProfpipePipeline *self, GPtrArray *readers)
{
  g_autoptr (GPtrArray) standard =
      profpipe_pipeline_list_missing (self, PROFPIPE_GROUP_STANDARD, FALSE);

  for (guint i = 0; i < readers->len; i++)
    for (guint j = 0; j < standard->len; j++)
      if (!g_ptr_array_find (readers, standard->pdata[j], NULL) &&
          profpipe_description_find_feed (profpipe_stage_kind_describe (standard->pdata[j]),
                                          profpipe_stage_kind_describe (readers->pdata[i]), FALSE))
        g_ptr_array_add (readers, standard->pdata[j]);

  for (guint i = 0; i < standard->len; i++) {
    ProfpipeStageKind *kind = standard->pdata[i];

    if (g_ptr_array_find (readers, kind, NULL))
      profpipe_pipeline_add (self, kind->name, kind, NULL)->optional = TRUE;
  }
}

/* Lists the names of all installed hooks and of their groups. */
static void
list_selectable (ProfpipePipeline *self, GPtrArray *names)
{
  GPtrArray *kinds = profpipe_registry_get_kinds (self->registry);

  for (guint i = 0; i < kinds->len; i++) {
    ProfpipeStageKind *kind = kinds->pdata[i];

    if (!profpipe_stage_type_is_hook (kind->type))
      continue;
    g_ptr_array_add (names, kind->name);
    for (const char *const *group =
             profpipe_description_list (profpipe_stage_kind_describe (kind), PROFPIPE_TRAIT_GROUP);
         *group != NULL; group++)
      g_ptr_array_add (names, (gpointer) *group);
  }
}

static gboolean
check_name (ProfpipePipeline *self, const char *name, GError **error)
{
  const ProfpipeEntry *entry = profpipe_pipeline_find (self, name);
  g_autoptr (GPtrArray) known = g_ptr_array_new ();
  g_autofree char *hint = NULL;

  list_selectable (self, known);
  if ((entry != NULL && entry->is_hook) ||
      g_ptr_array_find_with_equal_func (known, name, g_str_equal, NULL))
    return TRUE;
  if (entry != NULL || profpipe_registry_find_kind (self->registry, name, NULL) != NULL)
    return profpipe_refuse (error, "'%s' is a parser, not a hook", name);
  g_ptr_array_add (known, NULL);
  hint = profpipe_hint (name, (const char *const *) known->pdata, FALSE);
  return profpipe_refuse (error, "unknown hook '%s'%s", name,
                          hint[0] != '\0' ? hint : "; --list-plugins shows those installed");
}

/* Returns FALSE if `name` is no hook, and so a group. */
static gboolean
select_hook (ProfpipePipeline *self, const char *name, GPtrArray *added)
{
  ProfpipeStageKind *kind = profpipe_registry_find_kind (self->registry, name, NULL);
  ProfpipeEntry *named = profpipe_pipeline_find (self, name);
  gboolean found = FALSE;

  if (named == NULL && kind != NULL && profpipe_stage_type_is_hook (kind->type) &&
      !g_ptr_array_find_with_equal_func (self->entries, kind, stands_for, NULL)) {
    profpipe_pipeline_add (self, name, kind, NULL);
    g_ptr_array_add (added, kind);
  }
  for (guint i = 0; i < self->entries->len; i++) {
    ProfpipeEntry *entry = self->entries->pdata[i];

    if (entry->is_hook && (named != NULL ? entry == named : entry->kind == kind)) {
      entry->optional = FALSE;
      entry->selected = found = TRUE;
    }
  }
  return found;
}

static void
select_group (ProfpipePipeline *self, const char *group, GPtrArray *added)
{
  g_autoptr (GPtrArray) missing = profpipe_pipeline_list_missing (self, group, TRUE);

  for (guint i = 0; i < missing->len; i++) {
    ProfpipeStageKind *kind = missing->pdata[i];

    profpipe_pipeline_add (self, kind->name, kind, NULL)->optional = TRUE;
    g_ptr_array_add (added, kind);
  }
  for (guint i = 0; i < self->entries->len; i++) {
    ProfpipeEntry *entry = self->entries->pdata[i];

    if (entry->is_hook && profpipe_description_has (profpipe_stage_kind_describe (entry->kind),
                                                    PROFPIPE_TRAIT_GROUP, group))
      entry->selected = TRUE;
  }
}

gboolean
profpipe_pipeline_select_hooks (ProfpipePipeline *self, const char *const *names, GError **error)
{
  g_autoptr (GPtrArray) added = g_ptr_array_new ();

  g_return_val_if_fail (PROFPIPE_IS_PIPELINE (self), FALSE);
  g_return_val_if_fail (names != NULL, FALSE);

  if (names[0] == NULL)
    return profpipe_refuse (error, "no hook is named");

  gboolean adding = names[0][0] == '+';
  for (gsize i = 0; names[i] != NULL; i++)
    if (!check_name (self, names[i] + (adding && names[i][0] == '+'), error))
      return FALSE;

  self->has_selection |= !adding;
  for (guint i = 0; i < self->entries->len && !adding; i++)
    ((ProfpipeEntry *) self->entries->pdata[i])->selected = FALSE;
  for (gsize i = 0; names[i] != NULL; i++) {
    const char *name = names[i] + (names[i][0] == '+');

    if (!select_hook (self, name, added))
      select_group (self, name, added);
  }
  add_parsers_for (self, added);
  return TRUE;
}

gboolean
profpipe_pipeline_add_hook (ProfpipePipeline *self, const char *name, GError **error)
{
  g_autoptr (GPtrArray) added = g_ptr_array_new ();
  ProfpipeEntry *entry;
  gboolean optional;

  g_return_val_if_fail (PROFPIPE_IS_PIPELINE (self), FALSE);
  g_return_val_if_fail (name != NULL, FALSE);

  if (!check_name (self, name, error))
    return FALSE;
  entry = profpipe_pipeline_find (self, name);
  optional = entry == NULL || entry->optional;
  if (!select_hook (self, name, added))
    return profpipe_refuse (error, "'%s' is a group, not a hook", name);
  if ((entry = profpipe_pipeline_find (self, name)) != NULL)
    entry->optional = optional;
  add_parsers_for (self, added);
  return TRUE;
}
