/* SPDX-License-Identifier: Apache-2.0 */
/* What the parts of the parser `operators` share. */
#pragma once

#include "keyed-list.h"
#include "members.h"
#include "peaks.h"
#include "scopes.h"

#define MICROSECOND ((gint64) 1000)
#define MILLISECOND ((gint64) 1000000)
#define N_CATEGORIES (KERNEL_CLASS_FILL + 1)

/* A shorter call is limited by latency, whatever it does. */
#define SHORT_CALL (10 * MICROSECOND)

enum {
  TEXT_SHAPES,
  TEXT_TYPES,
  TEXT_ARGUMENTS,
  TEXT_STRIDES,
  TEXT_FORMATS,
  TEXT_OUTPUT_SHAPES,
  TEXT_OUTPUT_TYPES,
  TEXT_ATTENDED,
  N_TEXTS
};

/* The calls of one operator with equal arguments, on devices that are alike. */
typedef struct {
  /* What they share. The texts are their segment's, or NULL. */
  const char *name, *texts[N_TEXTS];
  const Peaks *peaks;
  gboolean is_copy;

  guint number;
  const Formula *formula;
  gboolean is_operator; /* else it is a kernel of which nothing else is known */
  KernelClass category;
  gint64 calls, total;
  ProfpipeEvent longest;

  /* Of one call; NaN where unknown. */
  double flops, bytes;
  double elements; /* of the first tensor */
  double width;    /* its last dimension */
  int rank;
  gboolean estimated;
  int precision;     /* of matrix work, or -1 */
  double least_time; /* at the reachable roofline */
  const char *bound;
} Group;

/* What is known of one piece of a device's work. */
typedef struct {
  Group *group; /* NULL for communication */
  guint32 scope;
  guint8 category;
  guint8 opens_call; /* it is its call's first */
  guint8 is_claimed; /* by a finding */
} Work;

typedef struct {
  ProfpipeDevice *object;
  const Peaks *peaks;
  const ProfpipeEvent *events;
  Work *work;
  gsize n_work;
} Device;

typedef struct {
  ProfpipeContext *context;
  ProfpipeTimeline *timeline;
  const KernelClasses *classes;
  const Formulas *formulas;
  Scopes scopes;
  Device *devices;
  guint n_devices;
  KeyedList groups; /* by number */
  JsonObject *summary;
  ProfpipeFindings *findings;
} Study;

GType profpipe_operators_get_type (void);

/* In the order in which they run. */
void charge_work (Study *self);
void tabulate_operators (Study *self);
void tabulate_steps (Study *self);
void tabulate_modules (Study *self);
void tabulate_annotations (Study *self);
void judge_devices (Study *self);

/* Gives a group its cost. `usual_type` is that of the tensors before it. Returns the type of its
 * own, as an interned string, or else `usual_type`. */
const char *group_apply_formula (Group *self, const char *usual_type);

/* Gives a group that has all its work its place under the roofline. */
void group_rate (Group *self);

/* The share of the reachable roofline, or NaN. */
double group_get_efficiency (const Group *self);

/* The dimensions of the arguments that have any, as JSON, and their types. */
void group_describe_inputs (const Group *self, GString *shapes, GString *types);

/* Adds a table under a title, and its first rows to the summary as the list `member`. A table
 * without rows is left out. */
void study_publish (Study *self, ProfpipeTable *table, const char *title, const char *member,
                    guint most_rows);

/* Lists some rows of a table in the summary. NULL stands for the first. */
void study_list (Study *self, ProfpipeTable *table, const guint32 *rows, guint n_rows,
                 const char *member);

/* Cuts a text to a number of characters. */
char *shorten (const char *text, glong most);

/* To four significant digits, or more if they stand before the point. */
double round_figure (double figure);

/* These fill the cells of a row from left to right. */
typedef struct {
  ProfpipeTable *table;
  int column;
} Row;

static inline Row
row_begin (ProfpipeTable *table)
{
  profpipe_table_begin_row (table);
  return (Row){ table, 0 };
}

static inline void
row_put_text (Row *row, const char *text)
{
  profpipe_table_set_text (row->table, row->column++, text);
}

static inline void
row_put_integer (Row *row, gint64 number)
{
  profpipe_table_set_integer (row->table, row->column++, number);
}

static inline void
row_put_real (Row *row, double number)
{
  profpipe_table_set_real (row->table, row->column++, round_figure (number));
}
