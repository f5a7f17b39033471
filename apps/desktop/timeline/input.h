/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "timeline-view.h"

/* Makes a view answer the mouse, the touchpad, the touch screen and the keyboard. */
void input_attach (DesktopTimelineView *view);
