/* SPDX-License-Identifier: Apache-2.0 */
#include "model/links-private.h"

#include "model/segment-private.h"

G_DEFINE_FINAL_TYPE (ProfpipeLinks, profpipe_links, G_TYPE_OBJECT)

static void
profpipe_links_finalize (GObject *object)
{
  ProfpipeLinks *self = PROFPIPE_LINKS (object);

  g_clear_object (&self->from);
  g_clear_object (&self->to);
  g_free (self->flow_name);
  g_free (self->flow_category);
  profpipe_storage_free (self->items);
  profpipe_storage_free (self->by_target);
  profpipe_storage_free (self->first_links);
  G_OBJECT_CLASS (profpipe_links_parent_class)->finalize (object);
}

static void
profpipe_links_class_init (ProfpipeLinksClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_links_finalize;
}

static void
profpipe_links_init (ProfpipeLinks *self)
{
}

ProfpipeLinks *
profpipe_links_new (ProfpipeLinkKind kind, ProfpipeSegment *from, ProfpipeSegment *to)
{
  g_return_val_if_fail (PROFPIPE_IS_SEGMENT (from) && PROFPIPE_IS_SEGMENT (to), NULL);

  ProfpipeLinks *self = g_object_new (PROFPIPE_TYPE_LINKS, NULL);
  self->kind = kind;
  self->from = g_object_ref (from);
  self->to = g_object_ref (to);
  return self;
}

void
profpipe_links_add (ProfpipeLinks *self, guint32 source, guint32 target, gint64 time)
{
  g_return_if_fail (self != NULL && self->by_target == NULL);

  if (source == PROFPIPE_NONE || target == PROFPIPE_NONE)
    return;
  g_return_if_fail (source < self->from->n_events && target < self->to->n_events);

  time = CLAMP (time, -PROFPIPE_TIME_LIMIT, PROFPIPE_TIME_LIMIT);
  profpipe_storage_append (self->items, self->length, (ProfpipeLink){ source, target, time });
}

void
profpipe_links_set_flow (ProfpipeLinks *self, const char *name, const char *category)
{
  g_return_if_fail (PROFPIPE_IS_LINKS (self) && name != NULL && category != NULL);

  g_free (self->flow_name);
  g_free (self->flow_category);
  self->flow_name = g_strdup (name);
  self->flow_category = g_strdup (category);
}

const char *
profpipe_links_get_flow (ProfpipeLinks *self, const char **category)
{
  g_return_val_if_fail (PROFPIPE_IS_LINKS (self), NULL);

  if (category != NULL)
    *category = self->flow_category;
  return self->flow_name;
}

ProfpipeLinkKind
profpipe_links_get_kind (ProfpipeLinks *self, ProfpipeSegment **from, ProfpipeSegment **to)
{
  g_return_val_if_fail (PROFPIPE_IS_LINKS (self), PROFPIPE_LINK_OTHER);

  if (from != NULL)
    *from = self->from;
  if (to != NULL)
    *to = self->to;
  return self->kind;
}

guint32
profpipe_links_get_length (ProfpipeLinks *self)
{
  g_return_val_if_fail (self != NULL, 0);

  return self->length;
}

gint64
profpipe_links_get (ProfpipeLinks *self, guint32 position, guint32 *source, guint32 *target)
{
  g_return_val_if_fail (self != NULL && position < self->length, 0);

  *source = self->items[position].source;
  *target = self->items[position].target;
  return self->items[position].time;
}

ProfpipeTargets *
profpipe_links_index_targets (ProfpipeLinks *self)
{
  gsize n_groups = self->to->n_events / 32 + 1;
  ProfpipeTargets *by_target = profpipe_storage_new (ProfpipeTargets, n_groups);
  gboolean are_rising = TRUE;
  guint32 count = 0;

  for (gsize i = 0; i < self->length; i++) {
    by_target[self->items[i].target / 32].rows |= 1U << self->items[i].target % 32;
    are_rising &= i == 0 || self->items[i - 1].target < self->items[i].target;
  }
  for (gsize i = 0; i < n_groups; i++) {
    by_target[i].n_before = count;
    count += profpipe_count_bits (by_target[i].rows);
  }
  if (are_rising)
    return by_target;
  self->first_links = profpipe_storage_new (guint32, count);
  for (gsize i = self->length; i-- > 0;)
    self->first_links[profpipe_count_targets_before (by_target, self->items[i].target)] = i;
  return by_target;
}

ProfpipeLinks *
profpipe_links_narrow (ProfpipeLinks *self, ProfpipeSegment *from, ProfpipeSegment *to)
{
  if (from == self->from && to == self->to)
    return g_object_ref (self);

  ProfpipeLinks *narrow = profpipe_links_new (self->kind, from, to);
  if (self->flow_name != NULL)
    profpipe_links_set_flow (narrow, self->flow_name, self->flow_category);
  for (gsize i = 0; i < self->length; i++) {
    const ProfpipeLink *link = &self->items[i];
    profpipe_links_add (narrow, from == self->from ? link->source : from->new_rows[link->source],
                        to == self->to ? link->target : to->new_rows[link->target], link->time);
  }
  return narrow;
}
