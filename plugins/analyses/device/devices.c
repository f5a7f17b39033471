/* SPDX-License-Identifier: Apache-2.0 */
#include "devices.h"

#include "members.h"

const Device *
device_init (Device *self, ProfpipeDevice *object)
{
  if (object == NULL)
    return NULL;
  *self = (Device){
    .object = object,
    .id = profpipe_device_get_number (object),
    .compute = profpipe_device_get_intervals (object, PROFPIPE_ACTIVITY_COMPUTE),
    .communication = profpipe_device_get_intervals (object, PROFPIPE_ACTIVITY_COMMUNICATION),
    .exposed = profpipe_device_get_intervals (object, PROFPIPE_ACTIVITY_EXPOSED),
    .running = profpipe_device_get_intervals (object, PROFPIPE_ACTIVITY_RUNNING),
    .busy = profpipe_device_get_intervals (object, PROFPIPE_ACTIVITY_BUSY),
    .doubtful = profpipe_device_get_intervals (object, PROFPIPE_ACTIVITY_DOUBTFUL),
    .unrecorded = profpipe_device_get_intervals (object, PROFPIPE_ACTIVITY_UNRECORDED),
  };
  self->work = profpipe_device_peek_work (object, &self->n_work);
  profpipe_device_get_span (object, &self->start, &self->end);
  return self;
}

gboolean
device_has_event (const Device *device, ProfpipeEvent event)
{
  return device == NULL ||
         profpipe_device_has_track (device->object, profpipe_event_get_segment (event),
                                    profpipe_event_get_track (event));
}

gboolean
device_next (const Device *device, ProfpipeTimeline *timeline, guint32 roles, ProfpipeEvent *event)
{
  while (profpipe_timeline_next (timeline, roles, PROFPIPE_WALK_SLICES, event))
    if (device_has_event (device, *event))
      return TRUE;
  return FALSE;
}

void
device_set_origin (const Device *device, JsonObject *object)
{
  if (profpipe_device_get_rank (device->object) >= 0)
    json_object_set_int_member (object, "rank", profpipe_device_get_rank (device->object));
  member_set_text (object, "node", profpipe_device_get_node (device->object));
}

gsize
intervals_search (ProfpipeIntervals *intervals, gint64 time)
{
  gsize low = 0, high = 0;
  const gint64 *bounds = profpipe_intervals_get_bounds (intervals, &high);

  while (low < high) {
    gsize middle = low + (high - low) / 2;
    if (bounds[middle] <= time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

void
device_set_buckets (const Device *device, JsonObject *object, gint64 start, gint64 end)
{
  gint64 compute = profpipe_intervals_measure (device->compute, start, end);
  gint64 exposed = profpipe_intervals_measure (device->exposed, start, end);
  gint64 busy = profpipe_intervals_measure (device->busy, start, end);

  json_object_set_int_member (object, "compute_ns", compute);
  json_object_set_int_member (object, "communication_ns",
                              profpipe_intervals_measure (device->communication, start, end));
  json_object_set_int_member (object, "exposed_communication_ns", exposed);
  json_object_set_int_member (object, "exposed_copy_ns", busy - compute - exposed);
  json_object_set_int_member (object, "idle_ns", end - start - busy);
}

gboolean
device_next_transfer (const Device *device, ProfpipeTimeline *timeline, Transfer *transfer)
{
  while (device_next (device, timeline, ROLE (TRANSFER), &transfer->event)) {
    if (profpipe_event_get_device (transfer->event) >= 0 &&
        profpipe_event_get_field (transfer->event, PROFPIPE_FIELD_PEER_RANK, &transfer->peer) &&
        profpipe_event_get_field (transfer->event, PROFPIPE_FIELD_BYTES, &transfer->bytes) &&
        transfer->bytes > 0) {
      transfer->transport = profpipe_event_get_text (transfer->event, PROFPIPE_FIELD_TRANSPORT);
      return TRUE;
    }
  }
  return FALSE;
}
