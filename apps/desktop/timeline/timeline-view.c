/* SPDX-License-Identifier: Apache-2.0 */
#include "timeline-view.h"

#include "input.h"
#include "model/format.h"
#include "painter.h"

struct _DesktopTimelineView {
  GtkWidget parent_instance;

  Scene scene;
  Painter *painter;
  GtkAdjustment *adjustment;
  guint32 wanted[2]; /* slices to scroll to at the next allocation, when the height is known */
};

G_DEFINE_FINAL_TYPE (DesktopTimelineView, desktop_timeline_view, GTK_TYPE_WIDGET)

static guint moved_signal, selected_signal;

Scene *
desktop_timeline_view_get_scene (DesktopTimelineView *self)
{
  return &self->scene;
}

GtkAdjustment *
desktop_timeline_view_get_adjustment (DesktopTimelineView *self)
{
  return self->adjustment;
}

static void
configure_adjustment (DesktopTimelineView *self)
{
  int page = MAX (self->scene.height - RULER_HEIGHT, 0);

  gtk_adjustment_configure (self->adjustment, self->scene.scroll, 0,
                            MAX (self->scene.content_height, page), 2 * ROW_HEIGHT, page * 0.9,
                            page);
}

void
desktop_timeline_view_update (DesktopTimelineView *self)
{
  if (self->scene.content_height != (int) gtk_adjustment_get_upper (self->adjustment))
    configure_adjustment (self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
  g_signal_emit (self, moved_signal, 0);
}

void
desktop_timeline_view_set_store (DesktopTimelineView *self, const ProfpipeStore *store)
{
  g_clear_pointer (&self->painter, painter_free);
  scene_set_store (&self->scene, store);
  self->wanted[0] = self->wanted[1] = PROFPIPE_NONE;
  gtk_adjustment_set_value (self->adjustment, 0);
  desktop_timeline_view_update (self);
  g_signal_emit (self, selected_signal, 0);
}

static void
reveal (DesktopTimelineView *self, guint32 number)
{
  Scene *scene = &self->scene;
  const ProfpipeStoreSlice *slice = &scene->store->slices[number];

  scene_uncover (scene, number);
  if (slice->end < scene->start || slice->start > scene->start + scene->length)
    scene_show (scene, slice->start - scene->length / 2, scene->length);
  self->wanted[0] = number;
  self->wanted[1] = PROFPIPE_NONE;
  gtk_widget_queue_allocate (GTK_WIDGET (self));
}

void
desktop_timeline_view_select (DesktopTimelineView *self, guint32 slice)
{
  self->scene.selected = slice;
  if (slice != PROFPIPE_NONE)
    reveal (self, slice);
  desktop_timeline_view_update (self);
  g_signal_emit (self, selected_signal, 0);
}

void
desktop_timeline_view_go (DesktopTimelineView *self, const Place *place)
{
  Scene *scene = &self->scene;

  scene->mark_start = place->start;
  scene->mark_end = place->is_marked ? place->end : place->start - 1;
  scene_set_device (scene, place->device);
  scene_frame (scene, place->start, place->end);
  gtk_adjustment_set_value (self->adjustment, 0);
  if (place->companion != PROFPIPE_NONE)
    scene_uncover (scene, place->companion);
  desktop_timeline_view_select (self, place->slice);
  self->wanted[1] = place->companion;
  gtk_widget_queue_allocate (GTK_WIDGET (self));
}

void
desktop_timeline_view_zoom (DesktopTimelineView *self, double factor)
{
  Scene *scene = &self->scene;
  double x = (scene->gutter + scene->width) / 2.0;

  if (scene->selected != PROFPIPE_NONE) {
    const ProfpipeStoreSlice *slice = &scene->store->slices[scene->selected];
    double middle = scene_time_to_x (scene, slice->start + (slice->end - slice->start) / 2);

    x = middle >= scene->gutter && middle <= scene->width ? middle : x;
  }
  scene_zoom (scene, factor, x);
  desktop_timeline_view_update (self);
}

void
desktop_timeline_view_zoom_to_selection (DesktopTimelineView *self)
{
  Scene *scene = &self->scene;

  if (scene->selected != PROFPIPE_NONE)
    scene_frame (scene, scene->store->slices[scene->selected].start,
                 scene->store->slices[scene->selected].end);
  else if (scene->mark_start <= scene->mark_end)
    scene_frame (scene, scene->mark_start, scene->mark_end);
  desktop_timeline_view_update (self);
}

void
desktop_timeline_view_zoom_to_all (DesktopTimelineView *self)
{
  scene_show (&self->scene, self->scene.store->start, G_MAXINT64);
  desktop_timeline_view_update (self);
}

static void
on_scrolled (DesktopTimelineView *self)
{
  self->scene.scroll = (int) gtk_adjustment_get_value (self->adjustment);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

/* Shows its lane with the heading if there is room, and in any case its row. */
static void
scroll_to (DesktopTimelineView *self, guint32 slice)
{
  const Scene *scene = &self->scene;

  if (slice == PROFPIPE_NONE)
    return;

  guint32 row = profpipe_store_find_row (scene->store, slice);
  const LanePlace *place = &scene->places[scene->store->rows[row].lane];
  int top = scene_get_row_top (scene, row) + scene->scroll - RULER_HEIGHT;
  if (place->n_rows <= FOLDED_ROWS)
    gtk_adjustment_clamp_page (self->adjustment,
                               place->top - LANE_PADDING - (place->has_heading ? GROUP_HEIGHT : 0),
                               place->top + (int) place->n_rows * ROW_HEIGHT + LANE_PADDING);
  gtk_adjustment_clamp_page (self->adjustment, top - LANE_PADDING, top + ROW_HEIGHT + LANE_PADDING);
}

static void
size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  DesktopTimelineView *self = DESKTOP_TIMELINE_VIEW (widget);
  Scene *scene = &self->scene;

  scene_set_size (scene, width, height);
  if (self->wanted[0] != PROFPIPE_NONE && self->wanted[1] != PROFPIPE_NONE)
    scene_bring_together (scene, self->wanted[0], self->wanted[1]);
  configure_adjustment (self);
  scroll_to (self, self->wanted[1]);
  scroll_to (self, self->wanted[0]);
  self->wanted[0] = self->wanted[1] = PROFPIPE_NONE;
}

static void
snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  DesktopTimelineView *self = DESKTOP_TIMELINE_VIEW (widget);

  if (self->scene.store == NULL)
    return;
  if (self->painter == NULL)
    self->painter = painter_new (widget);
  painter_paint (self->painter, &self->scene, snapshot);
}

