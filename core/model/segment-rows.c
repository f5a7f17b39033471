/* SPDX-License-Identifier: Apache-2.0 */
/* One whole event at a time, for simple parsers and for language bindings. */
#include "model/segment-private.h"

guint32
profpipe_segment_add_slice (ProfpipeSegment *self, ProfpipeRole role, int device, const char *track,
                            const char *name, gint64 start, gint64 duration)
{
  char place[24] = "Host";

  g_return_val_if_fail (PROFPIPE_IS_SEGMENT (self) && !self->frozen, PROFPIPE_NONE);
  g_return_val_if_fail (track != NULL && name != NULL, PROFPIPE_NONE);

  if (device >= 0)
    g_snprintf (place, sizeof place, "Device %d", device);

  guint32 process = profpipe_segment_add_process (self, place, place);
  guint32 number = profpipe_segment_add_track (self, process, track, track);
  profpipe_segment_set_track_device (self, number, device);
  return profpipe_segment_add_event (self, PROFPIPE_KIND_SLICE, role, number,
                                     profpipe_segment_intern (self, name, -1), start, duration);
}

void
profpipe_segment_get_event (ProfpipeSegment *self, guint32 row, const char **name,
                            ProfpipeKind *kind, ProfpipeRole *role, guint32 *track, gint64 *start,
                            gint64 *duration)
{
  g_return_if_fail (PROFPIPE_IS_SEGMENT (self) && row < self->n_events);

  if (name != NULL)
    *name = profpipe_segment_get_string (self, self->names[row]);
  if (kind != NULL)
    *kind = self->kinds[row];
  if (role != NULL)
    *role = self->roles[row];
  if (track != NULL)
    *track = self->tracks[row];
  if (start != NULL)
    *start = self->starts[row];
  if (duration != NULL)
    *duration = self->durations[row];
}
