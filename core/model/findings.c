/* SPDX-License-Identifier: Apache-2.0 */
/* Checks, merges and ranks findings. */
#include "model/findings-private.h"

#include <math.h>
#include <string.h>

#include "model/claims-private.h"
#include "model/timeline-private.h"

G_DEFINE_FINAL_TYPE (ProfpipeFindings, profpipe_findings, G_TYPE_OBJECT)

static void
profpipe_findings_finalize (GObject *object)
{
  ProfpipeFindings *self = PROFPIPE_FINDINGS (object);

  g_ptr_array_unref (self->list);
  g_ptr_array_unref (self->skipped);
  G_OBJECT_CLASS (profpipe_findings_parent_class)->finalize (object);
}

static void
profpipe_findings_class_init (ProfpipeFindingsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_findings_finalize;
}

static void
profpipe_findings_init (ProfpipeFindings *self)
{
  self->list = g_ptr_array_new_with_free_func (g_object_unref);
  self->skipped = g_ptr_array_new_with_free_func (g_free);
}

ProfpipeFindings *
profpipe_findings_new (void)
{
  return g_object_new (PROFPIPE_TYPE_FINDINGS, NULL);
}

void
profpipe_findings_add (ProfpipeFindings *self, ProfpipeFinding *finding)
{
  g_return_if_fail (PROFPIPE_IS_FINDINGS (self) && !self->frozen);
  g_return_if_fail (PROFPIPE_IS_FINDING (finding));

  g_ptr_array_add (self->list, g_object_ref (finding));
}

void
profpipe_findings_skip (ProfpipeFindings *self, const char *analysis, const char *reason)
{
  g_return_if_fail (PROFPIPE_IS_FINDINGS (self) && !self->frozen);
  g_return_if_fail (analysis != NULL && reason != NULL);

  g_ptr_array_add (self->skipped, g_strdup (analysis));
  g_ptr_array_add (self->skipped, g_strdup (reason));
}

GPtrArray *
profpipe_findings_list (ProfpipeFindings *self)
{
  g_return_val_if_fail (PROFPIPE_IS_FINDINGS (self), NULL);

  return self->list;
}

static gint64
measure (ProfpipeIntervals *times)
{
  return profpipe_intervals_measure (times, G_MININT64, G_MAXINT64);
}

static gboolean
is_own_key (const ProfpipeFinding *finding, const char *key)
{
  if (g_strv_contains ((const char *const[]){ "device", "device_rank", "node", NULL }, key))
    return finding->device != NULL;
  return (finding->has_place || finding->claim != NULL) &&
         (g_str_equal (key, "start_ns") || g_str_equal (key, "end_ns"));
}

static char *
find_fault (const ProfpipeFinding *self)
{
  if (*self->id == '\0' || strpbrk (self->id, " \t\r\n") != NULL)
    return g_strdup ("its id is empty or holds a blank");
  if (*self->title == '\0')
    return g_strdup ("its title is empty");
  if (self->recoverable < 0 || self->whole < 0)
    return g_strdup_printf ("its %s time is negative", self->whole < 0 ? "whole" : "recoverable");
  if (self->start > self->end)
    return g_strdup ("its place ends before it starts");
  if (self->start < -PROFPIPE_TIME_LIMIT || self->end > PROFPIPE_TIME_LIMIT)
    return g_strdup ("its place lies past the limits of time");
  if (self->claim != NULL && self->recoverable > measure (self->claim))
    return g_strdup_printf ("its recoverable time, %" G_GINT64_FORMAT
                            " ns, is more than the %" G_GINT64_FORMAT " ns that it claims",
                            self->recoverable, measure (self->claim));
  for (guint i = 0; i < self->evidence->len; i++) {
    const ProfpipeEvidence *evidence = &g_array_index (self->evidence, ProfpipeEvidence, i);

    if (*evidence->key == '\0')
      return g_strdup ("it has evidence without a name");
    if (is_own_key (self, evidence->key))
      return g_strdup_printf ("its evidence '%s' is already given by its device or place",
                              evidence->key);
    if (g_variant_is_of_type (evidence->value, G_VARIANT_TYPE_DOUBLE) &&
        !isfinite (g_variant_get_double (evidence->value)))
      return g_strdup_printf ("its evidence '%s' is not a finite number", evidence->key);
  }
  return NULL;
}

gboolean
profpipe_finding_seal (ProfpipeFinding *self, GError **error)
{
  g_autofree char *fault = find_fault (self);

  if (fault != NULL) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FAILED, "the finding '%s' is refused: %s",
                 *self->id != '\0' ? self->id : self->title, fault);
    return FALSE;
  }
  /* Other threads may be reading one that an earlier stage added. */
  if (!self->frozen)
    self->frozen = TRUE;
  return TRUE;
}

