/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "rows.h"

/* One kind of record in a database. */
typedef struct {
  const char *table; /* that holds the records; a database without it has none */
  RocmRowsReader reader;
  gboolean has_counters;
  const char *statements[5]; /* the first that the schema allows is used */
} RocmQuery;

/* Reads a SQLite database from its mapped bytes, so the file is never locked or written. Each row
 * of the `event_tables` is an event. */
gboolean rocm_read_database (RocmRecording *recording, ProfpipeInput *input,
                             const RocmQuery *queries, gsize n_queries,
                             const char *const *event_tables, GError **error);
