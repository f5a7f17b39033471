/* SPDX-License-Identifier: Apache-2.0 */
/* Walks from the end of a window back to its start, always to what was ready last. */
#pragma once

#include "../analysis.h"

typedef enum {
  PATH_HOST,
  PATH_COMPUTE,
  PATH_COMMUNICATION,
  PATH_COPY,
  PATH_LAUNCH_DELAY,
  PATH_KERNEL_GAP,
  PATH_N_PARTS,
} PathPart;

typedef struct {
  gint64 parts[PATH_N_PARTS];
  gint64 between_operators; /* of the host's part */
  ProfpipeTally *kernels;   /* the caller's */
} Path;

/* `range` is the step's range on the host. Without steps it is NULL. */
void path_walk (Path *path, const Analysis *analysis, Span window, const Span *range);
