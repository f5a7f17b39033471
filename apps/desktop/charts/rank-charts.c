/* SPDX-License-Identifier: Apache-2.0 */
/* A row for each rank of a job: over time on one clock, and step by step. */
#include "chart.h"
#include "charts.h"
#include "model/format.h"
#include "model/place.h"

#include <glib/gi18n.h>

#define LEFT 72
#define TOP 20
#define LABEL_HEIGHT 16
#define MOST_ROW_HEIGHT 28
#define MOST_HEIGHT 640

/* A row's time is cut into so many stretches, each of which leads to the rank's own timeline. */
#define N_STRETCHES 40

/* A smaller excess never gets the strongest colour, so that noise does not look like a straggler.
 */
#define LEAST_FULL_EXTRA 0.2

typedef struct {
  const Ranks *ranks;
  guint n_columns;
} Grid;

static double
get_row_height (const Grid *self)
{
  return MIN (MOST_ROW_HEIGHT, (double) MOST_HEIGHT / self->ranks->ranks->len);
}

static const Rank *
get_rank (const Grid *self, guint item)
{
  return &g_array_index (self->ranks->ranks, Rank, item / self->n_columns);
}

static graphene_rect_t
locate (gpointer data, const Canvas *canvas, guint item)
{
  const Grid *self = data;
  float width = (float) (canvas->width - LEFT) / (float) self->n_columns,
        height = (float) get_row_height (self);
  guint row = item / self->n_columns, column = item % self->n_columns;

  return GRAPHENE_RECT_INIT (LEFT + (float) column * width, TOP + (float) row * height,
                             width > 8 ? width - 1 : width, height > 8 ? height - 2 : height);
}

static void
draw_names (const Grid *self, const Canvas *canvas, gboolean tells_clocks)
{
  double height = get_row_height (self);

  for (guint i = 0; i < self->ranks->ranks->len; i += (guint) ceil (LABEL_HEIGHT / height)) {
    const Rank *rank = &g_array_index (self->ranks->ranks, Rank, i);
    g_autofree char *name = g_strdup_printf (_ ("Rank %lld"), (long long) rank->number);
    g_autofree char *label =
        g_strconcat (name, tells_clocks && !rank->is_aligned ? "*" : NULL, NULL);

    canvas_write (canvas, label, 0, TOP + (i + 0.5) * height, 0);
  }
}

static void
fill (const Canvas *canvas, double x, double y, double width, double height)
{
  cairo_rectangle (canvas->cr, x, y, width, height);
  cairo_fill (canvas->cr);
}

static GtkWidget *
grid_new (const ChartKind *kind, const Ranks *ranks, guint n_columns, const char *title,
          const char *note)
{
  Grid *self = g_new (Grid, 1);

  *self = (Grid){ ranks, n_columns };
  return chart_new (kind, self,
                    &(ChartPlan){ title, note,
                                  TOP + (int) ceil (get_row_height (self) * ranks->ranks->len),
                                  ranks->ranks->len * n_columns, n_columns });
}

/* Counts from the job's origin. */
static gint64
get_time (const Ranks *ranks, guint part, guint n_parts)
{
  return (gint64) ((double) ranks->span * part / n_parts);
}

static void
draw_activity (const Ranks *ranks, const Rank *rank, const Canvas *canvas,
               const graphene_rect_t *row)
{
  guint width = (guint) MAX (canvas->width - LEFT, 1);
  double bottom = row->origin.y + row->size.height, height = row->size.height;

  for (guint x = 0; x < width; x++) {
    Shares shares = rank_measure (rank, get_time (ranks, x, width), get_time (ranks, x + 1, width));

    if (!shares.is_captured)
      continue;
    canvas_use_ink (canvas, 0.08);
    fill (canvas, LEFT + x, bottom, 1, -height);
    canvas_use_role (canvas, PROFPIPE_ROLE_COMPUTE, 1);
    fill (canvas, LEFT + x, bottom, 1, -height * shares.compute);
    canvas_use_role (canvas, PROFPIPE_ROLE_COMMUNICATION, 1);
    fill (canvas, LEFT + x, bottom - height * shares.compute, 1, -height * shares.communication);
  }
}

static void
draw_timeline (gpointer data, const Canvas *canvas)
{
  const Grid *self = data;
  guint n_marks = (guint) MAX ((canvas->width - LEFT) / 130, 1);

  draw_names (self, canvas, TRUE);
  for (guint i = 0; i <= n_marks; i++) {
    g_autofree char *time = format_duration ((double) get_time (self->ranks, i, n_marks));

    canvas_write (canvas, time, LEFT + (canvas->width - LEFT) * i / n_marks, 8, i > 0 ? 0.5 : 0);
  }
  for (guint i = 0; i < self->ranks->ranks->len; i++) {
    graphene_rect_t row = locate (data, canvas, i * N_STRETCHES);

    draw_activity (self->ranks, get_rank (self, i * N_STRETCHES), canvas, &row);
  }
}

static char *
describe_stretch (gpointer data, guint item)
{
  const Grid *self = data;
  gint64 start = get_time (self->ranks, item % N_STRETCHES, N_STRETCHES);
  gint64 end = get_time (self->ranks, item % N_STRETCHES + 1, N_STRETCHES);
  const Rank *rank = get_rank (self, item);
  Shares shares = rank_measure (rank, start, end);
  g_autofree char *from = format_duration ((double) start), *to = format_duration ((double) end);

  if (!shares.is_captured)
    return g_strdup_printf (_ ("Rank %lld, %s to %s: not captured"), (long long) rank->number, from,
                            to);
  return g_strdup_printf (
      _ ("Rank %lld, %s to %s: about %.0f%% compute, %.0f%% exposed communication"),
      (long long) rank->number, from, to, 100 * shares.compute, 100 * shares.communication);
}

