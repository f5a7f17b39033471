/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "model/results.h"

#include <adwaita.h>

/* The findings, and where the time of each device and step went. */
#define DESKTOP_TYPE_OVERVIEW_PAGE (desktop_overview_page_get_type ())
G_DECLARE_FINAL_TYPE (DesktopOverviewPage, desktop_overview_page, DESKTOP, OVERVIEW_PAGE, AdwBin)

void desktop_overview_page_show (DesktopOverviewPage *self, const Results *results);

/* The page takes a list that chooses a device of the store, and is told of the choice. */
void desktop_overview_page_set_device_list (DesktopOverviewPage *self, GtkWidget *list);
void desktop_overview_page_show_device (DesktopOverviewPage *self, guint32 device);
