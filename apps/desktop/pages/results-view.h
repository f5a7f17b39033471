/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "model/results.h"

#include <adwaita.h>

/* The four pages of one capture's results, and the jumps between them. */
#define DESKTOP_TYPE_RESULTS_VIEW (desktop_results_view_get_type ())
G_DECLARE_FINAL_TYPE (DesktopResultsView, desktop_results_view, DESKTOP, RESULTS_VIEW, AdwBin)

/* Takes `results`, which may be NULL. */
void desktop_results_view_set (DesktopResultsView *self, Results *results);
const Results *desktop_results_view_get (DesktopResultsView *self);
AdwViewStack *desktop_results_view_get_stack (DesktopResultsView *self);

/* Shows what place_find() makes of `about`. Returns FALSE if that is nothing. */
gboolean desktop_results_view_go (DesktopResultsView *self, GVariant *about);

/* The page and what it shows, as a floating value. */
GVariant *desktop_results_view_save (DesktopResultsView *self);
void desktop_results_view_restore (DesktopResultsView *self, GVariant *state);
