/* SPDX-License-Identifier: Apache-2.0 */
#include "pipeline/plan-private.h"

#include <string.h>

#include "pipeline/ini-private.h"
#include "pipeline/manifest-private.h"
#include "pipeline/stage-private.h"
#include "pipeline/values-private.h"

static void
node_free (gpointer data)
{
  ProfpipeNode *node = data;

  g_object_unref (node->stage);
  g_object_unref (node->description);
  g_ptr_array_unref (node->feeders);
  g_ptr_array_unref (node->awaited);
  g_free (node);
}

static void
add_node (GPtrArray *plan, const ProfpipeEntry *entry)
{
  ProfpipeNode *node = g_new0 (ProfpipeNode, 1);

  node->entry = entry;
  node->stage = profpipe_options_instantiate (entry->options, entry->kind->type);
  node->description = profpipe_stage_describe (node->stage);
  node->position = plan->len;
  node->feeders = g_ptr_array_new ();
  node->awaited = g_ptr_array_new ();
  g_ptr_array_add (plan, node);
}

/* Returns a product for which `reader` waits for `giver`, or NULL. */
static const char *
find_feed (const ProfpipeNode *giver, const ProfpipeNode *reader)
{
  if (giver == reader || giver->entry->is_hook)
    return NULL;
  return profpipe_description_find_feed (giver->description, reader->description,
                                         giver->position > reader->position);
}

static gboolean
is_given (GPtrArray *plan, const ProfpipeNode *reader, const char *product)
{
  gboolean gives_too =
      profpipe_description_has (reader->description, PROFPIPE_TRAIT_GIVES, product);

  for (guint i = 0; i < plan->len; i++) {
    const ProfpipeNode *giver = plan->pdata[i];

    if (!giver->entry->is_hook &&
        profpipe_description_has (giver->description, PROFPIPE_TRAIT_GIVES, product) &&
        (giver->position < reader->position || !gives_too ||
         !profpipe_description_reads (giver->description, product)))
      return TRUE;
  }
  return FALSE;
}

static const char *
find_unmet_need (GPtrArray *plan, const ProfpipeNode *node)
{
  const char *const *need = profpipe_description_list (node->description, PROFPIPE_TRAIT_NEEDS);

  while (*need != NULL && is_given (plan, node, *need))
    need++;
  return *need;
}

static void
drop_unfed (GPtrArray *plan)
{
  for (guint i = 0; i < plan->len;) {
    const ProfpipeNode *node = plan->pdata[i];

    if (node->entry->optional && find_unmet_need (plan, node) != NULL) {
      g_ptr_array_remove_index (plan, i);
      i = 0;
    } else {
      i++;
    }
  }
}

static void
drop_unselected (GPtrArray *plan)
{
  g_autoptr (GPtrArray) kept = g_ptr_array_new ();

  for (guint i = 0; i < plan->len; i++)
    if (((ProfpipeNode *) plan->pdata[i])->entry->selected)
      g_ptr_array_add (kept, plan->pdata[i]);
  for (guint i = 0; i < kept->len; i++)
    for (guint j = 0; j < plan->len; j++)
      if (find_feed (plan->pdata[j], kept->pdata[i]) &&
          !g_ptr_array_find (kept, plan->pdata[j], NULL))
        g_ptr_array_add (kept, plan->pdata[j]);
  for (guint i = plan->len; i-- > 0;)
    if (!g_ptr_array_find (kept, plan->pdata[i], NULL))
      g_ptr_array_remove_index (plan, i);
}

static int
compare_nodes (gconstpointer a, gconstpointer b)
{
  const ProfpipeNode *left = *(ProfpipeNode *const *) a, *right = *(ProfpipeNode *const *) b;
  int order = (left->entry->is_hook && left->carrier == NULL) -
              (right->entry->is_hook && right->carrier == NULL);

  return order != 0 ? order : (int) left->position - (int) right->position;
}

