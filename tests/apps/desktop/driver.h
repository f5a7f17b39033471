/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "support.h"
#include "window.h"

#define DEMO test_glob (SOURCE_ROOT "/data/demo", "*_ascend_ms")

/* Turns the main loop until a condition holds. The limit only keeps a fault from hanging. */
#define wait_until(condition)                                                                      \
  for (gint64 limit = g_get_monotonic_time () + 60 * G_TIME_SPAN_SECOND; !(condition);)            \
  turn_main_loop (limit, #condition)

void turn_main_loop (gint64 limit, const char *awaited);
void wait_for_frame (DesktopWindow *window);
void wait_for_state (DesktopWindow *window, SessionState state);

/* Opens a path as an argument would, and returns the window that took it. */
DesktopWindow *open_path (const char *path);
DesktopWindow *open_until (const char *path, SessionState state);
const Results *get_results (DesktopWindow *window);

/* The texts that a user would see in a widget, a line each. */
const char *read_screen (gpointer widget);

/* The first widget on the screen of a type and, unless that is NULL, with a text in it. */
gpointer find_widget (gpointer root, GType type, const char *text);
void press (DesktopWindow *window, const char *label);
GtkWidget *show_page (DesktopWindow *window, const char *name);
void type_key (gpointer view, guint key, GdkModifierType state);

/* Chooses from the first drop-down list. */
void choose (gpointer root, const char *text);
GtkColumnView *choose_table (DesktopWindow *window, const char *title);

gpointer find_controller (gpointer widget, GType type);

/* The address of the tests' own session bus, or NULL without dbus-daemon. */
const char *get_bus_address (void);
const char *get_service_folder (void);

void add_window_tests (void);
void add_link_tests (void);
void add_integration_tests (void);
