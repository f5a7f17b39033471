/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>
#include <sqlite3.h>

/* profpipe.db while it is written. The first fault is kept and later calls do nothing, so single
 * writes need no check. */
typedef struct {
  sqlite3 *connection;
  ProfpipeContext *context;
  GCancellable *cancellable;
  GError *error;
} Database;

/* Takes note of an SQLite call's status. Returns whether all is still well. */
gboolean database_check (Database *self, int status);

void database_execute (Database *self, const char *sql);

void database_add_timeline (Database *self, ProfpipeTimeline *timeline);
void database_add_summary (Database *self);
void database_add_tables (Database *self, GPtrArray *tables);

/* Fills a table, many rows to a statement. Values are given row by row, one for each column. */
typedef struct Inserter Inserter;

Inserter *inserter_new (Database *database, const char *table);

/* Writes the last rows too. */
void inserter_free (Inserter *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Inserter, inserter_free)

void inserter_add_null (Inserter *self);
void inserter_add_integer (Inserter *self, gint64 value);
void inserter_add_integer_if (Inserter *self, gboolean present, gint64 value);
void inserter_add_real (Inserter *self, double value);

/* The text is copied. `length` may be -1. */
void inserter_add_text (Inserter *self, const char *text, gssize length);

/* Adds NULL for a text that is absent or empty. */
void inserter_add_text_if_any (Inserter *self, const char *text);
