/* SPDX-License-Identifier: Apache-2.0 */
#include "painter.h"

#include "arrows.h"
#include "model/format.h"
#include "raster.h"

#include <glib/gi18n.h>
#include <math.h>

#define TEXT_INSET 4
#define NAME_INSET 12
#define MIN_TICK_DISTANCE 110
#define TWO_ENDS_WIDTH 88
#define SHORT_NAME_WIDTH 120
#define THREAD "thread "
#define MAX_KEPT_LAYOUTS 4096

/* Names are laid out for widths in steps, so that a zoom can reuse most of them. */
#define WIDTH_STEP 8
#define MAX_LABEL_WIDTH 800

struct Painter {
  GtkWidget *widget;
  GHashTable *layouts; /* by name and width */

  /* For the frame at hand. */
  const Scene *scene;
  GtkSnapshot *snapshot;
  GdkRGBA ink, accent;
};

Painter *
painter_new (GtkWidget *widget)
{
  Painter *self = g_new0 (Painter, 1);

  self->widget = widget;
  self->layouts = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, g_object_unref);
  return self;
}

void
painter_free (Painter *self)
{
  g_hash_table_unref (self->layouts);
  g_free (self);
}

static PangoLayout *
lay_out (Painter *self, const char *text, int width, gboolean bold)
{
  g_autofree char *shortened = format_shortened (text, MAX_LABEL_WIDTH / 4);
  PangoLayout *layout = gtk_widget_create_pango_layout (self->widget, shortened);

  pango_layout_set_single_paragraph_mode (layout, TRUE);
  pango_layout_set_auto_dir (layout, FALSE);
  /* Names of operators and threads mostly differ at their ends. */
  pango_layout_set_ellipsize (layout, width >= TWO_ENDS_WIDTH ? PANGO_ELLIPSIZE_MIDDLE
                                                              : PANGO_ELLIPSIZE_END);
  pango_layout_set_width (layout, MAX (width, 0) * PANGO_SCALE);
  if (bold) {
    g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

    pango_attr_list_insert (attributes, pango_attr_weight_new (PANGO_WEIGHT_BOLD));
    pango_layout_set_attributes (layout, attributes);
  }
  return layout;
}

static PangoLayout *
get_name_layout (Painter *self, guint32 name, int width, gboolean bold)
{
  int steps = CLAMP (width, 0, MAX_LABEL_WIDTH) / WIDTH_STEP;
  gint64 key = ((gint64) name << 8) | (steps << 1) | bold;
  PangoLayout *layout = g_hash_table_lookup (self->layouts, &key);

  if (layout == NULL) {
    layout = lay_out (self, self->scene->store->names + name, steps * WIDTH_STEP, bold);
    g_hash_table_insert (self->layouts, g_memdup2 (&key, sizeof key), layout);
  }
  return layout;
}

static GdkRGBA
fade (GdkRGBA colour, double opacity)
{
  colour.alpha *= (float) opacity;
  return colour;
}

static void
fill (Painter *self, GdkRGBA colour, double x, double y, double width, double height)
{
  gtk_snapshot_append_color (
      self->snapshot, &colour,
      &GRAPHENE_RECT_INIT ((float) x, (float) y, (float) width, (float) height));
}

/* Centres the text in a band of `height`. */
static void
write_text (Painter *self, PangoLayout *layout, GdkRGBA colour, int x, int y, int height)
{
  int text_height = 0;

  pango_layout_get_pixel_size (layout, NULL, &text_height);
  y += (height - text_height) / 2;
  gtk_snapshot_save (self->snapshot);
  gtk_snapshot_translate (self->snapshot, &GRAPHENE_POINT_INIT ((float) x, (float) y));
  gtk_snapshot_append_layout (self->snapshot, layout, &colour);
  gtk_snapshot_restore (self->snapshot);
}

/* The least of 1, 2, 5, 10, 20... nanoseconds that leaves room for a label. */
static gint64
choose_tick (const Scene *scene)
{
  double least = (double) scene->length * MIN_TICK_DISTANCE /
                 MAX (scene->width - scene->gutter, MIN_TICK_DISTANCE * 2);
  gint64 power = 1;

  while ((double) power * 5 < least)
    power *= 10;
  return power * ((double) power >= least ? 1 : (double) power * 2 >= least ? 2 : 5);
}

