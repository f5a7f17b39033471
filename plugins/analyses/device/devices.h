/* SPDX-License-Identifier: Apache-2.0 */
/* A device of the product `breakdown`, with what the analyses read of it at hand. */
#pragma once

#include <profpipe/profpipe.h>

#define ROLE(name) PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_##name)

typedef struct {
  ProfpipeDevice *object;
  int id;
  const ProfpipeEvent *work; /* kernels, collectives and copies, by start */
  gsize n_work;
  gint64 start, end;
  ProfpipeIntervals *compute, *communication, *exposed, *running, *busy, *doubtful, *unrecorded;
} Device;

/* Fills in `self` and returns it; without an object, returns NULL. */
const Device *device_init (Device *self, ProfpipeDevice *object);

/* Whether an event is the device's own, or of a host thread that bears on it. Without a device,
 * every event is. */
gboolean device_has_event (const Device *device, ProfpipeEvent event);

/* Moves to the next such slice that has one of a set of roles. Start with a zeroed event. */
gboolean device_next (const Device *device, ProfpipeTimeline *timeline, guint32 roles,
                      ProfpipeEvent *event);

/* Sets `rank` and `node`, where they are known. */
void device_set_origin (const Device *device, JsonObject *object);

/* Sets the four buckets of a window, and `communication_ns`. */
void device_set_buckets (const Device *device, JsonObject *object, gint64 start, gint64 end);

typedef struct {
  ProfpipeEvent event;
  gint64 peer, bytes;
  const char *transport;
} Transfer;

/* Moves to the device's next transfer that has a peer and a size. Start with a zeroed one. */
gboolean device_next_transfer (const Device *device, ProfpipeTimeline *timeline,
                               Transfer *transfer);

static inline gint64
intervals_total (ProfpipeIntervals *intervals)
{
  return profpipe_intervals_measure (intervals, G_MININT64, G_MAXINT64);
}

/* The place of the first bound that lies after a moment. It is odd if the set holds the moment. */
gsize intervals_search (ProfpipeIntervals *intervals, gint64 time);

/* Reads a set at moments that never fall. */
typedef struct {
  const gint64 *bounds;
  gsize n_bounds, next;
} Cursor;

static inline Cursor
cursor_new (ProfpipeIntervals *intervals)
{
  Cursor self = { 0 };

  self.bounds = profpipe_intervals_get_bounds (intervals, &self.n_bounds);
  return self;
}

/* Whether the set holds a moment. Lowers `until` to when that changes. */
static inline gboolean
cursor_holds (Cursor *self, gint64 time, gint64 *until)
{
  while (self->next < self->n_bounds && self->bounds[self->next] <= time)
    self->next++;
  if (self->next < self->n_bounds)
    *until = MIN (*until, self->bounds[self->next]);
  return self->next % 2 == 1;
}

/* Whether a walk over the slices of some roles would meet an event. */
static inline gboolean
is_sound_slice (ProfpipeTimeline *timeline, ProfpipeEvent event, guint32 roles)
{
  return event.columns->kinds[event.row] == PROFPIPE_KIND_SLICE &&
         (PROFPIPE_ROLE_BIT (profpipe_event_get_role (event)) & roles) != 0 &&
         profpipe_timeline_get_stray (timeline, event.columns->segment, event.row) ==
             PROFPIPE_STRAY_NONE;
}
