/* SPDX-License-Identifier: Apache-2.0 */
/* The work of each device, and the times at which it computed, communicated and copied. */
#pragma once

#include "source.h"
#include "strays.h"

typedef struct {
  int id;
  GArray *work; /* Event: kernels, collectives and copies, by start */
  gint64 start, end;
  gint64 kernels, launchless; /* strays included */
  ProfpipeIntervals *compute, *communication;
  ProfpipeIntervals *exposed; /* communication while nothing computes */
  ProfpipeIntervals *running; /* compute or communication */
  ProfpipeIntervals *busy;    /* those or a copy */
} Device;

#define PROFPIPE_TYPE_DEVICES (profpipe_devices_get_type ())
G_DECLARE_FINAL_TYPE (ProfpipeDevices, profpipe_devices, PROFPIPE, DEVICES, GObject)

struct _ProfpipeDevices {
  GObject parent;

  Sources sources;
  WorkExtent extent;
  ProfpipeSteps *given_steps; /* with the windows that the source gave them */
  ProfpipeSteps *steps; /* with windows that hold their host ranges' time, and never overlap */
  GPtrArray *all;       /* Device, by id */
  Device *busiest;      /* NULL without device work */
  gint64 strays;        /* work that is left out, as its time is lost */
};

ProfpipeDevices *profpipe_devices_new (ProfpipeTimeline *timeline);

/* Sets the four buckets of a window, and `communication_ns`. */
void device_set_buckets (const Device *device, JsonObject *object, gint64 start, gint64 end);

typedef struct {
  Event event;
  gint64 peer, bytes;
  const char *transport;
} Transfer;

/* Moves to the device's next transfer that has a peer and a size. Start with a zeroed one. */
gboolean device_next_transfer (const Device *device, const Sources *sources, Transfer *transfer);

static inline gint64
intervals_total (ProfpipeIntervals *intervals)
{
  return profpipe_intervals_measure (intervals, G_MININT64, G_MAXINT64);
}

/* The place of the first bound that lies after a moment. It is odd if the set holds the moment. */
gsize intervals_search (ProfpipeIntervals *intervals, gint64 time);

/* Orders an array of Event by start; those that start together keep their order. */
void events_sort (GArray *events);
