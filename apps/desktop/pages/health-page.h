/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "model/results.h"

#include <adwaita.h>

/* What was wrong with the input, what could not be analysed, and how each stage ended. */
#define DESKTOP_TYPE_HEALTH_PAGE (desktop_health_page_get_type ())
G_DECLARE_FINAL_TYPE (DesktopHealthPage, desktop_health_page, DESKTOP, HEALTH_PAGE, AdwBin)

void desktop_health_page_show (DesktopHealthPage *self, const Results *results);
