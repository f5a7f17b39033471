/* SPDX-License-Identifier: Apache-2.0 */
#include "raster.h"

#include "palette.h"

#include <math.h>

#define MIN_LABEL_WIDTH 36
#define MIN_PARTED_WIDTH 3

/* The shortest slice still shows. */
#define LEAST_OPACITY 0.45

/* Of what a search does not match. */
#define FADED_OPACITY 0.2

/* One pixel of a row. Its colour is that of what covers most of it. */
typedef struct {
  float cover, largest;
  guint32 slice, role;
  gboolean used, matches;
} Column;

typedef struct {
  const Scene *scene;
  int scale, width, height, row_top;
  gboolean dark;
  double pixels_per_ns;
  Column *columns;
  guint32 *pixels;
  GArray *labels;
} Raster;

static void
cover (Column *column, const ProfpipeStoreBlock *block, double amount)
{
  if (!column->used || amount > column->largest) {
    column->largest = (float) amount;
    column->slice = block->longest;
    column->role = block->role;
  }
  column->cover += (float) amount;
  column->used = TRUE;
}

static void
add_block (const ProfpipeStoreBlock *block, gboolean single, gpointer data)
{
  Raster *self = data;
  double left = MAX ((double) (block->start - self->scene->start) * self->pixels_per_ns, 0);
  double right =
      MIN ((double) (block->end - self->scene->start) * self->pixels_per_ns, self->width);

  if (!single || right - left < 1) {
    cover (&self->columns[CLAMP ((int) ((left + right) / 2), 0, self->width - 1)], block,
           (double) block->busy * self->pixels_per_ns);
    return;
  }

  /* A wide slice has sharp edges, and leaves its last pixel free to part it from the next. */
  int first = (int) lround (left), end = (int) lround (right);
  if (end - first >= MIN_PARTED_WIDTH * self->scale && right < self->width)
    end--;
  for (int x = first; x < end; x++)
    cover (&self->columns[x], block, 1);
  if (end - first >= MIN_LABEL_WIDTH * self->scale) {
    SliceLabel label = { self->scene->store->slices[block->longest].name,
                         self->scene->gutter + first / self->scale, self->row_top,
                         (end - first) / self->scale };

    g_array_append_val (self->labels, label);
  }
}

/* Names differ a little in lightness, so that a repeating pattern of kernels can be seen. */
static guint32
colour_column (const Raster *self, const Column *column)
{
  guint32 colour = palette_get_colour (column->role, self->dark);
  guint32 tint = (self->scene->store->slices[column->slice].name * 0x9e3779b1U) >> 30;
  guint32 alpha = (guint32) (255 * (LEAST_OPACITY + (1 - LEAST_OPACITY) * MIN (column->cover, 1)));

  if (self->scene->matches != NULL)
    alpha = column->matches ? 255 : (guint32) (255 * FADED_OPACITY);

  guint32 pixel = alpha << 24;
  for (int shift = 0; shift < 24; shift += 8) {
    guint32 channel = (colour >> shift) & 0xff;

    channel = self->dark ? channel - channel * tint / 16 : channel + (255 - channel) * tint / 12;
    pixel |= (channel * alpha / 255) << shift;
  }
  return pixel;
}

/* The first match that is in a later row, or in this one and ends at or after `time`. */
static guint
find_match (const Scene *scene, const ProfpipeStoreRow *row, guint low, gint64 time)
{
  for (guint high = scene->matches->len; low < high;) {
    guint middle = low + (high - low) / 2;
    guint32 slice = g_array_index (scene->matches, guint32, middle);

    if (slice < row->first_slice ||
        (slice - row->first_slice < row->n_slices && scene->store->slices[slice].end < time))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* A match shows even where longer slices share its pixel. */
static void
show_matches (Raster *self, const ProfpipeStoreRow *row)
{
  const Scene *scene = self->scene;

  for (guint i = find_match (scene, row, 0, scene->start); i < scene->matches->len;) {
    guint32 number = g_array_index (scene->matches, guint32, i);
    const ProfpipeStoreSlice *slice = &scene->store->slices[number];

    if (number - row->first_slice >= row->n_slices || slice->start > scene->start + scene->length)
      return;

    double left = (double) (slice->start - scene->start) * self->pixels_per_ns;
    double right = (double) (slice->end - scene->start) * self->pixels_per_ns;
    int first = (int) lround (CLAMP (left, 0, self->width - 1));
    int end = (int) lround (CLAMP (right - 1, first + 1, self->width));
    for (int x = first; x < end; x++)
      self->columns[x] = (Column){ 1, 1, number, slice->role, TRUE, TRUE };
    i = find_match (scene, row, i + 1,
                    scene->start +
                        (gint64) MIN (end / self->pixels_per_ns, (double) scene->length));
  }
}

static void
draw_row (Raster *self, guint32 row)
{
  const Scene *scene = self->scene;
  int top = (self->row_top - RULER_HEIGHT) * self->scale;
  int first = MAX (top, 0), end = MIN (top + (ROW_HEIGHT - 1) * self->scale, self->height);

  if (first >= end)
    return;
  memset (self->columns, 0, self->width * sizeof *self->columns);
  profpipe_store_walk (scene->store, row, scene->start, scene->start + scene->length,
                       scene->length / self->width, add_block, self);
  if (scene->matches != NULL)
    show_matches (self, &scene->store->rows[row]);

  guint32 *line = self->pixels + (gsize) first * self->width;
  for (int x = 0; x < self->width; x++) {
    const Column *column = &self->columns[x];

    if (column->used)
      line[x] = x > 0 && column->cover >= 1 && column[-1].cover >= 1 &&
                        column->slice == column[-1].slice && column->matches == column[-1].matches
                    ? line[x - 1]
                    : colour_column (self, column);
  }
  for (int y = 1; y < end - first; y++)
    memcpy (line + (gsize) y * self->width, line, self->width * sizeof *line);
}

GBytes *
raster_draw (const Scene *scene, int scale, gboolean dark, GArray *labels)
{
  int width = (scene->width - scene->gutter) * scale;
  int height = (scene->height - RULER_HEIGHT) * scale;
  g_autofree Column *columns = g_new (Column, width);
  Raster raster = {
    .scene = scene,
    .scale = scale,
    .width = width,
    .height = height,
    .dark = dark,
    .pixels_per_ns = width / (double) scene->length,
    .columns = columns,
    .pixels = g_new0 (guint32, (gsize) width * height),
    .labels = labels,
  };

  for (guint32 lane = 0; lane < scene->store->n_lanes; lane++) {
    for (guint32 depth = 0; depth < scene->places[lane].n_rows; depth++) {
      guint32 row = scene->store->lanes[lane].first_row + scene->places[lane].depth + depth;

      raster.row_top = scene_get_row_top (scene, row);
      draw_row (&raster, row);
    }
  }
  return g_bytes_new_take (raster.pixels, (gsize) width * height * sizeof (guint32));
}