GPtrArray *
profpipe_plan_new (ProfpipePipeline *pipeline)
{
  GPtrArray *plan = g_ptr_array_new_with_free_func (node_free);

  for (gboolean hooks = FALSE; hooks <= TRUE; hooks++)
    for (guint i = 0; i < pipeline->entries->len; i++)
      if (((ProfpipeEntry *) pipeline->entries->pdata[i])->is_hook == hooks)
        add_node (plan, pipeline->entries->pdata[i]);
  drop_unfed (plan);
  if (pipeline->has_selection)
    drop_unselected (plan);

  for (guint i = 0; i < plan->len; i++) {
    ProfpipeNode *node = plan->pdata[i];

    for (guint j = 0; j < i; j++)
      if (((ProfpipeNode *) plan->pdata[j])->entry == node->entry->carrier)
        node->carrier = plan->pdata[j];
  }
  g_ptr_array_sort (plan, compare_nodes);
  for (guint i = 0; i < plan->len; i++)
    ((ProfpipeNode *) plan->pdata[i])->position = i;
  return plan;
}

static gboolean
check_needs (GPtrArray *plan, const ProfpipeNode *node, ProfpipeRegistry *registry, GError **error)
{
  const char *need = find_unmet_need (plan, node);
  GPtrArray *kinds = profpipe_registry_get_kinds (registry);
  g_autoptr (GString) givers = NULL;

  if (need == NULL)
    return TRUE;
  givers = g_string_new (NULL);
  for (guint i = 0; i < kinds->len; i++) {
    ProfpipeDescription *description = profpipe_stage_kind_describe (kinds->pdata[i]);

    if (profpipe_description_has (description, PROFPIPE_TRAIT_GIVES, need) &&
        !profpipe_description_has (description, PROFPIPE_TRAIT_NEEDS, need))
      g_string_append_printf (givers, "%s%s", givers->len > 0 ? ", " : "; it comes from: ",
                              ((ProfpipeStageKind *) kinds->pdata[i])->name);
  }
  return profpipe_refuse (error, "'%s' needs '%s', which no parser of this pipeline gives it%s",
                          node->entry->name, need, givers->str);
}

/* Returns a file that both lists of patterns hold, or NULL. */
static const char *
find_shared_file (const char *const *patterns, const char *const *others)
{
  for (; *patterns != NULL; patterns++) {
    for (const char *const *other = others; *other != NULL; other++) {
      if (g_pattern_match_simple (*patterns, *other))
        return *other;
      if (g_pattern_match_simple (*other, *patterns))
        return *patterns;
    }
  }
  return NULL;
}

static gboolean
check_files (GPtrArray *plan, const ProfpipeNode *node, GError **error)
{
  const char *const *files = profpipe_description_list (node->description, PROFPIPE_TRAIT_WRITES);

  if (g_strv_contains (files, PROFPIPE_SUMMARY_NAME) || g_strv_contains (files, PROFPIPE_LOG_NAME))
    return profpipe_refuse (error, "'%s' would write %s or %s, which are profpipe's own",
                            node->entry->name, PROFPIPE_SUMMARY_NAME, PROFPIPE_LOG_NAME);
  for (guint i = 0; i < node->position; i++) {
    const ProfpipeNode *other = plan->pdata[i];
    const char *shared = find_shared_file (
        files, profpipe_description_list (other->description, PROFPIPE_TRAIT_WRITES));

    if (shared != NULL)
      return profpipe_refuse (error, "'%s' and '%s' both write %s", other->entry->name,
                              node->entry->name, shared);
  }
  return TRUE;
}

static void
await (ProfpipeNode *node, ProfpipeNode *earlier)
{
  if (!g_ptr_array_find (node->awaited, earlier, NULL))
    g_ptr_array_add (node->awaited, earlier);
}

