/* SPDX-License-Identifier: Apache-2.0 */
/* Which capture is which rank, and which ranks have none. */
#include "cluster.h"

static void
guess_numbers (ProfpipeCluster *self, ProfpipeContext *context)
{
  g_autoptr (GRegex) pattern =
      g_regex_new ("(?<![a-z])rank[-_.]?0*([0-9]{1,6})(?![0-9])", G_REGEX_CASELESS, 0, NULL);
  guint n_guessed = 0;

  for (guint i = 0; i < self->ranks->len; i++) {
    Rank *rank = self->ranks->pdata[i];
    g_autoptr (GMatchInfo) match = NULL;

    if (rank->number == NO_RANK && g_regex_match (pattern, rank->name, 0, &match)) {
      g_autofree char *digits = g_match_info_fetch (match, 1);

      rank->number = g_ascii_strtoll (digits, NULL, 10);
      n_guessed++;
    }
    self->numbered |= rank->number != NO_RANK;
  }
  if (n_guessed > 0)
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, NULL,
                             "captures that record no rank, and take it from their names: %u",
                             n_guessed);
}

/* Of two captures of one rank, the later comes first. */
static int
compare_ranks (gconstpointer a, gconstpointer b)
{
  const Rank *first = *(Rank *const *) a, *second = *(Rank *const *) b;
  int order = COMPARE (first->number, second->number);

  return order != 0 ? order : COMPARE (second->start, first->start);
}

static void
keep_one_of_each (ProfpipeCluster *self, ProfpipeContext *context)
{
  g_ptr_array_sort (self->ranks, compare_ranks);
  for (guint i = 0; i < self->ranks->len;) {
    const Rank *rank = self->ranks->pdata[i];
    const Rank *kept = i > 0 ? self->ranks->pdata[i - 1] : NULL;

    if (rank->number == NO_RANK) {
      profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, rank->name,
                               "it records no rank, unlike the others, so it is left out");
    } else if (kept != NULL && kept->number == rank->number) {
      profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, rank->name,
                               "rank %" G_GINT64_FORMAT
                               " has more than one capture; this one is left "
                               "out in favour of %s, which began no earlier",
                               rank->number, kept->name);
    } else {
      i++;
      continue;
    }
    g_ptr_array_remove_index (self->ranks, i);
  }
}

char *
cluster_list_missing (const ProfpipeCluster *self)
{
  GString *text = g_string_new (NULL);
  gint64 first = 0;

  for (guint i = 0; i <= self->ranks->len; i++) {
    gint64 end = i < self->ranks->len ? ((Rank *) self->ranks->pdata[i])->number : self->world_size;
    gboolean is_long = end - first > 8;

    for (gint64 number = first; number < (is_long ? first + 1 : end); number++)
      profpipe_append_integer (g_string_append (text, text->len > 0 ? ", " : ""), number);
    if (is_long)
      profpipe_append_integer (g_string_append_c (text, '-'), end - 1);
    first = end + 1;
  }
  return g_string_free (text, FALSE);
}

/* A peer's number within a group shows that the job has at least that many ranks. */
static void
tell_missing (ProfpipeCluster *self, ProfpipeContext *context)
{
  gint64 stated = 0;

  for (guint i = 0; i < self->ranks->len; i++) {
    const Rank *rank = self->ranks->pdata[i];

    stated = MAX (stated, rank->world_size);
    self->world_size = MAX (self->world_size, MAX (rank->number, rank->greatest_peer) + 1);
  }
  self->world_size = MAX (self->world_size, stated);

  g_autofree char *missing = cluster_list_missing (self);
  gboolean is_one = self->world_size - self->ranks->len == 1;
  if (*missing != '\0')
    profpipe_context_report_coded (context, PROFPIPE_SEVERITY_GAP, PROFPIPE_HEALTH_MISSING_RANKS,
                                   NULL,
                                   "%s %s %s missing; the job has %s%" G_GINT64_FORMAT " ranks",
                                   is_one ? "rank" : "ranks", missing, is_one ? "is" : "are",
                                   stated == self->world_size ? "" : "at least ", self->world_size);
}

void
cluster_number_ranks (ProfpipeCluster *self, ProfpipeContext *context)
{
  guess_numbers (self, context);
  if (self->numbered) {
    cluster_keep_latest_job (self, context);
    keep_one_of_each (self, context);
    tell_missing (self, context);
    return;
  }
  for (guint i = 0; i < self->ranks->len; i++)
    ((Rank *) self->ranks->pdata[i])->number = i;
  if (self->ranks->len > 0)
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, NULL,
                             "no capture records a rank, so they are numbered in order and not "
                             "compared; if they are one job, name them rank0, rank1 and so on");
}
