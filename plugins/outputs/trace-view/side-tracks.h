/* SPDX-License-Identifier: Apache-2.0 */
/* Viewers need the slices of a track to nest, and hide one that only partly overlaps another. A
 * device's queue does record such work, and a range may outlive the call that opens it. Such a
 * slice goes to a track beside its own. */
#pragma once

#include <profpipe/profpipe.h>

typedef struct {
  guint32 track; /* the one that it stands beside */
  char id[16];
} SideTrack;

typedef struct {
  GArray *tracks;   /* of SideTrack */
  guint32 *numbers; /* for each event, 0 or its side track's place plus 1 */
} SideTracks;

/* Returns NULL if all slices nest, as they mostly do. */
SideTracks *side_tracks_new (ProfpipeSegment *segment);
void side_tracks_free (SideTracks *self);

/* Returns the id of the track that an event moves to, or NULL if it stays. */
static inline const char *
side_tracks_get_id (const SideTracks *self, guint32 row)
{
  if (G_LIKELY (self == NULL) || self->numbers[row] == 0)
    return NULL;
  return g_array_index (self->tracks, SideTrack, self->numbers[row] - 1).id;
}