static gboolean
is_ignored (const ProfpipeNode *giver, const ProfpipeNode *reader)
{
  for (const char *const *product =
           profpipe_description_list (reader->description, PROFPIPE_TRAIT_IGNORES);
       *product != NULL; product++)
    if (profpipe_description_has (giver->description, PROFPIPE_TRAIT_GIVES, *product))
      return TRUE;
  return FALSE;
}

static void
link_directly (GPtrArray *plan, ProfpipeNode *node)
{
  for (guint i = 0; i < plan->len; i++) {
    ProfpipeNode *other = plan->pdata[i];
    gboolean feeds = find_feed (other, node) != NULL && !is_ignored (other, node);
    gboolean chained = i < node->position && node->entry->flow != NULL &&
                       g_strcmp0 (other->entry->flow, node->entry->flow) == 0;

    if (feeds)
      g_ptr_array_add (node->feeders, other);
    if (feeds || chained || other == node->carrier)
      await (node, other);
  }
}

static void
link_indirectly (ProfpipeNode *node)
{
  for (guint i = 0; i < node->awaited->len; i++) {
    const ProfpipeNode *earlier = node->awaited->pdata[i];

    for (guint j = 0; j < earlier->awaited->len; j++)
      await (node, earlier->awaited->pdata[j]);
  }
}

/* Chains and carriers point backwards, so every circle holds a stage fed by a later one. */
static gboolean
check_circle (const ProfpipeNode *node, GError **error)
{
  for (guint i = 0; i < node->feeders->len; i++) {
    const ProfpipeNode *feeder = node->feeders->pdata[i];

    if (feeder->position < node->position || !g_ptr_array_find (feeder->awaited, node, NULL))
      continue;
    if (g_strcmp0 (feeder->entry->flow, node->entry->flow) == 0)
      return profpipe_refuse (
          error, "'%s' reads '%s' from '%s', so it must come after it in flow '%s'",
          node->entry->name, find_feed (feeder, node), feeder->entry->name, node->entry->flow);
    return profpipe_refuse (error, "'%s' reads '%s' from '%s', which in turn waits for it",
                            node->entry->name, find_feed (feeder, node), feeder->entry->name);
  }
  return TRUE;
}

static gboolean
holds_all (GPtrArray *whole, GPtrArray *part)
{
  for (guint i = 0; i < part->len; i++)
    if (!g_ptr_array_find (whole, part->pdata[i], NULL))
      return FALSE;
  return TRUE;
}

/* The rank is the order of a run with one job: always the first stage that is ready. */
static void
assign_ranks (GPtrArray *plan)
{
  g_autoptr (GPtrArray) ranked = g_ptr_array_new ();

  for (guint i = 0; i < plan->len;) {
    ProfpipeNode *node = plan->pdata[i++];

    if (!g_ptr_array_find (ranked, node, NULL) && holds_all (ranked, node->awaited)) {
      node->rank = ranked->len;
      g_ptr_array_add (ranked, node);
      i = 0;
    }
  }
}

gboolean
profpipe_plan_link (GPtrArray *plan, ProfpipePipeline *pipeline, GError **error)
{
  if (plan->len == 0)
    return profpipe_refuse (error, "%s: nothing would run, as no parser feeds the %s",
                            pipeline->origin, pipeline->has_selection ? "chosen hooks" : "stages");

  for (guint i = 0; i < plan->len; i++)
    link_directly (plan, plan->pdata[i]);
  for (guint i = 0; i < plan->len; i++)
    link_indirectly (plan->pdata[i]);
  for (guint i = 0; i < plan->len; i++) {
    const ProfpipeNode *node = plan->pdata[i];

    if (!check_needs (plan, node, pipeline->registry, error) || !check_files (plan, node, error) ||
        !check_circle (node, error))
      return profpipe_ini_locate (error, pipeline->origin, node->entry->line);
  }
  assign_ranks (plan);
  return TRUE;
}
