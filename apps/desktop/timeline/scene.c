/* SPDX-License-Identifier: Apache-2.0 */
#include "scene.h"

#include <math.h>

#define PICK_REACH_PIXELS 3

gboolean
scene_begins_group (const Scene *self, guint32 lane)
{
  return lane == 0 || self->store->lanes[lane].group != self->store->lanes[lane - 1].group;
}

static void
place_lanes (Scene *self)
{
  gint64 top = 0;

  for (guint32 i = 0; i < self->store->n_lanes; i++) {
    top += (scene_begins_group (self, i) ? GROUP_HEIGHT : 0) + LANE_PADDING;
    self->places[i].top = (int) top;
    top += (gint64) self->places[i].n_rows * ROW_HEIGHT + LANE_PADDING;
    top = MIN (top, G_MAXINT / 2);
  }
  self->content_height = (int) top;
}

void
scene_set_store (Scene *self, const ProfpipeStore *store)
{
  g_clear_pointer (&self->places, g_free);
  self->store = store;
  self->selected = PROFPIPE_NONE;
  self->mark_start = 0;
  self->mark_end = -1;
  self->content_height = 0;
  if (store == NULL)
    return;

  self->places = g_new0 (LanePlace, store->n_lanes);
  for (gsize i = 0; i < store->n_lanes; i++)
    self->places[i].n_rows = MIN (store->lanes[i].n_rows, FOLDED_ROWS);
  place_lanes (self);
  scene_show (self, store->start, G_MAXINT64);
}

void
scene_set_size (Scene *self, int width, int height)
{
  self->width = width;
  self->height = height;
  self->gutter = CLAMP (width / 4, 0, 170);
}

void
scene_toggle_lane (Scene *self, guint32 lane)
{
  guint32 all = self->store->lanes[lane].n_rows;

  self->places[lane].n_rows = self->places[lane].n_rows < all ? all : MIN (all, FOLDED_ROWS);
  place_lanes (self);
}

int
scene_get_row_top (const Scene *self, guint32 row)
{
  guint32 lane = self->store->rows[row].lane;

  return RULER_HEIGHT - self->scroll + self->places[lane].top +
         (int) (row - self->store->lanes[lane].first_row) * ROW_HEIGHT;
}

static double
get_pixel_length (const Scene *self)
{
  return (double) self->length / MAX (self->width - self->gutter, 1);
}

double
scene_time_to_x (const Scene *self, gint64 time)
{
  return self->gutter + (double) (time - self->start) / get_pixel_length (self);
}

gint64
scene_x_to_time (const Scene *self, double x)
{
  double offset = (x - self->gutter) * get_pixel_length (self);

  return self->start + llround (CLAMP (offset, 0, (double) self->length));
}

guint32
scene_pick_lane (const Scene *self, double y)
{
  double place = y - RULER_HEIGHT + self->scroll;

  for (guint32 i = 0; i < self->store->n_lanes && y >= RULER_HEIGHT; i++)
    if (place >= self->places[i].top &&
        place < self->places[i].top + (double) self->places[i].n_rows * ROW_HEIGHT)
      return i;
  return PROFPIPE_NONE;
}

guint32
scene_pick_slice (const Scene *self, double x, double y)
{
  guint32 lane = scene_pick_lane (self, y);

  if (lane == PROFPIPE_NONE || x < self->gutter)
    return PROFPIPE_NONE;

  guint32 first = self->store->lanes[lane].first_row;
  guint32 depth = (guint32) ((y - scene_get_row_top (self, first)) / ROW_HEIGHT);
  double reach = MIN (PICK_REACH_PIXELS * get_pixel_length (self), (double) self->length);
  return profpipe_store_find_nearest (self->store, first + depth, scene_x_to_time (self, x),
                                      (gint64) reach);
}

static gint64
get_span (const Scene *self)
{
  return MAX (self->store->end - self->store->start, MIN_VISIBLE_NS);
}

void
scene_show (Scene *self, gint64 start, gint64 length)
{
  self->length = CLAMP (length, MIN_VISIBLE_NS, get_span (self));
  self->start =
      CLAMP (start, self->store->start, self->store->start + get_span (self) - self->length);
}

void
scene_frame (Scene *self, gint64 start, gint64 end)
{
  start = CLAMP (start, self->store->start, self->store->end);
  end = CLAMP (end, start, self->store->end);

  gint64 length = end - start;
  gint64 margin = MAX (MIN (length / 2, get_span (self) - length), MIN_VISIBLE_NS - length);
  scene_show (self, start - margin / 2, length + margin);
}

void
scene_zoom (Scene *self, double factor, double x)
{
  gint64 anchor = scene_x_to_time (self, x);
  double share = (double) (anchor - self->start) / (double) self->length;
  double length = CLAMP ((double) self->length / factor, MIN_VISIBLE_NS, (double) get_span (self));

  scene_show (self, anchor - llround (MIN (share * length, (double) (anchor - self->store->start))),
              llround (length));
}

void
scene_pan (Scene *self, gint64 from, double pixels)
{
  double shift = CLAMP (pixels * get_pixel_length (self), (double) (self->store->start - from),
                        (double) (self->store->end - from));

  scene_show (self, from + llround (shift), self->length);
}

guint32
scene_find_neighbour (const Scene *self, int slices, int rows)
{
  const ProfpipeStore *store = self->store;

  if (self->selected == PROFPIPE_NONE) {
    guint32 row = 0;

    while (row + 1 < store->n_rows && scene_get_row_top (self, row) < RULER_HEIGHT)
      row++;
    return profpipe_store_find_nearest (store, row, self->start + self->length / 2, G_MAXINT64);
  }

  const ProfpipeStoreSlice *slice = &store->slices[self->selected];
  gint64 row = profpipe_store_find_row (store, self->selected);
  if (rows != 0)
    return profpipe_store_find_nearest (store,
                                        (guint32) CLAMP (row + rows, 0, (gint64) store->n_rows - 1),
                                        slice->start + (slice->end - slice->start) / 2, G_MAXINT64);

  gint64 first = store->rows[row].first_slice;
  return (guint32) CLAMP ((gint64) self->selected + slices, first,
                          first + store->rows[row].n_slices - 1);
}
