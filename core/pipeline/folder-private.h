/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

#include "io/reporter-private.h"

/* The result folder of one run. It sees to it that no result replaces what it must not. */
#define PROFPIPE_TYPE_FOLDER (profpipe_folder_get_type ())
G_DECLARE_FINAL_TYPE (ProfpipeFolder, profpipe_folder, PROFPIPE, FOLDER, GObject)

typedef struct {
  char *name;
  guint64 size;
} ProfpipeFile;

/* An array of ProfpipeFile that owns the names. */
GArray *profpipe_files_new (void);
void profpipe_files_add (GArray *files, const char *name, guint64 size);

/* Whether results may go to `path` unasked: it can be written, and holds only profpipe's files. */
gboolean profpipe_folder_is_free (const char *path);

/* Makes and locks the folder, waiting for another run if need be. */
ProfpipeFolder *profpipe_folder_open (const char *path, const char *capture,
                                      ProfpipeReporter *reporter, GError **error);

/* Ends `log` with the list of the run's files, and writes it. */
gboolean profpipe_folder_write_log (ProfpipeFolder *self, GString *log, GError **error);

/* Lets the next run in. */
void profpipe_folder_close (ProfpipeFolder *self);

/* Removes the results of earlier runs, also a job's, but not the real paths in `spared`. */
gboolean profpipe_folder_clear (ProfpipeFolder *self, GHashTable *spared, GError **error);

const char *profpipe_folder_get_path (ProfpipeFolder *self);

/* Marks a file as input. */
void profpipe_folder_protect (ProfpipeFolder *self, const char *path);

gboolean profpipe_folder_is_input (ProfpipeFolder *self, const char *path);
gboolean profpipe_folder_has_input_below (ProfpipeFolder *self, const char *path);

/* Lists, by name, the inputs that have been written to since they were marked. */
char **profpipe_folder_list_changed (ProfpipeFolder *self);

/* Begins a file for `stage`; only one stage of a run may write each name. */
ProfpipeOutput *profpipe_folder_create (ProfpipeFolder *self, const char *stage, const char *name,
                                        ProfpipeReporter *reporter, GError **error);

/* Gives the outputs their names, and adds them to `files`, which may be NULL. */
gboolean profpipe_folder_commit (ProfpipeFolder *self, GPtrArray *outputs, GArray *files,
                                 GError **error);

/* Writes one whole file. */
gboolean profpipe_folder_write (ProfpipeFolder *self, const char *name, const GString *text,
                                GError **error);

/* Gives a result a second name in the folder `inner`. */
gboolean profpipe_folder_link (ProfpipeFolder *self, const char *name, const char *inner,
                               GError **error);

/* Removes the earlier results that are still there, but for inputs and the files of `written`. */
void profpipe_folder_sweep (ProfpipeFolder *self, GHashTable *written);
