/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <adwaita.h>
#include <json-glib/json-glib.h>

/* The four buckets that a device's or a step's time falls into. */
typedef struct {
  const char *member, *name;
  int role; /* for its colour; -1 is idle */
} Bucket;

#define N_BUCKETS 4
extern const Bucket buckets[N_BUCKETS];

/* A stacked bar of those buckets. */
#define DESKTOP_TYPE_BAR (desktop_bar_get_type ())
G_DECLARE_FINAL_TYPE (DesktopBar, desktop_bar, DESKTOP, BAR, GtkWidget)

/* `entry` is a device or a step that lasts `duration`. The widget's width stands for `scale`. */
GtkWidget *desktop_bar_new (JsonObject *entry, double duration, double scale);
GtkWidget *desktop_bar_new_swatch (int bucket);
