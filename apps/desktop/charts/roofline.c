/* SPDX-License-Identifier: Apache-2.0 */
/* Operators against what the device can reach: their rate over the FLOPs that they do for a byte.
 */
#include "chart.h"
#include "charts.h"
#include "model/catalogue.h"
#include "model/format.h"

#include <glib/gi18n.h>

#define LEFT 52
#define RIGHT 104 /* for the roofs' names */
#define TOP 20
#define BOTTOM 36
#define MARK_DISTANCE 36

/* The tiniest would stretch the axes, and press those that matter together. */
#define LEAST_SHARE 0.001

typedef struct {
  double low, high; /* powers of ten */
} Axis;

typedef struct {
  GPtrArray *points, *roofs; /* rows of the operators and of the peaks */
  Axis across, up;
  double longest;
} Roofline;

static double
get (const DesktopRow *row, const char *key)
{
  return row_get (row, key)->real;
}

static double
get_intensity (const DesktopRow *point)
{
  return log10 (get (point, "flops_per_call")) - log10 (get (point, "bytes_per_call"));
}

static double
get_top (const DesktopRow *roof)
{
  return log10 (get (roof, "reachable_tflops_per_second"));
}

static double
get_ridge (const DesktopRow *roof)
{
  return get_top (roof) - log10 (get (roof, "terabytes_per_second"));
}

static double
place_x (const Roofline *self, const Canvas *canvas, double power)
{
  return LEFT + (canvas->width - LEFT - RIGHT) * (power - self->across.low) /
                    (self->across.high - self->across.low);
}

static double
place_y (const Roofline *self, const Canvas *canvas, double power)
{
  return TOP +
         (canvas->height - TOP - BOTTOM) * (self->up.high - power) / (self->up.high - self->up.low);
}

static graphene_rect_t
locate (gpointer data, const Canvas *canvas, guint item)
{
  const Roofline *self = data;
  const DesktopRow *point = self->points->pdata[item];
  float radius = (float) (3 + 11 * sqrt (get (point, "total_duration_ns") / self->longest));

  return GRAPHENE_RECT_INIT (
      (float) place_x (self, canvas, get_intensity (point)) - radius,
      (float) place_y (self, canvas, log10 (get (point, "tflops_per_second"))) - radius, 2 * radius,
      2 * radius);
}

static void
draw_marks (const Roofline *self, const Canvas *canvas, gboolean upright)
{
  const Axis *axis = upright ? &self->up : &self->across;
  double bottom = canvas->height - BOTTOM,
         room = upright ? bottom - TOP : (canvas->width - LEFT) / 2;
  int every = (int) ceil ((axis->high - axis->low) * MARK_DISTANCE / MAX (room, MARK_DISTANCE));

  for (int power = (int) ceil (axis->low); power <= axis->high; power += every) {
    g_autofree char *text = format_figure (pow (10, power));
    double at = round (upright ? place_y (self, canvas, power) : place_x (self, canvas, power));

    canvas_use_ink (canvas, 0.12);
    if (upright)
      cairo_rectangle (canvas->cr, LEFT, at, canvas->width - LEFT - RIGHT, 1);
    else
      cairo_rectangle (canvas->cr, at, TOP, 1, bottom - TOP);
    cairo_fill (canvas->cr);
    canvas_write (canvas, text, upright ? LEFT - 6 : at, upright ? at : bottom + 10,
                  upright ? 1 : 0.5);
  }
}

static void
draw_roof (const Roofline *self, const Canvas *canvas, const DesktopRow *roof)
{
  double top = get_top (roof), ridge = get_ridge (roof), y = place_y (self, canvas, top);
  double first = MAX (self->across.low, ridge - (top - self->up.low));
  g_autofree char *rate = format_figure (pow (10, top));
  g_autofree char *label =
      g_strdup_printf ("%s: %s", row_get (roof, "precision")->text ?: "", rate);

  canvas_use_ink (canvas, 0.7);
  cairo_move_to (canvas->cr, place_x (self, canvas, first),
                 place_y (self, canvas, top - (ridge - first)));
  cairo_line_to (canvas->cr, place_x (self, canvas, ridge), y);
  cairo_line_to (canvas->cr, canvas->width - RIGHT, y);
  cairo_stroke (canvas->cr);
  canvas_write (canvas, label, canvas->width - RIGHT + 4, y, 0);
}

static void
draw (gpointer data, const Canvas *canvas)
{
  const Roofline *self = data;

  draw_marks (self, canvas, TRUE);
  draw_marks (self, canvas, FALSE);
  canvas_write (canvas, _ ("TFLOP/s"), 0, 6, 0);
  canvas_write (canvas, _ ("FLOPs for each byte"), (LEFT + canvas->width - RIGHT) / 2,
                canvas->height - 9, 0.5);
  for (guint i = 0; i < self->roofs->len; i++)
    draw_roof (self, canvas, self->roofs->pdata[i]);
  for (guint i = 0; i < self->points->len; i++) {
    graphene_rect_t box = locate (data, canvas, i);
    double radius = box.size.width / 2;

    cairo_arc (canvas->cr, box.origin.x + radius, box.origin.y + radius, radius, 0, 2 * G_PI);
    canvas_use_role (canvas, PROFPIPE_ROLE_COMPUTE, 0.7);
    cairo_fill_preserve (canvas->cr);
    canvas_use_ink (canvas, 0.4);
    cairo_stroke (canvas->cr);
  }
}

