/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "model/results.h"

#include <adwaita.h>

/* One table of the results at a time, with a search. The operators' has their roofline. */
#define DESKTOP_TYPE_TABLES_PAGE (desktop_tables_page_get_type ())
G_DECLARE_FINAL_TYPE (DesktopTablesPage, desktop_tables_page, DESKTOP, TABLES_PAGE, AdwBin)

/* It keeps to the table of the same name, if these results have one. */
void desktop_tables_page_show (DesktopTablesPage *self, const Results *results);
void desktop_tables_page_begin_search (DesktopTablesPage *self);

const char *desktop_tables_page_get_choice (DesktopTablesPage *self); /* a name, or "" */
void desktop_tables_page_choose (DesktopTablesPage *self, const char *name);

/* The page takes a list that chooses a device of the store, and is told of the choice. */
void desktop_tables_page_set_device_list (DesktopTablesPage *self, GtkWidget *list);
void desktop_tables_page_show_device (DesktopTablesPage *self, guint32 device);
