/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* Parts an input into the files of its target, in their order. An empty part is a missing file. */
#define FUZZ_SEPARATOR "\n==next==\n"

/* Runs in the capture's folder. Returns whether the input was taken without complaint. */
typedef gboolean FuzzReadFunc (ProfpipeRegistry *registry, ProfpipeContext *context,
                               const char *path);

/* Lists are separated by blanks. The capture is the file `input`, or without one the folder. */
typedef struct {
  const char *name;
  const char *files;
  const char *stages;     /* each NAME or NAME:OPTION=VALUE; after a +, for thorough runs only */
  const char *companions; /* a folder of companions/ with the capture's other files */
  FuzzReadFunc *read;     /* for a reader that is no stage */
} FuzzTarget;

/* It ends with a target that has no name. */
extern const FuzzTarget fuzz_targets[];

typedef struct FuzzCapture FuzzCapture;

/* Loads the plugins, and lays out the target's capture in a temporary folder. */
FuzzCapture *fuzz_capture_new (const FuzzTarget *target);
void fuzz_capture_free (FuzzCapture *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FuzzCapture, fuzz_capture_free)

/* Aborts if a result is malformed. Returns whether a stage took the input without complaint. Only a
 * thorough run probes, runs the stages around the reader, and checks the summary. */
gboolean fuzz_capture_run (FuzzCapture *self, const char *data, gsize size, gboolean thorough);

/* Changes an input in place, and returns its new size. */
gsize fuzz_mutate (guint8 *data, gsize size, gsize max_size, guint seed);

void fuzz_assert_strict_json (const char *text, gsize length);

/* A file's text, which is empty if the file is missing. */
char *fuzz_read_part (const char *path);
void fuzz_write_file (const char *path, const char *data, gsize size);
void fuzz_remove_folder (const char *path);

FuzzReadFunc fuzz_read_archive, fuzz_read_columns, fuzz_read_messages, fuzz_read_pieces,
    fuzz_read_results, fuzz_read_store, fuzz_read_tables;
gboolean fuzz_load_on_desktop (const char *folder);
