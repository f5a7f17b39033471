/* SPDX-License-Identifier: Apache-2.0 */
#include "chart.h"

#include "pages/rows.h"
#include "palette.h"

#include <math.h>

#define REACH_PIXELS 12

typedef struct {
  const ChartKind *kind;
  gpointer data;
  guint n_items, n_columns;
  guint cursor; /* or PROFPIPE_NONE */
  Canvas canvas;
  GtkLabel *readout;
} Chart;

void
canvas_use_ink (const Canvas *self, double opacity)
{
  cairo_set_source_rgba (self->cr, self->ink.red, self->ink.green, self->ink.blue,
                         self->ink.alpha * opacity);
}

void
canvas_use_role (const Canvas *self, guint32 role, double opacity)
{
  guint32 colour =
      palette_get_colour (role, adw_style_manager_get_dark (adw_style_manager_get_default ()));

  cairo_set_source_rgba (self->cr, (colour >> 16) / 255.0, ((colour >> 8) & 0xff) / 255.0,
                         (colour & 0xff) / 255.0, opacity);
}

void
canvas_write (const Canvas *self, const char *text, double x, double y, double anchor)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (self->widget, text);
  int width = 0, height = 0;

  pango_layout_get_pixel_size (layout, &width, &height);
  canvas_use_ink (self, 0.8);
  cairo_move_to (self->cr, round (MAX (MIN (x - anchor * width, self->width - width), 0)),
                 round (y - height / 2.0));
  pango_cairo_show_layout (self->cr, layout);
  cairo_new_path (self->cr);
}

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  Chart *self = data;

  self->canvas =
      (Canvas){ .cr = cr, .widget = GTK_WIDGET (area), .width = width, .height = height };
  gtk_style_context_get_color (gtk_widget_get_style_context (GTK_WIDGET (area)), &self->canvas.ink);
  cairo_set_line_width (cr, 1);
  self->kind->draw (self->data, &self->canvas);
  if (self->cursor == PROFPIPE_NONE)
    return;

  graphene_rect_t box = self->kind->locate (self->data, &self->canvas, self->cursor);
  canvas_use_ink (&self->canvas, 1);
  cairo_set_line_width (cr, 2);
  cairo_rectangle (cr, box.origin.x, box.origin.y, box.size.width, box.size.height);
  cairo_stroke (cr);
}

static void
set_cursor (Chart *self, guint item)
{
  if (item == self->cursor)
    return;

  g_autofree char *text = item != PROFPIPE_NONE ? self->kind->describe (self->data, item) : NULL;
  self->cursor = item;
  gtk_label_set_text (self->readout, text ?: "");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->canvas.widget),
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text ?: "", -1);
  gtk_widget_set_cursor_from_name (self->canvas.widget, text != NULL ? "pointer" : NULL);
  gtk_widget_queue_draw (self->canvas.widget);
}

/* Of items that lie over each other, it takes the one whose middle is nearest. */
static guint
pick (Chart *self, double x, double y)
{
  double least = G_MAXDOUBLE;
  guint found = PROFPIPE_NONE;

  for (guint i = 0; i < self->n_items; i++) {
    graphene_rect_t box = self->kind->locate (self->data, &self->canvas, i);
    double across = fabs (box.origin.x + box.size.width / 2 - x),
           down = fabs (box.origin.y + box.size.height / 2 - y);

    if (across <= MAX (box.size.width / 2, REACH_PIXELS) &&
        down <= MAX (box.size.height / 2, REACH_PIXELS) && across + down < least) {
      least = across + down;
      found = i;
    }
  }
  return found;
}

static void
on_motion (Chart *self, double x, double y)
{
  set_cursor (self, pick (self, x, y));
}

static void
on_left (Chart *self)
{
  if (!gtk_widget_has_focus (self->canvas.widget))
    set_cursor (self, PROFPIPE_NONE);
}

static void
on_focused (Chart *self)
{
  if (self->cursor == PROFPIPE_NONE)
    set_cursor (self, 0);
}

static void
follow (Chart *self)
{
  if (self->cursor != PROFPIPE_NONE)
    link_follow (self->canvas.widget, self->kind->lead (self->data, self->cursor));
}

static void
on_released (Chart *self, int n_presses, double x, double y)
{
  on_motion (self, x, y);
  follow (self);
}

static gboolean
on_key (Chart *self, guint key, guint code, GdkModifierType state)
{
  gint64 step = (key == GDK_KEY_Right) - (key == GDK_KEY_Left) +
                ((key == GDK_KEY_Down) - (key == GDK_KEY_Up)) * (gint64) self->n_columns;
  gint64 next = self->cursor != PROFPIPE_NONE ? self->cursor + step : 0;

  if (state & GDK_ALT_MASK)
    return GDK_EVENT_PROPAGATE;
  if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter || key == GDK_KEY_space) {
    follow (self);
    return GDK_EVENT_STOP;
  }
  if (step != 0 && next >= 0 && next < self->n_items)
    set_cursor (self, (guint) next);
  return step != 0;
}

static void
chart_free (gpointer data)
{
  Chart *self = data;

  self->kind->free (self->data);
  g_object_unref (self->readout);
  g_free (self);
}

static gpointer
add_controller (Chart *self, gpointer controller, const char *signal, GCallback callback)
{
  g_signal_connect_swapped (controller, signal, callback, self);
  gtk_widget_add_controller (self->canvas.widget, controller);
  return controller;
}

GtkWidget *
chart_new (const ChartKind *kind, gpointer data, const ChartPlan *plan)
{
  Chart *self = g_new0 (Chart, 1);
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 6));
  GtkWidget *area = g_object_new (GTK_TYPE_DRAWING_AREA, "content-height", plan->height,
                                  "focusable", TRUE, "vexpand", plan->n_columns == 1,
                                  "accessible-role", GTK_ACCESSIBLE_ROLE_IMG, NULL);

  *self = (Chart){ kind, data, plan->n_items, plan->n_columns, PROFPIPE_NONE, { .widget = area },
                   NULL };
  self->readout =
      g_object_ref_sink (g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "single-line-mode", TRUE,
                                       "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL));
  g_object_set_data_full (G_OBJECT (area), "chart", self, chart_free);
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (area), draw, self, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (area), GTK_ACCESSIBLE_PROPERTY_LABEL, plan->title,
                                  -1);
  g_signal_connect_swapped (
      add_controller (self, gtk_event_controller_motion_new (), "motion", G_CALLBACK (on_motion)),
      "leave", G_CALLBACK (on_left), self);
  add_controller (self, gtk_event_controller_focus_new (), "enter", G_CALLBACK (on_focused));
  add_controller (self, gtk_event_controller_key_new (), "key-pressed", G_CALLBACK (on_key));
  add_controller (self, gtk_gesture_click_new (), "released", G_CALLBACK (on_released));
  gtk_widget_add_css_class (GTK_WIDGET (box), "chart");
  gtk_box_append (box, area);
  gtk_box_append (box, GTK_WIDGET (self->readout));
  gtk_box_append (box, label_new (plan->note, "detail"));
  return GTK_WIDGET (box);
}
