/* SPDX-License-Identifier: Apache-2.0 */
#include "lanes.h"

static void
device_free (gpointer data)
{
  AscendDeviceLanes *device = data;

  for (AscendLane lane = 0; lane < ASCEND_N_LANES; lane++)
    g_object_unref (device->lanes[lane]);
  g_free (device);
}

static void
find_devices (AscendLanes *self)
{
  g_autoptr (GHashTable) by_id = g_hash_table_new (NULL, NULL);

  for (guint32 track = 0; track < profpipe_segment_get_n_tracks (self->segment); track++) {
    int id = profpipe_segment_get_track_device (self->segment, track);
    AscendDeviceLanes *device = g_hash_table_lookup (by_id, GINT_TO_POINTER (id));

    if (id >= 0 && device == NULL) {
      device = g_new (AscendDeviceLanes, 1);
      device->device = id;
      for (AscendLane lane = 0; lane < ASCEND_N_LANES; lane++)
        device->lanes[lane] = profpipe_intervals_new ();
      g_ptr_array_add (self->devices, device);
      g_hash_table_insert (by_id, GINT_TO_POINTER (id), device);
    }
    self->of_track[track] = device;
  }
}

static AscendLane
find_lane (const char *name)
{
  for (AscendLane lane = 0; lane <= ASCEND_LANE_COMMUNICATION; lane++)
    if (g_str_equal (name, ascend_overlap_rows[lane]))
      return lane;
  return ASCEND_N_LANES;
}

AscendLanes *
ascend_lanes_new (ProfpipeSegment *segment)
{
  AscendLanes *self = g_new0 (AscendLanes, 1);
  g_autofree AscendLayer *layers = ascend_list_track_layers (segment);
  AscendEvents events = ascend_peek_events (segment);
  guint32 name = PROFPIPE_NONE;
  AscendLane lane = ASCEND_N_LANES; /* of that name */

  self->segment = segment;
  self->devices = g_ptr_array_new_with_free_func (device_free);
  self->of_track = g_new0 (AscendDeviceLanes *, profpipe_segment_get_n_tracks (segment));
  find_devices (self);
  for (guint32 row = 0; row < events.length; row++) {
    AscendDeviceLanes *device = self->of_track[events.tracks[row]];
    AscendLayer layer = layers[events.tracks[row]];

    if (device == NULL || events.kinds[row] != PROFPIPE_KIND_SLICE)
      continue;

    gint64 start = events.starts[row], end = start + events.durations[row];
    if (events.roles[row] == PROFPIPE_ROLE_COMPUTE) {
      profpipe_intervals_add (device->lanes[ASCEND_LANE_KERNELS], start, end);
      self->kernel_time = MIN (self->kernel_time + (end - start), PROFPIPE_TIME_LIMIT);
    } else if (events.roles[row] == PROFPIPE_ROLE_COMMUNICATION) {
      profpipe_intervals_add (device->lanes[ASCEND_LANE_COLLECTIVES], start, end);
      if (layer == ASCEND_LAYER_COMMUNICATION)
        profpipe_intervals_add (device->lanes[ASCEND_LANE_OPERATORS], start, end);
    } else if (layer == ASCEND_LAYER_OVERLAP) {
      if (events.names[row] != name)
        lane = find_lane (profpipe_segment_get_string (segment, name = events.names[row]));
      if (lane != ASCEND_N_LANES)
        profpipe_intervals_add (device->lanes[lane], start, end);
    }
  }
  return self;
}

void
ascend_lanes_free (AscendLanes *self)
{
  g_ptr_array_unref (self->devices);
  g_free (self->of_track);
  g_free (self);
}

gint64
ascend_lanes_measure (const AscendDeviceLanes *device, AscendLane lane)
{
  return profpipe_intervals_measure (device->lanes[lane], G_MININT64, G_MAXINT64);
}

double
ascend_lanes_cover (const AscendLanes *self, AscendLane lane, guint32 row)
{
  guint32 track = 0;
  gint64 start = 0, duration = 0;

  profpipe_segment_get_event (self->segment, row, NULL, NULL, NULL, &track, &start, &duration);
  duration = MAX (duration, 1);
  if (self->of_track[track] == NULL)
    return 0;
  return (double) profpipe_intervals_measure (self->of_track[track]->lanes[lane], start,
                                              start + duration) /
         (double) duration;
}

void
ascend_lanes_drop_doubles (const AscendLanes *self)
{
  g_autofree AscendLayer *layers = ascend_list_track_layers (self->segment);
  AscendEvents events = ascend_peek_events (self->segment);

  for (guint32 row = 0; row < events.length; row++)
    if (events.roles[row] == PROFPIPE_ROLE_COMMUNICATION &&
        layers[events.tracks[row]] == ASCEND_LAYER_HARDWARE &&
        ascend_lanes_cover (self, ASCEND_LANE_OPERATORS, row) > 0)
      profpipe_segment_set_role (self->segment, row, PROFPIPE_ROLE_OTHER);
}
