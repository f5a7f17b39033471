/* SPDX-License-Identifier: Apache-2.0 */
#include "frame-meter.h"

#include "pages/timeline-page.h"

#include <stdlib.h>

#define WARM_UP_FRAMES 10
#define FRAMES 100

typedef enum {
  ZOOM_FULL,
  ZOOM_NAMES,
  ZOOM_CLOSEST,
  N_ZOOMS,
} Zoom;

typedef struct {
  DesktopWindow *window;
  DesktopTimelineView *view;
  Zoom zoom;
  int frame;
  gint64 begun; /* 0 between frames */
  gint64 microseconds[FRAMES];
} Meter;

static const ProfpipeStoreRow *
find_fullest_row (const Scene *scene)
{
  const ProfpipeStoreRow *fullest = scene->store->rows;

  for (guint32 i = 0; i < scene->store->n_rows; i++)
    if (scene_get_row_top (scene, i) < scene->height &&
        scene->store->rows[i].n_slices > fullest->n_slices)
      fullest = &scene->store->rows[i];
  return fullest;
}

/* Every frame shows something else. Zoomed in, it leaps from slice to slice through the capture. */
static gboolean
move (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  Meter *self = data;
  Scene *scene = desktop_timeline_view_get_scene (self->view);
  const ProfpipeStore *store = scene->store;

  /* The window was closed, or given another capture. */
  if (store == NULL)
    return G_SOURCE_REMOVE;

  const ProfpipeStoreRow *row = find_fullest_row (scene);
  gint64 span = store->end - store->start;
  guint64 position =
      (guint64) row->n_slices * (self->frame + WARM_UP_FRAMES) / (FRAMES + WARM_UP_FRAMES);
  gint64 time = store->slices[row->first_slice + position].start;

  self->begun = g_get_monotonic_time ();
  if (self->zoom == ZOOM_FULL)
    scene_show (scene, store->start, span - (self->frame & 1) * (span / 1000));
  else if (self->zoom == ZOOM_NAMES)
    scene_show (scene, time, MIN (span / row->n_slices, span / 20) * 20);
  else
    scene_show (scene, time - MIN_VISIBLE_NS / 2, MIN_VISIBLE_NS);
  desktop_timeline_view_update (self->view);
  return G_SOURCE_REMOVE;
}

static int
compare_times (const void *a, const void *b)
{
  return (*(const gint64 *) a > *(const gint64 *) b) - (*(const gint64 *) a < *(const gint64 *) b);
}

static void
report (Meter *self)
{
  static const char *const names[] = { "full", "20 slices", "closest" };
  const Scene *scene = desktop_timeline_view_get_scene (self->view);

  qsort (self->microseconds, FRAMES, sizeof *self->microseconds, compare_times);
  g_print ("{\"zoom\":\"%s\",\"slices\":%zu,\"width\":%d,\"height\":%d,\"median_us\":%d,\"p95_us\":"
           "%d}\n",
           names[self->zoom], scene->store->n_slices, scene->width, scene->height,
           (int) self->microseconds[FRAMES / 2], (int) self->microseconds[FRAMES * 95 / 100]);
}

static gboolean
close_window (gpointer window)
{
  gtk_window_close (window);
  return G_SOURCE_REMOVE;
}

static void
on_painted (GdkFrameClock *clock, Meter *self)
{
  if (self->begun == 0)
    return;
  if (self->frame >= 0)
    self->microseconds[self->frame] = g_get_monotonic_time () - self->begun;
  self->begun = 0;
  if (++self->frame == FRAMES) {
    report (self);
    self->frame = -WARM_UP_FRAMES;
    self->zoom++;
  }
  if (self->zoom < N_ZOOMS) {
    gtk_widget_add_tick_callback (GTK_WIDGET (self->view), move, self, NULL);
    return;
  }
  g_signal_handlers_disconnect_by_data (clock, self);
  g_idle_add (close_window, self->window);
}

static void
on_changed (DesktopSession *session, Meter *self)
{
  DesktopResultsView *results = desktop_window_get_results (self->window);
  AdwViewStack *stack = desktop_results_view_get_stack (results);

  if (session->state != SESSION_SHOWING && session->state != SESSION_FAILED)
    return;
  if (session->state == SESSION_FAILED || desktop_results_view_get (results)->store == NULL) {
    g_printerr ("profpipe-desktop: %s\n",
                session->state == SESSION_FAILED ? session->cause : "the capture has no timeline");
    exit (EXIT_FAILURE);
  }
  g_signal_handlers_disconnect_by_data (session, self);
  adw_view_stack_set_visible_child_name (stack, "timeline");
  self->view = desktop_timeline_page_get_view (
      DESKTOP_TIMELINE_PAGE (adw_view_stack_get_visible_child (stack)));
  g_signal_connect (gtk_widget_get_frame_clock (GTK_WIDGET (self->window)), "after-paint",
                    G_CALLBACK (on_painted), self);
  gtk_widget_add_tick_callback (GTK_WIDGET (self->view), move, self, NULL);
}

void
frame_meter_attach (DesktopWindow *window)
{
  Meter *self = g_new (Meter, 1);

  *self = (Meter){ .window = window, .frame = -WARM_UP_FRAMES };
  g_object_set_data_full (G_OBJECT (window), "frame-meter", self, g_free);
  g_signal_connect (desktop_window_get_session (window), "changed", G_CALLBACK (on_changed), self);
}
