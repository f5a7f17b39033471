/* SPDX-License-Identifier: Apache-2.0 */
#include "ranks.h"

#include "members.h"
#include "place.h"

/* Further steps share columns, each of which keeps the round furthest above the median. */
#define MAX_ROUNDS 200
#define MAX_TIME (G_MAXINT64 / 3)

static void
rank_clear (gpointer data)
{
  Rank *rank = data;

  g_free (rank->compute);
  g_free (rank->communication);
  g_free (rank->rounds);
}

void
ranks_free (Ranks *self)
{
  g_array_unref (self->ranks);
  g_free (self);
}

static double
read_digit (const char *digits, gsize cell)
{
  return MAX (g_ascii_digit_value (digits[cell]), 0) / 9.0;
}

static gint64
get_end (const Rank *self)
{
  return self->start + self->cell * (gint64) self->n_cells;
}

Shares
rank_measure (const Rank *self, gint64 start, gint64 end)
{
  Shares shares = { 0 };
  gint64 length = MAX (end - start, 1);

  for (gint64 at = MAX (start, self->start); at < MIN (start + length, get_end (self));) {
    gint64 cell = (at - self->start) / self->cell;
    gint64 next = MIN (self->start + (cell + 1) * self->cell, start + length);
    double part = (double) (next - at) / (double) length;
    double compute = self->compute != NULL ? read_digit (self->compute, cell) : 0;

    shares.is_captured = TRUE;
    shares.compute += part * compute;
    shares.communication += part * MIN (read_digit (self->communication, cell), 1 - compute);
    at = next;
  }
  return shares;
}

static void
read_activity (Rank *rank, JsonObject *row)
{
  const char *compute = profpipe_member_get_text (row, "compute");
  const char *communication = profpipe_member_get_text (row, "communication");
  gint64 start = profpipe_member_get_integer (row, "start_ns", -1);
  gint64 cell = profpipe_member_get_integer (row, "cell_ns", 0);
  gint64 n_cells = (gint64) strlen (communication);
  JsonNode *aligned = json_object_get_member (row, "aligned");

  if (rank == NULL || rank->n_cells > 0 || start < 0 || start > MAX_TIME || cell <= 0 ||
      n_cells == 0 || cell > (MAX_TIME - start) / n_cells)
    return;
  rank->is_aligned = aligned != NULL && json_node_get_value_type (aligned) == G_TYPE_BOOLEAN &&
                     json_node_get_boolean (aligned);
  rank->start = start;
  rank->cell = cell;
  rank->n_cells = n_cells;
  rank->communication = g_strdup (communication);
  rank->compute = strlen (compute) == rank->n_cells ? g_strdup (compute) : NULL;
}

static gint64
limit (gint64 time)
{
  return CLAMP (time, -MAX_TIME, MAX_TIME);
}

/* Clocks that are not aligned may be days apart, which would press each row into a pixel. */
static void
gather (Ranks *self)
{
  Rank *first = (Rank *) self->ranks->data, *end = first + self->ranks->len;
  const Rank *reference = NULL;
  gint64 earliest = MAX_TIME;

  for (Rank *rank = first; rank < end; rank++)
    if (rank->n_cells > 0 && (reference == NULL || rank->is_aligned > reference->is_aligned))
      reference = rank;
  for (Rank *rank = first; rank < end && reference != NULL; rank++) {
    if (rank->n_cells == 0)
      continue;
    if (!rank->is_aligned &&
        (rank->start >= get_end (reference) || get_end (rank) <= reference->start)) {
      rank->offset = reference->start - rank->start;
      rank->start = reference->start;
      self->has_moved = TRUE;
    }
    earliest = MIN (earliest, rank->start);
  }
  for (Rank *rank = first; rank < end; rank++) {
    rank->start -= rank->n_cells > 0 ? earliest : 0;
    self->span = limit (MAX (self->span, get_end (rank)));
  }
  self->origin = limit (self->origin + earliest);
}

static gboolean
begins_step (const Table *steps, guint position)
{
  return position == 0 || row_get (table_get_row (steps, position), "step")->integer !=
                              row_get (table_get_row (steps, position - 1), "step")->integer;
}