static char *
describe (gpointer data, guint item)
{
  const DesktopRow *point = ((Roofline *) data)->points->pdata[item];
  g_autofree char *name = cell_format (row_get (point, "name"), CELL_TEXT, 0);
  g_autofree char *shapes = cell_format (row_get (point, "input_shapes"), CELL_TEXT, 0);
  g_autofree char *time = format_duration (get (point, "total_duration_ns"));
  g_autofree char *rate = format_figure (get (point, "tflops_per_second"));
  g_autofree char *share = cell_format (row_get (point, "efficiency"), CELL_SHARE, 0);

  return *share != '\0' ? g_strdup_printf (_ ("%s %s: %s at %s TFLOP/s, %s of the roofline"), name,
                                           shapes, time, rate, share)
                        : g_strdup_printf (_ ("%s %s: %s at %s TFLOP/s"), name, shapes, time, rate);
}

static GVariant *
lead (gpointer data, guint item)
{
  return row_describe (((Roofline *) data)->points->pdata[item]);
}

static void
roofline_free (gpointer data)
{
  Roofline *self = data;

  g_ptr_array_unref (self->points);
  g_ptr_array_unref (self->roofs);
  g_free (self);
}

static void
widen (Axis *axis, double power)
{
  axis->low = MIN (axis->low, power - 0.3);
  axis->high = MAX (axis->high, power + 0.3);
}

static gboolean
is_rated (const DesktopRow *row)
{
  return get (row, "flops_per_call") > 0 && get (row, "bytes_per_call") > 0 &&
         get (row, "tflops_per_second") > 0 && get (row, "total_duration_ns") > 0;
}

static void
add_points (Roofline *self, const Table *operators)
{
  double total = 0;

  for (guint i = 0; i < table_count_rows (operators); i++)
    if (is_rated (table_get_row (operators, i)))
      total += get (table_get_row (operators, i), "total_duration_ns");
  for (guint i = 0; i < table_count_rows (operators); i++) {
    DesktopRow *row = table_get_row (operators, i);

    if (!is_rated (row) || get (row, "total_duration_ns") < total * LEAST_SHARE)
      continue;
    g_ptr_array_add (self->points, row);
    self->longest = MAX (self->longest, get (row, "total_duration_ns"));
    widen (&self->across, get_intensity (row));
    widen (&self->up, log10 (get (row, "tflops_per_second")));
  }
}

static gboolean
have_same (const DesktopRow *a, const DesktopRow *b, const char *key)
{
  return g_strcmp0 (row_get (a, key)->text, row_get (b, key)->text) == 0;
}

static gboolean
bounds (gconstpointer point, gconstpointer roof)
{
  return have_same (point, roof, "precision") && have_same (point, roof, "device_model");
}

static gboolean
has_same_top (gconstpointer a, gconstpointer b)
{
  return get_top (a) == get_top (b);
}

/* Takes the roofs of the points' precisions, or else those of `precision`. */
static void
add_roofs (Roofline *self, const Table *peaks, const char *precision)
{
  for (guint i = 0; peaks != NULL && i < table_count_rows (peaks); i++) {
    DesktopRow *roof = table_get_row (peaks, i);
    gboolean is_wanted = precision != NULL
                             ? g_strcmp0 (row_get (roof, "precision")->text, precision) == 0
                             : g_ptr_array_find_with_equal_func (self->points, roof, bounds, NULL);

    if (!is_wanted || !isfinite (get_ridge (roof)) ||
        g_ptr_array_find_with_equal_func (self->roofs, roof, has_same_top, NULL))
      continue;
    g_ptr_array_add (self->roofs, roof);
    widen (&self->across, get_ridge (roof) + 0.3);
    widen (&self->up, get_top (roof));
  }
}

GtkWidget *
roofline_new (const Results *results)
{
  static const ChartKind kind = { draw, locate, describe, lead, roofline_free };
  const Table *peaks = catalogue_find (results->tables, PROFPIPE_TABLE_DEVICE_PEAKS);
  Roofline *self = g_new (Roofline, 1);

  *self = (Roofline){
    g_ptr_array_new (), g_ptr_array_new (), { INFINITY, -INFINITY }, { INFINITY, -INFINITY }, 0
  };
  add_points (self, catalogue_find (results->tables, PROFPIPE_TABLE_OPERATOR_STATS));
  if (self->points->len == 0) {
    roofline_free (self);
    return NULL;
  }
  add_roofs (self, peaks, NULL);
  if (self->roofs->len == 0)
    add_roofs (self, peaks, "float32");

  const char *note = self->roofs->len > 0
                         ? _ ("A point is as large as its time, and a line is what the device can "
                              "reach. Operators under 0.1% are left out.")
                         : _ ("A point is as large as its time. The device’s peaks are not known, "
                              "so there is no roof.");
  return chart_new (&kind, self, &(ChartPlan){ _ ("Roofline"), note, 140, self->points->len, 1 });
}
