/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "cache.h"
#include "plan.h"

/* What `diff` and `query` share: each reads results, and makes them first if it is given a capture.
 */

typedef struct {
  AppSettings settings; /* `captures` holds the arguments that are no flags */
  gboolean quiet, no_cache, clear_cache;
  guint64 cache_limit; /* 0 if the cache is off */
} CliSourceFlags;

static inline void
cli_source_flags_clear (CliSourceFlags *self)
{
  app_settings_clear (&self->settings);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CliSourceFlags, cli_source_flags_clear)

#define CLI_CLUSTER_FOLDER "cluster_analysis_output"

/* For the end of --help. */
#define CLI_SOURCE_CACHE_HELP                                                                      \
  "Cache:\n"                                                                                       \
  "  What is made of a capture is kept in ~/.cache/profpipe/captures (XDG_CACHE_HOME moves\n"      \
  "  it) until the capture, an option, a plugin or the program changes.\n"                         \
  "  " CLI_CACHE_SIZE_VARIABLE "  the most to keep (default: " CLI_CACHE_DEFAULT_SIZE              \
  "); 0 turns the cache off\n"

/* Adds the flags of a run and of the cache to a context, as its main group. */
void cli_source_add_flags (CliSourceFlags *flags, GOptionContext *context);

/* Reads the cache's limit, and clears it if that was asked for. */
gboolean cli_source_prepare_cache (CliSourceFlags *flags, GError **error);

typedef enum {
  CLI_SOURCE_JOBS = 1 << 0,        /* several captures are no fault */
  CLI_SOURCE_ARGUMENTS = 1 << 1,   /* the columns must have the events' arguments */
  CLI_SOURCE_JOB_RESULTS = 1 << 2, /* a job's result folder is read, not analysed again */
} CliSourceWishes;

typedef struct {
  char *name;         /* as the user gave it */
  char *results;      /* a result folder, or a file that is a result */
  gboolean is_made;   /* from a capture or a job, by this command or an earlier one */
  CliOrigin origin;   /* of results that are made */
  gboolean holds_job; /* `results` are those of a job, and were not made */
  gboolean damaged;

  const CliSourceFlags *flags;
  ProfpipeRegistry *registry;
  ProfpipeArchive *archive; /* that the path is, or NULL */
  AppPlan *plan;            /* the run that is to make the results, or NULL */
  CliCacheEntry *entry;     /* that holds them, or NULL */
  char *key;                /* NULL without the cache */
  gboolean has_told;        /* of its damage */
} CliSource;

/* Works out what a path is. `is_result_file` may be NULL. A capture's results come from the cache,
 * or else from a run into the scratch folder, which this plans. They are summary.json, the columns
 * and the tables of statistics. The flags and the registry must outlive the source. */
CliSource *cli_source_new (const char *path, CliSourceWishes wishes,
                           gboolean (*is_result_file) (const char *path),
                           const CliSourceFlags *flags, ProfpipeRegistry *registry, GError **error);

/* Plans a new run in place of results that have proved damaged, or short of these wishes. */
gboolean cli_source_renew (CliSource *self, CliSourceWishes wishes, GError **error);

void cli_source_free (CliSource *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CliSource, cli_source_free)

/* Does the planned runs side by side, and keeps their results. Their trouble is told on standard
 * error, and so is that of earlier runs whose results are used. */
ProfpipeExit cli_source_run (CliSource *const *sources, guint n_sources,
                             const CliSourceFlags *flags);

/* Whether the result folder holds a file that belongs to its summary. One that does not may be
 * about other steps, or another capture. */
gboolean cli_folder_has_file (const char *folder, const char *name);
gboolean cli_results_have_file (const char *folder, JsonObject *summary, const char *name);

/* Takes one entry of the results' `health`. A loss is told, unless the run has told it. */
void cli_source_note_health (CliSource *self, const char *severity, const char *file,
                             const char *problem);
