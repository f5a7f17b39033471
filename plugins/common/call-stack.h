/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

#define CALL_STACK_KEY "Call stack"

/* Appends an event's argument `Call stack` in the form of PROFPIPE_FIELD_CALL_STACK. It is quick
 * for an event without one, as the flame graph asks every host event. */
void call_stack_append (ProfpipeSegment *segment, guint32 row, GString *text);

/* Texts that mark a frame as a library's, parted by `;`. */
#define LIBRARY_FRAMES                                                                             \
  "site-packages/;dist-packages/;lib/python;<frozen;/nn/;/ops/;/autograd/;/optim/;/utils/data/;"   \
  "/dataset/engine/;/_tensor.py;torch/_;torch/cuda/;torch/distributed/;torch/fx/;torch/"           \
  "overrides.py;torch/functional.py;torch/amp/;torch/utils/;"                                      \
  "torch_npu/;triton/runtime/;threading.py;<string>"

/* Whether a frame has a line number, and none of the texts in `library_frames`. */
gboolean call_stack_is_users_line (const char *frame, char **library_frames);

/* The innermost such frame of a call stack, or NULL. */
char *call_stack_dup_users_line (const char *stack, char **library_frames);
