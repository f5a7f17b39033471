/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* Steps through the lines of a log as the runtime wrote them. */
typedef struct {
  ProfpipeInput *input;
  GString *line;
  gint64 number;     /* of the file's line at which it begins */
  gsize line_offset; /* where it begins */
  gsize offset;      /* where the next begins */

  /* private */
  gint64 n_lines;
  gsize wrap_width; /* at which a terminal broke the lines, or 0 */
  gsize last_length;
} RocmLogText;

void rocm_log_text_init (RocmLogText *self, ProfpipeInput *input, gboolean may_be_wrapped);
void rocm_log_text_clear (RocmLogText *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (RocmLogText, rocm_log_text_clear)

gboolean rocm_log_text_next (RocmLogText *self);

/* Appends the next line to this one, unless it begins a record of its own. */
gboolean rocm_log_text_join (RocmLogText *self);

/* Whether the file ends inside this line. */
gboolean rocm_log_text_lacks_line_end (RocmLogText *self);
