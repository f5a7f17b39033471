/* SPDX-License-Identifier: Apache-2.0 */
/* Numbers the origins, processes and devices of a timeline, so that all its segments agree. */
#include "model/segment-private.h"
#include "model/timeline-private.h"

#include <string.h>

static guint32
number_place (ProfpipeStrings *keys, const ProfpipePlace *place, char kind, const char *id)
{
  g_autofree char *key =
      g_strdup_printf ("%d %zu %s%c%s", place->rank, strlen (place->node), place->node, kind, id);

  return profpipe_strings_intern (keys, key, strlen (key));
}

static ProfpipePlace
find_place (ProfpipeTimeline *self, ProfpipeStrings *keys, ProfpipeSegment *segment, guint32 track)
{
  const ProfpipeTrack *entry = &g_array_index (segment->track_list, ProfpipeTrack, track);
  const char *node = profpipe_timeline_get_attribute (self, "node");
  const char *process = NULL;
  ProfpipePlace place = { 0 };
  char device[16];

  /* Of a capture's sources, often only one knows the rank. */
  place.rank = profpipe_segment_get_track_origin (segment, track, &place.node);
  if (place.rank < 0)
    place.rank = profpipe_parse_rank (profpipe_timeline_get_attribute (self, "rank"));
  if (*place.node == '\0' && node != NULL)
    place.node = node;

  g_snprintf (device, sizeof device, "%d", MAX (entry->device, 0));
  profpipe_segment_get_process (segment, entry->process, &process, NULL, NULL);
  place.origin = number_place (keys, &place, 'o', "");
  place.device = number_place (keys, &place, 'd', device);
  place.process = entry->device >= 0 ? place.device : number_place (keys, &place, 'p', process);
  return place;
}

static void
find_places (ProfpipeTimeline *self)
{
  g_autoptr (ProfpipeStrings) keys = profpipe_strings_new ();

  for (guint i = 0; i < self->segments->len; i++) {
    ProfpipeSegment *segment = self->segments->pdata[i];

    self->parts[i].places = g_new (ProfpipePlace, segment->track_list->len);
    for (guint32 track = 0; track < segment->track_list->len; track++)
      self->parts[i].places[track] = find_place (self, keys, segment, track);
  }
  self->n_places = profpipe_strings_get_length (keys);
}

const ProfpipePlace *
profpipe_timeline_peek_places (ProfpipeTimeline *self, ProfpipeSegment *segment)
{
  if (g_once_init_enter (&self->has_places)) {
    find_places (self);
    g_once_init_leave (&self->has_places, 1);
  }
  return self->parts[profpipe_timeline_find_part (self, segment)].places;
}
