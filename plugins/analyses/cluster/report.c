/* SPDX-License-Identifier: Apache-2.0 */
/* The `cluster-report` hook. A large job's ranks and steps are binned, so the page stays small. */
#include "cluster-files.h"
#include "cluster.h"
#include "report-page.h"

#define FILE_NAME "report.html"

#define MAX_ROWS 128
#define MAX_COLUMNS 100
#define MAX_MATRIX_SIDE 64
#define MAX_TEXT_BYTES 40
#define MAX_TIMELINE_ROWS 4096
#define MAX_ADDRESS_BYTES 4096
#define MAX_REPORTS_BYTES 400000
/* Of the 5 MB, the rest is for the scripts. */
#define MAX_DATA_BYTES 4800000

typedef struct {
  GObject parent;
} ClusterReport;

typedef struct {
  const Rank *rank;
  const Round *round;
  gint64 usual; /* the median own time in that round */
} Cell;

static guint
divide_up (gint64 count, guint most)
{
  return MAX ((count + most - 1) / most, 1);
}

static double
get_heat (const Cell *cell)
{
  return (double) cell->round->metrics[METRIC_OWN] / (double) MAX (cell->usual, 1);
}

static const Round *
find_round (const Rank *rank, GArray *ids, guint place)
{
  if (ids->len > 0)
    return rank_find_step (rank, g_array_index (ids, gint64, place));
  return rank->has_device ? &rank->all : NULL;
}

/* Each cell of a column keeps the round in which a rank was furthest above the median. */
static void
fill_column (const ProfpipeCluster *self, GArray *ids, guint place, guint per_row, Cell *column)
{
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (gint64));

  for (guint i = 0; i < self->ranks->len; i++) {
    const Round *round = find_round (self->ranks->pdata[i], ids, place);

    if (round != NULL)
      g_array_append_val (times, round->metrics[METRIC_OWN]);
  }
  g_array_sort (times, compare_integers);
  for (guint i = 0; i < self->ranks->len && times->len > 0; i++) {
    Cell cell = { self->ranks->pdata[i], find_round (self->ranks->pdata[i], ids, place),
                  g_array_index (times, gint64, (times->len - 1) / 2) };
    Cell *kept = &column[i / per_row];

    if (cell.round != NULL && (kept->round == NULL || get_heat (&cell) > get_heat (kept)))
      *kept = cell;
  }
}

static void
append_list (GString *out, const gint64 *numbers, gsize count)
{
  begin_member (out);
  for (gsize i = 0; i < count; i++)
    profpipe_append_integer (g_string_append_c (out, i > 0 ? ',' : '['), numbers[i]);
  g_string_append_c (out, ']');
}

/* A cell is its row, column, rank, step, usual own time, and then the metrics. */
static void
append_heat (const ProfpipeCluster *self, GString *out)
{
  g_autoptr (GArray) ids = cluster_list_steps (self);
  guint n_rounds = MAX (ids->len, 1), n_ranks = self->ranks->len;
  guint per_row = divide_up (n_ranks, MAX_ROWS), per_column = divide_up (n_rounds, MAX_COLUMNS);

  g_string_append_printf (out,
                          "\"heat\":{\"hasSteps\":%s,\"perRow\":%u,\"perColumn\":%u,\"rows\":[",
                          ids->len > 0 ? "true" : "false", per_row, per_column);
  for (guint i = 0; i < n_ranks; i += per_row) {
    begin_member (out);
    profpipe_append_integer (out, ((Rank *) self->ranks->pdata[i])->number);
  }
  g_string_append (out, "],\"columns\":[");
  for (guint i = 0; i < n_rounds; i += per_column) {
    begin_member (out);
    profpipe_append_integer (out, ids->len > 0 ? g_array_index (ids, gint64, i) : 0);
  }
  g_string_append (out, "],\"cells\":[");
  for (guint first = 0; first < n_rounds; first += per_column) {
    Cell column[MAX_ROWS] = { 0 };

    for (guint place = first; place < MIN (first + per_column, n_rounds); place++)
      fill_column (self, ids, place, per_row, column);
    for (guint row = 0; row < MAX_ROWS; row++) {
      const Cell *cell = &column[row];

      if (cell->round == NULL)
        continue;

      gint64 numbers[5 + N_METRICS] = { row, first / per_column, cell->rank->number,
                                        cell->round->id, cell->usual };
      memcpy (numbers + 5, cell->round->metrics, sizeof cell->round->metrics);
      append_list (out, numbers, G_N_ELEMENTS (numbers));
    }
  }
  g_string_append (out, "]}");
}

