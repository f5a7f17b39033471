/* SPDX-License-Identifier: Apache-2.0 */
#include "model/timeline-private.h"

#include "model/links-private.h"
#include "model/segment-private.h"
#include "model/storage-private.h"
#include "model/table-private.h"

G_DEFINE_FINAL_TYPE (ProfpipeTimeline, profpipe_timeline, G_TYPE_OBJECT)

static void
profpipe_timeline_finalize (GObject *object)
{
  ProfpipeTimeline *self = PROFPIPE_TIMELINE (object);

  for (guint i = 0; self->parts != NULL && i < self->segments->len; i++) {
    g_free (self->parts[i].places);
    profpipe_storage_free (self->parts[i].strays);
    g_clear_object (&self->parts[i].operators);
    profpipe_storage_free (self->parts[i].senders);
  }
  g_free (self->parts);
  g_clear_pointer (&self->own_steps, g_hash_table_unref);
  g_ptr_array_unref (self->segments);
  g_ptr_array_unref (self->links);
  g_ptr_array_unref (self->overlays);
  g_clear_object (&self->given_steps);
  g_clear_object (&self->step_marks);
  g_clear_object (&self->source_steps);
  g_clear_object (&self->steps);
  G_OBJECT_CLASS (profpipe_timeline_parent_class)->finalize (object);
}

static void
profpipe_timeline_class_init (ProfpipeTimelineClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_timeline_finalize;
}

static void
profpipe_timeline_init (ProfpipeTimeline *self)
{
  self->segments = g_ptr_array_new_with_free_func (g_object_unref);
  self->links = g_ptr_array_new_with_free_func (g_object_unref);
  self->overlays = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
}

void
profpipe_product_freeze (GObject *product)
{
  gsize n_bounds = 0;

  if (PROFPIPE_IS_SEGMENT (product))
    profpipe_segment_freeze (PROFPIPE_SEGMENT (product));
  else if (PROFPIPE_IS_LINKS (product))
    profpipe_storage_trim (PROFPIPE_LINKS (product)->items, PROFPIPE_LINKS (product)->length,
                           sizeof (ProfpipeLink));
  else if (PROFPIPE_IS_TABLE (product))
    profpipe_table_trim (PROFPIPE_TABLE (product));
  else if (PROFPIPE_IS_INTERVALS (product))
    profpipe_intervals_get_bounds (PROFPIPE_INTERVALS (product), &n_bounds);
}

ProfpipeSegment *
profpipe_timeline_find_current (ProfpipeTimeline *self, ProfpipeSegment *segment)
{
  for (guint i = 0; i < self->segments->len; i++) {
    ProfpipeSegment *current = self->segments->pdata[i];
    if (current == segment || current->parent == segment)
      return current;
  }
  return NULL;
}

static void
add_segments (ProfpipeTimeline *self, GPtrArray *products)
{
  guint place = 0;

  for (guint i = 0; i < products->len; i++) {
    ProfpipeSegment *segment = products->pdata[i];
    if (PROFPIPE_IS_SEGMENT (segment) && segment->parent == NULL) {
      g_ptr_array_add (self->segments, g_object_ref (segment));
      g_ptr_array_add (self->overlays, g_ptr_array_new_with_free_func (g_object_unref));
    }
  }
  for (guint i = 0; i < products->len; i++) {
    ProfpipeSegment *subset = products->pdata[i];
    if (PROFPIPE_IS_SEGMENT (subset) && g_ptr_array_find (self->segments, subset->parent, &place))
      g_set_object (&self->segments->pdata[place], subset);
  }
}

static void
add_relation (ProfpipeTimeline *self, gpointer product)
{
  if (PROFPIPE_IS_LINKS (product)) {
    ProfpipeLinks *links = product;
    ProfpipeSegment *from = profpipe_timeline_find_current (self, links->from);
    ProfpipeSegment *to = profpipe_timeline_find_current (self, links->to);
    self->link_kinds |= 1U << (guint) links->kind % 32;
    if (from != NULL && to != NULL)
      g_ptr_array_add (self->links, profpipe_links_narrow (links, from, to));
  } else if (PROFPIPE_IS_OVERLAY (product)) {
    ProfpipeSegment *segment =
        profpipe_timeline_find_current (self, profpipe_overlay_get_segment (product));
    if (segment != NULL)
      g_ptr_array_add (profpipe_timeline_get_overlays (self, segment),
                       profpipe_overlay_narrow (product, segment));
  } else if (PROFPIPE_IS_STEPS (product)) {
    g_set_object (&self->given_steps, product);
  } else if (PROFPIPE_IS_STEP_MARKS (product)) {
    g_set_object (&self->step_marks, product);
  }
}

ProfpipeTimeline *
profpipe_timeline_new (GPtrArray *products)
{
  ProfpipeTimeline *self = g_object_new (PROFPIPE_TYPE_TIMELINE, NULL);

  add_segments (self, products);
  self->parts = g_new0 (ProfpipePart, self->segments->len);
  for (guint i = 0; i < products->len; i++)
    add_relation (self, products->pdata[i]);
  return self;
}

