/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "pipeline/folder-private.h"

/* Gives a result folder the shape in which a vendor's viewer expects a rank, as the sources
 * describe it with PROFPIPE_TRAIT_MIRRORS. */
typedef struct {
  GStrv sources; /* the paths of the capture's files to copy */
  char *inner;   /* the name of the folder in which each result gets a second name */
} ProfpipeMirror;

/* Returns NULL if no stage of the plan asks for one, or the capture has none of the files. */
ProfpipeMirror *profpipe_mirror_new (GPtrArray *plan, const char *capture);
void profpipe_mirror_free (ProfpipeMirror *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ProfpipeMirror, profpipe_mirror_free)

/* Links the files that the records list, and copies the sources. */
gboolean profpipe_mirror_write (const ProfpipeMirror *self, ProfpipeFolder *folder,
                                GPtrArray *records, GError **error);
