/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-fields.h>
#include <profpipe/profpipe-track.h>
#include <profpipe/profpipe-walk.h>

G_BEGIN_DECLS

/* Events as values, for C. Reading one costs no call. Other languages have ProfpipeWalk.
 *
 *   for (ProfpipeEvent event = { 0 }; profpipe_timeline_next (timeline, roles, 0, &event);)
 *     total += profpipe_event_get_duration (event);
 */
#ifndef __GI_SCANNER__

/* A segment's columns. Only the library makes one, so it may gain members at its end. */
typedef struct {
  ProfpipeSegment *segment;
  const gint64 *starts, *durations;
  const guint32 *names, *categories, *tracks;
  const guint8 *kinds, *roles;
} ProfpipeColumns;

typedef struct {
  const ProfpipeColumns *columns; /* NULL stands for no event */
  guint32 row;
} ProfpipeEvent;

/* The result lasts as long as the segment, and follows the columns as they grow. */
PROFPIPE_API const ProfpipeColumns *profpipe_segment_peek_columns (ProfpipeSegment *self);

/* Moves to the next event that has one of a set of roles. Start with a zeroed event. */
PROFPIPE_API gboolean profpipe_timeline_next (ProfpipeTimeline *self, guint32 roles,
                                              ProfpipeWalkFlags flags, ProfpipeEvent *event);

/* Follows a link backwards. `time`, when the source issued the target, may be NULL. */
PROFPIPE_API ProfpipeEvent profpipe_timeline_follow (ProfpipeTimeline *self, ProfpipeLinkKind kind,
                                                     ProfpipeEvent target, gint64 *time);

/* The call that launched some work, or else its operator; none if that has lost its time. */
PROFPIPE_API ProfpipeEvent profpipe_timeline_find_launch (ProfpipeTimeline *self,
                                                          ProfpipeEvent work, gint64 *time);

/* The operator that caused device work, traced back through the threads that passed it on. */
PROFPIPE_API ProfpipeEvent profpipe_timeline_find_operator (ProfpipeTimeline *self,
                                                            ProfpipeEvent work);

/* The innermost operator or fetch at a moment, on the thread of `neighbour` if there is one. */
PROFPIPE_API ProfpipeEvent profpipe_timeline_find_running (ProfpipeTimeline *self,
                                                           ProfpipeEvent neighbour, gint64 time);

/* A text field of an event, or else of its operator; or NULL. */
PROFPIPE_API const char *profpipe_timeline_find_text (ProfpipeTimeline *self, ProfpipeEvent event,
                                                      ProfpipeField field);

/* The row PROFPIPE_NONE gives no event. */
static inline ProfpipeEvent
profpipe_event_at (const ProfpipeColumns *columns, guint32 row)
{
  ProfpipeEvent event = { row != PROFPIPE_NONE ? columns : NULL, row };

  return event;
}

static inline gboolean
profpipe_event_exists (ProfpipeEvent event)
{
  return event.columns != NULL;
}

static inline ProfpipeSegment *
profpipe_event_get_segment (ProfpipeEvent event)
{
  return event.columns->segment;
}

static inline gint64
profpipe_event_get_start (ProfpipeEvent event)
{
  return event.columns->starts[event.row];
}

static inline gint64
profpipe_event_get_duration (ProfpipeEvent event)
{
  return event.columns->durations[event.row];
}

static inline gint64
profpipe_event_get_end (ProfpipeEvent event)
{
  return profpipe_event_get_start (event) + profpipe_event_get_duration (event);
}

static inline ProfpipeKind
profpipe_event_get_kind (ProfpipeEvent event)
{
  return (ProfpipeKind) event.columns->kinds[event.row];
}

static inline ProfpipeRole
profpipe_event_get_role (ProfpipeEvent event)
{
  return (ProfpipeRole) event.columns->roles[event.row];
}

static inline guint32
profpipe_event_get_track (ProfpipeEvent event)
{
  return event.columns->tracks[event.row];
}

/* -1 on the host. */
static inline int
profpipe_event_get_device (ProfpipeEvent event)
{
  return profpipe_segment_get_track_device (event.columns->segment,
                                            profpipe_event_get_track (event));
}

static inline const char *
profpipe_event_get_name (ProfpipeEvent event)
{
  return profpipe_segment_get_string (event.columns->segment, event.columns->names[event.row]);
}

static inline gboolean
profpipe_event_get_field (ProfpipeEvent event, ProfpipeField field, gint64 *value)
{
  return profpipe_segment_get_field (event.columns->segment, event.row, field, value);
}

/* Empty if the event lacks the field. */
static inline const char *
profpipe_event_get_text (ProfpipeEvent event, ProfpipeField field)
{
  const char *text = profpipe_segment_get_text (event.columns->segment, event.row, field);

  return text != NULL ? text : "";
}

#endif

G_END_DECLS
