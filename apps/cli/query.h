/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "source.h"

/* The parts of `query` that exist only in a build with SQLite. */

struct sqlite3_stmt;

/* Whether a file is a profpipe.db, of whatever format. A capture may be a database too. */
gboolean cli_query_is_database (const char *path);

/* Finds the faults that show without the tables, so that no analysis is spent on them. */
gboolean cli_query_check_syntax (const char *sql, GError **error);

/* Opens the source's database for reading, and prints the answer. */
gboolean cli_query_execute (CliSource *source, const char *sql, GError **error);

/* Prints all rows. Returns SQLite's last status; SQLITE_DONE too if the reader has had enough. */
int cli_query_print (struct sqlite3_stmt *statement);
