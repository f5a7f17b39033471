/* SPDX-License-Identifier: Apache-2.0 */
#include "arrows.h"

#include <math.h>

#define MAX_ARROWS 64
#define HEAD_LENGTH 8
#define HEAD_ANGLE 0.45

/* Cairo's coordinates are fixed-point numbers. */
#define FAR_PIXELS 20000

static double
locate (const Scene *scene, guint32 slice, double *y)
{
  *y = CLAMP (scene_get_row_top (scene, profpipe_store_find_row (scene->store, slice)), -FAR_PIXELS,
              FAR_PIXELS) +
       ROW_HEIGHT / 2.0;
  return CLAMP (scene_time_to_x (scene, scene->store->slices[slice].start), -FAR_PIXELS,
                FAR_PIXELS);
}

static void
add_arrow (const Scene *scene, GArray *arrows, guint32 target)
{
  const ProfpipeStoreSlice *slice = &scene->store->slices[target];
  guint32 source = slice->launch != PROFPIPE_NONE ? slice->launch : slice->cause;
  Arrow arrow;

  if (source == PROFPIPE_NONE)
    return;
  arrow.from_x = locate (scene, source, &arrow.from_y);
  arrow.to_x = locate (scene, target, &arrow.to_y);
  if (MAX (arrow.from_x, arrow.to_x) >= scene->gutter &&
      MIN (arrow.from_x, arrow.to_x) <= scene->width)
    g_array_append_val (arrows, arrow);
}

GArray *
arrows_list (const Scene *scene)
{
  GArray *arrows = g_array_new (FALSE, FALSE, sizeof (Arrow));

  add_arrow (scene, arrows, scene->selected);
  /* A slice that holds a whole step would be lost behind its arrows. */
  for (guint i = 0; scene->work != NULL && scene->work->len <= MAX_ARROWS && i < scene->work->len;
       i++)
    add_arrow (scene, arrows, g_array_index (scene->work, guint32, i));
  return arrows;
}

static void
draw_arrow (cairo_t *cr, const Arrow *arrow)
{
  double angle = atan2 (arrow->to_y - arrow->from_y, arrow->to_x - arrow->from_x);

  cairo_move_to (cr, arrow->from_x, arrow->from_y);
  cairo_line_to (cr, arrow->to_x, arrow->to_y);
  cairo_stroke (cr);
  cairo_arc (cr, arrow->from_x, arrow->from_y, 2, 0, 2 * G_PI);
  cairo_fill (cr);
  cairo_move_to (cr, arrow->to_x, arrow->to_y);
  for (int side = -1; side <= 1; side += 2)
    cairo_line_to (cr, arrow->to_x - HEAD_LENGTH * cos (angle + side * HEAD_ANGLE),
                   arrow->to_y - HEAD_LENGTH * sin (angle + side * HEAD_ANGLE));
  cairo_fill (cr);
}

void
arrows_paint (const Scene *scene, GtkSnapshot *snapshot, const GdkRGBA *ink)
{
  g_autoptr (GArray) arrows = arrows_list (scene);

  if (arrows->len == 0)
    return;

  cairo_t *cr = gtk_snapshot_append_cairo (
      snapshot,
      &GRAPHENE_RECT_INIT ((float) scene->gutter, 0, (float) (scene->width - scene->gutter),
                           (float) scene->height));
  gdk_cairo_set_source_rgba (cr, ink);
  cairo_set_line_width (cr, 1.25);
  for (guint i = 0; i < arrows->len; i++)
    draw_arrow (cr, &g_array_index (arrows, Arrow, i));
  cairo_destroy (cr);
}
