/* SPDX-License-Identifier: Apache-2.0 */
/* The tracks and kernels of each device, in the order of the summary's `devices`. */
#include "overview.h"

#define MOST_DEVICES 128

static guint
count_devices (const Overview *self)
{
  guint count = self->devices != NULL ? profpipe_devices_list (self->devices)->len : 0;

  return count > 1 ? MIN (count, MOST_DEVICES) : 0;
}

static void
append_tracks (Overview *self, ProfpipeDevice *device)
{
  g_string_append (self->out, "\"tracks\":[");
  for (guint i = 0; i < self->n_tracks; i++) {
    const Track *track = overview_get_track (self, i);

    if (profpipe_device_has_track (device, track->source->segment, track->number))
      append_number (self->out, i);
  }
  append_closing (self->out, "],");
}

void
overview_append_devices (Overview *self, gsize end)
{
  guint n_devices = count_devices (self);

  g_string_append (self->out, "\"devices\":[");
  for (guint i = 0; i < n_devices && overview_get_size (self) < end; i++) {
    ProfpipeDevice *device = profpipe_devices_list (self->devices)->pdata[i];
    gsize size = overview_get_size (self), share = (end - size) / (n_devices - i);

    g_string_append_c (self->out, '{');
    append_tracks (self, device);
    overview_append_costs (self, &device, 1, size + share);
    append_closing (self->out, "},");
  }
  append_closing (self->out, "],");
}
