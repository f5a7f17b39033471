/* SPDX-License-Identifier: Apache-2.0 */
/* A drawing whose items are chosen by pointer or arrow keys, told below it, and lead somewhere. */
#pragma once

#include <adwaita.h>

typedef struct {
  cairo_t *cr; /* only while drawing */
  GtkWidget *widget;
  double width, height;
  GdkRGBA ink;
} Canvas;

typedef struct {
  void (*draw) (gpointer data, const Canvas *canvas);
  graphene_rect_t (*locate) (gpointer data, const Canvas *canvas, guint item);
  char *(*describe) (gpointer data, guint item);
  GVariant *(*lead) (gpointer data, guint item); /* as place_find() takes it */
  GDestroyNotify free;
} ChartKind;

typedef struct {
  const char *title, *note;
  int height;
  guint n_items;
  guint n_columns; /* how many items Up and Down pass */
} ChartPlan;

GtkWidget *chart_new (const ChartKind *kind, gpointer data, const ChartPlan *plan);

void canvas_use_ink (const Canvas *self, double opacity);
void canvas_use_role (const Canvas *self, guint32 role, double opacity);

/* The text's middle is at `y`. `anchor` is the share of it that lies left of `x`. */
void canvas_write (const Canvas *self, const char *text, double x, double y, double anchor);