static GVariant *
lead_to_stretch (gpointer data, guint item)
{
  const Grid *self = data;
  const Rank *rank = get_rank (self, item);
  gint64 origin = self->ranks->origin - rank->offset;

  return about_new ("rank", rank->number, "device", rank->device, "from_ns",
                    origin + get_time (self->ranks, item % N_STRETCHES, N_STRETCHES), "to_ns",
                    origin + get_time (self->ranks, item % N_STRETCHES + 1, N_STRETCHES), NULL);
}

static char *
tell_clocks (const Results *results)
{
  JsonObject *clocks = profpipe_member_get_object (results->summary, "clocks");
  g_autofree char *error = format_duration (profpipe_member_get_real (clocks, "error_ns", 0));
  g_autofree char *worst = format_duration (profpipe_member_get_real (clocks, "worst_error_ns", 0));
  GString *text =
      g_string_new (_ ("Blue is compute, orange exposed communication, and grey the rest."));

  if (profpipe_member_get_integer (clocks, "aligned_ranks", 0) > 0)
    g_string_append_printf (g_string_append_c (text, ' '),
                            _ ("The clocks are aligned to rank %lld’s by the ends of the "
                               "collectives; the remaining error is about %s, and %s at worst."),
                            (long long) profpipe_member_get_integer (clocks, "reference_rank", 0),
                            error, worst);
  if (*profpipe_member_get_text (clocks, "unaligned_ranks") != '\0')
    g_string_append (g_string_append_c (text, ' '),
                     _ ("Ranks with a * could not be aligned, so their error is unknown."));
  if (results->ranks->has_moved)
    g_string_append (g_string_append_c (text, ' '),
                     _ ("Those that ran at other times are moved to the same start."));
  return g_string_free (text, FALSE);
}

GtkWidget *
job_timeline_new (const Results *results)
{
  static const ChartKind kind = { draw_timeline, locate, describe_stretch, lead_to_stretch,
                                  g_free };

  if (results->ranks == NULL || results->ranks->span == 0)
    return NULL;

  g_autofree char *note = tell_clocks (results);
  return grid_new (&kind, results->ranks, N_STRETCHES, _ ("Ranks over Time"), note);
}

static const Round *
get_round (const Grid *self, guint item)
{
  return &get_rank (self, item)->rounds[item % self->n_columns];
}

static char *
name_round (const Round *round)
{
  return round->step != G_MININT64 ? g_strdup_printf (_ ("Step %lld"), (long long) round->step)
                                   : g_strdup (_ ("Whole capture"));
}

static void
draw_heat (gpointer data, const Canvas *canvas)
{
  const Grid *self = data;
  double free_x = 0;

  draw_names (self, canvas, FALSE);
  for (guint i = 0; i < self->ranks->ranks->len * self->n_columns; i++) {
    graphene_rect_t box = locate (data, canvas, i);
    const Round *round = get_round (self, i);

    if (round->usual <= 0)
      continue;
    canvas_use_ink (canvas, 0.08);
    fill (canvas, box.origin.x, box.origin.y, box.size.width, box.size.height);
    canvas_use_role (canvas, PROFPIPE_ROLE_WAIT,
                     round_get_extra (round) / MAX (self->ranks->most_extra, LEAST_FULL_EXTRA));
    fill (canvas, box.origin.x, box.origin.y, box.size.width, box.size.height);
    if (box.origin.x >= free_x) {
      g_autofree char *name = name_round (round);

      canvas_write (canvas, name, box.origin.x, 8, 0);
      free_x = box.origin.x + LEFT;
    }
  }
}

static char *
describe_round (gpointer data, guint item)
{
  const Round *round = get_round (data, item);
  long long rank = get_rank (data, item)->number;
  g_autofree char *name = name_round (round), *own = format_duration (round->own);
  g_autofree char *usual = format_duration (round->usual),
                  *waiting = format_duration (round->waiting);

  if (round->usual <= 0)
    return g_strdup_printf (_ ("Rank %lld lacks this step"), rank);
  return g_strdup_printf (_ ("Rank %lld, %s: own time %s against %s, waiting %s"), rank, name, own,
                          usual, waiting);
}

static GVariant *
lead_to_round (gpointer data, guint item)
{
  const Rank *rank = get_rank (data, item);
  const Round *round = get_round (data, item);

  return about_new ("rank", rank->number, "device", rank->device, "step",
                    round->usual > 0 ? round->step : G_MININT64, NULL);
}

GtkWidget *
heat_map_new (const Results *results)
{
  static const ChartKind kind = { draw_heat, locate, describe_round, lead_to_round, g_free };

  if (results->ranks == NULL || results->ranks->n_rounds == 0)
    return NULL;

  g_autofree char *most = format_share (MAX (results->ranks->most_extra, LEAST_FULL_EXTRA), 1);
  g_autofree char *note = g_strdup_printf (_ ("Own time is a step less its waiting. The strongest "
                                              "red is %s above the median of the ranks."),
                                           most);
  return grid_new (&kind, results->ranks, results->ranks->n_rounds, _ ("Ranks by Step"), note);
}
