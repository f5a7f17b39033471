/* SPDX-License-Identifier: Apache-2.0 */
/* The paths that end with the last work of each stream, for a thread that waits for it. */
#pragma once

#include <profpipe/profpipe.h>

typedef enum {
  HOST,
  COMPUTE,
  COMMUNICATION,
  COPY,
  LAUNCH_DELAY,
  KERNEL_GAP,
  N_PARTS
} Part;

typedef struct {
  gint64 parts[N_PARTS], total;
  guint last; /* the latest device work on it, counted from 1; 0 if none */
} Path;

typedef struct {
  gint64 time;
  Path path;
} Mark;

typedef struct _Endings Endings;

Endings *endings_new (gsize most_marks);
void endings_free (Endings *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Endings, endings_free)

/* Adds work that starts at `start`, in place of the last of its stream (0 for none), and returns
 * its number. That time, and the `end` below, never fall from call to call. */
guint32 endings_add (Endings *self, gint64 start, const Mark *mark, guint32 replaced);

/* The heaviest path that ends from `start` to `end`, or NULL. */
const Path *endings_find (Endings *self, gint64 start, gint64 end);
