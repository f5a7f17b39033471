/* SPDX-License-Identifier: Apache-2.0 */
/* The products that a stage sees and adds. */
#include "pipeline/context-private.h"

#include <string.h>

#include "model/findings-private.h"
#include "model/timeline-private.h"
#include "pipeline/stage-private.h"

static gboolean
gives (ProfpipeContext *self, const char *product)
{
  return self->description == NULL ||
         profpipe_description_has (self->description, PROFPIPE_TRAIT_GIVES, product);
}

static gboolean
reads (ProfpipeContext *self, const char *product)
{
  return self->description == NULL || profpipe_description_reads (self->description, product);
}

/* Names what one of the library's products holds, unless `object` is such. */
static const char *
find_wanted_type (const char *product, gpointer object)
{
  const struct {
    const char *product, *types;
    gboolean fits;
  } bindings[] = {
    { PROFPIPE_PRODUCT_TIMELINE,
      "ProfpipeSegment, ProfpipeLinks, ProfpipeOverlay, ProfpipeSteps and ProfpipeStepMarks",
      PROFPIPE_IS_SEGMENT (object) || PROFPIPE_IS_LINKS (object) || PROFPIPE_IS_OVERLAY (object) ||
          PROFPIPE_IS_STEPS (object) || PROFPIPE_IS_STEP_MARKS (object) },
    { PROFPIPE_PRODUCT_TABLES, "ProfpipeTable", PROFPIPE_IS_TABLE (object) },
    { PROFPIPE_PRODUCT_BREAKDOWN, "ProfpipeDevices", PROFPIPE_IS_DEVICES (object) },
    { PROFPIPE_PRODUCT_FINDINGS, "ProfpipeFinding and ProfpipeFindings",
      PROFPIPE_IS_FINDING (object) || PROFPIPE_IS_FINDINGS (object) },
    { PROFPIPE_PRODUCT_FORMULAS, "ProfpipeFormula", PROFPIPE_IS_FORMULA (object) },
    { PROFPIPE_PRODUCT_GRADIENT_LINKS, "ProfpipeLinks", PROFPIPE_IS_LINKS (object) },
    { PROFPIPE_PRODUCT_STACKS, "ProfpipeStacks", PROFPIPE_IS_STACKS (object) },
    { PROFPIPE_PRODUCT_IDLE_STACKS, "ProfpipeStacks", PROFPIPE_IS_STACKS (object) },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (bindings); i++)
    if (!bindings[i].fits && strcmp (product, bindings[i].product) == 0)
      return bindings[i].types;
  return NULL;
}

void
profpipe_context_add (ProfpipeContext *self, const char *product, gpointer object)
{
  g_return_if_fail (PROFPIPE_IS_CONTEXT (self));
  g_return_if_fail (product != NULL);
  g_return_if_fail (G_IS_OBJECT (object));

  if (self->is_hook && strcmp (product, PROFPIPE_PRODUCT_FINDINGS) == 0) {
    profpipe_context_note_misuse (
        self,
        "it adds findings, but no stage waits for a hook's; make it a parser that gives them");
    return;
  }
  if (!gives (self, product)) {
    profpipe_context_note_misuse (
        self, "it adds the product '%s', which its description does not give", product);
    return;
  }

  const char *wanted = find_wanted_type (product, object);
  if (wanted != NULL) {
    profpipe_context_note_misuse (self, "it adds a %s to the product '%s', which holds only %s",
                                  G_OBJECT_TYPE_NAME (object), product, wanted);
    return;
  }

  g_autoptr (GError) error = NULL;
  if ((PROFPIPE_IS_TABLE (object) && !profpipe_table_check (object, &error)) ||
      (PROFPIPE_IS_FINDING (object) && !profpipe_finding_seal (object, &error)) ||
      (PROFPIPE_IS_FINDINGS (object) && !profpipe_findings_seal (object, &error))) {
    profpipe_context_note_misuse (self, "%s", error->message);
    return;
  }
  profpipe_product_freeze (object);
  profpipe_record_add_product (self->record, product, object);
}

/* Adds what the context sees of `record` under the name `product`, or under any name. */
static void
gather (ProfpipeContext *self, ProfpipeRecord *record, const char *product, GPtrArray *objects)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&record->lock);

  for (guint i = 0; i < record->products->len; i++) {
    const ProfpipeProduct *filed = &g_array_index (record->products, ProfpipeProduct, i);

    if ((product == NULL || strcmp (filed->name, product) == 0) &&
        (record == self->record || reads (self, filed->name)))
      g_ptr_array_add (objects, filed->object);
  }
}

