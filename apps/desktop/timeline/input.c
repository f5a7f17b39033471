/* SPDX-License-Identifier: Apache-2.0 */
#include "input.h"

#include <math.h>

#define WHEEL_PIXELS 60
#define KEY_PIXELS 80
#define WHEEL_ZOOM 1.3
#define KEY_ZOOM 1.5

typedef struct {
  DesktopTimelineView *view;
  Scene *scene;
  GtkAdjustment *adjustment;
  double pointer_x;

  /* Where the gesture at hand began. */
  gint64 drag_time;
  double drag_scroll, pinch_scale;
  gboolean dragged;
} Input;

static void
scroll_by (Input *self, double pixels)
{
  gtk_adjustment_set_value (self->adjustment, gtk_adjustment_get_value (self->adjustment) + pixels);
}

static void
pan_by (Input *self, double pixels)
{
  scene_pan (self->scene, self->scene->start, pixels);
  desktop_timeline_view_update (self->view);
}

static void
zoom_at (Input *self, double factor, double x)
{
  scene_zoom (self->scene, factor, x);
  desktop_timeline_view_update (self->view);
}

static void
on_motion (GtkEventControllerMotion *controller, double x, double y, Input *self)
{
  self->pointer_x = x;
}

static gboolean
on_scroll (GtkEventControllerScroll *controller, double dx, double dy, Input *self)
{
  GdkModifierType state =
      gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller));
  double unit =
      gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_WHEEL ? WHEEL_PIXELS : 1;

  if (self->scene->store == NULL)
    return GDK_EVENT_PROPAGATE;
  if (state & GDK_CONTROL_MASK) {
    zoom_at (self, pow (WHEEL_ZOOM, -dy * unit / WHEEL_PIXELS), self->pointer_x);
  } else if (state & GDK_SHIFT_MASK) {
    pan_by (self, (dx + dy) * unit);
  } else {
    pan_by (self, dx * unit);
    scroll_by (self, dy * unit);
  }
  return GDK_EVENT_STOP;
}

static void
on_drag_begin (GtkGestureDrag *gesture, double x, double y, Input *self)
{
  self->drag_time = self->scene->start;
  self->drag_scroll = gtk_adjustment_get_value (self->adjustment);
  self->dragged = FALSE;
  gtk_widget_grab_focus (GTK_WIDGET (self->view));
}

static void
on_drag_update (GtkGestureDrag *gesture, double dx, double dy, Input *self)
{
  self->dragged |= gtk_drag_check_threshold (GTK_WIDGET (self->view), 0, 0, (int) dx, (int) dy);
  if (!self->dragged || self->scene->store == NULL)
    return;
  gtk_widget_set_cursor_from_name (GTK_WIDGET (self->view), "grabbing");
  gtk_adjustment_set_value (self->adjustment, self->drag_scroll - dy);
  scene_pan (self->scene, self->drag_time, -dx);
  desktop_timeline_view_update (self->view);
}

static void
on_drag_end (GtkGestureDrag *gesture, double dx, double dy, Input *self)
{
  gtk_widget_set_cursor (GTK_WIDGET (self->view), NULL);
}

static void
on_released (GtkGestureClick *gesture, int n_presses, double x, double y, Input *self)
{
  if (self->scene->store == NULL || self->dragged)
    return;

  guint32 lane = scene_pick_lane (self->scene, y);
  if (scene_picks_band (self->scene, y)) {
    scene_skip_none (self->scene);
    desktop_timeline_view_update (self->view);
  } else if (x < self->scene->gutter && lane != PROFPIPE_NONE) {
    scene_toggle_lane (self->scene, lane);
    desktop_timeline_view_update (self->view);
  } else if (n_presses == 2) {
    desktop_timeline_view_zoom_to_selection (self->view);
  } else {
    desktop_timeline_view_select (self->view, scene_pick_slice (self->scene, x, y));
  }
}

static void
on_pinch_begin (GtkGesture *gesture, GdkEventSequence *sequence, Input *self)
{
  self->pinch_scale = 1;
  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
}

static void
on_pinch (GtkGesture *gesture, double scale, Input *self)
{
  double x = self->pointer_x, y = 0;

  if (self->scene->store == NULL || scale <= 0)
    return;
  gtk_gesture_get_bounding_box_center (gesture, &x, &y);
  zoom_at (self, scale / self->pinch_scale, x);
  self->pinch_scale = scale;
}

