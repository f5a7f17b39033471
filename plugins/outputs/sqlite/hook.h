/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

#define DATABASE_NAME "profpipe.db"

GType profpipe_sqlite_hook_get_type (void);
GType columns_hook_get_type (void);
GType job_columns_hook_get_type (void);

/* It exists only in a build with SQLite. */
gboolean sqlite_file_write (ProfpipeContext *context, GCancellable *cancellable, GError **error);

/* `ranks` is NULL but for a job. */
gboolean columns_file_write (ProfpipeContext *context, gboolean with_arguments,
                             ProfpipeTable *ranks, GCancellable *cancellable, GError **error);

/* Wants all that the tables are made of. */
void describe_tables (ProfpipeDescription *description);
