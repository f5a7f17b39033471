/* SPDX-License-Identifier: Apache-2.0 */
/* A job's ranks, each with what it did over time and in each step. */
#pragma once

#include "table.h"

typedef struct {
  gint64 step;                /* G_MININT64 for a whole capture */
  double own, usual, waiting; /* all 0 if the rank lacks the step */
} Round;

typedef struct {
  gint64 number;
  gint64 device; /* in a merged capture, or G_MININT64 */
  gboolean is_aligned;
  gint64 offset;                 /* from its own clock to the job's */
  gint64 start, cell;            /* from the job's origin; the length of a cell */
  char *compute, *communication; /* a digit for each cell, as in job_timeline.json */
  gsize n_cells;
  Round *rounds;
} Rank;

typedef struct {
  GArray *ranks;
  gint64 origin, span; /* the span is 0 without a timeline */
  gboolean has_moved;  /* a rank that ran at another time, to the others' start */
  guint n_rounds;
  double most_extra; /* the largest share by which a round's own time passes the usual */
} Ranks;

/* `timeline` is job_timeline.json and `steps` the table `rank_steps`; both may be NULL. Returns
 * NULL if they tell nothing. */
Ranks *ranks_new (JsonObject *summary, JsonObject *timeline, const Table *steps);
void ranks_free (Ranks *self);

typedef struct {
  gboolean is_captured;
  double compute, communication; /* only what is exposed */
} Shares;

/* How a rank spent a time, which counts from the job's origin. */
Shares rank_measure (const Rank *self, gint64 start, gint64 end);

/* The entry of the summary's `ranks` that a finding or a row of a job is about, or NULL. */
JsonObject *ranks_find_entry (JsonObject *summary, GVariant *about);

static inline double
round_get_extra (const Round *round)
{
  return round->usual > 0 ? round->own / round->usual - 1 : 0;
}
