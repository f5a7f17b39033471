/* SPDX-License-Identifier: Apache-2.0 */
/* The neutral fields of PyTorch's operators, whether Kineto or torch_npu recorded them. */
#pragma once

#include <profpipe/profpipe.h>

/* A ProfpipeTextReader for the call stack, shapes, types, arguments, strides, gradient node, and
 * the phases of training. */
void torch_read_text (ProfpipeSegment *segment, guint32 row, ProfpipeField field, GString *text);

/* Tells a segment whose reader calls that one which arguments it reads. */
void torch_tie_fields (ProfpipeSegment *segment);

/* Appends shapes that are written as `2,3;;4`, in the neutral form. Blanks and quotes do not count.
 * Any other text appends nothing. */
void append_parted_shapes (GString *text, const char *parted);

/* Gives each frame `nn.Module: NAME` its path. */
void torch_name_modules (ProfpipeSegment *segment);
