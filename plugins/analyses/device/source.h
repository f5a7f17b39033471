/* SPDX-License-Identifier: Apache-2.0 */
/* A segment with its columns at hand, and one event of it. */
#pragma once

#include <profpipe/profpipe.h>

typedef struct {
  ProfpipeSegment *segment;
  guint number; /* its place in the timeline */
  guint32 n_events, n_tracks;
  const gint64 *starts, *durations;
  const guint32 *names, *tracks;
  const guint8 *kinds, *roles;
  int *track_devices;
} Source;

typedef struct {
  const Source *source; /* NULL stands for no event */
  guint32 row;
} Event;

typedef struct {
  ProfpipeTimeline *timeline;
  Source *all;
  guint length;
} Sources;

void sources_init (Sources *self, ProfpipeTimeline *timeline);
void sources_clear (Sources *self);

/* Follows a link backwards. `time` may be NULL. */
Event sources_follow (const Sources *self, ProfpipeLinkKind kind, Event target, gint64 *time);

/* The first segment's value of an attribute, or NULL. */
const char *sources_get_attribute (const Sources *self, const char *key);

/* Moves to the next slice that has one of a set of roles. Start with a zeroed event. */
gboolean sources_next (const Sources *self, guint32 roles, Event *event);

/* A field that holds a string's id; empty if the event lacks it. */
const char *event_get_text (Event event, ProfpipeField field);

#define ROLE(name) PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_##name)

static inline gint64
event_start (Event event)
{
  return event.source->starts[event.row];
}

static inline gint64
event_duration (Event event)
{
  return event.source->durations[event.row];
}

static inline gint64
event_end (Event event)
{
  return event_start (event) + event_duration (event);
}

static inline ProfpipeRole
event_role (Event event)
{
  return event.source->roles[event.row];
}

static inline guint32
event_track (Event event)
{
  return event.source->tracks[event.row];
}

/* -1 on the host. */
static inline int
event_device (Event event)
{
  return event.source->track_devices[event_track (event)];
}

static inline const char *
event_name (Event event)
{
  return profpipe_segment_get_string (event.source->segment, event.source->names[event.row]);
}

static inline gboolean
event_get_field (Event event, ProfpipeField field, gint64 *value)
{
  return profpipe_segment_get_field (event.source->segment, event.row, field, value);
}
