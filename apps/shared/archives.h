/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* A tar, a zip or one packed file, unpacked in the scratch folder. It lasts as long as the program.
 */
typedef struct {
  char *path;   /* the archive's real path */
  char *name;   /* its file name without .tar.gz or the like */
  char *root;   /* the folder that holds its entries */
  char *top;    /* the one folder in `root`, if nothing else is there; or else `root` */
  char *damage; /* what was lost, or NULL */
} AppArchive;

/* Judges by content. A file that is only gzipped is no archive. */
gboolean app_archive_detect (const char *path);

/* Unpacks an archive, unless that has been done. */
const AppArchive *app_archive_open (const char *path, GError **error);

/* The archive that a real path has come out of, or NULL. */
const AppArchive *app_archive_find (const char *path);
