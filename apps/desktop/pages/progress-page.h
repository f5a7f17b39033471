/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "model/job.h"

#include <adwaita.h>

/* A running job: a row for each stage, or for each of several captures. */
#define DESKTOP_TYPE_PROGRESS_PAGE (desktop_progress_page_get_type ())
G_DECLARE_FINAL_TYPE (DesktopProgressPage, desktop_progress_page, DESKTOP, PROGRESS_PAGE, AdwBin)

/* `job` may be NULL. */
void desktop_progress_page_follow (DesktopProgressPage *self, DesktopJob *job);
