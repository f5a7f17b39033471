/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

#define PROFPIPE_SUMMARY_NAME "summary.json"
#define PROFPIPE_LOG_NAME "profpipe.log"

/* The files that earlier runs wrote into a folder. They are known by name and size, from its
 * summary.json and from the hidden journal that a run keeps until it has written that. */
typedef struct ProfpipeManifest ProfpipeManifest;

ProfpipeManifest *profpipe_manifest_read (const char *folder);
void profpipe_manifest_free (ProfpipeManifest *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ProfpipeManifest, profpipe_manifest_free)

/* Whether any run has left results in the folder. */
gboolean profpipe_manifest_exists (const ProfpipeManifest *self);

/* Whether the folder holds `name` as profpipe wrote it. */
gboolean profpipe_manifest_owns (const ProfpipeManifest *self, const char *name);
gboolean profpipe_manifest_owns_all (const ProfpipeManifest *self);

/* Notes a file in the journal. Called before the rename, it holds for a kill at any moment. */
void profpipe_manifest_note (const ProfpipeManifest *self, const char *name, guint64 size);
void profpipe_manifest_drop_journal (const ProfpipeManifest *self);
