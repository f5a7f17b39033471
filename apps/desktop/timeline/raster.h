/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "scene.h"

/* A slice that is wide enough for its name, in the widget's coordinates. */
typedef struct {
  guint32 name;
  int x, y, width;
} SliceLabel;

/* Draws the slices of all rows in view, as premultiplied ARGB in the machine's byte order. The
 * image covers what lies right of the gutter and below the ruler, at `scale` pixels to a point.
 *
 * One image costs the same however many slices it shows, which a render node for each does not. */
GBytes *raster_draw (const Scene *scene, int scale, gboolean dark, GArray *labels);
