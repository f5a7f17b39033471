/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <glib.h>

/* Tells an edited file from a copy. GChecksum would take longer than writing the file does. The
 * sum does not depend on how the bytes are split among calls. Begin with `{ 0 }`. */
typedef struct {
  guint64 lanes[8];
  guint64 rest[16]; /* the bytes after the last whole block */
  guint64 size;
} ProfpipeChecksum;

void profpipe_checksum_add (ProfpipeChecksum *self, const char *data, gsize size);
char *profpipe_checksum_dup_text (const ProfpipeChecksum *self);

/* Returns NULL if the file cannot be read. */
char *profpipe_checksum_file (const char *path);