gboolean
profpipe_findings_seal (ProfpipeFindings *self, GError **error)
{
  for (guint i = 0; i < self->list->len; i++)
    if (!profpipe_finding_seal (self->list->pdata[i], error))
      return FALSE;
  self->frozen = TRUE;
  return TRUE;
}

/* Devices are told apart by what they are, as a parser may have made its own list of them. */
static int
compare_devices (ProfpipeDevice *first, ProfpipeDevice *second)
{
  if (first == NULL || second == NULL)
    return (first != NULL) - (second != NULL);

  int order =
      PROFPIPE_COMPARE (profpipe_device_get_rank (first), profpipe_device_get_rank (second));
  if (order == 0)
    order = strcmp (profpipe_device_get_node (first), profpipe_device_get_node (second));
  return order != 0 ? order
                    : PROFPIPE_COMPARE (profpipe_device_get_number (first),
                                        profpipe_device_get_number (second));
}

static int
compare_claims (gconstpointer a, gconstpointer b)
{
  const ProfpipeClaim *first = a, *second = b;
  int order = compare_devices (first->finding->device, second->finding->device);

  return order != 0 ? order : PROFPIPE_COMPARE (first->length, second->length);
}

/* A finding that cedes time is replaced by a copy; its part keeps the original alive. */
static void
settle_claims (GPtrArray *list)
{
  g_autoptr (GArray) claims = g_array_new (FALSE, FALSE, sizeof (ProfpipeClaim));

  for (guint i = 0; i < list->len; i++) {
    ProfpipeClaim claim = { .slot = &list->pdata[i], .finding = list->pdata[i] };

    if (claim.finding->claim == NULL || claim.finding->recoverable == 0)
      continue;
    claim.length = measure (claim.finding->claim);
    g_array_append_val (claims, claim);
  }
  g_array_sort (claims, compare_claims);

  ProfpipeClaim *all = (ProfpipeClaim *) claims->data;
  for (guint first = 0, end = 0; first < claims->len; first = end) {
    while (end < claims->len &&
           compare_devices (all[first].finding->device, all[end].finding->device) == 0)
      end++;
    if (end - first > 1)
      profpipe_claims_divide (all + first, end - first);
  }
  for (guint i = 0; i < claims->len; i++) {
    const ProfpipeClaim *claim = &all[i];

    if (claim->winner != NULL) {
      *claim->slot =
          profpipe_finding_cede (claim->finding, claim->length - claim->kept, claim->winner);
      g_object_unref (claim->finding);
    }
  }
}

static int
compare_by_device (gconstpointer a, gconstpointer b)
{
  return compare_devices ((ProfpipeDevice *) a, (ProfpipeDevice *) b);
}

/* The findings on one device share one base, whichever parser knows it. */
static void
share_wholes (GPtrArray *list)
{
  g_autoptr (GTree) knowing = g_tree_new (compare_by_device);

  for (guint i = 0; i < list->len; i++) {
    ProfpipeFinding *finding = list->pdata[i];

    if (finding->device != NULL && finding->whole > 0 &&
        g_tree_lookup (knowing, finding->device) == NULL)
      g_tree_insert (knowing, finding->device, finding);
  }
  for (guint i = 0; i < list->len; i++) {
    ProfpipeFinding *finding = list->pdata[i];
    const ProfpipeFinding *known = g_tree_lookup (knowing, finding->device);

    if (known != NULL && finding->whole == 0) {
      list->pdata[i] = profpipe_finding_rebase (finding, known->whole);
      g_object_unref (finding);
    }
  }
}

static int
compare_findings (gconstpointer a, gconstpointer b)
{
  return PROFPIPE_COMPARE ((*(ProfpipeFinding *const *) b)->recoverable,
                           (*(ProfpipeFinding *const *) a)->recoverable);
}

ProfpipeFindings *
profpipe_findings_merge (GPtrArray *parts)
{
  ProfpipeFindings *self = profpipe_findings_new ();

  for (guint i = 0; i < parts->len; i++) {
    if (PROFPIPE_IS_FINDING (parts->pdata[i])) {
      profpipe_findings_add (self, parts->pdata[i]);
      continue;
    }

    const ProfpipeFindings *part = parts->pdata[i];
    for (guint j = 0; j < part->list->len; j++)
      profpipe_findings_add (self, part->list->pdata[j]);
    for (guint j = 0; j < part->skipped->len; j += 2)
      profpipe_findings_skip (self, part->skipped->pdata[j], part->skipped->pdata[j + 1]);
  }
  settle_claims (self->list);
  share_wholes (self->list);
  g_ptr_array_sort (self->list, compare_findings);
  self->frozen = TRUE;
  return self;
}

ProfpipeFindings *
profpipe_context_get_findings (ProfpipeContext *self)
{
  g_autoptr (GPtrArray) parts = profpipe_context_list (self, PROFPIPE_PRODUCT_FINDINGS);

  return parts != NULL ? profpipe_findings_merge (parts) : NULL;
}
