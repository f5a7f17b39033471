/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "model/place.h"
#include "scene.h"

#include <adwaita.h>

/* Draws a store. It emits `moved` when the time in view changes, and `selected` when the selection
 * does. */
#define DESKTOP_TYPE_TIMELINE_VIEW (desktop_timeline_view_get_type ())
G_DECLARE_FINAL_TYPE (DesktopTimelineView, desktop_timeline_view, DESKTOP, TIMELINE_VIEW, GtkWidget)

/* `store` may be NULL. It must last until another is set. */
void desktop_timeline_view_set_store (DesktopTimelineView *self, const ProfpipeStore *store);
GtkAdjustment *desktop_timeline_view_get_adjustment (DesktopTimelineView *self);

/* Call desktop_timeline_view_update() after changing the scene. */
Scene *desktop_timeline_view_get_scene (DesktopTimelineView *self);
void desktop_timeline_view_update (DesktopTimelineView *self);

/* Selects a slice, or PROFPIPE_NONE, and brings it into view without zooming. */
void desktop_timeline_view_select (DesktopTimelineView *self, guint32 slice);

/* Zooms to a place, and brings its slices' lanes into view. */
void desktop_timeline_view_go (DesktopTimelineView *self, const Place *place);

/* Zooms about the selection, or else the middle. */
void desktop_timeline_view_zoom (DesktopTimelineView *self, double factor);
void desktop_timeline_view_zoom_to_selection (DesktopTimelineView *self);
void desktop_timeline_view_zoom_to_all (DesktopTimelineView *self);
