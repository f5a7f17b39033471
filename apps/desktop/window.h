/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "pages/results-view.h"
#include "session.h"

#define DESKTOP_TYPE_WINDOW (desktop_window_get_type ())
G_DECLARE_FINAL_TYPE (DesktopWindow, desktop_window, DESKTOP, WINDOW, AdwApplicationWindow)

/* `program` is the command line's path. `settings` may be NULL. */
DesktopWindow *desktop_window_new (GtkApplication *application, const char *program,
                                   GSettings *settings);
void desktop_window_open (DesktopWindow *self, GFile *file);
DesktopSession *desktop_window_get_session (DesktopWindow *self);
DesktopResultsView *desktop_window_get_results (DesktopWindow *self);
