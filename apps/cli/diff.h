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

typedef enum {
  DIFF_KERNELS,
  DIFF_OPERATORS,
  DIFF_MODULE_CLASSES,
  DIFF_MODULES,
  DIFF_COLLECTIVES,
  DIFF_RANKS,
  DIFF_N_KINDS
} DiffKind;

#define DIFF_N_LABELS 3

typedef struct {
  const char *key, *title;
  const char *file;                   /* or NULL */
  const char *columns[DIFF_N_LABELS]; /* that tell its rows apart */
  const char *members[DIFF_N_LABELS]; /* that hold those in JSON */
  const char *time_column;
} DiffKindInfo;

extern const DiffKindInfo diff_kinds[DIFF_N_KINDS];

/* A kernel, an operator and so on. The first label is its name; one that it lacks is empty. */
typedef struct {
  char *labels[DIFF_N_LABELS];
  gint64 calls, total;
} DiffItem;

typedef struct {
  GHashTable *items;       /* a set of DiffItem; NULL if the results have no such table */
  gint64 n_ranks, n_steps; /* that the sums are over; the second counts each rank's */
  gboolean is_partial;
} DiffTable;

typedef struct {
  const char *phase; /* interned, or NULL */
  gint64 id, requests, tokens;
  gint64 parts[DIFF_N_PARTS];
} DiffStep;

/* What one side's results say. A bucket that they lack is -1. */
typedef struct {
  const char *name;
  DiffStep *steps;
  guint n_steps;
  gboolean has_inferred_steps;
  gint64 span[DIFF_N_PARTS];
  gint64 memory_peak; /* in bytes, or -1 */
  DiffTable tables[DIFF_N_KINDS];

  guint n_ranks;      /* 0 unless it is a job */
  guint n_ranks_read; /* whose own results are at hand */
  guint n_left_out;   /* captures that are no rank of the job */
} DiffRun;

/* One result folder. */
typedef struct {
  CliSource *source;
  char *path;
  ProfpipeContext *context;
  JsonNode *root;
  JsonObject *summary; /* may be NULL */
} DiffFolder;

/* diff-read.c */

gboolean diff_folder_open (DiffFolder *self, CliSource *source, const char *path, GError **error);
void diff_folder_clear (DiffFolder *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (DiffFolder, diff_folder_clear)

/* Returns -1 unless the member is a count or a length of time. */
gint64 diff_get_amount (JsonObject *object, const char *key);
DiffStep diff_read_step (JsonObject *object);

gboolean diff_run_read (DiffRun *self, CliSource *source, GError **error);
void diff_run_clear (DiffRun *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (DiffRun, diff_run_clear)

/* diff-job.c */

/* Adds what a job's ranks hold to the figures of its cluster step. */
gboolean diff_run_add_ranks (DiffRun *self, const DiffFolder *cluster, GError **error);

/* diff-tables.c */

/* Adds the tables and the memory peak of a capture, or of one more rank. */
gboolean diff_run_add_tables (DiffRun *self, const DiffFolder *folder, GError **error);

/* Adds to the item with these labels, of which the later may be NULL. */
void diff_table_add (DiffTable *self, const char *const *labels, gint64 calls, gint64 total);
gboolean diff_is_collective (const char *kernel);

/* One item on both sides. Each pair is old, then new. */
typedef struct {
  char *const *labels;
  gint64 calls[2];    /* in all */
  double rates[2];    /* the calls of one rank; per step, if steps are compared */
  gint64 time[2];     /* likewise */
  gint64 per_call[2]; /* 0 without a call */
} DiffChange;

static inline gboolean
diff_change_is_matched (const DiffChange *self)
{
  return self->calls[0] > 0 && self->calls[1] > 0;
}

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

typedef enum {
  DIFF_PASSED,
  DIFF_WHOLE_REGRESSES,
  DIFF_CALLS_REGRESS,
  DIFF_UNJUDGED, /* the runs' work is too unlike to pass */
} DiffVerdict;

typedef struct {
  DiffRun *runs[2];
  gboolean by_step;
  DiffPhase phases[DIFF_N_PHASES];
  guint n_phases;
  const char *phase; /* of `parts`, or NULL */
  const gint64 *parts[2];
  GArray *changes[DIFF_N_KINDS]; /* of DiffChange, by time lost; NULL if a side lacks the table */
  GPtrArray *notes;              /* what the reader should know of the comparison */

  /* Where counts differ: the old time, and what it would be at the new times per call. */
  gboolean has_repriced;
  gint64 repriced[2];
  const DiffChange *dearest; /* that adds most to it, or NULL */
  gboolean by_call;          /* one run repeats the other's work, so the spans say nothing */

  DiffLimit limit;
  DiffVerdict verdict;
} Diff;

void diff_note (Diff *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* diff-steps.c: fills in the phases, and returns the one that decides. Both runs must have steps.
 */
const DiffPhase *diff_compare_steps (Diff *self, GError **error);

/* diff-match.c: fills in the changes. */
void diff_match_tables (Diff *self);

/* diff-gate.c */

gboolean diff_is_past_percentage (const Diff *self, gint64 old, gint64 new);

/* Whether a time grew past both limits. */
gboolean diff_regresses (const Diff *self, gint64 old, gint64 new);
void diff_judge (Diff *self);

/* diff-print.c and diff-json.c */

double diff_get_percentage (gint64 old, gint64 new);
const char *diff_change_get_status (const DiffChange *self);

/* `top` is the most rows to show as slower, and as faster; -1 keeps the screen short. */
void diff_print_text (const Diff *diff, int top);
void diff_print_json (const Diff *diff);