static gboolean
move_by_key (Input *self, int right, int down, gboolean selection)
{
  if (selection) {
    desktop_timeline_view_select (self->view, scene_find_neighbour (self->scene, right, down));
  } else {
    pan_by (self, right * KEY_PIXELS);
    scroll_by (self, down * gtk_adjustment_get_step_increment (self->adjustment));
  }
  return GDK_EVENT_STOP;
}

/* W, A, S, D and F work as in other trace viewers. */
static gboolean
use_plain_key (Input *self, guint key)
{
  switch (key) {
  case GDK_KEY_a:
  case GDK_KEY_d:
    return move_by_key (self, key == GDK_KEY_a ? -1 : 1, 0, FALSE);
  case GDK_KEY_w:
  case GDK_KEY_s:
    desktop_timeline_view_zoom (self->view, key == GDK_KEY_w ? KEY_ZOOM : 1 / KEY_ZOOM);
    return GDK_EVENT_STOP;
  case GDK_KEY_f:
    desktop_timeline_view_zoom_to_selection (self->view);
    return GDK_EVENT_STOP;
  case GDK_KEY_l:
  case GDK_KEY_k:
    return gtk_widget_activate_action (
        GTK_WIDGET (self->view),
        key == GDK_KEY_l ? "timeline.select-cause" : "timeline.select-work", NULL);
  case GDK_KEY_u:
    if (self->scene->selected != PROFPIPE_NONE)
      scene_toggle_lane (self->scene, store_find_lane (self->scene->store, self->scene->selected));
    desktop_timeline_view_select (self->view, self->scene->selected);
    return GDK_EVENT_STOP;
  case GDK_KEY_Page_Up:
  case GDK_KEY_Page_Down:
    scroll_by (self, (key == GDK_KEY_Page_Up ? -1 : 1) *
                         gtk_adjustment_get_page_increment (self->adjustment));
    return GDK_EVENT_STOP;
  case GDK_KEY_Escape:
    self->scene->mark_end = self->scene->mark_start - 1;
    scene_skip_none (self->scene);
    desktop_timeline_view_select (self->view, PROFPIPE_NONE);
    return GDK_EVENT_STOP;
  default:
    return GDK_EVENT_PROPAGATE;
  }
}

static gboolean
on_key (GtkEventControllerKey *controller, guint key, guint code, GdkModifierType state,
        Input *self)
{
  int right = (key == GDK_KEY_Right) - (key == GDK_KEY_Left);
  int down = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);

  if (self->scene->store == NULL || (state & GDK_ALT_MASK))
    return GDK_EVENT_PROPAGATE;
  if (right != 0 || down != 0)
    return move_by_key (self, right, down, (state & GDK_CONTROL_MASK) != 0);
  return !(state & GDK_CONTROL_MASK) && use_plain_key (self, gdk_keyval_to_lower (key));
}

static gpointer
add_controller (Input *self, gpointer controller, const char *signal, GCallback callback)
{
  g_signal_connect (controller, signal, callback, self);
  gtk_widget_add_controller (GTK_WIDGET (self->view), controller);
  return controller;
}

void
input_attach (DesktopTimelineView *view)
{
  Input *self = g_new0 (Input, 1);

  self->view = view;
  self->scene = desktop_timeline_view_get_scene (view);
  self->adjustment = desktop_timeline_view_get_adjustment (view);
  g_object_set_data_full (G_OBJECT (view), "input", self, g_free);

  GtkGesture *drag =
      add_controller (self, gtk_gesture_drag_new (), "drag-begin", G_CALLBACK (on_drag_begin));
  g_signal_connect (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect (drag, "drag-end", G_CALLBACK (on_drag_end), self);

  GtkGesture *pinch =
      add_controller (self, gtk_gesture_zoom_new (), "begin", G_CALLBACK (on_pinch_begin));
  g_signal_connect (pinch, "scale-changed", G_CALLBACK (on_pinch), self);

  add_controller (self, gtk_gesture_click_new (), "released", G_CALLBACK (on_released));
  add_controller (self, gtk_event_controller_motion_new (), "motion", G_CALLBACK (on_motion));
  add_controller (self, gtk_event_controller_key_new (), "key-pressed", G_CALLBACK (on_key));
  add_controller (self, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES),
                  "scroll", G_CALLBACK (on_scroll));
}
