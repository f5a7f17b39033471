/* SPDX-License-Identifier: Apache-2.0 */
/* The drawn events of all segments in order of time, and the arrows between them. */
#pragma once

#include <profpipe/profpipe.h>

typedef struct {
  ProfpipeSegment *segment;
  guint number;
  guint32 first, n_rows; /* an event's number is `first` plus its row */
  const ProfpipeColumns *columns;
  guint8 *hidden; /* for each track */
  gint64 *shifts; /* for each track; is added to its times */
  GPtrArray *overlays;
  ProfpipeIndex *slices; /* made on demand */
} Part;

typedef struct {
  Part *parts;
  guint n_parts;
  gint64 *starts; /* by number */
  guint32 *order; /* numbers by start; of those that start together, the longest first */
  gsize n_drawn;

  /* Arrow N has the ends 2N and 2N + 1. An event's ends are a list; PROFPIPE_NONE closes it. */
  guint32 *first_end; /* by number */
  guint32 *next_end;
  guint32 *sources; /* for each arrow, the event at which it begins */
  guint32 n_ends, n_arrows;
} Events;

gboolean events_init (Events *self, ProfpipeTimeline *timeline, GError **error);

/* These take the tracks of a device and of the host's threads that bear on it. */
void events_hide_device (Events *self, ProfpipeDevice *device);
void events_show_device (Events *self, ProfpipeDevice *device, gint64 shift);

/* Call it once, after those. It finds the order and the arrows. */
void events_arrange (Events *self, ProfpipeTimeline *timeline);

void events_clear (Events *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Events, events_clear)

static inline const Part *
events_get_part (const Events *self, guint32 number)
{
  const Part *part = self->parts;

  while (number - part->first >= part->n_rows)
    part++;
  return part;
}
