/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "ranks.h"
#include "slices.h"

#define REPORT_FILE_NAME "report.html"

/* What the pages show of one result folder. */
typedef struct {
  char *folder;
  JsonObject *summary;
  gboolean has_report;
  gboolean is_job;       /* it compares captures, each of which has results of its own */
  GPtrArray *tables;     /* in the order in which they are shown */
  GString *table_faults; /* why some are missing, a line each */
  ProfpipeStore *store;  /* NULL with a reason */
  char *no_store_reason;
  Effects *effects;   /* of the store */
  GHashTable *placed; /* the findings that have a place in it */
  Ranks *ranks;       /* NULL without several */
} Results;

/* Loads on a thread. Only a missing or unreadable summary is an error. */
void results_load_async (const char *folder, GCancellable *cancellable,
                         GAsyncReadyCallback callback, gpointer data);
Results *results_load_finish (GAsyncResult *result, GError **error);
void results_free (Results *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Results, results_free)

/* What the summary has on a device of the store: `device` for the busiest and for PROFPIPE_NONE,
 * else an entry of `device_details`, or NULL. */
JsonObject *results_find_device (const Results *self, guint32 device);

/* Counts the entries of `health` that have a severity. */
guint results_count_problems (const Results *self, const char *severity);
