/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

#define DATABASE_NAME "profpipe.db"

GType profpipe_sqlite_hook_get_type (void);

/* Writes the whole file. It exists only in a build with SQLite. */
gboolean database_write (ProfpipeContext *context, GCancellable *cancellable, GError **error);
