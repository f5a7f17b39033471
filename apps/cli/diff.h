/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "source.h"

/* The whole of a step or span, and the four buckets that make it up. */
enum {
  DIFF_WHOLE,
  DIFF_N_PARTS = 5,
};

typedef struct {
  const char *key; /* in summary.json */
  const char *label;
} DiffPart;

extern const DiffPart diff_parts[DIFF_N_PARTS];

typedef struct {
  gint64 calls, total;
} DiffKernel;

typedef struct {
  const char *phase; /* interned, or NULL */
  gint64 requests, tokens;
  gint64 parts[DIFF_N_PARTS];
} DiffStep;

/* What one side's results say. A bucket that they lack is -1. */
typedef struct {
  const char *name;
  DiffStep *steps;
  guint n_steps;
  gboolean has_inferred_steps;
  gint64 span[DIFF_N_PARTS];
  GHashTable *kernels; /* from a name to a DiffKernel; NULL if the results list none */
  gboolean kernels_partial;
} DiffRun;

gboolean diff_run_read (DiffRun *self, CliSource *source, GError **error);
void diff_run_clear (DiffRun *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (DiffRun, diff_run_clear)

/* One kernel on both sides. Each pair is old, then new. */
typedef struct {
  const char *name;
  gint64 calls[2]; /* in all */
  gint64 time[2];  /* per step, if steps are compared */
} DiffChange;

/* A percentage is kept in millionths, so that a growth exactly at the limit is judged exactly. */
#define DIFF_PERCENT 1000000
#define DIFF_PERCENT_SHIFT 6

typedef struct {
  gint64 percentage; /* -1 if there is no limit */
  gint64 time;
} DiffLimit;

#define DIFF_N_PHASES 3

/* The steps that are compared within a phase. */
typedef struct {
  const char *name; /* NULL for steps without phases */
  guint n_steps[2];
  gint64 medians[2][DIFF_N_PARTS];
} DiffPhase;

typedef struct {
  const DiffRun *runs[2];
  gboolean by_step;
  DiffPhase phases[DIFF_N_PHASES];
  guint n_phases;
  const char *phase; /* of `parts`, or NULL */
  const gint64 *parts[2];
  GArray *changes;  /* of DiffChange, by time lost */
  GPtrArray *notes; /* what the reader should know of the comparison */

  DiffLimit limit;
  gboolean past_percentage, regression;
} Diff;

void diff_note (Diff *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Whether a time grew past both limits. */
gboolean diff_regresses (const Diff *self, gint64 old, gint64 new);

/* Fills in the phases, and returns the one that decides. Both runs must have steps. */
const DiffPhase *diff_compare_steps (Diff *self, GError **error);

/* `top` is the most kernels to show as slower, and as faster. */
void diff_print_text (const Diff *diff, guint top);
void diff_print_json (const Diff *diff);