static void
paint_ruler (Painter *self)
{
  const Scene *scene = self->scene;
  gint64 tick = choose_tick (scene), from = scene->start - scene->store->start;

  for (gint64 i = from / tick + (from % tick != 0); i <= (from + scene->length) / tick; i++) {
    int x = (int) scene_time_to_x (scene, scene->store->start + i * tick);
    g_autofree char *text = format_time (i * tick, tick);
    g_autoptr (PangoLayout) layout = lay_out (self, text, MIN_TICK_DISTANCE, FALSE);
    int width = 0;

    pango_layout_get_pixel_size (layout, &width, NULL);
    fill (self, fade (self->ink, 0.1), x, 0, 1, scene->height);
    if (x + TEXT_INSET + 1 + width <= scene->width)
      write_text (self, layout, fade (self->ink, 0.75), x + TEXT_INSET + 1, 0, RULER_HEIGHT);
  }
  fill (self, fade (self->ink, 0.15), 0, RULER_HEIGHT - 1, scene->width, 1);
}

static void
paint_lane_name (Painter *self, guint32 number, int top, int height)
{
  const Scene *scene = self->scene;
  const ProfpipeStoreLane *lane = &scene->store->lanes[number];
  guint32 hidden = lane->n_rows - scene->places[number].n_rows;
  int width = scene->gutter - NAME_INSET - TEXT_INSET;
  guint32 name = lane->name;

  /* In a narrow window, all threads would read alike. */
  if (width < SHORT_NAME_WIDTH &&
      g_ascii_strncasecmp (scene->store->names + name, THREAD, strlen (THREAD)) == 0)
    name += strlen (THREAD);
  /* The name of a tall lane stays in view. */
  top = CLAMP (RULER_HEIGHT, top, top + MAX (height - 2 * ROW_HEIGHT, 0));
  write_text (self, get_name_layout (self, name, width, FALSE), self->ink, NAME_INSET, top,
              ROW_HEIGHT);
  if (lane->n_rows <= FOLDED_ROWS)
    return;

  g_autofree char *more =
      g_strdup_printf (ngettext ("%u more row", "%u more rows", hidden), hidden);
  g_autoptr (PangoLayout) layout =
      lay_out (self, hidden > 0 ? more : _ ("Fewer rows"), width, FALSE);
  write_text (self, layout, self->accent, NAME_INSET, top + ROW_HEIGHT, ROW_HEIGHT);
}

static void
paint_lanes (Painter *self)
{
  const Scene *scene = self->scene;

  for (guint32 i = 0; i < scene->store->n_lanes; i++) {
    const ProfpipeStoreLane *lane = &scene->store->lanes[i];
    int top = scene_get_lane_top (scene, i);
    int height = (int) scene->places[i].n_rows * ROW_HEIGHT;
    int heading = top - LANE_PADDING - GROUP_HEIGHT;

    if (height == 0 || top + height < 0 || heading > scene->height)
      continue;
    if (scene->places[i].has_heading) {
      fill (self, fade (self->ink, 0.07), 0, heading, scene->width, GROUP_HEIGHT);
      write_text (self,
                  get_name_layout (self, lane->group_name, scene->width - 2 * NAME_INSET, TRUE),
                  self->ink, NAME_INSET, heading, GROUP_HEIGHT);
    } else {
      fill (self, fade (self->ink, 0.07), 0, top - LANE_PADDING, scene->width, 1);
    }
    paint_lane_name (self, i, top, height);
  }
}

static void
paint_band (Painter *self)
{
  const Scene *scene = self->scene;
  int top = scene_get_lane_top (scene, scene->first_skipped);
  g_autoptr (PangoLayout) layout =
      lay_out (self, _ ("Show the lanes between"), scene->width - 2 * NAME_INSET, FALSE);

  fill (self, fade (self->accent, 0.1), 0, top, scene->width, ROW_HEIGHT - 1);
  write_text (self, layout, self->accent, NAME_INSET, top, ROW_HEIGHT);
}

