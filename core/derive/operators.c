/* SPDX-License-Identifier: Apache-2.0 */
/* Follows links back from device work: to its launch, and to the user's operator behind it. */
#include "model/segment-private.h"
#include "model/timeline-private.h"

/* More threads than any framework passes an operator down; it also ends a cycle of links. */
#define MOST_HANDOVERS 8

ProfpipeEvent
profpipe_timeline_follow (ProfpipeTimeline *self, ProfpipeLinkKind kind, ProfpipeEvent target,
                          gint64 *time)
{
  g_return_val_if_fail (self != NULL && profpipe_event_exists (target) &&
                            target.row < target.columns->segment->n_events,
                        (ProfpipeEvent){ 0 });

  ProfpipeSegment *from = NULL;
  const ProfpipeLink *link =
      profpipe_timeline_find_link (self, kind, target.columns->segment, target.row, &from);
  if (link == NULL)
    return (ProfpipeEvent){ NULL, PROFPIPE_NONE };
  if (time != NULL)
    *time = link->time;
  return (ProfpipeEvent){ &from->columns, link->source };
}

ProfpipeEvent
profpipe_timeline_find_issuer (ProfpipeTimeline *self, ProfpipeEvent work, gint64 *time)
{
  ProfpipeEvent issuer = profpipe_timeline_follow (self, PROFPIPE_LINK_OPERATOR, work, time);

  return profpipe_event_exists (issuer)
             ? issuer
             : profpipe_timeline_follow (self, PROFPIPE_LINK_LAUNCH, work, time);
}

ProfpipeEvent
profpipe_timeline_find_launch (ProfpipeTimeline *self, ProfpipeEvent work, gint64 *time)
{
  ProfpipeEvent launch = profpipe_timeline_follow (self, PROFPIPE_LINK_LAUNCH, work, time);

  if (!profpipe_event_exists (launch))
    launch = profpipe_timeline_follow (self, PROFPIPE_LINK_OPERATOR, work, time);
  if (profpipe_event_exists (launch) &&
      profpipe_timeline_get_stray (self, launch.columns->segment, launch.row) !=
          PROFPIPE_STRAY_NONE)
    return (ProfpipeEvent){ 0 };
  return launch;
}

static ProfpipeIndex *
index_operators (ProfpipeTimeline *self, ProfpipeEvent any)
{
  ProfpipePart *part = &self->parts[profpipe_timeline_find_part (self, any.columns->segment)];
  guint32 roles =
      PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_OPERATOR) | PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_DATA);

  if (g_once_init_enter (&part->operators))
    g_once_init_leave (&part->operators,
                       profpipe_index_new_for_roles (any.columns->segment, roles));
  return part->operators;
}

ProfpipeEvent
profpipe_timeline_find_running (ProfpipeTimeline *self, ProfpipeEvent neighbour, gint64 time)
{
  if (!profpipe_event_exists (neighbour))
    return neighbour;
  g_return_val_if_fail (self != NULL && profpipe_timeline_find_part (
                                            self, neighbour.columns->segment) < self->segments->len,
                        (ProfpipeEvent){ 0 });

  return profpipe_event_at (neighbour.columns, profpipe_index_find_innermost (
                                                   index_operators (self, neighbour),
                                                   profpipe_event_get_track (neighbour), time));
}

/* The event of another thread that queued an operator, or the task that the operator is part of. */
static ProfpipeEvent
find_sender (ProfpipeTimeline *self, ProfpipeEvent task)
{
  ProfpipeEvent sender = profpipe_timeline_follow (self, PROFPIPE_LINK_HANDOVER, task, NULL);

  if (!profpipe_event_exists (sender)) {
    guint32 outer = profpipe_index_find_outermost (index_operators (self, task),
                                                   profpipe_event_get_track (task),
                                                   profpipe_event_get_start (task));
    if (outer != PROFPIPE_NONE && outer != task.row)
      sender = profpipe_timeline_follow (self, PROFPIPE_LINK_HANDOVER,
                                         profpipe_event_at (task.columns, outer), NULL);
  }
  if (!profpipe_event_exists (sender) || profpipe_event_get_role (sender) == PROFPIPE_ROLE_OPERATOR)
    return sender;

  ProfpipeEvent around =
      profpipe_timeline_find_running (self, sender, profpipe_event_get_start (sender));
  return profpipe_event_exists (around) ? around : sender;
}

static ProfpipeEvent
find_first_sender (ProfpipeTimeline *self, ProfpipeEvent task)
{
  ProfpipeEvent found = task;

  for (guint i = 0; profpipe_event_exists (task) && i < MOST_HANDOVERS; i++) {
    task = find_sender (self, task);
    if (profpipe_event_exists (task) && profpipe_event_get_role (task) == PROFPIPE_ROLE_OPERATOR)
      found = task;
  }
  return found;
}

/* Several stages ask this of every kernel, side by side. Two that race write the same answer. */
ProfpipeEvent
profpipe_timeline_find_operator (ProfpipeTimeline *self, ProfpipeEvent work)
{
  ProfpipeEvent task = profpipe_timeline_follow (self, PROFPIPE_LINK_OPERATOR, work, NULL);

  if (!profpipe_event_exists (task) || (self->link_kinds >> PROFPIPE_LINK_HANDOVER & 1) == 0)
    return task;

  ProfpipePart *part = &self->parts[profpipe_timeline_find_part (self, task.columns->segment)];
  if (g_once_init_enter (&part->senders))
    g_once_init_leave (&part->senders,
                       profpipe_storage_new (guint64, task.columns->segment->n_events));

  guint64 known = __atomic_load_n (&part->senders[task.row], __ATOMIC_RELAXED);
  if (known != 0) {
    const ProfpipeSegment *segment = self->segments->pdata[(known >> 32) - 1];

    return (ProfpipeEvent){ &segment->columns, (guint32) known };
  }

  ProfpipeEvent found = find_first_sender (self, task);
  guint64 place = profpipe_timeline_find_part (self, found.columns->segment);
  __atomic_store_n (&part->senders[task.row], (place + 1) << 32 | found.row, __ATOMIC_RELAXED);
  return found;
}

const char *
profpipe_timeline_find_text (ProfpipeTimeline *self, ProfpipeEvent event, ProfpipeField field)
{
  g_return_val_if_fail (profpipe_event_exists (event), NULL);

  const char *text = profpipe_segment_get_text (event.columns->segment, event.row, field);
  if (text != NULL)
    return text;

  ProfpipeEvent cause = profpipe_timeline_find_operator (self, event);
  return profpipe_event_exists (cause)
             ? profpipe_segment_get_text (cause.columns->segment, cause.row, field)
             : NULL;
}
