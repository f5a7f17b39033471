/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <adwaita.h>

#define UI_RESOURCE(name) "/io/profpipe/Desktop/ui/" name ".ui"

/* Small widgets for texts from a capture. None of them reads markup. */

AdwActionRow *row_new (const char *title, const char *subtitle);
void row_add_icon (AdwActionRow *row, const char *icon, const char *style, const char *meaning);
GtkWidget *label_new (const char *text, const char *style);

/* Makes a row or a button show a time in the timeline. */
void link_to_range (gpointer actionable, gint64 start, gint64 end, gint64 device);

/* Removes all rows, and hides the list's group. Appending a row shows the group again. */
void list_clear (GtkListBox *list);
void list_append (GtkListBox *list, gpointer row);

void status_set_text (AdwStatusPage *page, const char *text);