GPtrArray *
profpipe_timeline_get_segments (ProfpipeTimeline *self)
{
  g_return_val_if_fail (PROFPIPE_IS_TIMELINE (self), NULL);

  return self->segments;
}

ProfpipeSegment *
profpipe_timeline_find_segment (ProfpipeTimeline *self, const char *name)
{
  g_return_val_if_fail (PROFPIPE_IS_TIMELINE (self) && name != NULL, NULL);

  for (guint i = 0; i < self->segments->len; i++) {
    ProfpipeSegment *segment = self->segments->pdata[i];
    if (g_str_equal (segment->name, name))
      return segment;
  }
  return NULL;
}

GPtrArray *
profpipe_timeline_get_links (ProfpipeTimeline *self)
{
  g_return_val_if_fail (PROFPIPE_IS_TIMELINE (self), NULL);

  return self->links;
}

GPtrArray *
profpipe_timeline_get_overlays (ProfpipeTimeline *self, ProfpipeSegment *segment)
{
  guint place = 0;
  gboolean is_member = self != NULL && g_ptr_array_find (self->segments, segment, &place);

  g_return_val_if_fail (is_member, NULL);

  return self->overlays->pdata[place];
}

guint32
profpipe_timeline_find_source (ProfpipeTimeline *self, ProfpipeLinkKind kind,
                               ProfpipeSegment *segment, guint32 row, ProfpipeSegment **from,
                               gint64 *time)
{
  g_return_val_if_fail (self != NULL && segment != NULL && row < segment->n_events, PROFPIPE_NONE);

  ProfpipeSegment *unwanted = NULL;
  const ProfpipeLink *link =
      profpipe_timeline_find_link (self, kind, segment, row, from != NULL ? from : &unwanted);
  if (link != NULL && time != NULL)
    *time = link->time;
  return link != NULL ? link->source : PROFPIPE_NONE;
}

const char *
profpipe_timeline_get_attribute (ProfpipeTimeline *self, const char *key)
{
  g_return_val_if_fail (PROFPIPE_IS_TIMELINE (self) && key != NULL, NULL);

  const char *value = NULL;
  for (guint i = 0; value == NULL && i < self->segments->len; i++)
    value = profpipe_segment_get_attribute (self->segments->pdata[i], key);
  return value;
}

/* The given steps may have been listed before the timeline was narrowed. */
static ProfpipeSteps *
narrow_given_steps (ProfpipeTimeline *self)
{
  ProfpipeSteps *steps = profpipe_steps_new ();
  gint64 first = G_MININT64;
  gint64 last = G_MAXINT64;

  for (guint i = 0; i < self->segments->len; i++)
    if (profpipe_segment_get_selection (self->segments->pdata[i], &first, &last))
      break;
  for (guint32 i = 0; i < profpipe_steps_get_length (self->given_steps); i++) {
    const ProfpipeStep *step = profpipe_steps_at (self->given_steps, i);
    if (step->host_start >= first && step->host_start <= last)
      profpipe_steps_append (steps, step, step->start, step->end);
  }
  return steps;
}

ProfpipeSteps *
profpipe_timeline_get_source_steps (ProfpipeTimeline *self)
{
  g_return_val_if_fail (PROFPIPE_IS_TIMELINE (self), NULL);

  if (g_once_init_enter (&self->source_steps))
    g_once_init_leave (&self->source_steps, self->given_steps != NULL
                                                ? narrow_given_steps (self)
                                                : profpipe_timeline_derive_source_steps (self));
  return self->source_steps;
}

ProfpipeSteps *
profpipe_timeline_get_steps (ProfpipeTimeline *self)
{
  g_return_val_if_fail (PROFPIPE_IS_TIMELINE (self), NULL);

  if (g_once_init_enter (&self->steps))
    g_once_init_leave (&self->steps, profpipe_timeline_derive_steps (self));
  return self->steps;
}

ProfpipeSteps *
profpipe_timeline_get_track_steps (ProfpipeTimeline *self, ProfpipeSegment *segment, guint32 track)
{
  g_return_val_if_fail (
      self != NULL && profpipe_timeline_find_part (self, segment) < self->segments->len, NULL);
  g_return_val_if_fail (track < segment->track_list->len, NULL);

  ProfpipeSteps *all = profpipe_timeline_get_steps (self);
  if (self->own_steps == NULL)
    return all;

  const ProfpipePlace *place = &profpipe_timeline_peek_places (self, segment)[track];
  ProfpipeSteps *own = g_hash_table_lookup (self->own_steps, GUINT_TO_POINTER (place->process));
  if (own == NULL)
    own = g_hash_table_lookup (self->own_steps, GUINT_TO_POINTER (place->origin));
  return own != NULL ? own : all;
}