static void
paint_slices (Painter *self)
{
  const Scene *scene = self->scene;
  gboolean dark = adw_style_manager_get_dark (adw_style_manager_get_default ());
  int scale = gtk_widget_get_scale_factor (self->widget);
  int width = scene->width - scene->gutter, height = scene->height - RULER_HEIGHT;
  g_autoptr (GArray) labels = g_array_new (FALSE, FALSE, sizeof (SliceLabel));
  g_autoptr (GBytes) pixels = raster_draw (scene, scale, dark, labels);
  g_autoptr (GdkTexture) texture =
      gdk_memory_texture_new (width * scale, height * scale, GDK_MEMORY_DEFAULT, pixels,
                              (gsize) width * scale * sizeof (guint32));
  GdkRGBA ink = dark ? (GdkRGBA){ 1, 1, 1, 1 } : (GdkRGBA){ 0, 0, 0, 0.85F };

  gtk_snapshot_append_texture (
      self->snapshot, texture,
      &GRAPHENE_RECT_INIT ((float) scene->gutter, RULER_HEIGHT, (float) width, (float) height));
  for (guint i = 0; i < labels->len; i++) {
    const SliceLabel *label = &g_array_index (labels, SliceLabel, i);

    write_text (self, get_name_layout (self, label->name, label->width - TEXT_INSET, FALSE), ink,
                label->x + TEXT_INSET, label->y, ROW_HEIGHT - 1);
  }
}

/* Returns whether any of the range is in view. */
static gboolean
place_range (const Scene *scene, gint64 start, gint64 end, double *left, double *width)
{
  *left = floor (MAX (scene_time_to_x (scene, start), scene->gutter));
  *width = MAX (ceil (MIN (scene_time_to_x (scene, end), scene->width)) - *left, 1);
  return start <= end && end >= scene->start && start <= scene->start + scene->length;
}

static void
paint_mark (Painter *self)
{
  const Scene *scene = self->scene;
  double left = 0, width = 0;

  if (!place_range (scene, scene->mark_start, scene->mark_end, &left, &width))
    return;
  fill (self, fade (self->accent, 0.1), left, 0, width, scene->height);
  fill (self, self->accent, left, RULER_HEIGHT - 3, width, 3);
  if (scene->mark_start >= scene->start)
    fill (self, self->accent, left, RULER_HEIGHT, 1, scene->height);
  if (scene->mark_end <= scene->start + scene->length)
    fill (self, self->accent, left + width - 1, RULER_HEIGHT, 1, scene->height);
}

static void
paint_selection (Painter *self)
{
  const Scene *scene = self->scene;
  const ProfpipeStoreSlice *slice = &scene->store->slices[scene->selected];
  guint32 row = profpipe_store_find_row (scene->store, scene->selected);
  GdkRGBA ink = self->ink;
  double left = 0, width = 0;
  GskRoundedRect outline;

  if (!scene_shows_row (scene, row) ||
      !place_range (scene, slice->start, slice->end, &left, &width))
    return;
  gsk_rounded_rect_init_from_rect (&outline,
                                   &GRAPHENE_RECT_INIT ((float) left - 2,
                                                        (float) scene_get_row_top (scene, row) - 2,
                                                        (float) width + 3, ROW_HEIGHT + 3),
                                   2);
  gtk_snapshot_append_border (self->snapshot, &outline, (float[]){ 2, 2, 2, 2 },
                              (GdkRGBA[]){ ink, ink, ink, ink });
}

void
painter_paint (Painter *self, const Scene *scene, GtkSnapshot *snapshot)
{
  GtkStyleContext *style = gtk_widget_get_style_context (self->widget);

  if (scene->width <= scene->gutter || scene->height <= RULER_HEIGHT)
    return;
  if (g_hash_table_size (self->layouts) > MAX_KEPT_LAYOUTS)
    g_hash_table_remove_all (self->layouts);
  self->scene = scene;
  self->snapshot = snapshot;
  gtk_style_context_get_color (style, &self->ink);
  if (!gtk_style_context_lookup_color (style, "accent_color", &self->accent))
    self->accent = self->ink;

  paint_ruler (self);
  gtk_snapshot_push_clip (snapshot, &GRAPHENE_RECT_INIT (0, RULER_HEIGHT, (float) scene->width,
                                                         (float) scene->height - RULER_HEIGHT));
  paint_lanes (self);
  if (scene->n_skipped > 0)
    paint_band (self);
  paint_slices (self);
  if (scene->selected != PROFPIPE_NONE) {
    paint_selection (self);
    arrows_paint (scene, snapshot, &self->ink);
  }
  gtk_snapshot_pop (snapshot);
  paint_mark (self);
}
