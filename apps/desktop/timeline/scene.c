/* SPDX-License-Identifier: Apache-2.0 */
#include "scene.h"

#include <math.h>

#define PICK_REACH_PIXELS 3

static gboolean
is_skipped (const Scene *self, guint32 lane)
{
  return lane >= self->first_skipped && lane - self->first_skipped < self->n_skipped;
}

static guint32
count_rows (const Scene *self, guint32 lane)
{
  guint32 all = self->store->lanes[lane].n_rows;

  if (is_skipped (self, lane) || !store_device_has_lane (self->store, self->device, lane))
    return 0;
  return self->places[lane].is_unfolded ? all : MIN (all, FOLDED_ROWS);
}

static void
place_lanes (Scene *self)
{
  const ProfpipeStoreLane *previous = NULL;
  gint64 top = 0;

  for (guint32 i = 0; i < self->store->n_lanes; i++) {
    const ProfpipeStoreLane *lane = &self->store->lanes[i];
    LanePlace *place = &self->places[i];

    place->n_rows = count_rows (self, i);
    place->depth = MIN (place->depth, lane->n_rows - place->n_rows);
    place->has_heading = previous == NULL || previous->group != lane->group;
    place->top = (int) top;
    if (place->n_rows > 0) {
      top += (place->has_heading ? GROUP_HEIGHT : 0) + LANE_PADDING;
      place->top = (int) top;
      top += (gint64) place->n_rows * ROW_HEIGHT + LANE_PADDING;
      previous = lane;
    } else if (self->n_skipped > 0 && i == self->first_skipped) {
      top += ROW_HEIGHT;
    }
    top = MIN (top, G_MAXINT / 2);
  }
  self->content_height = (int) top;
}

void
scene_set_store (Scene *self, const ProfpipeStore *store)
{
  g_clear_pointer (&self->places, g_free);
  self->store = store;
  self->selected = self->device = PROFPIPE_NONE;
  self->n_skipped = 0;
  self->matches = self->work = NULL;
  self->mark_start = 0;
  self->mark_end = -1;
  self->content_height = 0;
  if (store == NULL)
    return;

  self->places = g_new0 (LanePlace, store->n_lanes);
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
scene_skip_none (Scene *self)
{
  self->n_skipped = 0;
  place_lanes (self);
}

void
scene_set_device (Scene *self, guint32 device)
{
  self->device = device;
  scene_skip_none (self);
}

void
scene_toggle_lane (Scene *self, guint32 lane)
{
  self->places[lane].is_unfolded = !self->places[lane].is_unfolded;
  place_lanes (self);
}

gboolean
scene_shows_row (const Scene *self, guint32 row)
{
  guint32 lane = self->store->rows[row].lane, depth = row - self->store->lanes[lane].first_row;
  const LanePlace *place = &self->places[lane];

  return depth >= place->depth && depth < place->depth + place->n_rows;
}

void
scene_uncover (Scene *self, guint32 slice)
{
  guint32 row = profpipe_store_find_row (self->store, slice), lane = self->store->rows[row].lane;
  guint32 depth = row - self->store->lanes[lane].first_row;

  if (!store_device_has_lane (self->store, self->device, lane))
    scene_set_device (self, PROFPIPE_NONE);
  if (is_skipped (self, lane))
    scene_skip_none (self);
  if (!scene_shows_row (self, row))
    self->places[lane].depth = depth - MIN (depth, FOLDED_ROWS / 2);
  place_lanes (self);
}

void
scene_bring_together (Scene *self, guint32 slice, guint32 other)
{
  guint32 one = store_find_lane (self->store, slice), two = store_find_lane (self->store, other);
  guint32 upper = MIN (one, two), lower = MAX (one, two);

  scene_skip_none (self);

  int bottom = self->places[lower].top + (int) self->places[lower].n_rows * ROW_HEIGHT;
  if (lower - upper < 2 ||
      bottom - self->places[upper].top + GROUP_HEIGHT + ROW_HEIGHT <= self->height - RULER_HEIGHT)
    return;
  self->first_skipped = upper + 1;
  self->n_skipped = lower - upper - 1;
  place_lanes (self);
}

int
scene_get_lane_top (const Scene *self, guint32 lane)
{
  return RULER_HEIGHT - self->scroll + self->places[lane].top;
}

int
scene_get_row_top (const Scene *self, guint32 row)
{
  guint32 lane = self->store->rows[row].lane;
  const LanePlace *place = &self->places[lane];
  int below = (int) (row - self->store->lanes[lane].first_row) - (int) place->depth;

  return scene_get_lane_top (self, lane) +
         CLAMP (below, 0, MAX ((int) place->n_rows - 1, 0)) * ROW_HEIGHT;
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

gboolean
scene_picks_band (const Scene *self, double y)
{
  double below = self->n_skipped > 0 ? y - scene_get_lane_top (self, self->first_skipped) : -1;

  return y >= RULER_HEIGHT && below >= 0 && below < ROW_HEIGHT;
}

guint32
scene_pick_slice (const Scene *self, double x, double y)
{
  guint32 lane = scene_pick_lane (self, y);

  if (lane == PROFPIPE_NONE || x < self->gutter)
    return PROFPIPE_NONE;

  guint32 first = self->store->lanes[lane].first_row + self->places[lane].depth;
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

/* Of the part that is in view, so that going up or down through a long slice keeps the place. */
static gint64
find_middle (const Scene *self, const ProfpipeStoreSlice *slice)
{
  gint64 start = CLAMP (self->start, slice->start, slice->end);
  gint64 end = CLAMP (self->start + self->length, slice->start, slice->end);

  return start + (end - start) / 2;
}

/* The next row of the chosen device, or `row` if there is none. */
static guint32
step_row (const Scene *self, guint32 row, int step)
{
  for (gint64 next = (gint64) row + step; next >= 0 && next < (gint64) self->store->n_rows;
       next += step)
    if (self->places[self->store->rows[next].lane].n_rows > 0)
      return (guint32) next;
  return row;
}

guint32
scene_find_neighbour (const Scene *self, int slices, int rows)
{
  const ProfpipeStore *store = self->store;

  if (self->selected == PROFPIPE_NONE) {
    guint32 row = 0;

    while (row + 1 < store->n_rows &&
           (!scene_shows_row (self, row) || scene_get_row_top (self, row) < RULER_HEIGHT))
      row++;
    return profpipe_store_find_nearest (store, row, self->start + self->length / 2, G_MAXINT64);
  }

  const ProfpipeStoreSlice *slice = &store->slices[self->selected];
  gint64 row = profpipe_store_find_row (store, self->selected);
  if (rows != 0)
    return profpipe_store_find_nearest (store, step_row (self, (guint32) row, rows > 0 ? 1 : -1),
                                        find_middle (self, slice), G_MAXINT64);

  gint64 first = store->rows[row].first_slice;
  return (guint32) CLAMP ((gint64) self->selected + slices, first,
                          first + store->rows[row].n_slices - 1);
}
