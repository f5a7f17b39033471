/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <adwaita.h>

#define DESKTOP_TYPE_APPLICATION (desktop_application_get_type ())
G_DECLARE_FINAL_TYPE (DesktopApplication, desktop_application, DESKTOP, APPLICATION, AdwApplication)

/* `program` is the command line's path. `settings` may be NULL. */
GApplication *desktop_application_new (const char *program, GSettings *settings);