static void
read_rounds (Ranks *self, GHashTable *by_number, const Table *steps)
{
  guint n_steps = 0, n_read = 0;

  for (guint i = 0; i < table_count_rows (steps); i++)
    n_steps += begins_step (steps, i);
  self->n_rounds = MIN (n_steps, MAX_ROUNDS);
  for (guint i = 0; i < self->ranks->len; i++)
    g_array_index (self->ranks, Rank, i).rounds = g_new0 (Round, self->n_rounds);
  for (guint i = 0; i < table_count_rows (steps); i++) {
    const DesktopRow *row = table_get_row (steps, i);
    const Cell *step = row_get (row, "step");
    Rank *rank = g_hash_table_lookup (by_number, &row_get (row, "rank")->integer);
    Round round = { cell_has_number (step) ? step->integer : G_MININT64,
                    (double) row_get (row, "own_ns")->integer,
                    (double) row_get (row, "usual_own_ns")->integer,
                    (double) row_get (row, "waiting_ns")->integer };

    n_read += begins_step (steps, i);
    if (rank == NULL)
      continue;

    Round *kept = &rank->rounds[(guint64) (n_read - 1) * self->n_rounds / MAX (n_steps, 1)];
    if (kept->usual == 0 || round_get_extra (&round) > round_get_extra (kept))
      *kept = round;
    self->most_extra = MAX (self->most_extra, round_get_extra (&round));
  }
}

Ranks *
ranks_new (JsonObject *summary, JsonObject *timeline, const Table *steps)
{
  g_autoptr (GPtrArray) entries = member_list_objects (summary, "ranks");
  g_autoptr (GPtrArray) rows = member_list_objects (timeline, "rows");
  g_autoptr (GHashTable) by_number = g_hash_table_new (g_int64_hash, g_int64_equal);
  Ranks *self = g_new0 (Ranks, 1);

  self->origin =
      limit (g_ascii_strtoll (profpipe_member_get_text (timeline, "origin_ns"), NULL, 10));
  self->ranks = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (Rank)), entries->len);
  g_array_set_clear_func (self->ranks, rank_clear);
  for (guint i = 0; i < entries->len; i++) {
    Rank *rank = &g_array_index (self->ranks, Rank, i);

    rank->number = profpipe_member_get_integer (entries->pdata[i], "rank", i);
    rank->device = profpipe_member_get_integer (entries->pdata[i], "device", G_MININT64);
    rank->offset = limit (profpipe_member_get_integer (entries->pdata[i], "clock_offset_ns", 0));
    g_hash_table_insert (by_number, &rank->number, rank);
  }
  for (guint i = 0; i < rows->len; i++) {
    gint64 number = profpipe_member_get_integer (rows->pdata[i], "rank", -1);

    read_activity (g_hash_table_lookup (by_number, &number), rows->pdata[i]);
  }
  if (entries->len > 0)
    gather (self);
  if (steps != NULL)
    read_rounds (self, by_number, steps);
  if (entries->len == 0 || (self->span == 0 && self->n_rounds == 0))
    g_clear_pointer (&self, ranks_free);
  return self;
}

static gint64
find_number (GVariant *about)
{
  static const char *const numbers[] = { "rank", "device_rank", "slowest_rank", "last_rank" };
  const char *list = about_get_text (about, "stage_ranks") ?: about_get_text (about, "ranks");

  /* A time is on the clock of the rank whose device it is of. */
  if (about_get (about, "start_ns", G_MININT64) != G_MININT64 &&
      about_get (about, "device_rank", -1) >= 0)
    return about_get (about, "device_rank", -1);
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    if (about_get (about, numbers[i], -1) >= 0)
      return about_get (about, numbers[i], -1);
  return list != NULL && g_ascii_isdigit (*list) ? g_ascii_strtoll (list, NULL, 10) : -1;
}

JsonObject *
ranks_find_entry (JsonObject *summary, GVariant *about)
{
  g_autoptr (GPtrArray) entries = member_list_objects (summary, "ranks");
  gint64 number = find_number (about);

  for (guint i = 0; i < entries->len; i++)
    if (profpipe_member_get_integer (entries->pdata[i], "rank", -1) == number)
      return entries->pdata[i];
  return entries->len > 0 ? entries->pdata[0] : NULL;
}
