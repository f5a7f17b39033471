/* SPDX-License-Identifier: Apache-2.0 */
/* Tells the ranks of one job from those that other jobs left in the same folder. */
#include "cluster.h"

/* A time before 2001 counts from a machine's start, so those of two hosts cannot be compared. */
#define FIRST_DATE G_GINT64_CONSTANT (1000000000000000000)
#define MINUTE G_GINT64_CONSTANT (60000000000)
/* Hosts' clocks need not agree, but even a wrong time zone explains no more than this. */
#define GREATEST_SKEW (MINUTE * 60 * 26)
#define USUAL_SKEW (MINUTE * 10)

static const Rank *
at (GPtrArray *ranks, guint index)
{
  return ranks->pdata[index];
}

static int
compare_latest_first (gconstpointer a, gconstpointer b)
{
  return COMPARE ((*(Rank *const *) b)->start, (*(Rank *const *) a)->start);
}

/* Each of these takes ranks that are sorted so, and returns how many belong to the latest job. */

static guint
count_until_pause (GPtrArray *ranks, gint64 longest)
{
  for (guint i = 1; i < ranks->len && at (ranks, i)->start >= FIRST_DATE; i++)
    if (at (ranks, i - 1)->start - at (ranks, i)->start - at (ranks, i)->span > longest)
      return i;
  return ranks->len;
}

static guint64
get_gap (GPtrArray *ranks, guint index)
{
  return (guint64) at (ranks, index - 1)->start - (guint64) at (ranks, index)->start;
}

/* If all ranks were recorded equally often, the last recording of each is of one job, whatever the
 * clocks say. A copy of a capture is no second recording. */
static gboolean
are_recorded_alike (GPtrArray *ranks)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) counts = g_hash_table_new (g_int64_hash, g_int64_equal);
  guint most = 0;

  for (guint i = 0; i < ranks->len; i++) {
    Rank *rank = ranks->pdata[i];
    guint count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, &rank->number)) + 1;

    if (rank->number == NO_RANK ||
        !g_hash_table_add (seen, g_strdup_printf ("%" G_GINT64_FORMAT " %" G_GINT64_FORMAT,
                                                  rank->number, rank->start)))
      continue;
    g_hash_table_insert (counts, &rank->number, GUINT_TO_POINTER (count));
    most = MAX (most, count);
  }
  return g_hash_table_size (seen) == most * g_hash_table_size (counts);
}

/* Between two recordings of one rank lies the end of a job: at the longest gap. */
static guint
count_until_repeat (GPtrArray *ranks)
{
  g_autoptr (GHashTable) places = g_hash_table_new (g_int64_hash, g_int64_equal);

  if (are_recorded_alike (ranks))
    return ranks->len;
  for (guint i = 0; i < ranks->len; i++) {
    Rank *rank = ranks->pdata[i];
    guint after = GPOINTER_TO_UINT (g_hash_table_lookup (places, &rank->number)), end = i;

    if (after == 0 || rank->number == NO_RANK || at (ranks, after - 1)->start == rank->start) {
      g_hash_table_insert (places, &rank->number, GUINT_TO_POINTER (i + 1));
      continue;
    }
    for (guint j = after; j < i; j++)
      end = get_gap (ranks, j) > get_gap (ranks, end) ? j : end;
    return end;
  }
  return ranks->len;
}

static void
tell_stranger (ProfpipeContext *context, const Rank *rank, const char *sign)
{
  profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, rank->name,
                           "it is of another job than the latest, as %s, so it is left out; to "
                           "compare that job's ranks, name only its captures",
                           sign);
}

static void
keep_first (ProfpipeCluster *self, ProfpipeContext *context, guint count, const char *sign)
{
  for (guint i = count; i < self->ranks->len; i++)
    tell_stranger (context, at (self->ranks, i), sign);
  g_ptr_array_set_size (self->ranks, (gint) count);
}

static void
keep_one_size (ProfpipeCluster *self, ProfpipeContext *context)
{
  gint64 size = 0;

  for (guint i = 0; i < self->ranks->len; i++) {
    const Rank *rank = at (self->ranks, i);

    size = size > 0 ? size : rank->world_size;
    if (rank->world_size > 0 && rank->world_size != size) {
      tell_stranger (context, rank, "it states another world size");
      g_ptr_array_remove_index (self->ranks, i--);
    }
  }
}

void
cluster_keep_latest_job (ProfpipeCluster *self, ProfpipeContext *context)
{
  guint n_captures = self->ranks->len;

  g_ptr_array_sort (self->ranks, compare_latest_first);
  keep_one_size (self, context);
  keep_first (self, context, count_until_pause (self->ranks, GREATEST_SKEW),
              "it ended over a day earlier");
  keep_first (self, context, count_until_repeat (self->ranks), "ranks repeat in later captures");

  guint n_close = count_until_pause (self->ranks, USUAL_SKEW);
  if (n_close < self->ranks->len)
    profpipe_context_report (
        context, PROFPIPE_SEVERITY_NOTICE, at (self->ranks, n_close)->name,
        "it ended over ten minutes before the next rank began; that is taken for a difference of "
        "clocks. If it is of another job, name only this job's captures");
  if (self->ranks->len < n_captures)
    profpipe_context_report (
        context, PROFPIPE_SEVERITY_NOTICE, NULL,
        "the captures are of several jobs; each is analysed, but only the latest job's "
        "%u of %u are compared. To compare another's, name only its captures",
        self->ranks->len, n_captures);
}
