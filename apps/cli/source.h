/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "plan.h"

/* What `diff` and `query` share: each reads results, and makes them first if it is given a capture.
 */

typedef struct {
  AppSettings settings; /* `captures` holds the arguments that are no flags */
  gboolean quiet;
} CliSourceFlags;

static inline void
cli_source_flags_clear (CliSourceFlags *self)
{
  app_settings_clear (&self->settings);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CliSourceFlags, cli_source_flags_clear)

/* Adds --steps, --set, --jobs and --quiet to a context, as its main group. */
void cli_source_add_flags (CliSourceFlags *flags, GOptionContext *context);

typedef struct {
  char *name;               /* as the user gave it */
  char *results;            /* a result folder, or a file that is a result */
  AppPlan *plan;            /* the run that is to make the results; NULL if they were there */
  ProfpipeArchive *archive; /* that the path is, or NULL */
  gboolean damaged;
} CliSource;

/* Works out what a path is. `is_result_file` may be NULL. For a capture it plans a run of one hook
 * into the scratch folder. */
CliSource *cli_source_new (const char *path, const char *hook,
                           gboolean (*is_result_file) (const char *path),
                           const CliSourceFlags *flags, ProfpipeRegistry *registry, GError **error);

void cli_source_free (CliSource *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (CliSource, cli_source_free)

/* Does the planned runs side by side. Their trouble is told on standard error. */
ProfpipeExit cli_source_run (CliSource *const *sources, guint n_sources,
                             const CliSourceFlags *flags);

/* Whether the result folder holds a file that belongs to its summary. One that does not may be
 * about other steps, or another capture. */
gboolean cli_source_has_file (const CliSource *self, const char *name);

/* Takes one entry of the results' `health`. A loss is told, unless a run has just told it. */
void cli_source_note_health (CliSource *self, const char *severity, const char *file,
                             const char *problem);
