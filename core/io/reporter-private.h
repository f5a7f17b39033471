/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* What readers and writers know of the stage that they work for: where to report, how many threads
 * they may use, and when to stop. It is thread-safe, and may outlive the stage. */
#define PROFPIPE_TYPE_REPORTER (profpipe_reporter_get_type ())
G_DECLARE_FINAL_TYPE (ProfpipeReporter, profpipe_reporter, PROFPIPE, REPORTER, GObject)

typedef struct {
  /* Receives the reports that thinning lets through. `code` and `path` may be NULL. */
  void (*report) (ProfpipeSeverity severity, const char *code, const char *path, const char *text,
                  gpointer data);
  /* `done` and `total` are bytes, or 0 where they are not known. */
  void (*progress) (double fraction, gsize done, gsize total, gpointer data);
} ProfpipeReporterSink;

ProfpipeReporter *profpipe_reporter_new (const ProfpipeReporterSink *sink, gpointer data,
                                         guint jobs, GCancellable *cancellable);

/* Counts a report from `site`, which is any pointer that tells call sites apart, and says whether
 * to tell it. Formatting is wasted otherwise. */
gboolean profpipe_reporter_admit (ProfpipeReporter *self, ProfpipeSeverity severity,
                                  gconstpointer site);
/* `code` is interned or NULL. */
void profpipe_reporter_tell (ProfpipeReporter *self, ProfpipeSeverity severity, gconstpointer site,
                             const char *code, const char *path, const char *text);

/* Tells the total of each site that was thinned, and starts counting anew. */
void profpipe_reporter_tell_totals (ProfpipeReporter *self);

/* After this the sink is never called again. */
void profpipe_reporter_detach (ProfpipeReporter *self);

void profpipe_reporter_set_progress (ProfpipeReporter *self, double fraction);
void profpipe_reporter_set_bytes (ProfpipeReporter *self, gsize done, gsize total);
void profpipe_reporter_set_written (ProfpipeReporter *self, double fraction, gsize bytes);
guint profpipe_reporter_get_jobs (ProfpipeReporter *self);

/* Returns TRUE and sets a PROFPIPE_ERROR_CANCELLED if the stage should stop. */
gboolean profpipe_reporter_is_cancelled (ProfpipeReporter *self, GError **error);
