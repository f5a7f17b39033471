/* SPDX-License-Identifier: Apache-2.0 */
/* The tables of a capture, on their way into profpipe.db or profpipe.columns. Within a format,
 * tables and columns are only ever added. */
#pragma once

#include "rows.h"

/* SQLite's usual limit. */
#define DATABASE_MOST_COLUMNS 2000

typedef struct Database Database;

/* Adds at most one row for each of some items. Several threads call it at once. */
typedef void (*FillFunc) (Rows *rows, gsize first, gsize end, gconstpointer data);

/* The kind of file. */
typedef struct {
  void (*begin_table) (Database *self, const char *name, const Field *fields, guint n_fields);
  /* `out` is what the file gains. */
  void (*take_rows) (Database *self, const Rows *rows, GString *out);
  gboolean in_turn; /* take_rows() is called in order, and by one thread at a time */
} Sink;

/* The first fault is kept and later calls do nothing, so single writes need no check. */
struct Database {
  const Sink *sink;
  ProfpipeContext *context;
  ProfpipeOutput *output;
  GCancellable *cancellable;
  gboolean omits_arguments;
  ProfpipeTable *ranks; /* of a job, or NULL */
  GHashTable *names;    /* of the tables so far, in lower case */
  GError *error;
};

/* Begins the file, unless there is nothing to write. */
gboolean database_open (Database *self, const char *file, GError **error);

/* Adds all tables. */
void database_fill (Database *self);

void database_add_table (Database *self, const char *name, const Field *fields, guint n_fields,
                         gsize n_items, FillFunc fill, gconstpointer data);

void database_add_timeline (Database *self, ProfpipeTimeline *timeline);
void database_add_source_tables (Database *self);

/* These tables come last, so that `health` has all that is reported, but keep their names. */
void database_reserve_summary (Database *self);
void database_add_summary (Database *self);
