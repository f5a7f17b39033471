/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "model/results.h"

#include <adwaita.h>

/* The table of kernels. */
#define DESKTOP_TYPE_KERNELS_PAGE (desktop_kernels_page_get_type ())
G_DECLARE_FINAL_TYPE (DesktopKernelsPage, desktop_kernels_page, DESKTOP, KERNELS_PAGE, AdwBin)

void desktop_kernels_page_show (DesktopKernelsPage *self, const Results *results);
void desktop_kernels_page_begin_search (DesktopKernelsPage *self);