static gboolean
query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  const Scene *scene = &DESKTOP_TIMELINE_VIEW (widget)->scene;
  const ProfpipeStore *store = scene->store;
  guint32 lane = store != NULL && !by_keyboard ? scene_pick_lane (scene, y) : PROFPIPE_NONE;

  if (lane == PROFPIPE_NONE)
    return FALSE;
  if (x < scene->gutter) {
    g_autofree char *name = format_shortened (store->names + store->lanes[lane].name, 200);

    gtk_tooltip_set_text (tooltip, name);
    return TRUE;
  }

  guint32 number = scene_pick_slice (scene, x, y);
  if (number == PROFPIPE_NONE)
    return FALSE;

  const ProfpipeStoreSlice *slice = &store->slices[number];
  g_autofree char *name = format_shortened (store->names + slice->name, 200);
  g_autofree char *duration = format_duration ((double) (slice->end - slice->start));
  g_autofree char *text = g_strconcat (name, "\n", duration, NULL);
  gtk_tooltip_set_text (tooltip, text);
  return TRUE;
}

static void
desktop_timeline_view_finalize (GObject *object)
{
  DesktopTimelineView *self = DESKTOP_TIMELINE_VIEW (object);

  scene_set_store (&self->scene, NULL);
  g_clear_pointer (&self->painter, painter_free);
  g_object_unref (self->adjustment);
  G_OBJECT_CLASS (desktop_timeline_view_parent_class)->finalize (object);
}

static void
desktop_timeline_view_class_init (DesktopTimelineViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = desktop_timeline_view_finalize;
  widget_class->size_allocate = size_allocate;
  widget_class->snapshot = snapshot;
  widget_class->query_tooltip = query_tooltip;
  gtk_widget_class_set_css_name (widget_class, "timeline");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
  moved_signal = g_signal_new ("moved", DESKTOP_TYPE_TIMELINE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL,
                               NULL, NULL, G_TYPE_NONE, 0);
  selected_signal = g_signal_new ("selected", DESKTOP_TYPE_TIMELINE_VIEW, G_SIGNAL_RUN_LAST, 0,
                                  NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
desktop_timeline_view_init (DesktopTimelineView *self)
{
  GtkWidget *widget = GTK_WIDGET (self);

  scene_set_store (&self->scene, NULL);
  self->wanted[0] = self->wanted[1] = PROFPIPE_NONE;
  self->adjustment = g_object_ref_sink (gtk_adjustment_new (0, 0, 0, 0, 0, 0));
  g_signal_connect_object (self->adjustment, "value-changed", G_CALLBACK (on_scrolled), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (gtk_widget_queue_draw), self, G_CONNECT_SWAPPED);
  gtk_widget_set_focusable (widget, TRUE);
  gtk_widget_set_has_tooltip (widget, TRUE);
  gtk_widget_set_overflow (widget, GTK_OVERFLOW_HIDDEN);
  /* Time runs to the right in every language. */
  gtk_widget_set_direction (widget, GTK_TEXT_DIR_LTR);
  input_attach (self);
}
