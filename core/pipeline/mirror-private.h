/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "pipeline/folder-private.h"

/* Gives a result folder the shape of the capture in which a vendor's viewer expects results: the
 * files that the sources name with PROFPIPE_TRAIT_MIRRORS, and the folder that a probe suggests. */
typedef struct {
  GStrv sources; /* the paths of the capture's files to copy */
  char *inner;   /* the name of the folder in which each result gets a second name */
} ProfpipeMirror;

/* Returns NULL if no stage of the plan asks for one, or the capture has none of the files. */
ProfpipeMirror *profpipe_mirror_new (GPtrArray *plan, const char *suggestion);
void profpipe_mirror_free (ProfpipeMirror *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ProfpipeMirror, profpipe_mirror_free)

/* Links the files that the records list, and copies the sources. */
gboolean profpipe_mirror_write (const ProfpipeMirror *self, ProfpipeFolder *folder,
                                GPtrArray *records, GError **error);
