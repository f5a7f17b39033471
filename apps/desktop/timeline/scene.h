/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "model/slices.h"

#define RULER_HEIGHT 26
#define GROUP_HEIGHT 26
#define ROW_HEIGHT 20
#define LANE_PADDING 3
#define FOLDED_ROWS 6

/* The closest zoom: about a nanosecond to a pixel. */
#define MIN_VISIBLE_NS 1000

typedef struct {
  int top;        /* of its first row, below the ruler, before scrolling */
  guint32 depth;  /* of the first row that is shown */
  guint32 n_rows; /* shown; 0 in a lane that is hidden */
  gboolean is_unfolded, has_heading;
} LanePlace;

/* Which part of a store is shown, and where. It knows no widget. */
typedef struct {
  const ProfpipeStore *store;
  LanePlace *places;
  int content_height;
  int width, height, scroll;
  int gutter; /* the width of the lanes' names */
  gint64 start, length;
  gint64 mark_start, mark_end; /* a highlighted range, if the end is not before the start */
  guint32 selected;
  guint32 device;                   /* the one that is shown, or PROFPIPE_NONE for all */
  guint32 first_skipped, n_skipped; /* lanes that give way to a band, which is at the first's top */
  GArray *matches;                  /* of a search, or NULL; not owned */
  GArray *work;                     /* that the selected slice issued, or NULL; not owned */
} Scene;

/* `store` may be NULL, which frees what the scene holds. The other functions need a store. */
void scene_set_store (Scene *self, const ProfpipeStore *store);
void scene_set_size (Scene *self, int width, int height);

void scene_set_device (Scene *self, guint32 device);
void scene_toggle_lane (Scene *self, guint32 lane);

/* Makes a slice's row one of those that its lane shows. */
void scene_uncover (Scene *self, guint32 slice);

/* Skips the lanes between those of two slices, if both do not fit into the view otherwise. */
void scene_bring_together (Scene *self, guint32 slice, guint32 other);
void scene_skip_none (Scene *self);

gboolean scene_shows_row (const Scene *self, guint32 row);
int scene_get_lane_top (const Scene *self, guint32 lane);

/* A row that is not shown lies where the nearest one does. */
int scene_get_row_top (const Scene *self, guint32 row);

/* These take and give the widget's coordinates. */
double scene_time_to_x (const Scene *self, gint64 time);
gint64 scene_x_to_time (const Scene *self, double x);
guint32 scene_pick_lane (const Scene *self, double y);
gboolean scene_picks_band (const Scene *self, double y);
guint32 scene_pick_slice (const Scene *self, double x, double y);

/* These keep the view within the capture. */
void scene_show (Scene *self, gint64 start, gint64 length);
void scene_frame (Scene *self, gint64 start, gint64 end);
void scene_zoom (Scene *self, double factor, double x);
void scene_pan (Scene *self, gint64 from, double pixels);

/* The slice that lies some slices or rows from the selected one, or else any that is in view. */
guint32 scene_find_neighbour (const Scene *self, int slices, int rows);
