/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "format.h"

/* The files of one capture. Each counter pass is a run of its own, with files of its own. */
typedef struct {
  GPtrArray *runs;     /* of GPtrArray of RocmFile, the leader first */
  GPtrArray *broken;   /* the paths of files that should have held records */
  gboolean is_part;    /* it is one file of a run that another file leads */
  RocmFile *rival;     /* that file, if it is the whole run in another form */
  gboolean is_alone;   /* and it brings no other records */
  gboolean is_guessed; /* its files are taken as one run although their names do not say so */
  guint n_other_files; /* in the folder, that are not ROCm's */
} RocmLayout;

/* Fails with PROFPIPE_ERROR_ABSENT if @path holds no run, and with another code for several. */
RocmLayout *rocm_layout_new (const char *path, GError **error);
void rocm_layout_free (RocmLayout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (RocmLayout, rocm_layout_free)