GPtrArray *
profpipe_context_list (ProfpipeContext *self, const char *product)
{
  GPtrArray *objects;

  g_return_val_if_fail (PROFPIPE_IS_CONTEXT (self), NULL);
  g_return_val_if_fail (product != NULL, NULL);

  if (!reads (self, product) && !gives (self, product))
    profpipe_context_note_misuse (
        self, "it reads the product '%s', which its description neither needs nor wants", product);
  objects = g_ptr_array_new ();
  for (guint i = 0; i < self->feeding->len; i++)
    gather (self, self->feeding->pdata[i], product, objects);
  return objects;
}

/* A timeline keeps its steps, strays and operators once it has found them, and most stages ask the
 * same of the same products. */
static ProfpipeTimeline *
share_timeline (ProfpipeRecord *run, GPtrArray *products)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&run->lock);

  for (guint i = 0; i < run->views->len; i++) {
    const ProfpipeView *view = &g_array_index (run->views, ProfpipeView, i);

    if (view->products->len == products->len &&
        memcmp ((void *) view->products->pdata, (void *) products->pdata,
                products->len * sizeof (gpointer)) == 0)
      return g_object_ref (view->timeline);
  }

  ProfpipeView view = { g_ptr_array_new_with_free_func (g_object_unref),
                        profpipe_timeline_new (products) };
  for (guint i = 0; i < products->len; i++)
    g_ptr_array_add (view.products, g_object_ref (products->pdata[i]));
  g_array_append_val (run->views, view);
  return g_object_ref (view.timeline);
}

ProfpipeTimeline *
profpipe_context_get_timeline (ProfpipeContext *self)
{
  g_autoptr (GPtrArray) products = profpipe_context_list (self, PROFPIPE_PRODUCT_TIMELINE);

  if (products == NULL)
    return NULL;
  /* A stage may still add to its own links. */
  if (self->run_record == NULL || products->len == 0 ||
      profpipe_record_has_product (self->record, PROFPIPE_PRODUCT_TIMELINE))
    return profpipe_timeline_new (products);
  return share_timeline (self->run_record, products);
}

ProfpipeTable *
profpipe_context_find_table (ProfpipeContext *self, const char *name)
{
  g_autoptr (GPtrArray) records = NULL;
  g_autoptr (GPtrArray) objects = NULL;

  g_return_val_if_fail (PROFPIPE_IS_CONTEXT (self), NULL);
  g_return_val_if_fail (name != NULL, NULL);

  records = g_ptr_array_copy (self->feeding, NULL, NULL);
  objects = g_ptr_array_new ();
  g_ptr_array_sort (records, profpipe_record_compare_ranks);
  for (guint i = 0; i < records->len; i++)
    gather (self, records->pdata[i], NULL, objects);
  for (guint i = objects->len; i-- > 0;)
    if (PROFPIPE_IS_TABLE (objects->pdata[i]) &&
        strcmp (profpipe_table_get_name (objects->pdata[i]), name) == 0)
      return objects->pdata[i];
  return NULL;
}

gboolean
profpipe_context_get_step_range (ProfpipeContext *self, guint *first, guint *last)
{
  g_return_val_if_fail (PROFPIPE_IS_CONTEXT (self), FALSE);

  if (first != NULL)
    *first = self->first_step;
  if (last != NULL)
    *last = self->last_step;
  return self->first_step > 0;
}

const char *
profpipe_context_get_step_marker (ProfpipeContext *self)
{
  g_return_val_if_fail (PROFPIPE_IS_CONTEXT (self), NULL);

  return self->step_marker;
}

gboolean
profpipe_context_select_steps (ProfpipeContext *self, GError **error)
{
  g_autoptr (ProfpipeTimeline) timeline = NULL;
  g_autoptr (GPtrArray) products = NULL;

  g_return_val_if_fail (PROFPIPE_IS_CONTEXT (self), FALSE);

  if (self->first_step == 0)
    return TRUE;
  timeline = profpipe_context_get_timeline (self);
  products = profpipe_timeline_select_steps (timeline, self->first_step, self->last_step,
                                             self->failed_feeder == NULL ? error : NULL);
  /* That failure has been told, and what is left of the timeline would mislead about the steps. */
  if (products == NULL && self->failed_feeder != NULL)
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT,
                 "cannot select the steps after '%s' failed", self->failed_feeder->name);
  for (guint i = 0; products != NULL && i < products->len; i++)
    profpipe_context_add (self, PROFPIPE_PRODUCT_TIMELINE, products->pdata[i]);
  return products != NULL;
}

const char *
profpipe_context_find_lack (ProfpipeContext *self)
{
  const char *const *need = profpipe_description_list (self->description, PROFPIPE_TRAIT_NEEDS);

  for (; *need != NULL; need++) {
    g_autoptr (GPtrArray) objects = profpipe_context_list (self, *need);

    if (objects->len == 0)
      break;
  }
  return *need;
}
