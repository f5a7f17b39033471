/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "scene.h"

#include <gtk/gtk.h>

/* From a launch to the start of its work, in the widget's coordinates. */
typedef struct {
  double from_x, from_y, to_x, to_y;
} Arrow;

/* The Arrows that lead to the selected slice, or to the work that it issued. */
GArray *arrows_list (const Scene *scene);
void arrows_paint (const Scene *scene, GtkSnapshot *snapshot, const GdkRGBA *ink);
