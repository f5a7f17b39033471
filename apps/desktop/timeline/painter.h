/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "scene.h"

#include <adwaita.h>

/* Turns a scene into render nodes. It keeps laid-out names, so it lasts for one store and font. */
typedef struct Painter Painter;

Painter *painter_new (GtkWidget *widget);
void painter_free (Painter *self);
void painter_paint (Painter *self, const Scene *scene, GtkSnapshot *snapshot);
