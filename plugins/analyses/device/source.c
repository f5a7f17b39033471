/* SPDX-License-Identifier: Apache-2.0 */
#include "source.h"

#include <string.h>

static void
source_init (Source *self, ProfpipeSegment *segment, guint number)
{
  *self = (Source){
    .segment = segment,
    .number = number,
    .n_events = profpipe_segment_get_n_events (segment),
    .n_tracks = profpipe_segment_get_n_tracks (segment),
    .starts = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_START),
    .durations = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_DURATION),
    .names = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_NAME),
    .tracks = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_TRACK),
    .kinds = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_KIND),
    .roles = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_ROLE),
  };
  self->track_devices = g_new (int, self->n_tracks);
  for (guint32 track = 0; track < self->n_tracks; track++)
    self->track_devices[track] = profpipe_segment_get_track_device (segment, track);
}

void
sources_init (Sources *self, ProfpipeTimeline *timeline)
{
  GPtrArray *segments = profpipe_timeline_get_segments (timeline);

  self->timeline = g_object_ref (timeline);
  self->length = segments->len;
  self->all = g_new (Source, segments->len);
  for (guint i = 0; i < segments->len; i++)
    source_init (&self->all[i], segments->pdata[i], i);
}

void
sources_clear (Sources *self)
{
  for (guint i = 0; i < self->length; i++)
    g_free (self->all[i].track_devices);
  g_clear_pointer (&self->all, g_free);
  g_clear_object (&self->timeline);
}

Event
sources_follow (const Sources *self, ProfpipeLinkKind kind, Event target, gint64 *time)
{
  ProfpipeSegment *from = NULL;
  guint32 row = profpipe_timeline_find_source (self->timeline, kind, target.source->segment,
                                               target.row, &from, time);

  for (guint i = 0; row != PROFPIPE_NONE && i < self->length; i++)
    if (self->all[i].segment == from)
      return (Event){ &self->all[i], row };
  return (Event){ 0 };
}

const char *
sources_get_attribute (const Sources *self, const char *key)
{
  const char *value = NULL;

  for (guint i = 0; value == NULL && i < self->length; i++)
    value = profpipe_segment_get_attribute (self->all[i].segment, key);
  return value;
}

/* Most walks are for one rare role, which memchr() finds many times faster than a loop. */
static guint32
find_role (const Source *source, guint32 roles, guint32 row)
{
  if (row < source->n_events && roles != 0 && (roles & (roles - 1)) == 0) {
    const guint8 *found =
        memchr (source->roles + row, __builtin_ctz (roles), source->n_events - row);
    return found != NULL ? (guint32) (found - source->roles) : source->n_events;
  }
  while (row < source->n_events && (roles & PROFPIPE_ROLE_BIT (source->roles[row])) == 0)
    row++;
  return row;
}

gboolean
sources_next (const Sources *self, guint32 roles, Event *event)
{
  guint32 row = event->source != NULL ? event->row + 1 : 0;

  for (guint i = event->source != NULL ? event->source->number : 0; i < self->length; i++) {
    const Source *source = &self->all[i];

    for (; (row = find_role (source, roles, row)) < source->n_events; row++)
      if (source->kinds[row] == PROFPIPE_KIND_SLICE) {
        *event = (Event){ source, row };
        return TRUE;
      }
    row = 0;
  }
  return FALSE;
}

const char *
event_get_text (Event event, ProfpipeField field)
{
  ProfpipeSegment *segment = event.source->segment;
  gint64 id = 0;

  if (!event_get_field (event, field, &id) || id < 0 ||
      id >= profpipe_segment_get_n_strings (segment))
    return "";
  return profpipe_segment_get_string (segment, (guint32) id);
}
