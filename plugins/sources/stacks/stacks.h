/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

GType profpipe_stacks_parser_get_type (void);
GType profpipe_call_stacks_get_type (void);
GType profpipe_flamegraph_get_type (void);

/* ND4J's executioner comes first: its profiler runs inside it. */
#define STACKS_DEFAULT_TRIM                                                                        \
  "DefaultOpExecutioner;OpProfiler;StackAggregator;torch/profiler/profiler.py;"                    \
  "torch/autograd/profiler.py;torch_npu/profiler/;mindspore/profiler/"

void stacks_add_trim_option (GObjectClass *klass, gsize offset);

/* Makes a tree without the frames that match a list of patterns. */
ProfpipeStacks *stacks_trim (ProfpipeStacks *stacks, const char *patterns);

/* Sums the call stacks of a timeline's events, untrimmed. Returns NULL if there are none. */
ProfpipeStacks *stacks_feed (ProfpipeContext *context, gboolean with_operators);

void stacks_write_svg (ProfpipeStacks *stacks, ProfpipeWeight weight, ProfpipeOutput *output);
