/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <adwaita.h>

/* The paths that were opened last. `settings` may be NULL, and the list is then empty. */

void recent_add (GSettings *settings, const char *path);

/* Fills a list and a menu with items that activate `win.open-path`. */
void recent_show (GSettings *settings, GtkListBox *list, GMenu *menu);
