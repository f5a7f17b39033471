/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* Parts an input into the files of its target, in their order. An empty part is a missing file. */
#define FUZZ_SEPARATOR "\n==next==\n"

typedef gboolean (*FuzzReadFunc) (ProfpipeRegistry *registry, ProfpipeContext *context,
                                  const char *path);

/* Lists are separated by blanks. The capture is the file `input`, or without one the folder. */
typedef struct {
  const char *name;
  const char *files;
  const char *stages;     /* each NAME or NAME:OPTION=VALUE */
  const char *companions; /* a folder of companions/ with the capture's other files */
  FuzzReadFunc read;      /* for a reader that is no stage */
} FuzzTarget;

/* It ends with a target that has no name. */
extern const FuzzTarget fuzz_targets[];

typedef struct FuzzCapture FuzzCapture;

/* Loads the plugins, and lays out the target's capture in a temporary folder. */
FuzzCapture *fuzz_capture_new (const FuzzTarget *target);
void fuzz_capture_free (FuzzCapture *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FuzzCapture, fuzz_capture_free)

/* Aborts if a result is malformed. Returns whether a stage took the input without complaint. */
gboolean fuzz_capture_run (FuzzCapture *self, const char *data, gsize size);

void fuzz_assert_strict_json (const char *text, gsize length);
