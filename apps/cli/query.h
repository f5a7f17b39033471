/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "columns.h"
#include "source.h"

/* The parts of `query` that exist only in a build with SQLite. */

struct sqlite3;
struct sqlite3_stmt;

/* Whether a file is a profpipe.db, of whatever format. A capture may be a database too. */
gboolean cli_query_is_database (const char *path);

/* Finds the faults that show without the tables, so that no analysis is spent on them. */
gboolean cli_query_check_syntax (const char *sql, GError **error);

/* Whether a result folder's profpipe.db, which lies at `path`, can be read. Its health is noted. */
gboolean cli_query_check_results (CliSource *source, const char *folder, const char *path,
                                  GError **error);

typedef struct CliQueryJob CliQueryJob;

/* Gives an empty database the tables of a job's results, with only the job's own rows. */
CliQueryJob *cli_query_job_new (struct sqlite3 *connection, CliSource *source, const char *cluster,
                                GError **error);

/* Adds the ranks' rows to the tables that a statement may read. */
gboolean cli_query_job_fill (CliQueryJob *self, const char *sql, GError **error);
void cli_query_job_free (CliQueryJob *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CliQueryJob, cli_query_job_free)

/* Prints the answer from a profpipe.db, or from those of a job's ranks. */
gboolean cli_query_database (CliSource *source, const char *sql, GError **error);

typedef enum {
  CLI_QUERY_ANSWERED,
  CLI_QUERY_FAILED,
  /* With these two nothing is printed, and no error is set. */
  CLI_QUERY_LACKS_ARGUMENTS,
  CLI_QUERY_DAMAGED_COLUMNS,
} CliQueryOutcome;

/* Prints the answer from the columns. `name` is for messages. */
CliQueryOutcome cli_query_columns (CliColumns *columns, const char *name, const char *sql,
                                   GError **error);

/* Keeps this process to the value of --memory, or with 0 to most of what is free. */
void cli_query_limit_memory (guint64 wish);

/* Makes a virtual table of each table. Returns SQLite's status. */
int cli_query_add_tables (struct sqlite3 *connection, CliColumns *columns);

/* Prints all rows. Returns SQLite's last status; SQLITE_DONE too if the reader has had enough. */
int cli_query_print (struct sqlite3_stmt *statement);
