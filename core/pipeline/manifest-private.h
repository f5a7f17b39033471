/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

#define PROFPIPE_SUMMARY_NAME "summary.json"
#define PROFPIPE_LOG_NAME "profpipe.log"
/* Of temporary files, the journal, and what the programs keep beside the results. */
#define PROFPIPE_HIDDEN_PREFIX ".profpipe-"

/* The files that runs wrote into a folder. The log ends with their list, and until a run has
 * written that it keeps a hidden journal. A file is known by its size and checksum. A large one
 * that bears the log's time, or the time in the journal, is not read again. */
typedef struct ProfpipeManifest ProfpipeManifest;

ProfpipeManifest *profpipe_manifest_read (const char *folder);
void profpipe_manifest_free (ProfpipeManifest *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ProfpipeManifest, profpipe_manifest_free)

/* Whether any run has left results in the folder. */
gboolean profpipe_manifest_exists (const ProfpipeManifest *self);

/* Whether a run wrote a file of that name, whatever has become of it. */
gboolean profpipe_manifest_lists (const ProfpipeManifest *self, const char *name);

/* Whether the file has the name and the size of a result, and so is no capture. */
gboolean profpipe_manifest_resembles (const ProfpipeManifest *self, const char *name);

/* Whether the folder holds `name` as profpipe wrote it. */
gboolean profpipe_manifest_owns (const ProfpipeManifest *self, const char *name);
gboolean profpipe_manifest_owns_all (const ProfpipeManifest *self);

/* The sorted names of all such files. summary.json is the first, and the log the last. */
GStrv profpipe_manifest_list_owned (const ProfpipeManifest *self);

/* Notes that the file at `path` is about to be `name`. So it holds for a kill at any moment. */
void profpipe_manifest_note (ProfpipeManifest *self, const char *name, const char *path,
                             const char *sum);

/* The same for a second name of the noted file `first`. */
void profpipe_manifest_note_link (ProfpipeManifest *self, const char *name, const char *first);

/* Ends the log's text with the list, and returns its names for profpipe_manifest_seal(). */
GStrv profpipe_manifest_append_list (const ProfpipeManifest *self, GString *log);

/* Hands over from the journal to the log, once that is written. */
void profpipe_manifest_seal (const ProfpipeManifest *self, const char *const *names);
void profpipe_manifest_drop_journal (const ProfpipeManifest *self);
