/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "window.h"

/* For --frame-times. When the window has its results, this moves the timeline at several zooms,
 * prints a line of JSON for each, and closes the window. Without a timeline the program exits 1. */
void frame_meter_attach (DesktopWindow *window);
