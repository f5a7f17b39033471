/* SPDX-License-Identifier: Apache-2.0 */
/* Visits events: as values for C, and through an object for other languages. */
#include "model/segment-private.h"
#include "model/timeline-private.h"

#include <string.h>

struct _ProfpipeWalk {
  GObject parent_instance;

  ProfpipeTimeline *timeline;
  ProfpipeEvent event;
  guint32 roles; /* 0 for a walk over a list, and for one that has ended */
  ProfpipeWalkFlags flags;

  GObject *owner;
  const ProfpipeEvent *listed;
  gsize n_listed;
};

/* Most walks are for one rare role, which memchr() finds many times faster than a loop. */
static inline guint32
find_role (const ProfpipeSegment *segment, guint32 roles, guint32 row)
{
  if (row < segment->n_events && (roles & PROFPIPE_ROLE_BIT (segment->roles[row])) != 0)
    return row;
  if (row < segment->n_events && roles != 0 && (roles & (roles - 1)) == 0) {
    const guint8 *found =
        memchr (segment->roles + row, __builtin_ctz (roles), segment->n_events - row);
    return found != NULL ? (guint32) (found - segment->roles) : segment->n_events;
  }
  while (row < segment->n_events && (roles & PROFPIPE_ROLE_BIT (segment->roles[row])) == 0)
    for (row++; row % PROFPIPE_ROLE_BLOCK == 0 && row < segment->n_events &&
                segment->block_roles != NULL &&
                (roles & segment->block_roles[row / PROFPIPE_ROLE_BLOCK]) == 0;)
      row += MIN (PROFPIPE_ROLE_BLOCK, segment->n_events - row);
  return row;
}

gboolean
profpipe_timeline_next (ProfpipeTimeline *self, guint32 roles, ProfpipeWalkFlags flags,
                        ProfpipeEvent *event)
{
  g_return_val_if_fail (self != NULL && event != NULL, FALSE);

  guint8 last_kind = flags & PROFPIPE_WALK_INSTANTS ? PROFPIPE_KIND_INSTANT : PROFPIPE_KIND_SLICE;
  guint32 row = event->columns != NULL ? event->row + 1 : 0;
  guint part =
      event->columns != NULL ? profpipe_timeline_find_part (self, event->columns->segment) : 0;

  for (; part < self->segments->len; part++, row = 0) {
    const ProfpipeSegment *segment = self->segments->pdata[part];
    const guint8 *strays =
        flags & PROFPIPE_WALK_STRAYS ? NULL : profpipe_timeline_peek_strays (self, part);

    for (; (row = find_role (segment, roles, row)) < segment->n_events; row++)
      if (segment->kinds[row] <= last_kind && (strays == NULL || !strays[row])) {
        *event = (ProfpipeEvent){ &segment->columns, row };
        return TRUE;
      }
  }
  return FALSE;
}

G_DEFINE_FINAL_TYPE (ProfpipeWalk, profpipe_walk, G_TYPE_OBJECT)

static void
profpipe_walk_finalize (GObject *object)
{
  ProfpipeWalk *self = PROFPIPE_WALK (object);

  g_clear_object (&self->timeline);
  g_clear_object (&self->owner);
  G_OBJECT_CLASS (profpipe_walk_parent_class)->finalize (object);
}

static void
profpipe_walk_class_init (ProfpipeWalkClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_walk_finalize;
}

static void
profpipe_walk_init (ProfpipeWalk *self)
{
}

ProfpipeWalk *
profpipe_walk_new (ProfpipeTimeline *timeline, guint32 roles, ProfpipeWalkFlags flags)
{
  g_return_val_if_fail (PROFPIPE_IS_TIMELINE (timeline), NULL);

  ProfpipeWalk *self = g_object_new (PROFPIPE_TYPE_WALK, NULL);
  self->timeline = g_object_ref (timeline);
  self->roles = roles;
  self->flags = flags;
  return self;
}

ProfpipeWalk *
profpipe_walk_new_for_events (ProfpipeTimeline *timeline, gpointer owner,
                              const ProfpipeEvent *events, gsize n_events)
{
  ProfpipeWalk *self = profpipe_walk_new (timeline, 0, PROFPIPE_WALK_SLICES);

  self->owner = g_object_ref (owner);
  self->listed = events;
  self->n_listed = n_events;
  return self;
}

gboolean
profpipe_walk_next (ProfpipeWalk *self)
{
  g_return_val_if_fail (PROFPIPE_IS_WALK (self), FALSE);

  if (self->n_listed > 0) {
    self->n_listed--;
    self->event = *self->listed++;
  } else if (self->roles == 0 ||
             !profpipe_timeline_next (self->timeline, self->roles, self->flags, &self->event)) {
    self->roles = 0;
    self->event = (ProfpipeEvent){ 0 };
  }
  return profpipe_event_exists (self->event);
}

static gboolean
stands_on_event (ProfpipeWalk *self)
{
  return PROFPIPE_IS_WALK (self) && profpipe_event_exists (self->event);
}

guint32
profpipe_walk_get_row (ProfpipeWalk *self, ProfpipeSegment **segment)
{
  g_return_val_if_fail (stands_on_event (self), PROFPIPE_NONE);

  if (segment != NULL)
    *segment = profpipe_event_get_segment (self->event);
  return self->event.row;
}

const char *
profpipe_walk_get_name (ProfpipeWalk *self)
{
  g_return_val_if_fail (stands_on_event (self), "");

  return profpipe_event_get_name (self->event);
}

ProfpipeRole
profpipe_walk_get_role (ProfpipeWalk *self)
{
  g_return_val_if_fail (stands_on_event (self), PROFPIPE_ROLE_OTHER);

  return profpipe_event_get_role (self->event);
}

gint64
profpipe_walk_get_start (ProfpipeWalk *self)
{
  g_return_val_if_fail (stands_on_event (self), 0);

  return profpipe_event_get_start (self->event);
}

gint64
profpipe_walk_get_duration (ProfpipeWalk *self)
{
  g_return_val_if_fail (stands_on_event (self), 0);

  return profpipe_event_get_duration (self->event);
}

int
profpipe_walk_get_device (ProfpipeWalk *self)
{
  g_return_val_if_fail (stands_on_event (self), -1);

  return profpipe_event_get_device (self->event);
}

const char *
profpipe_walk_find_text (ProfpipeWalk *self, ProfpipeField field)
{
  g_return_val_if_fail (stands_on_event (self), NULL);

  return profpipe_timeline_find_text (self->timeline, self->event, field);
}

ProfpipeWalk *
profpipe_walk_find_operator (ProfpipeWalk *self)
{
  g_return_val_if_fail (stands_on_event (self), NULL);

  ProfpipeEvent found = profpipe_timeline_find_operator (self->timeline, self->event);
  if (!profpipe_event_exists (found))
    return NULL;

  ProfpipeWalk *walk = profpipe_walk_new (self->timeline, 0, PROFPIPE_WALK_SLICES);
  walk->event = found;
  return walk;
}
