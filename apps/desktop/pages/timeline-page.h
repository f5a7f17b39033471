/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "model/results.h"
#include "timeline/timeline-view.h"

#include <adwaita.h>

/* The timeline with its controls, and the details of the selection. */
#define DESKTOP_TYPE_TIMELINE_PAGE (desktop_timeline_page_get_type ())
G_DECLARE_FINAL_TYPE (DesktopTimelinePage, desktop_timeline_page, DESKTOP, TIMELINE_PAGE, AdwBin)

void desktop_timeline_page_show (DesktopTimelinePage *self, const Results *results);
DesktopTimelineView *desktop_timeline_page_get_view (DesktopTimelinePage *self);
GtkDropDown *desktop_timeline_page_get_device_list (DesktopTimelinePage *self);
guint32 desktop_timeline_page_get_device (DesktopTimelinePage *self); /* or PROFPIPE_NONE */
void desktop_timeline_page_begin_search (DesktopTimelinePage *self);
void desktop_timeline_page_go (DesktopTimelinePage *self, const Place *place);

/* What is in view, selected and searched for, as a floating value. */
GVariant *desktop_timeline_page_save (DesktopTimelinePage *self);
void desktop_timeline_page_restore (DesktopTimelinePage *self, GVariant *state);
