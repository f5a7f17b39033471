/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <adwaita.h>

#define UI_RESOURCE(name) "/io/profpipe/Desktop/ui/" name ".ui"

/* Small widgets for texts from a capture. None of them reads markup. */

AdwActionRow *row_new (const char *title, const char *subtitle);
void row_add_icon (AdwActionRow *row, const char *icon, const char *style, const char *meaning);
GtkWidget *label_new (const char *text, const char *style);

/* Makes a row or a button lead to what place_find() makes of `about`; or goes there now. */
void link_to (gpointer actionable, GVariant *about);
void link_follow (gpointer widget, GVariant *about);

/* Removes all rows, and hides the list's group. Appending a row shows the group again. */
void list_clear (GtkListBox *list);
void list_append (GtkListBox *list, gpointer row);

/* Another drop-down list for the same choice. */
GtkWidget *choice_new_twin (GtkDropDown *original, const char *label);

void status_set_text (AdwStatusPage *page, const char *text);