/* Each cell keeps its slowest link. */
static void
append_matrix (const ProfpipeCluster *self, GString *out)
{
  gint64 size = MAX (self->world_size, self->ranks->len);
  guint per_cell = divide_up (size, MAX_MATRIX_SIDE), side = divide_up (size, per_cell);
  g_autofree const Link **cells = g_new0 (const Link *, (gsize) side *side);

  for (guint i = 0; i < self->links->len; i++) {
    const Link *link = &g_array_index (self->links, Link, i);

    if (link->destination == NO_RANK || link->destination >= size)
      continue;

    const Link **kept = &cells[link->source / per_cell * side + link->destination / per_cell];
    if (*kept == NULL || link_get_speed (link) < link_get_speed (*kept))
      *kept = link;
  }
  g_string_append_printf (out, "\"matrix\":{\"side\":%u,\"perCell\":%u,\"cells\":[", side,
                          per_cell);
  for (guint i = 0; i < side * side; i++) {
    const Link *link = cells[i];

    if (link == NULL)
      continue;
    begin_member (out);
    g_string_append_printf (out, "[%d,%d,%" G_GINT64_FORMAT ",", (int) link->source,
                            (int) link->destination, link->bytes);
    profpipe_append_double (out, link_get_speed (link));
    report_page_append_text (g_string_append_c (out, ','), link->transport, MAX_TEXT_BYTES);
    g_string_append_c (out, ']');
  }
  g_string_append (out, "]}");
}

/* The addresses of the ranks' own reports, by number, or else by the names of their captures. */
static void
append_reports (GString *out, const char *key, GPtrArray *ranks, gboolean by_number)
{
  gsize end = out->len + MAX_REPORTS_BYTES / (by_number ? 1 : 4);

  append_key (out, key);
  g_string_append_c (out, '{');
  for (guint i = 0; i < ranks->len && out->len < end; i++) {
    const Rank *rank = ranks->pdata[i];
    g_autofree char *path = rank_find_result (rank, FILE_NAME);

    if (path == NULL)
      continue;

    g_autofree char *number = g_strdup_printf ("%" G_GINT64_FORMAT, rank->number);
    g_autofree char *escaped = g_uri_escape_string (path, "/", FALSE);
    begin_member (out);
    report_page_append_text (out, by_number ? number : rank->name, MAX_ADDRESS_BYTES);
    report_page_append_text (g_string_append_c (out, ':'), escaped, MAX_ADDRESS_BYTES);
  }
  g_string_append_c (out, '}');
}

static void
append_timeline (ProfpipeTable *activity, GString *out)
{
  guint32 n_rows = profpipe_table_get_n_rows (activity), n_shown = MIN (n_rows, MAX_TIMELINE_ROWS);
  g_autofree guint32 *rows = g_new (guint32, n_shown);

  for (guint32 i = 0; i < n_shown; i++)
    rows[i] = i;

  g_autoptr (ProfpipeTable) shown = profpipe_table_new_subset (activity, rows, n_shown);
  append_key (out, "timeline");
  activity_append_json (out, shown);
  g_string_append_printf (out, ",\"rows_left_out\":%u", n_rows - n_shown);
}

/* Each member may take a third of the room that those before it have left. */
static void
append_summary (ProfpipeContext *context, GString *out)
{
  static const char *const keys[] = { "captures", "world_size",   "missing_ranks", "not_compared",
                                      "clocks",   "not_analysed", "pipeline",      "collectives",
                                      "findings", "ranks",        "steps",         "slowest_links",
                                      "groups",   "health" };
  g_autoptr (JsonNode) summary = profpipe_context_dup_summary (context);
  gboolean whole = TRUE;

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++) {
    JsonNode *member = node_get_member (summary, keys[i]);

    if (member == NULL)
      continue;
    append_key (out, keys[i]);
    whole &= report_page_append_node (
        out, member, 0, MAX (MAX_DATA_BYTES - MIN (out->len, MAX_DATA_BYTES), 3000) / 3);
  }
  g_string_append_printf (out, ",\"lists_cut\":%s", whole ? "false" : "true");
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  static const char *const paths[] = { "cluster.css",     "ways.js",    "grid.js",
                                       "job-timeline.js", "cluster.js", NULL };
  const ProfpipeCluster *self = cluster_get (context, error);
  ProfpipeOutput *output =
      self != NULL ? profpipe_context_create_output (context, FILE_NAME, error) : NULL;
  g_autoptr (GString) data = g_string_new ("{");

  if (output == NULL)
    return FALSE;
  append_heat (self, data);
  append_matrix (self, g_string_append_c (data, ','));
  g_string_append_printf (data, ",\"numbered\":%s", self->numbered ? "true" : "false");
  append_reports (data, "reports", self->ranks, TRUE);
  append_reports (data, "other_reports", self->left_out, FALSE);

  ProfpipeTable *activity = profpipe_context_find_table (context, TABLE_JOB_TIMELINE);
  if (activity != NULL)
    append_timeline (activity, data);
  append_summary (context, data);

  g_autofree char *title = self->numbered
                               ? g_strdup_printf ("Cluster of %u rank%s", self->ranks->len,
                                                  self->ranks->len == 1 ? "" : "s")
                               : g_strdup_printf ("%u separate captures", self->n_captures);
  report_page_write (output, title, g_string_append_c (data, '}')->str,
                     cluster_files_get_resource (), "/profpipe/cluster/page", paths);
  return TRUE;
}

static void
describe (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  profpipe_description_set_summary (
      description,
      "Writes a cluster's page: findings, the ranks on one timeline, a heat map and links");
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, PRODUCT_CLUSTER);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PROFPIPE_PRODUCT_FINDINGS);
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, CLUSTER_HOOK_GROUP);
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, FILE_NAME);
}

PROFPIPE_DEFINE_POST_HOOK (ClusterReport, cluster_report, NULL, describe, run)
