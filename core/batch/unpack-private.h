/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* The parts of unpacking that exist only in a build with libarchive. */

struct archive;

/* Unpacks into an empty folder, and nowhere else. `damage` says what was lost, or is NULL. */
gboolean profpipe_unpack (const char *path, const char *root, char **damage, GError **error);

/* Opens a reader on a file. Returns libarchive's status. */
int profpipe_unpack_open (struct archive *reader, int file);
